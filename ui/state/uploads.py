"""A visitor's own files."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Self
from uuid import uuid4

from core.memory import BUDGET
from core.settings import Settings
from core.settings.reading import Corrections, ReadOptions
from data.reading.limits import MAX_BYTES
from data.table import Ambiguous, Table
from ui.compute.cache import Pin
from ui.compute.tables import read

PASTED = "Pasted cells"
_MOST_KEPT = 5


@dataclass(eq=False)
class File:
    """Its bytes are kept, so that a table that was evicted from the cache can be read again."""

    name: str
    content: bytes
    identity: str = field(default_factory=lambda: uuid4().hex)
    corrections: Corrections = ()  # with which it is read
    pin: Pin = field(default_factory=Pin)  # holds its table

    @classmethod
    def of(cls, name: str, content: bytes) -> Self:
        return BUDGET.made(len(content), lambda: cls(name, content), lasts=True)


@dataclass(eq=False)
class Upload(File):
    """A file to fit."""

    column_names: tuple[str, ...] = ()

    def table(self, corrections: Corrections) -> Table:
        options = ReadOptions(**dict(corrections))
        table = self.pin.get(self, corrections, lambda: read(self.content, options))
        self.corrections, self.column_names = corrections, table.names
        return table

    def named_in(self, settings: Settings) -> Settings:
        return replace(settings, file=self.name, reading=self.corrections)


@dataclass(eq=False)
class Inbox:
    """A file that has arrived but is not yet in use. `intake.py` moves it along."""

    unread: tuple[Upload, Corrections | None] | None = None  # with the answers so far, if any
    question: tuple[Upload, Corrections, Ambiguous] | None = None  # the user must say how to read
    pastes: int = 0  # how many were accepted; each gets a new, empty box
    lock: threading.Lock = field(default_factory=threading.Lock)


def number_to_keep(files: Sequence[File]) -> int:
    """How many of these earlier files to keep. Together they may be as large as one upload."""
    sizes = (len(file.content) for file in files[:_MOST_KEPT])
    return sum(total <= MAX_BYTES for total in accumulate(sizes))
