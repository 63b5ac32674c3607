"""All that squared loss needs to know about the rows, in a size that does not grow with them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from core import progress
from core.design.matrix import DesignMatrix
from core.lazy import cached_property
from core.numerics.arrays import ALL, Matrix, Vector, median_of_sorted, row_blocks, triangle_of
from core.numerics.threads import each_in_parallel

# Forming XᵀX loses about log₁₀(this) digits. Directions weaker than that are measured again.
WELL_CONDITIONED = 1e5
_QR_IS_CHEAP = 100_000  # cells
_LONGER = 6  # times the usual block, since each has to be handed to a thread
_WIDEST_SHARED = 400  # terms; past that, a block for each thread would take much memory
_TASK = "Summarizing the rows"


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
        return np.asarray(np.sqrt(np.einsum("ij,ij->j", self.root, self.root)))


def summarize(columns: DesignMatrix, target: Vector) -> Summary:
    rows, width = len(target), columns.size + 1
    # Subtracting a typical value first keeps the digits of data far from zero, such as
    # timestamps, and makes a constant column exactly zero.
    some = slice(None, None, max(rows // 31, 1))
    typical = np.vstack([columns.take(some).written_out(), target[some]])
    shift, every = median_of_sorted(np.sort(typical).T), np.arange(columns.size)

    def shifted(block: slice) -> DesignMatrix:
        """A line of ones, the terms and the target."""
        outcome = target[block] - shift[-1]
        return columns.take(block).rescaled(every, shift[:-1], None, True, last=outcome)

    def in_turn(blocks: Iterable[slice]) -> Iterator[DesignMatrix]:
        for block in blocks:
            progress.update(_TASK, block.start / rows)
            yield shifted(block)

    @np.errstate(all="ignore")  # a new thread does not inherit that
    def gram(block: slice) -> Matrix:
        return shifted(block).gram()

    if rows * width > _QR_IS_CHEAP and rows > 2 * width:
        blocks = list(columns.blocks(columns.width // _LONGER + 1, at_least=4 * width))
        is_shared = len(blocks) > 3 and width <= _WIDEST_SHARED
        moments = np.zeros((width + 1, width + 1))
        for done, part in enumerate(each_in_parallel(gram, blocks, is_shared)):
            progress.update(_TASK, done / len(blocks))
            moments += part
        if np.isfinite(moments).all():
            again = in_turn(columns.blocks(columns.width + 1, at_least=4 * width))
            root, condition = _root_of(moments / rows, again, rows)
            return Summary(rows, shift + moments[0, 1:] / rows, root, True, condition)

    if rows < width:  # the rows themselves are then the shortest root
        cells = shifted(ALL).written_out()[1:]
        offset = cells.mean(axis=1)
        cells -= offset[:, None]
        cells /= rows**0.5
        return Summary(rows, shift + offset, cells.T)

    triangle: Matrix = np.zeros((0, width + 1))
    for block in in_turn(row_blocks(rows, width, at_least=4 * width)):
        triangle = triangle_of(np.vstack([triangle, block.written_out().T]))
    # Factoring out the column of ones centres the others.
    return Summary(rows, shift + triangle[0, 1:] / triangle[0, 0], triangle[1:, 1:] / rows**0.5)


def _root_of(moments: Matrix, blocks: Iterator[DesignMatrix], rows: int) -> tuple[Matrix, float]:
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
    for block in blocks:
        along = recipes[:weak] @ block
        with_terms += block.sums(along) / rows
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
