"""Values of λ that matter for the data at hand."""

import numpy as np

from core.numerics.arrays import Vector
from core.objective.problem import Problem
from core.wording import round_down


def _strongest_pull(problem: Problem) -> float:
    """The steepest slope of the loss along any weight, when only the intercept is fitted."""
    return float(np.abs(problem.pull_on_zero_weights()).max()) or 1.0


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
