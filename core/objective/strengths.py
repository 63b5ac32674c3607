"""Values of λ that matter for the data at hand."""

import numpy as np

from core.numerics.arrays import Vector
from core.objective.linear import LinearProblem
from core.wording import round_down


def _strongest_pull(problem: LinearProblem) -> float:
    """The steepest slope of the loss along any weight, when only the intercept is fitted."""
    return float(np.abs(problem.pull_on_zero_weights()).max()) or 1.0


def _variances(problem: LinearProblem) -> Vector:
    basis = problem.basis
    variances = (basis.design.summary.deviation[basis.kept] / basis.scale) ** 2
    return problem.loss_curvature * variances[variances > 0] if variances.any() else np.ones(1)


def default_strength(problem: LinearProblem) -> float:
    """Enough to see: a tenth of what zeroes every weight, or about a tenth of shrinkage."""
    l1_ratio = problem.penalty.l1_ratio
    ridge = 0.05 * float(np.median(_variances(problem)))
    lasso = 0.1 * _strongest_pull(problem)
    return round_down(1 / (l1_ratio / lasso + (1 - l1_ratio) / ridge))


def strength_range(problem: LinearProblem) -> tuple[float, float]:
    """It runs from where the penalty has little effect to where it has taken nearly every weight.

    The L1 part acts on the scale of the target, and the L2 part on that of the features alone.
    """
    l1_ratio, variances = problem.penalty.l1_ratio, _variances(problem)
    least, greatest = float(variances.min()), float(variances.max())
    ranges = []
    if l1_ratio < 1:
        ranges.append((1e-4 * least / (1 - l1_ratio), 50 * greatest / (1 - l1_ratio)))
    if l1_ratio > 0:
        past_all_zero = 1.3 * _strongest_pull(problem) / l1_ratio
        share = max(1e-3 * (least / greatest) ** 0.5, 1e-12)
        ranges.append((share * past_all_zero, past_all_zero))
    low, high = (min(ends) for ends in zip(*ranges, strict=True))
    # Powers of one feature are nearly collinear, and respond to far smaller penalties.
    return low / 10 ** min(problem.design.degree - 1, 4), high
