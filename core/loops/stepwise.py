"""Loops that no run retraces, but whose every step can be checked against the θ before it."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from core.loops.cost import Batches, Fault, LoopCost
from core.loops.frames import Frame
from core.loops.given import Given
from core.loops.printout import SLACK, Printout
from core.numerics.arrays import Mask, Matrix, Vector

_MOST_NUMBERS = 60_000
_MOST_PLACES = 50
_MOST_WORK = 60_000_000
_BITS_TO_BE_SURE = 30


class OddOne(NamedTuple):
    """The one parameter whose steps are wrong, and the first row that shows it clearly."""

    place: int
    rate: float  # of the others
    row: int
    move: float
    right_move: float
    is_certain: bool  # no choice that a right loop may make would explain it


@dataclass(frozen=True, eq=False)
class Steps:
    """Each printed move, taken for one step, beside the gradient where it began."""

    thetas: Matrix
    moves: Matrix
    gradients: Matrix
    move_blur: Matrix  # what rounding may have done to each
    gradient_blur: Matrix
    frame: Frame

    @classmethod
    def of(cls, printout: Printout, frame: Frame) -> "Steps | None":
        problem = frame.problem
        rows = min(_MOST_WORK // problem.work, _MOST_NUMBERS // problem.size)
        printout = printout.take(slice(max(rows, 6)))
        is_strided = printout.counters is not None and (np.diff(printout.counters) != 1).any()
        if is_strided or frame.is_converted or len(printout) < 4 or problem.size < 2:
            return None
        own, blur = frame.own(printout.thetas), frame.own(printout.tolerance)
        own, blur = own[: printout.firm_rows], blur[: printout.firm_rows]
        gradients = LoopCost(frame, Fault(), Batches(), {}, False).loss_gradient(own[:-1])
        outputs = np.ones((problem.loss.outputs,) * 2)
        curvature = problem.loss_curvature * np.kron(outputs, np.abs(problem.basis.gram))
        blurs = blur[1:] + blur[:-1], blur[:-1] @ curvature
        return cls(own[:-1], np.diff(own, axis=0), gradients, *blurs, frame)

    def first(self, count: int) -> "Steps":
        arrays = self.thetas, self.moves, self.gradients, self.move_blur, self.gradient_blur
        thetas, moves, gradients, move_blur, gradient_blur = (array[:count] for array in arrays)
        return Steps(thetas, moves, gradients, move_blur, gradient_blur, self.frame)

    def _with_penalties(self, given: Given) -> list[Matrix]:
        """The whole gradient, under each convention for λ."""
        problem, thetas = self.frame.problem, self.thetas
        return [
            self.gradients + problem.penalty.weights * (2 * l2 * thetas + l1 * np.sign(thetas))
            for l2, l1 in given.likely_strengths(problem.rows)
        ]

    def _fitted(self, gradients: Matrix, among: Mask, by_row: bool) -> tuple[Matrix, Matrix] | None:
        """The rates that explain the moves of these parameters, and the bits that they explain."""
        moves, gradients = self.moves[:, among], gradients[:, among]
        axis = 1 if by_row else None
        allowed = self.move_blur[:, among]
        for _ in range(2):  # what is allowed depends on the rate
            pull = (gradients**2 / allowed**2).sum(axis, keepdims=True) + 1e-300
            rates = -(moves * gradients / allowed**2).sum(axis, keepdims=True) / pull
            allowed = self.move_blur[:, among] + np.abs(rates) * self.gradient_blur[:, among]
        if not (np.abs(moves + rates * gradients) <= SLACK * allowed).all():
            return None
        return rates, np.log2(np.maximum(np.abs(moves) / allowed, 1))

    def own_rates(self, given: Given) -> Vector | None:
        """If every step goes straight downhill, as with a schedule or a line search: its rates."""
        for gradients in self._with_penalties(given):
            if found := self._fitted(gradients, np.ones(self.moves.shape[1], bool), by_row=True):
                rates, bits = found
                telling = rates[bits.max(axis=1) > 3, 0]
                is_sure = len(telling) and bits.sum() - bits.max(axis=1).sum() > _BITS_TO_BE_SURE
                if is_sure and 0 < telling.min() < 0.98 * telling.max():
                    return np.asarray(telling)
        return None

    def odd_one_out(self, given: Given) -> OddOne | None:
        places = np.arange(self.moves.shape[1])
        for gradients, odd in product(self._with_penalties(given), places[:_MOST_PLACES].tolist()):
            if not (found := self._fitted(gradients, places != odd, by_row=False)):
                continue
            rate, bits = float(found[0][0, 0]), found[1]
            moves, right = self.moves[:, odd], -rate * gradients[:, odd]
            allowed = self.move_blur[:, odd] + rate * self.gradient_blur[:, odd]
            is_wrong = np.abs(moves - right) > 5 * SLACK * allowed
            # One bad row spoils two moves, and is more likely a slip in copying.
            if rate > 0 and bits.sum() - bits.max() > _BITS_TO_BE_SURE and is_wrong.sum() > 2:
                row = int(is_wrong.argmax())
                # An L1 penalty may rightly hold a weight at zero.
                if "l1" in given.penalties and (self.thetas[1:, odd] == 0).any():
                    continue
                is_certain = self._is_coupled(odd) and not self._may_be_meant(odd, right, allowed)
                return OddOne(odd, rate, row + 1, moves[row], right[row], is_certain)
        return None

    def _may_be_meant(self, parameter: int, right: Vector, allowed: Vector) -> bool:
        """Whether it has a rate of its own, a penalty, or a limit on its gradient."""
        moves, slack = self.moves[:, parameter], 5 * SLACK * allowed
        terms = np.column_stack([right, -self.thetas[:, parameter]])
        gain, pull = np.linalg.lstsq(terms, moves, rcond=None)[0]
        is_scaled = (
            gain > 0 and (np.abs(terms @ [gain, pull] - moves) <= max(gain, 1) * slack).all()
        )
        limit = np.abs(moves).max()
        return bool(is_scaled or (np.abs(right.clip(-limit, limit) - moves) <= slack).all())

    def _is_coupled(self, parameter: int) -> bool:
        """If it does not bear on the others, they say nothing of how its feature was scaled."""
        gram = self.frame.problem.basis.gram
        sizes, term = np.sqrt(np.diag(gram)), parameter % len(gram)
        return bool((np.abs(gram[term]) > 0.01 * sizes * sizes[term]).sum() > 1)
