"""Someone who has just touched a control goes first; all other work gives way to them.

Threads share one interpreter, so a long computation that merely ran alongside would slow them
several times over.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_URGENT_FOR = 0.5  # seconds, after which work has shown itself to be long
# However busy the server, long work runs for this long after each wait.
_LONGEST_WAIT, _LEAST_RUN = 0.3, 0.03

_started: dict[int, float] = {}  # by thread
_changed = threading.Condition()
_own = threading.local()


@contextmanager
def urgently() -> Iterator[None]:
    _started[threading.get_ident()] = time.monotonic()
    try:
        yield
    finally:
        with _changed:
            del _started[threading.get_ident()]
            _changed.notify_all()


@contextmanager
def waiting() -> Iterator[None]:
    """For an urgent thread that needs another's result, which must then not give way to it."""
    thread = threading.get_ident()
    with _changed:
        started = _started.pop(thread, None)
        _changed.notify_all()
    try:
        yield
    finally:
        if started is not None:
            _started[thread] = started


def _urgent_threads() -> list[int]:
    since = time.monotonic() - _URGENT_FOR
    return [thread for thread, started in _started.copy().items() if started > since]


def give_way() -> None:
    urgent = _urgent_threads()
    is_its_turn = time.monotonic() < getattr(_own, "runs_until", 0)
    if urgent and threading.get_ident() not in urgent and not is_its_turn:
        with _changed:
            if not _changed.wait_for(lambda: not _urgent_threads(), _LONGEST_WAIT):
                _own.runs_until = time.monotonic() + _LEAST_RUN
