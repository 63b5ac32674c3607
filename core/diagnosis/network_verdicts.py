"""The verdict on a network's run. A cause is tested by running its remedy, which takes a while."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

from core import progress
from core.diagnosis.early_stopping import stop_at
from core.diagnosis.network_causes import STILL_FALLING, STILL_IMPROVING, Cause, Causes
from core.diagnosis.on_networks import NetworkOutcome
from core.diagnosis.verdict import Kind, Remedy, Verdict
from core.errors import InputError
from core.fitting.descent import Descent, tuned_rate
from core.fitting.fit import Fit
from core.progress import Growing
from core.settings import Settings
from core.wording import figure

Verdicts = tuple[Verdict, Verdict]  # once the run has been seen to end, and before that
_WORK_OF_A_TRIAL, _WORK_OF_A_STEP = 8e9, 200_000  # multiplications; the second is Python's own time
_MOST_TRIALS = 12
_MORE_HELP = 0.85  # times the loss that a likelier remedy leaves
_OVERFITS, _NOTICEABLE = 1.1, 0.03  # times the least held-out cost; a share of a constant's


def _both(
    kind: Kind, headline: str, forecast: str, reason: str, *remedies: Remedy | None
) -> Verdicts:
    verdict = Verdict(kind, headline, reason, *remedies)
    return verdict, replace(verdict, headline=forecast)


def _trial(outcome: NetworkOutcome, settings: Settings) -> Growing[NetworkOutcome | None]:
    """It is cut short where it would take more than a second or two."""
    try:
        fit = Fit.of(outcome.problem.design, settings, outcome.problem.held_rows)
    except InputError:  # a wider network may be past the limit
        return None
    network = fit.network
    assert network
    share = (outcome.run.solver.batch_size or network.rows) / network.rows
    affordable = int(_WORK_OF_A_TRIAL / (share * network.work + _WORK_OF_A_STEP))
    run = Descent.growing(fit, replace(settings, steps=min(settings.steps, max(affordable, 1))))
    return NetworkOutcome((yield from progress.pausing(run, None)), network)


def _is_as_usual(settings: Settings) -> bool:
    usual = Settings(solver="adam")
    names = ("hidden", "activation", "init", "start", "strength", "standardize", "solver")
    is_unchanged = all(getattr(settings, name) == getattr(usual, name) for name in names)
    return is_unchanged and not settings.is_tuned_by_hand


def _overfitting(outcome: NetworkOutcome) -> Verdicts | None:
    held, trace = outcome.held, outcome.run.trace
    if not held or not held.has_risen(_OVERFITS):
        return None
    step, least, last = int(held.steps[held.best]), held.costs[held.best], held.costs[-1]
    has_gained = trace.costs[-1] < trace.costs[trace.steps == step][0]
    if not (step and has_gained and last - least > _NOTICEABLE * outcome.problem.constant_cost):
        return None
    reason = (
        f"the cost goes on falling, but that of the held-out rows rises from {figure(least)} to "
        f"{figure(last)}"
    )
    headlines = f"Overfitting since step {step:,}", f"Will overfit from step {step:,}"
    return _both(
        "stopped", *headlines, reason, stop_at(step, outcome.run)._replace(label="Stop there")
    )


def _with_no_cause(outcome: NetworkOutcome, causes: Causes) -> Verdicts:
    trace, score = outcome.run.trace, outcome.score()
    if dead := causes.about_dead_units():
        score += f"; {dead}"
    if outcome.has_found_no_pattern:
        reason = f"its loss is no lower than that of one guess for all rows, and {score}"
        return _both("stopped", "Found no pattern", "Will find no pattern", reason)
    if overfitting := _overfitting(outcome):
        return overfitting
    if outcome.recent_fall > STILL_FALLING and not outcome.fits_well:
        reason = f"{outcome.after}, {score}, and the cost is still falling"
        return _both("crawling", *STILL_IMPROVING, reason)
    reason = f"{outcome.after}, {score}"
    if trace.ending == "no gain":
        reason += f". Going on to step {trace.tried or trace.length:,} did not help those rows"
    return _both("converged", "Trained", "Will learn", reason)


def _of_a_cause(cause: Cause, remedy: Remedy | None = None, gain: str = "") -> Verdicts:
    many = None
    if remedy and "seed" in remedy.changes:
        many = Remedy("Try many starts", {"many_starts": True})
    return _both(cause.kind, cause.headline, cause.forecast, cause.seen + gain, remedy, many)


def _tested(
    outcome: NetworkOutcome, settings: Settings, causes: list[Cause]
) -> Generator[Any, None, Verdicts | None]:
    """The first cause that is evident, or whose remedy at least halves the loss. Failing that, the
    one whose remedy helps most."""
    tried: list[dict[str, Any]] = []
    found, least = None, outcome.unexplained
    for cause in causes:
        for remedy in cause.remedies:
            if remedy.changes in tried or len(tried) == _MOST_TRIALS:
                continue
            tried.append(remedy.changes)
            after = yield from _trial(outcome, replace(settings, **remedy.changes))
            if after and after.clearly_beats(outcome) and after.unexplained < _MORE_HELP * least:
                found = _of_a_cause(cause, remedy, f". With the remedy, {after.score()}")
                least = after.unexplained
            if least < outcome.unexplained / 2:
                return found
        if cause.is_evident:
            return found or _of_a_cause(cause)
    return found


def network_verdicts(
    fit: Fit, settings: Settings, run: Descent, tries: bool = True
) -> Growing[Verdicts]:
    """Unless it `tries` remedies, it names only what is evident, and offers none."""
    assert fit.network
    cost = f"the cost is {figure(run.trace.costs[-1], 4)} after {run.trace.length:,} steps"
    if run.is_running:
        return _both("running", "Still running", "Still running", cost)
    meanwhile = _both("running", "Checking the result", "Checking the result", cost)
    if progress.is_due():
        yield meanwhile
    outcome = NetworkOutcome(run, fit.network)
    causes = Causes(outcome, settings, tuned_rate(fit, settings))
    suspects = []
    if breakdown := causes.breakdown():
        suspects = [breakdown]
    elif not (outcome.fits_well or (_is_as_usual(settings) and run.trace.ending == "no gain")):
        suspects = list(causes.likeliest_first())
    if not tries:
        suspects = [cause._replace(remedies=[]) for cause in suspects]
    found = yield from progress.pausing(_tested(outcome, settings, suspects), meanwhile)
    return found or _with_no_cause(outcome, causes)
