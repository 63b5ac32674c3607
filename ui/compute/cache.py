"""The one cache. It keeps recent entries up to a number of bytes, and pinned ones besides.

Every entry has an owner, such as the table that it was computed from, and goes when its owner
does. So nothing that was made from an upload outlives it, or can be asked for without it.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary, ref

from core import progress
from core.errors import InputError
from core.memory import BUDGET, MEGABYTE
from ui.compute import priority
from ui.compute.weighing import weigh

T = TypeVar("T")
Key = tuple[ref[Any] | None, Hashable]  # the owner, if it is not public, and a name


def key_of(owner: object, name: Hashable) -> Key:
    return None if owner is None else ref(owner), name


@dataclass(eq=False)
class Entry:
    value: Any
    is_draft: bool = False  # it was built from unfinished work, and is not to be kept
    size: int = 0


@dataclass(eq=False)
class Pin:
    """Keeps its entries in the cache, whatever their size and age, until memory runs short."""

    entries: dict[Key, Entry] = field(default_factory=dict)

    def hold(self, entries: dict[Key, Entry]) -> None:
        self.entries, _PINS[self] = entries, time.monotonic()

    def release(self) -> None:
        self.entries = {}

    def get(self, owner: object, name: Hashable, build: Callable[[], T]) -> T:
        """The cached value, pinned in place of the one before."""
        key = key_of(owner, name)
        if key not in self.entries:
            self.release()  # to make room first
        entry = CACHE.get(key, lambda: Entry(build()))
        self.hold({key: entry})
        value: T = entry.value
        return value


_PINS: WeakKeyDictionary[Pin, float] = WeakKeyDictionary()  # with when each was last used


@dataclass
class _Build:
    ended: threading.Event = field(default_factory=threading.Event)
    refusal: InputError | None = None


class Cache:
    def __init__(self, capacity: int) -> None:
        self.capacity, self.size = capacity, 0
        # An entry can be found for as long as it is recent, pinned or in use.
        self.entries: WeakValueDictionary[Key, Entry] = WeakValueDictionary()
        self._recent: OrderedDict[Key, Entry] = OrderedDict()
        self._builds: dict[Key, _Build] = {}
        self._lock = threading.Lock()

    def get(self, key: Key, build: Callable[[], Entry]) -> Entry:
        """One thread builds an entry. Others wait, and take over if it is called off."""
        own = _Build()
        while (begun := self._builds.setdefault(key, own)) is not own:
            with priority.waiting():
                while not begun.ended.wait(0.05):
                    progress.update("Waiting for work that has begun", 0)
            if begun.refusal:
                raise begun.refusal
        try:
            entry = self.entries.get(key) or build()
            if not entry.is_draft:
                self._keep(key, entry)
            return entry
        except InputError as refusal:
            own.refusal = refusal
            raise
        finally:
            del self._builds[key]
            own.ended.set()

    def _keep(self, key: Key, entry: Entry) -> None:
        entry.size = entry.size or weigh(entry.value)
        with self._lock:
            self.entries[key] = entry
            if key in self._recent:
                self._recent.move_to_end(key)
            elif entry.size <= self.capacity / 2:  # a larger one would push out all the rest
                self._recent[key] = entry
                self.size += entry.size
            while self.size > self.capacity:
                self.size -= self._recent.popitem(last=False)[1].size

    def drop_orphans(self) -> None:
        """Drops the entries whose owners have gone. Those entries may have owned others."""
        with self._lock:
            while orphans := [key for key in self._recent if key[0] and key[0]() is None]:
                self.size -= sum(self._recent.pop(key).size for key in orphans)

    def evict(self) -> bool:
        """Frees the recent entries or, failing those, the oldest pin. False if neither is left."""
        with self._lock:
            had_recent, self._recent, self.size = bool(self._recent), OrderedDict(), 0
        pins = [pin for weak in _PINS.keyrefs() if (pin := weak()) and pin.entries]
        if pins and not had_recent:
            min(pins, key=_PINS.__getitem__).release()
        return had_recent or bool(pins)


CACHE = Cache(64 * MEGABYTE)
BUDGET.evict = CACHE.evict
