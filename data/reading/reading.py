"""The input and the result shared by the readers of numbers, dates, times and labels."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from core.numerics.arrays import Vector
from core.settings.reading import Kind, ReadOptions
from core.wording import quote
from data.table import NO_UNIT, Ambiguous, Answer, Unit

RARE = 0.1  # Up to this share of a column's cells cannot change how the others are read.


class Context(NamedTuple):
    name: str
    options: ReadOptions
    separator: str | None  # None in a workbook
    elsewhere: Mapping[str, Any]  # what the file's other columns found
    known: Unit | None = None  # the column's unit in the fitted table, when predicting

    @property
    def kind(self) -> Kind | None:
        """The kind that the user chose for this column, if any."""
        return dict(self.options.kinds).get(self.name)

    def codes(self, declared: tuple[str, ...]) -> list[str]:
        """The `missing` or `real` codes, with this column's `name=` prefix removed."""
        return [code.removeprefix(f"{self.name}=").strip() for code in declared]


class Reading(NamedTuple):
    values: Vector
    kind: Kind = "number"
    labels: Sequence[str] = ()
    unreadable: Mapping[int, str] = {}
    doubt: Ambiguous | None = None
    note: str | None = None
    unit: Unit = NO_UNIT
    found: Mapping[str, Any] = {}  # the decimal mark or date order used
    is_guess: bool = False  # whether `found` is a guess, which other columns may overrule


def declared_numbers(codes: tuple[str, ...], name: str) -> list[float]:
    """The `missing` or `real` codes that apply to the named column, as numbers."""
    found = []
    for code in codes:
        with suppress(ValueError):
            found.append(float(code.removeprefix(f"{name}=").replace("−", "-").replace(",", ".")))
    return found


def kind_question(name: str, finding: str, way: str | None, kind: Kind = "number") -> Ambiguous:
    """Ask how to read a column. `way` labels the choice of reading it as `kind`, if offered."""
    choices = {way: Answer("kinds", (name, kind))} if way else {}
    return Ambiguous(
        f"Column {quote(name)} {finding}. Write them alike, or say how to read the column.",
        choices | {"Read it as categories": Answer("kinds", (name, "text"))},
    )
