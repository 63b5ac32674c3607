"""How well parameters predict a set of rows."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Indices, Matrix, Vector, row_blocks
from core.design import Design
from core.fit import Fit
from core.losses import sigmoid
from core.problem import Problem, SummarizedProblem
from core.summary import Summary

THRESHOLDS = np.arange(101) / 100


def summarized_loss(problem: Problem, thetas: Matrix, rows: Summary) -> Vector:
    root, aim = problem.basis.stand_in(rows)
    losses: Vector = 0.5 * ((thetas @ root.T - aim) ** 2).sum(axis=-1)
    return losses


def loss_on(problem: Problem, thetas: Matrix, columns: Matrix, target: Vector) -> Vector:
    """The mean loss of each θ on other rows with the same terms."""
    total = np.zeros(len(thetas))
    for block in row_blocks(len(target), len(thetas)):
        scores = problem.scores(thetas, problem.basis.transform(columns[block]))
        total += problem.loss.value(scores, target[block]).sum(axis=-1)
    return total / len(target)


def mean_losses(problem: Problem, thetas: Matrix, rows: Design) -> Vector:
    with np.errstate(over="ignore", invalid="ignore"):
        if isinstance(problem, SummarizedProblem):
            return summarized_loss(problem, thetas, rows.summary)
        return loss_on(problem, thetas, rows.columns, rows.dataset.target)


def predicted_classes(scores: Vector, threshold: float = 0.5) -> Indices:
    classes = scores.argmax(axis=0) if scores.ndim > 1 else sigmoid(scores) >= threshold
    return np.asarray(classes, dtype=int)


def measure(fit: Fit, theta: Vector, rows: Design | None = None) -> dict[str, float]:
    """R² and RMSE, or accuracy and log-loss, on the training rows unless others are given."""
    rows = rows or fit.design
    if fit.model.classifies:
        scores, target = fit.scores(theta, rows.dataset.features), rows.dataset.target
        return {
            "accuracy": float(np.mean(predicted_classes(scores) == target)),
            "log_loss": float(fit.problem.loss.value(scores, target).mean()),
        }
    squared_error = 2 * float(mean_losses(fit.problem, theta[None], rows)[0])
    # Without an intercept the baseline is zero and not the mean, as in R and statsmodels.
    baseline = float(
        rows.summary.deviation[-1] ** 2 + (not rows.intercept) * rows.summary.mean[-1] ** 2
    )
    return {
        "r_squared": 1 - squared_error / baseline if baseline else np.nan,
        "rmse": squared_error**0.5,
    }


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
        rates = [
            (len(side) - np.searchsorted(side, cuts)) / max(len(side), 1)
            for side in (negative, positive)
        ]
        area = float(np.trapezoid(rates[1], rates[0])) if len(positive) * len(negative) else np.nan
        true, false = (
            len(side) - np.searchsorted(sigmoid(side), THRESHOLDS) for side in (positive, negative)
        )
        return cls(true, false, np.column_stack(rates), area)
