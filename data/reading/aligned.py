"""Text whose cells are parted by blanks, rewritten with a separator of one character."""

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from data.reading import arrow
from data.reading.arrow import Strings
from data.reading.separator import BLANK_SEPARATED_CELL, BLANKS, split, usual_width
from data.reading.spellings import is_comment, is_value

MARK = "\x1f"


def mark_cells(text: bytes, sample: list[str]) -> bytes:
    """The same lines with MARK between their cells."""
    offsets = pa.py_buffer(np.array([0, len(text)], np.int32))
    whole = pa.StringArray.from_buffers(1, offsets, pa.py_buffer(text))
    lines = pc.split_pattern(whole, "\n").flatten()
    mark, line_end = arrow.strings([MARK, "\n"])
    if starts := _column_starts(sample):
        marked = _cut_at(lines, starts, mark)
    else:
        marked = _cut_at_blanks(lines, mark, quoted=b'"' in text)
    bounds = pa.Array.from_buffers(
        pa.int32(), 2, [None, pa.py_buffer(np.array([0, len(marked)], np.int32))]
    )
    joined = pc.binary_join(pa.ListArray.from_arrays(bounds, marked), line_end)
    return bytes(joined[0].as_buffer())


def _cut_at_blanks(lines: Strings, mark: pa.Scalar, quoted: bool) -> Strings:
    lines = arrow.replace(pc.ascii_trim_whitespace(lines), "^#[ \t]+", "#")
    if quoted:
        marked = arrow.replace(lines, f"[ \t]*({BLANK_SEPARATED_CELL})", MARK + r"\1")
        return pc.utf8_ltrim(marked, MARK)
    return pc.binary_join(pc.ascii_split_whitespace(lines), mark)


def _cut_at(lines: Strings, starts: list[int], mark: pa.Scalar) -> Strings:
    """Cut by position. A line with text in a gutter is cut at its wide gaps instead."""
    bounds = pairwise([0, *starts, 2**31 - 1])
    pieces = [pc.utf8_slice_codeunits(lines, start, stop) for start, stop in bounds]
    fits = pc.match_substring_regex(pieces[0], "^$| $")
    for piece in pieces[1:-1]:
        fits = pc.and_(fits, pc.match_substring_regex(piece, "^$| $"))
    by_gaps = arrow.replace(pc.ascii_trim_whitespace(lines), "  +", MARK)
    return pc.if_else(fits, pc.binary_join_element_wise(*pieces, mark), by_gaps)


def _column_starts(sample: list[str]) -> list[int]:
    """Where the later columns begin, if cells hold blanks or are empty and so need positions."""
    lines = [line.rstrip() for line in sample if line.strip() and not is_comment(line)]
    rows = split(lines, BLANKS)
    valued = [i for i, row in enumerate(rows) if len(row) > 1 and any(map(is_value, row[:50]))]
    spaced = [i for i, line in enumerate(lines) if "  " in line]
    if not valued or len(spaced) < len(lines) / 2 or any("\t" in line for line in lines):
        return []
    table = slice(spaced[0], spaced[-1] + 1)
    if all(len(row) == usual_width(rows) for row in rows[table]):
        return []
    lines = [line for line in lines[table] if line.strip("-=+ ")]
    inked = np.zeros(max(map(len, lines), default=0), bool)
    for line in lines:
        inked[[i for i, character in enumerate(line) if character != " "]] = True
    starts = [int(i) + 1 for i in np.flatnonzero(~inked[:-1] & inked[1:]) if inked[:i].any()]
    bounds = list(pairwise([0, *starts, None]))
    # A wide gap within a piece means that the lines are not really aligned.
    if any(re.search(r"\S  +\S", line[a:b]) for line in lines for a, b in bounds):
        return []
    # A blank in the same place of every cell is no gutter, unless a name begins after it.
    return [
        start for start, stop in bounds[1:] if not inked[start - 2] or lines[0][start:stop].strip()
    ]
