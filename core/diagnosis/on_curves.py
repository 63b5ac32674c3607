"""What became of a run on a typed curve, where the ground around its end can be measured."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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
from core.fitting.descent import Descent
from core.lazy import cached_property
from core.numerics.arrays import Mask, Vector, lengths_of
from core.wording import figure, joined, name_lines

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
SADDLE = Ending("stopped", "Stuck on a saddle", "Will get stuck on a saddle", "a saddle")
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
    SADDLE: "the ground is level here, though it falls away to one side",
    LEVEL: "the ground is level here",
    STUCK: "its steps no longer lower the cost",
    BOUNCING: "its last steps still go back and forth",
    UNFINISHED: "it is still moving",
}
_FAINT = 1e-4  # an effect, as a share of that at the best fit
_UNLIKE = 10  # the ratio of two effects
_FAR = 100  # times as large as at the start and at the best fit
CLOSE = 0.01  # of the least cost
_ENDS = {
    LOCAL.brief: "in a local minimum",
    PLATEAU.brief: "on a plateau",
    SADDLE.brief: "on a saddle",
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

    @property
    def beats_the_search(self) -> bool:
        least = self.run.reference.cost
        return bool(
            least - self.run.trace.costs[-1] > 1e-5 * least + 1e-12 * self.problem.cost_scale
        )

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
        first, last = np.abs(self.run.trace.thetas[[0, -1]])
        telling = self.problem.target_scale / self.problem.term_sizes
        usual = np.max([first, np.abs(self.run.reference.theta), telling], axis=0)
        return np.asarray(last > _FAR * usual)

    @cached_property
    def bottom(self) -> float | None:
        """The cost at the minimum that the run's end drains into, if it is not the best found."""
        problem, last = self.problem, self.run.trace.thetas[-1]
        bottom = problem.nearest_minimum(last)
        if bottom is None:
            return None
        cost, least = float(problem.cost(bottom)), self.run.reference.cost
        is_almost_there = self.run.trace.costs[-1] - cost < 0.1 * (cost - least)
        return cost if is_almost_there and cost > 1.001 * least else None

    @cached_property
    @np.errstate(all="ignore")
    def ending(self) -> Ending:
        trace, plain = self.run.trace, Outcome(self.run).ending
        if plain in (RUNNING, BEST):
            return plain
        if plain == BLOWN_UP:
            return NO_VALUE if self._undefined_rows.any() else BLOWN_UP
        never_settles = self.run.solver.is_noisy or self.problem.flaw
        if never_settles and self.bottom is None and is_at_best(self.run, CLOSE):
            return NEAR_BEST
        if self._is_far.any() and trace.costs[-1] < trace.costs[0] and self.run.solver.searches:
            return RUNNING_OFF
        end = trace.thetas[-1]
        slope = np.abs(self.problem.gradient(end) / self.problem.term_sizes).max()
        if slope < 1e-6 * self.problem.target_scale and self.problem.curves_down(end):
            return SADDLE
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
        if self.ending == SADDLE and self.run.solver.name == "newton":
            return f"{_FINDINGS[SADDLE]}, and Newton's method seeks any level spot"
        if self.ending == RUNNING_OFF:
            place = int(self._is_far.argmax())
            name = self.problem.formula.parameters[place]
            return f"{name} has grown to {figure(self.end[place])}, and the cost only levels off"
        sizes, names = self.problem.term_sizes, self.problem.formula.parameters
        ratio, is_under_way = sizes.max() / sizes.min(), self.ending in (UNFINISHED, BOUNCING)
        if is_under_way and self.run.rate and ratio > _UNLIKE:
            most, least = names[sizes.argmax()], names[sizes.argmin()]
            times = figure(ratio, 2)
            return f"{most} moves the curve {times} times as far as {least}, so no rate suits both"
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
        if self.beats_the_search:
            return f"{cost}, which is even lower than the search found"
        if doubts := self.problem.doubts:
            headline = doubts[0].partition(":")[0]
            return f"{cost}. But {headline[0].lower()}{headline[1:]}; see Results"
        return f"{cost}, and a search from many starts found nothing lower"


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
