"""A table and settings, with everything that follows from them computed on demand and kept."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from uuid import uuid4

from core.design.dataset import Dataset
from core.design.design import Basis, Design
from core.fitting.descent import Descent
from core.fitting.fit import Fit, Split
from core.fitting.loss_settings import own_settings
from core.objective.models import MODELS, Model
from core.settings import Phase, Settings
from core.solvers import ENTRANTS
from data.preparing.prepare import prepare
from data.samples import with_sample_columns
from data.table import Table
from ui.compute.cache import Cache

T = TypeVar("T")
_MEGABYTE = 2**20


@dataclass(frozen=True, eq=False)
class Prepared:
    """One design, and the cache of what was computed from it. They are let go together."""

    unedited: Dataset
    split: Split
    cache: Cache
    source: object = None  # tells one upload, or one version of a class table, from the next
    identity: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def of(cls, table: Table, settings: Settings, source: object = None) -> "Prepared":
        unedited = prepare(table, replace(with_sample_columns(settings), edits=()))
        split = Split.of(unedited.edited(settings.edits), settings)
        parameters = len(split.design.names) * max(len(unedited.classes), 1)
        room = 12 * _MEGABYTE + 30_000 * parameters + 100 * parameters**2
        return cls(unedited, split, Cache(room, (Design, Basis, Dataset, Split, Fit)), source)


@dataclass(frozen=True, eq=False)
class Experiment:
    prepared: Prepared
    settings: Settings

    def but(self, **changes: Any) -> "Experiment":
        """With other settings for the fit, the run or the view."""
        return Experiment(self.prepared, replace(self.settings, **changes))

    def keep(self, name: Hashable, phase: Phase, build: Callable[[], T]) -> T:
        """`name` must hold whatever `build` reads beyond the settings up to `phase`."""
        return self.prepared.cache.get((name, self.settings.key(phase)), build)

    @property
    def model(self) -> Model:
        return MODELS[self.settings.model]

    @property
    def split(self) -> Split:
        return self.prepared.split

    @property
    def fit(self) -> Fit:
        return self.keep("fit", "fit", lambda: Fit.of(self.split.design, self.settings))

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
        return self.keep("descent", "run", lambda: Descent.of(self.fit, self.settings))
