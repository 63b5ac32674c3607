"""What became of a run whose optimum is known exactly, or is known not to exist."""

import math
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np

from core.diagnosis.advice import NARROW, Advice
from core.diagnosis.motion import damped_steps, is_hovering, rises_late, turns_back
from core.diagnosis.remedies import Cached, first_that_works, uncached
from core.diagnosis.shortfall import Shortfall
from core.diagnosis.skew import feature_to_log
from core.diagnosis.solver_choice import is_too_large_to_wait_for
from core.diagnosis.verdict import Remedy, Verdict
from core.exact.separation import separating_terms
from core.fitting.descent import Descent
from core.fitting.fit import Fit
from core.objective.objective import Limit
from core.objective.strengths import default_strength
from core.settings import Settings
from core.wording import count, figure, in_words, quote, quoted, round_down

_HOPELESS = 1e5  # a condition number from which no choice of rate gets there
_FEW_STEPS = 30
_AS_GOOD_AS_THERE, _FAR_OFF = 5e-4, 0.1  # errors, as shares of a coefficient
_MAY_STAND = ("converged", "noisy")  # outcomes that need no remedy


class Diagnosis:
    """Judges runs that differ at most in their learning rate."""

    def __init__(self, fit: Fit, settings: Settings, cached: Cached = uncached) -> None:
        self.fit, self.settings, self._cached, self._is_ahead = fit, settings, cached, False
        self.advice = Advice(fit, settings)

    def __call__(self, run: Descent) -> Verdict:
        verdict = self._with_tried_remedy(run)
        is_slow = verdict.kind == "crawling" or (verdict.kind == "converged" and _is_slow(run))
        is_slow &= not self.advice.is_timid(run) and run.trace.length >= _FEW_STEPS
        if not (is_slow or verdict.contrast):
            return verdict
        name = self._cached("feature to log", lambda: feature_to_log(self.fit, self.settings))
        if name is None:
            return verdict
        # It changes the model, so it stands beside the remedy and never in its place.
        changes = {"log": (*self.settings.log, name), "beta": None, "decay": None}
        remedy = Remedy(f"Take the logarithm of {quote(name)}", changes, ("take_logarithm", name))
        tail = f"Much of the slowness comes from a few very large values of {quote(name)}"
        return replace(verdict, reason=f"{verdict.reason}. {tail}", alternative=remedy)

    def _with_tried_remedy(self, run: Descent) -> Verdict:
        verdict = self.at_a_glance(run)
        if verdict.kind == "no optimum" or (not verdict.remedy and verdict.kind in _MAY_STAND):
            return verdict
        first_working = partial(first_that_works, self.fit, self.settings, run, cached=self._cached)
        remedy, standardize = None, self.advice.standardize
        if standardize and verdict.remedy is standardize:  # the cause, if not the cure
            remedy = first_working([standardize])
        candidates = self.advice.candidates(run, verdict.remedy)
        if verdict.kind in ("converged", "stopped"):
            candidates = filter(None, [verdict.remedy])
        remedy = remedy or first_working(candidates)
        if not remedy and verdict.kind == "stopped":
            remedy = Remedy("Keep going", {"min_change": None})
        if standardize and remedy is standardize and verdict.kind in ("converged", "crawling"):
            remedy = standardize._replace(label=f"{standardize.label} to speed it up")
        return replace(verdict, remedy=remedy)

    def foresee(self, run: Descent) -> Verdict:
        """The same finding, for someone who has yet to see the run end."""
        ahead = copy(self)
        ahead._is_ahead = True
        return ahead.at_a_glance(run)

    def _say(self, afterwards: str, beforehand: str) -> str:
        return beforehand if self._is_ahead else afterwards

    def at_a_glance(self, run: Descent) -> Verdict:
        """The verdict with its likeliest remedy, which has not been tried out."""
        verdict = self._by_its_course(run)
        if run.trace.status == "stopped" and (shortfall := Shortfall.of(self.fit, run)):
            verdict = self._by_its_coefficients(run, verdict, shortfall)
        is_usual = not self.settings.is_tuned_by_hand and run.rate in (None, self.advice.tuned_rate)
        if self.settings.solver_is_guessed and self.settings.solver != Settings.solver and is_usual:
            return self._with_why_chosen(run, verdict)
        return verdict

    def _by_its_coefficients(self, run: Descent, verdict: Verdict, worst: Shortfall) -> Verdict:
        are = self._say("are", "will be")
        if worst.share < _AS_GOOD_AS_THERE and verdict.kind in ("crawling", "stopped"):
            digits = min(int(-math.log10(max(worst.share, 1e-9) / 5)), 6)
            return Verdict(
                "converged",
                f"{self._say('Almost converged', 'Will almost converge')} in {_steps(run)}",
                f"the coefficients {are} right to about {digits} digits, though the gradient "
                f"{self._say('is not', 'will not be')} quite zero",
            )
        if worst.share > _FAR_OFF and self._is_close(run):
            case = f"{figure(worst.value)}, not {figure(worst.best)}"
            reason = f"{verdict.reason}, but θ for {quote(worst.name)} is far off: {case}"
            return replace(verdict, reason=reason)
        return verdict

    def _with_why_chosen(self, run: Descent, verdict: Verdict) -> Verdict:
        is_narrow = self.advice.condition > NARROW
        shape = "a long, narrow valley" if is_narrow else "flat near the bottom"
        why = f"{run.solver.title} was chosen for you, because plain gradient descent is slow "
        if is_too_large_to_wait_for(self.fit):
            why += "on a table this large"
        else:
            why += f"when the cost is {shape}"
        headline = self._converged_in(run) if run.trace.status == "converged" else verdict.headline
        reason = why if verdict.kind == "converged" else f"{verdict.reason}. {why}"
        contrast = Remedy("Show plain gradient descent", {"solver": "gd"})
        return replace(verdict, headline=headline, reason=reason, contrast=contrast)

    def _by_its_course(self, run: Descent) -> Verdict:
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
                f"{self._say('Stopped', 'Will stop')} early, at step {trace.length:,}",
                f"the cost {self._say('changed', 'will change')} by less than "
                f"{figure(run.stopping.min_change or 0)}, which can just mean that "
                f"a step is short. {self._end(run)}",
                Remedy("Run until converged", {"min_change": None}),
            )
        hovers = is_hovering(run) and (trace.length >= _FEW_STEPS or not run.solver.is_noisy)
        if overshot := self._overshot(run, hovers):
            return overshot
        if run.solver.is_noisy and (hovers or (self._is_close(run) and rises_late(run))):
            return self._noisy(run, hovers)
        return self._zigzagging(run, hovers) or self._crawling(run)

    def _diverged(self, run: Descent) -> Verdict:
        costs, limit, advice = run.trace.costs, run.limit, self.advice
        overshot = self._say("overshot", "will overshoot")
        if len(costs) == 1:
            effect = f"the very first step {self._say('made', 'will make')} the numbers overflow"
        elif run.trace.length == 1:
            effect = f"the very first step {overshot}"
        else:
            effect = f"the steps {overshot} further and further"
        growth = f". {self._rise(costs[0], costs[-1])}" if len(costs) > 1 else ""
        if limit and run.rate and run.rate > limit.rate:
            reason = f"{effect}, because {_against_limit(run.rate, 'above', limit)}{growth}"
        elif run.rate:
            reason = f"{effect}, because {_too_high(run)}{growth}"
        else:
            broke = self._say("broke", "will break")
            reason = f"the arithmetic {broke} down on numbers of this size"
        remedy = advice.lower_rate(run) or advice.standardize or advice.change_method(run)
        return Verdict("diverged", self._say("Diverged", "Will diverge"), reason, remedy)

    def _no_optimum(self, run: Descent) -> Verdict:
        largest = figure(float(np.abs(run.trace.thetas[-1]).max()))
        strength = round_down(default_strength(self.fit.linear) / 2, 1)
        classes = "the classes" if len(self.fit.dataset.classes) == 2 else "some of the classes"
        cause = f"a boundary separates {classes} perfectly, apart from any ties"
        dataset, terms = self.fit.dataset, separating_terms(self.fit.linear)
        penalize = {"strength": strength, "learning_rate": None}
        remedies = [Remedy(f"Add a penalty, λ = {figure(strength)}", penalize)]
        if giveaway := dataset.giveaway:
            cause = f"{quote(giveaway)} gives the target away"
            changes = self.settings.leaving_out(giveaway, dataset.target_name, dataset.column_names)
            leave_out = Remedy(f"Leave out {quote(giveaway)}", changes, ("leave_out", giveaway))
            remedies.insert(0, leave_out)
        elif not self.fit.model.classifies:
            cause = self.fit.problem.loss.no_optimum + (f" ({quoted(terms)})" if terms else "")
        elif terms and dataset.width > 1:
            cause = f"{quote(terms[0])} alone separates {classes}, apart from any ties"
        reason = (
            f"the weights {self._say('would', 'will')} grow forever, because {cause}. "
            f"Larger weights always lower the cost; the largest {self._say('is', 'will be')} "
            f"{largest} after {_steps(run)}"
        )
        return Verdict("no optimum", "No optimum", reason, *remedies)

    def _converged(self, run: Descent) -> Verdict:
        trace = run.trace
        headline, least = self._converged_in(run), figure(trace.costs[-1], 4)
        slowly = f"{self._say('Converged', 'Will converge')} to the best fit, but slowly"
        reached = f"it {self._say('reached', 'will reach')} the best fit"
        reason = f"{reached}, where the gradient is zero and the cost is {least}"
        weights = trace.thetas[-1][self.fit.problem.penalty.l1 > 0]
        if zeros := int((weights == 0).sum()):
            reason = (
                f"{reached}, where the cost is {least} and the penalty "
                f"holds {zeros} of {count(len(weights), 'weight')} at exactly zero"
            )
        remedy, is_slow = None, _is_slow(run)
        if trace.length == 0:
            reason = "it starts at the best fit, so there is nowhere to go"
        elif run.solver.uses_hessian:
            if damped := damped_steps(run):
                reason = f"{reached}, with {count(damped, 'step')} shortened so as not to overshoot"
            elif trace.length == 1 and (limit := run.problem.limit) and limit.is_exact:
                method = "Newton's method" if run.solver.name == "newton" else "it"
                reason = f"the cost is a perfect bowl, so {method} jumps right to the bottom"
        elif is_slow and self.advice.is_timid(run):
            headline, reason = slowly, f"{_steps(run)}, because the learning rate is low"
            reason += f" (α = {figure(run.rate or 0)})"
            remedy = self.advice.use_best_rate()
        elif is_slow and self.advice.condition > NARROW:
            headline, reason = slowly, f"{_steps(run)}, because {self._valley}"
            remedy = self.advice.standardize
        elif self.advice.lower_rate(run) and turns_back(trace.thetas[:20]) and not _batch_size(run):
            reason = f"it {self._say('zigzagged', 'will zigzag')} to the best fit, because the "
            reason += f"learning rate is high enough to overshoot (α = {figure(run.rate or 0)})"
            if is_slow or run.solver.fastest_rate(run.problem, self.fit.curvatures):
                remedy = self.advice.use_best_rate()
        return Verdict("converged", headline, reason, remedy)

    def _converged_in(self, run: Descent) -> str:
        return f"{self._say('Converged', 'Will converge')} in {_steps(run)}"

    def _overshot(self, run: Descent, hovers: bool) -> Verdict | None:
        """None unless the run was thrown above its starting cost and has not recovered."""
        costs = run.trace.costs
        is_bold = (run.rate or 0) > 3 * self.advice.best_rate
        if self._is_close(run) or costs.max() <= costs[0]:
            return None
        if costs[-1] <= costs[0] and (hovers or not is_bold or run.limit):
            return None
        if run.limit and run.rate and run.rate > run.limit.rate:
            cause = _against_limit(run.rate, "above", run.limit)
        elif self.advice.lower_rate(run):
            cause = _too_high(run)
        else:
            cause = "its steps carry it past the best fit"
        went = f"it {self._say('went', 'will go')} uphill"
        effect = self._rise(costs[0], costs.max())
        if costs[-1] < costs.max():
            effect += f", and {self._say('ended', 'end')} at {figure(costs[-1])}"
        remedy = self.advice.lower_rate(run) or self.advice.more_steps(run)
        headline = self._say("Overshooting", "Will overshoot")
        return Verdict("zigzagging", headline, f"{went}, because {cause}. {effect}", remedy)

    def _noisy(self, run: Descent, hovers: bool) -> Verdict:
        cause = "its steps stay about α long, even near the bottom"
        if size := _batch_size(run):
            cause = f"each step looks at only {size:,} of the {run.problem.rows:,} rows"
        remedy = None
        if not self._is_close(run) and (run.rate or 0) > 3 * self.advice.best_rate:
            remedy = self.advice.use_best_rate()
        elif hovers and not run.solver.is_scheduled:
            remedy = Remedy(
                "Shrink the learning rate over time", {"schedule": "decay", "decay": None}
            )
            if self.advice.condition > _HOPELESS:  # decay would stop it short
                remedy = self.advice.last_resort(run)
        elif not self._is_close(run):
            remedy = self.advice.lower_rate(run) or self.advice.last_resort(run)
        reason = self._why_unsettled(run, cause, "wander", "around the best fit")
        return Verdict("noisy", self._say("Noisy", "Will be noisy"), reason, remedy)

    def _zigzagging(self, run: Descent, hovers: bool) -> Verdict | None:
        """None unless it bounces, and a setting is to blame."""
        rate, limit = run.rate or 0, run.limit
        remedy = self.advice.lower_rate(run)
        if limit and rate > limit.rate and (hovers or limit.is_exact or rises_late(run)):
            cause = _against_limit(rate, "above", limit)
        elif remedy and not run.problem.limit and rises_late(run):
            cause = _too_high(run)
        elif not hovers:
            return None
        elif limit and rate > 0.9 * limit.rate:
            cause = _against_limit(rate, "close to", limit)
        elif run.solver.is_adaptive:
            cause = _too_high(run)
        elif self.advice.has_too_much_momentum(run) and self.advice.condition < _HOPELESS:
            cause = f"it has too much momentum (β = {self.settings.beta:g})"
            remedy = Remedy("Use less momentum", {"beta": None})
        else:
            return None
        headline = self._say("Zigzagging", "Will zigzag")
        reason = self._why_unsettled(run, cause, "bounce", "from side to side")
        return Verdict("zigzagging", headline, reason, remedy or self.advice.last_resort(run))

    def _crawling(self, run: Descent) -> Verdict:
        trace, rate, decay = run.trace, run.rate or 0, run.solver.decay
        chose_decay = self.settings.schedule == "decay" or self.settings.decay is not None
        remedy = None
        if self.advice.condition > _HOPELESS:
            cause, remedy = self._valley, self.advice.standardize or self.advice.change_method(run)
        elif self.settings.schedule == "step" and trace.length > 4 * run.solver.period > 0:
            cause = f"the learning rate halves too often (a period of {run.solver.period:,})"
            remedy = self.advice.without_schedule(run)
        elif self.advice.is_timid(run):
            best = figure(self.advice.best_rate)
            cause = f"the learning rate is too low (α = {figure(rate)}; {best} suits this data)"
            remedy = self.advice.use_best_rate()
        elif chose_decay and decay * trace.length > 10:
            cause = f"the learning rate {self._say('shrank', 'will shrink')} too fast "
            cause += f"(decay takes α down to {figure(rate / (1 + decay * trace.length))})"
            remedy = self.advice.less_decay(run)
        elif trace.length < _FEW_STEPS:
            cause, remedy = "the step limit is too low", self.advice.more_steps(run)
        elif self.advice.condition > NARROW:
            cause = self._valley
        elif self.fit.problem.loss.is_robust:
            cause = "this loss gets no steeper far from the optimum, so the steps stay short"
        elif self.fit.curvatures.steepest > NARROW * self.fit.curvatures.gentlest:
            cause = "the cost flattens out near the optimum, so the steps get short"
        else:
            cause = "the step limit is too low"
        headline = self._say("Crawling", "Will crawl")
        effect = f"it {self._say('did', 'will')} not reach the best fit in {_steps(run)}"
        reason = f"{effect}, because {cause}. {self._end(run)}"
        return Verdict("crawling", headline, reason, remedy or self.advice.last_resort(run))

    def _why_unsettled(self, run: Descent, cause: str, verb: str, where: str) -> str:
        effect = f"it {self._say(f'{verb}s', f'will {verb}')} {where} without settling"
        return f"{effect}, because {cause}. {self._end(run)}"

    def _end(self, run: Descent) -> str:
        return f"The cost {self._say('ends', 'will end')} {excess(run)} its minimum"

    def _rise(self, low: float, high: float) -> str:
        """Not "from 32 to 33 million", which reads as a rise of one million."""
        rise = self._say("rose", "will rise")
        return f"The cost {rise} to {in_words(high)}, from {in_words(low)}"

    @property
    def _valley(self) -> str:
        condition = figure(self.advice.condition)
        return f"the cost is a long, narrow valley (condition number {condition})"

    def _is_close(self, run: Descent) -> bool:
        return _gap(run) <= 0.01 * self.fit.reference.cost


