"""The entry point: detect whether a file is a workbook or text, and read it accordingly."""

from collections.abc import Collection
from dataclasses import replace

from core.errors import InputError
from core.settings.reading import ReadOptions
from core.wording import quote, quoted
from data import arrow
from data.reading import limits
from data.reading.assemble import NoRows, to_table
from data.reading.encoding import to_utf8
from data.reading.grid import RowForRow
from data.reading.text import read_text
from data.table import Table

_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED_OFFICE = b"\xd0\xcf\x11\xe0"
_NO_CORRECTIONS = ReadOptions()


def read_table(
    content: bytes,
    options: ReadOptions = _NO_CORRECTIONS,
    row_for_row: RowForRow | None = None,
    needed: Collection[str] = (),
) -> Table:
    """Read delimited text or an xlsx workbook. Raises InputError, or its subclass Ambiguous.

    If the columns that are `needed` are named, the values of the others may be left unread.
    """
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
            return _read_workbook(content, options, row_for_row)
        return _read_text_file(content, options, row_for_row, needed)
    finally:
        arrow.release_memory()


def _read_text_file(
    content: bytes, options: ReadOptions, row_for_row: RowForRow | None, needed: Collection[str]
) -> Table:
    text, encoding = to_utf8(content, options.encoding)
    settled = replace(options, encoding=encoding, sheet=None)
    grid = read_text(text, settled, row_for_row)
    arrow.release_memory()  # what parsing used is in pieces too small for the next steps
    table = to_table(grid, settled, needed)
    if options.encoding or encoding.startswith("utf"):
        return table
    note = f"Read the text as {encoding}. If letters look wrong, choose another encoding."
    return replace(table, notes=(note, *table.notes))


def _read_workbook(content: bytes, options: ReadOptions, row_for_row: RowForRow | None) -> Table:
    from data.reading.workbook import Workbook  # here, so that text files need not wait for it

    book = Workbook(content)
    if options.sheet is not None and options.sheet not in book.sheets:
        known = quoted(book.sheets)
        raise InputError(f"There is no sheet {quote(options.sheet)}. The sheets are {known}.")
    best = None
    for sheet in [options.sheet] if options.sheet else book.visible:
        grid = book.grid(sheet).tidied(row_for_row)
        grid.drop(grid.lines <= (options.skip_lines or 0))
        try:
            table = to_table(grid, replace(options, sheet=sheet, encoding=None))
        except NoRows:
            continue
        if best is None or _table_score(table) > _table_score(best):
            best = table
        if all(_table_score(best)):
            break
    if best is None:
        where = f"Sheet {options.sheet!r}" if options.sheet else "The workbook"
        raise InputError(f"{where} has no rows of data. Choose another sheet or file.")
    if len(book.sheets) > 1:
        note = f"Read sheet {best.understood.sheet!r}, one of {len(book.sheets)}."
        best = replace(best, notes=(note, *best.notes))
    return replace(best, sheets=book.sheets)


def _table_score(table: Table) -> tuple[bool, ...]:
    """Signs that a sheet holds a table and is not a cover page, the most important first."""
    numbers = any(column.kind == "number" and not column.doubt for column in table.columns)
    return len(table.columns) > 1, numbers or len(table.lines) > 20, len(table.lines) > 2
