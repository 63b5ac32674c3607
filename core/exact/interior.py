"""A point near the minimum of a quadratic plus an L1 penalty, in a few dozen solves however many
weights are zero there: the primal-dual interior-point method (Wright, 1997)."""

import numpy as np

from core import progress
from core.exact.hessians import Hessian
from core.numerics.arrays import EPSILON, Vector

_MOST_STEPS = 50
_NEAR = 1e-7  # what the cost can still fall, as a share of the penalty


def near_minimum(hessian: Hessian, slope: Vector, l1: Vector, theta: Vector) -> Vector:
    """`slope` is that of the quadratic at θ. Weights that seem to be zero are returned as zero.

    Each penalized weight is split as θ = up − down, with both parts above zero. Its pull stays
    inside ±l1, and at the minimum it balances the slope.
    """
    theta, own = theta.copy(), np.flatnonzero(l1)
    bound, size = l1[own], float(np.abs(theta[own]).max()) or 1.0
    up, down = theta[own].clip(0) + size, (-theta[own]).clip(0) + size
    pull, share = np.zeros(len(own)), 1.0
    for step in range(_MOST_STEPS):
        progress.update("Finding which weights are zero", step / _MOST_STEPS)
        above, below = bound - pull, bound + pull  # the room that the pull has left
        gap = up @ above + down @ below
        if gap < _NEAR * (bound @ np.abs(theta[own])):
            break
        # Aim for a smaller gap, and more boldly the longer the last step was.
        aim = max(0.05, (1 - share) ** 2) * gap / (2 * len(own))
        give, drift = up / above + down / below, aim / above - aim / below - theta[own]
        stiffness, force = EPSILON * hessian.diagonal, -slope
        stiffness[own] += 1 / give
        force[own] += drift / give - pull
        move = hessian.plus(stiffness).among(np.arange(len(theta))).solve(force)
        shift = (move[own] - drift) / give
        rise, fall = (aim + up * shift) / above - up, (aim - down * shift) / below - down
        shrinking = max(map(np.max, (-rise / up, -fall / down, shift / above, -shift / below)))
        share = 0.99 / max(shrinking, 0.99)
        theta, slope = theta + share * move, slope + share * hessian.times(move)
        up, down, pull = up + share * rise, down + share * fall, pull + share * shift
    theta[own[np.abs(theta[own]) / size < 1 - np.abs(pull) / bound]] = 0
    return theta
