"""What the readers of numbers, dates, times and labels are told, and what they give back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from core.numerics.arrays import Vector
from core.settings.reading import Kind, ReadOptions
from data.table import NO_UNIT, Ambiguous, Unit


@dataclass(frozen=True)
class Context:
    name: str
    options: ReadOptions
    separator: str | None  # None in a workbook
    elsewhere: Mapping[str, Any]  # what the file's other columns found
    known: Unit = NO_UNIT  # of the same column in another file

    @property
    def kind(self) -> Kind | None:
        """As the user chose it."""
        return dict(self.options.kinds).get(self.name)

    def codes(self, declared: tuple[str, ...]) -> list[str]:
        """Those of the `missing` or `real` codes that can hold in this column."""
        return [code.removeprefix(f"{self.name}=").strip() for code in declared]


@dataclass(frozen=True)
class Reading:
    values: Vector
    kind: Kind = "number"
    labels: tuple[str, ...] = ()
    unreadable: Mapping[int, str] = field(default_factory=dict)
    doubt: Ambiguous | None = None
    note: str | None = None
    unit: Unit = NO_UNIT
    found: Mapping[str, Any] = field(default_factory=dict)  # the decimal mark or date order used
    is_guess: bool = False  # its own cells did not show that, so the other columns may
