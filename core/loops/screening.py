"""A quick guess at a loop's frame, before any run is retraced. It only orders the search.

Whatever α is, and however many steps lie between two rows, descent moves roughly along the
gradient at one end or the other. In the wrong frame it does not.
"""

from dataclasses import replace

import numpy as np

from core.loops.cost import Batches, Fault, LoopCost
from core.loops.frames import Frame
from core.loops.given import Given
from core.loops.loop import Loop
from core.loops.printout import Printout
from core.numerics.arrays import Matrix, Vector
from core.objective.linear import LinearProblem

_MOVES = 8
_ROWS_OF_THE_TABLE = 2000
_USUAL_BETA = 0.9
_TINY = 1e-300


def _telling_rows(printout: Printout) -> Matrix:
    """The first rows that lie well apart, for the digits printed."""
    thetas = printout.thetas
    is_far = (np.abs(thetas - thetas[0]) > 300 * printout.tolerance).any(axis=1)
    stride = min(int(is_far.argmax()) or len(thetas), len(thetas) // _MOVES or 1)
    return thetas[::stride][: _MOVES + 1]


def _sample(problem: LinearProblem) -> LinearProblem:
    """Unlike the problem's own, this has few rows even where a summary stands in for them."""
    stride = problem.rows // _ROWS_OF_THE_TABLE
    return problem.on_rows(np.arange(0, problem.rows, stride)) if stride > 1 else problem


def _sines(products: Matrix, squares: Matrix, other_squares: Matrix) -> Matrix:
    """Of the angles between pairs of vectors. It is 1 where there is none."""
    cosines = np.nan_to_num(products / (np.sqrt(squares) * np.sqrt(other_squares)))
    return np.asarray(np.sqrt((1 - cosines**2).clip(0)))


class Screen:
    """Each misfit runs from 0, for a frame that suits the moves, to 1."""

    def __init__(self, printout: Printout, frames: list[Frame], given: Given) -> None:
        self.printout, self.thetas = printout, _telling_rows(printout)
        self._rates = np.outer(given.right_rates(frames[0].problem), [1, 1 - _USUAL_BETA])
        self._confirmed: set[Frame] = set()
        lags = np.subtract.outer(*[np.arange(len(self.thetas) - 1)] * 2)
        self._fading = np.tril(_USUAL_BETA**lags)
        samples = {problem: _sample(problem) for problem in {frame.problem for frame in frames}}
        self._sampled = {frame: replace(frame, problem=samples[frame.problem]) for frame in frames}
        self.lowest = sorted(frames, key=self._final_cost)
        self._misfits: dict[tuple[Frame, Fault], float] = {}
        # The first step of Adam and its kin is equally long for every parameter.
        self.starts_evenly = any(
            move.size > 1 and np.ptp(np.abs(move)) < 0.05 * np.abs(move).max()
            for move in printout.moves[:2, printout.is_moving]
        )

    def _final_cost(self, frame: Frame) -> float:
        last = frame.for_raw_target(frame.own(self.printout.thetas[-1]))
        cost = self._sampled[frame].problem.mean_loss(last)
        return float(cost) if np.isfinite(cost) else np.inf

    def misfit(self, loop: Loop) -> float:
        frame, fault = loop.frame, loop.fault if loop.fault.is_screened else Fault()
        if (frame, fault) not in self._misfits:
            self._misfits[frame, fault] = self._measured(frame, fault)
        misfit = self._misfits[frame, fault]
        if self.starts_evenly and (loop.method.is_adaptive or loop.fault.moves_evenly):
            return min(misfit, 0.01 if frame in self.lowest[:3] else 0.03)
        # Newton's method and batches stray from the gradient, but they do lower the cost.
        return min(misfit, 0.07) if frame in self.lowest[:2] and not fault.name else misfit

    def confirms(self, loop: Loop) -> bool:
        """Whether the first step in its frame is also just as long as the α given makes it."""
        self.misfit(loop._replace(fault=Fault()))
        return loop.frame in self._confirmed

    def _measured(self, frame: Frame, fault: Fault) -> float:
        own = frame.own(np.vstack([0 * self.thetas[0], self.thetas]))
        own[0] = 0
        gradients = LoopCost(self._sampled[frame], fault, Batches(), {}, False).gradient(own)
        gradients[:, frame.order[~self.printout.is_moving]] = 0  # stuck, or held at zero by L1
        moves = np.diff(own, axis=0)
        # Nearly every loop's first step, right or wrong, is along the gradient.
        first = _sines(*((a[:2] * b[:2]).sum(axis=1) for a, b in _pairs(moves, gradients)))
        misfit = 0.003 + 10 * first.min() if self.printout.is_moving.sum() > 1 else 1.0
        rates = np.linalg.norm(moves[:2], axis=1) / np.linalg.norm(gradients[:2], axis=1)
        is_as_given = np.abs(np.divide.outer(rates[first < 0.001], self._rates) - 1) < 0.002
        if misfit < 1 and not fault.name and is_as_given.any():
            self._confirmed.add(frame)
        if len(moves) > 2:
            misfit = min(misfit, self._along_the_way(moves[1:], gradients[1:]))
        return float(min(misfit, 1))

    def _along_the_way(self, moves: Matrix, gradients: Matrix) -> float:
        before, after = gradients[:-1], gradients[1:]
        blends = np.array([before, before + after, after, self._fading @ before])
        # Early moves count for more, but must not drown the later ones.
        lengths = np.linalg.norm(moves, axis=1, keepdims=True)
        weights = 1 / (lengths + 0.05 * lengths.max() + _TINY)
        sums = [(a * b).sum(axis=-2) for a, b in _pairs(moves * weights, blends * weights)]
        misfit = _sines(*(each.sum(axis=-1) for each in sums)).min()
        if (size := moves.shape[1]) > 1:
            # One parameter may be wrong. The fewer that are left, the less their fit says.
            without_one = _sines(*(each.sum(axis=-1, keepdims=True) - each for each in sums)).min()
            misfit = min(misfit, 2 * without_one + 0.2 / (size - 1) ** 2)
        return float(misfit)


def _pairs(one: Vector, other: Vector) -> tuple[tuple[Vector, Vector], ...]:
    return (one, other), (one, one), (other, other)
