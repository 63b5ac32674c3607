"""Remedies are run before they are offered."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import NamedTuple, Protocol, TypeVar

from core.diagnosis.verdict import Remedy
from core.fitting.descent import Descent
from core.fitting.fit import Fit
from core.fitting.rates import frame_within_one_percent
from core.settings import Settings

T = TypeVar("T")
_MOST_WORK = 2e8  # multiplications; a larger trial would hold up the picture


class Cached(Protocol):
    """Keeps what follows from one fit, so that it is not found again for each run on it."""

    def __call__(self, name: Hashable, build: Callable[[], T], /) -> T: ...


def uncached(name: Hashable, build: Callable[[], T]) -> T:
    return build()


class Trial(NamedTuple):
    has_arrived: bool
    steps: int
    gap: float

    @classmethod
    def of(cls, run: Descent) -> "Trial":
        trace = run.trace
        is_near = run.solver.is_noisy and frame_within_one_percent(run) is not None
        gap = float("inf") if trace.status == "diverged" else trace.costs[-1] - run.reference.cost
        return cls(trace.status == "converged" or is_near, trace.length, gap)


def first_that_works(
    fit: Fit, settings: Settings, run: Descent, remedies: Iterable[Remedy], cached: Cached
) -> Remedy | None:
    """The first that gets there, or sooner if the run did; failing that, the one that gets nearest.

    A remedy too costly to try is taken on the reasoning that proposed it.
    """
    before, nearest = Trial.of(run), None
    least_gap = before.gap / 2
    for remedy in remedies:
        after = try_out(fit, replace(settings, **remedy.changes), cached)
        if after is None:
            return remedy
        if run.trace.status == "converged":
            if after.has_arrived and after.steps < before.steps:
                return remedy
        elif after.has_arrived and (after.gap < before.gap or not before.has_arrived):
            return remedy
        elif after.gap < least_gap:
            nearest, least_gap = remedy, after.gap
    return nearest


def try_out(fit: Fit, settings: Settings, cached: Cached = uncached) -> Trial | None:
    """None if the run is too costly to try."""
    problem = fit.problem
    work = (problem.rows_read or min(problem.size, problem.rows)) * problem.size * settings.steps
    if settings.steps > Settings.steps or work > _MOST_WORK:
        return None

    def outcome() -> Trial:
        is_same = settings.standardize == fit.is_standardized
        return Trial.of(Descent.of(fit if is_same else Fit.of(fit.design, settings), settings))

    return cached(settings.key("run"), outcome)
