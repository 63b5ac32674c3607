"""Ridge at every λ from one singular value decomposition."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.design.summary import WELL_CONDITIONED
from core.numerics.arrays import Matrix, Vector
from core.objective.linear import LinearProblem, SummarizedProblem

# The decomposition loses up to a digit for each power of ten between the sizes of its columns.
EVEN_ENOUGH_TO_REPORT, _EVEN_ENOUGH_TO_COMPARE = 1e4, 1e11
_FLAT = 1e-14  # of the greatest singular value


def _columns_of(problem: LinearProblem) -> Matrix:
    """The equivalent rows, in units that are all penalized alike. The first is the mean, which an
    intercept always fits exactly."""
    first = int(problem.design.intercept)
    return problem.basis.root[first:, first:] / problem.penalty.weights[first:]


class _Decomposition(NamedTuple):
    """The matrix is rowsᵀ diag(values) directions. What rounding leaves of a flat direction must
    not be fitted, however faint the penalty, so that is left out."""

    rows: Matrix
    values: Vector
    directions: tuple[Matrix, ...]  # as factors, which are cheaper left unmultiplied


def _by_svd(columns: Matrix) -> _Decomposition:
    order = np.argsort(-np.linalg.norm(columns, axis=0))  # the largest first, to lose least
    directions, values, rows = np.linalg.svd(columns.T[order], full_matrices=False)
    kept = values > 1e-15 * values[0]
    return _Decomposition(rows[kept], values[kept], (directions[np.argsort(order)].T[kept],))


def _by_products_of_rows(columns: Matrix) -> _Decomposition | None:
    """Several times quicker for a wide matrix. It will do if every direction is strong or flat."""
    if len(columns) >= columns.shape[1]:
        return None
    squares, vectors = np.linalg.eigh(columns @ columns.T)
    kept = squares * WELL_CONDITIONED > squares[-1]
    # Rounding hides the small eigenvalues, so those directions are measured on the matrix itself.
    weak = np.linalg.norm(vectors.T[~kept] @ columns, axis=1)
    rows, values = vectors.T[kept], np.sqrt(squares[kept])
    if weak.max(initial=0) > _FLAT * values[-1]:
        return None
    return _Decomposition(rows, values, (rows / values[:, None], columns))


@dataclass(frozen=True, eq=False)
class RidgePath:
    problem: LinearProblem
    values: Vector  # singular values
    pulls: Vector  # the target along each direction, times its value
    directions: tuple[Matrix, ...]  # in the units that are penalized alike

    @staticmethod
    def suits(problem: LinearProblem, most_uneven: float = _EVEN_ENOUGH_TO_COMPARE) -> bool:
        penalty = problem.penalty
        if not isinstance(problem, SummarizedProblem) or penalty.l1_ratio or penalty.floor:
            return False
        first = int(problem.design.intercept)  # The sizes are of `_columns_of`, without its copy.
        root = problem.basis.root[first:, first:]
        sizes = np.sqrt(np.einsum("ij,ij->j", root, root)) / penalty.weights[first:]
        return bool(sizes.any() and sizes.max() < most_uneven * sizes[sizes > 0].min())

    @classmethod
    def of(cls, problem: LinearProblem) -> "RidgePath":
        first, columns = int(problem.design.intercept), _columns_of(problem)
        rows, values, directions = _by_products_of_rows(columns) or _by_svd(columns)
        pulls = values * (rows @ problem.basis.aim[first:])
        return cls(problem, values, pulls, directions)

    def at(self, strengths: Vector) -> Matrix:
        """A θ for each λ, which must be above zero."""
        along = self.pulls / (self.values**2 + 2 * strengths[:, None])
        weights = np.linalg.multi_dot([along, *self.directions])
        weights /= self.problem.penalty.weights[self.problem.design.intercept :]
        if not self.problem.design.intercept:
            return np.asarray(weights)
        basis = self.problem.basis
        return np.column_stack([basis.aim[0] - weights @ basis.root[0, 1:], weights])
