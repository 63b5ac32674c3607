"""The exact solution of any problem with a linear predictor, or the finding that it has none."""

from dataclasses import replace

import numpy as np

from core.exact import least_squares, secant
from core.exact.active_set import minimize_quadratic
from core.exact.hessians import LowRank, hessian_of, is_wide
from core.exact.newton import EXACT, SMALL_SWING, Found, curves_more_than, newton, refine
from core.exact.overlap import least_curvature
from core.exact.preconditioner import Preconditioner
from core.exact.ridge import EVEN_ENOUGH_TO_REPORT, RidgePath
from core.numerics.arrays import Vector
from core.objective.linear import LinearProblem, SummarizedProblem
from core.objective.reference import Reference

_FLOORS = (1e-24, 1e-20, 1e-16, 1e-12, 1e-8, 1e-4)  # of curvature, in standardized coordinates
_SAME_COST = 1e-5  # as a share
_WARM_START_FROM = 50_000  # rows
_NEAR = 1e-10  # early enough for Newton's method to see whether the cost falls for ever
_FIRM = 1e-7  # a curvature, of a penalty or at a sample's optimum, that leaves no doubt of a bottom


def find_optimum(problem: LinearProblem, guess: Vector | None = None) -> Reference:
    """A penalty lets in terms that all but coincide, and a faint one may not tell them apart.
    The nearest problem that can be solved is then solved, and the status says so.

    `guess`, standardized, is used only where the optimum cannot depend on it.
    """
    is_unique = problem.penalty.has_l2 and problem.loss.has_link
    scaled, start = problem.standardized, problem.standardized.origin
    found = _solve(problem, scaled, guess if is_unique and guess is not None else start)
    for floor in _FLOORS if problem.penalty.strength else ():
        if _holds_on_the_rows(problem, found):
            break
        steadied = replace(scaled, penalty=replace(scaled.penalty, floor=floor))
        found = replace(_solve(problem, steadied, start), status="stopped")
    return found


def _solve(problem: LinearProblem, scaled: LinearProblem, guess: Vector) -> Reference:
    if isinstance(scaled, SummarizedProblem) and not scaled.penalty.strength:
        coefficients = least_squares.solve(scaled)
        found = Found(scaled.from_user(coefficients), "converged")
    else:
        found = refine(scaled, minimize(scaled, guess))
        if isinstance(scaled, SummarizedProblem) and _can_still_fall(scaled, found.theta):
            found = Found(found.theta, "stopped")
        coefficients = scaled.to_user(found.theta)
    theta, cost = found.theta, float(problem.standardized.cost(found.theta))
    if not problem.basis.is_standardized:
        theta = coefficients = problem.centred(coefficients)
    if found.status == "separable":  # θ lies on the road along which the cost keeps falling
        return Reference("none", theta, coefficients, cost, "separable")
    hessian = found.matrix if found.is_fresh and not scaled.penalty.floor else None
    return Reference("exact", theta, coefficients, cost, found.status, hessian)


def _can_still_fall(problem: SummarizedProblem, theta: Vector) -> bool:
    """Rounding can hide a faint L1 penalty, and the search for the zeros then ends too soon."""
    if not (penalty := problem.penalty).has_l1:
        return False
    slope = np.abs(penalty.least_subgradient(theta, problem.gradient(theta)))
    if (slope <= _SAME_COST * penalty.l1)[penalty.l1 > 0].all():
        return False
    cost = float(problem.cost(theta))
    gain = cost - float(problem.cost(_of_squares(problem, theta)))
    return gain > _SAME_COST * cost + problem.rounding(theta, cost)


@np.errstate(all="ignore")
def _holds_on_the_rows(problem: LinearProblem, found: Reference) -> bool:
    """Whether θ really has the cost that the summary, or the standardized problem, gave it."""
    allowed = 1e-4 * found.cost + 1e-12 * problem.cost_scale
    if problem.rounding(found.theta, found.cost + allowed) < 1e-3 * allowed:
        return True
    on_rows = LinearProblem(problem.basis, problem.predictor, problem.loss, problem.penalty)
    return bool(abs(on_rows.cost(found.theta) - found.cost) <= allowed)


