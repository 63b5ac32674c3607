"""Comparing columns to within the rounding of their cells."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.numerics.arrays import Indices, Mask, Matrix, Vector, row_blocks
from data.table import Column, lines_of

FEWEST_ROWS = 5
MOST_UNEXPLAINED = 0.05  # of a column's spread
_SINGLE_PRECISION = 1e-6  # the relative error of a value that was once stored as float32
_FEW_LEVELS = 20
_DECIMALS = np.array([[10.0**power] for power in range(6, -13, -1)])
_DIGITS = np.array([[10.0**power] for power in range(1, 6)])
_FIRST_FEW = 30  # values, which rule out most steps


class Rounded(NamedTuple):
    values: Vector
    rounding: Vector  # how far rounding may have moved each value

    @classmethod
    def of(cls, values: Vector) -> "Rounded":
        """Assume rounding to the fewest decimals, or significant digits, that fit every value."""

        def fit(steps: Matrix, some: Vector) -> Mask:
            misses = np.abs(np.rint(some / steps) * steps - some)
            return np.asarray((misses <= 1e-12 * np.abs(some)).all(axis=-1))

        def half_step(steps: Matrix) -> Vector:
            likely = steps[fit(steps[:, :_FIRST_FEW], values[:_FIRST_FEW])]
            return next((step for step in likely if fit(step, values)), 0 * values) / 2

        decades = 10 ** np.floor(np.log10(np.where(values == 0, 1e-30, np.abs(values))))
        by_decimals, by_digits = half_step(_DECIMALS), half_step(decades / _DIGITS)
        least = cls.exact(values).rounding
        return cls(values, np.maximum(np.maximum(by_decimals, by_digits), least))

    @classmethod
    def exact(cls, values: Vector) -> "Rounded":
        return cls(values, _SINGLE_PRECISION * np.abs(values))

    @classmethod
    def in_formula(cls, values: Vector) -> "Rounded":
        """Flags, counts and set points such as 100 and 200 are round without being rounded."""
        exact = cls.exact(values)
        if not (values % 1).any() and len(np.unique(values)) <= min(_FEW_LEVELS, len(values) / 2):
            return exact
        return cls(values, np.clip(0.5, exact.rounding, cls.of(values).rounding))

    def logged(self, shift: float = 0.0) -> "Rounded":
        return Rounded(np.log(self.values + shift), self.rounding / (self.values + shift))

    def at(self, rows: Indices) -> "Rounded":
        return Rounded(self.values[rows], self.rounding[rows])


def sample_rows(column: Column, most: int = 10_000) -> Indices:
    """A sample of the rows that have a value, sorted by that value."""
    rows = np.flatnonzero(~np.isnan(column.values))
    if len(rows) > most:  # Sample at random: every twelfth row might be every January.
        rows = np.random.default_rng(0).choice(rows, most, replace=False)
    return rows[np.argsort(column.values[rows], kind="stable")]


def paired(
    columns: Sequence[Column], target: Column, rows: Indices
) -> Iterator[tuple[Sequence[Column], Matrix, Vector]]:
    """Some columns, a line of values in `rows` for each, and the target's values there.

    Those without gaps come together, since a table may have thousands. Each of the others comes
    alone, without the rows of its gaps.
    """
    whole = [column for column in columns if not column.gaps]
    for block in row_blocks(len(whole), len(rows), at_least=1):
        yield whole[block], lines_of(whole[block], rows), target.values[rows]
    for column in columns:
        if column.gaps:
            own = rows[~np.isnan(column.values[rows])]
            yield [column], column.values[None, own], target.values[own]


@np.errstate(all="ignore")
def is_linear(result: Rounded, sources: Sequence[Rounded]) -> bool:
    """Whether the result is a constant plus a weighted sum of the sources."""
    x, y = np.column_stack([source.values for source in sources]), result.values
    spreads = np.ptp(x, axis=0)
    x, y = (x - x.mean(axis=0)) / spreads, y - y.mean()
    # A source may be constant, or overflow: GIS rasters write −1.8e308 for "no data".
    if not np.isfinite(x).all():
        return False
    weights = np.linalg.lstsq(x, y)[0]
    errors = np.abs(y - x @ weights)
    roundings = np.column_stack([source.rounding for source in sources]) / spreads
    rounding = result.rounding + roundings @ np.abs(weights)
    is_within_rounding = (errors <= rounding + rounding.mean() / 2).all()  # The fit has errors too.
    # Coarse values fit many lines, so the residual must also be small, more so with few rows.
    most = MOST_UNEXPLAINED if len(y) >= FEWEST_ROWS * (len(sources) + 1) else 0.001
    return bool(is_within_rounding and np.linalg.norm(errors) < most * np.linalg.norm(y))
