"""Ridge at every λ from one singular value decomposition."""

from dataclasses import dataclass

import numpy as np

from core.numerics.arrays import Matrix, Vector
from core.objective.linear import LinearProblem, SummarizedProblem

# The decomposition's errors are relative to its largest column, so the others must not be tiny.
_MOST_UNEVEN = 1e4


@dataclass(frozen=True, eq=False)
class RidgePath:
    problem: LinearProblem
    values: Vector  # singular values
    pulls: Vector  # the target along each direction, times its value
    directions: Matrix  # in the problem's weights

    @classmethod
    def of(cls, problem: LinearProblem) -> "RidgePath | None":
        """There is none for another loss or penalty, or for columns of very different sizes."""
        penalty, first = problem.penalty, int(problem.design.intercept)
        if not isinstance(problem, SummarizedProblem) or penalty.l1_ratio or penalty.floor:
            return None
        # The first of the equivalent rows is the mean, which an intercept always fits exactly.
        units = penalty.weights[first:]
        columns = problem.basis.root[first:, first:] / units
        sizes = np.linalg.norm(columns, axis=0)
        if not sizes.any() or sizes.max() > _MOST_UNEVEN * sizes[sizes > 0].min():
            return None
        directions, values, rows = np.linalg.svd(columns.T, full_matrices=False)
        # What rounding leaves of a flat direction must not be fitted, however faint the penalty.
        values[values < 1e-14 * values[0]] = 0
        pulls = values * (rows @ problem.basis.aim[first:])
        return cls(problem, values, pulls, directions.T / units)

    def at(self, strengths: Vector) -> Matrix:
        """A θ for each λ, which must be above zero."""
        weights = self.pulls / (self.values**2 + 2 * strengths[:, None]) @ self.directions
        if not self.problem.design.intercept:
            return np.asarray(weights)
        basis = self.problem.basis
        return np.column_stack([basis.aim[0] - weights @ basis.root[0, 1:], weights])
