"""Work on several cores. Threads can do that, because numpy and Arrow release the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
_MOST_THREADS = 4


def each_in_parallel(
    work: Callable[[Any], T], items: Iterable[Any], is_worth_it: bool = True
) -> Iterator[T]:
    """The results in order, as they come. On small items, threads only wait for each other."""
    if not is_worth_it or os.environ.get("OMP_NUM_THREADS") == "1":
        yield from map(work, items)
        return
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        yield from pool.map(work, items)
