"""Delimited text to a Grid, with every row's line in the file."""

import io
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import csv

from core.errors import InputError
from core.numerics.arrays import Indices, Mask
from core.numerics.threads import each_in_parallel
from core.settings.reading import ReadOptions
from data import arrow
from data.arrow import Strings
from data.reading import aligned, limits, quotes
from data.reading.encoding import NOT_A_TABLE
from data.reading.grid import Grid, RowForRow
from data.reading.separator import BLANKS, ONE_COLUMN, find_separator, split, usual_width

_SAMPLE_LINES = 500
_SAMPLE_BYTES = 200_000
_BLOCK_BYTES = 2**22
_COUNTED_AT_ONCE = 2**21  # bytes
_DOCUMENT = re.compile(
    r'\s*+(<(!doctype|!--|html|\?xml|table|svg)|\[?\s*\{\s*"|\{\\rtf|%PDF)', re.I
)
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*', re.I)


def read_text(text: bytes, options: ReadOptions, row_for_row: RowForRow | None) -> Grid:
    """`text` is UTF-8."""
    feeds, lone_returns = _count_line_ends(text)
    if lone_returns:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    limits.check_lines(text)
    line_count = feeds + lone_returns + (not text.endswith(b"\n"))
    limits.check_shape(line_count - 1, 1)

    first_line = text[:200].decode("utf-8-sig", "ignore").split("\n")[0].strip("\r")
    hint = _EXCEL_HINT.fullmatch(first_line)
    skipped = options.skip_lines or (1 if hint else 0)
    if skipped:
        text = b"".join(text.split(b"\n", min(skipped, line_count))[skipped:])
    sample = _first_lines(text)
    if not any(sample):
        raise InputError("The file has no rows to read. Choose a file that holds a table.")
    if _DOCUMENT.match("".join(sample[:5])):
        raise InputError(NOT_A_TABLE)

    separator = options.separator or (hint[1] if hint else find_separator(sample))
    if len(separator) != 1 or separator in '"\r\0':
        raise InputError("That separator cannot be used. Use one character, such as , or ;")
    delimiter = separator
    if separator == ONE_COLUMN:
        delimiter = aligned.MARK
    elif separator == BLANKS:
        limits.check_shape(line_count - 1, usual_width(split(sample, BLANKS)))
        text, delimiter = aligned.mark_cells(text, sample), aligned.MARK
    elif not separator.isascii():
        text, delimiter = text.replace(separator.encode(), aligned.MARK.encode()), aligned.MARK
    sample = _first_lines(text)
    text = _without_padding(text, delimiter)

    width = usual_width(split(sample, delimiter))
    limits.check_shape(line_count - 1, width)
    try:
        columns, widths = _read_records(text, delimiter, width, line_count)
    except pa.ArrowInvalid:
        quotes.check_closed(text, delimiter, skipped)
        raise InputError(NOT_A_TABLE) from None
    lines = np.arange(1, len(widths) + 1)
    # A cell holds a line break only if there are fewer rows than lines, or if it is the last.
    if len(widths) < line_count - skipped or any(arrow.holds(c[-1:], b"\n") for c in columns):
        by_column = list(map(quotes.count_line_breaks, columns))
        breaks = sum(by_column, np.zeros_like(lines))
        if breaks.any():
            quotes.check_closed(text, delimiter, skipped)
            lines += np.cumsum(breaks) - breaks
            quotes.check_no_rows_within(columns, by_column, delimiter, lines + skipped)
    if row_for_row:  # Arrow reads an empty line like `,,`, but only `,,` is a row of gaps.
        widths[~_are_written(text, columns[0], lines)] = 0
    return Grid(columns, lines + skipped, widths, separator).tidied(row_for_row)


def _are_written(text: bytes, first_cells: Strings, lines: Indices) -> Mask:
    found = ~arrow.matches(first_cells, " *")
    written = [] if found.all() else text.split(b"\n")
    found[~found] = [bool(written[n - 1].strip(b" \r")) for n in lines[~found]]
    return found