def _is_slow(run: Descent) -> bool:
    """Adam takes a few hundred steps to settle on any data."""
    return run.trace.length > (1000 if run.solver.is_noisy else 300)


def _gap(run: Descent) -> float:
    return max(float(run.trace.costs[-1]) - run.reference.cost, 0.0)


def excess(run: Descent) -> str:
    gap, least = _gap(run), run.reference.cost
    if gap <= 1e-6 * least:
        return "barely above"
    return f"{figure(100 * gap / least, 2)}% above" if gap < 10 * least else f"{figure(gap)} above"


def _steps(run: Descent) -> str:
    return count(run.trace.length, "step")


def _too_high(run: Descent) -> str:
    return f"the learning rate is too high (α = {figure(run.rate or 0)})"


def _against_limit(rate: float, relation: str, limit: Limit) -> str:
    """Blames α, and gives it and the limit in as many digits as it takes to tell them apart."""
    digits = next((d for d in range(3, 13) if figure(rate, d) != figure(limit.rate, d)), None)
    relation, digits = (relation, digits) if digits else ("right at", 3)
    kind = "limit" if limit.is_exact else "safe bound"
    edge = f"this data's {kind} of {figure(limit.rate, digits)}"
    return f"the learning rate is too high (α = {figure(rate, digits)} is {relation} {edge})"


def _batch_size(run: Descent) -> int:
    """0 unless a step sees only some of the rows."""
    return run.solver.batch_size if run.solver.batch_size < run.problem.rows else 0
