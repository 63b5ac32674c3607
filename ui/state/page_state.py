from dataclasses import dataclass, field

from core.settings import UPLOAD, Settings
from ui.state import links

_MOST_ADDRESSES_KEPT = 200


@dataclass(eq=False)
class PageState:
    """A page, or a lesson, as this visitor left it."""

    opening: Settings
    settings: Settings
    # By address, since that of an upload leaves out its edits and its chosen point.
    history: dict[str, Settings] = field(default_factory=dict)
    by_table: dict[str, Settings] = field(default_factory=dict)  # as each table was left
    is_lesson: bool = False  # its settings stay as the teacher wrote them
    picked: tuple[str, ...] = ()  # the chosen features, with any that has since become the target
    followed: object = None  # the brought table that was last applied here

    @property
    def on_the_upload(self) -> Settings | None:
        """The settings for the upload, whether or not it is on show."""
        return self.settings if self.settings.sample == UPLOAD else self.by_table.get(UPLOAD)

    @on_the_upload.setter
    def on_the_upload(self, settings: Settings) -> None:
        if self.settings.sample == UPLOAD:
            self.settings = settings
        else:
            self.by_table[UPLOAD] = settings

    def remember(self) -> None:
        address = links.address(self.settings)
        self.history.pop(address, None)
        self.history[address] = self.settings  # the latest stands last
        if len(self.history) > _MOST_ADDRESSES_KEPT:
            del self.history[next(iter(self.history))]
