"""Remove lines that are not data: blank lines, comments, repeated names and footers."""

import re

import numpy as np
import pyarrow.compute as pc

from core.errors import InputError
from core.numerics.arrays import Mask
from core.wording import name_lines
from data import arrow
from data.arrow import Strings
from data.reading.grid import Grid, Row, extent, filled
from data.reading.header import Header, Profile, is_row_to_predict
from data.reading.separator import BLANKS
from data.reading.spellings import SUMMARY, cell_type, is_comment

_TAIL_ROWS = 50
_RULE = r"[-=_:+| ]*[-=_]{3}[-=_:+| ]*"
_PROSE = re.compile(
    r"(?i)^(sources?|notes?|quelle|end)\b|^[*©(`]|:( |$)|\S (\S++ ){3}|\d (rows|records)"
)


def drop_blank_rows(grid: Grid) -> None:
    """Drop empty rows and rules such as -----, without telling the user."""
    blank = np.ones(len(grid), bool)
    for cells in grid.columns:
        if blank.any():
            blank &= ~arrow.filled(cells)
    likely = [cells for cells in grid.columns[:2] if _may_hold_a_rule(cells)]
    ruled = np.flatnonzero(np.any([arrow.matches(cells, _RULE) for cells in likely], axis=0))
    for cells in grid.columns if len(ruled) else []:
        ruled = ruled[arrow.matches(cells.take(ruled), f"{_RULE}|[-=:]*")]
    blank[ruled] = True
    grid.blank_lines = np.append(grid.blank_lines, grid.lines[blank])
    grid.drop(blank)


def _may_hold_a_rule(cells: Strings) -> bool:
    is_dash = arrow.bytes_of(cells) == ord("-")
    return arrow.holds(cells, b"=_") or bool((is_dash[:-2] & is_dash[1:-1] & is_dash[2:]).any())


def drop_extra_lines(grid: Grid, header: Header) -> None:
    for names in header.levels:
        grid.drop(_repeats(grid, names), "repeated column names")
    grid.drop(_comments(grid, header.profile), "comments")
    grid.drop(_footer(grid, header), "the text below the table")


def drop_ragged_rows(grid: Grid, width: int) -> None:
    """Rows with cells beyond `width` may have shifted sideways, so they are dropped whole."""
    overlong = np.zeros(len(grid), bool)
    for cells in grid.columns[width:]:
        overlong |= arrow.filled(cells)
    usual = min(width, int(np.median(grid.widths)))
    short = grid.widths < usual
    # When blanks separate the cells, nothing shows which cell a short row lacks.
    uneven = overlong | short if grid.separator == BLANKS else overlong
    if uneven.sum() > max(1, len(grid) / 10):
        row = uneven.argmax()
        raise InputError(
            f"Line {grid.lines[row]} has {grid.widths[row]} cells where {width} are expected, and "
            f"{uneven.sum():,} lines are uneven. Check the separator, or quote cells that hold it."
        )
    if (short & ~uneven).any():
        lines = name_lines(grid.lines[short])
        grid.notes.append(f"Rows with too few cells end in gaps ({lines}).")
    grid.drop(uneven, f"rows whose cells do not fit the {width} columns", is_rows=True)
    del grid.columns[width:]


def _repeats(grid: Grid, names: Row) -> Mask:
    rows = np.ones(len(grid), bool)
    for cells, name in zip(grid.columns, names, strict=True):
        if name and rows.any():
            rows &= arrow.to_numpy(pc.equal(cells, name))
    return rows


def _comments(grid: Grid, profile: Profile) -> Mask:
    """Lines that begin with # and hold no values. #1 and #ff0000 can begin a row."""
    comments = np.zeros(len(grid), bool)
    if not arrow.holds(grid.columns[0], b"#/"):
        return comments
    rows = np.flatnonzero(arrow.matches(grid.columns[0], "(#|//).*"))
    if 0 < len(rows) <= max(len(grid) / 2, 1) or (len(rows) and 0 in profile.typed):
        comments[rows] = [
            is_comment(row[0])
            and (0 in profile.typed or not profile.values(row))
            and not is_row_to_predict(row, profile, grid)
            for row in grid.rows(rows)
        ]
    return comments


def _footer(grid: Grid, header: Header) -> Mask:
    """The footer begins at the highest line that is clearly not data and has no data below it."""
    first, profile = max(len(grid) - _TAIL_ROWS, 1), header.profile
    apart = grid.after_blank
    span = profile.extent - profile.first
    tail = list(enumerate(grid.rows(range(first, len(grid))), first))
    titles = (i for i, row in tail if apart[i] and SUMMARY.fullmatch("|".join(filled(row))))
    start = next(titles, len(grid))
    for i, row in reversed(tail[: start - first]):
        if is_row_to_predict(row, profile, grid):
            break
        cells = filled(row)
        if grid.separator == BLANKS and extent(row) != profile.extent:
            cells = [" ".join(cells)]  # Rejoin a sentence that was cut at its blanks.
            row = (cells[0], *[""] * (len(row) - 1))
        starts_with_value = profile.values(row[: profile.first + 1])
        if starts_with_value or cell_type(cells[0]) not in ("word", "measure"):
            break
        if profile.values(row):  # A row with values is data, unless it is like "Rows: | 25".
            if len(cells) != 2 or not (cells[0].endswith(":") or profile.words(row)):
                break
            sure = cells[0].endswith(":") or bool(_PROSE.search(cells[0]))
        elif len(cells) < span:
            alone = len(cells) == 1 and (profile.first in profile.typed or grid.widths[i] == 1)
            sure = alone or bool(apart[i] or _PROSE.search(cells[0]))
        else:
            sure = bool(profile.words(row) and _PROSE.search(cells[0]))
        if grid.row_for_row and grid.widths[i] >= header.width:
            sure &= bool(_PROSE.search(cells[0]))
        if sure:
            start = i
    return np.arange(len(grid)) >= start
