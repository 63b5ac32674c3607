"""Decides how much is computed for one scene: a slice of each long job, and all the quick work.

Nothing runs between scenes. The browser asks for another while a scene is unfinished, so work
stops when a control moves or a tab closes.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from core import progress
from core.progress import Growing
from ui.compute import priority
from ui.compute.cache import CACHE, Entry, Key

T = TypeVar("T")
# How much a scene computes: a quick first answer, one more slice, or everything.
Pace = Literal["first", "more", "whole"]
_SLICE = 0.25  # seconds for each job
_FIRST_SLICE = 0.1  # in which a small problem usually ends
_GRACE = 0.5  # seconds in which a cancelled job may end its slice, or else it must start again


class _Job(Generic[T]):
    def __init__(self) -> None:
        self.state: tuple[T, bool] | None = None  # the result so far, and whether it is final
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
class Scheduler:
    pace: Pace = "whole"
    previous: dict[Key, Entry] = field(default_factory=dict)  # what the scene before has pinned
    used: dict[Key, Entry] = field(default_factory=dict)  # by this scene, which will pin them
    is_private: bool = False  # nothing that it computes enters the cache
    _drafts_read: int = 0
    _has_done_slow_work: bool = False
    _began: float = field(default_factory=time.monotonic)

    @property
    def is_unfinished(self) -> bool:
        return self.pace != "whole" and self._drafts_read > 0

    def cached(self, key: Key, build: Callable[[], T]) -> T:
        """A value that is built from a draft is a draft too, and serves this scene alone."""

        def build_entry() -> Entry:
            before = self._drafts_read
            return Entry(build(), is_draft=self._drafts_read > before)

        if key not in self.used:
            self.used[key] = build_entry() if self.is_private else CACHE.get(key, build_entry)
        self._drafts_read += self.used[key].is_draft
        value: T = self.used[key].value
        return value

    def grow(self, key: Key, start: Callable[[], Growing[T]], first: float | None) -> T:
        """With `first`, a first answer is due that many seconds after the scene was begun."""
        job_key = key[0], (_Job, key[1])

        def build() -> T:
            entry = self.previous.get(job_key) or Entry(_Job())
            job: _Job[T] = entry.value
            seconds = _FIRST_SLICE if first is None else self._began + first - time.monotonic()
            seconds = max(seconds, 0) if self.pace == "first" else _SLICE
            value, is_whole = job.advance(start, seconds)
            while self.pace == "whole" and not is_whole:
                progress.update("Finishing the work", 0)
                value, is_whole = job.advance(start, seconds)
            if not is_whole:
                self.used[job_key] = entry
                self._drafts_read += 1
            return value

        return self.cached(key, build)

    def defers(self, key: Key) -> bool:
        """Whether to skip a slow item for now. A first scene skips all, and each later one does
        one of them."""
        if self.pace == "whole" or key in CACHE.entries:
            return False
        if self.pace == "more" and not self._has_done_slow_work:
            self._has_done_slow_work = True
            return False
        self._drafts_read += 1
        return True
