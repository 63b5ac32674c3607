"""The steps from a Grid to a Table, in order."""

import re
from dataclasses import replace
from typing import TypeVar

import numpy as np

from core.errors import InputError
from data.reading import arrow, strays, totals
from data.reading.columns import Reading, find_conventions, read_column
from data.reading.grid import Grid, Row
from data.reading.header import Header, column_names, extent, take_header
from data.reading.separator import BLANKS, ONE_COLUMN
from data.table import ReadOptions, Table

T = TypeVar("T")


class NoRows(InputError):
    """The grid holds no table."""


def to_table(grid: Grid, options: ReadOptions) -> Table:
    if len(grid):
        strays.drop_blank_rows(grid)
    _require_rows(grid)
    header = take_header(grid, options)
    _require_rows(grid)
    strays.drop_strays(grid, header)
    _require_rows(grid)
    written = _fit_names(grid, header)
    _require_rows(grid)
    conventions = find_conventions(grid.columns, grid.separator, options)
    if not options.keep_totals:
        totals.drop_totals(grid, header.outline, conventions)

    used = [i for i, cells in enumerate(grid.columns) if written[i] or arrow.filled(cells).any()]
    row_names = (
        header.names is not None and len(used) > 1 and _has_row_names(grid, written, used[0])
    )
    names = column_names(tuple(written[i] for i in used), grid.notes)
    kinds = dict(options.kinds)
    readings: list[Reading] = []
    for name, i in zip(names, used, strict=True):
        cells, grid.columns[i] = grid.columns[i], None  # its text is freed as its values arrive
        readings.append(read_column(name, cells, kinds.get(name), conventions))
        if len(grid) > arrow.LONG:
            arrow.release_memory()

    columns = [reading.column for reading in readings]
    columns[0] = replace(columns[0], is_row_names=row_names)
    understood = replace(
        options,
        separator=None if grid.separator == ONE_COLUMN else grid.separator,
        decimal=options.decimal or _shared([reading.decimal for reading in readings]),
        header=header.names is not None,
        skip_lines=header.line - 1,
        date_order=options.date_order or _shared([reading.date_order for reading in readings]),
    )
    notes = [*grid.notes, *(reading.note for reading in readings if reading.note)]
    if not options.keep_totals:
        notes += totals.note_unlabelled_total(columns, grid.lines)
    return Table(tuple(columns), grid.lines, understood, notes=tuple(notes))


def _require_rows(grid: Grid) -> None:
    if not len(grid):
        raise NoRows("The table has no rows of data. Add rows below the column names.")


def _fit_names(grid: Grid, header: Header) -> Row:
    """One name for each column, empty where the file gives none."""
    usual = int(np.median(grid.widths))
    if header.names is None:
        strays.settle_ragged_rows(grid, usual)
        return ("",) * len(grid.columns)

    names = header.names
    if re.match(r"#\s*(?!of\b)[^\W\d]", names[0]):  # as numpy.savetxt writes a header
        names = (names[0].lstrip("# "), *names[1:])
    width = max(header.width, extent(names))
    if grid.separator == BLANKS and width > grid.widths.max():
        raise InputError(
            f"Line {header.line} has {width} names for {usual} columns. "
            "Put quotes around names that hold blanks, or skip the line."
        )
    beyond = grid.columns[width:usual]
    one_short = len(beyond) == 1 and arrow.filled(beyond[0]).mean() > 0.5
    if one_short and _are_row_names(grid, 0):
        names, width = ("", *names), width + 1  # R leaves out the name above its row names
    strays.settle_ragged_rows(grid, width)
    return names[:width]


def _has_row_names(grid: Grid, names: Row, first: int) -> bool:
    return names[first] in ("", "Unnamed: 0") and _are_row_names(grid, first)


def _are_row_names(grid: Grid, column: int) -> bool:
    cells = grid.columns[column]
    fractions = arrow.matches(cells, r"-?\d*[.,]\d+(e.*)?|").any()
    return not fractions and len(cells.unique()) == len(cells)


def _shared(findings: list[T | None]) -> T | None:
    """What the columns found, unless they disagree."""
    found = {finding for finding in findings if finding is not None}
    return found.pop() if len(found) == 1 else None
