"""The stops of the learning-rate slider, and how a run fares at each."""

from dataclasses import dataclass, replace

import numpy as np

from core.fitting.descent import Descent, best_rate, choose_solver, tuned_rate
from core.fitting.fit import Fit
from core.settings import Settings
from core.solvers import ENTRANTS
from core.solvers.base import RateSolver

_MOST_SWEEP_WORK = 3e7  # parameters² × steps: about a second for all the stops
_MOST_MAP_WORK = 3e8  # rows × scores × steps × rates


def round_stops(low: float, high: float, count: int, *special: float) -> list[float]:
    """Evenly spread on a log scale, at two digits, with the special values among them."""
    stops = {float(f"{stop:.2g}") for stop in np.geomspace(low, high, count)}
    return sorted(stops | set(special))


def rate_stops(fit: Fit, settings: Settings) -> list[float]:
    solver = choose_solver(fit, settings)
    assert isinstance(solver, RateSolver)
    tuned, limit = tuned_rate(fit, settings), solver.limit(fit.problem)
    edge = limit.rate if limit else 30 * tuned
    # Past a bound that is merely safe there is more to explore.
    beyond = 60 if fit.problem.loss.has_bounded_slope else 3
    return round_stops(
        min(tuned / 30, edge / 300), edge * beyond, 96, tuned, best_rate(fit, settings)
    )


def can_sweep(fit: Fit, settings: Settings) -> bool:
    """Whether every stop can be solved ahead of the hand that drags the slider."""
    size, batch = (
        max(fit.problem.size, 25),
        settings.batch_size * hasattr(ENTRANTS[settings.solver], "batch_size"),
    )
    work = size * (size + 2 * batch) * settings.steps
    return fit.problem.loss.is_quadratic and work <= _MOST_SWEEP_WORK


@dataclass(frozen=True, eq=False)
class RateMap:
    rates: list[float]
    steps: list[int | None]  # None where the run did not arrive within the budget
    diverged: list[bool]
    budget: int
    within_one_percent: bool  # what arriving means for a noisy method

    @classmethod
    def of(cls, fit: Fit, settings: Settings) -> "RateMap":
        rates, budget = rate_stops(fit, settings), settings.steps
        if not can_sweep(fit, settings):
            rates = sorted({*rates[::4], best_rate(fit, settings)})
            problem = fit.problem
            work = len(rates) * problem.rows_read * max(problem.loss.outputs * 4, problem.size // 8)
            budget = min(budget, max(int(_MOST_MAP_WORK / work), 100))
        runs = Descent.at_rates(fit, replace(settings, steps=budget, min_change=None), rates)
        diverged = [run.trace.status == "diverged" for run in runs]
        return cls(rates, [arrival(run) for run in runs], diverged, budget, runs[0].solver.is_noisy)

    @property
    def best(self) -> tuple[float, int] | None:
        arrived = [
            (s, rate) for rate, s in zip(self.rates, self.steps, strict=True) if s is not None
        ]
        return min(arrived)[::-1] if arrived else None


def frame_within_one_percent(run: Descent) -> int | None:
    """The recorded iterate from which the cost stays within 1% of the least."""
    least = run.fit.optimum.cost
    near = run.trace.costs <= 1.01 * least + 1e-12 * run.fit.problem.target_scale**2
    if not run.fit.optimum.exists or not near[-1]:
        return None
    return int(np.flatnonzero(~near)[-1]) + 1 if not near.all() else 0


def arrival(run: Descent) -> int | None:
    if not run.solver.is_noisy:
        return run.trace.length if run.trace.status == "converged" else None
    frame = frame_within_one_percent(run)
    return None if frame is None else int(run.trace.steps[frame])
