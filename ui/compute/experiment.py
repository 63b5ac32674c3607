"""A table or a surface, with settings. All that follows from them is computed on demand."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4
from weakref import ref

from core.design.dataset import Dataset
from core.design.design import Design
from core.design.logarithms import relogged
from core.design.terms import MAX_TERMS
from core.fitting.baseline import linear_baseline
from core.fitting.descent import Descent, Subject
from core.fitting.fit import Fit, Formulation, Split, model_on
from core.fitting.loss_settings import own_settings
from core.fitting.report import Report, beside_the_baseline, report
from core.lazy import cached_property
from core.memory import BUDGET, MEGABYTE
from core.objective.models import MODELS, Model
from core.objective.reference import Reference
from core.progress import Growing
from core.settings import Phase, Settings
from core.solvers import ENTRANTS
from core.surfaces.surface import Surface
from data.preparing.prepare import prepare
from data.samples import with_sample_columns
from data.table import Table
from ui.compute.cache import CACHE, Entry, Key, Pin, key_of
from ui.compute.scheduler import Scheduler
from ui.compute.tables import public_table

T = TypeVar("T")
_ROOM_FOR_A_SCENE = 4 * MEGABYTE
_FIRST_STEPS = 0.015  # seconds, on a large problem
_MANY_WEIGHTS = 300  # their Hessian is slow to factor, however few the rows


@dataclass(frozen=True, eq=False)
class Prepared:
    """A table's rows as one design. It owns the cache's entries that are computed from it."""

    unedited: Dataset
    split: Split
    nbytes: int  # that it is likely to hold
    source: object = None  # tells one upload, or one version of a class table, from the next
    table: ref[Table] | None = None  # it owns this in turn, so it must not be kept alive
    table_names: tuple[str, ...] = ()  # these two outlast the table
    table_rows: int = 0
    identity: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def of(cls, table: Table, settings: Settings, source: object = None) -> "Prepared":
        unedited = prepare(table, replace(with_sample_columns(settings), edits=()))
        return cls.of_rows(unedited, unedited.edited(settings.edits), settings, source, table)

    @classmethod
    def of_rows(
        cls,
        unedited: Dataset,
        edited: Dataset,
        settings: Settings,
        source: object = None,
        table: Table | None = None,
    ) -> "Prepared":
        split = Split.of(edited, settings)
        loss = model_on(edited, settings).loss.for_classes(len(unedited.classes))
        parameters = min(len(split.design.names) * loss.outputs, MAX_TERMS)
        # Room for runs, some square matrices and a few numbers for each row. The rows themselves
        # claim theirs as they are made.
        room = 30_000 * parameters + 100 * parameters**2 + 64 * len(unedited)
        nbytes = room + 24 * len(edited) * split.design.columns.width
        of_table = (ref(table), table.names, len(table.lines)) if table else ()
        return BUDGET.made(room, lambda: cls(unedited, split, nbytes, source, *of_table))

    @cached_property
    def room_for_a_scene(self) -> Entry:
        """Asking for it claims that memory, once, for as long as the design lasts."""
        return BUDGET.made(_ROOM_FOR_A_SCENE, lambda: Entry(None))


@dataclass(frozen=True, eq=False)
class Experiment:
    source: Prepared | Surface
    settings: Settings
    scheduler: Scheduler = field(default_factory=Scheduler)

    def but(self, **changes: Any) -> "Experiment":
        """With other settings for the fit, the run or the view."""
        return replace(self, settings=replace(self.settings, **changes))

    def _key(self, name: Hashable, phase: Phase) -> Key:
        """A curve's start may choose among its best fits, and so alter what is made from those.
        What is made from a stand-in is kept apart likewise."""
        if phase in ("fit", "run"):
            fit = self.scheduler.used.get(self._key_for_any_start("fit", "fit"))
            if fit and fit.is_draft:
                name = name, "provisional", fit.value.reference.coefficients.tobytes()
        if phase == "fit" and self.has_table and self.model.is_curve:
            name = name, self.fit.reference.coefficients.tobytes()
        return self._key_for_any_start(name, phase)

    def _key_for_any_start(self, name: Hashable, phase: Phase) -> Key:
        return key_of(self.source, (name, self.settings.key(phase)))

    def cached(self, name: Hashable, phase: Phase, build: Callable[[], T]) -> T:
        """`name` must hold whatever `build` reads beyond the settings up to `phase`. Anything
        that grows must be read inside `build`, or a draft would be kept as final."""
        return self.scheduler.cached(self._key(name, phase), build)

    @property
    def is_unfinished(self) -> bool:
        return self.scheduler.is_unfinished

    def without_logarithms(self) -> "Experiment":
        """With the features as they were read. The target stays as it is."""
        whole = self.split.whole
        kept = (whole.target_name,) if whole.target_is_logged else ()
        settings = replace(self.settings, log=kept, start=None, pins=())

        def build() -> Prepared:
            rows = relogged(whole, kept)
            return Prepared.of_rows(rows, rows, settings, self.prepared.source)

        return Experiment(self.cached("as read", "design", build), settings, self.scheduler)

    def apart(self) -> "Experiment":
        """It has what this one has computed, but what it is supplied with reaches no one else."""
        return replace(self, scheduler=Scheduler(used=self.scheduler.used.copy(), is_private=True))

    def supply(self, name: Hashable, phase: Phase, value: object) -> None:
        """In place of what `cached` or `grow` would compute. Nothing built from it is cached."""
        self.scheduler.used[self._key(name, phase)] = Entry(value, is_draft=True)

    def grow(
        self, name: Hashable, phase: Phase, start: Callable[[], Growing[T]], first: float = 0.0
    ) -> T:
        """As far as it has got. On a large problem a first answer waits `first` seconds."""
        seconds = first if self.is_slow else None
        return self.scheduler.grow(self._key(name, phase), start, seconds)

    def grow_over_degrees(
        self, name: str, settings: Settings, start: Callable[[], Growing[T]]
    ) -> T:
        """For work that tries every degree with these settings. It is kept with the table, so
        that it outlasts a change of the degree."""
        table = self.prepared.table and self.prepared.table()
        any_degree = replace(settings, degree=1).key("fit")
        key = key_of(table or self.source, ("over degrees", name, any_degree))
        return self.scheduler.grow(key, start, 0.0 if self.is_slow else None)

    def defers(self, name: Hashable, phase: Phase) -> bool:
        """Whether this scene must do without something slow that would be cached so."""
        return self.is_slow and self.scheduler.defers(self._key(name, phase))

    @property
    def is_slow(self) -> bool:
        """Whether its fit, its runs or its charts take long enough to be waited for."""
        if not self.has_table:
            return False
        problem = self.formulation.problem
        return problem.is_large or (self.model.is_linear and problem.size > _MANY_WEIGHTS)

    @property
    def has_table(self) -> bool:
        return isinstance(self.source, Prepared)

    @property
    def prepared(self) -> Prepared:
        assert isinstance(self.source, Prepared)
        return self.source

    @property
    def subject(self) -> Subject:
        return self.fit if isinstance(self.source, Prepared) else self.source

    @property
    def held_out(self) -> Design | None:
        return self.split.held_out if self.has_table else None

    @property
    def model(self) -> Model:
        if self.has_table:
            return model_on(self.split.whole, self.settings)
        return MODELS[self.settings.model]

    @property
    def split(self) -> Split:
        return self.prepared.split

    @property
    def formulation(self) -> Formulation:
        def build() -> Formulation:
            held_out = self.held_out if self.settings.has_hidden_layers else None
            return Formulation.of(self.split.design, self.settings, held_out)

        return self.scheduler.cached(self._key_for_any_start("formulation", "fit"), build)

    def _known_fits(self) -> Iterator[Fit]:
        """Those of this scene, and then those of the one before."""
        entries = *self.scheduler.used.values(), *self.scheduler.previous.values()
        return (entry.value for entry in entries if isinstance(entry.value, Fit))

    def put_off_the_optimum(self) -> None:
        """After a move of λ on a large table, the first steps need not wait for it."""
        if not (self.is_slow and self.settings.view == "descent") or self.settings.entrants:
            return
        key = self._key_for_any_start("fit", "fit")
        fits = map(self.formulation.provisional, self._known_fits())
        if key not in CACHE.entries and (fit := next(filter(None, fits), None)):
            self.supply("fit", "fit", fit)

    @property
    def fit(self) -> Fit:
        def solve() -> Fit:
            return self.formulation.solved(next(self._known_fits(), None))

        fit = self.scheduler.cached(self._key_for_any_start("fit", "fit"), solve)
        if not (fit.curve and self.settings.start):
            return fit
        key = self._key_for_any_start(("fit", self.settings.start), "fit")
        return self.scheduler.cached(key, partial(fit.preferring_start, self.settings))

    @property
    def exact(self) -> Report:
        """The results of the fit. They are shared, so they must not be changed."""
        return self.cached("report", "fit", lambda: report(self.fit, held_out=self.held_out))

    @property
    def at_the_end(self) -> Report:
        """The same, of the point where the run ended."""

        def build() -> Report:
            result = report(self.fit, self.descent, self.held_out)
            if not self.fit.network:
                return result
            baseline = self.cached(
                "baseline", "design", partial(linear_baseline, self.split.design)
            )
            return beside_the_baseline(result, self.fit, self.descent, baseline, self.held_out)

        return self.cached("run's report", "run", build)

    @property
    def has_network(self) -> bool:
        """Whether it fits a table, with hidden layers."""
        return self.has_table and self.fit.network is not None

    @property
    def predicting_run(self) -> Descent | None:
        """The run whose end makes the predictions, for a model that has no best fit."""
        return self.runnable.descent if self.fit.network else None

    @property
    def loss_settings(self) -> dict[str, Any]:
        return own_settings(self.fit.problem.loss)

    @property
    def objection(self) -> str | None:
        """Why the chosen solver cannot run here."""
        if self.settings.solver == "exact" and not self.has_table:
            return "A surface has no exact solution."
        if self.settings.solver == "exact" and self.fit.network:
            return "A network with hidden layers has no exact solution."
        if self.settings.solver == "exact":
            return "The exact solution takes no steps; it is the green star, and is under Results."
        solver = ENTRANTS.get(self.settings.solver)
        return solver.objection(self.subject.problem) if solver else None

    @property
    def runnable(self) -> "Experiment":
        """With gradient descent in place of a solver that cannot run."""
        return self.but(solver="gd") if self.objection else self

    @property
    def descent(self) -> Descent:
        start = partial(Descent.growing, self.subject, self.settings)
        return self.grow("descent", "run", start, _FIRST_STEPS)

    @property
    def reference(self) -> Reference:
        """The fit to show: the subject's reference or, where there is none, the end of the run."""
        if self.subject.reference.exists:
            return self.subject.reference
        return self.runnable.descent.as_reference

    @property
    def reference_phase(self) -> Phase:
        """The phase at which to cache what is made from the reference."""
        return "fit" if self.subject.reference.exists else "run"


def surface_of(settings: Settings, pin: Pin) -> Surface:
    name = settings.surface, settings.formula, settings.reach
    return pin.get(None, name, lambda: Surface.of(settings))


def public_experiment(settings: Settings) -> Experiment:
    """On a surface, a sample or a class table, for no visitor in particular."""
    if settings.surface:
        return Experiment(surface_of(settings, Pin()), settings)
    table, version = public_table(settings)
    build = partial(Prepared.of, table, settings, version)
    return Experiment(Pin().get(table, settings.key("design"), build), settings)
