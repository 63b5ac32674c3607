"""Find the empty rows that the reader skipped, so that predictions line up with the file."""

import numpy as np

from core.numerics.arrays import Indices
from data import arrow
from data.reading.grid import Grid
from data.table import LeftOut, Table


def empty_rows(table: Table) -> LeftOut:
    """The empty rows below the names, except those just before a footer or another table."""
    grid: Grid = table.written
    first, last = table.lines[0], table.lines[-1]
    known = np.concatenate([table.lines, *(group.lines for group in table.left_out)])
    places = np.flatnonzero(~np.isin(grid.lines, known))
    lines = grid.lines[places]
    is_blank = np.all([arrow.matches(c.take(places), r"\s*") for c in grid.columns], axis=0)
    # Among the rows of a CSV, --- is also a way to write a gap.
    is_ruled = ~is_blank & (lines > first) & (lines < last) & (grid.separator in (",", ";", "\t"))
    is_row = is_blank & (grid.widths[places] > 0)
    if len(grid.columns) == 1 and _is_single_spaced(np.append(lines[~is_blank], table.lines)):
        is_row |= is_blank & (lines < last)  # With one column, an empty line is a gap.
    lines = lines[(is_row | is_ruled) & (lines > (table.understood.skip_lines or 0) + 1)]
    if any(not group.is_rows and group.lines[-1] > last for group in table.left_out):
        lines = lines[lines < last]
    return LeftOut("an empty row", lines, [""] * len(lines), is_rows=True)


def _is_single_spaced(lines: Indices) -> bool:
    return bool((np.diff(np.sort(lines)) == 1).any())
