"""A formula whose variables are columns of a table and parameters to fit."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from core.formulas import tokens
from core.formulas.parser import check_length, tree_of
from core.formulas.program import Evaluator, Program, Value
from core.formulas.tokens import Token
from core.formulas.tree import Node, nodes_of, variable, variables_of
from core.lazy import cached_property
from core.numerics.arrays import Mask, Matrix, Vector

MOST_PARAMETERS = 12
_MOST_CHARACTERS = 400
# As in rate =, f(t) = or R's y ~. A spreadsheet's formula has only the sign.
_HEAD = re.compile(rf"\s*(?:({tokens.QUOTED}|{tokens.NAME})\s*([(\[][\w\s,;]*[)\]])?\s*)?[=~]")
_WAVES = ("sin", "cos", "tan")


class Typed(NamedTuple):
    """A formula as it was typed, before its names are matched with columns."""

    tree: Node
    words: list[Token]
    head: str  # the name before an equals sign, if any

    @classmethod
    def of(cls, text: str, is_column: Callable[[str], bool]) -> "Typed":
        check_length(text, _MOST_CHARACTERS)
        head = _HEAD.match(text)
        name = (head[1] or "") if head else ""
        if head and head[2] and tokens.is_function(name):
            fault = f"the left side must be the target itself, without {name}"
            tokens.refuse(text, 0, f"{fault}. {tokens.FOR_A_LOGARITHM}")
        words = tokens.with_names(text, head.end() if head else 0, is_column)
        tree = tree_of(text, words, is_strict=True)
        is_quoted = re.fullmatch(tokens.QUOTED, name)
        return cls(tree, words, name[1:-1] if is_quoted else name)


def renamed(node: Node, names: Mapping[str, str]) -> Node:
    if node.kind == "variable":
        return variable(names.get(node.name, node.name))
    return node._replace(parts=tuple(renamed(part, names) for part in node.parts))


def _typed(value: float) -> str:
    return f"{value:.12g}".replace("e+", "e")


def alphabetical(name: str) -> tuple[list[str], str]:
    """A key for sorting, by which b2 comes before b10, and a before B."""
    parts = re.split("([0-9]+)", name.casefold())
    return [part.zfill(20) if part.isdigit() else part for part in parts], name


@dataclass(frozen=True, eq=False)
class CurveFormula:
    """`values` are the parameters in the user's units, along the last axis, and may be a stack.
    `columns` has shape (inputs, rows)."""

    text: str
    words: Sequence[Token]
    tree: Node  # each column is called as its table calls it
    parameters: tuple[str, ...]
    meanings: Mapping[str, str]  # the column that each other name stands for

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.meanings.values()))

    def _rewritten(self, spell: Callable[[Token, str, str], str | None]) -> str:
        """`spell` gives a word's new text, if any, from the word and what stands around it."""
        text = self.text
        for word in reversed(self.words):
            before, after = text[: word.place], text[word.end :]
            if word.name and (new := spell(word, before, after)):
                text = before + new + after
        return text

    def with_number(self, parameter: int, value: float) -> str:
        """The text with a number in place of a parameter."""

        def spell(word: Token, before: str, after: str) -> str | None:
            if word.name != self.parameters[parameter]:
                return None
            is_apart = re.search(r"(^|[-+*/(=~])\s*$", before) and not after[:1].isalnum()
            return _typed(value) if is_apart and value >= 0 else f"({_typed(value)})"

        return self._rewritten(spell)

    def with_origins(self, origins: Mapping[str, float]) -> str:
        """The text with a number subtracted from some of its columns."""

        def spell(word: Token, before: str, after: str) -> str | None:
            if (origin := origins.get(self.meanings.get(word.name, ""))) is None:
                return None
            sign = "-" if origin > 0 else "+"
            return f"({self.text[word.place : word.end]} {sign} {_typed(abs(origin))})"

        return self._rewritten(spell)

    @cached_property
    def derivatives(self) -> "Derivatives":
        program = Program([*self.parameters, *self.inputs])
        formula = program.add(self.tree)
        slopes = [program.derivative(formula, name) for name in self.parameters]
        bends = {
            (j, k): program.derivative(slopes[j], self.parameters[k])
            for j, k in combinations_with_replacement(range(len(slopes)), 2)
        }
        angles = [program.add(n.parts[0]) for n in nodes_of(self.tree) if n.kind in _WAVES]
        turns = [program.derivative(angle, name) for angle in angles for name in self.parameters]
        return Derivatives(program, formula, slopes, bends, angles, turns)

    @cached_property
    def is_linear(self) -> Mask:
        """Parameters that are together as weights are in a linear model: given the others, their
        best values can be solved for."""
        zero, bends, found = self.derivatives.program.zero, self.derivatives.bends, list[int]()
        steps = [node for node in nodes_of(self.tree) if node.kind == "sign"]
        within_a_step = {name for node in steps for name in variables_of(node)}  # slopes miss it
        for k, name in enumerate(self.parameters):
            if name not in within_a_step and all(bends[j, k] == zero for j in [*found, k]):
                found.append(k)
        return np.isin(np.arange(len(self.parameters)), found)

    @cached_property
    def _evaluators(self) -> dict[tuple[int, ...], Evaluator]:
        return {}

    def _evaluate(self, lines: Sequence[int], values: Vector, columns: Matrix) -> list[Value]:
        if (key := tuple(lines)) not in self._evaluators:
            self._evaluators[key] = self.derivatives.program.evaluator(lines)
        each = values if values.ndim == 1 else np.moveaxis(values, -1, 0)[..., None]
        return self._evaluators[key]([*each, *columns])

    def _stacked(self, parts: list[Value], values: Vector, columns: Matrix) -> Matrix:
        """Shape (…, parts, rows)."""
        stack = np.empty((*values.shape[:-1], len(parts), columns.shape[-1]))
        for place, part in enumerate(parts):
            stack[..., place, :] = part
        return stack

    def _limits(self, parts: list[Value], values: Vector, columns: Matrix) -> Matrix:
        """A derivative such as that of x^b in b is 0 × ∞ at x = 0, where its limit is 0."""
        stack = self._stacked(parts, values, columns)
        stack[np.isnan(stack)] = 0
        return stack

    def heights(self, values: Vector, columns: Matrix) -> Vector:
        """Shape (…, rows)."""
        parts = self._evaluate([self.derivatives.formula], values, columns)
        return self._stacked(parts, values, columns)[..., 0, :]

    def heights_and_slopes(
        self, values: Vector, columns: Matrix, chosen: Mask | None = None
    ) -> tuple[Vector, Matrix]:
        """The slopes have shape (…, parameters, rows), for the `chosen` parameters or all."""
        formula, lines = self.derivatives.formula, self.derivatives.slopes
        lines = lines if chosen is None else np.compress(chosen, lines).tolist()
        heights, *slopes = self._evaluate([formula, *lines], values, columns)
        if np.shape(heights) != (*values.shape[:-1], columns.shape[-1]):
            heights = self._stacked([heights], values, columns)[..., 0, :]
        return heights, self._limits(slopes, values, columns)

    def summed_bends(self, values: Vector, columns: Matrix, weights: Vector) -> Matrix:
        """The weighted sum over the rows of the second derivatives."""
        bends, total = self.derivatives.bends, np.zeros((len(values), len(values)))
        parts = self._evaluate(list(bends.values()), values, columns)
        j, k = np.array(list(bends)).T
        total[j, k] = total[k, j] = self._limits(parts, values, columns) @ weights
        return total

    def angles(self, values: Vector, columns: Matrix) -> Matrix:
        """Shape (…, waves, rows): the argument of each sine, cosine and tangent."""
        parts = self._evaluate(self.derivatives.angles, values, columns)
        return self._stacked(parts, values, columns)

    def turns(self, values: Vector, columns: Matrix) -> Matrix:
        """Shape (waves, parameters, rows): the slopes of the angles."""
        parts = self._evaluate(self.derivatives.turns, values, columns)
        return self._limits(parts, values, columns).reshape(-1, len(values), columns.shape[-1])


class Derivatives(NamedTuple):
    """Lines of one program."""

    program: Program
    formula: int
    slopes: list[int]
    bends: dict[tuple[int, int], int]  # by a pair of parameters, the lesser first
    angles: list[int]
    turns: list[int]  # for each angle, and within that for each parameter
