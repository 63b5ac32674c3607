"""Least squares for a whole stack of problems that have a few unknowns each."""

import numpy as np

from core.numerics.arrays import Matrix, lengths_of

# Both are for columns that have a length of 1.
SINGULAR = 1e-12  # a singular value that is only rounding
_CLEARLY_APART = 1e-6  # the determinant of their products, which is at most e × any eigenvalue
# The rows above which the normal equations are tried. It must exceed the samples in search.py:
# rounding there picks one of a formula's equally good fits, which scales stored learning rates.
_LONG = 5000


def least_squares(columns: Matrix, aims: Matrix, damping: Matrix | None = None) -> Matrix:
    """`columns` is (problems, unknowns, rows), and `aims` is (problems, rows).

    The damping is of each unknown, beside its own column's length.
    """
    damping = np.zeros(columns.shape[:2]) if damping is None else damping
    found = _by_normal_equations(columns, aims, damping) if columns.shape[2] > _LONG else None
    return _by_qr(columns, aims, damping) if found is None else found


@np.errstate(all="ignore")
def _by_normal_equations(columns: Matrix, aims: Matrix, damping: Matrix) -> Matrix | None:
    """They take a fifth of QR's time. If the columns are clearly apart, one correction makes them
    as exact."""
    products = np.vecdot(columns[:, :, None], columns[:, None])
    lengths = np.sqrt(products.diagonal(0, 1, 2))
    equations = products / (lengths[:, None] * lengths[..., None])
    equations += damping[:, None] * np.eye(columns.shape[1])
    is_in_range = (lengths > 1e-100) & (lengths < 1e100)
    if not (is_in_range.all() and (np.linalg.det(equations) > _CLEARLY_APART).all()):
        return None

    def solve(left: Matrix, held_back: Matrix | float) -> Matrix:
        pulls = np.vecdot(columns, left[:, None]) / lengths - held_back
        return np.asarray(np.linalg.solve(equations, pulls[..., None])[..., 0] / lengths)

    solutions = solve(aims, 0.0)
    solutions += solve(aims - (solutions[:, None] @ columns)[:, 0], damping * lengths * solutions)
    return solutions if np.isfinite(solutions).all() else None


def _by_qr(columns: Matrix, aims: Matrix, damping: Matrix) -> Matrix:
    """A problem with a value that is not finite gets zeros, and so does a column of zeros."""
    (problems, unknowns, rows), lengths = columns.shape, lengths_of(columns)
    is_sound = np.isfinite(lengths).all(axis=1) & np.isfinite(lengths_of(aims))
    lengths[~(lengths > 1e-300)] = np.inf
    matrix = np.zeros((problems, unknowns + 1, rows + unknowns))
    np.divide(columns, lengths[..., None], out=matrix[:, :-1, :rows])
    matrix[:, -1, :rows] = aims
    matrix[:, :-1, rows:] = np.sqrt(damping)[..., None] * np.eye(unknowns)
    matrix[~is_sound] = 0
    triangles = np.asarray(np.linalg.qr(matrix.swapaxes(1, 2), mode="r"))[:, :unknowns]
    solutions = np.linalg.pinv(triangles[..., :-1], SINGULAR) @ triangles[..., -1:]
    return np.asarray(solutions[..., 0] / lengths)
