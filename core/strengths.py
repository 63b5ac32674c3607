"""Values of λ that matter for the data at hand, and what other tools call them."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Vector
from core.problem import Problem, SummarizedProblem
from core.wording import round_down


def _strongest_pull(problem: Problem) -> float:
    """The steepest slope of the loss along any weight, when only the intercept is fitted."""
    design, basis = problem.basis.design, problem.basis
    if isinstance(problem, SummarizedProblem):
        rows = slice(int(design.intercept), None)  # the first row is the intercept's to fit
        pulls = basis.aim[rows] @ basis.root[rows] * problem.penalty.weights
    else:
        theta = np.zeros((problem.loss.outputs, basis.size))
        if design.intercept:
            logs = np.log(np.bincount(design.dataset.target.astype(int)))
            theta[:, 0] = logs if problem.loss.outputs > 1 else logs[1] - logs[0]
        pulls = problem.loss_gradient(theta.ravel()) * problem.penalty.weights
    return float(np.abs(pulls).max()) or 1.0


def _variances(problem: Problem) -> Vector:
    basis = problem.basis
    variances = (basis.design.summary.deviation[basis.kept] / basis.scale) ** 2
    return problem.loss.max_curvature * variances[variances > 0] if variances.any() else np.ones(1)


def default_strength(problem: Problem) -> float:
    """Enough to see: a tenth of what zeroes every weight, or about a tenth of shrinkage."""
    l1_ratio = problem.penalty.l1_ratio
    ridge = 0.05 * float(np.median(_variances(problem)))
    lasso = 0.1 * _strongest_pull(problem)
    return round_down(1 / (l1_ratio / lasso + (1 - l1_ratio) / ridge))


def strength_range(problem: Problem) -> tuple[float, float]:
    """From barely any effect to weights of zero, or nearly so."""
    l1_ratio, variances = problem.penalty.l1_ratio, _variances(problem)
    high = 50 * float(variances.max())
    low = 1e-4 * float(variances.min())
    if l1_ratio > 0:
        all_zero = _strongest_pull(problem) / l1_ratio
        high = 1.3 * all_zero if l1_ratio >= 0.05 else min(high, 1.3 * all_zero)
        low = 1e-3 * high * float(variances.min() / variances.max()) ** 0.5 * l1_ratio**0.5
        low = max(low, high * 1e-12)
    # Powers of one feature are nearly collinear, and respond to far smaller penalties.
    return low / 10 ** min(problem.basis.design.degree - 1, 4), high


@dataclass(frozen=True)
class Convention:
    """Another tool's name for the penalty: factor · λ, or factor / λ."""

    symbol: str
    factor: float = 1.0
    is_inverse: bool = False

    def from_strength(self, strength: float) -> float:
        if self.is_inverse:
            return self.factor / strength if strength else np.inf
        return self.factor * strength

    def to_strength(self, value: float) -> float:
        return self.factor / value if self.is_inverse else value / self.factor


def convention(name: str, problem: Problem) -> Convention:
    rows, l1_ratio = problem.rows, problem.penalty.l1_ratio
    if name == "course":
        return Convention("course λ", 2 * rows)
    if name != "scikit-learn":
        return Convention("λ")
    if not isinstance(problem, SummarizedProblem):
        return Convention("C", 1 / (rows * _sklearn_share(problem)), is_inverse=True)
    return Convention("alpha", 2 - l1_ratio if l1_ratio else 2 * rows)


def _sklearn_share(problem: Problem) -> float:
    """scikit-learn halves the squares. For two softmax classes it fits the difference of the two
    weight vectors, whose squares are twice theirs."""
    return 1.0 if problem.loss.outputs == 2 else 2 - problem.penalty.l1_ratio


def sklearn_l1_ratio(problem: Problem) -> float:
    return problem.penalty.l1_ratio / _sklearn_share(problem)
