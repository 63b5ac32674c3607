"""What a visitor has set for each table: samples, class tables, the upload and earlier uploads."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from core.objective.models import MODELS
from core.settings import DECLARED, UPLOAD, Settings
from core.settings.fields import TUNING
from core.settings.reading import Corrections
from core.wording import quote
from data.samples import SAMPLES
from data.table import Table
from ui.state import carry_over, changes, columns, guesses
from ui.state.page_state import PageState
from ui.state.uploads import Upload, number_to_keep

Pages = Collection[PageState]


@dataclass(frozen=True, eq=False)
class TableRecord:
    upload: Upload | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)  # the latest choice, on any page
    # By page: its settings when it last left this table.
    settings: Mapping[str, Settings] = field(default_factory=dict)
    # By page: its chosen features, including one that has since become the target.
    features: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(eq=False)
class Tables:
    records: dict[str, TableRecord] = field(default_factory=dict)  # by key in the Data list
    followed: str = ""  # the own table that pages switch to when they are opened from the menu
    up_to_date: frozenset[str] = frozenset()  # the pages that have its latest columns
    # These were made for earlier uploads, but Back can still bring them in an address.
    stale_corrections: frozenset[Corrections] = frozenset()
    last_sample: dict[str, Settings] = field(default_factory=dict)  # by page

    def __getitem__(self, key: str) -> TableRecord:
        return self.records.get(key) or TableRecord()

    def update(self, key: str, **fields: Any) -> None:
        self.records[key] = replace(self[key], **fields)

    def save_settings(self, page: PageState) -> None:
        key = page.settings.sample
        self.update(key, settings={**self[key].settings, page.name: page.settings})
        if not page.settings.has_own_table:
            self.last_sample[page.name] = page.settings

    def _network_for(self, settings: Settings, page: PageState) -> Settings | None:
        """The settings whose network a table is to have, unless it gets the defaults. The samples
        share one, so that it can be tried on them all."""
        source: Settings | None = page.settings
        if settings.has_own_table:
            source = self[settings.sample].settings.get(page.name)
        elif page.settings.has_own_table:
            source = self.last_sample.get(page.name, page.opening)
        return source if source and source.model == settings.model else None

    def share_columns(self, page: PageState) -> None:
        """Have the other pages follow this one's table and columns, unless it shows a sample."""
        key = page.settings.sample
        self.followed, self.up_to_date = "" if key in SAMPLES else key, frozenset({page.name})
        if self.followed:
            self.update(key, columns=columns.chosen_in(page.settings))

    def settings_after_switch(self, page: PageState, wanted: Mapping[str, Any]) -> Settings:
        """The page's settings for another table, with what was set for that table before."""
        settings = changes.apply(guesses.without_solver(page.settings), wanted)
        record = self[settings.sample]
        if (saved := record.settings.get(page.name)) and saved.model == settings.model:
            restored = {name: getattr(saved, name) for name in DECLARED["sample"].outdates}
            restored["formula"] = saved.formula
            if saved.solver_is_guessed and settings.solver == "gd":
                restored |= {name: getattr(saved, name) for name in ("solver", *TUNING)}
            else:
                restored["solver_is_guessed"] = False
            settings = replace(settings, **restored)
        elif settings.has_own_table:
            settings = guesses.for_a_new_table(settings)
        elif settings.sample == page.opening.sample:
            settings = replace(settings, standardize=page.opening.standardize)
        if MODELS[settings.model].is_network and (source := self._network_for(settings, page)):
            settings = replace(settings, **{n: getattr(source, n) for n in guesses.OF_A_NETWORK})
            settings = replace(settings, solver_is_guessed=source.solver_is_guessed)
        return changes.apply(settings, columns.as_changes({**record.columns, **wanted}, settings))

    @property
    def earlier_uploads(self) -> dict[str, Upload]:
        """By key, latest first."""
        records = reversed(list(self.records.items()))
        return {key: record.upload for key, record in records if record.upload and key != UPLOAD}

    def upload_settings(self, pages: Pages) -> dict[str, Settings]:
        """Each page's settings for the upload, whether or not the page shows it now."""
        showing = {page.name: page.settings for page in pages if page.settings.sample == UPLOAD}
        return {**self[UPLOAD].settings, **showing}

    def add_upload(self, upload: Upload, table: Table, pages: Pages, shown: PageState) -> list[str]:
        """Carry the settings over to a new file. Returns notices of what the shown page loses."""
        old = self[UPLOAD]
        if old.upload is None:
            self.update(UPLOAD, upload=upload)
            return []
        names, settings, chosen, notices = old.upload.column_names, {}, {}, []
        for name, before in self.upload_settings(pages).items():
            settings[name], lost = carry_over.settings_for(table, before, names)
            if name == shown.name:
                notices = lost
        if old.columns and shown.name not in settings:
            before = replace(shown.settings, **old.columns)
            after, notices = carry_over.settings_for(table, before, names)
            chosen = columns.chosen_in(after)
        self._replace_upload(upload, replace(old, columns=chosen, settings=settings), pages)
        if notices:
            notices.append(f"{quote(old.upload.name)} stays in the Data list, with its settings.")
        return notices

    def restore_upload(self, key: str, pages: Pages, shown: PageState) -> Upload:
        """Go back to an earlier upload. Pages that have never shown it start from the defaults."""
        upload, record = self.earlier_uploads[key], self.records.pop(key)
        fresh = {name: carry_over.reset(old) for name, old in self.upload_settings(pages).items()}
        if record.columns and shown.name in fresh and shown.name not in record.settings:
            table, settings = upload.table(upload.corrections), fresh[shown.name]
            fresh[shown.name] = replace(settings, **columns.suited(record.columns, table, settings))
        self._replace_upload(upload, replace(record, settings={**fresh, **record.settings}), pages)
        return upload

    def _replace_upload(self, upload: Upload, record: TableRecord, pages: Pages) -> None:
        old = replace(self[UPLOAD], settings=self.upload_settings(pages))
        settings = {name: upload.named_in(each) for name, each in record.settings.items()}
        for page in pages:
            self.stale_corrections |= {past.reading for past in page.history.values()}
            page.history.clear()
            if page.settings.sample == UPLOAD:
                page.settings = settings.pop(page.name)
        self.records[UPLOAD] = replace(record, upload=upload, settings=settings)
        self.stale_corrections -= {upload.corrections}
        if old.upload and old.upload.content != upload.content:
            old.upload.pin.release()
            self.records[f"earlier:{old.upload.identity}"] = old
            earlier = self.earlier_uploads
            for key in list(earlier)[number_to_keep(list(earlier.values())) :]:
                del self.records[key]
