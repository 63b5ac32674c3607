from dataclasses import dataclass, field

from core.settings import Settings
from ui.state import links

_MOST_ADDRESSES_KEPT = 200


@dataclass(eq=False)
class PageState:
    """A page, or a lesson, as this visitor left it."""

    name: str
    opening: Settings
    settings: Settings
    # By address. Back needs these, since an address leaves out guess marks and an upload's edits.
    history: dict[str, Settings] = field(default_factory=dict)
    is_lesson: bool = False  # nothing is guessed, so that its settings stay as the teacher wrote

    def remember(self) -> None:
        address = links.address(self.settings)
        self.history.pop(address, None)
        self.history[address] = self.settings  # the latest comes last
        if len(self.history) > _MOST_ADDRESSES_KEPT:
            del self.history[next(iter(self.history))]

    def recall(self, settings: Settings) -> None:
        """Show the settings that an address gave, with whatever it left out."""
        self.settings = self.history.get(links.address(settings), settings)
