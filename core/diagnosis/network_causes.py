"""What may have held a network back, each with what was seen of it and what might help."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from core.diagnosis.advice import MOST_WORTH_WAITING_FOR
from core.diagnosis.on_networks import NetworkOutcome
from core.diagnosis.verdict import Kind, Remedy
from core.networks.units import Units
from core.networks.usual import usual_hidden, usual_strength
from core.objective.network import MAX_UNITS
from core.settings import Settings
from core.settings.fields import TUNING
from core.wording import count, figure, joined, round_down

_MANY_DEAD, _MOSTLY_FLAT = 0.25, 0.6  # shares of a layer
_FAINT, _FADED = 1e-6, 0.02  # a slope; and the first layer's as a share of the last one's
STILL_FALLING = 0.02
STILL_IMPROVING = "Still improving", "Will still be improving at the end"
_OTHER_SEEDS = 3


class Cause(NamedTuple):
    kind: Kind
    headline: str
    forecast: str
    seen: str
    remedies: list[Remedy]  # the likeliest first
    # Whether what was seen is reason enough. Otherwise it is named only if a remedy works.
    is_evident: bool = False


def in_words(hidden: tuple[int, ...]) -> str:
    if len(hidden) > 1 and len(set(hidden)) == 1:
        return f"{len(hidden)} layers of {count(hidden[0], 'unit')}"
    if len(hidden) == 1:
        return f"one layer of {count(hidden[0], 'unit')}"
    return f"layers of {joined(list(map(str, hidden)))} units"


@dataclass(frozen=True, eq=False)
class Causes:
    outcome: NetworkOutcome
    settings: Settings
    usual_rate: float

    @property
    def hidden(self) -> tuple[int, ...]:
        return self.outcome.problem.predictor.hidden

    def _with_a_scaled_start(self) -> list[Remedy]:
        if self.settings.init == "scaled" and not self.settings.start:
            return []
        return [Remedy("Start from scaled random weights", {"init": "scaled", "start": None})]

    def _with_standardizing(self) -> list[Remedy]:
        changes = {"standardize": True, "learning_rate": None, "start": None}
        return [] if self.settings.standardize else [Remedy("Standardize the features", changes)]

    def _with_a_lower_rate(self) -> list[Remedy]:
        rate = self.outcome.run.rate or 0
        rates = [self.usual_rate] if rate > self.usual_rate else []
        return [_at_rate(lower) for lower in (*rates, round_down(rate / 10, 1)) if lower]

    def _with_a_faster_method(self) -> list[Remedy]:
        rate, remedies = self.outcome.run.rate, []
        if rate and rate < self.usual_rate:
            remedies.append(_at_rate(self.usual_rate))
        changes: dict[str, Any] = {"solver": "adam"} | dict.fromkeys(TUNING)
        if self.settings.solver != "adam":
            remedies.append(Remedy("Switch to Adam", changes))
        elif self.settings.is_tuned_by_hand:
            remedies.append(Remedy("Use Adam's default settings", changes))
        return remedies

    def _with_more_steps(self) -> list[Remedy]:
        steps = min(max(5 * self.settings.steps, 1000), MOST_WORTH_WAITING_FOR)
        if self.outcome.run.trace.ending != "budget" or steps <= self.settings.steps:
            return []
        return [Remedy(f"Allow {steps:,} steps", {"steps": steps})]

    def _with_the_usual_batch(self) -> list[Remedy]:
        usual = self.outcome.problem.usual_batch
        is_small = 0 < self.outcome.run.solver.batch_size < usual / 2
        return [Remedy(f"Use batches of {usual}", {"batch_size": usual})] if is_small else []

    def _with_tanh(self) -> list[Remedy]:
        is_in_use = self.outcome.problem.predictor.activation == "tanh"
        return [] if is_in_use else [Remedy("Switch to tanh", {"activation": "tanh"})]

    def breakdown(self) -> Cause | None:
        """What is wrong however well the run happens to fit."""
        outcome, trace = self.outcome, self.outcome.run.trace
        if outcome.is_thrown_uphill:
            seen = f"the cost rises from {figure(trace.costs[0])} to {figure(trace.costs[-1])}"
            seen = (
                f"{seen} {outcome.after}"
                if trace.length
                else "the first step makes the numbers overflow"
            )
            remedies = [
                *self._with_standardizing(),
                *self._with_a_lower_rate(),
                *self._with_a_scaled_start(),
            ]
            return Cause("diverged", "Diverged", "Will diverge", seen, remedies, True)
        at_first = Units(outcome.problem, trace.thetas[0]).are_copies
        copied = np.flatnonzero(np.logical_and(at_first, outcome.units.are_copies)).tolist()
        if not copied:
            return None
        which = "each layer" if len(copied) == len(self.hidden) > 1 else f"layer {copied[0] + 1}"
        seen = f"all the units of {which} start alike, so they get the same gradient and stay alike"
        headlines = "The units are copies of each other", "The units will stay copies of each other"
        return Cause("stopped", *headlines, seen, self._with_a_scaled_start(), True)

    def about_dead_units(self) -> str:
        dead = [int(layer.sum()) for layer in self.outcome.units.dead]
        if not any(dead):
            return ""
        problem = self.outcome.problem
        rows = (
            "every row"
            if problem.watched is problem
            else f"all {problem.watched.rows:,} rows tried"
        )
        give = "gives" if sum(dead) == 1 else "give"
        return f"{sum(dead)} of {count(sum(self.hidden), 'unit')} {give} 0 for {rows}"

    def _of_the_units(self) -> Iterator[Cause]:
        units, is_plain = self.outcome.units, self.outcome.is_no_better_than_a_constant
        restarts = [*self._with_a_scaled_start(), *self._with_standardizing()]
        if max(layer.mean() for layer in units.dead) >= _MANY_DEAD:
            seen = f"{self.about_dead_units()}, so no gradient reaches them"
            remedies = [
                *restarts,
                *self._with_a_lower_rate()[:1],
                *self._with_tanh(),
            ]
            is_cut_off = any(layer.all() for layer in units.dead)
            yield Cause("stopped", "Dead units", "Units will die", seen, remedies, is_cut_off)
        if max(units.saturated) >= _MOSTLY_FLAT:
            shares = [
                f"{share:.0%} in layer {n}"
                for n, share in enumerate(units.saturated, 1)
                if share >= _MOSTLY_FLAT
            ]
            seen = (
                f"most values lie where the activation is flat ({joined(shares)}), so little "
                "gradient gets through"
            )
            remedies = [*restarts, *self._with_a_lower_rate()[:1]]
            yield Cause(
                "crawling", "Saturated units", "Units will saturate", seen, remedies, is_plain
            )
        at_first = Units(self.outcome.problem, self.outcome.run.trace.thetas[0])
        for when, slopes in ("end", units.gradients), ("start", at_first.gradients):
            if slopes[0] < max(_FAINT, _FADED * slopes[-1]):
                listed = ", ".join(figure(slope, 1) for slope in slopes)
                seen = f"at the {when}, a weight's typical slope by layer is {listed}"
                remedies = [*restarts, *self._with_tanh(), *self._with_a_faster_method()]
                yield Cause(
                    "crawling", "Vanishing gradients", "The gradients will vanish", seen, remedies
                )

    def _of_the_penalty(self, times_the_usual: float) -> Iterator[Cause]:
        problem = self.outcome.problem
        usual = usual_strength(problem.rows, len(problem.predictor.terms))
        if (strength := problem.penalty.strength) > times_the_usual * usual:
            weaker = usual if strength > 3 * usual else 0.0
            remedy = Remedy(f"Set λ to {figure(weaker)}", {"strength": weaker})
            seen = f"λ = {figure(strength)} holds the weights back"
            yield Cause(
                "stopped",
                "The penalty is too strong",
                "The penalty will be too strong",
                seen,
                [remedy],
            )

    def _of_the_steps(self) -> Iterator[Cause]:
        outcome, faster = self.outcome, self._with_a_faster_method()
        steps = count(outcome.run.trace.length, "step")
        if outcome.jumps_about:
            seen = f"the cost still jumps up and down after {steps}"
            yield Cause(
                "zigzagging", "Not settling", "Will not settle", seen, self._with_a_lower_rate()
            )
        elif outcome.recent_fall > STILL_FALLING:
            seen = f"the cost fell by {outcome.recent_fall:.0%} in the last fifth of its {steps}"
            yield Cause("crawling", *STILL_IMPROVING, seen, [*self._with_more_steps(), *faster])
        seen = f"the loss is still {figure(outcome.loss)} after {steps}"
        yield Cause(
            "crawling", "A poor start", "The start is poor", seen, self._with_a_scaled_start()
        )
        remedies = [*self._with_standardizing(), *faster, *self._with_the_usual_batch()]
        yield Cause("crawling", "Slow to learn", "Will be slow to learn", seen, remedies)
        yield Cause(
            "crawling", "Out of steps", "Will run out of steps", seen, self._with_more_steps()
        )

    def _of_the_seed(self) -> Iterator[Cause]:
        settings = self.settings
        if settings.start or settings.init == "zero":
            return
        seeds = ((settings.seed + more) % 2**32 for more in range(1, _OTHER_SEEDS + 1))
        remedies = [Remedy(f"Use seed {seed}", {"seed": seed}) for seed in seeds]
        headlines = "Stuck in a local minimum", "Will get stuck in a local minimum"
        if self.outcome.run.trace.ending == "no gain":  # it may have stopped on a slope
            headlines = "An unlucky start", "The start is unlucky"
        seen = f"{self.outcome.score()}, and the same network does better from another start"
        yield Cause("stopped", *headlines, seen, remedies)

    def _of_the_size(self) -> Iterator[Cause]:
        problem = self.outcome.problem
        usual = usual_hidden(problem.rows, len(problem.predictor.terms), problem.loss.outputs)
        wider = tuple(min(max(2 * units, 8), MAX_UNITS) for units in self.hidden)
        sizes = dict.fromkeys(size for size in (wider, usual) if size > self.hidden)
        remedies = [
            Remedy(f"Use {in_words(size)}", {"hidden": size, "start": None}) for size in sizes
        ]
        seen = f"with {in_words(self.hidden)}, {self.outcome.score()}"
        yield Cause(
            "stopped", "Too small for the data", "Will be too small for the data", seen, remedies
        )

    def likeliest_first(self) -> Iterator[Cause]:
        if self.outcome.problem.predictor.activation == "linear":
            seen = "however many linear layers there are, together they are one linear model"
            headlines = "A linear activation cannot bend", "A linear activation will not bend"
            yield Cause("stopped", *headlines, seen, self._with_tanh())
        yield from self._of_the_penalty(3)
        yield from self._of_the_units()
        yield from self._of_the_steps()
        yield from self._of_the_seed()
        yield from self._of_the_size()
        yield from self._of_the_penalty(0)


def _at_rate(rate: float) -> Remedy:
    return Remedy(f"Set the learning rate to {figure(rate)}", {"learning_rate": rate})
