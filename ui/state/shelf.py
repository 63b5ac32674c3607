"""The uploads that newer ones replaced, each with its settings, so that none is lost."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from core.settings import Settings
from data.reading.limits import MAX_BYTES
from data.reading.names import numbered
from ui.state.uploads import Upload

MOST_KEPT = 5


@dataclass(frozen=True, eq=False)
class Shelved:
    upload: Upload
    settings: dict[str, Settings]  # by page
    choices: dict[str, Any] | None  # of columns, for the pages that have not seen it


@dataclass(eq=False)
class Shelf:
    """The latest comes first. Together they weigh no more than one file may."""

    items: dict[str, Shelved] = field(default_factory=dict)  # by their key in the Data list

    def put(self, item: Shelved) -> None:
        item.upload.forget_table()
        self.items = {f"earlier:{item.upload.identity}": item} | self.items
        while len(self.items) > MOST_KEPT or self._bytes > MAX_BYTES:
            self.items.popitem()

    def take(self, is_wanted: Callable[[Upload], bool]) -> Shelved | None:
        key = next((key for key, item in self.items.items() if is_wanted(item.upload)), "")
        return self.items.pop(key, None)

    @property
    def _bytes(self) -> int:
        return sum(len(item.upload.content) for item in self.items.values())

    @property
    def titles(self) -> dict[str, str]:
        names = numbered([item.upload.name for item in self.items.values()])
        return {key: f"Earlier: {name}" for key, name in zip(self.items, names, strict=True)}
