"""The one cache layer: least recently used first out, bounded by bytes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


class Cache:
    def __init__(self, capacity: int, shared_types: tuple[type, ...] = ()) -> None:
        """Objects of `shared_types` inside an entry are held, and paid for, by someone else."""
        self.capacity, self.size = capacity, 0
        self._shared_types = shared_types
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, build: Callable[[], T]) -> T:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                known: T = self._entries[key][0]
                return known
        # Built outside the lock: one visitor's long fit must not hold up the others.
        value = build()
        weight = self._weigh(value, set())
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value, weight
                self.size += weight
            while self.size > self.capacity and len(self._entries) > 1:
                self.size -= self._entries.popitem(last=False)[1][1]
        return value

    def _weigh(self, value: Any, seen: set[int]) -> int:
        if isinstance(value, Cache):
            return value.capacity
        if id(value) in seen or (seen and isinstance(value, (type, *self._shared_types))):
            return 0
        if isinstance(value, np.ndarray):
            seen.add(id(value))
            return 120 + value.nbytes
        if isinstance(value, str | bytes):
            return 50 + len(value)
        if isinstance(value, dict):
            parts = list(value.values())
        elif isinstance(value, list | tuple):
            parts = list(value)
        else:
            slots = [getattr(value, slot, None) for slot in getattr(value, "__slots__", ())]
            parts = [*getattr(value, "__dict__", {}).values(), *slots]
        if not parts:
            return 32
        seen.add(id(value))
        sample = parts[:: len(parts) // 40 + 1]  # the items of a long list are alike
        return 64 + sum(self._weigh(part, seen) for part in sample) * len(parts) // len(sample)
