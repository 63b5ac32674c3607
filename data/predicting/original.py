"""A table to predict from, as the user saw it, for the download that adds the predictions."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.numerics.arrays import Indices
from data import arrow
from data.arrow import Strings
from data.predicting.shown import shown
from data.reading.grid import STORED, UNSAVED, Grid
from data.reading.names import numbered
from data.reading.sheet import Sheet
from data.table import Table


@dataclass(frozen=True, eq=False)
class Original:
    """Each list holds one item for each column of the file."""

    above: list[Strings]  # titles and comments
    names: list[str]
    below: list[Strings]
    lines: Indices  # of the rows below the names

    @classmethod
    def of(cls, table: Table) -> "Original":
        grid: Grid = table.written
        columns = _as_shown(grid) if isinstance(grid, Sheet) else list(grid.columns)
        while not arrow.filled(columns[-1]).any():
            columns.pop()
        top = int(np.searchsorted(grid.lines, table.understood.skip_lines or 0, "right"))
        if table.understood.header:
            names, first = [cells[top].as_py() for cells in columns], top + 1
            # R writes no name above its row names, so the others stand one place to the left.
            if table.columns[0].is_unnamed and names[0].strip() and not names[-1]:
                names = ["", *names[:-1]]
        else:
            names, first = numbered([""] * len(columns)), top
        above, below = [cells[:top] for cells in columns], [cells[first:] for cells in columns]
        return cls(above, names, below, grid.lines[first:])

    @property
    def texts(self) -> list[Strings]:
        return [*self.above, arrow.strings(self.names), *self.below]


def _as_shown(sheet: Sheet) -> list[pa.Array]:
    columns = [
        pc.replace_substring(pc.replace_substring(cells, STORED, ""), UNSAVED, "").to_pylist()
        for cells in sheet.columns
    ]
    has_a_format = np.array(list(map(bool, sheet.codes)))[sheet.styles]
    for row, column in np.argwhere(has_a_format & np.isfinite(sheet.numbers)).tolist():
        code = sheet.codes[sheet.styles[row, column]]
        if text := shown(float(sheet.numbers[row, column]), code, sheet.epoch):
            columns[column][row] = text
    return list(map(arrow.strings, columns))
