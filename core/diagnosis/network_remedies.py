"""The changes that might help a network. Each is a list, which is empty if it does not apply."""

from dataclasses import dataclass, replace
from typing import Any

from core.diagnosis.advice import MOST_WORTH_WAITING_FOR
from core.diagnosis.verdict import Remedy, allow_steps, set_rate
from core.fitting.descent import Descent
from core.networks.problem import NetworkProblem
from core.networks.usual import usual_hidden, usual_strength
from core.objective.network import MAX_UNITS, in_words
from core.settings import Settings
from core.settings.fields import TUNING
from core.wording import figure, round_down

_OTHER_SEEDS = 3


@dataclass(frozen=True, eq=False)
class Remedies:
    run: Descent
    problem: NetworkProblem
    settings: Settings
    usual_rate: float

    def scaled_start(self) -> list[Remedy]:
        if self.settings.init == "scaled" and not self.settings.start:
            return []
        return [Remedy("Start from scaled random weights", {"init": "scaled", "start": None})]

    def standardizing(self) -> list[Remedy]:
        changes = {"standardize": True, "learning_rate": None, "start": None}
        return [] if self.settings.standardize else [Remedy("Standardize the features", changes)]

    def down_to_the_usual_rate(self) -> list[Remedy]:
        return [set_rate(self.usual_rate)] if (self.run.rate or 0) > self.usual_rate else []

    def lower_rates(self) -> list[Remedy]:
        tenth = [set_rate(round_down(self.run.rate / 10, 1))] if self.run.rate else []
        return [*self.down_to_the_usual_rate(), *tenth]

    def faster_methods(self) -> list[Remedy]:
        remedies = []
        if self.run.rate and self.run.rate < self.usual_rate:
            remedies.append(set_rate(self.usual_rate))
        changes: dict[str, Any] = {"solver": "adam"} | dict.fromkeys(TUNING)
        if self.settings.solver != "adam":
            remedies.append(Remedy("Switch to Adam", changes))
        elif self.settings.is_tuned_by_hand:
            remedies.append(Remedy("Use Adam's default settings", changes))
        return remedies

    def more_steps(self) -> list[Remedy]:
        steps = min(max(5 * self.settings.steps, 1000), MOST_WORTH_WAITING_FOR)
        if self.run.trace.ending != "budget" or steps <= self.settings.steps:
            return []
        return [allow_steps(steps)]

    def usual_batch(self) -> list[Remedy]:
        usual = self.problem.usual_batch
        is_small = 0 < self.run.solver.batch_size < usual / 2
        return [Remedy(f"Use batches of {usual}", {"batch_size": usual})] if is_small else []

    def tanh(self) -> list[Remedy]:
        is_in_use = self.problem.predictor.activation == "tanh"
        return [] if is_in_use else [Remedy("Switch to tanh", {"activation": "tanh"})]

    def usual_penalty(self) -> list[Remedy]:
        usual = usual_strength(self.problem.rows, len(self.problem.predictor.terms))
        is_strong = self.problem.penalty.strength > 3 * usual
        return [Remedy(f"Set λ to {figure(usual)}", {"strength": usual})] if is_strong else []

    def no_penalty(self) -> list[Remedy]:
        """Only held-out rows can show that this does more than learn the noise."""
        can_tell = self.problem.penalty.strength and self.problem.held_rows
        return [Remedy("Set λ to 0", {"strength": 0.0})] if can_tell else []

    def other_seeds(self) -> list[Remedy]:
        if self.settings.start or self.settings.init == "zero":
            return []
        seeds = ((self.settings.seed + more) % 2**32 for more in range(1, _OTHER_SEEDS + 1))
        return [Remedy(f"Use seed {seed}", {"seed": seed}) for seed in seeds]

    def more_units(self) -> list[Remedy]:
        """With no held-out rows, never so many that they could learn the rest by heart."""
        problem, network = self.problem, self.problem.predictor
        wider = tuple(min(max(2 * units, 8), MAX_UNITS) for units in network.hidden)
        usual = usual_hidden(problem.rows, len(network.terms), network.outputs)
        return [
            Remedy(f"Use {in_words(size)}", {"hidden": size, "start": None})
            for size in dict.fromkeys([wider, usual])
            if size > network.hidden
            and (problem.held_rows or replace(network, hidden=size).size < problem.rows / 2)
        ]
