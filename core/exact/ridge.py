"""Ridge at every λ from one singular value decomposition."""

from dataclasses import dataclass

import numpy as np

from core.numerics.arrays import Matrix, Vector
from core.objective.linear import LinearProblem, SummarizedProblem

# The decomposition loses up to a digit for each power of ten between the sizes of its columns.
EVEN_ENOUGH_TO_REPORT, _EVEN_ENOUGH_TO_COMPARE = 1e4, 1e11


def _columns_of(problem: LinearProblem) -> Matrix:
    """The equivalent rows, in units that are all penalized alike. The first is the mean, which an
    intercept always fits exactly."""
    first = int(problem.design.intercept)
    return problem.basis.root[first:, first:] / problem.penalty.weights[first:]


@dataclass(frozen=True, eq=False)
class RidgePath:
    problem: LinearProblem
    values: Vector  # singular values
    pulls: Vector  # the target along each direction, times its value
    directions: Matrix  # in the problem's weights

    @staticmethod
    def suits(problem: LinearProblem, most_uneven: float = _EVEN_ENOUGH_TO_COMPARE) -> bool:
        penalty = problem.penalty
        if not isinstance(problem, SummarizedProblem) or penalty.l1_ratio or penalty.floor:
            return False
        sizes = np.linalg.norm(_columns_of(problem), axis=0)
        return bool(sizes.any() and sizes.max() < most_uneven * sizes[sizes > 0].min())

    @classmethod
    def of(cls, problem: LinearProblem) -> "RidgePath":
        first, columns = int(problem.design.intercept), _columns_of(problem)
        order = np.argsort(-np.linalg.norm(columns, axis=0))  # the largest first, to lose least
        directions, values, rows = np.linalg.svd(columns.T[order], full_matrices=False)
        directions = directions[np.argsort(order)]
        # What rounding leaves of a flat direction must not be fitted, however faint the penalty.
        values[values < 1e-15 * values[0]] = 0
        pulls = values * (rows @ problem.basis.aim[first:])
        return cls(problem, values, pulls, directions.T / problem.penalty.weights[first:])

    def at(self, strengths: Vector) -> Matrix:
        """A θ for each λ, which must be above zero."""
        weights = self.pulls / (self.values**2 + 2 * strengths[:, None]) @ self.directions
        if not self.problem.design.intercept:
            return np.asarray(weights)
        basis = self.problem.basis
        return np.column_stack([basis.aim[0] - weights @ basis.root[0, 1:], weights])
