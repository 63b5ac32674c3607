"""One visitor's state: settings page by page, their upload, and the work they have open."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

from core.errors import InputError
from core.settings import UPLOAD, Settings
from data.samples import SAMPLES
from data.table import Ambiguous, Corrections, Table
from ui import changes, links
from ui.cache import Cache
from ui.lab import Bench, Lab
from ui.scenes.scene import Composer, Gesture, Scene
from ui.tables import Upload, public_table, public_titles

# A class mostly looks at the same few situations, so visitors share the work on those.
_PUBLIC_BENCHES = Cache(160 * 2**20)
_MOST_SHARED_CELLS = 200_000
_FOLLOWS_THE_USER = ("sample", "reading", "target", "features", "categorical", "positive")


@dataclass(eq=False)
class Place:
    """A page, or a lesson, as this visitor left it."""

    opening: Settings
    settings: Settings
    query: dict[str, str] = field(default_factory=dict)  # what the address was last set to
    addressed: Settings | None = None  # the settings as they were then
    budgeted: object = None  # the table for which the number of steps was last considered
    followed: object = None  # the brought table that was last applied here


@dataclass(eq=False)
class Question:
    """An upload that cannot be read until its owner says how."""

    upload: Upload
    corrections: Corrections
    doubt: Ambiguous


def _no_stage(lab: Lab, gesture: Gesture) -> Scene:
    raise InputError("No page is open.")


class Visit:
    def __init__(self) -> None:
        self.identity = uuid4().hex
        self.places: dict[str, Place] = {}
        self.place = Place(Settings(), Settings())
        self.upload: Upload | None = None
        self.arriving: tuple[Upload, Corrections] | None = None
        self.question: Question | None = None
        self.notices: list[str] = []
        self.compose: Composer = _no_stage
        self.gesture = Gesture()
        self.answered = 0  # the number of the stage's last message
        self._brought: dict[str, Any] | None = None
        self._bench: tuple[Hashable, Bench] | None = None

    @property
    def settings(self) -> Settings:
        return self.place.settings

    def enter(self, name: str, opening: Settings, query: Mapping[str, str], follow: bool) -> None:
        place = self.places.setdefault(name, Place(opening, opening))
        if place is not self.place:
            self.place, self.notices = place, []
            self.gesture = Gesture(has_webgl=self.gesture.has_webgl)
        # A change can arrive before the browser has taken up the last address. It is no new link.
        is_behind = place.addressed not in (None, place.settings)
        if set(query) - {"lesson"} and query != place.query and not is_behind:
            place.settings, self.notices = links.from_query(query, opening)
            place.query, place.followed = dict(query), self._brought
            if place.settings.sample not in (UPLOAD, *public_titles()):
                self.notices.append("The link names a table that is not here; a sample stands in.")
                place.settings = changes.apply(place.settings, {"sample": opening.sample})
        elif follow and self._brought and place.followed is not self._brought:
            place.settings = changes.apply(place.settings, self._brought)
            place.followed = self._brought

    def change(self, wanted: Mapping[str, Any]) -> None:
        """Either all of it happens, or none and a notice says why."""
        self.notices = []
        try:
            settings = changes.apply(self.settings, wanted)
            opening = self.place.opening
            if self.settings.sample != settings.sample == opening.sample:
                settings = replace(settings, standardize=opening.standardize).changed(wanted)
            if settings.reading != self.settings.reading and "reading" in wanted:
                self._table(settings)
            if "edits" in wanted and self._bench:
                self._bench[1].unedited.edited(settings.edits)
        except InputError as refusal:
            self.notices = [f"{refusal} Nothing was changed."]
            return
        self.place.settings = settings
        if not set(wanted).isdisjoint(_FOLLOWS_THE_USER):
            self._carry_along()

    def _carry_along(self) -> None:
        brought = {name: getattr(self.settings, name) for name in _FOLLOWS_THE_USER}
        self._brought = self.place.followed = None if self.settings.sample in SAMPLES else brought

    def offer(self, upload: Upload, corrections: Corrections | None = None) -> None:
        """Leave a file to be read by `take_in`."""
        if corrections is None:
            corrections = self.settings.reading if self.awaits_file else ()
        self.arriving, self.question, self.notices = (upload, corrections), None, []

    @property
    def awaits_file(self) -> bool:
        return self.settings.sample == UPLOAD and self.upload is None

    def take_in(self) -> None:
        """Read the offered file. If that fails, the data and settings stay as they were."""
        if not self.arriving:
            return
        upload, corrections = self.arriving
        try:
            table = upload.table(corrections)
            if len(table.columns) < 2:
                raise InputError("It has only one column; a fit needs a target and a feature.")
        except Ambiguous as doubt:
            self.question = Question(upload, corrections, doubt)
        except InputError as refusal:
            self.notices = [f"'{upload.name}' was not loaded. {refusal}"]
        else:
            self._adopt(upload, corrections, table)
        self.arriving = None

    def _adopt(self, upload: Upload, corrections: Corrections, table: Table) -> None:
        if self.upload:
            # A corrected copy of the file keeps the choices; another table starts afresh.
            is_copy = self.upload.column_names == table.names
            outdated = ("edits",) if is_copy else changes.OUTDATES["sample"]
            for place in self.places.values():
                if place.settings.sample == UPLOAD:
                    place.settings = changes.reset(place.settings, *outdated)
        self.upload, self._bench = upload, None
        self.place.settings = changes.apply(
            self.settings, {"sample": UPLOAD, "reading": corrections}
        )
        self._carry_along()

    def _table(self, settings: Settings) -> tuple[Table, object]:
        if settings.sample != UPLOAD:
            return public_table(settings)
        if self.upload is None:
            raise InputError(
                "These settings are for a file of your own, which is never part of a link "
                "and is not kept once you leave. Upload it, and they will be applied."
            )
        return self.upload.table(settings.reading), self.upload.identity

    def table(self) -> Table:
        table, _ = self._table(self.settings)
        self._mend(*changes.fit_to_table(self.settings, table))
        return table

    def lab(self) -> Lab:
        self.table()
        try:
            bench = self._bench_for(self.settings)
        except InputError as refusal:
            if not self.settings.edits:
                raise
            self._mend(changes.reset(self.settings, "edits"), [f"{refusal} They were dropped."])
            bench = self._bench_for(self.settings)
        design = bench.split.design
        outputs = len(design.dataset.classes) if self.settings.model == "softmax" else 1
        features = design.dataset.features.shape[1]
        self._mend(*changes.fit_to_model(self.settings, outputs * len(design.names), features))
        table = self.settings.sample, self.settings.model, bench.source
        if self.place.budgeted != table:
            self.place.budgeted = table  # once, so that the user can overrule it
            cells = len(design.dataset) * (len(design.names) + 10) * outputs
            self._mend(*changes.affordable_steps(self.settings, cells))
        return Lab(bench, self.settings)

    def lab_after(self, wanted: Mapping[str, Any]) -> Lab:
        """As it would be with these changes, which are not made."""
        settings = changes.apply(self.settings, wanted)
        return Lab(self._bench_for(settings), settings)

    def _mend(self, settings: Settings, notices: list[str]) -> None:
        self.place.settings = settings
        self.notices += notices

    def _bench_for(self, settings: Settings) -> Bench:
        table, source = self._table(settings)
        key = settings.key("design"), source
        if (kept := self._bench) and kept[0] == key:
            return kept[1]
        kept = self._bench = None  # make room first
        small = len(table.lines) * len(table.columns) * settings.degree**2 <= _MOST_SHARED_CELLS
        if settings.sample != UPLOAD and small and not settings.edits:
            bench = _PUBLIC_BENCHES.get(key, lambda: Bench.of(table, settings, source))
        else:
            bench = Bench.of(table, settings, source)
        self._bench = key, bench
        return bench

    def release(self) -> None:
        """Forget the visitor's data; their settings cost nothing to keep."""
        self.upload = self.arriving = self.question = self._bench = self._brought = None
        self.gesture = Gesture()
