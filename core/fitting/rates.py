"""The stops of the learning-rate slider, and how a run fares at each."""

import time
from dataclasses import dataclass, replace

import numpy as np

from core import progress
from core.fitting.descent import Descent, Subject, best_rate, choose_solver, tuned_rate
from core.fitting.fit import Fit
from core.networks.problem import NetworkProblem
from core.objective.linear import LinearProblem
from core.progress import Growing
from core.settings import Settings
from core.solvers import ENTRANTS
from core.solvers.stochastic import Stochastic
from core.wording import round_down

NETWORK_STOPS = 26  # Each takes a whole training, and a drag must not outrun them.
_MOST_SWEEP_WORK = 3e7  # parameters² × steps: about a second for all the stops
_MOST_MAP_WORK = 4e11  # a minute or two


def round_stops(low: float, high: float, count: int, *special: float) -> list[float]:
    """Evenly spread on a log scale, at two digits, with the special values among them."""
    stops = {float(f"{stop:.2g}") for stop in np.geomspace(low, high, count).tolist()}
    return sorted(stops | set(special))


def rate_stops(subject: Subject, settings: Settings) -> list[float]:
    solver, problem = choose_solver(subject, settings), subject.problem
    tuned, limit = tuned_rate(subject, settings), solver.limit(problem)
    if isinstance(problem, NetworkProblem):  # far enough to kill or saturate units
        highest = tuned * (1000 if solver.is_adaptive else 100)
        return round_stops(tuned / 100, highest, NETWORK_STOPS, tuned)
    if not isinstance(problem, LinearProblem):
        return round_stops(tuned / 100, 3 * limit.rate if limit else 30 * tuned, 80, tuned)
    edge = limit.rate if limit else 30 * tuned
    # Past a bound that is merely safe there is more to explore.
    beyond = 60 if problem.loss.has_bounded_slope else 3
    special = [tuned, best_rate(subject, settings)]
    if fastest := solver.fastest_rate(problem, subject.curvatures):  # just under the edge
        special.append(round_down(fastest, 3))
    return round_stops(min(tuned / 30, edge / 300), edge * beyond, 96, *special)


def can_sweep(fit: Fit, settings: Settings) -> bool:
    """Whether every stop can be solved ahead of the hand that drags the slider."""
    size = max(fit.problem.size, 25)
    batch = ENTRANTS[settings.solver].batch_size and (settings.batch_size or Stochastic.batch_size)
    work = size * (size + 2 * batch) * settings.steps
    return fit.problem.rows_read == 0 and work <= _MOST_SWEEP_WORK


@dataclass(frozen=True, eq=False)
class RateMap:
    rates: list[float]
    steps: list[int | None]  # None where the run did not arrive within the budget
    diverged: list[bool]
    budget: int
    within_one_percent: bool  # what arriving means for a noisy method
    planned: int  # rates in all; those that are still running are not listed

    @classmethod
    def growing(cls, fit: Fit, settings: Settings) -> Growing["RateMap"]:
        """On a large problem, a few rates far apart get most of the time until they are done."""
        rates, budget, best = rate_stops(fit, settings), settings.steps, best_rate(fit, settings)
        is_noisy, batches = ENTRANTS[settings.solver].is_noisy, [rates]
        if not can_sweep(fit, settings):
            rates = [rate for rate in rates[::4] if rate != best]
            batches = [[best], rates[::4], rates[2::4], rates[1::2]]
            batches = batches if fit.problem.is_large else [[best, *rates]]
            budget = min(budget, max(int(_MOST_MAP_WORK / (len(rates) * fit.problem.work)), 100))
        period = choose_solver(fit, settings).period or None  # it must not follow the budget
        settings = replace(settings, steps=budget, min_change=None, period=period)
        waiting = {i: Descent.at_rates(fit, settings, batch) for i, batch in enumerate(batches)}
        spent, runs = dict.fromkeys(waiting, 0.0), dict[int, list[Descent]]()

        def so_far() -> "RateMap":
            ended = [run for batch in runs.values() for run in batch if not run.is_running]
            ended.sort(key=lambda run: run.rate or 0)
            diverged = [run.trace.status == "diverged" for run in ended]
            tried, steps = [run.rate or 0 for run in ended], list(map(arrival, ended))
            return cls(tried, steps, diverged, budget, is_noisy, sum(map(len, batches)))

        while waiting:
            if progress.is_due():
                yield so_far()
            level, started = min(waiting, key=lambda i: spent[i] * 2**i), time.monotonic()
            runs[level], is_whole = progress.advance(waiting[level], progress.seconds_left())
            spent[level] += time.monotonic() - started
            if is_whole:
                del waiting[level]
        return so_far()

    @property
    def best(self) -> tuple[float, int] | None:
        pairs = zip(self.steps, self.rates, strict=True)
        arrived = [(steps, rate) for steps, rate in pairs if steps is not None]
        return min(arrived)[::-1] if arrived else None


def frame_within_one_percent(run: Descent) -> int | None:
    """The recorded iterate from which the cost stays within 1% of the least."""
    least = run.reference.cost
    near = run.trace.costs <= 1.01 * least + 1e-12 * run.problem.cost_scale
    if not run.reference.exists or not near[-1]:
        return None
    return int(np.flatnonzero(~near)[-1]) + 1 if not near.all() else 0


def arrival(run: Descent) -> int | None:
    if not run.solver.is_noisy:
        return run.trace.length if run.trace.status == "converged" else None
    frame = frame_within_one_percent(run)
    return None if frame is None else int(run.trace.steps[frame])
