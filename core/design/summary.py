"""All that squared loss needs to know about the rows, in a size that does not grow with them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core import progress
from core.numerics.arrays import Matrix, Vector, row_blocks, triangle_of

# Forming XᵀX loses about log₁₀(this) digits. Past it, or on small tables, QR is used.
_GRAM_CONDITION = 1e5
_QR_IS_CHEAP = 100_000


@dataclass(frozen=True, eq=False)
class Summary:
    """Of the terms and, last, the target."""

    rows: int
    mean: Vector
    root: Matrix  # rootᵀ root is the population covariance
    from_gram: bool = False  # the data proved well-conditioned

    @property
    def deviation(self) -> Vector:
        deviation: Vector = np.linalg.norm(self.root, axis=0)
        return deviation


def summarize(columns: Matrix, target: Vector) -> Summary:
    rows, width = len(target), columns.shape[1] + 1
    # Subtracting a typical value first keeps the digits of data far from zero, such as
    # timestamps, and makes a constant column exactly zero.
    stride = max(rows // 101, 1)
    shift = np.append(np.median(columns[::stride], axis=0), np.median(target[::stride]))

    def shifted(block: slice) -> Matrix:
        progress.update("Summarizing the rows", block.start / rows)
        cells = np.empty((len(target[block]), width + 1), order="F")
        cells[:, 0] = 1
        np.subtract(columns[block], shift[:-1], out=cells[:, 1:-1])
        np.subtract(target[block], shift[-1], out=cells[:, -1])
        return cells

    blocks = list(row_blocks(rows, width, at_least=4 * width))
    if rows * width > _QR_IS_CHEAP:
        moments = np.zeros((width + 1, width + 1))
        for cells in map(shifted, blocks):
            moments += cells.T @ cells
        moments /= rows
        offset = moments[0, 1:]
        root = _sound_root(moments[1:, 1:] - np.outer(offset, offset))
        if root is not None:
            return Summary(rows, shift + offset, root, from_gram=True)

    triangle: Matrix = np.zeros((0, width + 1))
    for block in blocks:
        triangle = triangle_of(np.vstack([triangle, shifted(block)]))
    # Factoring out the column of ones centres the others.
    return Summary(rows, shift + triangle[0, 1:] / triangle[0, 0], triangle[1:, 1:] / rows**0.5)


def _sound_root(covariance: Matrix) -> Matrix | None:
    variance = np.diag(covariance)
    if not (variance > 0).all():
        return None
    deviation = np.sqrt(variance)
    correlation = covariance / np.outer(deviation, deviation)
    eigenvalues = np.linalg.eigvalsh(correlation)
    if eigenvalues[0] * _GRAM_CONDITION < eigenvalues[-1]:
        return None
    root: Matrix = np.linalg.cholesky(correlation, upper=True) * deviation
    return root


def merge(parts: Sequence[Summary]) -> Summary:
    """The summary of the parts' rows together."""
    rows = sum(part.rows for part in parts)
    first = parts[0].mean
    mean = first + sum(part.rows / rows * (part.mean - first) for part in parts)
    stacked = [
        (part.rows / rows) ** 0.5 * np.vstack([part.root, part.mean - mean]) for part in parts
    ]
    return Summary(rows, mean, triangle_of(np.vstack(stacked)))
