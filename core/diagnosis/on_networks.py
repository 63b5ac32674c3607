"""What can be measured of a network's run. There is no optimum to judge it by."""

from dataclasses import dataclass

import numpy as np

from core.design.design import Design
from core.diagnosis.early_stopping import HeldOutCosts
from core.diagnosis.motion import rises_late
from core.fitting.descent import Descent
from core.lazy import cached_property
from core.losses.base import ClassLoss
from core.networks.chance import beats_one_guess
from core.networks.problem import NetworkProblem
from core.networks.units import Units
from core.numerics.arrays import Vector
from core.wording import count, digits_to_tell, figure, quote

# These are shares of the loss of a constant prediction.
_GOOD, _FAIR, _CLEAR_GAIN, _NOTHING = 0.04, 0.2, 0.03, 0.97
_CLEARLY_LOWER = 0.85  # times another loss
_NEARLY_ALL = 0.98  # of the fitted rows, in their right classes
_STILL_FALLING = 0.02  # in the last fifth of the steps


def is_clear_gain(share: float, other: float) -> bool:
    """Both are losses, as shares of a constant's."""
    return share < min(_CLEARLY_LOWER * other, other - _CLEAR_GAIN)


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
        return HeldOutCosts(
            trace.steps[frames], held_out.mean_loss(trace.thetas[frames]), None, 0.0
        )

    @property
    def held_unexplained(self) -> Vector:
        """Along the run. Without held-out rows, the fitted ones stand in."""
        if not (self.held and self.problem.held_out):
            return np.array([self.unexplained])
        return self.held.costs / self.problem.held_out.constant_cost

    def predicts_better_than(self, other: "NetworkOutcome", at_its_end: bool = False) -> bool:
        """Than the other's best step, to which the user could go back."""
        own = self.held_unexplained[-1:] if at_its_end else self.held_unexplained
        return is_clear_gain(np.fmin.reduce(own), np.fmin.reduce(other.held_unexplained))

    def clearly_beats(self, other: "NetworkOutcome") -> bool:
        """On the fitted rows and the held-out ones alike, so that learning the noise is no gain."""
        return (
            is_clear_gain(self.unexplained, other.unexplained)
            and self.predicts_better_than(other, at_its_end=True)
            and (other.is_thrown_uphill or not self.merit < other.merit)
        )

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
    def is_thrown_uphill(self) -> bool:
        trace = self.run.trace
        has_risen = trace.costs[-1] > 2 * trace.costs[0] and self.unexplained > 2
        return bool(trace.status == "diverged" or has_risen)

    @property
    def recent_fall(self) -> float:
        """The share by which the cost fell in the last fifth of a run that used all its steps."""
        trace = self.run.trace
        if trace.ending != "budget" or trace.length < 0.8 * trace.tried:
            return 0.0
        earlier = trace.costs[np.searchsorted(trace.steps, 0.8 * trace.length, "right") - 1]
        return float(1 - trace.costs[-1] / earlier) if earlier > 0 else 0.0

    @property
    def is_still_falling(self) -> bool:
        return self.recent_fall > _STILL_FALLING

    @property
    def jumps_about(self) -> bool:
        late = self.run.trace.costs[-max(len(self.run.trace.costs) // 5, 4) :]
        return rises_late(self.run) and bool(np.ptp(late) > 0.1 * self.problem.constant_cost)

    @property
    def after(self) -> str:
        return f"after {count(self.run.trace.length, 'step')}"

    # What follows is measured on the held-out rows or, if there are none, on the fitted ones.

    @property
    def _rows(self) -> Design:
        return self.problem.held_rows or self.problem.design

    @cached_property
    @np.errstate(all="ignore")
    def _scores(self) -> Vector:
        return self.problem.scores_on(self.units.theta, self._rows.columns)

    @property
    @np.errstate(all="ignore")
    def has_found_a_pattern(self) -> bool:
        target, fitted = self._rows.dataset.target, self.problem.design.dataset.target
        return beats_one_guess(self.problem.loss, self._scores, target, fitted)

    @cached_property
    @np.errstate(all="ignore")
    def merit(self) -> float:
        """The number of rows in their right classes, or R²."""
        loss, target = self.problem.loss, self._rows.dataset.target
        if isinstance(loss, ClassLoss):
            return int(np.count_nonzero(loss.classes(self._scores) == target))
        return float(1 - np.mean((self._scores - target) ** 2) / target.var())

    @property
    def merit_in_words(self) -> str:
        if self._rows.dataset.classes:
            return f"{self.merit:,}"
        return figure(self.merit, min(digits_to_tell(self.merit, 1, 4) - 1, 6))

    def score(self) -> str:
        dataset = self._rows.dataset
        rows = count(len(dataset), "held-out row" if self.problem.held_rows else "fitted row")
        if not dataset.classes and np.isfinite(self.merit):
            return f"R² is {self.merit_in_words} on the {rows}"
        if not dataset.classes:
            miss = np.abs(self._scores - dataset.target).mean()
            return f"it misses the {rows} by {figure(miss)} on average"
        score = f"it gets {self.merit_in_words} of the {rows} right"
        commonest = np.bincount(self.problem.design.dataset.target.astype(int)).argmax()
        guessed = np.count_nonzero(dataset.target == commonest)
        if guessed > 0.8 * len(dataset):  # a high score then says little by itself
            score += f" (always saying {quote(dataset.classes[commonest])} gets {guessed:,})"
        return score
