"""What became of a run, why, in its own numbers, and what would help."""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from core.diagnosis.motion import is_hovering, rises_late, turns_back
from core.diagnosis.remedies import Remedy, first_that_works
from core.diagnosis.skew import feature_to_log
from core.fitting.descent import Descent, best_rate, choose_solver, tuned_rate
from core.fitting.fit import Fit
from core.objective.curvatures import Curvatures
from core.objective.strengths import default_strength
from core.settings import DECLARED, Settings
from core.solvers.base import Limit
from core.solvers.driver import TOLERANCE
from core.solvers.newton import Newton
from core.wording import count, figure, quote, round_down

Kind = Literal[
    "converged", "crawling", "zigzagging", "noisy", "diverged", "no optimum", "stopped", "running"
]

_NARROW = 30  # a condition number from which the valley is worth a mention
_HOPELESS = 1e5  # and one from which no choice of rate gets there
_FEW_STEPS = 30
_TUNING = DECLARED["solver"].outdates
_MAY_STAND = ("converged", "noisy")  # outcomes that need no remedy
_MOST_WORTH_WAITING_FOR = 100_000


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    headline: str
    reason: str  # continues the headline's sentence
    remedy: Remedy | None = None
    alternative: Remedy | None = None

    @property
    def sentence(self) -> str:
        return f"{self.headline}: {self.reason}."


def so_far(run: Descent) -> Verdict:
    """Of a run that is still being computed."""
    state = (
        f"{_excess(run)} the least" if run.fit.optimum.exists else figure(run.trace.costs[-1], 4)
    )
    reason = (
        f"after {run.trace.length:,} of at most {run.stopping.budget:,} steps the cost is {state}"
    )
    return Verdict("running", "Still running", reason)


def standardized_condition(fit: Fit) -> float:
    """The condition number after switching standardizing on."""
    basis = fit.problem.basis.standardized
    problem = replace(fit.problem, basis=basis)
    if fit.chose_strength:  # it would be chosen afresh
        problem = problem.at_strength(default_strength(problem))
    return Curvatures.around(problem, fit.problem.basis.convert(fit.optimum.theta, basis)).condition


