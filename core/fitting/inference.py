"""Standard errors, intervals and p-values of an unpenalized fit."""

from dataclasses import dataclass

import numpy as np

from core.exact.least_squares import triangular_factor
from core.fitting.fit import Fit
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


def infer(fit: Fit) -> Inference | None:
    """None where the usual formulas do not hold, or there are no rows to spare."""
    problem, coefficients = fit.problem.standardized, fit.optimum.coefficients
    kind = problem.loss.inference
    freedom = np.inf if kind == "likelihood" else problem.rows - problem.size
    if not kind or problem.penalty.strength or fit.optimum.status != "converged" or freedom <= 0:
        return None
    if kind == "likelihood":
        theta, hessian = fit.optimum.theta, fit.optimum.hessian
        if hessian is None:
            hessian = problem.hessian(fit.problem.basis.convert(theta, problem.basis))
        root = _inverse_root(problem, hessian)
        root /= problem.rows**0.5
    else:
        root = (
            np.linalg.inv(triangular_factor(problem)[0]).T * (2 * fit.optimum.cost / freedom) ** 0.5
        )
    errors = np.linalg.norm(problem.basis.to_user(root), axis=0)
    margin = critical_value(LEVEL, freedom) * errors
    p_values = [
        two_sided_p(value / error, freedom) if error else np.nan
        for value, error in zip(coefficients.tolist(), errors.tolist(), strict=True)
    ]
    return Inference(errors, coefficients - margin, coefficients + margin, np.array(p_values))


def _inverse_root(problem: Problem, hessian: Matrix) -> Matrix:
    """B with BᵀB the inverse Hessian, less the directions that move all classes together."""
    values, directions = np.linalg.eigh(hessian)
    flat = problem.basis.size if problem.loss.outputs > 1 else 0
    root: Matrix = (directions[:, flat:] / np.sqrt(np.maximum(values[flat:], 1e-300))).T
    return root
