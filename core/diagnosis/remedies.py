"""Remedies are run before they are offered."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from core.fitting.descent import Descent
from core.fitting.fit import Fit
from core.fitting.rates import frame_within_one_percent
from core.settings import Settings

_MOST_WORK = 2e8  # multiplications; a larger trial would hold up the picture


class Remedy(NamedTuple):
    label: str
    changes: dict[str, Any]  # to Settings
    # Where the changes depend on settings that may move before the click, what the click does.
    action: tuple[str, ...] = ()


class _Outcome(NamedTuple):
    has_arrived: bool
    steps: int
    gap: float

    @classmethod
    def of(cls, run: Descent) -> "_Outcome":
        trace = run.trace
        is_near = run.solver.is_noisy and frame_within_one_percent(run) is not None
        gap = float("inf") if trace.status == "diverged" else trace.costs[-1] - run.fit.optimum.cost
        return cls(trace.status == "converged" or is_near, trace.length, gap)


def first_that_works(run: Descent, settings: Settings, remedies: Iterable[Remedy]) -> Remedy | None:
    """The first that gets there, or sooner if the run did; failing that, the one that gets nearest.

    A remedy too costly to try is taken on the reasoning that proposed it.
    """
    before, nearest = _Outcome.of(run), None
    least_gap = before.gap / 2
    for remedy in remedies:
        after = _try(run.fit, replace(settings, **remedy.changes))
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


def arrives(fit: Fit, settings: Settings) -> bool | None:
    """None if the run is too costly to try."""
    outcome = _try(fit, settings)
    return None if outcome is None else outcome.has_arrived


def _try(fit: Fit, settings: Settings) -> _Outcome | None:
    problem = fit.problem
    if (
        settings.steps > Settings.steps
        or problem.rows_read * problem.size * settings.steps > _MOST_WORK
    ):
        return None

    def outcome() -> _Outcome:
        is_same = settings.standardize == problem.basis.is_standardized
        return _Outcome.of(Descent.of(fit if is_same else Fit.of(fit.design, settings), settings))

    return fit.once(settings.key("run"), outcome)