def minimize(
    problem: LinearProblem,
    guess: Vector,
    preconditioner: Preconditioner | None = None,
    enough: float = EXACT,
) -> Found:
    """The problem must be standardized. A good guess saves time and does not change the answer.

    Problems that are alike can share a preconditioner, and so what was learnt of their curvature.
    """
    if isinstance(problem, SummarizedProblem):
        return Found(_of_squares(problem, guess), "converged")
    if is_wide(problem):
        return newton(problem, guess, None, enough)
    on_a_sample = None
    if preconditioner is None:
        preconditioner = Preconditioner()
        on_a_sample = _head_start(problem, guess, preconditioner)
        guess = on_a_sample.theta if on_a_sample else guess
    if not secant.suits(problem):
        found = newton(problem, guess, preconditioner.hessian_for(problem), enough)
        preconditioner.take(problem, found.matrix)
        return found
    firm = _FIRM * problem.cost_unit
    is_firm = problem.penalty.curvature[problem.penalty.weights > 0].min(initial=np.inf) > firm
    if on_a_sample and on_a_sample.matrix is not None:
        is_firm = is_firm or curves_more_than(firm, problem, on_a_sample.matrix)
    near_enough = enough if is_firm else _NEAR
    theta, has_arrived = secant.approach(
        problem, guess, preconditioner, near_enough, may_sample=on_a_sample is not None
    )
    if has_arrived and is_firm:
        return Found(theta, "converged", is_firm=True)
    if has_arrived and secant.is_hessian_dear(problem) and least_curvature(problem, theta) > firm:
        end, has_arrived = secant.approach(problem, theta, preconditioner, enough)
        # The bound holds only nearby. Scores that go on moving may be on their way to infinity.
        swing = max(np.abs(scores).max() for _, scores, _ in problem.scored_blocks(end - theta))
        if has_arrived and swing < SMALL_SWING:
            return Found(end, "converged", is_firm=True)
    return newton(problem, theta, None, enough)


def _of_squares(problem: SummarizedProblem, guess: Vector) -> Vector:
    """The cost is its own quadratic model, so one step of Newton's ends at its minimum."""
    if problem.penalty.has_l1:
        hessian, l1 = hessian_of(problem, guess), problem.penalty.l1
        return minimize_quadratic(hessian, problem.gradient(guess), l1, guess)
    if is_wide(problem):
        hessian = hessian_of(problem, guess)
        if isinstance(hessian, LowRank) and hessian.is_firm:
            theta = guess - hessian.solve(problem.gradient(guess))
            return theta - hessian.solve(problem.gradient(theta))  # for the digits that it lost
        if RidgePath.suits(problem, EVEN_ENOUGH_TO_REPORT):
            return np.ravel(RidgePath.of(problem).at(np.array([problem.penalty.strength])))
    return np.linalg.solve(*least_squares.triangular_factor(problem))


def _head_start(
    problem: LinearProblem, guess: Vector, preconditioner: Preconditioner
) -> Found | None:
    """With many rows, a sample's optimum and curvature leave only a few passes over them all."""
    is_long = problem.rows >= max(_WARM_START_FROM, 1000 * problem.size)
    if is_long and np.array_equal(guess, problem.origin) and not problem.parts:
        sample = problem.sample(problem.rows // 20)
        if sample.is_representative:
            # If these rows cannot be separated then neither can all, so nothing is overlooked.
            found = newton(sample, problem.intercept_alone, None)
            # Without a limit to the curvature, one row outside the sample can ruin its optimum.
            # That raises the cost by far more than the sample's cost can be off.
            is_safe = problem.limit or problem.cost(found.theta) < 1.5 * sample.cost(guess)
            if found.status == "converged" and is_safe:
                preconditioner.take(sample, found.matrix)
                return found
    return None
