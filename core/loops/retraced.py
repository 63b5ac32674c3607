"""A loop with numbers, and how well it then passes through the printed θs."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from core.loops.cost import Numbers
from core.loops.loop import Loop
from core.numerics.arrays import Mask, Vector


class Miss(NamedTuple):
    """A row that a loop would not have printed. Each θ is as it is printed."""

    row: int
    before: Vector
    expected: Vector
    got: Vector
    is_astray: Mask


@dataclass(frozen=True, eq=False)
class Retraced:
    loop: Loop
    numbers: dict[str, float]
    start: Vector  # in the loop's own units
    misfit: float  # on the first rows, as a share of the moves
    is_close: bool = False  # to the first rows, though perhaps not to their last digits
    matched: int = 0  # how many of the first rows it passes through
    # The least and greatest value of each number that the digits of those rows allow.
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    fits: bool = False  # no row that was tried speaks against it
    chatters: bool = False  # after the rows matched, it jumps about near those printed
    pinned: frozenset[str] = frozenset()  # the numbers that were set, and not fitted
    miss: Miss | None = None  # if it passes through the first rows, and then fails

    @property
    def columns(self) -> Numbers:
        return {name: np.array([[value]]) for name, value in self.numbers.items()}

    def allows(self, name: str, value: float) -> bool:
        low, high = self.ranges[name]
        return low <= value <= high

    def settles(self, *names: str) -> bool:
        """Whether the digits are enough to tell these numbers."""
        loose = (name for name in names if name not in self.pinned)
        return all(np.ptp(self.ranges[name]) < 0.5 * abs(self.numbers[name]) for name in loose)

    def value(self, name: str) -> float:
        """The roundest that is allowed."""
        found = float(self.numbers[name])
        if name in self.pinned:
            return found
        candidates = (0.0, *(float(f"{found:.{digits}g}") for digits in range(1, 17)))
        is_allowed = (value for value in candidates if self.allows(name, value))
        return next((value for value in is_allowed if value or name != "rate"), found)
