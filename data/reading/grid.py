"""A file cut into cells of text, before anything is known about what they mean."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow.compute as pc

from core.numerics.arrays import Indices, Mask
from core.wording import name_lines
from data import arrow
from data.arrow import Strings
from data.table import LeftOut, Unit

Row = tuple[str, ...]

# This suffix marks a number that a workbook stored as a number: its point is always a decimal.
STORED = "e+000"
UNSAVED = "#NOTSAVED!"  # stands for a formula whose result the workbook does not hold

# Odd blanks become plain ones, and full-width digits and signs become ASCII.
_ODD_BLANK = r"[\x{a0}\x{2000}-\x{200a}\x{202f}\x{3000}\t\r\n]+"
_INVISIBLE = r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x{200b}\x{200e}\x{200f}\x{feff}]"
_FULL_WIDTH_NUMBER = r"[－＋￥＄0-9.,-]*[０-９][０-９0-9．，％.,]*"
_UNTIDY = f"{_ODD_BLANK}|{_INVISIBLE}|[０-９]"
_FIRST_BYTES = b"\xc2\xe2\xe3\xef"  # of those characters in UTF-8, if they are not ASCII


@dataclass(frozen=True)
class RowForRow:
    """The fitted table's labels and units, for reading a table to predict from.

    Each row there needs a prediction, so every line that could be a row is kept.
    """

    labels: frozenset[str]
    units: Mapping[str, Unit]  # keyed by the column's casefolded name


@dataclass
class Grid:
    """A grid is changed in place, a column at a time, so that a large file is never held twice."""

    columns: list[Strings]
    lines: Indices
    widths: Indices  # the cells that each line really had, before padding
    separator: str | None = None  # None in a workbook
    notes: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    blank_lines: Indices = field(default_factory=lambda: np.zeros(0, int))
    row_for_row: RowForRow | None = None
    written: "Grid | None" = None
    hidden_lines: Sequence[int] = ()
    hidden_columns: Sequence[range] = ()

    def tidied(self, row_for_row: RowForRow | None) -> Self:
        """Tidy the cells. A table to predict from also keeps the originals, for its download."""
        columns = arrow.in_parallel(tidy, self.columns, len(self))
        written = self if row_for_row else None
        return replace(self, columns=columns, row_for_row=row_for_row, written=written)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def after_blank(self) -> Mask:
        return np.isin(self.lines, self.blank_lines + 1)

    @property
    def is_hidden(self) -> Mask:
        return np.isin(self.lines, self.hidden_lines)

    def body(self, column: int) -> Strings:
        """A column's cells, once only the table's own rows remain."""
        return self.columns[column]

    def rows(self, positions: Sequence[int] | Indices) -> list[Row]:
        cells = arrow.to_numpy(arrow.picked(self.columns, positions))
        return list(map(tuple, cells.reshape(len(self.columns), len(positions)).T.tolist()))

    def filled_counts(self, columns: Sequence[int] = ()) -> Indices:
        """How many cells each row fills, in the given columns or else in all."""
        counts = np.zeros(len(self), np.int16)
        for column in columns or range(len(self.columns)):
            counts += arrow.filled(self.columns[column])
        return counts

    def drop(self, rows: Mask, what: str | None = None, is_rows: bool = False) -> None:
        """Remove rows. If `what` describes them, record that they were left out."""
        if not rows.any():
            return
        if what:
            self._record(what, rows, self.columns, is_rows)
        first, count = int(rows.argmin()), len(rows) - np.count_nonzero(rows)
        is_unbroken = not rows[first : first + count].any()  # Then nothing need be copied.
        kept = slice(first, first + count) if is_unbroken else np.flatnonzero(~rows)
        self.lines, self.widths = self.lines[kept], self.widths[kept]
        for i, cells in enumerate(self.columns):
            self.columns[i] = cells[kept] if is_unbroken else cells.take(kept)

    def clear(self, columns: Sequence[int], what: str) -> None:
        self._record(what, self.filled_counts(columns) > 0, [self.columns[i] for i in columns])
        for i in columns:
            self.columns[i] = pc.utf8_slice_codeunits(self.columns[i], 0, 0)

    def _record(
        self, what: str, rows: Mask, columns: Sequence[Strings], is_rows: bool = False
    ) -> None:
        joined = pc.binary_join_element_wise(*(cells.filter(rows) for cells in columns), " | ")
        texts = pc.utf8_trim(pc.replace_substring(joined, STORED, ""), " |")
        shown = pc.utf8_slice_codeunits(texts, 0, 200).to_pylist()
        self.left_out.append(LeftOut(what, self.lines[rows], shown, is_rows))
        if not (is_rows and self.row_for_row):  # Predictions report such rows themselves.
            self.notes.append(f"Skipped {what} ({name_lines(self.lines[rows])}).")


def tidy(cells: Strings) -> Strings:
    """Trim padding, and give characters that look alike one spelling."""
    text = arrow.bytes_of(cells)
    if text.view(np.int8).min(initial=127) > ord(" "):  # ASCII, with no blank or control character
        return cells
    has_controls = text.min() < ord(" ")
    if not (has_controls or (arrow.holds(cells, _FIRST_BYTES) and arrow.may_match(cells, _UNTIDY))):
        return pc.utf8_trim_whitespace(cells)
    texts, codes = arrow.distinct(cells)
    texts = arrow.replace(arrow.replace(texts, _INVISIBLE, ""), _ODD_BLANK, " ")
    if (full_width := arrow.matches(texts, _FULL_WIDTH_NUMBER)).any():
        texts = pc.if_else(full_width, pc.utf8_normalize(texts, "NFKC"), texts)
    return pc.utf8_trim_whitespace(texts).take(codes)


def filled(row: Iterable[str]) -> list[str]:
    return [cell for cell in row if cell]


def has_repeats(row: Sequence[str]) -> bool:
    return len(set(filled(row))) < len(filled(row))


def extent(row: Row) -> int:
    """The row's length without its trailing empty cells."""
    return max((i + 1 for i, cell in enumerate(row) if cell), default=0)


def as_written(cell: str) -> str:
    """A cell as the user would know it, for a name, a label or a message."""
    return unicodedata.normalize("NFC", cell.replace(STORED, ""))
