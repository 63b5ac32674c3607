"""From settings to a solver and its runs, on a table and on a surface alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from core import progress
from core.errors import InputError
from core.fitting.fit import Fit
from core.memory import BUDGET
from core.networks.problem import NetworkProblem
from core.numerics.arrays import Matrix, Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Limit, Objective
from core.objective.reference import Reference
from core.progress import Growing
from core.settings import Settings
from core.settings.fields import PERIODIC_SCHEDULES
from core.solvers import ENTRANTS, driver
from core.solvers.base import RateSolver, Solver
from core.solvers.driver import Stopping, Trace
from core.solvers.patience import Patience
from core.wording import round_down

_DEFAULT_DECAY = 0.01
_DECAY_ON_BATCHES = 0.001  # of a network
_OF_A_SCHEDULE = ("schedule", "decay", "period")


class Subject(Protocol):
    """An objective with what its runs need. A `Fit` is one, and so is a `Surface`."""

    @property
    def problem(self) -> Objective: ...
    @property
    def reference(self) -> Reference: ...
    @property
    def curvatures(self) -> Curvatures: ...
    def starts(self, settings: Settings) -> Matrix: ...


def choose_solver(subject: Subject, settings: Settings) -> Solver:
    """Tuned to the cost, except where the user has said otherwise."""
    kind = ENTRANTS[settings.solver]
    if objection := kind.objection(subject.problem):
        raise InputError(objection)
    configured = partial(kind.configured, subject.problem, subject.curvatures)
    chosen = {name: own for name in kind.settings if (own := getattr(settings, name)) is not None}
    solver = configured({name: own for name, own in chosen.items() if name not in _OF_A_SCHEDULE})
    if subject.problem.usual_batch and isinstance(solver, RateSolver):
        solver = _on_batches(solver, subject.problem, settings)
    if settings.schedule == "search" and solver.searching():  # it does not begin at the user's rate
        return configured({}).searching() or solver
    if not isinstance(solver, RateSolver):
        return solver
    return _scheduled(solver, settings) if "schedule" in kind.settings else solver


def _on_batches(solver: RateSolver, problem: Objective, settings: Settings) -> RateSolver:
    """The rate falls slowly if batches make the steps noisy, and otherwise not at all."""
    if solver.takes_batches:
        size = min(settings.batch_size or problem.usual_batch, problem.rows)
        solver = replace(solver, batch_size=size, seed=settings.seed)
    return replace(solver, decay=_DECAY_ON_BATCHES if 0 < solver.batch_size < problem.rows else 0.0)


def _scheduled(solver: RateSolver, settings: Settings) -> RateSolver:
    """With no schedule chosen, the rate decays only if the method was tuned to."""
    if settings.schedule in PERIODIC_SCHEDULES:
        usual = settings.steps if settings.schedule == "cosine" else max(settings.steps // 10, 1)
        return replace(
            solver, decay=0.0, schedule=settings.schedule, period=settings.period or usual
        )
    if settings.schedule == "constant" or not (settings.schedule == "decay" or solver.decay):
        return replace(solver, decay=0.0)
    usual_decay = solver.decay or _DEFAULT_DECAY
    return replace(solver, decay=usual_decay if settings.decay is None else settings.decay)


@dataclass(frozen=True, eq=False)
class Descent:
    problem: Objective
    reference: Reference
    solver: Solver
    stopping: Stopping
    trace: Trace

    @classmethod
    def of(cls, subject: Subject, settings: Settings, every_step: bool = False) -> "Descent":
        return progress.finish(cls.growing(subject, settings, every_step))

    @classmethod
    def growing(
        cls,
        subject: Subject,
        settings: Settings,
        every_step: bool = False,
        start: Vector | None = None,
    ) -> Growing["Descent"]:
        solver = choose_solver(subject, settings)
        start = subject.starts(settings)[0] if start is None else start
        stopping = _stopping(subject, solver, settings)
        patience = _patience(subject, settings)
        gives_up = patience.has_run_out if patience else None
        run = driver.run(subject.problem, solver, start, stopping, every_step, gives_up)
        if patience:
            run = progress.mapped(run, patience.wound_back)
        return progress.mapped(run, partial(_descent, subject, solver, stopping))

    @staticmethod
    def at_rates(
        subject: Subject, settings: Settings, rates: Sequence[float]
    ) -> Growing[list["Descent"]]:
        return _together(subject, settings, subject.starts(settings)[[0] * len(rates)], rates)

    @staticmethod
    def at_strengths(fits: Sequence[Fit], settings: Settings) -> "list[Descent] | None":
        """One stack, for linear fits that differ only in a λ above zero. None if the solver
        has no rate, or is tuned to each fit in more than that."""
        solvers = [choose_solver(fit, settings) for fit in fits]
        rated = [solver for solver in solvers if isinstance(solver, RateSolver)]
        if len({replace(solver, learning_rate=0.0) for solver in rated}) != 1:
            return None
        stoppings = [_stopping(fit, solvers[0], settings) for fit in fits]
        strengths: Any = np.array([[fit.problem.penalty.strength] for fit in fits])
        runs = driver.run_together(
            fits[0].problem.at_strength(strengths),
            replace(rated[0], learning_rate=np.array([[solver.rate] for solver in rated])),
            np.vstack([fit.starts(settings) for fit in fits]),
            stoppings[0],
            every_step=False,
            members=[(fit.problem, own) for fit, own in zip(fits, stoppings, strict=True)],
        )
        return list(map(_descent, fits, solvers, stoppings, progress.finish(runs)))

    @classmethod
    def from_every_start(
        cls, subject: Subject, settings: Settings, starts: Matrix | None = None
    ) -> Growing[list["Descent"]]:
        starts = subject.starts(settings) if starts is None else starts
        if (rate := choose_solver(subject, settings).rate) is not None:
            return (yield from _together(subject, settings, starts, [rate] * len(starts)))
        runs: list[Descent] = []
        for start in starts:
            run = cls.growing(subject, settings, start=start)
            so_far = yield from progress.mapped(run, lambda latest: [*runs, latest])
            runs.append(so_far[-1])
        return runs

    def coefficients(self, frames: slice | int = -1) -> Vector:
        """They are in the user's units and, for softmax, centred as the optimum is."""
        return self.problem.to_user(self.problem.centred(self.trace.thetas[frames]))

    @property
    def as_reference(self) -> Reference:
        """A substitute where there is none: the run's last point or, if it diverged, its start."""
        frame = 0 if self.trace.status == "diverged" else -1
        theta, cost = self.problem.centred(self.trace.thetas[frame]), float(self.trace.costs[frame])
        return Reference("none", theta, self.coefficients(frame), cost, self.reference.status)

    @property
    def is_running(self) -> bool:
        return self.trace.status == "running"

    @property
    def rate(self) -> float | None:
        return self.solver.rate

    @property
    def limit(self) -> Limit | None:
        return self.solver.limit(self.problem)


