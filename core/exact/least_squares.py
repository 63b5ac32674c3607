"""Least squares and Ridge to the last digits, without ever inverting XᵀX."""

import numpy as np

from core import progress
from core.design.design import Basis
from core.design.terms import expand_exactly
from core.numerics.arrays import EPSILON, Matrix, Vector, row_blocks, triangle_of
from core.numerics.error_free import sum_rows, two_product, two_sum
from core.objective.linear import LinearProblem

_MOST_ROUNDS = 6
# A summary from XᵀX with this condition number is already good to 13 digits.
_NEEDS_NO_REFINING = 1e2
_NEEDS_DOUBLE_LENGTH = 1e5


def triangular_factor(problem: LinearProblem) -> tuple[Matrix, Vector]:
    """R and c such that the cost is ½|Rθ − c|² plus a constant."""
    basis, size = problem.basis, problem.size
    # However faint the penalty, it must keep R from being singular.
    least = EPSILON * (problem.penalty.weights > 0) if problem.penalty.strength else 0
    ridge = np.diag(np.maximum(np.sqrt(problem.penalty.curvature), least))
    stacked = np.block([[basis.root, basis.aim[:, None]], [ridge, np.zeros((size, 1))]])
    if problem.penalty.strength:  # under a huge one, QR keeps the digits if its rows come first
        stacked = stacked[np.argsort(-np.abs(stacked[:, :size]).max(axis=1), kind="stable")]
    triangle = triangle_of(stacked)
    return triangle[:size, :size], triangle[:size, size]


def solve(problem: LinearProblem) -> Vector:
    """Coefficients in the user's units, for a standardized problem with no penalty.

    QR of the standardized columns gives a first answer. Standardizing has rounded digits away,
    so that answer is corrected against the original columns, with residuals in double length.
    """
    basis = problem.basis
    triangle, target = triangular_factor(problem)
    coefficients = basis.to_user(np.linalg.solve(triangle, target))
    summary = basis.design.summary
    condition = np.linalg.cond(triangle) ** 2 if summary.from_gram else np.inf
    if condition < _NEEDS_NO_REFINING:
        return coefficients

    # Maps a slope along the user's coefficients to one along the standardized weights.
    chain_rule = basis.to_user(np.eye(basis.size))
    is_mild = condition < _NEEDS_DOUBLE_LENGTH
    slope_at = _slope if is_mild else _double_length_slope
    for _ in range(1 if is_mild else _MOST_ROUNDS):
        slope = chain_rule @ slope_at(basis, coefficients)
        correction = basis.to_user(np.linalg.solve(triangle, np.linalg.solve(triangle.T, slope)))
        coefficients = coefficients - correction
        if (np.abs(correction) <= 8 * EPSILON * np.abs(coefficients)).all():
            break
    return coefficients


def _slope(basis: Basis, coefficients: Vector) -> Vector:
    design = basis.design
    weights = np.zeros(design.columns.size)
    weights[basis.kept] = coefficients[design.intercept :]
    residual = weights @ design.columns - design.dataset.target
    if design.intercept:
        residual += coefficients[0]
    slopes = design.columns.sums(residual)[basis.kept]
    return (np.append(residual.sum(), slopes) if design.intercept else slopes) / len(residual)


def _double_length_slope(basis: Basis, coefficients: Vector) -> Vector:
    design, dataset = basis.design, basis.design.dataset
    slope: Vector = np.zeros(basis.size)
    slope_error = np.zeros(basis.size)
    weights = np.append(coefficients, -1.0)[:, None]
    for block in row_blocks(len(dataset), 4 * basis.size):
        progress.update("Refining the exact solution", block.start / len(dataset))
        columns, lost = expand_exactly(dataset.take(block).features, design.terms)
        ones = np.ones((int(design.intercept), len(columns)))
        matrix = np.vstack([ones, columns.T[basis.kept], dataset.target[block]])
        lost = np.vstack([0 * ones, lost.T[basis.kept], np.zeros(len(columns))])

        products, errors = two_product(matrix, weights)
        residual, residual_error = sum_rows(products, errors + lost * weights)
        products, errors = two_product(matrix[:-1], residual)
        errors += matrix[:-1] * residual_error + lost[:-1] * residual
        part, part_error = sum_rows(products.T, errors.T)
        slope, carried = two_sum(slope, part)
        slope_error += carried + part_error
    return (slope + slope_error) / len(dataset)
