"""Lasso and elastic net at many λ, for a problem with few weights.

The same weights are zero, positive and negative along whole stretches of λ (Efron, Hastie,
Johnstone and Tibshirani, 2004). So each search for the signs also serves the λ that follow it.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.exact.active_set import nudges_for
from core.exact.optimum import minimize
from core.numerics.arrays import Matrix, Vector
from core.objective.linear import LinearProblem, SummarizedProblem

_MOST_WEIGHTS = 50  # With more, some sign changes at nearly every λ.
_ROUNDING = 1e-9  # a slope that is only rounding, as a share of the penalty's own


@dataclass(eq=False)
class LassoPath:
    problem: LinearProblem
    latest: Vector

    @staticmethod
    def suits(problem: LinearProblem) -> bool:
        is_small = isinstance(problem, SummarizedProblem) and problem.size <= _MOST_WEIGHTS
        return is_small and problem.penalty.l1_ratio > 0

    @classmethod
    def of(cls, problem: LinearProblem) -> "LassoPath":
        return cls(problem, problem.origin)

    def at(self, strengths: Vector) -> Matrix:
        """A θ for each λ. It is quickest if they fall, from one call to the next too."""
        thetas, ahead = list[Vector](), 8
        while len(left := strengths[len(thetas) :]):
            theta = minimize(self.problem.at_strength(float(left[0])), self.latest).theta
            stretch = _while_signs_hold(self.problem, theta, left[1 : 1 + ahead])
            thetas += [theta, *stretch]
            self.latest, ahead = thetas[-1], 8 + 3 * len(stretch)
        return np.array(thetas)


def _while_signs_hold(problem: LinearProblem, theta: Vector, strengths: Vector) -> Matrix:
    """The optimum at each λ, up to the first at which its signs differ from those of θ."""
    column: Any = strengths[:, None]  # A penalty takes a λ for each row of a stack.
    penalty = replace(problem.penalty, strength=column)
    stack, is_penalized = replace(problem, penalty=penalty), penalty.weights > 0
    (free,) = np.logical_or(theta, ~is_penalized).nonzero()
    gram = problem.loss_hessian(theta)[free][:, free]
    ridges = penalty.curvature[:, free] + nudges_for(gram.diagonal())
    hessians = gram + ridges[:, None] * np.eye(len(free))
    slopes = stack.gradient(theta) + penalty.l1 * np.sign(theta)
    thetas = np.tile(theta, (len(strengths), 1))
    thetas[:, free] -= np.linalg.solve(hessians, slopes[:, free, None])[..., 0]

    least = penalty.least_subgradient(thetas, stack.gradient(thetas))
    is_optimum = (np.abs(least) <= _ROUNDING * penalty.l1)[:, is_penalized].all(axis=1)
    return thetas[np.logical_and.accumulate(is_optimum)]