def _descent(subject: Subject, solver: Solver, stopping: Stopping, trace: Trace) -> Descent:
    """Past an exact limit, a cost above the starting one will only rise further."""
    limit = solver.limit(subject.problem)
    is_past = limit and limit.is_exact and (solver.rate or 0) > limit.rate
    if is_past and trace.status == "stopped" and trace.costs[-1] > trace.costs[0]:
        trace = replace(trace, status="diverged")
    # A design reserves room for a run of its own terms, which is far less than a network's.
    size = (
        trace.thetas.nbytes + trace.tail.nbytes
        if isinstance(subject.problem, NetworkProblem)
        else 0
    )
    return BUDGET.made(
        size, partial(Descent, subject.problem, subject.reference, solver, stopping, trace)
    )


def _together(
    subject: Subject, settings: Settings, starts: Matrix, rates: Sequence[float]
) -> Growing[list[Descent]]:
    solver = choose_solver(subject, settings)
    assert isinstance(solver, RateSolver)
    stopping = _stopping(subject, solver, settings)
    stacked = replace(solver, learning_rate=np.array(rates)[:, None])
    return progress.mapped(
        driver.run_together(subject.problem, stacked, starts, stopping, every_step=False),
        lambda traces: [
            _descent(subject, replace(solver, learning_rate=rate), stopping, trace)
            for rate, trace in zip(rates, traces, strict=True)
        ],
    )


def _patience(subject: Subject, settings: Settings) -> Patience | None:
    if not (settings.early_stopping and isinstance(subject, Fit) and subject.network):
        return None
    held_out = subject.network.held_out
    return Patience(held_out.mean_loss, subject.network.cost_scale) if held_out else None


def _stopping(subject: Subject, solver: Solver, settings: Settings) -> Stopping:
    reference = subject.reference
    if reference.is_certain:
        least, optimum = (reference.cost, reference.theta) if reference.exists else (np.inf, None)
        return Stopping(settings.steps, settings.min_change, reference.exists, least, optimum)
    if reference.kind == "earlier":  # the run will begin again, so it need not watch for its end
        return Stopping(settings.steps, settings.min_change, least_cost=-np.inf)
    # A line search that no longer changes the cost at all would try the same steps for ever.
    usual = driver.ANY_CHANGE if solver.searches else None
    # A network's gradient can vanish where it has learnt nothing, so that is no sign of arrival.
    least = -np.inf if isinstance(subject.problem, NetworkProblem) else np.inf
    return Stopping(settings.steps, settings.min_change or usual, least_cost=least)


def tuned_rate(subject: Subject, settings: Settings) -> float:
    return choose_solver(subject, replace(settings, learning_rate=None)).rate or 0.0


def best_rate(subject: Subject, settings: Settings) -> float:
    """The fastest where that is known, and otherwise the tuned rate."""
    solver = choose_solver(subject, settings)
    fastest = solver.fastest_rate(subject.problem, subject.curvatures)
    limit = solver.limit(subject.problem)
    if not (fastest and limit):
        return tuned_rate(subject, settings)
    # Near the edge the zigzag takes as long to die as the crawl: stay clearly below.
    return round_down(min(fastest, 0.9 * limit.rate), 3)
