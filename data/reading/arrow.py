"""Arrays to and from Arrow. Its own converters import pandas, which would slow every start."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from core.arrays import Vector

Strings: TypeAlias = pa.StringArray
Mask: TypeAlias = NDArray[np.bool_]

LONG = 100_000  # cells in a column whose memory is worth releasing at once


def strings(texts: Iterable[str]) -> Strings:
    encoded = list(map(str.encode, texts))
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(
        len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))
    )


def to_numpy(array: pa.Array) -> NDArray[Any]:
    """A read-only view of an array without nulls."""
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.uint8())).view(bool)
    return np.from_dlpack(array)


def with_gaps(chunks: pa.ChunkedArray) -> Vector:
    """Floats in one array, with NaN for null."""
    nan = strings(["nan"]).cast(pa.float64())[0]
    return to_numpy(pc.coalesce(chunks.combine_chunks(), nan))


def select(cells: Strings, rows: NDArray[Any]) -> Strings:
    """The cells that a mask, or an array of positions, picks."""
    positions = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64)
    if len(positions) and (np.diff(positions) == 1).all():
        return cells.slice(positions[0], len(positions))
    buffers = [None, pa.py_buffer(positions)]
    return cells.take(pa.Array.from_buffers(pa.int64(), len(positions), buffers))


def filled(cells: Strings) -> Mask:
    return to_numpy(pc.binary_length(cells)) > 0


def matches(cells: Strings, pattern: str) -> Mask:
    return to_numpy(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def among(cells: Strings, texts: Iterable[str]) -> Mask:
    return to_numpy(pc.is_in(cells, value_set=strings(texts)))


def replace(cells: Strings, pattern: str, replacement: str) -> Strings:
    return pc.replace_substring_regex(cells, pattern, replacement)


def floats(cells: Strings) -> Vector:
    """Correctly rounded, like float(). Raises ArrowInvalid unless every cell is a plain number."""
    return to_numpy(cells.cast(pa.float64()))


def distinct(cells: Strings) -> tuple[Strings, NDArray[np.int32]]:
    """The different texts, and for each cell its position among them."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary, to_numpy(encoded.indices)


def is_bare_ascii(cells: Strings) -> bool:
    """No blanks, control characters or other scripts, so there is nothing to tidy."""
    text = np.frombuffer(cells.buffers()[2] or b"", np.int8)
    return bool(text.min(initial=127) > ord(" "))


def release_memory() -> None:
    pa.default_memory_pool().release_unused()
