"""The verdict on a curve's run, with a remedy that has been seen to reach the best found."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from core.curves.flaws import Flaw
from core.curves.problem import CurveProblem
from core.diagnosis import on_curves
from core.diagnosis.on_curves import CLOSE, NEAR_BEST, CurveOutcome, is_at_best
from core.diagnosis.outcome import BEST, RUNNING, UNFINISHED
from core.diagnosis.remedies import Cached
from core.diagnosis.verdict import Remedy, Verdict, allow_steps, set_rate
from core.fitting.descent import Descent, tuned_rate
from core.fitting.fit import Fit
from core.settings import Settings
from core.settings.fields import TUNING
from core.wording import round_down

_IN_ANOTHER_VALLEY = (on_curves.LOCAL, on_curves.TOWARDS_LOCAL)
_LOST = (*_IN_ANOTHER_VALLEY, on_curves.PLATEAU, on_curves.SADDLE, on_curves.RUNNING_OFF)
_MOST_WORK, _FEWEST_STEPS, _MOST_STEPS = 5e7, 30, 2000  # of a trial


def arrives(fit: Fit, settings: Settings) -> bool:
    """A trial is cut short where it would hold up the picture, and then has failed."""
    most = max(int(_MOST_WORK / fit.problem.work), _FEWEST_STEPS)
    if settings.standardize != fit.is_standardized:
        fit = Fit.of(fit.design, settings)
    run = Descent.of(fit, replace(settings, steps=min(settings.steps, most, _MOST_STEPS)))
    never_settles = run.solver.is_noisy or fit.reference.status == "stopped"
    return is_at_best(run, CLOSE) if never_settles else is_at_best(run)


def _other_rates(outcome: CurveOutcome, fit: Fit, settings: Settings) -> Iterator[float]:
    rate = outcome.run.rate or 0
    if settings.learning_rate and (usual := tuned_rate(fit, settings)) != rate:
        yield usual
    if outcome.ending != UNFINISHED:
        yield round_down(rate / 5, 1)


def _candidates(outcome: CurveOutcome, fit: Fit, settings: Settings) -> Iterator[Remedy]:
    """The likeliest first."""
    run, untuned = outcome.run, dict.fromkeys(TUNING)
    nearby = Remedy("Start near the best found", {"start": None, "random_start": False})
    damped = Remedy("Switch to Levenberg–Marquardt", {"solver": "lm"} | untuned)
    is_start_at_fault = outcome.ending in _LOST or len(run.trace.tail) == 1
    has_own_start = settings.start or settings.random_start
    if has_own_start and is_start_at_fault:
        yield nearby
    if run.rate and not settings.standardize:
        yield Remedy("Scale the parameters", {"standardize": True} | untuned)
    if run.rate and not is_start_at_fault:
        for rate in _other_rates(outcome, fit, settings):
            yield set_rate(rate)
    if outcome.ending == UNFINISHED and settings.steps < Settings.steps:
        yield allow_steps(Settings.steps)
    if settings.solver != "lm":
        yield damped
    if has_own_start:
        yield nearby
        yield Remedy(f"{nearby.label}, with Levenberg–Marquardt", nearby.changes | damped.changes)
    yield Remedy("Start at the best found", {"start": tuple(outcome.problem.best.tolist())})


def _tried(outcome: CurveOutcome, fit: Fit, settings: Settings, cached: Cached) -> Remedy | None:
    for remedy in _candidates(outcome, fit, settings):
        after = replace(settings, **remedy.changes)
        if cached(("arrives", after.key("run")), partial(arrives, fit, after)):
            return remedy
    return None


def _of_a_flaw(problem: CurveProblem, flaw: Flaw, cached: Cached | None) -> Verdict:
    cure = problem.cure if cached else None
    remedy = cure and Remedy(cure.label(problem.formula), {"formula": cure.text(problem.formula)})
    return Verdict("no optimum", flaw.headline, flaw.reason, remedy)


def curve_verdicts(
    outcome: CurveOutcome, fit: Fit, settings: Settings, cached: Cached | None
) -> tuple[Verdict, Verdict]:
    """Without `cached` nothing is tried, and so nothing is offered."""
    ending, remedy, many = outcome.ending, None, None
    if ending in (BEST, NEAR_BEST) and (flaw := outcome.problem.flaw):
        verdict = _of_a_flaw(outcome.problem, flaw, cached)
        return verdict, verdict
    if cached and ending not in (BEST, NEAR_BEST, RUNNING):
        remedy = _tried(outcome, fit, settings, cached)
    if cached and ending == BEST and outcome.beats_the_search:
        remedy = Remedy("Take this as the best found", {"start": tuple(outcome.end.tolist())})
    if ending in _IN_ANOTHER_VALLEY and not settings.entrants:
        many = Remedy("Try many starts", {"many_starts": True})
    verdict = Verdict(ending.kind, ending.afterwards, outcome.reason(), remedy, many)
    return verdict, replace(verdict, headline=ending.beforehand)
