"""How large a file may be. Each bound is checked before the memory it guards is spent."""

from core.errors import InputError
from core.wording import quote

MAX_BYTES = 250 * 2**20
MAX_LINE_BYTES = 2**20
MAX_ROWS = 5_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 100_000_000
MAX_UNPACKED_BYTES = 500 * 2**20
# A sheet's cells pass through Python objects, which cost far more than the cells of a text file.
MAX_SHEET_CELLS = 12_000_000
_KEEP_LESS = "Keep only the rows and columns you need."


def check_size(byte_count: int) -> None:
    if byte_count > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES >> 20} MB. {_KEEP_LESS}")


def check_lines(text: bytes) -> None:
    start = 0
    while len(text) - start > MAX_LINE_BYTES:
        end = text.rfind(b"\n", start, start + MAX_LINE_BYTES + 1)
        if end < 0:
            line = text.count(b"\n", 0, start) + 1
            raise InputError(f"Line {line:,} is longer than the limit of 1 MB. {_KEEP_LESS}")
        start = end + 1


def check_shape(rows: int, columns: int) -> None:
    for count, limit, things in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The table has {count:,} {things} and the limit is {limit:,}. {_KEEP_LESS}"
            )


def check_unpacked(byte_count: int) -> None:
    if byte_count > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB. "
            "Save the sheet you need as CSV."
        )


def check_cells(name: str, xml: bytes) -> None:
    end = b"</c>"
    if len(xml) > len(end) * MAX_SHEET_CELLS and xml.count(end) > MAX_SHEET_CELLS:
        raise InputError(
            f"Sheet {quote(name)} has more than the limit of {MAX_SHEET_CELLS:,} cells. "
            "Save it as CSV."
        )


def check_sheet(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise InputError(
            f"Sheet {quote(name)} spans {rows:,} rows and {columns:,} columns, past the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete any stray cells far from the table, "
            "or save it as CSV."
        )
    check_shape(rows, columns)
