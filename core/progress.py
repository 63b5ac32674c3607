"""Long loops say here how far they are, so that whoever waits can show that, or call them off.

Work that is worth seeing before it ends is a `Growing` generator: whenever `is_due`, it yields
what it has so far, and at last it returns the whole. Pausing never changes the whole.
"""

import math
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

T = TypeVar("T")
U = TypeVar("U")
Listener = Callable[[str, float], None]
Growing: TypeAlias = Generator[T, None, T]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


def update(task: str, done: float) -> None:
    """`done` runs from 0 to 1. The listener may raise to abandon the work."""
    if listener := _listener.get():
        listener(task, done)


def listener() -> Listener | None:
    return _listener.get()


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


def is_due() -> bool:
    return seconds_left() <= 0


def advance(work: Growing[T], seconds: float) -> tuple[T, bool]:
    """What there is after about that long, and whether it is the whole."""
    token = _deadline.set(time.monotonic() + seconds)
    try:
        return next(work), False
    except StopIteration as end:
        return end.value, True
    finally:
        _deadline.reset(token)


def finish(work: Growing[T]) -> T:
    whole, is_whole = advance(work, math.inf)
    assert is_whole
    return whole


def mapped(work: Growing[T], change: Callable[[T], U]) -> Growing[U]:
    while True:
        value, is_whole = advance(work, seconds_left())
        if is_whole:
            return change(value)
        yield change(value)


def pausing(work: Growing[T], meanwhile: U) -> Generator[U, None, T]:
    """The whole of `work`, for a larger job that has only `meanwhile` to show until then."""
    while True:
        value, is_whole = advance(work, seconds_left())
        if is_whole:
            return value
        yield meanwhile
