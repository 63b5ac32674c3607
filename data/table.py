"""A file as it was understood: named, typed columns, and how they were arrived at."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from core.arrays import Indices, Vector
from core.errors import InputError

Kind = Literal["number", "date", "text"]


@dataclass(frozen=True)
class ReadOptions:
    """The user's corrections. None leaves the matter to the reader."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # one character; " " stands for any run of blanks
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
    skip_lines: int | None = None  # lines above the table
    date_order: Literal["day-first", "month-first"] | None = None
    keep_totals: bool = False  # a row that looks like a total is data after all
    kinds: tuple[tuple[str, Kind], ...] = ()  # (column name, how to read it)


class Ambiguous(InputError):
    """The file can be read in more than one way, and only the user knows which."""

    def __init__(self, message: str, option: str, choices: Mapping[str, str | bool]) -> None:
        super().__init__(message)
        self.option = option  # the field of ReadOptions that settles it
        self.choices = choices  # what to show the user -> the value for that field


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    # Numbers; days since 1970-01-01 for dates; positions in `labels` for text. NaN is a gap.
    values: Vector
    labels: tuple[str, ...] = ()  # sorted
    # Gaps that held something other than a spelling of "missing": row -> text, the first few.
    unreadable: Mapping[int, str] = field(default_factory=dict)
    # Set when the values rest on a guess. It is raised only if the column is used.
    doubt: Ambiguous | None = None
    is_row_names: bool = False

    def spell(self, value: float) -> str:
        if self.kind == "text":
            return self.labels[int(value)]
        return spell_date(value) if self.kind == "date" else repr(value + 0.0).removesuffix(".0")


def spell_date(days: float) -> str:
    return str(np.datetime64(round(days * 86_400), "s")).replace("T", " ").removesuffix(" 00:00:00")


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    lines: Indices  # each row's line in the file, or row in the sheet, counted from 1
    understood: ReadOptions = field(default_factory=ReadOptions)  # with the reader's findings
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what was skipped, renamed or converted

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        known = ", ".join(f"'{known}'" for known in self.names[:12])
        more = ", …" if len(self.columns) > 12 else ""
        raise InputError(f"There is no column '{name}'. The columns are {known}{more}.")
