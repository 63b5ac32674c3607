"""Guesses at a formula's parameters that are of the right size, whatever the table's units.

Sizes follow as units do in physics: the terms of a sum are alike, the argument of a function is
about 1, and the whole is as large as the target. In logarithms those are linear equations. So in
exp(−k·t), k is about 1 / t, and in x − m, m is one of the xs.
"""

import numpy as np
from numpy.random import Generator as Random

from core.curves.projection import Projection
from core.formulas.curve import CurveFormula
from core.formulas.program import Program
from core.formulas.tree import Node, nodes_of, variables_of
from core.numerics.arrays import Matrix, Vector

_WEAK = 1e-3  # the weight of an equation that holds only if no other settles the matter
_SCATTERS = np.log(10) * np.array([0, 0, 0.3, 0.3, 1, 2])
_POSITIVE, _BLIND = 0.7, 0.12  # shares of the guesses
_CELLS_FOR_A_ROW, _MOST_CELLS = 16, 160_000  # of the even grid that a spectrum is taken on


class _Sizes:
    """A size is a sum of logarithms, with a weight for each parameter and each known part."""

    def __init__(self, formula: CurveFormula) -> None:
        self.parameters, self.knowns = formula.parameters, list[Node]()
        self.width = len(self.parameters) + sum(1 for _ in nodes_of(formula.tree)) + 1
        self.equations: list[Vector] = []  # each should come to zero
        whole = self._of(formula.tree)
        self.equations.append(whole - self._unit(len(self.parameters) + len(self.knowns)))

    def recipes(self) -> Matrix:
        """(parameters, known parts and then the target)"""
        equations, count = np.array(self.equations), len(self.parameters)
        knowns = equations[:, count : count + len(self.knowns) + 1]
        return np.asarray(-np.linalg.pinv(equations[:, :count], 1e-9) @ knowns)

    def _unit(self, place: int) -> Vector:
        return np.eye(1, self.width, place).ravel()

    def _is_known(self, node: Node) -> bool:
        return not set(variables_of(node)) & set(self.parameters)

    def _of(self, node: Node) -> Vector:
        if self._is_known(node):
            self.knowns.append(node)
            return self._unit(len(self.parameters) + len(self.knowns) - 1)
        if node.kind == "variable":
            return self._unit(self.parameters.index(node.name))
        if node.kind == "^":
            return self._of_a_power(*node.parts)
        sizes = [self._of(part) for part in node.parts]
        first, last = sizes[0], sizes[-1]
        match node.kind:
            case "+" | "-":
                self.equations.append(first - last)
                return last if self._is_known(node.parts[1]) else first
            case "*":
                return first + last
            case "/":
                return first - last
            case "negate" | "abs":
                return first
            case "sqrt":
                return first / 2
        self.equations.append(_WEAK * first if node.kind.startswith("log") else first)
        return 0 * first

    def _of_a_power(self, base: Node, exponent: Node) -> Vector:
        if not variables_of(exponent):
            program = Program([])
            power = program.lines[program.add(exponent)].value
            return self._of(base) * (power if abs(power) < 100 else 1.0)
        self.equations.append(self._of(exponent))
        if not variables_of(base):
            return np.zeros(self.width)
        self.equations.append(_WEAK * (size := self._of(base)))
        return size


def spacing(column: Vector) -> float:
    """The distance between neighbouring values, over most of their range."""
    gaps = np.sort(np.diff(np.sort(column)))
    return (
        float(gaps[np.searchsorted(np.cumsum(gaps), gaps.sum() / 2).clip(max=len(gaps) - 1)]) or 1.0
    )


def spectrum(column: Vector, target: Vector) -> tuple[Vector, Vector]:
    """Angular frequencies, and chances for them that favour those the target has, and low ones."""
    span = float(np.ptp(column)) or 1.0
    cell = span / min(_CELLS_FOR_A_ROW * len(column), _MOST_CELLS)
    centred = column - column.mean()
    waves = target - target.mean() - centred * (centred @ target) / (centred @ centred or 1)
    sums = np.bincount(np.rint((column - column.min()) / cell).astype(int), waves)
    length = 2 ** int(np.ceil(np.log2(3 * len(sums) + 8)))
    strengths = np.abs(np.fft.rfft(sums, length))[1 : length // 4 + 1]
    frequencies = 2 * np.pi * np.arange(1, len(strengths) + 1) / (length * cell)
    chances = (strengths / (strengths.max() or 1)) ** 4 + 1e-12
    chances /= 1 + frequencies * span / (np.pi * len(column))
    return frequencies, chances / chances.sum()


class Guesser:
    def __init__(self, whole: Projection, sample: Projection, random: Random) -> None:
        formula, sizes = whole.formula, _Sizes(whole.formula)
        self.rows, self.random, self.recipes = sample, random, sizes.recipes()
        program = Program(formula.inputs)
        self.knowns = program.evaluator([program.add(node) for node in sizes.knowns])
        has_waves = bool(formula.derivatives.angles)
        self.spectra = [spectrum(column, whole.target) for column in whole.columns if has_waves]

    def _lengths(self, count: int) -> Matrix:
        """Typical sizes of each column and of the target: a row's value, the difference between
        two rows or, for a wave, a period over 2π."""
        random, cells = self.random, np.vstack([self.rows.columns, self.rows.target])
        one, other = cells[:, random.integers(cells.shape[1], size=(2, count))].swapaxes(0, 1)
        lengths = np.where(random.uniform(size=count) < 0.5, one, np.abs(one - other))
        is_period = random.uniform(size=count) < 0.5
        for line, (frequencies, chances) in zip(lengths, self.spectra, strict=False):
            line[is_period] = 1 / random.choice(frequencies, int(is_period.sum()), p=chances)
        return np.asarray(lengths)

    @np.errstate(all="ignore")
    def __call__(self, count: int) -> Matrix:
        """(count, parameters)"""
        random, lengths = self.random, self._lengths(count)
        parts = np.array(np.broadcast_arrays(*self.knowns(list(lengths[:-1])), lengths[-1]))
        sizes = (self.recipes @ _logarithms(parts)).T
        # Half keep sizes that were worked out together, and the others mix them.
        sizes[::2] = random.permuted(sizes[::2], axis=0)
        # A few ignore the formula, in case it has misled.
        powers = random.choice([-1, 0, 1], (*sizes.shape, len(lengths)), p=[0.25, 0.45, 0.3])
        blind = np.einsum("gpc,cg->gp", powers, _logarithms(lengths))
        sizes = np.where(random.uniform(size=sizes.shape) < _BLIND, blind, sizes)
        sizes += random.choice(_SCATTERS, sizes.shape) * random.normal(size=sizes.shape)
        signs = np.where(random.uniform(size=sizes.shape) < _POSITIVE, 1, -1)
        return np.asarray(signs * np.exp(sizes.clip(-600, 600)))


def _logarithms(parts: Matrix) -> Matrix:
    """Of their sizes. A zero, or a part with no value, takes the mean of the others in its line."""
    logarithms = np.log(np.abs(parts))
    is_known = np.isfinite(logarithms)
    usual = np.where(is_known, logarithms, 0).sum(axis=1) / is_known.sum(axis=1).clip(1)
    return np.where(is_known, logarithms, usual[:, None])
