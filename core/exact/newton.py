"""Newton's method for any loss and penalty. It has the last word on whether an optimum exists."""

from typing import NamedTuple

import numpy as np

from core import progress
from core.exact.active_set import minimize_quadratic
from core.exact.hessian_root import inverse_root
from core.exact.hessians import Dense, Hessian, hessian_of, is_wide
from core.exact.separation import separating_terms
from core.numerics.arrays import ALL, Indices, Matrix, Vector
from core.objective.linear import LinearProblem
from core.objective.reference import Status

_MOST_STEPS, _MOST_REFINEMENTS = 200, 40
_MOST_HALVINGS = 150  # along a flat valley, a step can be 1e30 times too long
_NEWCOMERS = 40  # zeros that a step may move, besides two for each weight in use
_TOO_FLAT = 1e13  # a condition number
# The gain is twice what the cost can still fall.
EXACT = 1e-18  # a gain
_ROUGH = 1e-2  # a gain at which the Hessian still changes from step to step
_WORTH_CHECKING = 1e-6  # a gain at which an old Hessian's step may raise the cost
_ROUNDING = 1e-15  # a gain that rounding may keep from falling further
_SLOW, _SUDDEN = 0.05, 0.01  # shares of the gain that a step leaves
# Under L1, a step that rests on a rough Hessian is not worth finding exactly. On a wide table,
# rounding could keep that search going for ever. In both cases the next step carries on.
_TRIES_IF_ROUGH, _TRIES_IF_WIDE = 4, 40
_SHORT = 1.0  # a move of a standardized weight
SMALL_SWING = 0.3  # of a score
_BALANCED = 1e-3  # the slope that may be left, as a share of the penalty's own
_MOST_EXTRA_STEPS = 20  # to get it there


class Found(NamedTuple):
    theta: Vector
    status: Status
    hessian: Hessian | None = None  # the last that was used
    is_fresh: bool = False  # it was measured at θ
    is_firm: bool = False  # the cost is known to curve well in every direction

    @property
    def matrix(self) -> Matrix | None:
        return self.hessian.matrix if isinstance(self.hessian, Dense) else None


def newton(
    problem: LinearProblem, theta: Vector, hessian: Hessian | None, enough: float = EXACT
) -> Found:
    """Damped, proximal Newton. A Hessian is kept for as long as it gives fast progress."""
    penalty, has_link = problem.penalty, problem.loss.has_link
    floor = 1e-15 * problem.steepest_along_axes
    last_gain, last_fresh_gain = np.inf, 0.0
    unit, extra_steps = problem.cost_unit, 0
    is_sparse = penalty.has_l1 and is_wide(problem)
    moving: Indices | slice = ALL

    def bottom(hessian: Hessian) -> Vector:
        target, tries = theta.copy(), _TRIES_IF_WIDE if is_sparse else None
        if has_link and last_gain > _ROUGH:
            tries = _TRIES_IF_ROUGH
        target[moving] = minimize_quadratic(
            hessian.plus(floor[moving]),
            gradient[moving],
            penalty.l1[moving],
            theta[moving],
            tries,
        )
        return problem.centred(target)

    for step in range(_MOST_STEPS):
        progress.update("Finding the exact optimum", step / (step + 4))
        if not has_link:  # the cost is then in the target's units
            unit = problem.slope_scale(theta)
        gradient = problem.gradient(theta)
        if is_sparse:
            moving, hessian = _working_set(theta, gradient, penalty.l1), None
        fresh = hessian is None
        hessian = hessian or hessian_of(problem, theta, places=moving)
        target = bottom(hessian)
        move = (target - theta)[moving]
        bend = abs(float(move @ hessian.times(move)))  # rounding can make a huge move's negative
        gain = (bend + float(floor[moving] @ move**2)) / unit

        if has_link and fresh and not penalty.strength:
            # On the way to infinity the gain falls steadily. After a sudden fall, wait and see.
            is_sudden = _ROUNDING < gain < _SUDDEN * last_fresh_gain
            last_fresh_gain = gain
            if not is_sudden and _runs_away(problem, theta, move, gain):
                return Found(problem.centred(theta), "separable")
        if gain < enough or (fresh and last_gain / 2 < gain < _ROUNDING):
            if not is_sparse:
                return Found(target, "converged", hessian, fresh)
            if enough > EXACT or _is_balanced(problem, target):
                return Found(target, "converged")
            if (extra_steps := extra_steps + 1) > _MOST_EXTRA_STEPS:
                return Found(target, "stopped")
        # Where the cost is all but flat, a step that promises little can be long enough to ruin it.
        is_long = np.abs(move).max(initial=0) > _SHORT
        if is_long or gain > (1e-12 if fresh else _WORTH_CHECKING) or not has_link:
            whole, target = target, _backtrack(problem, theta, target)
            if target is not whole and not has_link:  # where the loss is straight, Newton is lost
                safe = bottom(hessian_of(problem, theta, safe=True, places=moving))
                target, hessian = min(target, safe, key=lambda end: float(problem.cost(end))), None
        # A slow pace is the fault of the last step's Hessian, so a new one gets a second step.
        # An unpenalized cost may fall for ever, which only a new Hessian can show.
        gets_second_step = fresh and has_link and penalty.strength > 0
        if gain > _ROUGH or (gain > _SLOW * last_gain and not gets_second_step):
            hessian = None
        theta, last_gain = target, gain
    return Found(problem.centred(theta), "stopped")


