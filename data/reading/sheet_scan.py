"""What calamine does not tell of a sheet: styles, formulas, hidden cells, and its size beforehand.

An XML parser would call Python for each of a million tags. Here Arrow cuts the text at every `<`
and every quote, and Python reads only the few distinct pieces that name a tag or an attribute.
"""

import re
from collections.abc import Iterator
from string import ascii_letters, digits
from typing import NamedTuple
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.numerics.arrays import Indices, Mask
from data import arrow
from data.arrow import Strings
from data.reading import limits

_TAGS = ("c", "row", "col", "f", "v", "is")
_CELL, _ROW, _COLUMNS, _FORMULA, _VALUE, _TEXT = range(len(_TAGS))
_PLAIN, _SHARED, _TEXT_RESULT = range(3)  # the types of cell that matter here
TRUE = ("1", "true")
_NOT_MARKUP = re.compile(rb"<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>", re.S)
_BLOCK = 2**20


class Scan(NamedTuple):
    places: Indices  # (cells, 2): the row and column of each cell with a value, counted from 0
    styles: Indices  # of those cells
    formulas: Indices  # (cells, 2)
    shared: Indices  # the shared string that each such cell uses, or −1 if that is unclear
    hidden_lines: Indices
    hidden_columns: Indices  # (spans, 2): the first and the last, counted from 1


class _Tags:
    """The opening tags in some XML, in order. `kinds` has their places in `_TAGS`, or −1."""

    def __init__(self, xml: str) -> None:
        pieces = pc.split_pattern(arrow.strings([xml]), "<").values[1:]
        pieces = pieces.filter(pc.invert(pc.starts_with(pieces, "/")))
        halves = pc.split_pattern(pieces, ">", max_splits=1)
        self._halves, self._firsts = halves.values, arrow.to_numpy(halves.offsets)[:-1]
        tags = self._halves.take(self._firsts)
        # Cut at its quotes, a tag is in turn the name of an attribute and its value.
        cut = pc.split_pattern(arrow.translated(tags, b"'", b'"'), '"')
        self._pieces, starts = cut.values, arrow.to_numpy(cut.offsets)
        owners = np.repeat(np.arange(len(cut)), np.diff(starts))
        places = np.arange(len(owners))
        values = np.flatnonzero((places - starts[owners]) % 2)
        self._values, self._owners = values, owners[values]
        names, self._name_of = arrow.distinct(self._pieces.take(values - 1))
        self._names = [name.replace("=", " ").split()[-1:] for name in names.to_pylist()]
        heads, head_of = arrow.distinct(self._pieces.take(starts[:-1]))
        self.kinds = np.array([_kind_of(head) for head in heads.to_pylist()], int)[head_of]
        is_cut_wrongly = np.diff(starts) % 2 == 0
        if arrow.holds(tags, b"'"):
            is_cut_wrongly |= arrow.matches(tags, "(?s).*(?:\".*'|'.*\").*")
        if (is_cut_wrongly & (self.kinds >= 0)).any():
            raise ValueError("No program mixes quotes, or writes a >, in a cell's attributes.")

    def attribute(self, name: str, tags: Mask) -> Strings:
        """Its value in each of those tags, which is empty where there is none."""
        is_named = np.array([own == [name] for own in self._names], bool)[self._name_of]
        places = np.full(len(tags), -1)
        places[self._owners[is_named]] = self._values[is_named]
        places = places[tags]
        return self._pieces.take(pa.array(places, mask=places < 0)).fill_null("")

    def text(self, tags: Mask) -> Strings:
        return pc.utf8_trim_whitespace(self._halves.take(self._firsts[tags] + 1))


def _kind_of(head: str) -> int:
    name = re.split(r"[\s/]", head, maxsplit=1)[0].rpartition(":")[2]
    return _TAGS.index(name) if name in _TAGS else -1


def _whole(texts: Strings) -> Indices:
    """An empty text gives 0."""
    return arrow.to_numpy(pc.ascii_lpad(texts, 1, "0").cast(pa.int64()))


def _address(cells: Strings) -> tuple[Indices, Indices]:
    """B7 is row 7 and column 2. No address gives zeros."""
    letters, letters_of = arrow.distinct(pc.ascii_rtrim(cells, digits))
    columns = [
        sum((ord(letter) - 64) * 26**place for place, letter in enumerate(own[:4].upper()[::-1]))
        for own in letters.to_pylist()
    ]
    return _whole(pc.ascii_ltrim(cells, ascii_letters)), np.array(columns, int)[letters_of]


