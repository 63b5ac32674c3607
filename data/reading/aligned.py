"""Rewrite text whose cells are separated by blanks, so that the CSV parser can read it."""

import re
from functools import reduce
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from data import arrow
from data.arrow import Strings
from data.reading.separator import BLANKS, QUOTED, UNQUOTED, split
from data.reading.spellings import is_comment

MARK = "\x1f"  # ASCII's unit separator
_DATE_AND_TIME = r"\d{1,4}[-/.]\d{1,4}[-/.]\d{1,4} \d\d?:\d\d\S*"


def mark_cells(text: bytes, sample: list[str]) -> bytes:
    """The same lines with MARK between their cells."""
    lines = pc.split_pattern(pa.array([text], pa.string()), "\n").flatten()
    table = _uneven_table(sample)
    if len({len(re.split("  +", line.strip())) for line in table}) == 1:
        marked = _cut_at_wide_gaps(lines)
    elif starts := _column_starts(table):
        marked = _cut_at(lines, starts)
    else:
        marked = _cut_at_blanks(lines, _cell_pattern(sample, quoted=b'"' in text))
    return bytes(arrow.join(marked, "\n").as_buffer())


def _cell_pattern(sample: list[str], quoted: bool) -> str | None:
    """A pattern for one cell, or None if no cell can contain a blank."""
    rows = split([line for line in sample if not is_comment(line)], BLANKS)
    # A date and a time are one cell if the header has only one name for the two.
    if rows and len(rows[0]) == len(rows[-1]) - 1 and re.search(_DATE_AND_TIME, sample[-1]):
        return f"{_DATE_AND_TIME}|{QUOTED}|{UNQUOTED}"
    return f"{QUOTED}|{UNQUOTED}" if quoted else None


def _cut_at_blanks(lines: Strings, cell: str | None) -> Strings:
    lines = arrow.replace(pc.ascii_trim_whitespace(lines), "^#[ \t]+", "#")
    if cell:
        return pc.utf8_ltrim(arrow.replace(lines, f"[ \t]*({cell})", MARK + r"\1"), MARK)
    return pc.binary_join(pc.ascii_split_whitespace(lines), MARK)


def _cut_at(lines: Strings, starts: list[int]) -> Strings:
    """Cut by position. A line with text across a boundary is cut at its wide gaps instead."""
    bounds = pairwise([0, *starts, 2**31 - 1])
    pieces = [pc.utf8_slice_codeunits(lines, start, stop) for start, stop in bounds]
    fits = reduce(pc.and_, (pc.match_substring_regex(piece, "^$| $") for piece in pieces[:-1]))
    return pc.if_else(fits, pc.binary_join_element_wise(*pieces, MARK), _cut_at_wide_gaps(lines))


def _cut_at_wide_gaps(lines: Strings) -> Strings:
    return arrow.replace(pc.ascii_trim_whitespace(lines), "  +", MARK)


def _uneven_table(sample: list[str]) -> list[str]:
    """The lines of a padded table, if some cells hold blanks or are empty. Otherwise none."""
    lines = [line.rstrip() for line in sample if line.strip("-=+ ") and not is_comment(line)]
    padded = [i for i, line in enumerate(lines) if "  " in line]
    if not padded or len(padded) < len(lines) / 2 or any("\t" in line for line in lines):
        return []
    table = lines[padded[0] : padded[-1] + 1]
    return table if len(set(map(len, split(table, BLANKS)))) > 1 else []


def _column_starts(lines: list[str]) -> list[int]:
    """Where the columns after the first begin, if the lines are aligned."""
    used = np.zeros(max(map(len, lines), default=0), bool)
    for line in lines:
        used[[i for i, character in enumerate(line) if character != " "]] = True
    starts = [int(i) + 1 for i in np.flatnonzero(~used[:-1] & used[1:]) if used[:i].any()]
    bounds = list(pairwise([0, *starts, len(used)]))
    # A wide gap within a piece means that the lines are not really aligned.
    if any(re.search(r"\S  +\S", line[a:b]) for line in lines for a, b in bounds):
        return []
    # A single blank may lie inside every cell, so it is a boundary only if a name follows it.
    return [
        start for start, stop in bounds[1:] if not used[start - 2] or lines[0][start:stop].strip()
    ]
