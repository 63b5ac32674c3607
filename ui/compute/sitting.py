"""The work behind one scene: a little of each long job, and everything else exactly once.

Nothing runs between sittings. The browser asks for another while a scene is unfinished, so work
stops when a control moves or a tab closes.
"""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from core import progress
from core.progress import Growing
from ui.compute import priority
from ui.compute.cache import Cache

T = TypeVar("T")

# A first answer to a change, a later one, or the whole however long it takes.
Pace = Literal["first", "more", "whole"]
Desk = dict[Hashable, Any]  # what a visitor's last scene used, which no cache may evict

_SLICE = 0.25  # seconds for each job
_FIRST_SLICE = 0.1  # in which a small problem usually ends
_GRACE = 0.5  # a job that is called off must start again, so it may first try to end its slice


class _Job(Generic[T]):
    def __init__(self) -> None:
        self.state: tuple[T, bool] | None = None  # the latest, and whether it is the whole
        self._work: Growing[T] | None = None
        self._lock = threading.Lock()

    def advance(self, start: Callable[[], Growing[T]], seconds: float) -> tuple[T, bool]:
        while not self._lock.acquire(timeout=0.05):
            progress.update("Waiting for work that has begun", 0)
            if self.state:
                return self.state
        outer, overdue = progress.listener(), time.monotonic() + seconds + _GRACE

        def listen(task: str, done: float) -> None:
            priority.give_way()
            if outer and time.monotonic() > overdue:
                outer(task, done)

        try:
            if not (self.state and self.state[1]):
                work, self._work = self._work or start(), None
                with progress.listening(listen):
                    self.state = progress.advance(work, seconds)
                self._work = work
            return self.state
        finally:
            self._lock.release()


@dataclass(eq=False)
class Sitting:
    cache: Cache
    pace: Pace = "whole"
    earlier: Desk = field(default_factory=dict)
    desk: Desk = field(default_factory=dict)
    _drafts: dict[Hashable, Any] = field(default_factory=dict)
    _drafts_read: int = 0
    _has_toiled: bool = False
    _began: float = field(default_factory=time.monotonic)

    @property
    def is_unfinished(self) -> bool:
        return self._drafts_read > 0

    def keep(self, key: Hashable, build: Callable[[], T]) -> T:
        """What is built from something unfinished is itself a draft, and lasts for this sitting."""
        value: T
        if key in self._drafts:
            self._drafts_read += 1
            value = self._drafts[key]
        elif key in self.desk or key in self.earlier:
            value = self.desk[key] = self.desk[key] if key in self.desk else self.earlier[key]
        else:
            before = self._drafts_read
            value = self.cache.get(key, build, lambda: self._drafts_read == before)
            (self.desk if self._drafts_read == before else self._drafts)[key] = value
        return value

    def grow(self, key: Hashable, start: Callable[[], Growing[T]], first: float | None) -> T:
        """With `first`, a first answer is due that many seconds into the sitting."""

        def build() -> T:
            job: _Job[T] = self.earlier.get((_Job, key)) or _Job()
            seconds = _FIRST_SLICE if first is None else self._began + first - time.monotonic()
            seconds = max(seconds, 0) if self.pace == "first" else _SLICE
            value, is_whole = job.advance(start, seconds)
            while self.pace == "whole" and not is_whole:
                progress.update("Finishing the work", 0)
                value, is_whole = job.advance(start, seconds)
            if not is_whole:
                self.desk[_Job, key] = job
                self._drafts_read += 1
            return value

        return self.keep(key, build)

    def puts_off(self, key: Hashable) -> bool:
        """For work that is long and cannot pause: none in a first answer, and then one a time."""
        is_known = key in self.desk or key in self.earlier or self.cache.peek(key) is not None
        if is_known or self.pace == "whole":
            return False
        if self.pace == "more" and not self._has_toiled:
            self._has_toiled = True
            return False
        self._drafts_read += 1
        return True
