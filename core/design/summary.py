"""All that squared loss needs to know about the rows, in a size that does not grow with them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from core import progress
from core.design.matrix import DesignMatrix
from core.lazy import cached_property
from core.numerics.arrays import Matrix, Vector, median_of_sorted, row_blocks, triangle_of

# Forming XᵀX loses about log₁₀(this) digits. Directions weaker than that are measured again.
WELL_CONDITIONED = 1e5
_QR_IS_CHEAP = 100_000  # cells

_Block = tuple[DesignMatrix, Vector]


@dataclass(frozen=True, eq=False)
class Summary:
    """The means and covariance of the terms and, in the last place, the target."""

    rows: int
    mean: Vector
    root: Matrix  # rootᵀ root is the population covariance
    from_gram: bool = False
    condition: float = np.inf  # of the correlations among all that varies, if it is known

    @cached_property
    def deviation(self) -> Vector:
        return np.asarray(np.linalg.norm(self.root, axis=0))


def summarize(columns: DesignMatrix, target: Vector) -> Summary:
    rows, width = len(target), columns.size + 1
    # Subtracting a typical value first keeps the digits of data far from zero, such as
    # timestamps, and makes a constant column exactly zero.
    some = slice(None, None, max(rows // 31, 1))
    typical = np.vstack([columns.take(some).written_out(), target[some]])
    shift = median_of_sorted(np.sort(typical).T)

    def shifted(blocks: Iterable[slice]) -> Iterator[_Block]:
        for block in blocks:
            progress.update("Summarizing the rows", block.start / rows)
            terms = columns.take(block).rescaled(np.arange(width - 1), shift[:-1], None, True)
            yield terms, target[block] - shift[-1]

    if rows * width > _QR_IS_CHEAP and rows > 2 * width:
        blocks = list(columns.blocks(columns.width + 1, at_least=4 * width))
        moments = np.zeros((width + 1, width + 1))
        for terms, outcome in shifted(blocks):
            moments[:-1, :-1] += terms.gram()
            moments[-1] += np.append(terms.sums(outcome), outcome @ outcome)
        moments[:, -1] = moments[-1]
        if np.isfinite(moments).all():
            root, condition = _root_of(moments / rows, shifted(blocks), rows)
            return Summary(rows, shift + moments[0, 1:] / rows, root, True, condition)

    if rows < width:  # the rows themselves are then the shortest root
        ((terms, outcome),) = shifted([slice(0, rows)])
        cells = np.vstack([terms.written_out()[1:], outcome])
        offset = cells.mean(axis=1)
        return Summary(rows, shift + offset, (cells.T - offset) / rows**0.5)

    triangle: Matrix = np.zeros((0, width + 1))
    for terms, outcome in shifted(row_blocks(rows, width, at_least=4 * width)):
        cells = np.vstack([terms.written_out(), outcome]).T
        triangle = triangle_of(np.vstack([triangle, cells]))
    # Factoring out the column of ones centres the others.
    return Summary(rows, shift + triangle[0, 1:] / triangle[0, 0], triangle[1:, 1:] / rows**0.5)


def _root_of(moments: Matrix, blocks: Iterator[_Block], rows: int) -> tuple[Matrix, float]:
    """The covariance's root and condition number. Blocks are read only if a direction is weak."""
    offset = moments[0, 1:]
    covariance = moments[1:, 1:] - np.outer(offset, offset)
    varying = np.flatnonzero(np.diag(covariance) > 0)
    deviation = np.sqrt(np.diag(covariance)[varying])
    correlation = covariance[np.ix_(varying, varying)] / np.outer(deviation, deviation)
    root = np.zeros((len(varying), len(offset)))
    if not len(varying):
        return root, 1.0
    values = np.linalg.eigvalsh(correlation)
    if values[0] * WELL_CONDITIONED > values[-1]:
        root[:, varying] = np.linalg.cholesky(correlation, upper=True) * deviation
        return root, float(values[-1] / values[0])

    # Summing each row's own small value along a weak direction keeps the digits, as QR would.
    values, directions = np.linalg.eigh(correlation)
    weak = max(int((values * WELL_CONDITIONED <= values[-1]).sum()), 1)
    recipes = np.zeros((len(varying), len(moments)))
    recipes[:, 1 + varying] = directions.T / deviation
    recipes[:, 0] = -recipes[:, 1:] @ offset
    with_terms, with_weak = np.zeros((weak, len(moments))), np.zeros((weak, weak))
    for terms, outcome in blocks:
        along = recipes[:weak, :-1] @ terms + recipes[:weak, -1:] * outcome
        with_terms += np.column_stack([terms.sums(along), along @ outcome]) / rows
        with_weak += along @ along.T / rows
    turned = np.diag(values)
    turned[:weak] = with_terms @ recipes.T
    turned[:, :weak] = turned[:weak].T
    turned[:weak, :weak] = with_weak
    lengths = np.sqrt(np.maximum(np.diag(turned), 1e-300))
    shares, axes = np.linalg.eigh(turned / np.outer(lengths, lengths))
    turned_root = (axes * np.sqrt(np.maximum(shares, 0))).T * lengths
    root[:, varying] = turned_root @ directions.T * deviation
    return root, float(values[-1] / max(values[0], 1e-300))


def merge(parts: Sequence[Summary]) -> Summary:
    """The summary of the parts' rows together."""
    if len(parts) == 1:
        return parts[0]
    rows = sum(part.rows for part in parts)
    first = parts[0].mean
    mean = first + sum(part.rows / rows * (part.mean - first) for part in parts)
    stacked = [
        (part.rows / rows) ** 0.5 * np.vstack([part.root, part.mean - mean]) for part in parts
    ]
    root = np.vstack(stacked)
    return Summary(rows, mean, triangle_of(root) if len(root) > len(mean) else root)
