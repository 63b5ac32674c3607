"""Helpers for Arrow's string arrays, shared by the code that reads and writes tables."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from core.numerics.arrays import Indices, Mask
from core.numerics.threads import each_in_parallel

Strings: TypeAlias = pa.StringArray
T = TypeVar("T")
_CLASS = re.compile(r"(?<!\\)\[(?:\\.|[^\]])+\]")  # of characters, in a pattern
# All the letters up to U+027F, and the greatest byte in the UTF-8 of such text.
_LATIN, _LAST_LATIN_BYTE = "A-Za-zªµºÀ-ÖØ-öø-ɿ", 0xC9
_BLOCK = 2**18  # bytes that stay in the processor's cache
_REPEATS = 100
_WORTH_THREADS = 20_000  # rows


def strings(texts: Iterable[str]) -> Strings:
    return pa.array(texts, pa.string())


def blanks(count: int) -> Strings:
    return _from_bytes(b"", np.zeros(count + 1, np.int32))


def to_numpy(array: pa.Array) -> NDArray[Any]:
    return np.asarray(array.to_numpy(zero_copy_only=False))


def picked(columns: Sequence[Strings], rows: Sequence[int] | Indices) -> Strings:
    """The cells of those rows, one column after another. A call for each column is far slower."""
    batch = pa.record_batch(columns, names=[""] * len(columns))
    return pa.concat_arrays(batch.take(pa.array(rows, pa.int64())).columns)


def filled(cells: Strings) -> Mask:
    ends = _ends(cells)
    return ends[1:] > ends[:-1]


def _simplified_for(cells: Strings, pattern: str) -> str:
    """Arrow compiles a pattern at every call, and all the world's letters take it milliseconds.
    Most text needs only the Latin ones."""
    if r"\pL" not in pattern or bytes_of(cells).max(initial=0) > _LAST_LATIN_BYTE:
        return pattern
    in_classes = _CLASS.sub(lambda found: found[0].replace(r"\pL", _LATIN), pattern)
    return in_classes.replace(r"\pL", f"[{_LATIN}]")


def matches(cells: Strings, pattern: str) -> Mask:
    return to_numpy(pc.match_substring_regex(cells, f"^(?:{_simplified_for(cells, pattern)})$"))


def first_match(cells: Strings, pattern: str) -> str | None:
    for part in cells[:500], cells[500:]:  # A match is usually near the top.
        if len(part) and (found := matches(part, pattern)).any():
            return str(part[int(found.argmax())])
    return None


def cast(cells: Strings, kind: pa.DataType) -> NDArray[Any]:
    """An empty cell gives NaN or NaT. Raises ArrowInvalid if another is not of that kind."""
    present = pa.py_buffer(np.packbits(filled(cells), bitorder="little"))
    buffers = [present, pa.py_buffer(_ends(cells)), cells.buffers()[2]]
    return to_numpy(pa.Array.from_buffers(pa.string(), len(cells), buffers).cast(kind))


def beginnings(cells: Strings) -> list[Strings]:
    """Ever more of the cells, and at last all. A cast is slow to fail, so it tries each in turn."""
    return [cells[:count] for count in (10, 500) if 30 * count < len(cells)] + [cells]


def among(cells: Strings, texts: Iterable[str]) -> Mask:
    wanted = strings(texts)
    # Arrow would hash every cell, though a longer one cannot be found.
    found: Mask = _lengths(cells) <= _lengths(wanted).max(initial=-1)
    if found.any():
        short = cells if found.all() else cells.filter(found)
        found[found] = to_numpy(pc.is_in(short, value_set=wanted))
    return found


def replace(cells: Strings, pattern: str, replacement: str) -> Strings:
    return pc.replace_substring_regex(cells, _simplified_for(cells, pattern), replacement)


def join(texts: Strings, separator: str) -> pa.StringScalar:
    return pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), separator)[0]


def parts(cells: Strings, pattern: str) -> dict[str, Strings]:
    """Extract the pattern's named groups. They are empty where a cell does not match."""
    found = pc.extract_regex(cells, _simplified_for(cells, pattern))
    named = zip(found.type, found.flatten(), strict=True)
    return {field.name: part.fill_null("") for field, part in named}


