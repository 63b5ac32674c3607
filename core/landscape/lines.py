"""The cost along one parameter, with the others held where a run has them."""

from dataclasses import replace

import numpy as np

from core import progress
from core.numerics.arrays import Matrix, Vector, row_blocks
from core.objective.problem import Problem

_MOST_SCORES = 1200


def smooth_part(problem: Problem) -> Problem:
    """The problem without its L1 penalty, which solvers apply apart from the gradient."""
    penalty = problem.penalty
    squared = replace(penalty, strength=penalty.strength * (1 - penalty.l1_ratio), l1_ratio=0.0)
    return replace(problem, penalty=squared)


def stand_in(problem: Problem) -> Problem:
    """The problem on few enough rows to be evaluated at every frame."""
    return problem.sample(max(_MOST_SCORES // problem.loss.outputs, 100))


@np.errstate(all="ignore")
def costs_along(problem: Problem, thetas: Matrix, parameter: int, values: Vector) -> Matrix:
    """Shape (thetas, values)."""
    lines = []
    for block in row_blocks(len(thetas), len(values) * max(problem.size, 200), 1):
        progress.update("Drawing the cost along one parameter", block.start / len(thetas))
        stack = np.repeat(thetas[block, None], len(values), axis=1)
        stack[..., parameter] = values
        lines.append(problem.cost(stack.reshape(-1, problem.size)).reshape(-1, len(values)))
    return np.concatenate(lines)
