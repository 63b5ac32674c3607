"""The exact solution of any problem, or the finding that it has none."""

from dataclasses import dataclass, replace

import numpy as np

from core import progress
from core.exact import least_squares
from core.exact.active_set import minimize_quadratic
from core.numerics.arrays import Matrix, Vector
from core.objective.problem import Problem
from core.solvers.driver import Status

_MOST_STEPS = 200
_FLOORS = (1e-24, 1e-20, 1e-16, 1e-12, 1e-8, 1e-4)  # of curvature, in standardized coordinates
_WARM_START_FROM = 50_000  # rows


@dataclass(frozen=True, eq=False)
class Optimum:
    """For separable classes, a point along the road on which the cost keeps falling."""

    theta: Vector  # in the problem's coordinates
    coefficients: Vector  # in the user's units
    cost: float
    status: Status

    @property
    def exists(self) -> bool:
        return self.status != "separable"


def find_optimum(problem: Problem) -> Optimum:
    """A penalty lets in terms that all but coincide, and a faint one may not tell them apart.
    The nearest problem that can be solved is then solved, and the status says so."""
    found = _solve(problem, problem.standardized)
    for floor in _FLOORS if problem.penalty.strength else ():
        if _holds_on_the_rows(problem, found):
            break
        twin = problem.standardized
        steadied = replace(twin, penalty=replace(twin.penalty, floor=floor))
        found = replace(_solve(problem, steadied), status="stopped")
    return found


def _solve(problem: Problem, twin: Problem) -> Optimum:
    status: Status = "converged"
    if twin.loss.is_quadratic and not twin.penalty.strength:
        coefficients = least_squares.solve(twin)
        theta = twin.basis.from_user(coefficients)
    else:
        theta, status = minimize(twin, np.zeros(twin.size))
        coefficients = twin.basis.to_user(theta)
    cost = float(problem.standardized.cost(theta))
    if problem.basis.is_standardized:
        return Optimum(theta, coefficients, cost, status)
    coefficients = problem.centred(coefficients)
    return Optimum(coefficients, coefficients, cost, status)


@np.errstate(all="ignore")
def _holds_on_the_rows(problem: Problem, found: Optimum) -> bool:
    """Whether θ really has the cost that the summary, or the standardized twin, gave it."""
    allowed = 1e-4 * found.cost + 1e-12 * problem.target_scale**2
    if problem.rounding(found.theta, found.cost + allowed) < 1e-3 * allowed:
        return True
    on_rows = Problem(problem.basis, problem.loss, problem.penalty)
    return bool(abs(on_rows.cost(found.theta) - found.cost) <= allowed)


def minimize(problem: Problem, guess: Vector) -> tuple[Vector, Status]:
    """For a standardized problem. A good guess saves time and does not change the answer."""
    if not problem.loss.is_quadratic:
        theta, status = _newton(problem, *_head_start(problem, guess))
        return problem.centred(theta), status
    if not problem.penalty.has_l1:
        return np.linalg.solve(*least_squares.triangular_factor(problem)), "converged"
    hessian, l1 = problem.hessian(guess), problem.penalty.l1
    return minimize_quadratic(hessian, problem.gradient(guess), l1, guess), "converged"


def _head_start(problem: Problem, guess: Vector) -> tuple[Vector, Matrix | None]:
    """With many rows, a sample's optimum and curvature leave only a few passes over them all."""
    if problem.rows >= max(_WARM_START_FROM, 1000 * problem.size):
        sample = problem.sample(problem.rows // 20)
        if sample.is_representative:
            # If these rows cannot be separated then neither can all, so nothing is overlooked.
            theta, status = _newton(sample, guess, None)
            if status == "converged":
                return theta, sample.hessian(theta)
    return guess, None


def _newton(problem: Problem, theta: Vector, hessian: Matrix | None) -> tuple[Vector, Status]:
    """Damped, proximal Newton. A Hessian is kept for as long as it gives fast progress."""
    penalty, classifies = problem.penalty, problem.loss.classifies()
    floor = np.diag(1e-15 * problem.steepest_along_axes)
    last_gain, unit = np.inf, 1.0

    def bottom(hessian: Matrix) -> Vector:
        return problem.centred(minimize_quadratic(hessian + floor, gradient, penalty.l1, theta))

    for step in range(_MOST_STEPS):
        progress.update("Finding the exact optimum", step / (step + 4))
        if not classifies:  # the cost is then in the target's units
            unit = problem.slope_scale(theta)
        gradient = problem.gradient(theta)
        fresh = hessian is None
        hessian = problem.hessian(theta) if hessian is None else hessian
        target = bottom(hessian)
        move = target - theta
        gain = float(move @ (hessian + floor) @ move) / unit  # twice what the cost can still fall

        if classifies and fresh and not penalty.strength and _runs_away(problem, theta, move, gain):
            return theta, "separable"
        if gain < 1e-18 or (fresh and last_gain / 2 < gain < 1e-15):
            return target, "converged"
        if gain > 1e-2 or (fresh and gain > 1e-12) or not classifies:
            whole, target = target, _backtrack(problem, theta, target)
            if target is not whole and not classifies:  # where the loss is straight, Newton is lost
                safe = bottom(problem.hessian(theta, safe=True))
                target, hessian = min(target, safe, key=lambda end: float(problem.cost(end))), None
        if gain > last_gain / 100 or gain > 1e-2:
            hessian = None
        theta, last_gain = target, gain
    return theta, "stopped"


def _backtrack(problem: Problem, theta: Vector, target: Vector) -> Vector:
    cost = float(problem.cost(theta))
    cost += problem.rounding(theta, cost)
    for _ in range(80):
        if problem.cost(target) <= cost:
            break
        target = (theta + target) / 2
    return target


def _runs_away(problem: Problem, theta: Vector, move: Vector, gain: float) -> bool:
    """Whether the cost falls for ever.

    It does if θ already puts every row on its own side. With ties on the boundary it never
    will; the sign then is that Newton's step still moves scores by about 1 for no gain, whereas
    near a true optimum the step vanishes.
    """
    matrix, target = problem.data
    losses = problem.loss.value(problem.scores(theta, matrix), target)
    if losses.max() < 0.69:  # below log 2, every row gives its own class more than one half
        return True
    # A far outlier's score swings at the least step, but it has no loss left to lose.
    return gain < 1e-11 and np.abs(problem.scores(move, matrix)[..., losses > 1e-20]).max() > 0.3
