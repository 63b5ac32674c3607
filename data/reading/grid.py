"""A file cut into cells of text, before anything is known about what they mean."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from core.arrays import Indices
from data.reading import arrow
from data.reading.arrow import Mask, Strings
from data.reading.numbers import STORED

Row = tuple[str, ...]

# Odd blanks become plain ones, and full-width digits and signs become ASCII.
_ODD_BLANK = r"[\x{a0}\x{2000}-\x{200a}\x{202f}\x{3000}\t\r\n]+"
_INVISIBLE = r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x{200b}\x{200e}\x{200f}\x{feff}]"
_FULL_WIDTH_NUMBER = r"[－＋￥＄0-9.,-]*[０-９][０-９0-9．，％.,]*"


@dataclass
class Grid:
    """Changed in place, a column at a time, so that a large file is never held twice."""

    columns: list[Strings]
    lines: Indices
    widths: Indices  # the cells that each line really had, before padding
    separator: str | None = None  # None in a workbook
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, positions: Sequence[int] | Indices) -> list[Row]:
        picked = np.asarray(positions, dtype=int)
        columns = (arrow.select(cells, picked).to_pylist() for cells in self.columns)
        return list(zip(*columns, strict=True))

    def filled_counts(self) -> Indices:
        counts = np.zeros(len(self), np.int16)
        for cells in self.columns:
            counts += arrow.filled(cells)
        return counts

    def drop(self, rows: Mask, what: str | None = None) -> None:
        """Remove rows, with a note if `what` says what they were."""
        if not rows.any():
            return
        if what:
            self.notes.append(f"Skipped {what} ({name_lines(self.lines[rows])}).")
        kept = np.flatnonzero(~rows)
        self.lines, self.widths = self.lines[kept], self.widths[kept]
        for i, cells in enumerate(self.columns):
            self.columns[i] = arrow.select(cells, kept)


def tidy(cells: Strings) -> Strings:
    """Without padding, and with one spelling for what looks the same."""
    if arrow.is_bare_ascii(cells):
        return cells
    if arrow.matches(cells, "[ -~]*").all():
        return pc.ascii_trim_whitespace(cells)
    texts, codes = arrow.distinct(cells)
    texts = arrow.replace(arrow.replace(texts, _INVISIBLE, ""), _ODD_BLANK, " ")
    return arrow.select(pc.utf8_trim_whitespace(_normalized(texts)), codes)


def _normalized(cells: Strings) -> Strings:
    full_width = pc.match_substring_regex(cells, f"^{_FULL_WIDTH_NUMBER}$")
    if arrow.to_numpy(full_width).any():
        return pc.if_else(full_width, pc.utf8_normalize(cells, "NFKC"), cells)
    return cells


def as_written(cell: str) -> str:
    """A cell as the user would know it, for a name, a label or a message."""
    return unicodedata.normalize("NFC", cell.removesuffix(STORED))


def name_lines(lines: Indices) -> str:
    if len(lines) == 1:
        return f"line {lines[0]}"
    if len(lines) > 2 and lines[-1] - lines[0] == len(lines) - 1:
        return f"lines {lines[0]} to {lines[-1]}"
    more = f" and {len(lines) - 6:,} more" if len(lines) > 6 else ""
    return f"lines {', '.join(map(str, lines[:6]))}{more}"
