"""The exact solution of any problem, or the finding that it has none."""

from dataclasses import dataclass, replace

import numpy as np

from core.exact import least_squares, secant
from core.exact.active_set import minimize_quadratic
from core.exact.newton import EXACT, Found, newton
from core.exact.preconditioner import Preconditioner
from core.numerics.arrays import Matrix, Vector
from core.objective.problem import Problem
from core.solvers.driver import Status

_FLOORS = (1e-24, 1e-20, 1e-16, 1e-12, 1e-8, 1e-4)  # of curvature, in standardized coordinates
_WARM_START_FROM = 50_000  # rows
_NEAR = 1e-10  # early enough for Newton's method to see whether the cost falls for ever
_FIRM = 1e-7  # a penalty's curvature that leaves no doubt that the cost has a bottom


@dataclass(frozen=True, eq=False)
class Optimum:
    """For separable classes, a point along the road on which the cost keeps falling."""

    theta: Vector  # in the problem's coordinates
    coefficients: Vector  # in the user's units
    cost: float
    status: Status
    hessian: Matrix | None = None  # standardized, if the search had to measure it there

    @property
    def exists(self) -> bool:
        return self.status != "separable"


def find_optimum(problem: Problem, guess: Vector | None = None) -> Optimum:
    """A penalty lets in terms that all but coincide, and a faint one may not tell them apart.
    The nearest problem that can be solved is then solved, and the status says so.

    `guess`, standardized, is used only where the optimum cannot depend on it.
    """
    is_unique = problem.penalty.has_l2 and problem.loss.classifies()
    zero = np.zeros(problem.size)
    found = _solve(
        problem, problem.standardized, guess if is_unique and guess is not None else zero
    )
    for floor in _FLOORS if problem.penalty.strength else ():
        if _holds_on_the_rows(problem, found):
            break
        twin = problem.standardized
        steadied = replace(twin, penalty=replace(twin.penalty, floor=floor))
        found = replace(_solve(problem, steadied, zero), status="stopped")
    return found


def _solve(problem: Problem, twin: Problem, guess: Vector) -> Optimum:
    if twin.loss.is_quadratic and not twin.penalty.strength:
        coefficients = least_squares.solve(twin)
        found = Found(twin.basis.from_user(coefficients), "converged")
    else:
        found = minimize(twin, guess)
        coefficients = twin.basis.to_user(found.theta)
    theta, cost = found.theta, float(problem.standardized.cost(found.theta))
    if not problem.basis.is_standardized:
        theta = coefficients = problem.centred(coefficients)
    is_own = found.is_fresh and not twin.penalty.floor
    return Optimum(theta, coefficients, cost, found.status, found.hessian if is_own else None)


@np.errstate(all="ignore")
def _holds_on_the_rows(problem: Problem, found: Optimum) -> bool:
    """Whether θ really has the cost that the summary, or the standardized twin, gave it."""
    allowed = 1e-4 * found.cost + 1e-12 * problem.target_scale**2
    if problem.rounding(found.theta, found.cost + allowed) < 1e-3 * allowed:
        return True
    on_rows = Problem(problem.basis, problem.loss, problem.penalty)
    return bool(abs(on_rows.cost(found.theta) - found.cost) <= allowed)


def minimize(
    problem: Problem,
    guess: Vector,
    preconditioner: Preconditioner | None = None,
    enough: float = EXACT,
) -> Found:
    """For a standardized problem. A good guess saves time and does not change the answer.

    Problems that are alike can share a preconditioner, and so what was learnt of their curvature.
    """
    if problem.loss.is_quadratic:
        if not problem.penalty.has_l1:
            return Found(np.linalg.solve(*least_squares.triangular_factor(problem)), "converged")
        hessian, l1 = problem.hessian(guess), problem.penalty.l1
        return Found(minimize_quadratic(hessian, problem.gradient(guess), l1, guess), "converged")
    if preconditioner is None:
        preconditioner = Preconditioner()
        guess = _head_start(problem, guess, preconditioner)
    if not secant.suits(problem):
        found = newton(problem, guess, preconditioner.hessian_for(problem), enough)
        preconditioner.take(problem, found.hessian)
        return found
    is_firm = problem.penalty.curvature[problem.penalty.weights > 0].min(initial=1) > _FIRM
    theta, has_arrived = secant.approach(
        problem, guess, preconditioner, enough if is_firm else _NEAR
    )
    if has_arrived and is_firm:
        return Found(theta, "converged")
    return newton(problem, theta, None, enough)


def _head_start(problem: Problem, guess: Vector, preconditioner: Preconditioner) -> Vector:
    """With many rows, a sample's optimum and curvature leave only a few passes over them all."""
    is_long = problem.rows >= max(_WARM_START_FROM, 1000 * problem.size)
    if is_long and not guess.any() and not problem.parts:
        sample = problem.sample(problem.rows // 20)
        if sample.is_representative:
            # If these rows cannot be separated then neither can all, so nothing is overlooked.
            found = newton(sample, guess, None)
            if found.status == "converged":
                preconditioner.take(sample, sample.hessian(found.theta))
                return found.theta
    return guess
