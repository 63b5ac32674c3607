"""Work on several cores. Threads can do that, because numpy and Arrow release the GIL."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
_MOST_THREADS = 4
_AHEAD = 8  # items; while the caller waits or gives up, no more than these are worked on


def _cores() -> int:
    if os.environ.get("OMP_NUM_THREADS") == "1":
        return 1
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def each_in_parallel(
    work: Callable[[Any], T], items: Iterable[Any], is_worth_it: bool = True
) -> Iterator[T]:
    """The results in order, as they come. On small items, threads only wait for each other."""
    if not is_worth_it or _cores() == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(min(_cores(), _MOST_THREADS)) as pool:
        pending: deque[Future[T]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) == _AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
