"""What became of a run on a typed curve. Each remedy is run before it is offered."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.curves.flaws import cure_for
from core.curves.problem import CurveProblem
from core.diagnosis.outcome import (
    BEST,
    BLOWN_UP,
    BOUNCING,
    LEVEL,
    RUNNING,
    STUCK,
    UNFINISHED,
    Ending,
    Outcome,
)
from core.diagnosis.remedies import Cached
from core.diagnosis.verdict import Remedy, Verdict
from core.fitting.descent import Descent, tuned_rate
from core.fitting.fit import Fit
from core.lazy import cached_property
from core.numerics.arrays import Mask, Vector, lengths_of
from core.settings import Settings
from core.settings.fields import TUNING
from core.wording import figure, joined, name_lines, round_down

NO_VALUE = Ending(
    "diverged", "The formula has no value", "The formula will have no value", "no value"
)
LOCAL = Ending(
    "stopped", "Stuck in a local minimum", "Will get stuck in a local minimum", "a local minimum"
)
TOWARDS_LOCAL = Ending(
    "stopped",
    "Heading for a local minimum",
    "Will head for a local minimum",
    "near a local minimum",
)
PLATEAU = Ending("crawling", "Stuck on a plateau", "Will get stuck on a plateau", "a plateau")
RUNNING_OFF = Ending(
    "no optimum", "Running off to infinity", "Will run off to infinity", "running off"
)
NEAR_BEST = Ending(
    "converged",
    "Close to the best fit found",
    "Will come close to the best fit found",
    "near the best found",
)

_FINDINGS = {
    LOCAL: "every way out is uphill",
    TOWARDS_LOCAL: "it is almost at the bottom of a valley that is not the lowest",
    NEAR_BEST: "it has not quite settled",
    LEVEL: "the ground is level here",
    STUCK: "its steps no longer lower the cost",
    BOUNCING: "its last steps still go back and forth",
    UNFINISHED: "it is still moving",
}
_FAINT = 1e-4  # an effect, as a share of that at the best fit
_FAR = 100  # times as large as at the start and at the best fit
_CLOSE = 0.01  # of the least cost
_MOST_WORK, _FEWEST_STEPS, _MOST_STEPS = 5e7, 30, 2000  # of a trial
_ENDS = {
    LOCAL.brief: "in a local minimum",
    PLATEAU.brief: "on a plateau",
    NO_VALUE.brief: "with no value",
}


def is_at_best(run: Descent, share: float = 1e-6) -> bool:
    least = run.reference.cost
    return bool(run.trace.costs[-1] <= (1 + share) * least + 1e-12 * run.problem.cost_scale)


@dataclass(frozen=True, eq=False)
class CurveOutcome(Outcome):
    problem: CurveProblem

    @property
    def end(self) -> Vector:
        """In the user's units."""
        return self.problem.to_user(self.run.trace.thetas[-1])

    def _names(self, which: Mask) -> str:
        return joined(np.compress(which, self.problem.formula.parameters).tolist())

    @cached_property
    def _undefined_rows(self) -> Mask:
        """Where the formula has no value after the run's last step. An overflow does not count,
        unless the run starts on it."""
        trace, rows = self.run.trace, self.problem.projection
        landing = trace.tail[np.isfinite(trace.tail).all(axis=1)][-1:]
        heights = rows.formula.heights(self.problem.to_user(landing), rows.columns)
        is_undefined = np.isnan(heights) if len(trace.tail) > 1 else ~np.isfinite(heights)
        return np.asarray(is_undefined.any(axis=0))

    def _idle_at(self, frame: int) -> Mask:
        """The parameters that hardly move the curve there."""
        problem = self.problem
        effects = lengths_of(problem.spans(self.run.trace.thetas[frame], np.eye(problem.size)))
        return effects < _FAINT * problem.term_sizes

    @cached_property
    def _is_far(self) -> Mask:
        first, *_, last = np.abs(self.run.trace.thetas[[0, -1]])
        usual = np.maximum(first, np.abs(self.run.reference.theta))
        return np.asarray(
            last > _FAR * np.maximum(usual, self.problem.target_scale / self.problem.term_sizes)
        )

    @cached_property
    def bottom(self) -> float | None:
        """The cost at the minimum that the run's end drains into, if it is not the best found."""
        problem, last = self.problem, self.run.trace.thetas[-1]
        bottom = problem.nearest_minimum(last)
        if bottom is None:
            return None
        cost = float(problem.cost(bottom))
        is_level_with = self.run.trace.costs[-1] - cost < 0.1 * (cost - self.run.reference.cost)
        return (
            cost if is_level_with and cost > (1 + _CLOSE / 10) * self.run.reference.cost else None
        )

    @cached_property
    @np.errstate(all="ignore")
    def ending(self) -> Ending:
        trace, plain = self.run.trace, Outcome(self.run).ending
        if plain in (RUNNING, BEST):
            return plain
        if plain == BLOWN_UP:
            return NO_VALUE if self._undefined_rows.any() else BLOWN_UP
        if (
            self.bottom is None
            and is_at_best(self.run, _CLOSE)
            and (self.run.solver.is_noisy or self.problem.flaw)
        ):
            return NEAR_BEST
        if self._is_far.any() and trace.costs[-1] < trace.costs[0] and self.run.solver.searches:
            return RUNNING_OFF
        if self._idle_at(-1).any():
            return PLATEAU
        if self.bottom is not None:
            return LOCAL if trace.costs[-1] <= (1 + 1e-4) * self.bottom else TOWARDS_LOCAL
        return plain

    def _against_the_best(self) -> str:
        cost, least = float(self.run.trace.costs[-1]), self.run.reference.cost
        digits = next((d for d in range(3, 12) if figure(cost, d) != figure(least, d)), 3)
        lower = f"{figure(100 * (1 - least / cost), 2)}%"
        if cost > 2 * least:
            lower = f"{figure(cost / least, 2)} times" if cost < 1e6 * least else "far"
        best = f"the best found, {figure(least, digits)}, is {lower} lower"
        return f"The cost is {figure(cost, digits)} {self.after}; {best}"

    def _about_a_breakdown(self) -> str:
        trace, has_moved = self.run.trace, len(self.run.trace.tail) > 1
        if self.ending == NO_VALUE:
            lines = self.problem.design.dataset.lines[self._undefined_rows]
            where = "any row" if self._undefined_rows.all() else name_lines(lines)
            when = "where a step lands" if has_moved else "at this start"
            return f"{when}, it cannot be worked out for {where}"
        if not has_moved:
            return "the cost at this start is too large to work with"
        return super().reason() if trace.length else "the first step makes the numbers overflow"

    def _finding(self) -> str:
        if self.ending == PLATEAU:
            is_idle = self._idle_at(-1)
            have = "has" if is_idle.sum() == 1 else "have"
            where = "at this start" if self._idle_at(0)[is_idle].all() else "where it has landed"
            return f"{self._names(is_idle)} {have} next to no effect on the curve {where}"
        if self.ending == RUNNING_OFF:
            place = int(self._is_far.argmax())
            name = self.problem.formula.parameters[place]
            return f"{name} has grown to {figure(self.end[place])}, and the cost only levels off"
        sizes, names = self.problem.term_sizes, self.problem.formula.parameters
        if (
            self.ending in (UNFINISHED, BOUNCING)
            and self.run.rate
            and sizes.max() > 10 * sizes.min()
        ):
            most, least = names[sizes.argmax()], names[sizes.argmin()]
            times = figure(sizes.max() / sizes.min(), 2)
            return f"no one rate suits both {most} and {least}, as {most} moves the curve {times} times as far"
        return _FINDINGS[self.ending]

    @np.errstate(all="ignore")
    def reason(self) -> str:
        if self.ending.kind == "diverged":
            return self._about_a_breakdown()
        cost = f"the cost is {figure(self.run.trace.costs[-1], 4)} {self.after}"
        if self.ending == RUNNING:
            return cost
        if self.ending != BEST:
            return f"{self._finding()}. {self._against_the_best()}"
        if (
            self.run.reference.cost
            > 1.00001 * self.run.trace.costs[-1] + 1e-12 * self.problem.cost_scale
        ):
            return f"{cost}, which is even lower than the search found"
        return f"{cost}, and a search from many starts found nothing lower"

    def _candidates(self, fit: Fit, settings: Settings) -> Iterator[Remedy]:
        """The likeliest first."""
        run, ending, untuned = self.run, self.ending, dict.fromkeys(TUNING)
        nearby = Remedy("Start near the best found", {"start": None, "random_start": False})
        is_lost = ending in (LOCAL, TOWARDS_LOCAL, PLATEAU, RUNNING_OFF) or len(run.trace.tail) == 1
        has_own_start = bool(settings.start or settings.random_start)
        if is_lost and has_own_start:
            yield nearby
        if not settings.standardize and run.rate:
            yield Remedy("Scale the parameters", {"standardize": True} | untuned)
        if run.rate and not is_lost:
            if settings.learning_rate and (usual := tuned_rate(fit, settings)) != run.rate:
                yield Remedy(f"Set the learning rate to {figure(usual)}", {"learning_rate": usual})
            if ending != UNFINISHED:
                lower = round_down(run.rate / 5, 1)
                yield Remedy(f"Set the learning rate to {figure(lower)}", {"learning_rate": lower})
        if ending == UNFINISHED and settings.steps < Settings.steps:
            yield Remedy(f"Allow {Settings.steps:,} steps", {"steps": Settings.steps})
        if settings.solver != "lm":
            yield Remedy("Switch to Levenberg–Marquardt", {"solver": "lm"} | untuned)
        if has_own_start and not is_lost:
            yield nearby
        if has_own_start and settings.solver != "lm":
            both = nearby.changes | {"solver": "lm"} | untuned
            yield Remedy("Start near the best found, with Levenberg–Marquardt", both)
        yield Remedy("Start at the best found", {"start": tuple(self.problem.best.tolist())})

    def tried_remedy(self, fit: Fit, settings: Settings, cached: Cached) -> Remedy | None:
        for remedy in self._candidates(fit, settings):
            after = replace(settings, **remedy.changes)
            if cached(("arrives", after.key("run")), partial(arrives, fit, after)):
                return remedy
        return None

    def judged(
        self, fit: Fit, settings: Settings, cached: Cached | None
    ) -> tuple[Verdict, Verdict]:
        """Without `cached` nothing is tried, and so nothing is offered."""
        (kind, afterwards, beforehand, _), flaw, remedy = self.ending, self.problem.flaw, None
        if self.ending in (BEST, NEAR_BEST) and flaw:
            rows = self.problem.projection
            if cached and (cure := cached("cure", lambda: cure_for(rows, self.problem.best, flaw))):
                remedy = Remedy(cure.label(rows.formula), {"formula": cure.text(rows.formula)})
            verdict = Verdict("no optimum", flaw.headline, flaw.reason, remedy)
            return verdict, verdict
        if cached and self.ending not in (BEST, NEAR_BEST, RUNNING):
            remedy = self.tried_remedy(fit, settings, cached)
        many = None
        if self.ending in (LOCAL, TOWARDS_LOCAL) and not settings.entrants:
            many = Remedy("Try many starts", {"many_starts": True})
        rest = self.reason(), remedy, many
        return Verdict(kind, afterwards, *rest), Verdict(kind, beforehand, *rest)


