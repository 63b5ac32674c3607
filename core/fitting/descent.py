"""From a fit and settings to a solver, a start and a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core import progress
from core.errors import InputError
from core.exact.optimum import Optimum
from core.fitting.fit import Fit
from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.problem import Problem
from core.progress import Growing
from core.settings import FIELDS, Settings
from core.solvers import ENTRANTS, driver
from core.solvers.base import Limit, RateSolver, Solver, options_of
from core.solvers.driver import Stopping, Trace
from core.solvers.stochastic import Stochastic
from core.wording import round_down

_DEFAULT_DECAY = 0.01
_LONGEST_WALK = 50  # steps at a rate of 1


def choose_solver(fit: Fit, settings: Settings) -> Solver:
    return tuned_solver(fit.problem, fit.curvatures, settings)


def tuned_solver(problem: Problem, curvatures: Curvatures, settings: Settings) -> Solver:
    """Tuned to the cost, except where the user has said otherwise."""
    kind = ENTRANTS[settings.solver]
    if objection := kind.objection(problem):
        raise InputError(objection)
    solver: Solver
    if kind is Stochastic:
        solver = Stochastic.tuned(curvatures, settings.batch_size, problem.steepest_row)
    else:
        solver = kind.tuned(curvatures)

    # A solver's field takes the setting of the same name.
    wanted = {
        name: getattr(settings, name) for name in options_of(kind) - {"decay"} if name in FIELDS
    }
    if isinstance(solver, RateSolver):
        if settings.schedule == "search" and (searching := solver.searching()):
            return searching
        if settings.schedule == "constant":
            wanted["decay"] = 0.0
        elif settings.schedule == "decay" or solver.decay:
            usual = solver.decay or _DEFAULT_DECAY
            wanted["decay"] = usual if settings.decay is None else settings.decay
    return replace(solver, **{name: value for name, value in wanted.items() if value is not None})


def choose_start(fit: Fit, settings: Settings) -> Vector:
    if settings.start is not None:
        if len(settings.start) != fit.coefficient_count:
            raise InputError(
                f"The start has {len(settings.start)} values, but the model has "
                f"{fit.coefficient_count} coefficients."
            )
        return np.array(settings.start)[fit.places]
    if settings.random_start:
        # Each parameter moves the scores by about as much as they vary, whatever its units.
        typical = np.sqrt(np.tile(np.diag(fit.problem.basis.gram), fit.problem.loss.outputs))
        spread = 1.0 if fit.model.classifies else fit.problem.target_scale
        draws = np.random.default_rng(settings.seed).normal(size=fit.problem.size)
        return np.array([float(f"{value:.3g}") for value in spread * draws / typical])
    return usual_start(fit)


def usual_start(fit: Fit) -> Vector:
    """Zero, unless a loss whose slope is capped would spend the run walking to the data."""
    loss, start = fit.problem.loss, np.zeros(fit.problem.size)
    if loss.has_bounded_slope and not loss.classifies() and fit.design.intercept:
        level = loss.best_constant(fit.dataset.target[:: len(fit.dataset) // 2000 + 1])
        if abs(level[0]) > _LONGEST_WALK * abs(loss.slope(0 * level, level)[0]):
            start[0] = float(f"{level[0]:.12g}")
    return start


@dataclass(frozen=True, eq=False)
class Descent:
    fit: Fit
    solver: Solver
    stopping: Stopping
    trace: Trace

    @classmethod
    def of(cls, fit: Fit, settings: Settings, every_step: bool = False) -> "Descent":
        return progress.finish(cls.growing(fit, settings, every_step))

    @classmethod
    def growing(cls, fit: Fit, settings: Settings, every_step: bool = False) -> Growing["Descent"]:
        solver, stopping = choose_solver(fit, settings), _stopping(fit, settings)
        run = driver.run(fit.problem, solver, choose_start(fit, settings), stopping, every_step)
        return progress.mapped(run, lambda trace: cls(fit, solver, stopping, trace)._settled())

    @classmethod
    def at_rates(
        cls, fit: Fit, settings: Settings, rates: Sequence[float]
    ) -> Growing[list["Descent"]]:
        solver, stopping = choose_solver(fit, settings), _stopping(fit, settings)
        assert isinstance(solver, RateSolver)
        start = choose_start(fit, settings)
        solvers = [replace(solver, learning_rate=rate) for rate in rates]
        return progress.mapped(
            driver.run_rates(fit.problem, solver, start, stopping, np.array(rates)),
            lambda traces: [
                cls(fit, own, stopping, trace)._settled()
                for own, trace in zip(solvers, traces, strict=True)
            ],
        )

    def _settled(self) -> "Descent":
        """Past an exact limit, a cost above the starting one will only rise further."""
        trace, limit = self.trace, self.limit
        past_limit = limit and limit.is_exact and (self.rate or 0) > limit.rate
        if past_limit and trace.status == "stopped" and trace.costs[-1] > trace.costs[0]:
            return replace(self, trace=replace(trace, status="diverged"))
        return self

    def coefficients(self, frames: slice | int = -1) -> Vector:
        """In the user's units and, for softmax, centred as the optimum is."""
        problem = self.fit.problem
        return problem.basis.to_user(problem.centred(self.trace.thetas[frames]))

    @property
    def outcome(self) -> Optimum:
        """To stand in for an optimum where there is none: where it has got to or, if it
        diverged, where it began."""
        frame = 0 if self.trace.status == "diverged" else -1
        theta = self.fit.problem.centred(self.trace.thetas[frame])
        return Optimum(theta, self.coefficients(frame), float(self.trace.costs[frame]), "separable")

    @property
    def is_running(self) -> bool:
        return self.trace.status == "running"

    @property
    def rate(self) -> float | None:
        return rate_of(self.solver)

    @property
    def limit(self) -> Limit | None:
        return self.solver.limit(self.fit.problem) if isinstance(self.solver, RateSolver) else None


def _stopping(fit: Fit, settings: Settings) -> Stopping:
    least = fit.optimum.cost if fit.optimum.exists else np.inf
    return Stopping(settings.steps, settings.min_change, fit.optimum.exists, least)


def rate_of(solver: Solver) -> float | None:
    """The learning rate, if the user has one to choose."""
    if isinstance(solver, RateSolver):
        return float(solver.learning_rate)
    return None


def tuned_rate(fit: Fit, settings: Settings) -> float:
    return rate_of(choose_solver(fit, replace(settings, learning_rate=None))) or 0.0


def best_rate(fit: Fit, settings: Settings) -> float:
    """2 / (L + μ) where that is known to be fastest, and otherwise the tuned rate."""
    solver = choose_solver(fit, settings)
    limit = solver.limit(fit.problem) if isinstance(solver, RateSolver) else None
    if solver.name != "gd" or not limit or not limit.is_exact:
        return tuned_rate(fit, settings)
    # Near the edge the zigzag takes as long to die as the crawl: stay clearly below.
    return round_down(min(fit.curvatures.fastest_rate, 0.9 * limit.rate), 3)
