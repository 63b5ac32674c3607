"""The steps from a Grid to a Table, in order."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.settings.reading import ReadOptions
from core.wording import quoted
from data import arrow
from data.reading import edges, extra_lines, totals
from data.reading.columns import consensus, read_columns
from data.reading.grid import Grid, Row, as_written, extent, filled
from data.reading.header import Header, take_header
from data.reading.names import merged, numbered
from data.reading.reading import Reading
from data.reading.separator import BLANKS, ONE_COLUMN
from data.table import Column, Table


class NoRows(InputError):
    """The grid holds no table."""


def to_table(grid: Grid, options: ReadOptions, needed: Collection[str] = ()) -> Table:
    header = _find_table(grid, options)
    written = _fit_names(grid, header)
    _require_rows(grid)
    used = [i for i, cells in enumerate(grid.columns) if written[i] or arrow.filled(cells).any()]
    names = numbered([written[i] for i in used])
    pairs = zip(names, (as_written(written[i]) for i in used), strict=True)
    if repeated := [name for name, wanted in pairs if wanted and name != wanted]:
        grid.notes.append(f"Numbered the repeated names: {quoted(repeated)}.")

    # A name that is not here may be a short one, so any column could be meant.
    unneeded = {*names} - {*needed} if needed and {*needed} <= {*names} else ()

    def read() -> dict[str, Reading]:
        cells = {name: grid.body(i) for name, i in zip(names, used, strict=True)}
        known = grid.row_for_row.units if grid.row_for_row else {}
        return read_columns(cells, grid.separator, options, known, unneeded)

    readings = read()
    if not options.keep_totals and totals.drop_totals(grid, list(readings.values())):
        readings = read()
    # Hidden rows are dropped last, because totals include them.
    if options.hidden_rows is False and grid.is_hidden.any():
        grid.drop(grid.is_hidden, "hidden rows")
        _require_rows(grid)
        readings = read()

    lowest = [(filled(stack) or [""])[-1] for stack in zip(*header.levels, strict=True)]
    short_names = numbered([lowest[i] for i in used]) if len(header.levels) > 1 else names
    columns = [
        Column(
            name,
            r.kind,
            r.values,
            r.labels,
            r.unreadable,
            r.doubt,
            short_name=short,
            unit=r.unit,
            is_unnamed=bool(header.levels) and not written[i],
            is_hidden=any(i in span for span in grid.hidden_columns),
        )
        for (name, r), short, i in zip(readings.items(), short_names, used, strict=True)
    ]
    if header.levels and len(used) > 1 and written[used[0]] in ("", "Unnamed: 0"):
        columns[0] = replace(columns[0], is_row_names=_are_row_names(grid, used[0]))
    understood = replace(
        options,
        separator=None if grid.separator == ONE_COLUMN else grid.separator,
        header=bool(header.levels),
        skip_lines=header.line - 1,
        **consensus(list(readings.values())),
    )
    notes = (*grid.notes, *(reading.note for reading in readings.values() if reading.note))
    left_out, hidden = tuple(grid.left_out), tuple(grid.lines[grid.is_hidden].tolist())
    return Table(tuple(columns), grid.lines, understood, (), notes, left_out, hidden, grid.written)


def _find_table(grid: Grid, options: ReadOptions) -> Header:
    """Leave only the table's own rows in the grid."""
    extra_lines.drop_blank_rows(grid)
    _require_rows(grid)
    edges.keep_one_table(grid, options.skip_lines is not None)
    if edges.clear_beside(grid):
        extra_lines.drop_blank_rows(grid)
    header = take_header(grid, options)
    _require_rows(grid)
    extra_lines.drop_extra_lines(grid, header)
    _require_rows(grid)
    return header


def _require_rows(grid: Grid) -> None:
    if not len(grid):
        raise NoRows("The table has no rows of data. Add rows below the column names.")


def _fit_names(grid: Grid, header: Header) -> Row:
    """One name for each column, empty where the file gives none."""
    usual = int(np.median(grid.widths))
    if not header.levels:
        extra_lines.drop_ragged_rows(grid, usual)
        return ("",) * len(grid.columns)

    names = merged(header.levels)
    names = (*header.index[: extent(header.index)], *names[extent(header.index) :])
    if re.match(r"#\s*(?!of\b)[^\W\d]", names[0]):  # numpy.savetxt begins its header with #.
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
        names, width = ("", *names), width + 1  # R writes no name above its row names.
    extra_lines.drop_ragged_rows(grid, width)
    return names[:width]


def _are_row_names(grid: Grid, column: int) -> bool:
    cells = grid.columns[column]
    fractions = arrow.first_match(cells, r"-?\d*[.,]\d+(e.*)?|") is not None
    return not fractions and len(cells.unique()) == len(cells)
