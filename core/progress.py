"""Long loops say here how far they are, so that whoever waits can show that, or call them off."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def update(task: str, done: float) -> None:
    """`done` runs from 0 to 1. The listener may raise to abandon the work."""
    if listener := _listener.get():
        listener(task, done)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