def arrives(fit: Fit, settings: Settings) -> bool:
    """A trial is cut short where it would hold up the picture, and then has failed."""
    most = max(int(_MOST_WORK / fit.problem.work), _FEWEST_STEPS)
    if settings.standardize != fit.is_standardized:
        fit = Fit.of(fit.design, settings)
    run = Descent.of(fit, replace(settings, steps=min(settings.steps, most, _MOST_STEPS)))
    return is_at_best(
        run, _CLOSE if run.solver.is_noisy or fit.reference.status == "stopped" else 1e-6
    )


def of_many(outcomes: Sequence[CurveOutcome]) -> str:
    endings = Counter(one.ending.brief for one in outcomes if one.ending not in (BEST, NEAR_BEST))
    best = len(outcomes) - endings.total()
    others = [f"{number} {_ENDS.get(brief, brief)}" for brief, number in endings.most_common()]
    return joined(
        [f"{best or 'none'} {'ends' if best < 2 else 'end'} at the best fit found", *others]
    )


def destinations(outcomes: Sequence[CurveOutcome]) -> list[list[CurveOutcome]]:
    """The runs that came to rest, grouped by how well they fit, with the best first."""
    groups: list[list[CurveOutcome]] = []
    for one in sorted(outcomes, key=lambda one: np.nan_to_num(one.run.trace.costs[-1], nan=np.inf)):
        if one.ending in (BEST, NEAR_BEST) and groups:
            groups[0].append(one)
        elif one.ending in (BEST, NEAR_BEST, LOCAL, TOWARDS_LOCAL):
            last = groups[-1][0].bottom if groups else None
            if not (last and one.bottom and np.isclose(last, one.bottom, 1e-6, 0)):
                groups.append([])
            groups[-1].append(one)
    return groups
