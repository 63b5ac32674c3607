"""What can be measured of a network's run. There is no optimum to judge it by."""

from dataclasses import dataclass

import numpy as np

from core.diagnosis.early_stopping import HeldOutCosts
from core.diagnosis.motion import rises_late
from core.fitting.descent import Descent
from core.lazy import cached_property
from core.losses.base import ClassLoss
from core.networks.problem import NetworkProblem
from core.networks.units import Units
from core.wording import count, digits_to_tell, figure

# These are shares of the loss of a constant prediction.
_GOOD, _FAIR, _CLEAR_GAIN, _NOTHING = 0.04, 0.2, 0.03, 0.97
_CLEARLY_LOWER = 0.85  # times another loss
_NEARLY_ALL = 0.98  # of the fitted rows, in their right classes


@dataclass(frozen=True, eq=False)
class NetworkOutcome:
    run: Descent
    problem: NetworkProblem

    @cached_property
    def units(self) -> Units:
        return Units(self.problem, self.run.trace.thetas[-1])

    @cached_property
    def loss(self) -> float:
        """At the end, without the penalty."""
        if self.run.trace.status == "diverged":
            return np.inf
        return float(self.problem.watched.mean_loss(self.run.trace.thetas[-1]))

    @property
    def unexplained(self) -> float:
        return self.loss / self.problem.constant_cost

    @cached_property
    def held(self) -> HeldOutCosts | None:
        if not (held_out := self.problem.held_out):
            return None
        trace = self.run.trace
        frames = slice(-1 if trace.tried else 0, None)  # one that is wound back ends at its least
        costs = held_out.mean_loss(trace.thetas[frames])
        return HeldOutCosts(trace.steps[frames], costs, None, 0.0)

    @property
    def held_unexplained(self) -> float:
        """At its least. Without held-out rows, the fitted ones stand in."""
        if not (self.held and self.problem.held_out):
            return self.unexplained
        return float(self.held.costs[self.held.best]) / self.problem.held_out.constant_cost

    @property
    def fits_well(self) -> bool:
        loss, (rows, target) = self.problem.loss, self.problem.watched.data
        if self.unexplained < _GOOD or not isinstance(loss, ClassLoss):
            return self.unexplained < _GOOD
        is_right = loss.classes(self.problem.predictor.scores(self.units.theta, rows)) == target
        return bool(is_right.mean() >= _NEARLY_ALL and self.unexplained < _FAIR)

    @property
    def is_no_better_than_a_constant(self) -> bool:
        return not self.unexplained < _NOTHING

    @property
    def has_found_no_pattern(self) -> bool:
        return not self.held_unexplained < _NOTHING

    def clearly_beats(self, other: "NetworkOutcome") -> bool:
        """On the fitted rows and the held-out ones alike, so that learning the noise is no gain."""
        pairs = (
            (self.unexplained, other.unexplained),
            (self.held_unexplained, other.held_unexplained),
        )
        return all(
            own < min(_CLEARLY_LOWER * theirs, theirs - _CLEAR_GAIN) for own, theirs in pairs
        )

    @property
    def is_thrown_uphill(self) -> bool:
        costs = self.run.trace.costs
        return bool(
            self.run.trace.status == "diverged"
            or (costs[-1] > 2 * costs[0] and self.unexplained > 2)
        )

    @property
    def recent_fall(self) -> float:
        """The share by which the cost fell in the last fifth of a run that used all its steps."""
        trace = self.run.trace
        if trace.ending != "budget" or 0 < trace.length < 0.8 * trace.tried:
            return 0.0
        earlier = trace.costs[np.searchsorted(trace.steps, 0.8 * trace.length, "right") - 1]
        return float(1 - trace.costs[-1] / earlier) if earlier > 0 else 0.0

    @property
    def jumps_about(self) -> bool:
        late = self.run.trace.costs[-max(len(self.run.trace.costs) // 5, 4) :]
        return rises_late(self.run) and bool(np.ptp(late) > 0.1 * self.problem.constant_cost)

    @property
    def after(self) -> str:
        return f"after {count(self.run.trace.length, 'step')}"

    @np.errstate(all="ignore")
    def score(self) -> str:
        """In words, on the held-out rows if there are any."""
        problem, design = self.problem, self.problem.held_rows or self.problem.design
        scores, target = problem.scores_on(self.units.theta, design.columns), design.dataset.target
        rows = count(len(target), "held-out row" if problem.held_rows else "fitted row")
        if design.dataset.classes:
            called = scores.argmax(axis=0) if scores.ndim > 1 else scores >= 0
            return f"it gets {np.count_nonzero(called == target):,} of the {rows} right"
        if not target.var():
            return f"it misses the {rows} by {figure(np.abs(scores - target).mean())} on average"
        explained = float(1 - np.mean((scores - target) ** 2) / target.var())
        return (
            f"R² is {figure(explained, min(digits_to_tell(explained, 1, 4) - 1, 6))} on the {rows}"
        )
