"""How a run moved: steadily on, or back and forth."""

import numpy as np

from core.fitting.descent import Descent
from core.numerics.arrays import Matrix


def _late(run: Descent) -> slice:
    return slice(-max(len(run.trace.costs) // 10, 4), None)


def rises_late(run: Descent) -> bool:
    costs = run.trace.costs[_late(run)]
    return bool((np.diff(costs) > 1e-13 * costs[1:]).any())


def turns_back(thetas: Matrix) -> bool:
    """Whether most moves undo the one before."""
    moves = np.diff(thetas, axis=0)
    turns = (moves[1:] * moves[:-1]).sum(axis=1)
    return len(turns) > 1 and bool(np.mean(turns < 0) > 0.4)


def goes_back_and_forth(tail: Matrix) -> bool:
    """Whether the later moves end up less than half as far away as they travel."""
    lengths = np.linalg.norm(np.diff(tail, axis=0), axis=1)
    late = len(lengths) // 2
    return bool(late > 1 and np.linalg.norm(tail[-1] - tail[late]) < lengths[late:].sum() / 2)


def damped_steps(run: Descent) -> int:
    """How many of Newton's steps were shortened so as not to overshoot."""
    if not run.solver.uses_hessian:
        return 0
    return int(sum(move.step.values.get("share", 1) < 1 for move in run.trace.moves.values()))


def is_hovering(run: Descent) -> bool:
    """Whether the late iterates surround the optimum: their average is then far better than they
    are, which it is not while there is still distance to go.
    """
    thetas, least = run.trace.thetas[_late(run)], run.reference.cost
    if not (rises_late(run) or turns_back(thetas)):
        return False
    typical = run.trace.costs[_late(run)].mean()
    return bool(run.problem.cost(thetas.mean(axis=0)) - least < (typical - least) / 2)
