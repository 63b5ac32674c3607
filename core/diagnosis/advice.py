"""What might help a run, by reasoning alone. remedies.py tries it before it is offered."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from core.diagnosis.verdict import Remedy, allow_steps, set_rate
from core.fitting.descent import Descent, best_rate, choose_solver, tuned_rate
from core.fitting.fit import Fit
from core.objective.curvatures import Curvatures
from core.objective.strengths import default_strength
from core.settings import Settings
from core.settings.fields import TUNING
from core.solvers.driver import TOLERANCE
from core.wording import round_down

NARROW = 30  # a condition number from which the valley is worth a mention
MOST_WORTH_WAITING_FOR = 100_000


def standardized_condition(fit: Fit) -> float:
    """The condition number after switching standardizing on."""
    problem = replace(fit.linear, basis=fit.linear.basis.standardized)
    if fit.chose_strength:  # it would be chosen afresh
        problem = problem.at_strength(default_strength(problem))
    return Curvatures.around(problem, fit.linear.to_standardized(fit.reference.theta)).condition


class Advice:
    """Proposes remedies for runs that differ at most in their learning rate."""

    def __init__(self, fit: Fit, settings: Settings) -> None:
        self.fit, self.settings = fit, settings
        self.condition = fit.curvatures.condition
        self.tuned_rate, self.best_rate = tuned_rate(fit, settings), best_rate(fit, settings)
        self._tuned = choose_solver(fit, replace(settings, beta=None, schedule=None, decay=None))
        self.standardize: Remedy | None = None
        if not settings.standardize and self.condition > NARROW:
            after = standardized_condition(fit)
            if after < self.condition / 3:
                # What was chosen for the old valley would not suit the new one.
                stale = ["learning_rate", "start", "beta", "decay"]
                if settings.schedule == "decay":
                    stale.append("schedule")
                self.standardize = Remedy(
                    "Rescale x" if fit.dataset.width == 1 else "Rescale the features",
                    {"standardize": True} | dict.fromkeys(stale),
                )

    def candidates(self, run: Descent, likeliest: Remedy | None) -> Iterator[Remedy]:
        """Remedies that keep the user's method and number of steps come first."""
        gentle: list[Remedy] = []
        for remedy in (likeliest, self.standardize, self.retune(run)):
            if remedy and remedy not in gentle and "solver" not in remedy.changes:
                gentle.append(remedy)
        yield from gentle
        if self.settings.steps < Settings.steps:
            for label, changes, _ in gentle:
                longer = {"steps": Settings.steps} | changes
                yield Remedy(f"{label} and allow {longer['steps']:,} steps", longer)
        yield from filter(None, [self.change_method(run)])

    def is_timid(self, run: Descent) -> bool:
        return run.rate is not None and run.rate < self.tuned_rate / 3

    def has_too_much_momentum(self, run: Descent) -> bool:
        return (run.solver.momentum(run.problem) or 0) > (self._tuned.momentum(run.problem) or 1)

    def use_best_rate(self) -> Remedy:
        return set_rate(self.best_rate)

    def lower_rate(self, run: Descent) -> Remedy | None:
        return self.use_best_rate() if (run.rate or 0) > self.best_rate else None

    def retune(self, run: Descent) -> Remedy | None:
        if run.rate is None or not self.settings.is_tuned_by_hand:
            return None
        return Remedy("Use this optimizer's default settings", dict.fromkeys(TUNING))

    def less_decay(self, run: Descent) -> Remedy | None:
        return self.without_schedule(run) if self._tuned.decay < run.solver.decay else None

    def without_schedule(self, run: Descent) -> Remedy:
        changes: dict[str, Any] = {"schedule": None, "decay": None, "period": None}
        if self.lower_rate(run):  # the schedule may be all that kept this rate from diverging
            changes["learning_rate"] = self.best_rate
        if self._tuned.decay:
            return Remedy("Shrink the learning rate more slowly", changes)
        return Remedy("Keep the learning rate constant", changes)

    def last_resort(self, run: Descent) -> Remedy | None:
        return self.standardize or self.more_steps(run) or self.change_method(run)

    def more_steps(self, run: Descent) -> Remedy | None:
        """Extrapolates the latest progress, which for most methods is geometric."""
        trace = run.trace
        middle = int(np.searchsorted(trace.steps, trace.length // 2))
        then, now = self.fit.problem.remoteness(trace.thetas[[middle, -1]])
        needed = 10.0 * trace.length
        if not run.solver.is_noisy and trace.length >= 100:
            if now >= then:
                return None
            pace = math.log(then / now) / (trace.length - trace.steps[middle])
            needed = 2 * (trace.length + math.log(max(now / TOLERANCE, 1)) / pace)
        steps = int(max(round_down(needed, 1) + 10 ** int(math.log10(needed)), Settings.steps))
        if steps > MOST_WORTH_WAITING_FOR:
            return None
        return allow_steps(steps)

    def change_method(self, run: Descent) -> Remedy | None:
        has_l1 = self.fit.problem.penalty.has_l1
        name, title = (
            ("nesterov", "the FISTA optimizer") if has_l1 else ("newton", "Newton's method")
        )
        if self.settings.solver == name:
            return None
        return Remedy(f"Switch to {title}", {"solver": name} | dict.fromkeys(TUNING))