def _counted_on(given: Indices, is_given: Mask, steps: Mask) -> Indices:
    """Where no number is given, it is the last that was, plus the steps since."""
    counts = np.cumsum(steps)
    last = np.maximum.accumulate(np.where(is_given, np.arange(len(given)), -1))
    return np.asarray(counts + np.where(last < 0, 0, (given - counts)[last]))


def _cut_between_tags(xml: bytes) -> Iterator[str]:
    body = xml.find(b"<", 10)  # past the opening <?xml
    # One byte is found many times quicker than two.
    has_remarks = (b"!" in xml and b"<!" in xml) or (
        xml.find(b"?", body) > 0 and xml.find(b"<?", body) > 0
    )
    xml, start = _NOT_MARKUP.sub(b"", xml) if has_remarks else xml, 0
    while start < len(xml):
        stop = xml.find(b"<", start + _BLOCK)
        stop = len(xml) if stop < 0 else stop
        yield xml[start:stop].decode(errors="replace")
        start = stop


class _Cell(NamedTuple):
    """For each tag, the cell that it is or lies in."""

    row: Indices
    column: Indices
    style: Indices
    holds: Indices  # one of _PLAIN, _SHARED and _TEXT_RESULT


def _cells_of(tags: _Tags, last: _Cell) -> _Cell:
    """The result begins with the `last` cell of the text before these tags."""
    is_cell, is_row = tags.kinds == _CELL, tags.kinds == _ROW
    row, column, style, holds = own = np.zeros((4, len(tags.kinds)), np.int64)
    row[is_cell], column[is_cell] = _address(tags.attribute("r", is_cell))
    row[is_row] = _whole(tags.attribute("r", is_row))
    style[is_cell] = _whole(tags.attribute("s", is_cell))
    types = tags.attribute("t", is_cell)
    is_shared, is_text = arrow.among(types, ["s"]), arrow.among(types, ["str"])
    holds[is_cell] = np.select([is_shared, is_text], [_SHARED, _TEXT_RESULT], _PLAIN)

    row, column, style, holds = np.hstack([np.array(last), own])
    is_cell, is_row = np.append(False, is_cell), np.append(False, is_row)
    owner = np.maximum.accumulate(np.where(is_cell, np.arange(len(row)), 0))
    # A row or a cell that gives no address follows the one before.
    rows = _counted_on(row, row > 0, is_row)
    columns = _counted_on(column, (column > 0) | is_row, is_cell)
    return _Cell(rows, columns, style[owner], holds[owner])


def _scan(tags: _Tags, cells: _Cell) -> Scan:
    kinds, places = tags.kinds, np.column_stack([cells.row, cells.column]) - 1
    has_value = np.isin(kinds, (_VALUE, _TEXT))
    texts = tags.text((kinds == _VALUE) & (cells.holds == _SHARED))
    is_index = pc.and_(pc.ascii_is_decimal(texts), pc.less(pc.binary_length(texts), 19))
    is_hidden = np.isin(kinds, (_ROW, _COLUMNS))
    is_hidden[is_hidden] = arrow.among(tags.attribute("hidden", is_hidden), TRUE)
    spans = [_whole(tags.attribute(end, is_hidden & (kinds == _COLUMNS))) for end in ("min", "max")]
    return Scan(
        places[has_value],
        cells.style[has_value],
        places[(kinds == _FORMULA) & (cells.holds != _TEXT_RESULT)],  # which may be empty
        _whole(pc.if_else(is_index, texts, "-1")),
        cells.row[is_hidden & (kinds == _ROW)],
        np.column_stack(spans),
    )


def scan_sheet(name: str, xml: bytes) -> Scan:
    """Refuses a sheet that is too large."""
    expat.ParserCreate().Parse(xml, True)  # The cutting relies on its being well formed.
    last, size, scans = _Cell(*np.zeros((4, 1), int)), np.zeros(2, int), []
    for block in _cut_between_tags(xml):
        cells = _cells_of(tags := _Tags(block), last)
        last = _Cell(*(field[-1:] for field in cells))
        scans.append(_scan(tags, _Cell(*(field[1:] for field in cells))))
        size = np.maximum(size, scans[-1].places.max(axis=0, initial=0) + 1)
        limits.check_sheet(name, *size.tolist())
    return Scan(*map(np.concatenate, zip(*scans, strict=True)))
