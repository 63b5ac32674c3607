"""How well parameters predict a set of rows."""

from dataclasses import dataclass

import numpy as np

from core.design.design import Design
from core.fitting.fit import Fit
from core.lazy import cached_property
from core.losses.log_loss import sigmoid
from core.numerics.arrays import Indices, Matrix, Vector

THRESHOLDS = np.arange(101) / 100


@dataclass(frozen=True, eq=False)
class FitOnRows:
    fit: Fit
    theta: Vector
    rows: Design

    def squared_error(self) -> float:
        problem = self.fit.problem
        if self.fit.is_linear and not problem.loss.has_link:
            return float(problem.basis.squared_error(self.theta, self.rows.summary))
        return float(np.mean((problem.loss.predict(self._scores) - self.rows.dataset.target) ** 2))

    def baseline_error(self) -> float:
        """The error of predicting the mean or, with no constant term, zero (as in statsmodels)."""
        summary = self.rows.summary
        offset = 0.0 if self.fit.design.holds_a_constant else summary.mean[-1]
        return float(summary.deviation[-1] ** 2 + offset**2)

    def spare_rows(self) -> int:
        return self.fit.problem.rows - self.fit.problem.size

    def adjustment(self) -> float:
        """The factor by which adjusted R² allows for the parameters that fitted these rows."""
        problem, spare = self.fit.problem, self.spare_rows()
        is_free = not (problem.penalty.strength or self.fit.network)
        if not is_free or self.rows is not self.fit.design or spare <= 0:
            return np.nan
        return (problem.rows - self.rows.holds_a_constant) / spare

    def training_target(self) -> Vector:
        return self.fit.dataset.target

    @cached_property
    def _scores(self) -> Vector:
        return self.fit.problem.scores_on(self.theta, self.rows.columns)

    def scores_and_target(self) -> tuple[Vector, Vector]:
        return self._scores, self.rows.dataset.target


@np.errstate(over="ignore", invalid="ignore")
def measure(fit: Fit, theta: Vector, rows: Design | None = None) -> dict[str, float]:
    """The loss's own measures of fit, on the training rows unless others are given."""
    return fit.problem.loss.measures(FitOnRows(fit, theta, rows or fit.design))


@dataclass(frozen=True, eq=False)
class Roc:
    """Rows called positive at each of THRESHOLDS, and the whole curve."""

    true_positives: Indices
    false_positives: Indices
    curve: Matrix  # (false-positive rate, true-positive rate)
    area: float

    @classmethod
    def of(cls, scores: Vector, target: Vector) -> "Roc":
        positive, negative = np.sort(scores[target == 1]), np.sort(scores[target == 0])
        cuts = np.append(np.inf, np.unique(scores)[::-1])
        # Held-out rows can lack a class; its rate then stays at zero, and there is no area.
        rates = [_reaching(side, cuts) / max(len(side), 1) for side in (negative, positive)]
        area = float(np.trapezoid(rates[1], rates[0])) if len(positive) * len(negative) else np.nan
        true, false = (_reaching(sigmoid(side), THRESHOLDS) for side in (positive, negative))
        return cls(true, false, np.column_stack(rates), area)


def _reaching(ordered: Vector, cuts: Vector) -> Indices:
    return len(ordered) - np.searchsorted(ordered, cuts)
