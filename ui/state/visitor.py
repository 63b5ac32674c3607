"""One browser tab: its page, that page's settings, how they change, and the experiment for them."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal
from uuid import uuid4

from core.errors import InputError
from core.memory import NoRoom
from core.objective.models import MODELS
from core.settings import UPLOAD, Settings
from core.settings.effects import without_a_table
from core.settings.fields import SHARED_WITH_PINS
from core.wording import quote
from data.table import Table
from ui.compute.experiment import Experiment, Prepared, surface_of
from ui.compute.scheduler import Pace
from ui.compute.tables import public_table, public_titles
from ui.state import changes, columns, guesses, links
from ui.state.page_state import PageState
from ui.state.second_table import SecondTable
from ui.state.stage_state import StageState
from ui.state.tables import Tables
from ui.state.uploads import Inbox, Upload

# How the user came: by an address (a link, a reload, Back), by the menu, or not at all.
Arrival = Literal["address", "menu", "staying"]


class Visitor:
    def __init__(self) -> None:
        self.identity = uuid4().hex
        self._reset()

    def _reset(self) -> None:
        self.pages: dict[str, PageState] = {}
        self.page = PageState("", Settings(), Settings())
        self.tables = Tables()
        self.inbox = Inbox()
        self.notices: list[str] = []
        self.typed: dict[str, Any] = {}  # text that stays in its box, though it is not a setting
        self.second_tables: list[SecondTable] = []  # the one that is shown comes first
        self.stage = StageState()

    def release(self) -> None:
        """Forget the visitor's data, and the edits that hold some of it."""
        stage = self.stage
        self._reset()
        stage.clear()

    @property
    def settings(self) -> Settings:
        return self.page.settings

    @property
    def upload(self) -> Upload | None:
        return self.tables[UPLOAD].upload

    @property
    def awaits_file(self) -> bool:
        return self.settings.sample == UPLOAD and self.upload is None

    def enter(
        self,
        name: str,
        opening: Settings,
        query: Mapping[str, str],
        arrival: Arrival = "address",
        follow: bool = True,
    ) -> None:
        """An address gives all the settings. The menu leads to a page as it was left.

        A page that does not `follow` neither takes nor passes on the choice of table and columns.
        """
        page = self.pages.setdefault(name, PageState(name, opening, opening))
        if page is not self.page:
            self.page, self.notices, self.inbox.question = page, [], None
            self.stage.dragging = None
            self.stage.held.release()
        if arrival == "address":
            self._open_link(query, opening)
            if follow:
                self.tables.share_columns(page)
        elif follow and name not in self.tables.up_to_date:
            self._follow_columns()

    def _open_link(self, query: Mapping[str, str], opening: Settings) -> None:
        settings, self.notices = links.from_query(query, opening)
        if settings.sample not in (UPLOAD, *public_titles()) and settings != opening:
            self.notices.append("The link names a table that is not here; a sample stands in.")
            settings = changes.apply(settings, {"sample": opening.sample})
        if settings.sample == UPLOAD and self.upload and self.upload.name != settings.file:
            for key, earlier in self.tables.earlier_uploads.items():
                if earlier.name == settings.file:  # Back has led to an earlier upload
                    self.restore_upload(key)
                    self.page.remember()
                    break
        self.page.recall(settings)

    def _follow_columns(self) -> None:
        """Switch to the table and columns that were last chosen on another page."""
        if choice := self.tables[self.tables.followed].columns:
            with suppress(InputError):
                table, _ = self._table(replace(self.settings, **choice))
                choice = columns.suited(choice, table, self.settings)
            try:
                self._commit(self._after(columns.as_changes(choice, self.settings)))
            except InputError as refusal:
                self.notices = [f"{refusal} This page stays as it was."]
        self.tables.up_to_date |= {self.page.name}

    def take_over(self, earlier: "Visitor") -> None:
        """Continue the visit that this tab had before it was reloaded or given another link."""
        self.second_tables = self.second_tables or earlier.second_tables
        if self.upload:
            return
        self.inbox.unread = self.inbox.unread or earlier.inbox.unread
        self.typed = dict(earlier.typed)
        for name, old in earlier.pages.items():
            page = self.pages.setdefault(name, replace(old))
            page.history = dict(old.history)
            page.recall(page.settings)
        has_other_columns = self.tables.followed and self.settings != earlier.settings
        self.tables = replace(earlier.tables, records=dict(earlier.tables.records))
        if has_other_columns:  # from another link; the pages that were in use stay as they are
            self.tables.share_columns(self.page)
            self.tables.up_to_date |= earlier.tables.up_to_date

    def perform(self, wanted: "dict[str, Any] | Callable[[Visitor], dict[str, Any]]") -> None:
        """Make changes, or those that an action works out from the latest settings."""
        with suppress(InputError):  # the latest settings cannot be fitted, and the page says why
            if needed := wanted(self) if callable(wanted) else wanted:
                self.change(needed)

    def change(self, wanted: Mapping[str, Any]) -> None:
        """Either every change is made, or none is and a notice says why."""
        before, self.notices = self.settings, []
        if (key := str(wanted.get("sample"))) in self.tables.earlier_uploads:
            self.restore_upload(key)
            return
        try:
            after = self._after(wanted)
            # Try what may be refused now, so that a refusal leaves the stage as it was.
            if after.reading != before.reading and "reading" in wanted:
                self._table(after)
            if (
                changes.adds_terms(before, after) or wanted.get("edits")
            ) and "sample" not in wanted:
                self._prepare(after)
            if wanted.get("hidden") and "sample" not in wanted:
                _ = Experiment(self._prepare(after), after).formulation
        except InputError as refusal:
            self.notices = [f"{refusal} Nothing was changed."]
            return
        self.notices = changes.notices_of_loss(before, after, wanted)
        self._commit(after)
        self.tables.stale_corrections -= {after.reading}
        if not set(wanted).isdisjoint(columns.SHARED_SETTINGS):
            self.tables.share_columns(self.page)

    def apply_lesson(self, lesson: Settings, keeps_pins: bool) -> None:
        """Replace the user's settings with a lesson's. Pins can stay only if the columns do."""
        before, self.notices = self.settings, []
        settings = replace(lesson, present=before.present)
        is_same_view = (settings.view, settings.topic) == (before.view, before.topic)
        if keeps_pins and is_same_view and not settings.figure:
            settings = replace(settings, figure=before.figure)
        if keeps_pins and not settings.pins:
            names = (*columns.SHARED_SETTINGS, "model", "intercept", *SHARED_WITH_PINS)
            pins = changes.apply(before, {name: getattr(settings, name) for name in names}).pins
            settings = replace(settings, pins=pins)
            if before.pins and not pins:
                self.notices = ["The pinned runs belonged to the earlier model, and are off."]
        self.page.settings = settings

    def restore_upload(self, key: str) -> None:
        self.show_upload(self.tables.restore_upload(key, self.pages.values(), self.page))

    def show_upload(self, upload: Upload) -> None:
        self.stage.clear()
        wanted = {"sample": UPLOAD, "file": upload.name, "reading": upload.corrections}
        self._commit(self._after(wanted))
        self.tables.share_columns(self.page)

    def _after(self, wanted: Mapping[str, Any]) -> Settings:
        """The settings that these changes would lead to."""
        before, after = self.settings, changes.apply(self.settings, wanted)
        if after.sample != before.sample:
            return self.tables.settings_after_switch(self.page, wanted)
        if MODELS[after.model].loss.targets != MODELS[before.model].loss.targets:
            return guesses.without_target(after)
        return changes.convert(before, after, wanted, self._prepare)

    def _commit(self, settings: Settings) -> None:
        if settings.sample != self.settings.sample:
            self.tables.save_settings(self.page)
        self.page.settings = settings

    def table(self) -> Table:
        """The table of the settings. They are mended to fit it, and the target is guessed."""
        settings, upload = self.settings, self.upload
        is_stale = settings.reading in self.tables.stale_corrections
        if settings.sample == UPLOAD and upload and (is_stale or settings.file != upload.name):
            self.page.settings = upload.named_in(settings)  # the address was for another file
        table, _ = self._table(self.settings)
        self._mend(*changes.fit_to_table(self.settings, table))
        if not self.page.is_lesson:
            self.page.settings = guesses.with_target(self.settings, table)
            self.page.settings = guesses.without_opening_rates(self.settings, self.page.opening)
        return table

    def experiment(self, pace: Pace = "whole") -> Experiment:
        if self.settings.surface:
            surface = surface_of(self.settings, self.stage.table)
            self._mend(*changes.fit_to_model(without_a_table(self.settings), surface))
            return self.experiment_after({}, pace)
        self.table()
        try:
            prepared = self._prepare(self.settings, is_live=True)
        except InputError as refusal:
            if not self.settings.edits or isinstance(refusal, NoRoom):
                raise
            self._mend(changes.reset(self.settings, "edits"), [f"{refusal} They were dropped."])
            prepared = self._prepare(self.settings, is_live=True)
        self._mend(*changes.fit_to_model(self.settings, prepared))
        settings = self.settings
        experiment = guesses.with_solver(Experiment(prepared, settings, self.stage.scheduler(pace)))
        if self.settings is settings:  # the user may have changed them while the fit was found
            self.page.settings = experiment.settings
        return experiment

    def experiment_after(self, wanted: Mapping[str, Any], pace: Pace = "whole") -> Experiment:
        """A preview of the experiment with these changes. The settings stay as they are."""
        settings = without_a_table(self._after(wanted))
        if wanted:  # the solver stays while a slider is held, so the reason for it may not hold
            settings = replace(settings, solver_is_guessed=False)
        source = (
            surface_of(settings, self.stage.table) if settings.surface else self._prepare(settings)
        )
        return Experiment(source, settings, self.stage.scheduler(pace))

    def _mend(self, settings: Settings, notices: list[str]) -> None:
        self.page.settings = settings
        self.notices += notices

    def _table(self, settings: Settings) -> tuple[Table, object]:
        """The table, and a mark that changes when its file does."""
        if settings.sample != UPLOAD:
            return public_table(settings, self.stage.table)
        if self.upload is None:
            file = quote(settings.file) if settings.file else "a file of your own"
            raise InputError(
                f"These settings are for {file}, which is never part of a link "
                "and is not kept once you leave. Upload it, and they will be applied."
            )
        return self.upload.table(settings.reading), self.upload.identity

    def _prepare(self, settings: Settings, is_live: bool = False) -> Prepared:
        return self.stage.prepared(*self._table(settings), settings, is_live)
