"""A table and settings, with everything that follows from them computed on demand and kept."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4
from weakref import WeakKeyDictionary

from core.design.dataset import Dataset
from core.design.design import Basis, Design
from core.design.logarithms import relogged
from core.design.terms import MAX_TERMS
from core.exact.optimum import Optimum
from core.fitting.descent import Descent
from core.fitting.fit import Fit, Posed, Split
from core.fitting.loss_settings import own_settings
from core.memory import BUDGET, MEGABYTE
from core.objective.bound import Bound
from core.objective.models import MODELS, Model
from core.progress import Growing
from core.settings import Phase, Settings
from core.solvers import ENTRANTS
from data.preparing.prepare import prepare
from data.samples import with_sample_columns
from data.table import Table
from ui.compute.cache import Cache
from ui.compute.sitting import Desk, Pace, Sitting
from ui.compute.weighing import weigh

T = TypeVar("T")
_FIRST_STEPS = 0.03  # seconds, on a large problem


@dataclass(frozen=True, eq=False)
class Prepared:
    """One design, and the cache of what was computed from it. They are let go together."""

    unedited: Dataset
    split: Split
    cache: Cache
    source: object = None  # tells one upload, or one version of a class table, from the next
    identity: str = field(default_factory=lambda: uuid4().hex)
    desks: WeakKeyDictionary[Any, Desk] = field(default_factory=WeakKeyDictionary)  # by visitor

    @classmethod
    def of(cls, table: Table, settings: Settings, source: object = None) -> "Prepared":
        unedited = prepare(table, replace(with_sample_columns(settings), edits=()))
        return cls.of_rows(unedited, unedited.edited(settings.edits), settings, source)

    @classmethod
    def of_rows(
        cls, unedited: Dataset, edited: Dataset, settings: Settings, source: object = None
    ) -> "Prepared":
        split = Split.of(edited, settings)
        loss = MODELS[settings.model].loss.for_classes(len(unedited.classes))
        parameters = min(len(split.design.names) * loss.outputs, MAX_TERMS)
        room = 12 * MEGABYTE + 30_000 * parameters + 40 * parameters**2
        cache = Cache(room, partial(weigh, shared=(Design, Basis, Bound, Dataset, Split, Posed)))
        # Besides the cache there are some square matrices, and a few numbers for each row.
        size = room + 60 * parameters**2 + 64 * len(unedited)
        return BUDGET.made(size, lambda: cls(unedited, split, cache, source))

    @property
    def room(self) -> int:
        return self.cache.capacity

    def experiment(
        self, settings: Settings, pace: Pace = "whole", visitor: object = None
    ) -> "Experiment":
        """It takes up the work where the visitor's last scene left it."""
        earlier = self.desks.get(visitor, {}).copy() if visitor else {}
        return Experiment(self, settings, Sitting(self.cache, pace, earlier))


@dataclass(frozen=True, eq=False)
class Experiment:
    prepared: Prepared
    settings: Settings
    sitting: Sitting

    def but(self, **changes: Any) -> "Experiment":
        """With other settings for the fit, the run or the view."""
        return replace(self, settings=replace(self.settings, **changes))

    def keep(self, name: Hashable, phase: Phase, build: Callable[[], T]) -> T:
        """`name` must hold whatever `build` reads beyond the settings up to `phase`. Anything
        that grows must be read inside `build`, or a draft would be kept as final."""
        return self.sitting.keep((name, self.settings.key(phase)), build)

    def without_logarithms(self) -> "Experiment":
        """With the features as they were read. The target stays as it is."""
        whole = self.split.whole
        kept = (whole.target_name,) * whole.target_is_logged
        settings = replace(self.settings, log=kept, start=None, pins=())

        def build() -> Prepared:
            rows = relogged(whole, kept)
            return Prepared.of_rows(rows, rows, settings, self.prepared.source)

        return Experiment(self.keep("as read", "design", build), settings, self.sitting)

    def apart(self) -> "Experiment":
        """It has what this one has computed, but what it is supplied with reaches no one else."""
        return replace(self, sitting=Sitting(Cache(0), earlier=self.sitting.desk))

    def supply(self, name: Hashable, phase: Phase, value: object) -> None:
        """In place of what `keep` or `grow` would compute."""
        self.sitting.desk[name, self.settings.key(phase)] = value

    def grow(
        self, name: Hashable, phase: Phase, start: Callable[[], Growing[T]], first: float = 0.0
    ) -> T:
        """As far as it has got. On a large problem a first answer waits `first` seconds."""
        seconds = first if self.posed.problem.is_large else None
        return self.sitting.grow((name, self.settings.key(phase)), start, seconds)

    def puts_off(self, name: Hashable, phase: Phase) -> bool:
        """Whether to make do, for this scene, without something that would be kept so."""
        key = name, self.settings.key(phase)
        return self.posed.problem.is_large and self.sitting.puts_off(key)

    @property
    def model(self) -> Model:
        return MODELS[self.settings.model]

    @property
    def split(self) -> Split:
        return self.prepared.split

    @property
    def posed(self) -> Posed:
        return self.keep("posed", "fit", lambda: Posed.by(self.split.design, self.settings))

    @property
    def fit(self) -> Fit:
        def solve() -> Fit:
            known = (*self.sitting.desk.values(), *self.sitting.earlier.values())
            return self.posed.solved(next((fit for fit in known if isinstance(fit, Fit)), None))

        return self.keep("fit", "fit", solve)

    @property
    def loss_settings(self) -> dict[str, Any]:
        return own_settings(self.fit.problem.loss)

    @property
    def objection(self) -> str | None:
        """Why the chosen solver cannot run here."""
        if self.settings.solver == "exact":
            return "The exact solution takes no steps; it is the green star, and is under Results."
        solver = ENTRANTS.get(self.settings.solver)
        return solver.objection(self.fit.problem) if solver else None

    @property
    def runnable(self) -> "Experiment":
        """With gradient descent in place of a solver that cannot run."""
        return self.but(solver="gd") if self.objection else self

    @property
    def descent(self) -> Descent:
        start = partial(Descent.growing, self.fit, self.settings)
        return self.grow("descent", "run", start, _FIRST_STEPS)

    @property
    def outcome(self) -> Optimum:
        """The fit to show: the optimum or, where there is none, the end of the run."""
        if self.fit.optimum.exists:
            return self.fit.optimum
        return self.runnable.descent.outcome

    @property
    def outcome_phase(self) -> Phase:
        """For keeping what is made from the outcome."""
        return "fit" if self.fit.optimum.exists else "run"
