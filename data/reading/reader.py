"""The steps from bytes to a Table, in order."""

import re
from dataclasses import replace
from typing import TypeVar

import numpy as np

from core.errors import InputError
from data.reading import arrow, limits, strays, totals
from data.reading.columns import Reading, find_conventions, read_column
from data.reading.encoding import to_utf8
from data.reading.grid import Grid, Row
from data.reading.header import Header, column_names, extent, take_header
from data.reading.separator import ONE_COLUMN
from data.reading.text import read_text
from data.table import ReadOptions, Table

T = TypeVar("T")

_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED_OFFICE = b"\xd0\xcf\x11\xe0"
_LARGE_COLUMN = 100_000
_NO_CORRECTIONS = ReadOptions()


class _NoRows(InputError):
    pass


def read_table(content: bytes, options: ReadOptions = _NO_CORRECTIONS) -> Table:
    """Read delimited text or an xlsx workbook. Raises InputError, or its subclass Ambiguous."""
    limits.check_size(len(content))
    if not content:
        raise InputError("The file is empty. Choose one with rows of data.")
    if (options.skip_lines or 0) < 0:
        raise InputError("The number of lines to skip is negative. Use 0 or more.")
    if content.startswith(_OLD_OR_LOCKED_OFFICE):
        raise InputError(
            "This is an old (xls) or password-protected Office file. "
            "Save it as CSV, or as xlsx without a password."
        )
    try:
        if content.startswith(_ZIP):
            return _read_workbook(content, options)
        text, encoding = to_utf8(content, options.encoding)
        grid = read_text(text, options)
        del text
        return _to_table(grid, replace(options, encoding=encoding, sheet=None))
    finally:
        arrow.release_memory()


def _read_workbook(content: bytes, options: ReadOptions) -> Table:
    from data.reading.workbook import Workbook  # text files need not wait for its imports

    book = Workbook(content)
    if options.sheet is not None and options.sheet not in book.sheets:
        known = ", ".join(map(repr, book.sheets))
        raise InputError(f"There is no sheet {options.sheet!r}. The sheets are {known}.")
    best = None
    for sheet in [options.sheet] if options.sheet else book.visible:
        grid = book.grid(sheet)
        grid.drop(grid.lines <= (options.skip_lines or 0))
        try:
            table = _to_table(grid, replace(options, sheet=sheet, encoding=None))
        except _NoRows:
            continue
        if best is None or _substance(table) > _substance(best):
            best = table
        if all(_substance(best)):
            break
    if best is None:
        where = f"Sheet {options.sheet!r}" if options.sheet else "The workbook"
        raise InputError(f"{where} has no rows of data. Choose another sheet or file.")
    if len(book.sheets) > 1:
        note = f"Read sheet {best.understood.sheet!r}, one of {len(book.sheets)}."
        best = replace(best, notes=(note, *best.notes))
    return replace(best, sheets=book.sheets)


def _substance(table: Table) -> tuple[bool, ...]:
    """What tells a table from a cover sheet, weightiest first."""
    numbers = any(column.kind == "number" and not column.unreadable for column in table.columns)
    return len(table.columns) > 1, numbers or len(table.lines) > 20, len(table.lines) > 2


def _to_table(grid: Grid, options: ReadOptions) -> Table:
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
        if len(grid) > _LARGE_COLUMN:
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
        raise _NoRows("The table has no rows of data. Add rows below the column names.")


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
    beyond = grid.columns[width:usual]
    if len(beyond) == 1 and arrow.filled(beyond[0]).mean() > 0.5 and _are_row_names(grid, 0):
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
