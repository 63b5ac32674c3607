"""Improving a whole stack of guesses at once, by variable projection (Golub and Pereyra, 1973).

Parameters that enter linearly are solved for, so only the others have to be found. They take damped
Gauss–Newton steps, in Kaufman's (1975) form. All values here are in the user's units.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from core import progress
from core.curves.stacks import least_squares
from core.formulas.curve import CurveFormula
from core.lazy import cached_property
from core.losses.base import Loss
from core.numerics.arrays import EPSILON, Indices, Mask, Matrix, Vector, row_blocks

SAME_COST = 1e-9
_ROUNDING = 1e-13  # of a cost that is summed over many rows
_SEED = 738_201_946  # made-up data often has a small seed, and the sample would then follow it
_LARGEST = 1e300
_FIRST_DAMPING, _MOST_DAMPING = 1e-4, 1e6


class Fits(NamedTuple):
    values: Matrix  # (fits, parameters)
    costs: Vector  # infinite where the formula has no value

    def take(self, places: Indices | Mask | slice) -> "Fits":
        return Fits(self.values[places], self.costs[places])

    def joined(self, other: "Fits") -> "Fits":
        return Fits(np.vstack([self.values, other.values]), np.append(self.costs, other.costs))

    def best(self, count: int, apart: float = 0.0) -> "Fits":
        """Lowest first. One whose cost is within that share of a lower one is taken for a copy."""
        ranked = self.take(np.argsort(self.costs, kind="stable"))
        ranked = ranked.take(np.isfinite(ranked.costs))
        is_new = ranked.costs >= (1 + apart) * np.append(0, ranked.costs[:-1])[: len(ranked.costs)]
        return ranked.take(np.flatnonzero(is_new)[:count])


@dataclass(frozen=True, eq=False)
class Projection:
    formula: CurveFormula
    loss: Loss
    columns: Matrix  # (inputs, rows)
    target: Vector
    shares: Vector  # of the cost, for each row. They add up to 1.

    @classmethod
    def of(cls, formula: CurveFormula, loss: Loss, columns: Matrix, target: Vector) -> "Projection":
        return cls(formula, loss, columns, target, np.full(len(target), 1 / len(target)))

    def sample(self, size: int) -> "Projection":
        """About so many rows. Those far from the median are likelier to be drawn and count for
        less, so that a narrow peak is not missed. The ends of each column are always there."""
        if len(self.target) <= size:
            return self
        chances, lots = self._lottery
        rows = np.flatnonzero(lots < size * chances)
        return self.take(rows, 1 / (size * chances[rows]).clip(max=1))

    @cached_property
    def _lottery(self) -> tuple[Vector, Vector]:
        """Each row's chance in a sample of one, and the number that it has drawn."""
        squares = (self.target - np.median(self.target)) ** 2
        chances = 0.7 / len(squares) + 0.3 * squares / (squares.sum() or 1)
        chances[[*self.columns.argmin(axis=1), *self.columns.argmax(axis=1)]] = 1
        return chances, np.random.default_rng(_SEED).uniform(size=len(chances))

    def take(self, rows: Indices, weights: Vector | float = 1.0) -> "Projection":
        shares = self.shares[rows] * weights
        columns, target = self.columns[:, rows], self.target[rows]
        return replace(self, columns=columns, target=target, shares=shares / shares.sum())

    @cached_property
    def _last_digit(self) -> float:
        return 16 * EPSILON * float(np.abs(self.target).max())

    def slack(self, cost: float, share: float = SAME_COST) -> float:
        """The difference from this cost within which another is as good, rounding allowed for."""
        return share * cost + self._last_digit * (self._last_digit + math.sqrt(2 * cost))

    def _costs(self, heights: Matrix) -> Vector:
        costs = self.loss.value(heights, self.target) @ self.shares
        return np.where(np.isfinite(costs), costs, np.inf)

    def _roots(self, heights: Matrix) -> Matrix:
        """Of the weights that make least squares stand in for the loss near these heights."""
        if self.loss.is_quadratic:
            return np.sqrt(self.shares)[None]
        return np.sqrt(self.shares * self.loss.safe_curvature(heights, self.target))

    @np.errstate(all="ignore")
    def as_given(self, values: Matrix) -> Fits:
        costs = np.empty(len(values))
        for block in row_blocks(len(values), len(self.target), 1):
            costs[block] = self._costs(self.formula.heights(values[block], self.columns))
        return Fits(values, costs)

    def _solve(self, values: Matrix, roots: Matrix, is_solved: Mask) -> tuple[Matrix, Matrix]:
        values = values * ~is_solved
        heights, slopes = self.formula.heights_and_slopes(values, self.columns, is_solved)
        if not is_solved.any():
            return values, heights
        weights = least_squares(slopes * roots[:, None], (self.target - heights) * roots)
        values[:, is_solved] = weights
        return values, heights + (weights[:, None] @ slopes)[:, 0]

    @np.errstate(all="ignore")
    def solved(self, values: Matrix) -> Fits:
        """With the least-squares values of the linear parameters in place of their own."""
        roots, values, costs = np.sqrt(self.shares)[None], values.copy(), np.empty(len(values))
        for block in row_blocks(len(values), 2 * len(self.target), 1):
            progress.update("Searching for the best fit", block.start / len(values))
            values[block], heights = self._solve(values[block], roots, self.formula.is_linear)
            costs[block] = self._costs(heights)
        return Fits(values, costs)

    @np.errstate(all="ignore")
    def improved(
        self, guesses: Matrix, steps: int, gain: float = 1e-7, is_held: Mask | None = None
    ) -> Fits:
        """Each goes on until a step changes its cost by less than the share `gain`."""
        is_held = np.zeros(guesses.shape[1], dtype=bool) if is_held is None else is_held
        is_solved = self.formula.is_linear & ~is_held
        values, costs = self.as_given(guesses.copy())
        if is_held.any():  # the others were chosen for another value of it
            values, heights = self._solve(values, np.sqrt(self.shares)[None], is_solved)
            costs = self._costs(heights)
        damping, active = np.full(len(values), _FIRST_DAMPING), np.flatnonzero(np.isfinite(costs))
        # After a failed step the next is taken in logarithms, or out of them again. A valley such
        # as a = exp(2000 r) bends sharply in one and is straight in the other.
        is_relative = np.zeros(len(values), dtype=bool)
        for step in range(steps):
            if not len(active):
                break
            progress.update("Searching for the best fit", step / steps)
            heights, slopes = self.formula.heights_and_slopes(values[active], self.columns)
            slopes[:, is_held] = 0
            roots, dampers = self._roots(heights), np.outer(damping[active], ~is_solved)
            moves = least_squares(slopes * roots[:, None], (self.target - heights) * roots, dampers)
            here = values[active]
            is_scaled = is_relative[active, None] & (here != 0)
            moves[:, is_held] = 0
            there = np.where(is_scaled, here * np.exp(moves / here), here + moves)
            trials, heights = self._solve(np.where(is_solved, 0, there), roots, is_solved)
            before, after = costs[active], self._costs(heights)
            is_lower = (after < before) & (np.abs(trials) < _LARGEST).all(axis=1)
            values[active[is_lower]], costs[active[is_lower]] = trials[is_lower], after[is_lower]
            least_change = np.where(is_lower, gain, max(gain, _ROUNDING)) * before
            is_settled = np.abs(before - after) <= least_change + self._last_digit**2 / 100
            # A step may also gain little because it was damped too much.
            is_settled &= (damping[active] < 1e-9) | ~is_lower
            easing = np.where(before - after < gain * before, 1e-3, 0.1)
            damping[active] *= np.where(is_lower, easing, 10)
            is_relative[active] ^= ~is_lower
            active = active[~is_settled & (damping[active] < _MOST_DAMPING)]
        return Fits(values, costs)