class Diagnosis:
    """Judges runs that differ at most in their learning rate."""

    def __init__(self, fit: Fit, settings: Settings) -> None:
        self.fit, self.settings, self._is_ahead = fit, settings, False
        self.condition = fit.curvatures.condition
        self.tuned_rate, self.best_rate = tuned_rate(fit, settings), best_rate(fit, settings)
        self._tuned = choose_solver(fit, replace(settings, beta=None, schedule=None, decay=None))
        self.standardize: Remedy | None = None
        if not settings.standardize and self.condition > _NARROW:
            after = standardized_condition(fit)
            if after < self.condition / 3:
                # What was chosen for the old valley would not suit the new one.
                stale = ["learning_rate", "start", "beta", "decay"]
                stale += ["schedule"] * (settings.schedule == "decay")
                self.standardize = Remedy(
                    f"Standardize: condition number {figure(self.condition)} → {figure(after)}",
                    {"standardize": True} | dict.fromkeys(stale),
                )

    def __call__(self, run: Descent) -> Verdict:
        verdict = self._with_tried_remedy(run)
        is_slow = verdict.kind == "crawling" or (verdict.kind == "converged" and _is_slow(run))
        if not is_slow or self._is_timid(run) or run.trace.length < _FEW_STEPS:
            return verdict
        if (name := feature_to_log(self.fit, self.settings)) is None:
            return verdict
        # It changes the model, so it stands beside the remedy and never in its place.
        changes = {"log": (*self.settings.log, name), "beta": None, "decay": None}
        return replace(
            verdict,
            reason=f"{verdict.reason}; much of that is the long tail of {quote(name)}",
            alternative=Remedy(f"Take the logarithm of {quote(name)}", changes),
        )

    def _with_tried_remedy(self, run: Descent) -> Verdict:
        verdict = self.at_a_glance(run)
        if verdict.kind == "no optimum" or (not verdict.remedy and verdict.kind in _MAY_STAND):
            return verdict
        remedy = None
        if self.standardize and verdict.remedy is self.standardize:  # the cause, if not the cure
            remedy = first_that_works(run, self.settings, [self.standardize])
        remedy = remedy or first_that_works(run, self.settings, self._candidates(run, verdict))
        if not remedy and verdict.kind == "stopped":
            remedy = Remedy("Keep going", {"min_change": None})
        return replace(verdict, remedy=remedy)

    def foresee(self, run: Descent) -> Verdict:
        """The same finding, for someone who has yet to see the run end."""
        ahead = copy(self)
        ahead._is_ahead = True
        return ahead.at_a_glance(run)

    def _say(self, afterwards: str, beforehand: str) -> str:
        return beforehand if self._is_ahead else afterwards

    def _candidates(self, run: Descent, verdict: Verdict) -> Iterator[Remedy]:
        """Those that keep the user's method and number of steps come first."""
        if verdict.kind in ("converged", "stopped"):
            yield from filter(None, [verdict.remedy])
            return
        gentle: list[Remedy] = []
        for remedy in (verdict.remedy, self.standardize, self._retune(run)):
            if remedy and remedy not in gentle and "solver" not in remedy.changes:
                gentle.append(remedy)
        yield from gentle
        if self.settings.steps < Settings.steps:
            for label, changes in gentle:
                longer = {"steps": Settings.steps} | changes
                yield Remedy(f"{label} and allow {longer['steps']:,} steps", longer)
        yield from filter(None, [self._change_method(run)])

    def at_a_glance(self, run: Descent) -> Verdict:
        """With the likeliest remedy, untried."""
        trace = run.trace
        if trace.status == "diverged":
            return self._diverged(run)
        if trace.status == "separable":
            return self._no_optimum(run)
        if trace.status == "converged":
            return self._converged(run)
        if trace.ending == "small change":
            return Verdict(
                "stopped",
                f"{self._say('Stopped', 'Will stop')} at step {trace.length:,}",
                f"the cost {self._say('changed', 'will change')} by less than "
                f"{figure(run.stopping.min_change or 0)}, "
                f"yet {self._say('it is still', 'still be')} "
                f"{_excess(run)} the least: a small change can just be a small step",
                Remedy("Run until converged", {"min_change": None}),
            )
        hovers = is_hovering(run) and (trace.length >= _FEW_STEPS or not run.solver.is_noisy)
        if overshot := self._overshot(run, hovers):
            return overshot
        if run.solver.is_noisy and (hovers or (self._is_close(run) and rises_late(run))):
            return self._noisy(run, hovers)
        return self._zigzagging(run, hovers) or self._crawling(run)

    def _diverged(self, run: Descent) -> Verdict:
        costs, limit = run.trace.costs, run.limit
        growth, overshot = self._rise(costs[0], costs[-1]), self._say("overshot", "will overshoot")
        if len(costs) == 1:
            effect = f"the very first step {self._say('overflowed', 'will overflow')}"
        elif run.trace.length == 1:
            effect = f"the very first step {overshot} and {growth}"
        else:
            effect = f"the steps {overshot} further and further and {growth}"
        if limit and run.rate and run.rate > limit.rate:
            reason = f"{_against_limit(run.rate, 'above', limit)}, so {effect}"
        elif run.rate:
            reason = f"α = {figure(run.rate)} is too large for this data, so {effect}"
        else:
            reason = (
                f"the arithmetic {self._say('broke', 'will break')} down on numbers of this size"
            )
        remedy = self._lower_rate(run) or self.standardize or self._change_method(run)
        return Verdict("diverged", self._say("Diverged", "Will diverge"), reason, remedy)

    def _no_optimum(self, run: Descent) -> Verdict:
        largest = figure(float(np.abs(run.trace.thetas[-1]).max()))
        strength = round_down(default_strength(self.fit.problem) / 2, 1)
        classes = "the classes" if len(self.fit.dataset.classes) == 2 else "some of the classes"
        cause = f"a boundary separates {classes}, ties aside"
        dataset, terms = self.fit.dataset, self.fit.separating_terms
        penalize = {"strength": strength, "learning_rate": None}
        remedies = [Remedy(f"Add a penalty, λ = {figure(strength)}", penalize)]
        if giveaway := dataset.giveaway:
            cause = f"{quote(giveaway)} gives the target away"
            others = [source.name for source in dataset.sources if source.name != giveaway]
            changes = self.settings.choosing(dataset.target_name, others)
            remedies.insert(0, Remedy(f"Leave out {quote(giveaway)}", changes))
        elif terms and dataset.width > 1:
            cause = f"{quote(terms[0])} alone separates the classes, ties aside"
        return Verdict(
            "no optimum",
            "No optimum",
            f"{cause}, so larger weights always cost less "
            f"(the largest {self._say('has reached', 'will reach')} {largest} "
            f"after {count(run.trace.length, 'step')})",
            *remedies,
        )

    def _converged(self, run: Descent) -> Verdict:
        trace = run.trace
        headline = f"{self._say('Converged', 'Will converge')} in {count(trace.length, 'step')}"
        least = figure(trace.costs[-1], 4)
        reason = f"the slope {self._say('vanished', 'will vanish')} at the least cost, {least}"
        weights = trace.thetas[-1][self.fit.problem.penalty.l1 > 0]
        if zeros := int((weights == 0).sum()):
            reason = (
                f"{self._say('', 'in the end ')}no move lowers the cost, {least}, and the penalty "
                f"holds {zeros} of {count(len(weights), 'weight')} at exactly zero"
            )
        remedy, is_slow = None, _is_slow(run)
        if trace.length == 0:
            reason = "the start is already the optimum"
        elif isinstance(run.solver, Newton):
            damped = sum(move.step.values["share"] < 1 for move in trace.moves.values())
            if damped:
                reason = self._say(
                    f"a full jump would have overshot, so {count(damped, 'step')} had to be damped",
                    f"a full jump would overshoot, so {count(damped, 'step')} must be damped",
                )
            elif trace.length == 1 and self.fit.problem.loss.is_quadratic:
                reason = "the cost is exactly the bowl that Newton's method jumps to the bottom of"
        elif is_slow and self._is_timid(run):
            reason = f"α = {figure(run.rate or 0)} is safe but small, so it "
            reason += self._say("crawled there", "will crawl there")
            remedy = self._use_best_rate()
        elif is_slow and self.condition > _NARROW:
            reason = f"slowly, because {self._valley}"
            remedy = self.standardize
        elif self._lower_rate(run) and turns_back(trace.thetas[:20]) and not _batch_size(run):
            reason = f"α = {figure(run.rate or 0)} overshoots, so it "
            reason += self._say("zigzagged there", "will zigzag there")
            # Only for plain descent on a quadratic is the best rate known to be the fastest.
            if is_slow or (run.solver.name == "gd" and run.limit and run.limit.is_exact):
                remedy = self._use_best_rate()
        return Verdict("converged", headline, reason, remedy)

    def _overshot(self, run: Descent, hovers: bool) -> Verdict | None:
        """Thrown above its starting cost, and still there or not yet back at the optimum."""
        costs = run.trace.costs
        is_bold = (run.rate or 0) > 3 * self.best_rate
        if self._is_close(run) or costs.max() <= costs[0]:
            return None
        if costs[-1] <= costs[0] and (hovers or not is_bold or run.limit):
            return None
        if run.limit and run.rate and run.rate > run.limit.rate:
            cause = _against_limit(run.rate, "above", run.limit)
        elif self._lower_rate(run):
            cause = f"α = {figure(run.rate or 0)} is too large to settle"
        else:
            cause = "its steps carry it past the optimum"
        effect = self._rise(costs[0], costs.max())
        if costs[-1] < costs.max():
            effect += f" and {self._say('ends', 'end')} at {figure(costs[-1])}"
        remedy = self._lower_rate(run) or self._more_steps(run)
        headline = self._say("Overshooting", "Will overshoot")
        return Verdict("zigzagging", headline, f"{cause}, so {effect}", remedy)

    def _noisy(self, run: Descent, hovers: bool) -> Verdict:
        size = _batch_size(run)
        cause = (
            f"each step sees only {count(size, 'row')}" if size else "its steps stay about α long"
        )
        remedy = None
        if not self._is_close(run) and (run.rate or 0) > 3 * self.best_rate:
            remedy = self._use_best_rate()
        elif hovers and not getattr(run.solver, "decay", 0):
            remedy = Remedy("Let the rate decay", {"schedule": "decay", "decay": None})
            if self.condition > _HOPELESS:  # decay would stop it short
                remedy = self._last_resort(run)
        elif not self._is_close(run):
            remedy = self._lower_rate(run) or self._last_resort(run)
        effect = self._say(
            "hovers around the optimum and ends", "will hover around the optimum and end"
        )
        reason = f"{cause}, so it {effect} {_excess(run)} the least cost"
        return Verdict("noisy", self._say("Noisy", "Will be noisy"), reason, remedy)

    def _zigzagging(self, run: Descent, hovers: bool) -> Verdict | None:
        """None unless it bounces, and a setting is to blame."""
        rate, limit = run.rate or 0, run.limit
        remedy = self._lower_rate(run)
        if limit and rate > limit.rate and (hovers or limit.is_exact or rises_late(run)):
            cause = _against_limit(rate, "above", limit)
        elif not hovers:
            return None
        elif limit and rate > 0.9 * limit.rate:
            cause = _against_limit(rate, "close to", limit)
        elif run.solver.is_adaptive:
            cause = f"α = {figure(rate)} is too large to settle"
        elif self._has_too_much_momentum(run) and self.condition < _HOPELESS:
            cause = f"β = {self.settings.beta:g} keeps too much speed"
            remedy = Remedy("Use less momentum", {"beta": None})
        else:
            return None
        effect = self._say(
            "bounces from wall to wall and ends", "will bounce from wall to wall and end"
        )
        return Verdict(
            "zigzagging",
            self._say("Zigzagging", "Will zigzag"),
            f"{cause}, so it {effect} {_excess(run)} the least cost",
            remedy or self._last_resort(run),
        )

    def _crawling(self, run: Descent) -> Verdict:
        trace, rate, decay = run.trace, run.rate or 0, getattr(run.solver, "decay", 0)
        state = f"after {count(trace.length, 'step')} the cost {self._say('is', 'will be')} "
        state += f"{_excess(run)} the least"
        chose_decay = self.settings.schedule == "decay" or self.settings.decay is not None
        remedy = None
        if self.condition > _HOPELESS:
            cause, remedy = self._valley, self.standardize or self._change_method(run)
        elif self._is_timid(run):
            cause = (
                f"α = {figure(rate)} is far below the {figure(self.best_rate)} that suits this data"
            )
            remedy = self._use_best_rate()
        elif chose_decay and decay * trace.length > 10:
            cause = f"decay {self._say('has shrunk', 'will shrink')} α to "
            cause += figure(rate / (1 + decay * trace.length))
            remedy = self._less_decay(run)
        elif trace.length < _FEW_STEPS:
            cause, remedy = "the step limit is too low", self._more_steps(run)
        elif self.condition > _NARROW:
            cause = self._valley
        elif self.fit.problem.loss.has_bounded_slope and not self.fit.model.classifies:
            cause = "far from the optimum this loss is no steeper than near it"
        elif self.fit.curvatures.steepest > _NARROW * self.fit.curvatures.gentlest:
            cause = "the cost is far flatter near the optimum than at its steepest"
        else:
            cause = "the step limit is too low"
        return Verdict(
            "crawling",
            self._say("Crawling", "Will crawl"),
            f"{cause}, so {state}",
            remedy or self._last_resort(run),
        )

    def _rise(self, low: float, high: float) -> str:
        return f"the cost {self._say('rose', 'will rise')} from {figure(low)} to {figure(high)}"

    @property
    def _valley(self) -> str:
        return f"the valley is {figure(self.condition)} times more curved across than along"

    def _is_timid(self, run: Descent) -> bool:
        return run.rate is not None and run.rate < self.tuned_rate / 3

    def _is_close(self, run: Descent) -> bool:
        return _gap(run) <= 0.01 * self.fit.optimum.cost

    def _has_too_much_momentum(self, run: Descent) -> bool:
        if run.solver.sets_own_momentum(self.fit.problem):
            return False
        return getattr(run.solver, "beta", 0) > getattr(self._tuned, "beta", 1)

    def _use_best_rate(self) -> Remedy:
        return Remedy(f"Use α = {figure(self.best_rate)}", {"learning_rate": self.best_rate})

    def _lower_rate(self, run: Descent) -> Remedy | None:
        return self._use_best_rate() if (run.rate or 0) > self.best_rate else None

    def _retune(self, run: Descent) -> Remedy | None:
        if run.rate is None or all(getattr(self.settings, name) is None for name in _TUNING):
            return None
        return Remedy("Use the default tuning", dict.fromkeys(_TUNING))

    def _less_decay(self, run: Descent) -> Remedy | None:
        usual = getattr(self._tuned, "decay", 0)
        if usual >= getattr(run.solver, "decay", 0):
            return None
        changes: dict[str, Any] = {"schedule": None, "decay": None}
        if self._lower_rate(run):  # decay may be all that kept this rate from diverging
            changes["learning_rate"] = self.best_rate
        return Remedy("Decay more slowly" if usual else "Keep the rate constant", changes)

    def _last_resort(self, run: Descent) -> Remedy | None:
        return self.standardize or self._more_steps(run) or self._change_method(run)

    def _more_steps(self, run: Descent) -> Remedy | None:
        """Extrapolates the latest progress, which for most methods is geometric."""
        trace = run.trace
        middle = int(np.searchsorted(trace.steps, trace.length // 2))
        then, now = self.fit.problem.remoteness(trace.thetas[[middle, -1]])
        needed = 10.0 * trace.length
        if not run.solver.is_noisy and trace.length >= 100:
            if now >= then:
                return None
            pace = math.log(then / now) / (trace.length - trace.steps[middle])
            needed = 2 * (trace.length + math.log(now / TOLERANCE) / pace)
        steps = int(max(round_down(needed, 1) + 10 ** int(math.log10(needed)), Settings.steps))
        if steps > _MOST_WORTH_WAITING_FOR:
            return None
        return Remedy(f"Allow {steps:,} steps", {"steps": steps})

    def _change_method(self, run: Descent) -> Remedy | None:
        name, title = (
            ("nesterov", "FISTA") if self.fit.problem.penalty.has_l1 else ("newton", "Newton")
        )
        if run.solver.name == name:
            return None
        return Remedy(f"Switch to {title}", {"solver": name} | dict.fromkeys(_TUNING))


def _is_slow(run: Descent) -> bool:
    """Adam takes a few hundred steps to settle on any data."""
    return run.trace.length > (1000 if run.solver.is_noisy else 300)


def _gap(run: Descent) -> float:
    return max(float(run.trace.costs[-1]) - run.fit.optimum.cost, 0.0)


def _excess(run: Descent) -> str:
    gap, least = _gap(run), run.fit.optimum.cost
    if gap <= 1e-6 * least:
        return "a hair above"
    return f"{figure(100 * gap / least, 2)}% above" if gap < 10 * least else f"{figure(gap)} above"


def _against_limit(rate: float, relation: str, limit: Limit) -> str:
    """With as many digits as it takes to tell the two apart."""
    digits = next((d for d in range(3, 13) if figure(rate, d) != figure(limit.rate, d)), None)
    relation, digits = (relation, digits) if digits else ("right at", 3)
    kind = "limit" if limit.is_exact else "safe bound"
    edge = f"this data's {kind} of {figure(limit.rate, digits)}"
    return f"α = {figure(rate, digits)} is {relation} {edge}"


def _batch_size(run: Descent) -> int:
    """0 unless a step sees only some of the rows."""
    size: int = getattr(run.solver, "batch_size", 0)
    return size if size < run.fit.problem.rows else 0
