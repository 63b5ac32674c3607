"""A file as it was understood: named, typed columns, and how they were arrived at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from core.errors import InputError
from core.numerics.arrays import Indices, Vector
from core.settings.reading import Corrections, Kind, ReadOptions
from core.wording import listing, quote


class Answer(NamedTuple):
    """A value for a field of ReadOptions, or one more item if the field is a list."""

    option: str
    value: Any

    def added_to(self, corrections: Corrections) -> Corrections:
        given, value = dict(corrections), self.value
        if getattr(ReadOptions, self.option) == ():
            value = (*(item for item in given.get(self.option, ()) if item != value), value)
        return tuple(sorted((given | {self.option: value}).items()))


class Ambiguous(InputError):
    """The file can be read in more than one way, and only the user knows which."""

    def __init__(self, message: str, choices: Mapping[str, Answer]) -> None:
        super().__init__(message)
        self.choices = choices  # by what to show the user


class Unit(NamedTuple):
    shown: str
    spelling: tuple[str, str]  # before and after the digits; one for `year` and `Years`
    frames: tuple[Any, ...] = ()  # every way in which its numbers were written; see reading.units


NO_UNIT = Unit("", ("", ""))


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    # Numbers; days since 1970-01-01 for dates; positions in `labels` for text. NaN is a gap.
    values: Vector
    labels: tuple[str, ...] = ()  # sorted
    # Gaps that held something other than a usual spelling of "missing": row -> text.
    unreadable: Mapping[int, str] = field(default_factory=dict)
    # Set when the values rest on a guess. It is raised only if the column is used.
    doubt: Ambiguous | None = None
    is_row_names: bool = False
    short_name: str | None = None  # by the lowest header row alone, as links of format 1 have it
    unit: Unit = NO_UNIT  # that its numbers were read without
    is_unnamed: bool = False  # in a table whose other columns have names
    is_hidden: bool = False  # in its workbook

    def spell(self, value: float) -> str:
        if self.kind == "text":
            return self.labels[int(value)]
        return spell_date(value) if self.kind == "date" else spell_number(value)


def spell_number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def spell_date(days: float) -> str:
    if not abs(days) < 1e9:
        return "beyond any calendar"
    return str(np.datetime64(round(days * 86_400), "s")).replace("T", " ").removesuffix(" 00:00:00")


class LeftOut(NamedTuple):
    why: str
    lines: Indices
    texts: Sequence[str]  # what stood on each
    is_rows: bool = False  # of the table, as a title or a footer is not


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    lines: Indices  # each row's line in the file, or row in the sheet, counted from 1
    understood: ReadOptions = field(default_factory=ReadOptions)  # with the reader's findings
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what was skipped, renamed or converted
    left_out: tuple[LeftOut, ...] = ()
    hidden_lines: tuple[int, ...] = ()  # those of `lines` that the workbook hides
    written: Any = None  # the Grid of the whole file, untouched, if it was read row for row

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def is_from_a_file(self) -> bool:
        return self.understood.header is not None

    def find(self, name: str) -> Column | None:
        named = next((column for column in self.columns if column.name == name), None)
        return named or next((column for column in self.columns if column.short_name == name), None)

    def column(self, name: str) -> Column:
        if found := self.find(name):
            return found
        known = listing(map(quote, self.names), 12)
        raise InputError(f"There is no column {quote(name)}. The columns are {known}.")
