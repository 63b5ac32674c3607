"""The one cache layer: least recently used first out, and each entry built by one thread."""

import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from core import progress
from core.errors import InputError
from core.memory import BUDGET

T = TypeVar("T")


class _Entry(NamedTuple):
    value: Any
    weight: int
    used: float


@dataclass
class _Flight:
    landed: threading.Event = field(default_factory=threading.Event)
    refusal: InputError | None = None


class Cache:
    def __init__(self, capacity: int, weigh: Callable[[Any], int] = lambda _: 1) -> None:
        """`capacity` is in the units of `weigh`; by default, entries."""
        self.capacity, self.size, self._weigh = capacity, 0, weigh
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._flights: dict[Hashable, _Flight] = {}
        self._lock = threading.Lock()

    def peek(self, key: Hashable) -> Any:
        """None if it is not there."""
        with self._lock:
            if (entry := self._entries.pop(key, None)) is None:
                return None
            self._entries[key] = entry._replace(used=time.monotonic())
            return entry.value

    def get(
        self, key: Hashable, build: Callable[[], T], is_final: Callable[[], bool] = lambda: True
    ) -> T:
        """Whoever asks meanwhile waits, and takes over if the building is called off."""
        own = _Flight()
        while (flight := self._flights.setdefault(key, own)) is not own:
            while not flight.landed.wait(0.05):
                progress.update("Waiting for work that has begun", 0)
            if flight.refusal:
                raise flight.refusal
        try:
            value: T | None = self.peek(key)
            if value is None:
                value = build()
                if is_final():
                    self.put(key, value)
            return value
        except InputError as refusal:
            own.refusal = refusal
            raise
        finally:
            del self._flights[key]
            own.landed.set()

    def put(self, key: Hashable, value: object) -> None:
        entry = _Entry(value, self._weigh(value), time.monotonic())
        with self._lock:
            if key not in self._entries:
                self._entries[key] = entry
                self.size += entry.weight
            while self.size > self.capacity and len(self._entries) > 1:
                self.size -= self._entries.popitem(last=False)[1].weight

    def oldest_use(self) -> float | None:
        with self._lock:
            return next((entry.used for entry in self._entries.values()), None)

    def drop_oldest(self) -> None:
        with self._lock:
            if self._entries:
                self.size -= self._entries.popitem(last=False)[1].weight

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.size = 0


_YIELDING: weakref.WeakValueDictionary[int, Cache] = weakref.WeakValueDictionary()


def yielding(cache: Cache) -> Cache:
    """Its entries go, the longest unused of all such caches first, when memory is short."""
    _YIELDING[id(cache)] = cache
    return cache


def _evict_one() -> bool:
    caches = filter(None, (reference() for reference in _YIELDING.valuerefs()))
    uses = {used: cache for cache in caches if (used := cache.oldest_use()) is not None}
    if uses:
        uses[min(uses)].drop_oldest()
    return bool(uses)


BUDGET.evict_one = _evict_one
