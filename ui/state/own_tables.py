"""A visitor's upload and the earlier ones, and what each change of upload does to the pages."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from core.settings import UPLOAD, Settings
from core.settings.reading import Corrections
from core.wording import quote
from data.table import Table
from ui.state import succession
from ui.state.choices import Choices, choices_of, suited
from ui.state.page_state import PageState
from ui.state.shelf import Shelf, Shelved
from ui.state.uploads import Upload

Pages = Mapping[str, PageState]


@dataclass(eq=False)
class OwnTables:
    upload: Upload | None = None
    shelf: Shelf = field(default_factory=Shelf)
    chosen: dict[str, Choices] = field(default_factory=dict)  # by table, on whatever page
    retired: set[Corrections] = field(default_factory=set)  # of earlier uploads; Back brings them

    def copy(self) -> "OwnTables":
        shelf = Shelf(dict(self.shelf.items))
        return OwnTables(self.upload, shelf, dict(self.chosen), set(self.retired))

    def take_new(self, upload: Upload, table: Table, pages: Pages, shown: PageState) -> list[str]:
        """Gives notices of what no longer applies on the page that is shown."""
        earlier, choices, notices = self.upload, self.chosen.get(UPLOAD), []
        left = self._replace_by(upload, pages)
        if earlier is None:
            return []
        for name, settings in left.items():
            carried, lost = succession.carried(settings, earlier.column_names, table)
            pages[name].on_the_upload = upload.named_in(carried)
            notices += lost if pages[name] is shown else []
        self.chosen.pop(UPLOAD, None)
        if choices and shown.on_the_upload is None:
            settings = replace(shown.settings, **choices)
            carried, notices = succession.carried(settings, earlier.column_names, table)
            self.chosen[UPLOAD] = choices_of(carried)
        if notices:
            notices.append(f"{quote(earlier.name)} stays in the Data list, with its settings.")
        return notices

    def take_back(self, earlier: Shelved, pages: Pages, shown: PageState) -> None:
        upload, left = earlier.upload, self._replace_by(earlier.upload, pages)
        for name in left | earlier.settings:
            settings = earlier.settings.get(name)
            if settings is None:  # this page has not seen it
                settings = succession.afresh(left[name])
                if pages[name] is shown and earlier.choices:
                    table = upload.table(upload.corrections)
                    settings = replace(settings, **suited(earlier.choices, table, settings))
            pages[name].on_the_upload = upload.named_in(settings)
        self.chosen[UPLOAD] = earlier.choices or {}

    def _replace_by(self, upload: Upload, pages: Pages) -> dict[str, Settings]:
        """Gives the settings that each page had for the upload that is now shelved."""
        left = {name: own for name, page in pages.items() if (own := page.on_the_upload)}
        if self.upload:
            if self.upload.content != upload.content:
                self.shelf.put(Shelved(self.upload, left, self.chosen.get(UPLOAD)))
            for page in pages.values():
                self.retired |= {past.reading for past in page.history.values()}
                page.history.clear()
        self.upload = upload
        self.retired.discard(upload.corrections)
        return left
