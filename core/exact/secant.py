"""L-BFGS from a measured Hessian: the quick way to the optimum of a large problem with a link.

A Hessian is measured again only once the gradients spent since, or those that the present pace
will still need, would pay for it.
"""

import numpy as np

from core import progress
from core.exact.preconditioner import Preconditioner
from core.numerics.arrays import Vector
from core.objective.linear import LinearProblem

_MOST_STEPS = 400
_NEWTON_IS_CHEAP = 2e6  # multiplications in a Hessian
_COUNTING = 4  # how much longer a product takes by counting codes than in BLAS
_UNAVOIDABLE = 2  # gradients in a solve, however good the preconditioner
_TO_FINISH = 12  # gradients, from near the optimum to its last digits
_SHARE, _DRAWING = 0.25, 1.3  # of the rows in a sampled Hessian; and gradients, to draw them
_FRESH_PACE = 1e-3  # the share of the gain that a step leaves, with a fresh Hessian
_MARGIN, _BEST_PACE = 10, 1e-5  # on the last pace, and the most that the next is trusted to be
_SETTLED = 1e-4  # a gain from which it does that well
_STILL_FAR = 1e-3  # a gain at which the curvature is still changing
_FAR = 200  # a standardized weight this large is likely on its way to infinity


def suits(problem: LinearProblem) -> bool:
    is_large = problem.rows * problem.size**2 > _NEWTON_IS_CHEAP
    return is_large and problem.loss.has_link and not problem.penalty.has_l1


def _price(problem: LinearProblem, blocks: int, share: float = 1) -> float:
    """How many gradients take as long as measuring and inverting so many blocks, on a share of
    the rows."""
    outputs, size = problem.loss.outputs, problem.size // blocks
    grams = outputs if blocks == outputs else outputs * (outputs + 1) / 2
    columns = problem.design.columns
    width, grams = columns.width, grams * (_COUNTING if columns.coded else 1)
    work = share * problem.rows * grams * width * (width + 30) / 10 + blocks * size**3 / 2
    return 1 + (_DRAWING if share < 1 else 0) + work / (problem.work + 400_000)


def is_hessian_dear(problem: LinearProblem) -> bool:
    """Whether it has so many classes that one step of Newton's takes longer than finishing here."""
    return problem.loss.outputs > 1 and _price(problem, 1) > _TO_FINISH


def _steps_to_spare(gain: float, pace: float, enough: float) -> float:
    """How many fewer a fresh Hessian would need, if it would stay fresh."""
    if gain * pace > _SETTLED or pace >= 1:
        return 0.0
    return float(np.log(enough / gain) * (1 / np.log(pace) - 1 / np.log(_FRESH_PACE)))


def approach(
    problem: LinearProblem,
    theta: Vector,
    preconditioner: Preconditioner,
    enough: float,
    may_sample: bool = False,
) -> tuple[Vector, bool]:
    """A point at or near the optimum, and whether it seems to be there. `may_sample` says that
    a sample has proved to be like all the rows."""
    outputs, theta = problem.loss.outputs, problem.balanced(theta)
    is_worth_sampling = outputs == 1 and _price(problem, 1, _SHARE) + 1 < _price(problem, 1)
    share = _SHARE if may_sample and is_worth_sampling else 1
    gradient, last_gain = problem.gradient(theta), 0.0
    for step in range(_MOST_STEPS):
        progress.update("Finding the exact optimum", step / (step + 20))
        # A whole Hessian is inverted anew as λ moves; if that is dear, only a long solve gains.
        wasted = preconditioner.spent if problem.size**3 < 20 * problem.work else step
        is_whole = outputs == 1 or wasted > _price(problem, 1)
        price = _price(problem, 1 if is_whole else outputs, share)
        if preconditioner.blocks is None or preconditioner.age > price:
            preconditioner.measure(problem, theta, is_whole, share)
            last_gain = 0.0  # it was in other units
        move = -preconditioner.divide(problem, gradient)
        gain = float(-gradient @ move) / problem.cost_unit
        pace = gain / last_gain if last_gain else 1.0
        if gain * min(max(_MARGIN * pace, _BEST_PACE), 1) < enough:  # what this move will leave
            return theta + move, gain >= 0
        if is_whole and _steps_to_spare(gain, pace, enough) > price:
            preconditioner.age = np.inf
        elif gain > _STILL_FAR:
            preconditioner.age += 1
        elif share == 1 and step >= _UNAVOIDABLE and last_gain and pace > 1 / 300:
            # A better one would serve later solves too. Blocks on the diagonal are slow even
            # when they are fresh.
            preconditioner.age += 1 if is_whole else 0.2
            preconditioner.spent += 1
        # On a convex cost, a slope that has not turned steeply uphill means that the cost fell.
        for _ in range(30):
            there = problem.gradient(theta + move)
            down, up = float(-gradient @ move), float(there @ move)
            if up < 0.5 * down:
                break
            move, preconditioner.age = move * max(down / (down + up), 0.1), preconditioner.age + 1
        else:
            break
        preconditioner.learn(problem, move, there - gradient)
        theta, gradient, last_gain = theta + move, there, gain
        if not problem.penalty.strength and np.abs(theta).max() > _FAR:
            break
    return theta, False
