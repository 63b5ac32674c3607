"""What the user is dragging, and the parts of a scene that stay still during the drag."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ui.compute.cache import Entry, Key, key_of

T = TypeVar("T")


@dataclass(frozen=True)
class Gesture:
    dragging: str | None = None  # the name of a setting
    has_webgl: bool = True
    held: dict[Key, Entry] = field(default_factory=dict)  # pinned by the last scene at rest
    held_during: dict[str, list[object]] = field(default_factory=dict)  # the values, by setting

    def hold(self, name: str, during: Sequence[str], build: Callable[[], T]) -> T:
        """The value from before the drag, while one of the settings `during` is dragged."""
        key = key_of(None, name)
        if self.dragging not in during or key not in self.held:
            self.held[key] = Entry(build())
        value: T = self.held[key].value
        for setting in during:
            self.held_during.setdefault(setting, []).append(value)
        return value