def _is_balanced(problem: LinearProblem, theta: Vector) -> bool:
    """Only the penalty picks one of a wide table's many perfect fits. If it is faint, the cost
    is all but level long before that one is reached."""
    slope = problem.penalty.least_subgradient(theta, problem.gradient(theta))
    own = problem.penalty.strength * problem.penalty.weights.max()
    return bool(np.abs(slope).max() < _BALANCED * own)


def _working_set(theta: Vector, gradient: Vector, l1: Vector) -> Indices:
    """The weights that a step may move: those in use, and the zeros with most reason to leave."""
    excess = np.where((theta != 0) | (l1 == 0), np.inf, np.abs(gradient) - l1)
    (places,) = (excess > 0).nonzero()
    room = _NEWCOMERS + 2 * np.count_nonzero(np.isinf(excess))
    return np.sort(places[np.argsort(-excess[places])[:room]])


def refine(problem: LinearProblem, found: Found) -> Found:
    """High powers of a feature make a valley so flat that rounding hides it from the Hessian, and
    Newton's method stops short. Without a penalty, it then goes on with the Hessian's root."""
    is_settled = found.is_firm or found.status == "separable"
    if is_settled or problem.penalty.strength or not problem.loss.has_link:
        return found
    theta, last_gain = found.theta, np.inf
    hessian = problem.hessian(theta) if found.matrix is None else found.matrix
    if curves_more_than(float(np.linalg.norm(hessian)) / _TOO_FLAT, problem, hessian):
        return found
    if separating_terms(problem):  # beside a long tail, rounding hides the way to infinity too
        return Found(theta, "separable")
    for _ in range(_MOST_REFINEMENTS):
        root = inverse_root(problem, theta)
        whitened = root @ problem.gradient(theta)
        move, gain = -whitened @ root, float(whitened @ whitened) / problem.cost_unit
        if _runs_away(problem, theta, move, gain):
            # In so flat a valley, one far outlier looks the same, unless no cost is left.
            is_perfect = problem.cost(theta) < 1e-9 * problem.cost_unit
            return Found(theta, "separable") if is_perfect else found
        if gain < EXACT or last_gain / 2 < gain < 1e-13:
            return Found(theta + move, "converged")
        theta, last_gain = _backtrack(problem, theta, theta + move), gain
    return Found(min(theta, found.theta, key=lambda end: float(problem.cost(end))), "stopped")


def curves_more_than(least: float, problem: LinearProblem, hessian: Matrix) -> bool:
    """In every direction but those that move all classes together, which holding one class still
    takes out. Cholesky's factorization tells this several times quicker than the eigenvalues."""
    rest = hessian[problem.flat_directions :, problem.flat_directions :]
    try:
        np.linalg.cholesky(rest - least * np.eye(len(rest)))
    except np.linalg.LinAlgError:
        return False
    return True


def _backtrack(problem: LinearProblem, theta: Vector, target: Vector) -> Vector:
    cost = float(problem.cost(theta))
    cost += problem.rounding(theta, cost)
    for _ in range(_MOST_HALVINGS):
        if problem.cost(target) <= cost:
            return target
        target = (theta + target) / 2
    return theta


def _runs_away(problem: LinearProblem, theta: Vector, move: Vector, gain: float) -> bool:
    """Whether the cost falls for ever.

    It does if θ already puts every row on its own side. With ties on the boundary it never
    will; the sign then is that Newton's step still moves scores by about 1 for no gain, whereas
    near a true optimum the step vanishes.
    """
    matrix, target = problem.data

    def losses(rows: slice) -> Vector:
        return problem.loss.value(problem.predictor.scores(theta, matrix.take(rows)), target[rows])

    # Below log 2, a row gives its own class more than one half.
    blocks = matrix.blocks(problem.size)
    if problem.loss.classifies() and all(losses(rows).max() < 0.69 for rows in blocks):
        return True
    if gain >= 1e-11:
        return False
    if (swings := np.abs(problem.predictor.scores(move, matrix))).max() <= SMALL_SWING:
        return False
    # A far outlier's score swings at the least step, but it has no loss left to lose.
    has_loss = losses(slice(None)) > 1e-20 * problem.cost_unit
    return bool(swings[..., has_loss].max(initial=0) > SMALL_SWING)
