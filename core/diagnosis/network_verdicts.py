"""The verdict on a network's run. A cause is tested by running its remedy, which takes a while."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

from core import progress
from core.diagnosis.early_stopping import stop_at
from core.diagnosis.network_causes import (
    IMPROVING,
    Cause,
    Headline,
    about_dead_units,
    breakdown,
    likeliest_first,
)
from core.diagnosis.network_remedies import Remedies
from core.diagnosis.on_networks import NetworkOutcome
from core.diagnosis.verdict import Remedy, Verdict
from core.errors import InputError
from core.fitting.descent import Descent, tuned_rate
from core.fitting.fit import Fit
from core.networks.problem import NetworkProblem
from core.progress import Growing
from core.settings import Settings
from core.wording import count, figure

Verdicts = tuple[Verdict, Verdict]  # once the run has been seen to end, and before that

_RUNNING = Headline("running", "Still running", "Still running")
_CHECKING = Headline("running", "Checking the result", "Checking the result")
_TRAINED = Headline("converged", "Trained", "Will learn")
_UNTESTED = Headline("stopped", "Trained, but not tested", "Will learn, but not be tested")
_HARDLY_TESTED = Headline("stopped", "Trained, but hardly tested", "Will be hard to test")
_NO_PATTERN = Headline("stopped", "Found no clear pattern", "Will find no clear pattern")
_LITTLE = Headline("stopped", "Explains little", "Will explain little")
_WILD_ROW = Headline("stopped", "One row outweighs the rest", "One row outweighs the rest")
_WORK_OF_A_TRIAL, _WORK_OF_A_STEP = 8e9, 200_000  # multiplications; the second is Python's own time
_MOST_TRIALS = 12
_GOOD_R_SQUARED, _MOSTLY_UNEXPLAINED = 0.9, 0.8
_MORE_HELP = 0.85  # times the loss that a likelier remedy leaves
_OVERFITS, _NOTICEABLE = 1.1, 0.03  # times the least held-out cost; a share of a constant's
_CHOICES = ("hidden", "activation", "init", "start", "strength", "l1_ratio", "standardize")


def _both(headline: Headline, reason: str, *remedies: Remedy | None) -> Verdicts:
    verdict = Verdict(headline.kind, headline.afterwards, reason, *remedies)
    return verdict, replace(verdict, headline=headline.beforehand)


def _affordable_steps(network: NetworkProblem, batch_size: int) -> int:
    """As many as take a second or two."""
    share = (batch_size or network.rows) / network.rows
    return max(int(_WORK_OF_A_TRIAL / (share * network.work + _WORK_OF_A_STEP)), 1)


def _trial(outcome: NetworkOutcome, settings: Settings) -> Growing[NetworkOutcome | None]:
    try:
        fit = Fit.of(outcome.problem.design, settings, outcome.problem.held_rows)
    except InputError:  # a wider network may be past the limit
        return None
    assert fit.network
    steps = min(settings.steps, _affordable_steps(fit.network, outcome.run.solver.batch_size))
    run = Descent.growing(fit, replace(settings, steps=steps))
    return NetworkOutcome((yield from progress.pausing(run, None)), fit.network)


def _helping(
    outcome: NetworkOutcome, settings: Settings, remedy: Remedy
) -> Generator[Any, None, tuple[Remedy, NetworkOutcome] | None]:
    """The remedy and its run, if that does clearly better. One that does so only along the way,
    and then overfits, is tried again with early stopping."""
    settings = replace(settings, **remedy.changes)
    after = yield from _trial(outcome, settings)
    if not after:
        return None
    if after.clearly_beats(outcome):
        return remedy, after
    if settings.early_stopping or not (after.held and after.predicts_better_than(outcome)):
        return None
    stopping = Remedy(f"{remedy.label} and stop early", {**remedy.changes, "early_stopping": True})
    return (yield from _helping(outcome, settings, stopping))


def _with_its_remedy(
    cause: Cause, before: NetworkOutcome, remedy: Remedy, after: NetworkOutcome
) -> Verdicts:
    gain = f"{remedy.label}, and {after.score()}"
    if after.merit > before.merit and not before.is_thrown_uphill:
        gain += f", up from {before.merit_in_words}"
    many = Remedy("Try many starts", {"many_starts": True}) if "seed" in remedy.changes else None
    return _both(cause.headline, f"{cause.seen}. {gain}", remedy, many)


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
            helps = yield from _helping(outcome, settings, remedy)
            if helps and helps[1].unexplained < _MORE_HELP * least:
                found, least = _with_its_remedy(cause, outcome, *helps), helps[1].unexplained
            if least < outcome.unexplained / 2:
                return found
        if cause.is_evident:
            return found or _both(cause.headline, cause.seen)
    return found


def _is_worth_trials(outcome: NetworkOutcome, settings: Settings) -> bool:
    """The defaults are left alone, unless they have run out of steps while gaining."""
    is_as_usual = all(getattr(settings, name) == getattr(Settings, name) for name in _CHOICES)
    is_as_usual &= settings.solver == "adam" and not settings.is_tuned_by_hand
    has_settled = outcome.run.trace.ending == "no gain" or not outcome.is_still_falling
    return not outcome.fits_well and not (
        is_as_usual and has_settled and settings.steps >= Settings.steps
    )


def _overfitting(outcome: NetworkOutcome) -> Verdicts | None:
    held, trace = outcome.held, outcome.run.trace
    if not held or not held.has_risen(_OVERFITS):
        return None
    step, least, last = int(held.steps[held.best]), held.costs[held.best], held.costs[-1]
    has_gained = trace.costs[-1] < trace.costs[trace.steps == step][0]
    if not (has_gained and last - least > _NOTICEABLE * outcome.problem.constant_cost):
        return None
    reason = (
        f"the cost goes on falling, but that of the held-out rows rises from {figure(least)} to "
        f"{figure(last)}"
    )
    when = f"step {step:,}" if step else "the start"
    headline = Headline("stopped", f"Overfitting since {when}", f"Will overfit from {when}")
    stop = stop_at(step, outcome.run)._replace(label="Stop there") if step else None
    return _both(headline, reason, stop)


def _with_no_cause(outcome: NetworkOutcome, has_tried_more_steps: bool) -> Verdicts:
    problem, trace = outcome.problem, outcome.run.trace
    if problem.wild_row and not (problem.held_rows and outcome.merit >= _GOOD_R_SQUARED):
        return _both(_WILD_ROW, problem.wild_row)
    if overfitting := _overfitting(outcome):
        return overfitting
    score = "; ".join(filter(None, [outcome.score(), about_dead_units(outcome)]))
    explains_little = not outcome.held_unexplained[-1] < _MOSTLY_UNEXPLAINED
    if not outcome.has_found_a_pattern:
        if problem.held_rows and not explains_little:
            return _both(_HARDLY_TESTED, f"{score}, but those rows are too few to rule out chance")
        return _both(
            _NO_PATTERN, f"it is not clearly better than one guess for all rows, and {score}"
        )
    reason = f"{outcome.after}, {score}"
    if outcome.is_still_falling and not outcome.fits_well:
        reason += ", and the cost is still falling"
        if not has_tried_more_steps:
            return _both(IMPROVING, reason)
    if explains_little:
        return _both(_LITTLE, reason)
    if not problem.held_rows and problem.size > problem.rows / 2:
        weights = count(problem.size, "weight")
        return _both(
            _UNTESTED, f"{reason}. None is held out, and {weights} could learn them by heart"
        )
    if trace.tried and trace.ending == "no gain":
        reason += f". Going on to step {trace.tried:,} did not help those rows"
    return _both(_TRAINED, reason)


def network_verdicts(
    fit: Fit, settings: Settings, run: Descent, tries: bool = True
) -> Growing[Verdicts]:
    """Unless it `tries` remedies, it names only what is evident, and offers none."""
    assert fit.network
    outcome = NetworkOutcome(run, fit.network)
    so_far = f"the cost is {figure(run.trace.costs[-1], 4)} {outcome.after}"
    if run.is_running:
        return _both(_RUNNING, so_far)
    if progress.is_due():
        yield _both(_CHECKING, so_far)
    remedies = Remedies(run, fit.network, settings, tuned_rate(fit, settings))
    causes = []
    if cause := breakdown(outcome, remedies):
        causes = [cause]
    elif _is_worth_trials(outcome, settings):
        causes = list(likeliest_first(outcome, remedies))
    if not tries:
        causes = [cause._replace(remedies=[]) for cause in causes]
    found = yield from progress.pausing(
        _tested(outcome, settings, causes), _both(_CHECKING, so_far)
    )
    could_go_further = _affordable_steps(fit.network, run.solver.batch_size) >= 2 * settings.steps
    return found or _with_no_cause(outcome, tries and could_go_further)
