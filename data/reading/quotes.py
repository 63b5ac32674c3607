"""Quotes in a text file that would swallow the lines after them."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from core.errors import InputError
from core.numerics.arrays import Indices
from data import arrow
from data.arrow import Strings
from data.reading.spellings import cell_type

_MOST_SUSPECTS = 20  # of a column; the longest cells are looked at


def has_quotes_past_the_names(text: bytes, delimiter: str) -> bool:
    """Allowing for line breaks in cells slows Arrow, and many programs quote only the names."""
    names = re.match(rb'(?:\xef\xbb\xbf)?(?:"[^"\n]*+"%b?)*+' % re.escape(delimiter.encode()), text)
    return text.find(b'"', names.end() if names else 0) >= 0


def count_line_breaks(cells: Strings) -> Indices:
    if not arrow.holds(cells, b"\n"):
        return np.zeros(1, np.int32)
    return arrow.to_numpy(pc.count_substring(cells, "\n"))


def check_closed(text: bytes, delimiter: str, skipped: int) -> None:
    """Refuse a stray quote, which would swallow the lines after it."""
    mark = re.escape(delimiter.encode())
    closed = rb'"(?:[^"]++|"")*+" *(?=' + mark + rb"|\r?\n|\Z)"
    within_line = rb'"(?:[^"\n]++|"")*+"'
    inside_cell = rb"(?<=[^\n\xbf" + mark + rb'])"'
    sound = re.match(rb'(?:[^"]++|%b|%b|%b)*+' % (inside_cell, closed, within_line), text)
    if sound and sound.end() < len(text):
        line = skipped + text.count(b"\n", 0, sound.end()) + 1
        raise InputError(f"A quote opens on line {line} and is never closed. Close or remove it.")


def check_no_rows_within(
    columns: list[Strings], line_breaks: list[Indices], delimiter: str, lines: Indices
) -> None:
    """Refuse two stray quotes in one column, such as ditto marks, which enclose whole rows."""
    for place, breaks in enumerate(line_breaks):
        if not breaks.any():
            continue
        own = _ditto_marks(columns, place, breaks, delimiter)
        rows = chain(own, _enclosing_rows(columns, place, breaks, delimiter))
        if (row := next(rows, None)) is not None:
            raise InputError(
                f"A quote opens on line {lines[row]} and closes on line "
                f"{lines[row] + breaks[row]}, so that those rows would be one cell. "
                "Remove the two quotes."
            )


def _ditto_marks(columns: list[Strings], place: int, breaks: Indices, delimiter: str) -> list[int]:
    """The cells that begin and end as they would if each quote had been a whole cell."""
    if len(columns) == 1:
        return []
    after = re.escape(delimiter) if place < len(columns) - 1 else r"\r?\n"
    before = re.escape(delimiter) if place else r"\n"
    is_between = arrow.matches(columns[place], f"(?s:{after}.*{before})")
    return list(np.flatnonzero(is_between & (breaks > 0)))


def _enclosing_rows(
    columns: list[Strings], place: int, breaks: Indices, delimiter: str
) -> Iterator[int]:
    """The cells that hold whole rows. Two lines could as well be an address."""
    separators = arrow.to_numpy(pc.count_substring(columns[place], delimiter))
    suspects = np.flatnonzero((breaks > 1) & (separators == breaks * (len(columns) - 1)))
    for row in suspects[np.argsort(-breaks[suspects], kind="stable")[:_MOST_SUSPECTS]]:
        # Without the quotes, the cell's neighbours complete its first line and its last.
        record = [column[row].as_py().replace(delimiter, "") for column in columns]
        record[place] = columns[place][row].as_py()
        if _are_rows([line.split(delimiter) for line in delimiter.join(record).split("\n")]):
            yield row


def _are_rows(lines: list[list[str]]) -> bool:
    """Whether they all have numbers where the first has, as the lines of an address do not."""
    if len(set(map(len, lines))) > 1:
        return False
    types = np.array([[cell_type(cell.strip()) for cell in line] for line in lines])
    agree = np.isin(types[1:, types[0] == "number"], ("number", "gap"))
    return bool(agree.size and agree.mean() > 0.9)
