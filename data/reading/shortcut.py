"""A large, clean file: judge it by its two ends, then have Arrow parse its numbers directly.

Whatever the middle holds that the ends did not show sends the file the long way round.
"""

import io
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from core.arrays import Vector
from core.errors import InputError
from data.reading import arrow, limits
from data.reading.arrow import Strings
from data.reading.assemble import to_table
from data.reading.columns import Conventions, find_conventions, read_column
from data.reading.grid import tidy
from data.reading.numbers import PLAIN
from data.reading.spellings import MISSING
from data.reading.text import count_lines, read_text
from data.reading.totals import TOTAL_LABEL, note_unlabelled_total
from data.table import ReadOptions, Table

WORTHWHILE_BYTES = 2**22
_LINES_AT_EACH_END = 300
_PIECE_BYTES = 2**24


def read_if_clean(text: bytes, options: ReadOptions) -> Table | None:
    """The Table that the long way would give, or None."""
    if len(text) < WORTHWHILE_BYTES:
        return None
    head = list(islice(io.BytesIO(text), _LINES_AT_EACH_END))
    tail = text[-WORTHWHILE_BYTES // 8 :].rstrip().split(b"\n")[1:][-_LINES_AT_EACH_END:]
    if not tail or sum(map(len, head)) > len(text) / 4:
        return None
    ends = b"".join(head) + b"\n".join(tail)
    try:
        ends_grid = read_text(ends, options)
        model = to_table(ends_grid, options)
        above = int(model.lines[0]) - 1
        grid = read_text(ends, replace(model.understood, skip_lines=above))
    except InputError:
        return None
    row_count = len(head) + len(tail) - above
    regular = len(model.lines) == len(grid) == row_count and len(grid.columns) == len(model.columns)
    if not regular or grid.separator not in (",", ";", "\t", "|") or above >= len(head):
        return None

    conventions = find_conventions(grid.columns, grid.separator, options)
    if not conventions.assumed_decimal and b"." not in text and b"," not in text:
        conventions = replace(conventions, decimal=".")
    decimal = conventions.assumed_decimal
    if decimal is None:
        return None
    direct = [
        column.kind == "number"
        and bool((arrow.matches(cells, PLAIN[decimal]) | arrow.among(cells, MISSING)).all())
        for column, cells in zip(model.columns, grid.columns, strict=True)
    ]
    blank_end = text[-1000:].removeprefix(text[-1000:].rstrip(b"\r\n")).count(b"\n")
    row_count = count_lines(text) - above - max(blank_end - 1, 0)
    limits.check_shape(row_count, len(direct))
    if not any(direct):
        return None
    parsed = _parse(text, sum(map(len, head[:above])), grid.separator, decimal, direct, row_count)
    return _complete(model, parsed, conventions, ends_grid.notes) if parsed else None


def _parse(
    text: bytes, start: int, separator: str, decimal: str, direct: list[bool], row_count: int
) -> list[Vector | list[Strings]] | None:
    """Numbers, or chunks of text. Parsed a piece at a time, so the numbers are held only once."""
    types = {str(i): pa.float64() if number else pa.string() for i, number in enumerate(direct)}
    settings = (
        pyarrow.csv.ReadOptions(column_names=list(types), block_size=_PIECE_BYTES // 8),
        pyarrow.csv.ParseOptions(delimiter=separator),
        pyarrow.csv.ConvertOptions(
            column_types=types, null_values=list(MISSING), decimal_point=decimal, check_utf8=False
        ),
    )
    parsed: list[Vector | list[Strings]] = [np.empty(row_count) if d else [] for d in direct]
    done = 0
    while start < len(text):
        stop = text.find(b"\n", start + _PIECE_BYTES) + 1 or len(text)
        try:
            piece = pyarrow.csv.read_csv(pa.BufferReader(pa.py_buffer(text)[start:stop]), *settings)
        except pa.ArrowInvalid:
            return None
        if done + len(piece) > row_count:
            return None
        for target, cells in zip(parsed, piece.columns, strict=True):
            if isinstance(target, list):
                target += cells.chunks
            else:
                target[done : done + len(piece)] = arrow.with_gaps(cells)
        start, done = stop, done + len(piece)
    return parsed if done == row_count else None  # else blank lines, or quoted line breaks


def _complete(
    model: Table, parsed: list[Vector | list[Strings]], conventions: Conventions, notes: list[str]
) -> Table | None:
    """The model with every row in it."""
    numbers = [values for values in parsed if not isinstance(values, list)]
    lines = np.arange(len(numbers[0])) + model.lines[0]
    no_number = np.ones(len(lines), bool)  # such a row may be a comment, or bare separators
    for values in numbers:
        no_number &= np.isnan(values)
    if no_number.any() or any(np.isinf(values).any() for values in numbers):
        return None

    columns = []
    for column, found in zip(model.columns, parsed, strict=True):
        if not isinstance(found, list):
            columns.append(replace(column, values=found))
            continue
        cells = tidy(pa.concat_arrays(found))
        found.clear()
        kind = dict(conventions.chosen.kinds).get(column.name)
        reading = read_column(column.name, cells, kind, conventions)
        arrow.release_memory()
        if reading.column.unreadable or arrow.matches(cells, TOTAL_LABEL).any():
            return None
        columns.append(replace(reading.column, is_row_names=column.is_row_names))
        notes += [reading.note] if reading.note else []
    notes += note_unlabelled_total(columns, lines)
    return replace(model, columns=tuple(columns), lines=lines, notes=tuple(notes))
