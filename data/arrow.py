"""Helpers for Arrow's string arrays, shared by the code that reads and writes tables."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from core.numerics.arrays import Indices, Mask

Strings: TypeAlias = pa.StringArray
T = TypeVar("T")


def strings(texts: Iterable[str]) -> Strings:
    return pa.array(texts, pa.string())


def to_numpy(array: pa.Array) -> NDArray[Any]:
    return np.asarray(array.to_numpy(zero_copy_only=False))


def filled(cells: Strings) -> Mask:
    return to_numpy(pc.binary_length(cells)) > 0


def matches(cells: Strings, pattern: str) -> Mask:
    return to_numpy(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def first_match(cells: Strings, pattern: str) -> str | None:
    for part in cells[:500], cells[500:]:  # A match is usually near the top.
        if (found := matches(part, pattern)).any():
            return str(part[int(found.argmax())])
    return None


def among(cells: Strings, texts: Iterable[str]) -> Mask:
    return to_numpy(pc.is_in(cells, value_set=strings(texts)))


def replace(cells: Strings, pattern: str, replacement: str) -> Strings:
    return pc.replace_substring_regex(cells, pattern, replacement)


def join(texts: Strings, separator: str) -> pa.StringScalar:
    return pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), separator)[0]


def parts(cells: Strings, pattern: str) -> dict[str, Strings]:
    """Extract the pattern's named groups. They are empty where a cell does not match."""
    found = pc.extract_regex(cells, pattern)
    named = zip(found.type, found.flatten(), strict=True)
    return {field.name: part.fill_null("") for field, part in named}


def distinct(cells: Strings) -> tuple[Strings, Indices]:
    """The distinct texts, and each cell's index among them."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary, to_numpy(encoded.indices)


def is_bare_ascii(cells: Strings) -> bool:
    """Whether every cell is ASCII without blanks or control characters, and so needs no tidying."""
    text = np.frombuffer(cells.buffers()[2] or b"", np.int8)
    return bool(text.min(initial=127) > ord(" "))


def may_hold(cells: Strings, *signs: bytes) -> bool:
    """Search the whole buffer at once. This is fast, but may also match outside the cells."""
    text = bytes(cells.buffers()[2] or b"")
    return any(sign in text for sign in signs)


def in_parallel(work: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
    """Threads are enough to use several cores, because Arrow releases the GIL."""
    with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
        return list(pool.map(work, items))


def release_memory() -> None:
    pa.default_memory_pool().release_unused()
