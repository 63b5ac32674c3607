"""Standard errors, intervals and p-values of an unpenalized fit."""

from dataclasses import dataclass

import numpy as np

from core.exact.least_squares import triangular_factor
from core.fitting.fit import Fit
from core.lazy import cached_property
from core.numerics.arrays import Matrix, Vector
from core.numerics.distributions import critical_value, two_sided_p
from core.objective.problem import Problem

LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class Inference:
    """In the user's units, one value for each parameter."""

    standard_errors: Vector
    lower: Vector
    upper: Vector
    p_values: Vector


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Of the exact fit."""

    root: Matrix  # rootᵀ root is the covariance of the standardized parameters
    freedom: float
    noise: float | None  # the deviation of a row about the true fit, for least squares

    @classmethod
    def of(cls, fit: Fit) -> "Uncertainty | None":
        """None where the usual formulas do not hold, or there are no rows to spare."""
        problem, optimum = fit.problem.standardized, fit.optimum
        kind = problem.loss.inference
        freedom = np.inf if kind == "likelihood" else problem.rows - problem.size
        if not kind or problem.penalty.strength or optimum.status != "converged" or freedom <= 0:
            return None
        if kind == "likelihood":
            hessian = optimum.hessian
            if hessian is None:
                hessian = problem.hessian(fit.problem.basis.convert(optimum.theta, problem.basis))
            return cls(_inverse_root(problem, hessian) / problem.rows**0.5, freedom, None)
        spread = (2 * optimum.cost / freedom) ** 0.5
        root = np.linalg.inv(triangular_factor(problem)[0]).T * spread
        return cls(root, freedom, spread * problem.rows**0.5)

    @cached_property
    def reach(self) -> float:
        """The standard errors from an estimate to either end of its interval."""
        return critical_value(LEVEL, self.freedom)


def infer(fit: Fit) -> Inference | None:
    if (uncertainty := Uncertainty.of(fit)) is None:
        return None
    coefficients = fit.optimum.coefficients
    errors = np.linalg.norm(fit.problem.basis.standardized.to_user(uncertainty.root), axis=0)
    margin = uncertainty.reach * errors
    p_values = [
        two_sided_p(value / error, uncertainty.freedom) if error else np.nan
        for value, error in zip(coefficients.tolist(), errors.tolist(), strict=True)
    ]
    return Inference(errors, coefficients - margin, coefficients + margin, np.array(p_values))


def _inverse_root(problem: Problem, hessian: Matrix) -> Matrix:
    """B with BᵀB the inverse Hessian, less the directions that move all classes together."""
    values, directions = np.linalg.eigh(hessian)
    flat = problem.basis.size if problem.loss.outputs > 1 else 0
    root: Matrix = (directions[:, flat:] / np.sqrt(np.maximum(values[flat:], 1e-300))).T
    return root
