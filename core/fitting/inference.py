"""Standard errors, intervals and p-values of an unpenalized fit."""

from dataclasses import dataclass

import numpy as np

from core.curves.problem import CurveProblem
from core.exact.hessian_root import inverse_root
from core.exact.least_squares import triangular_factor
from core.lazy import cached_property
from core.numerics.arrays import Mask, Matrix, Vector, lengths_of
from core.numerics.distributions import critical_value, two_sided_p
from core.objective.linear import LinearProblem
from core.objective.problem import Problem
from core.objective.reference import Reference

LEVEL = 0.95
_NARROW = 1e8  # the condition number from which the inverse of a Hessian has lost half its digits


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """How far the exact fit's coefficients would move on another sample of rows."""

    root: Matrix  # rootᵀ root is the covariance of the standardized parameters
    freedom: float
    noise: float | None  # the deviation of a row about the true fit, for least squares
    is_free: Mask | bool = False  # parameters that the rows do not settle at all

    @classmethod
    def of(cls, own: LinearProblem, optimum: Reference) -> "Uncertainty | None":
        """None where the usual formulas do not hold, or there are no rows to spare."""
        problem = own.standardized
        kind = problem.loss.inference
        freedom = np.inf if kind == "likelihood" else problem.rows - problem.size
        if not kind or problem.penalty.strength or optimum.status != "converged" or freedom <= 0:
            return None
        if kind == "likelihood":
            root = _inverse_root(problem, own.to_standardized(optimum.theta), optimum.hessian)
            return cls(root / problem.rows**0.5, freedom, None)
        spread = (2 * optimum.cost / freedom) ** 0.5
        root = np.linalg.inv(triangular_factor(problem)[0]).T * spread
        return cls(root, freedom, spread * problem.rows**0.5)

    @classmethod
    def of_a_curve(cls, problem: CurveProblem) -> "Uncertainty | None":
        """That of the linear model which touches the curve at its best fit, as R's nls gives."""
        best = problem.reference
        root, is_free = problem.spread
        freedom = problem.rows - len(root)
        if not (problem.loss.inference and best.status == "converged" and len(root) and freedom):
            return None
        if is_free.any() and not problem.flaw:  # a slope overflows
            return None
        spread = (2 * best.cost / freedom) ** 0.5
        return cls(problem.from_user(root) * spread, freedom, spread * problem.rows**0.5, is_free)

    @cached_property
    def reach(self) -> float:
        """The standard errors from an estimate to either end of its interval."""
        return critical_value(LEVEL, self.freedom)

    @property
    def dispersion(self) -> float:
        """The variance of a row's slope over its curvature, which a likelihood fixes at 1."""
        return 1.0 if self.noise is None else self.noise**2

    def standard_errors(self, problem: Problem) -> Vector:
        """In the user's units."""
        return np.where(self.is_free, np.nan, lengths_of(problem.standardized.to_user(self.root).T))

    def of_coefficients(self, problem: Problem, coefficients: Vector) -> Matrix:
        """Standard errors, the two ends of each interval, and p-values, in the user's units."""
        errors = self.standard_errors(problem)
        p_values = [
            two_sided_p(value / error, self.freedom) if error > 0 else np.nan
            for value, error in zip(coefficients.tolist(), errors.tolist(), strict=True)
        ]
        margin = self.reach * errors
        return np.array([errors, coefficients - margin, coefficients + margin, p_values])


def _inverse_root(problem: LinearProblem, theta: Vector, hessian: Matrix | None) -> Matrix:
    """As `inverse_root`, but from the Hessian where that has digits enough."""
    values, directions = np.linalg.eigh(problem.hessian(theta) if hessian is None else hessian)
    flat = problem.flat_directions
    if values[flat] * _NARROW > values[-1]:
        return np.asarray(directions[:, flat:] / np.sqrt(values[flat:])).T
    return inverse_root(problem, theta)
