"""The exact minimum of a quadratic plus an L1 penalty.

Feature-sign search (Lee, Battle, Raina and Ng, 2007): once the signs are known the problem is
a linear system, so guess them, solve, and mend the guess.
"""

import numpy as np

from core.numerics.arrays import EPSILON, Matrix, Vector

# Keeps a singular system solvable: a flat direction then gets a long step, cut short at a zero.
_NUDGE = 20 * EPSILON


def minimize_quadratic(hessian: Matrix, gradient: Vector, l1: Vector, start: Vector) -> Vector:
    """Minimize g·d + ½ dᵀHd + Σ l1ⱼ|θⱼ| over θ = start + d."""
    nudged = hessian + np.diag(_NUDGE * len(start) * np.diag(hessian) + 1e-300)
    if not l1.any():
        return start - np.linalg.solve(nudged, gradient)

    theta, signs = start.copy(), np.sign(start)
    penalized = l1 > 0
    settled = False  # θ is the best point with its present signs
    for _ in range(50 + 20 * len(start)):
        slope = gradient + hessian @ (theta - start)
        if settled:
            excess = np.where(penalized & (signs == 0), np.abs(slope) - l1 * (1 + 1e-11), 0)
            joining = np.argsort(-excess)[: 1 + np.count_nonzero(signs) // 2]
            joining = joining[excess[joining] > 0]
            if not len(joining):
                break
            signs[joining] = -np.sign(slope[joining])
        free = np.flatnonzero(~penalized | (signs != 0))
        step = np.zeros_like(theta)
        step[free] = -np.linalg.solve(nudged[free][:, free], (slope + l1 * signs)[free])

        crossing = np.flatnonzero(penalized & (signs * (theta + step) < 0))
        settled = not len(crossing)
        if settled:
            theta += step
        else:
            reach = -theta[crossing] / step[crossing]
            theta += reach.min() * step
            stopped = crossing[reach == reach.min()]
            theta[stopped] = signs[stopped] = 0
    return theta