def distinct(cells: Strings) -> tuple[Strings, Indices]:
    """The distinct texts, and each cell's index among them."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary, to_numpy(encoded.indices)


def mostly_differ(cells: Strings) -> bool:
    """Whether they are many, and a sample shows that well over half of them are different."""
    # In a sample of this size, so many cells would repeat if every text occurred twice.
    size = int((2 * _REPEATS * len(cells)) ** 0.5)
    if size > len(cells) / 10:
        return False
    sample = cells.take(np.random.default_rng(0).choice(len(cells), size, replace=False))
    return size - len(sample.unique()) < _REPEATS / 2


def _ends(cells: Strings) -> Indices:
    """Where each cell begins in Arrow's buffer, and where the last ends."""
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)


def _lengths(cells: Strings) -> Indices:
    ends = _ends(cells)
    return ends[1:] - ends[:-1]


def _from_bytes(text: NDArray[np.uint8] | bytes, ends: Indices) -> Strings:
    offsets = pa.py_buffer(ends.astype(np.int32, copy=False))
    return pa.StringArray.from_buffers(len(ends) - 1, offsets, pa.py_buffer(text))


def bytes_of(cells: Strings) -> NDArray[np.uint8]:
    """All the cells' text in one run, without a copy. Looking through that is many times quicker
    than looking at each cell."""
    if not (len(cells) and (text := cells.buffers()[2])):
        return np.zeros(0, np.uint8)
    ends = _ends(cells)
    return np.frombuffer(text, np.uint8)[ends[0] : ends[-1]]


def first_bytes(cells: Strings) -> NDArray[np.uint8]:
    """Zero for an empty cell."""
    ends = _ends(cells)
    firsts = np.append(bytes_of(cells), np.uint8(0))[ends[:-1] - ends[0]]
    return np.where(filled(cells), firsts, np.uint8(0))


def translated(cells: Strings, old: bytes, new: bytes) -> Strings:
    """With each ASCII character of `old` replaced by that of `new`, one after the other. Arrow's
    own replacing is several times slower, and `bytes.translate` would hold up other threads."""
    text, ends = bytes_of(cells).copy(), _ends(cells)
    for start in range(0, len(text), _BLOCK):
        block = text[start : start + _BLOCK]
        for before, after in zip(old, new, strict=True):
            block ^= (block == before).view(np.uint8) * np.uint8(before ^ after)
    return _from_bytes(text, ends - ends[0])


def sliced(cells: Strings, starts: Indices, sizes: Indices) -> Strings:
    """A part of each cell, counted in bytes. Arrow's own slices are the same for every cell."""
    ends = _ends(cells)
    firsts = ends[:-1] - ends[0] + starts
    cuts = np.column_stack([firsts, firsts + sizes]).ravel()
    # The pieces are, in turn, a part that is wanted and what lies before the next.
    return _from_bytes(bytes_of(cells), cuts).take(np.arange(0, len(cuts), 2))


def may_match(cells: Strings, pattern: str) -> bool:
    """Whether the pattern is found in that run. It may span two cells."""
    text = bytes_of(cells)
    whole = _from_bytes(text, np.array([0, len(text)]))
    return bool(pc.match_substring_regex(whole, pattern)[0].as_py())


def holds(cells: Strings, signs: bytes) -> bool:
    """Whether any cell has one of these bytes."""
    text = bytes_of(cells)
    blocks = (text[start : start + _BLOCK].tobytes() for start in range(0, len(text), _BLOCK))
    return any(sign in block for block in blocks for sign in signs)


def check_utf8(text: bytes) -> None:
    """Raises a ValueError as decoding would, but makes no copy."""
    _from_bytes(text, np.array([0, len(text)])).validate(full=True)


def in_parallel(
    work: Callable[[Any], T], items: Iterable[Any], rows: int = _WORTH_THREADS
) -> list[T]:
    """For items of so many rows."""
    return list(each_in_parallel(work, items, rows >= _WORTH_THREADS))


def release_memory() -> None:
    pa.default_memory_pool().release_unused()
