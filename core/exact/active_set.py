"""The exact minimum of a quadratic plus an L1 penalty.

Feature-sign search (Lee, Battle, Raina and Ng, 2007): once the signs are known the problem is
a linear system, so guess them, solve, and mend the guess.
"""

import numpy as np

from core import progress
from core.exact.hessians import Hessian
from core.exact.interior import near_minimum
from core.numerics.arrays import EPSILON, Vector

# Under a faint penalty, hundreds of weights come and go a few at a time. After this much work, in
# tries with every weight, the search goes on from an interior-point method's answer.
_PATIENCE = 5
_FEW = 100  # weights, whose solves take no time


def nudges_for(diagonal: Vector) -> Vector:
    """They keep a singular system solvable: a flat direction gets a long step, cut at a zero."""
    return 20 * EPSILON * len(diagonal) * diagonal + 1e-300


def minimize_quadratic(
    hessian: Hessian, gradient: Vector, l1: Vector, start: Vector, most_tries: int | None = None
) -> Vector:
    """Minimize g·d + ½ dᵀHd + Σ l1ⱼ|θⱼ| over θ = start + d.

    If it runs out of `most_tries`, the answer is only lower than the start.
    """
    nudges = nudges_for(hessian.diagonal)
    if not l1.any():
        return start - hessian.plus(nudges).solve(gradient)

    theta, signs = start.copy(), np.sign(start)
    penalized, slope, joining = l1 > 0, gradient, start.nonzero()[0][:4]
    is_always_free, bar = ~penalized, np.where(penalized, l1 * (1 + 1e-11), np.inf)
    work, is_rescued = 0.0, False
    for tries in range(most_tries or 50 + 20 * len(start)):
        progress.update("Finding which weights are zero", tries / (tries + len(start)))
        if tries:  # θ is the best point with its present signs
            slope = gradient + hessian.times(theta - start)
            excess = np.abs(slope) - bar
            (waiting,) = ((excess > 0) & (signs == 0)).nonzero()
            if not len(waiting):
                break
            # The more of the last newcomers stayed, the more are let in.
            room = 2 + 3 * np.count_nonzero(theta[joining]) // 2
            joining = waiting[np.argsort(-excess[waiting])[:room]]
            signs[joining] = -np.sign(slope[joining])
        if work > _PATIENCE and not is_rescued:
            theta, is_rescued = near_minimum(hessian, slope, l1, theta), True
            signs, slope = np.sign(theta), gradient + hessian.times(theta - start)
        (free,) = np.logical_or(is_always_free, signs).nonzero()
        work += (len(free) / len(start)) ** 3 if len(free) > _FEW else 0
        own = hessian.among(free)
        theta[free] = _settle(
            own, nudges[free], (slope + l1 * signs)[free], theta[free], (signs * penalized)[free]
        )
        signs = np.sign(theta)
    return theta


def _settle(
    hessian: Hessian, nudges: Vector, slope: Vector, theta: Vector, signs: Vector
) -> Vector:
    """Go down until the best point is reached at which no weight has crossed zero."""
    free, nudged = np.arange(len(theta)), hessian.plus(nudges)
    while len(free):
        progress.update("Finding which weights are zero", 1 - len(free) / len(theta))
        step = -nudged.among(free).solve(slope[free])
        (crossing,) = (signs[free] * (theta[free] + step) < 0).nonzero()
        if not len(crossing):
            theta[free] += step
            break
        # Follow the step past each crossing, leaving that weight at zero, while the cost falls.
        reach = -theta[free[crossing]] / step[crossing]
        direction, done = np.zeros(len(theta)), 0.0
        direction[free] = step
        bend, is_free = hessian.times(direction), np.ones(len(free), dtype=bool)
        for share, place in sorted(zip(reach.tolist(), crossing.tolist(), strict=True)):
            rest = share - done
            if rest and not is_free.all() and direction @ (slope + rest * bend) >= 0:
                break
            theta, slope, done = theta + rest * direction, slope + rest * bend, share
            stopped, is_free[place] = free[place], False
            bend = bend - direction[stopped] * hessian.column(stopped)
            theta[stopped] = direction[stopped] = 0
        free = free[is_free]
    return theta
