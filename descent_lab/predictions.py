"""Print predictions as JSON or as a table. Arrow formats them in blocks, since a Python loop
would take several times as long as reading the file."""

import json
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.numerics.arrays import Indices, significant
from data import arrow
from data.predicting.answers import Answers
from descent_lab.printing import one_line

_BLOCK = 2**15  # rows
_BLOCKS_AT_ONCE = 8
_DIGITS = 8
_HEADINGS = {"lower": "95% from", "upper": "to"}


def _joined(*parts: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _map_distinct(spell: Callable[[str], str], texts: pa.Array) -> pa.Array:
    """Call `spell` once for each distinct text. Nulls stay nulls."""
    encoded = texts.dictionary_encode()
    return arrow.strings(map(spell, encoded.dictionary.to_pylist())).take(encoded.indices)


def _literals(values: pa.Array) -> pa.Array:
    """JSON literals. Numbers get the fewest digits that read back exactly, and nulls stay nulls."""
    if pa.types.is_floating(values.type):
        return values.cast(pa.string())
    return _map_distinct(json.dumps, values)


def _members(columns: dict[str, pa.Array], rows: slice) -> list[str | pa.Array]:
    parts: list[str | pa.Array] = []
    for name, values in columns.items():
        comma = ", " if parts else ""
        parts += [f"{comma}{json.dumps(name)}: ", _literals(values[rows]).fill_null("null")]
    return parts


def as_json(answers: Answers) -> Iterator[str]:
    """Yield the items of a JSON array, one on each line."""

    def block(first: int) -> str:
        rows = slice(first, first + _BLOCK)
        parts = _members(answers.figures, rows)
        if answers.probabilities:
            shares = _joined("{", *_members(answers.probabilities, rows), "}")
            is_known = answers.figures["prediction"][rows].is_valid()
            parts += [', "probabilities": ', pc.if_else(is_known, shares, "null")]
        note = _joined(', "note": ', _literals(answers.row_notes[rows])).fill_null("")
        text = str(arrow.join(_joined(",\n  {", *parts, note, "}"), ""))
        return text.removeprefix(",") if first == 0 else text

    firsts = range(0, len(answers.row_notes), _BLOCK)
    for start in range(0, len(firsts), _BLOCKS_AT_ONCE):
        yield from arrow.in_parallel(block, firsts[start : start + _BLOCKS_AT_ONCE])


def _readable(values: pa.Array) -> pa.Array:
    if pa.types.is_floating(values.type):
        rounded = significant(arrow.to_numpy(values), _DIGITS)
        return pa.array(rounded, mask=np.isnan(rounded)).cast(pa.string()).fill_null("-")
    return _map_distinct(one_line, values.fill_null("-"))


def as_table(answers: Answers, lines: Indices) -> Iterator[str]:
    """There is no column of notes, because they are printed above the table."""
    columns = {name: own for name, own in answers.columns.items() if name != "note"}
    headings = ["line", *(one_line(_HEADINGS.get(name, name)) for name in columns)]
    cells = [pa.array(lines).cast(pa.string()), *arrow.in_parallel(_readable, columns.values())]
    longest = [pc.max(pc.utf8_length(texts)).as_py() for texts in cells]
    widths = list(map(max, map(len, headings), longest))

    def aligned(texts: Sequence[pa.Array]) -> str:
        padded = (pc.utf8_lpad(own, width) for own, width in zip(texts, widths, strict=True))
        return str(arrow.join(pc.binary_join_element_wise(*padded, "  "), "\n")) + "\n"

    yield aligned([arrow.strings([heading]) for heading in headings])
    for first in range(0, len(lines), _BLOCK):
        yield aligned([own[first : first + _BLOCK] for own in cells])