def _count_line_ends(text: bytes) -> tuple[int, int]:
    """The line feeds, and the carriage returns that have none after them."""
    codes = np.frombuffer(text, np.uint8)  # This is several times faster than bytes.count.

    def count(start: int) -> tuple[int, int]:
        stop = start + _COUNTED_AT_ONCE
        is_feed = codes[start : stop + 1] == ord("\n")  # one more, to see what follows the last
        feeds = int(np.count_nonzero(is_feed[:_COUNTED_AT_ONCE]))
        if text.find(b"\r", start, stop) < 0:
            return feeds, 0
        is_return = codes[start : start + len(is_feed) - 1] == ord("\r")
        return feeds, int(np.count_nonzero(is_return > is_feed[1:]))

    starts = range(0, len(codes), _COUNTED_AT_ONCE)
    counts = list(each_in_parallel(count, starts, len(starts) > 10))
    return sum(n for n, _ in counts), sum(n for _, n in counts) + text.endswith(b"\r")


def _first_lines(text: bytes) -> list[str]:
    """A sample of lines. It skips all but the end of a long block of opening comments."""
    file, lines, size = io.BytesIO(text), [], 0
    file.seek(next(re.finditer(rb"(?:#.*\n(?=(?:#.*\n){3}))*", text)).end())
    for line in islice(filter(bytes.strip, file), _SAMPLE_LINES):
        lines.append(line.decode("utf-8-sig").rstrip("\r\n"))
        size += len(line)
        if size > _SAMPLE_BYTES * (1 if len(lines) > 10 else 5):
            break
    return lines


def _without_padding(text: bytes, delimiter: str) -> bytes:
    """Remove blanks before opening quotes, or Arrow would read `1, "a, b"` as three cells."""
    mark = re.escape(delimiter.encode())
    if not re.search(mark + b' +"', text[:_SAMPLE_BYTES]):
        return text
    return re.sub(rb'(?<![^\n\xbf%b]) *+("(?:[^"]++|"")*+")' % mark, rb"\1", text)


def _read_records(
    text: bytes, delimiter: str, width: int, line_count: int
) -> tuple[list[Strings], Indices]:
    """Every record padded to the widest, and the width that each really had."""
    with suppress(pa.ArrowInvalid):
        columns = _parse(text, delimiter, width)
        return columns, np.full(len(columns[0]), width, np.int32)
    # Arrow reads one width at a time, so other rows are set aside and read by their own width.
    places: dict[int, list[int]] = defaultdict(list)
    texts: dict[int, list[str]] = defaultdict(list)

    def set_aside(row: csv.InvalidRow) -> str:
        places[row.actual_columns].append(row.number - 1)
        texts[row.actual_columns].append(row.text)
        return "skip"

    columns = _parse(text, delimiter, width, set_aside)
    widths = np.full(len(columns[0]) + sum(map(len, places.values())), width, np.int32)
    if not places:
        return columns, widths
    widest = max(width, *places)
    limits.check_shape(line_count - 1, widest)
    for count, rows in places.items():
        widths[rows] = count
    padded = (row + delimiter * (widest - count) for count in texts for row in texts[count])
    odd_columns = _parse("\n".join(padded).encode() + b"\n", delimiter, widest)
    order = np.argsort(np.concatenate([np.flatnonzero(widths == width), *places.values()]))
    columns += [arrow.blanks(len(columns[0]))] * (widest - width)
    for i, odd_cells in enumerate(odd_columns):
        columns[i] = pa.concat_arrays([columns[i], odd_cells]).take(order)
    return columns, widths


def _parse(
    text: bytes, delimiter: str, width: int, on_other_width: Callable[..., str] | None = None
) -> list[Strings]:
    names = [str(i) for i in range(width)]
    read = csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES)
    if on_other_width:  # Arrow numbers rows only on one thread, and each row must fit in a block.
        read.use_threads, read.block_size = False, 8 * _BLOCK_BYTES
    parse = csv.ParseOptions(
        delimiter=delimiter,
        newlines_in_values=quotes.has_quotes_past_the_names(text, delimiter),
        ignore_empty_lines=False,
        invalid_row_handler=on_other_width,
    )
    convert = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False)
    columns: list[Strings] = csv.read_csv(pa.BufferReader(text), read, parse, convert).columns

    def combine(i: int) -> None:  # It works in place, so that the file is not held twice.
        columns[i] = columns[i].combine_chunks()

    arrow.in_parallel(combine, range(width), len(columns[0]))
    return columns
