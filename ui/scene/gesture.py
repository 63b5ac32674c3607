"""What the hand is doing, and the parts of a scene that stand still for as long as it drags."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ui.compute.cache import Entry, Key, key_of

T = TypeVar("T")


@dataclass(frozen=True)
class Gesture:
    dragging: str | None = None  # the setting under the hand
    has_webgl: bool = True
    held: dict[Key, Entry] = field(default_factory=dict)  # pinned by the last scene at rest
    holds_during: set[str] = field(default_factory=set)

    def hold(self, name: str, during: Sequence[str], build: Callable[[], T]) -> T:
        """The value from before the drag, while one of the settings `during` is dragged."""
        self.holds_during.update(during)
        key = key_of(None, name)
        if self.dragging not in during or key not in self.held:
            self.held[key] = Entry(build())
        value: T = self.held[key].value
        return value
