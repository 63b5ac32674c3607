"""The uploads that newer ones replaced, each with its settings, so that none is lost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice

from core.settings import Settings
from data.reading.limits import MAX_BYTES
from data.reading.names import numbered
from ui.state.choices import Choices
from ui.state.uploads import Upload

_MOST_KEPT = 5


def room_for(contents: Sequence[bytes]) -> int:
    """How many of these earlier files are kept. Together they weigh no more than one may."""
    return sum(total <= MAX_BYTES for total in accumulate(map(len, contents[:_MOST_KEPT])))


@dataclass(frozen=True, eq=False)
class Shelved:
    upload: Upload
    settings: dict[str, Settings]  # by page
    choices: Choices | None  # of columns, for the pages that have not seen it


@dataclass(eq=False)
class Shelf:
    """The latest comes first."""

    items: dict[str, Shelved] = field(default_factory=dict)  # by their key in the Data list

    def put(self, item: Shelved) -> None:
        item.upload.pin.release()
        items = {f"earlier:{item.upload.identity}": item} | self.items
        kept = room_for([earlier.upload.content for earlier in items.values()])
        self.items = dict(islice(items.items(), kept))

    def take(self, is_wanted: Callable[[Upload], bool]) -> Shelved | None:
        key = next((key for key, item in self.items.items() if is_wanted(item.upload)), "")
        return self.items.pop(key, None)

    @property
    def titles(self) -> dict[str, str]:
        names = numbered([item.upload.name for item in self.items.values()])
        return {key: f"Earlier: {name}" for key, name in zip(self.items, names, strict=True)}
