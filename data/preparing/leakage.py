"""Columns that give the target away without being copies of it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.numerics.arrays import Matrix, Vector
from data.preparing import naming
from data.preparing.exactness import (
    FEWEST_ROWS,
    MOST_UNEXPLAINED,
    Rounded,
    factors_of,
    sample_rows,
    terms_of,
)
from data.table import Column

_MOST_PARTS = 40
_MOST_SUSPECTS = 10  # each takes a search through all the columns


def parts_of(target: Column, columns: Sequence[Column]) -> list[Column]:
    """Neighbouring columns whose plain sum or mean is the target, as trials give an average."""
    rows = sample_rows(target)
    columns = [column for column in columns if column.kind == "number"]
    if target.kind != "number" or len(columns) < 2 or len(rows) < FEWEST_ROWS:
        return []
    y, rounding = Rounded.of(target.values[rows])
    tolerance = 1.01 * rounding  # a value that lies halfway is rounded too
    # A few rows from all over the range rule out nearly every run.
    few = np.linspace(0, len(rows) - 1, 12).astype(int)
    glimpse = np.column_stack([column.values[rows[few]] for column in columns])
    for run in _likely_runs(glimpse, y[few], tolerance[few]):
        cells = np.column_stack([column.values[rows] for column in columns[run]])
        sums, means = _sums_and_means(cells)
        # A value and its change add up too, but are no parts.
        for result in [means] if (cells < 0).any() else [sums, means]:
            errors = np.abs(result - y)
            if (errors <= tolerance).all() and errors.mean() < MOST_UNEXPLAINED * y.std():
                return columns[run]
    return []


def _sums_and_means(cells: Matrix) -> tuple[Vector, Vector]:
    """Along the last axis, passing over empty cells as a spreadsheet does."""
    sums = np.nansum(cells, axis=-1)
    return sums, sums / np.maximum(np.count_nonzero(~np.isnan(cells), axis=-1), 1)


def _likely_runs(cells: Matrix, y: Vector, tolerance: Vector) -> Iterator[slice]:
    """The runs of columns whose sum or mean is y, shortest first."""
    for width in range(2, min(cells.shape[1], _MOST_PARTS) + 1):
        for results in _sums_and_means(sliding_window_view(cells, width, axis=1)):
            agree = (np.abs(results.T - y) <= tolerance).all(axis=1)
            yield from (slice(first, first + width) for first in np.flatnonzero(agree))


def results_of(target: Column, columns: Sequence[Column]) -> list[Column]:
    """Those worked out from the target or from a fit to it.

    Values cannot tell a price per m² from a cause such as the mass in F = ma, so the name
    must say so too."""
    suspects = [column for column in columns if naming.names_a_result(column, target)]
    return [column for column in suspects[:_MOST_SUSPECTS] if _is_a_result(column, target, columns)]


def _is_a_result(column: Column, target: Column, columns: Sequence[Column]) -> bool:
    others = [target, *(other for other in columns if other is not column)]
    if naming.names_a_fit(column):
        return bool(terms_of(column, others))
    if naming.names_a_difference(column):
        return target in terms_of(column, others)
    if naming.names_a_rank(column) and _is_a_rank(column, target):
        return True
    return _cuts_into_bands(column, target) or target in factors_of(column, others)


def _in_order(column: Column, target: Column) -> tuple[Vector, Vector]:
    rows = sample_rows(target)
    rows = rows[~np.isnan(column.values[rows])]
    return column.values[rows], target.values[rows]


def _is_a_rank(column: Column, target: Column) -> bool:
    x, y = _in_order(column, target)
    steps = np.diff(x[np.unique(y, return_index=True)[1]])  # ties may be ranked in any order
    is_one_way = (steps >= 0).all() or (steps <= 0).all()
    return bool(is_one_way and np.count_nonzero(steps) + 1 >= 2 * FEWEST_ROWS)


def _cuts_into_bands(column: Column, target: Column) -> bool:
    """As a grade cuts up the scores."""
    x, y = _in_order(column, target)
    bands, values = len(np.unique(x)), len(np.unique(y))
    jumps = np.diff(y)[np.flatnonzero(np.diff(x))]
    if not (bands > 1 and len(jumps) == bands - 1 and jumps.all()):
        return False
    # Bands touch. Groups that differ for a reason, as grades of steel do, lie apart.
    are_touching = jumps.min() < 3 * np.ptp(y) / (values - 1)
    return bool(are_touching and values >= 2 * max(bands, FEWEST_ROWS))
