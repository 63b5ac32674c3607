"""A long design matrix in other units, without a second copy of its rows."""

from dataclasses import dataclass, replace

import numpy as np

from core.design.matrix import DesignMatrix
from core.numerics.arrays import Indices, Matrix, Vector

_WORTH_SPARING = 400_000  # cells
# Centring θ in place of the rows loses a digit for each power of ten in this.
_FURTHEST_CENTRE = 30  # deviations from zero


def rescaled_lazily(
    columns: DesignMatrix, kept: Indices, center: Vector, scale: Vector, intercept: bool
) -> DesignMatrix:
    """The same as `columns.rescaled`, but where it is safe and saves much, no rows are copied."""
    is_plain = not columns.coded and len(kept) == columns.size and intercept
    is_near_zero = (np.abs(center) <= _FURTHEST_CENTRE * scale).all()
    if is_plain and is_near_zero and columns.size * columns.rows > _WORTH_SPARING:
        return _Rescaled(columns.numbers, center=center, scale=scale)
    return columns.rescaled(kept, center, scale, intercept)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Rescaled(DesignMatrix):
    """A line of ones, and then (numbers − center) / scale. Products rescale the other side."""

    center: Vector
    scale: Vector

    @property
    def size(self) -> int:
        return 1 + len(self.numbers)

    @property
    def width(self) -> int:
        return self.size

    def _made(self, scale: Vector | None) -> DesignMatrix:
        every = np.arange(len(self.numbers))
        return DesignMatrix(self.numbers).rescaled(every, self.center, scale, True)

    def take(self, rows: Indices | slice) -> DesignMatrix:
        return replace(self, numbers=super().take(rows).numbers)

    def __rmatmul__(self, theta: Vector) -> Vector:
        weights = theta[..., 1:] / self.scale
        scores: Vector = weights @ self.numbers
        scores += (theta[..., 0] - weights @ self.center)[..., None]
        return scores

    def sums(self, values: Vector) -> Vector:
        total = values.sum(axis=-1, keepdims=True)
        own = (values @ self.numbers.T - total * self.center) / self.scale
        return np.concatenate([total, own], axis=-1)

    def rescaled(
        self,
        kept: Indices,
        center: Vector,
        scale: Vector | None,
        intercept: bool,
        last: Vector | None = None,
    ) -> DesignMatrix:
        return self._made(self.scale).rescaled(kept, center, scale, intercept, last)

    def written_out(self) -> Matrix:
        return self._made(self.scale).numbers

    # These scale the small product, and so spare a pass over the rows.
    def gram(self, weights: Vector | None = None) -> Matrix:
        return self._scaled(self._made(None).gram(weights))

    def grams(self, weights: Matrix) -> Matrix:
        return self._scaled(self._made(None).grams(weights))

    def _scaled(self, grams: Matrix) -> Matrix:
        units = np.append(1, self.scale)
        return np.asarray(grams / np.outer(units, units))
