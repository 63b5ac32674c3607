"""Spares a short command the work that Python and Arrow would do for a long session."""

import atexit
import gc
import sys
from types import SimpleNamespace
from typing import Any, cast

_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # more than importing makes, which leaves no garbage


def _refuse_pandas(name: str, *rest: object) -> None:
    if name == "pandas":
        raise ImportError(name)


def start_lightly() -> None:
    """Arrow imports pandas at its first array, only to ask whether that is one of pandas' own. If
    the import fails it never asks again. pandas can still be imported later, as some dates need."""
    if "pyarrow" in sys.modules:  # another program has called the command, and may use both
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or the exit would look through every object for cycles
    import pyarrow as pa

    finder = cast(Any, SimpleNamespace(find_spec=_refuse_pandas))
    sys.meta_path.insert(0, finder)
    try:
        pa.array([])
    finally:
        sys.meta_path.remove(finder)
