"""The θs that a loop printed, and how far each number can be trusted."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from core.errors import InputError
from core.lazy import cached_property
from core.loops.noise import is_noisy
from core.loops.ruler import Ruler
from core.numerics.arrays import Indices, Mask, Matrix, Vector, significant

SLACK = 2.2  # tolerances; a least-squares fit can miss by more than the true numbers do
MOST_ROWS_FITTED = 1000
_OVERFLOWING = 1e100  # past this, squares would overflow here too
_SINGLE_PRECISION = 2e-6  # what a run in float32 gathers, as a share of θ
_SHARE_OF_A_MOVE = 2e-5  # allows for an ε under a root or in a deviation
_MOST_DIGITS = 7  # more would be lost in the allowances above


@dataclass(frozen=True, eq=False)
class Printout:
    thetas: Matrix  # a row for each time that θ was printed
    rounding: Matrix  # half a unit in the last place of each number
    counters: Indices | None = None  # the step or epoch that was printed with each row
    beside: Matrix | None = None  # the numbers printed around each row, among which may be a cost
    is_rounded: bool = True  # otherwise these are the loop's own numbers, to the last bit
    overflows: bool = False  # rows of infinity or NaN followed
    starts_again: bool = False  # another run followed
    is_widened: bool = False  # θ had a column for each row of the table; these are their means
    lacks_intercept: bool = False  # none was printed, and the first column stands in for it
    rarity: float = 0  # above 0 for a less likely reading of a text

    @classmethod
    def of(cls, thetas: Matrix) -> Self:
        """Numbers that were never text. They may still have been rounded."""
        rounding = np.column_stack([rounding_of(column) for column in thetas.T])
        return cls(thetas, rounding, is_rounded=bool((rounding > 5e-8 * np.abs(thetas)).any()))

    def __len__(self) -> int:
        return len(self.thetas)

    def take(self, rows: slice) -> Self:
        by_row: dict[str, Any] = {
            name: getattr(self, name)[rows]
            for name in ("thetas", "rounding", "counters", "beside")
            if getattr(self, name) is not None
        }
        return replace(self, **by_row)

    def with_intercept(self) -> Self:
        thetas, rounding = (np.pad(each, [(0, 0), (1, 0)]) for each in (self.thetas, self.rounding))
        return replace(self, thetas=thetas, rounding=rounding, lacks_intercept=True)

    def tidied(self) -> Self:
        """Without a start that was printed twice, and what follows an overflow or a restart."""
        usable = int(np.logical_and.accumulate(np.abs(self.thetas).max(1) < _OVERFLOWING).sum())
        if not usable:
            raise InputError(
                "The first θ is already NaN or infinite. Print θ from the start, at every step."
            )
        tidy = replace(self.take(slice(usable)), overflows=usable < len(self))
        is_start = (tidy.thetas == tidy.thetas[0]).all(axis=1)
        lengths = np.abs(tidy.moves).max(axis=1)
        is_leap = lengths > 1.2 * np.roll(lengths, 1)
        if len(again := np.flatnonzero((is_start & is_leap)[5:])):
            tidy = replace(tidy.take(slice(5 + again[0])), overflows=False, starts_again=True)
        moves = np.abs(np.diff(tidy.thetas[:3], axis=0))
        is_doubled = len(moves) == 2 and not moves[0].any() and tidy.bits[2].max() > 3
        return tidy.take(slice(1, None)) if is_doubled and self.counters is None else tidy

    @cached_property
    def moves(self) -> Matrix:
        """The first is from zero, where most loops start."""
        return np.diff(self.thetas, axis=0, prepend=0)

    @cached_property
    def tolerance(self) -> Matrix:
        """How far printing and the loop's own arithmetic may have moved each number."""
        sizes = np.maximum.accumulate(np.abs(self.thetas))
        arithmetic = _SINGLE_PRECISION * (sizes + 0.05 * sizes.max(axis=1, keepdims=True))
        floor = 1e-12 * sizes[min(1, len(self) - 1)].max() or 1e-12
        return np.asarray(self.rounding + arithmetic + _SHARE_OF_A_MOVE * abs(self.moves) + floor)

    @cached_property
    def bits(self) -> Matrix:
        """How much each number tells, in bits, to one who has seen the row before."""
        return np.asarray(np.log2(np.maximum(np.abs(self.moves) / self.tolerance, 1)))

    @cached_property
    def bits_so_far(self) -> Vector:
        return np.asarray(np.cumsum(self.bits.sum(axis=1)) - self.bits[0].sum())

    @cached_property
    def ruler(self) -> Ruler:
        rows = slice(MOST_ROWS_FITTED)
        return Ruler(self.thetas[rows], self.moves[rows], self.tolerance[rows])

    @property
    def firm_rows(self) -> int:
        """A last row with no counter may be a closing line, printed after fewer steps or none."""
        return len(self) - (self.counters is None and len(self) > 4 and not self.overflows)

    @property
    def stands_still(self) -> bool:
        return len(self) > 1 and not self.is_moving.any()

    @cached_property
    def is_moving(self) -> Mask:
        """For each printed parameter."""
        return np.asarray(self.moves[1:].any(axis=0))

    @cached_property
    def is_whole(self) -> bool:
        return not (self.thetas % 1).any()

    @cached_property
    def some_rows(self) -> Indices:
        """A few hundred at most, evenly spaced."""
        return np.arange(0, self.firm_rows, -(-self.firm_rows // 300))

    @cached_property
    def is_noisy(self) -> bool:
        rows = self.some_rows
        return not (self.overflows or self.is_whole) and is_noisy(
            self.thetas[rows], self.tolerance[rows]
        )

    @property
    def may_begin_at_first_step(self) -> bool:
        return self.counters is None or self.counters[0] < 2


@np.errstate(all="ignore")
def rounding_of(values: Vector) -> Vector:
    """For numbers that were all rounded alike, whether to decimals or to significant digits.

    Zeros at the end may have been dropped, so the longest number shows the precision of all.
    """
    known = values[np.isfinite(values) & (values != 0) & (np.abs(values) < _OVERFLOWING)]
    if not len(known):
        return np.zeros(len(values))
    some = np.append(known[:200], known[:: len(known) // 200 + 1])
    lengths = np.full(len(some), _MOST_DIGITS + 1)
    for digits in range(_MOST_DIGITS, 0, -1):
        lengths[np.abs(significant(some, digits) - some) <= 1e-7 * np.abs(some)] = digits
    last_place = (np.floor(np.log10(np.abs(some))) + 1 - lengths).min()
    by_digits = np.floor(np.log10(np.abs(values))) + 1 - lengths.max()
    return np.asarray(10.0 ** np.fmax(min(last_place, 0), by_digits) / 2)
