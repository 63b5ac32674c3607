"""One budget of bytes for the process. Whatever is large asks here first, and counts until freed.

There is no limit unless one is set, as the server does.
"""

import gc
import math
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import TypeVar

from core.errors import InputError

T = TypeVar("T")
MEGABYTE = 2**20
_LASTING_SHARE = 0.5  # what cannot be recomputed must leave room to work in


class NoRoom(InputError):
    pass


class Budget:
    def __init__(self) -> None:
        self.limit = math.inf
        self.evict: Callable[[], bool] = lambda: False  # says whether there was anything
        # Finalizers run at any moment, so these are changed by single operations and not locked.
        self._claims: dict[int, int] = {}
        self._lasting: dict[int, int] = {}
        self._numbers = count()
        self._lock = threading.RLock()

    @property
    def used(self) -> int:
        return sum(self._claims.copy().values()) + sum(self._lasting.copy().values())

    def _claim(self, size: int, lasts: bool) -> Callable[[], object]:
        with self._lock:
            most = self.limit * (_LASTING_SHARE if lasts else 1)
            if size > most:
                raise NoRoom(
                    f"This needs about {size / MEGABYTE:,.0f} MB of memory, and the server allows "
                    f"{most / MEGABYTE:,.0f} MB for it. Use fewer rows, columns or categories, or "
                    "start the server with a larger DESCENT_LAB_MEMORY."
                )
            is_possible = size + sum(self._lasting.copy().values()) <= most
            while is_possible and self.used + size > self.limit:
                gc.collect()  # what was let go may be waiting in a cycle
                is_possible = self.used + size <= self.limit or self.evict()
            if not is_possible:
                raise NoRoom(
                    "The server's memory is taken up by the tables that are open. Try again in a "
                    "few minutes, or with a smaller table."
                )
            claims, number = self._lasting if lasts else self._claims, next(self._numbers)
            claims[number] = size
        return lambda: claims.pop(number)

    @contextmanager
    def room_for(self, size: int) -> Iterator[None]:
        """Claims so many bytes for as long as the work inside it lasts."""
        release = self._claim(size, lasts=False)
        try:
            yield
        finally:
            release()

    def made(self, size: int, make: Callable[[], T], lasts: bool = False) -> T:
        """`lasts` says that it cannot be recomputed."""
        if size < MEGABYTE and not lasts:
            return make()
        release = self._claim(size, lasts)
        try:
            value = make()
        except BaseException:
            release()
            raise
        weakref.finalize(value, release)
        return value


BUDGET = Budget()
