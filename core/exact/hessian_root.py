"""The loss's curvature from a factorization of the rows, which keeps twice the digits."""

import numpy as np

from core import progress
from core.numerics.arrays import Matrix, Vector, roots_of, row_blocks, triangle_of
from core.objective.linear import LinearProblem

_FLOOR = 1e-20  # keeps the factor invertible where the loss is flat


def inverse_root(problem: LinearProblem, theta: Vector) -> Matrix:
    """B with BᵀB the inverse Hessian, less the directions that move all classes together."""
    contrasts = _contrasts(problem.loss.outputs)
    root = np.linalg.inv(_weighted_triangle(problem, theta, contrasts)).T
    return np.asarray(root @ np.kron(contrasts, np.eye(problem.basis.size)))


def _contrasts(outputs: int) -> Matrix:
    """Orthonormal rows: the changes to a row's scores that change its loss."""
    if outputs == 1:
        return np.ones((1, 1))
    return np.linalg.svd(np.ones((1, outputs)))[2][1:]


def _weighted_triangle(problem: LinearProblem, theta: Vector, contrasts: Matrix) -> Matrix:
    """R with RᵀR the Hessian in the contrasts."""
    (matrix, target), outputs = problem.data, problem.loss.outputs
    size = len(contrasts) * problem.basis.size
    triangle: Matrix = _FLOOR * problem.cost_unit**0.5 * np.eye(size)
    for block in row_blocks(len(target), size * len(contrasts), at_least=4 * problem.basis.size):
        progress.update("Measuring the curvature", block.start / len(target))
        rows = matrix.take(block)
        curvatures = problem.loss.curvature(problem.predictor.scores(theta, rows), target[block])
        of_each_row = contrasts @ curvatures.reshape(outputs, outputs, -1).T @ contrasts.T
        roots = roots_of(of_each_row / len(target))
        weighted = np.einsum("ick,ji->ikcj", roots, rows.written_out()).reshape(-1, size)
        triangle = triangle_of(np.vstack([triangle, weighted]))
    return triangle
