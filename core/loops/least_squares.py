"""Fit a loop's numbers and its start to the first rows of a printout, by Gauss–Newton."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from core.loops.cost import Numbers
from core.loops.given import Given
from core.loops.loop import Effort, Loop
from core.loops.printout import SLACK
from core.numerics.arrays import Indices, Matrix, Vector

_NUDGE = 1e-6
_MOST_ITERATIONS = 12
_MOST_UNKNOWN_STARTS = 60
_LONGEST_STEP = 1.5  # in a logarithm
_SHARES = ("beta", "memory")  # fitted as log(1 − share), which keeps them below 1


class Solution(NamedTuple):
    at: Vector
    misses: Vector
    low: Vector | None = None  # the ends of each unknown's range, if it fits to the last digit
    high: Vector | None = None

    @property
    def is_within(self) -> bool:
        return bool(np.abs(self.misses).max() <= SLACK)


class Unknowns:
    """They are the loop's numbers, each on a scale that suits it, and then its start."""

    def __init__(self, loop: Loop, names: list[str], given: Given, effort: Effort) -> None:
        self.loop, self.names, self.effort = loop, names, effort
        problem = loop.frame.problem
        term = float(np.median(problem.term_sizes).clip(1e-30, 1.0))
        # Numbers that may be zero or negative have a unit. The others are fitted as logarithms.
        self.units = {"l2": term**2, "l1": term * problem.target_scale, "gain": 1.0}
        own = np.abs(loop.frame.own(loop.printout.thetas[:2])).max(axis=0)
        self.start_units = own + 1e-3 * own.max() + 1e-12
        self.is_start = np.arange(len(names) + problem.size) >= len(names)
        self.is_logarithm = np.pad([name not in self.units for name in names], (0, problem.size))
        is_unasked = [name in given.penalties and not given.strength for name in names]
        self.is_likely_zero = self.is_start | np.pad(is_unasked, (0, problem.size))

    def of(self, numbers: dict[str, float], start: Vector) -> Vector:
        def scaled(name: str, value: float) -> float:
            if name in self.units:
                return value / self.units[name]
            return float(np.log(1 - value if name in _SHARES else value))

        return np.append([scaled(*pair) for pair in numbers.items()], start / self.start_units)

    def _columns(self, stack: Matrix) -> Numbers:
        def plain(name: str, value: Matrix) -> Matrix:
            if name in self.units:
                return value * self.units[name]
            return np.asarray(1 - np.exp(value) if name in _SHARES else np.exp(value))

        return {name: plain(name, stack[:, i : i + 1]) for i, name in enumerate(self.names)}

    def numbers(self, at: Vector) -> dict[str, float]:
        return {name: float(column[0, 0]) for name, column in self._columns(at[None]).items()}

    def start(self, at: Vector) -> Vector:
        return np.asarray(at[..., self.is_start] * self.start_units)

    def ranges(self, low: Vector, high: Vector) -> dict[str, tuple[float, float]]:
        ends = zip(self.numbers(low).items(), self.numbers(high).values(), strict=True)
        return {name: (min(one, other), max(one, other)) for (name, one), other in ends}

    def _linearized(
        self, at: Vector, rows: int, free: Indices, is_coarse: bool
    ) -> tuple[Vector, Matrix]:
        """The misses, and their slopes in the free unknowns."""
        stack = np.tile(at, (len(free) + 1, 1))
        stack[np.arange(len(free)) + 1, free] += _NUDGE
        printed = self.loop.printed(self._columns(stack), self.start(stack), rows, self.effort)
        misses = self.loop.printout.ruler.misses(printed, is_coarse)
        changes = misses[1:] - misses[0]
        # A run that is sensitive to its α is as sensitive to the rounding of its arithmetic.
        blur = 1 + 0.3 * np.abs(changes[0])
        return misses[0] / blur, (changes / (_NUDGE * blur)).T

    def solved(
        self, at: Vector, rows: int, is_coarse: bool, pinned: Collection[str] = ()
    ) -> Solution:
        """The best near `at`. What is likely to be zero stays so, if the rest can do the work."""
        may_move = ~self.is_start | (self.is_start.sum() <= _MOST_UNKNOWN_STARTS)
        is_free = may_move & (~self.is_likely_zero | (at != 0))
        is_free |= may_move & self.is_start & at[self.is_start].any()
        is_pinned = np.pad([name in pinned for name in self.names], (0, len(self.start_units)))
        best = Solution(at, np.full(rows * len(self.start_units), np.inf))
        for _ in range(_MOST_ITERATIONS):
            free = np.flatnonzero(is_free)
            misses, slopes = self._linearized(at, rows, free, is_coarse)
            slopes[:, is_pinned[free]] = 0
            size = np.linalg.norm(misses)
            if not size <= 1.001 * np.linalg.norm(best.misses) or not np.isfinite(slopes).all():
                if np.abs(at - best.at).max() < 0.3:
                    break
                at = (at + 2 * best.at) / 3
                continue
            best = Solution(at, misses)
            if is_coarse and best.is_within:
                break
            # Faint rows of the identity hold still what the run does not depend on.
            system = np.vstack([slopes, np.diag(np.where(self.is_start[free], 0.3, 0.02))])
            step = np.zeros(len(at))
            step[free] = -np.linalg.lstsq(system, np.append(misses, 0 * free), rcond=1e-15)[0]
            if best.is_within:
                # This is as far as misses of one tolerance each can move the solution.
                reach = np.zeros(len(at))
                reach[free] = np.abs(np.linalg.pinv(system, 1e-15)).sum(axis=1) * ~is_pinned[free]
                low, high = np.minimum(step - reach, -1e-5), np.maximum(step + reach, 1e-5)
                return Solution(at, misses, at + low * is_free, at + high * is_free)
            left = misses + slopes @ step[free]
            if np.abs(left).max() > SLACK and np.linalg.norm(left) > 0.8 * size:
                is_far = is_coarse and self.loop.printout.ruler.share_missed(misses) > 0.3
                if is_far or (is_free == may_move).all():
                    break
                is_free = may_move
            at = at + step / max(np.abs(step[self.is_logarithm]).max() / _LONGEST_STEP, 1)
        return best
