"""One visitor's state: settings page by page, their upload, and the work they have open."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal
from uuid import uuid4

from core.design.logarithms import relogged_edits
from core.errors import InputError
from core.memory import NoRoom
from core.objective.conventions import convention
from core.objective.models import MODELS
from core.settings import DECLARED, UPLOAD, Settings
from core.settings.fields import SHARED_WITH_PINS, TUNING
from core.settings.reading import Corrections
from core.wording import quote
from data.samples import SAMPLES
from data.table import Ambiguous, Table
from ui.compute.experiment import Experiment, Prepared
from ui.compute.scheduler import Pace
from ui.compute.tables import public_table, public_titles
from ui.state import changes, guesses, links, succession, uploads
from ui.state.choices import FOLLOW_THE_USER, choices_of, suited
from ui.state.own_tables import OwnTables
from ui.state.page_state import PageState
from ui.state.second_table import SecondTable
from ui.state.shelf import Shelved
from ui.state.stage_state import StageState
from ui.state.uploads import Upload

# How the user came: by an address (a link, a reload, Back), by the menu, or not at all.
Arrival = Literal["address", "menu", "staying"]


@dataclass(eq=False)
class Question:
    """An upload that cannot be read until its owner says how."""

    upload: Upload
    corrections: Corrections
    doubt: Ambiguous


class Visitor:
    def __init__(self) -> None:
        self.identity = uuid4().hex
        self.pages: dict[str, PageState] = {}
        self.page = PageState(Settings(), Settings())
        self.own = OwnTables()
        self.pastes = 0  # that were taken in; each gets an empty box
        self.arriving: tuple[Upload, Corrections | None] | None = None
        self.question: Question | None = None
        self.notices: list[str] = []
        self.typed: dict[str, Any] = {}  # what stays in a box, though it is no setting
        self.second_tables: list[SecondTable] = []  # the one on show comes first
        self.stage = StageState()
        self._brought: dict[str, Any] | None = None
        self._reading = threading.Lock()

    @property
    def settings(self) -> Settings:
        return self.page.settings

    @property
    def upload(self) -> Upload | None:
        return self.own.upload

    def enter(
        self,
        name: str,
        opening: Settings,
        query: Mapping[str, str],
        arrival: Arrival = "address",
        follow: bool = True,
        is_lesson: bool = False,
    ) -> None:
        """An address says everything. The menu leads to a page as it was left."""
        page = self.pages.setdefault(name, PageState(opening, opening))
        page.is_lesson = is_lesson
        if page is not self.page:
            self.page, self.notices, self.question = page, [], None
            self.stage.dragging = None
            self.stage.held.release()
        if arrival == "address":
            settings, self.notices = links.from_query(query, opening)
            if settings.sample not in (UPLOAD, *public_titles()) and settings != opening:
                self.notices.append("The link names a table that is not here; a sample stands in.")
                settings = changes.apply(settings, {"sample": opening.sample})
            self._go_back_to_file(settings)
            page.settings = page.history.get(links.address(settings), settings)
            if follow:
                self._carry_along()
        elif follow and self._brought and page.followed is not self._brought:
            try:
                page.settings = self._after(self._as_brought(self._brought))
            except InputError as refusal:
                self.notices = [f"{refusal} This page stays as it was."]
            page.followed = self._brought

    def _go_back_to_file(self, settings: Settings) -> None:
        """Back may lead to an address of an earlier upload."""
        if settings.sample != UPLOAD or not self.upload or self.upload.name == settings.file:
            return
        if earlier := self.own.shelf.take(lambda known: known.name == settings.file):
            self._take_back(earlier)
            self.page.remember()

    def _as_brought(self, brought: dict[str, Any]) -> dict[str, Any]:
        with suppress(InputError):
            table, _ = self._table(replace(self.settings, **brought))
            brought = suited(brought, table, self.settings)
        return guesses.sparing_the_target(self.settings, brought)

    def take_over(self, earlier: "Visitor") -> None:
        """From the visit that this tab had before it was reloaded."""
        self.second_tables = self.second_tables or earlier.second_tables
        if self.upload:
            return
        self.arriving = self.arriving or earlier.arriving
        self.own, self._brought = earlier.own.copy(), self._brought or earlier._brought
        self.typed = dict(earlier.typed)
        for name, left in earlier.pages.items():
            own = self.pages.setdefault(name, PageState(left.opening, left.settings))
            own.history, own.by_table = dict(left.history), dict(left.by_table)
            own.settings = own.history.get(links.address(own.settings), own.settings)
            own.followed = self._brought if left.followed is earlier._brought else None

    def perform(self, wanted: "dict[str, Any] | Callable[[Visitor], dict[str, Any]]") -> None:
        """Changes, or an action that works them out from the settings as they are now."""
        with suppress(InputError):  # what was done since has been refused, and the page says why
            if own := wanted(self) if callable(wanted) else wanted:
                self.change(own)

    def change(self, wanted: Mapping[str, Any]) -> None:
        """Either all of it happens, or none and a notice says why."""
        self.notices = []
        if earlier := self.own.shelf.items.pop(str(wanted.get("sample")), None):
            self._take_back(earlier)
            return
        try:
            settings = self._after(wanted)
            if settings.reading != self.settings.reading and "reading" in wanted:
                self._table(settings)
            if changes.adds_terms(self.settings, settings) and "sample" not in wanted:
                self._prepared_for(settings)
            if wanted.get("edits") and settings.sample == self.settings.sample:
                self._prepared_for(self.settings).unedited.edited(settings.edits)
        except InputError as refusal:
            self.notices = [f"{refusal} Nothing was changed."]
            return
        unnamed = [name for name in ("edits", "pins") if name not in wanted]
        lost = changes.lost_work(self.settings, settings, unnamed)
        if lost and settings.sample == self.settings.sample:  # another table keeps its own
            self.notices = [
                f"These belonged to the earlier model, and are off: {lost}. "
                "Your browser's Back button restores them."
            ]
        if "pins" in wanted and (letter := changes.displaced_pin(self.settings, settings)):
            self.notices.append(f"Three pins are kept, so this run takes the place of {letter}.")
        self.page.settings = settings
        self.own.retired.discard(settings.reading)
        if not set(wanted).isdisjoint(FOLLOW_THE_USER):
            self._carry_along()

    def take_up(self, situation: Settings, keeps_pins: bool) -> None:
        """A lesson's own settings in place of the user's. Pins stay if the columns do."""
        before, self.notices = self.settings, []
        settings = replace(situation, present=before.present)
        if keeps_pins and not settings.pins:
            others = (*FOLLOW_THE_USER, "model", "intercept", *SHARED_WITH_PINS)
            moved = changes.apply(before, {name: getattr(settings, name) for name in others})
            settings = replace(settings, pins=moved.pins)
            if before.pins and not moved.pins:
                self.notices = ["The pinned runs belonged to the earlier model, and are off."]
        self.page.settings = settings

    def _after(self, wanted: Mapping[str, Any]) -> Settings:
        before, page = self.settings, self.page
        settings = changes.apply(before, wanted)
        if settings.sample != before.sample:
            page.by_table[before.sample] = before
            return self._returning_to(changes.apply(guesses.without_solver(before), wanted), wanted)
        if MODELS[settings.model].task != MODELS[before.model].task:
            return guesses.without_target(settings)
        if before.edits and changes.only_logarithms_differ(before, settings):
            old, new = (self._prepared_for(own).unedited for own in (before, settings))
            return replace(settings, edits=relogged_edits(before.edits, old, new))
        if settings.edits and settings.positive != before.positive:
            return replace(settings, edits=self._edits_for(settings))
        if before.strength and before.convention != "lambda" and "strength" not in wanted:
            return self._with_the_typed_penalty(settings)
        return settings

    def _returning_to(self, settings: Settings, wanted: Mapping[str, Any]) -> Settings:
        """With what was chosen for that table before another was looked at."""
        if (left := self.page.by_table.get(settings.sample)) and left.model == settings.model:
            own = {name: getattr(left, name) for name in DECLARED["sample"].outdates}
            if left.solver_is_guessed and settings.solver == "gd":
                own |= {name: getattr(left, name) for name in ("solver", *TUNING)}
            else:
                own["solver_is_guessed"] = False
            settings = replace(settings, **own)
        elif settings.has_own_table:
            settings = guesses.for_a_new_table(settings)
        elif settings.sample == self.page.opening.sample:
            settings = replace(settings, standardize=self.page.opening.standardize)
        choices = {**self.own.chosen.get(settings.sample, {}), **wanted}
        return changes.apply(settings, guesses.sparing_the_target(settings, choices))

    def _edits_for(self, settings: Settings) -> tuple[Any, ...]:
        """The same points, in the classes that another positive class makes."""
        old, edits = self._prepared_for(self.settings).unedited, self.settings.edits
        return old.relabelled(edits, self._prepared_for(replace(settings, edits=())).unedited)

    def _with_the_typed_penalty(self, settings: Settings) -> Settings:
        """scikit-learn's alpha and C stay as typed when the rows or the mix change, not λ."""
        before = self.settings
        if settings.strength is None or settings.key("fit") == before.key("fit"):
            return settings
        old, new = (
            convention(before.convention, Experiment(self._prepared_for(s), s).formulation.problem)
            for s in (before, settings)
        )
        return replace(settings, strength=new.to_strength(old.from_strength(settings.strength)))

    def _carry_along(self) -> None:
        self._brought = None if self.settings.sample in SAMPLES else choices_of(self.settings)
        self.page.followed = self._brought
        if self._brought:
            self.own.chosen[self.settings.sample] = self._brought

    def receive(self, name: str, content: bytes) -> None:
        try:
            self.offer(Upload.of(name, content))
        except NoRoom as refusal:
            if self.own.shelf.items:  # the oldest gives way
                self.own.shelf.items.popitem()
                self.receive(name, content)
            else:
                self.notices = [f"{quote(name)} was not loaded. {refusal}"]

    def offer(self, upload: Upload, corrections: Corrections | None = None) -> None:
        """Leave a file to be read by `take_in`, with the answers given about it so far."""
        self.arriving, self.question, self.notices = (upload, corrections), None, []

    def dismiss_question(self) -> None:
        self.question = None

    @property
    def awaits_file(self) -> bool:
        return self.settings.sample == UPLOAD and self.upload is None

    def take_in(self) -> None:
        """Read the offered file. If that fails, the data and settings stay as they were."""
        with self._reading:  # a click meanwhile starts another run of the page, which waits here
            if arriving := self.arriving:
                self._read(*arriving)
                if self.arriving is arriving:
                    self.arriving = None

    def _read(self, upload: Upload, corrections: Corrections | None) -> None:
        if earlier := self.own.shelf.take(lambda known: known.content == upload.content):
            earlier.upload.name = upload.name
            self._take_back(earlier)
            return
        if corrections is None:
            corrections, self.notices = self._inherited_by(upload)
        try:
            uploads.check_can_be_fitted(table := upload.table(corrections))
            if self.upload:  # ask while the stage still shows that one
                own = self.page.on_the_upload or succession.afresh(self.settings)
                carried, _ = succession.carried(own, self.upload.column_names, table)
                uploads.ask_first(table, carried)
        except Ambiguous as doubt:
            self.question = Question(upload, corrections, doubt)
        except InputError as refusal:
            self.notices = [f"{quote(upload.name)} was not loaded. {refusal}"]
        else:
            self._adopt(upload, table)

    def _inherited_by(self, upload: Upload) -> tuple[Corrections, list[str]]:
        if self.upload:
            return succession.inherited(upload, self.upload)
        wanted = self.settings.reading if self.awaits_file else ()
        kept = upload.still_needed(wanted) if self.settings.file in (None, upload.name) else ()
        notice = "The link's reading corrections are for another file; they are off."
        return kept, [notice] if kept != wanted else []

    def _adopt(self, upload: Upload, table: Table) -> None:
        if self.awaits_file and not succession.is_the_linked_file(self.settings, upload, table):
            self.page.settings = guesses.for_a_new_table(guesses.without_solver(self.settings))
        self.notices += self.own.take_new(upload, table, self.pages, self.page)
        self.notices = [" ".join(self.notices)] if self.notices else []
        self._show(upload)

    def _take_back(self, earlier: Shelved) -> None:
        self.own.take_back(earlier, self.pages, self.page)
        self._show(earlier.upload)

    def _show(self, upload: Upload) -> None:
        self.stage.clear()
        if upload.name == uploads.PASTED:
            self.pastes += 1
        wanted = {"sample": UPLOAD, "file": upload.name, "reading": upload.corrections}
        self.page.settings = self._after(wanted)
        self._carry_along()

    def _table(self, settings: Settings) -> tuple[Table, object]:
        if settings.sample != UPLOAD:
            return public_table(settings, self.stage.table)
        if self.upload is None:
            file = quote(settings.file) if settings.file else "a file of your own"
            raise InputError(
                f"These settings are for {file}, which is never part of a link "
                "and is not kept once you leave. Upload it, and they will be applied."
            )
        return self.upload.table(settings.reading), self.upload.identity

    def table(self) -> Table:
        if (
            self.settings.sample == UPLOAD
            and self.upload
            and (
                self.settings.file != self.upload.name or self.settings.reading in self.own.retired
            )
        ):
            # An address from before this file came: its corrections were for another.
            self.page.settings = self.upload.named_in(self.settings)
        table, _ = self._table(self.settings)
        self._mend(*changes.fit_to_table(self.settings, table))
        if not self.page.is_lesson:
            self.page.settings = guesses.with_target(self.settings, table)
            self.page.settings = guesses.with_own_rates(self.settings, self.page.opening)
        return table

    def experiment(self, pace: Pace = "whole") -> Experiment:
        self.table()
        try:
            prepared = self._prepared_for(self.settings, is_live=True)
        except InputError as refusal:
            if not self.settings.edits or isinstance(refusal, NoRoom):
                raise
            self._mend(changes.reset(self.settings, "edits"), [f"{refusal} They were dropped."])
            prepared = self._prepared_for(self.settings, is_live=True)
        design = prepared.split.design
        outputs = MODELS[self.settings.model].loss.for_classes(len(design.dataset.classes)).outputs
        coefficients = outputs * len(design.names)
        self._mend(*changes.fit_to_model(self.settings, coefficients, design.dataset.width))
        settings = self.settings
        experiment = guesses.with_solver(Experiment(prepared, settings, self.stage.scheduler(pace)))
        if self.settings is settings:  # the user may have changed them while the fit was found
            self.page.settings = experiment.settings
        return experiment

    def experiment_after(self, wanted: Mapping[str, Any], pace: Pace = "whole") -> Experiment:
        """As it would be with these changes, which are not made."""
        settings = self._after(wanted)
        if wanted:  # the solver stays while a slider is held, so the reason for it may not hold
            settings = replace(settings, solver_is_guessed=False)
        return Experiment(self._prepared_for(settings), settings, self.stage.scheduler(pace))

    def _mend(self, settings: Settings, notices: list[str]) -> None:
        self.page.settings = settings
        self.notices += notices

    def _prepared_for(self, settings: Settings, is_live: bool = False) -> Prepared:
        return self.stage.prepared(*self._table(settings), settings, is_live)

    def release(self) -> None:
        """Forget the visitor's data, and the edits that hold some of it."""
        self.arriving = self.question = self._brought = None
        self.own, self.second_tables = OwnTables(), []
        self.stage.clear()
        self.stage = StageState()
        self.pages.clear()
        self.typed.clear()
        self.page = PageState(Settings(), Settings())
