"""Find target leakage: columns that add up to the target, or were calculated from it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.numerics.arrays import Matrix, Vector
from data.preparing import naming
from data.preparing.exactness import FEWEST_ROWS, MOST_UNEXPLAINED, Rounded, sample_rows
from data.preparing.formulas import complete_cells, factors_of, is_computed_from, terms_of
from data.preparing.naming import FITS, RANKS, RESIDUALS, mentions
from data.table import Column, lines_of

_MOST_PARTS = 40
_MOST_CANDIDATES = 10  # Each one takes a search through all the columns.


def parts_of(target: Column, columns: Sequence[Column]) -> list[Column]:
    """Neighbouring columns whose sum or mean is the target, such as trials beside their average."""
    rows = sample_rows(target)
    columns = [column for column in columns if column.kind == "number"]
    if target.kind != "number" or len(columns) < 2 or len(rows) < FEWEST_ROWS:
        return []
    y, rounding = Rounded.in_formula(target.values[rows])
    tolerance = 1.01 * rounding  # Leave room for a value that lay exactly halfway.
    # A few rows rule out most runs of columns. Include the highest, in case the rest are zero.
    few = np.append(np.linspace(0, len(rows) - 1, 8).astype(int), range(-FEWEST_ROWS, 0))
    preview = lines_of(columns, rows[few]).T
    for run in _likely_runs(preview, y[few], tolerance[few]):
        cells = lines_of(columns[run], rows).T
        sums, means = _sums_and_means(cells)
        # Negative cells suggest a value and its change, which add up but are not parts of a total.
        for result in [means] if (cells < 0).any() else [sums, means]:
            errors = np.abs(result - y)
            if (errors <= tolerance).all() and errors.mean() < MOST_UNEXPLAINED * y.std():
                return columns[run]
    return []


def _sums_and_means(cells: Matrix) -> tuple[Vector, Vector]:
    """Reduce along the last axis, ignoring empty cells as a spreadsheet does."""
    sums = np.nansum(cells, axis=-1)
    return sums, sums / np.maximum(np.count_nonzero(~np.isnan(cells), axis=-1), 1)


def _likely_runs(cells: Matrix, y: Vector, tolerance: Vector) -> Iterator[slice]:
    """The runs of columns whose sum or mean is y, shortest first."""
    for width in range(2, min(cells.shape[1], _MOST_PARTS) + 1):
        for results in _sums_and_means(sliding_window_view(cells, width, axis=1)):
            agree = (np.abs(results.T - y) <= tolerance).all(axis=1)
            yield from (slice(first, first + width) for first in np.flatnonzero(agree))


def results_of(target: Column, columns: Sequence[Column]) -> list[Column]:
    """The columns calculated from the target or from a fit to it. Name and values must agree."""
    named = [column for column in columns if naming.names_a_result(column, target)]
    named.sort(key=lambda column: column.name[-1].isdigit())  # `price 2019` is seldom a result.
    return [column for column in named[:_MOST_CANDIDATES] if _is_a_result(column, target, columns)]


def _is_a_result(column: Column, target: Column, columns: Sequence[Column]) -> bool:
    if "text" in (column.kind, target.kind):
        return False
    others = [other for other in columns if other is not column]
    if mentions(column, RESIDUALS):
        fitted = [other for other in others if mentions(other, FITS)]
        if _is_a_difference(column, target, fitted):
            return True
    if mentions(column, FITS):
        return _comes_from_a_fit(column, target, others)
    if naming.names_a_difference(column):
        return _is_a_difference(column, target, others)
    if mentions(column, RANKS):
        return _is_a_rank(column, target)
    return _is_a_ratio(column, target, others)


def _comes_from_a_fit(column: Column, target: Column, others: Sequence[Column]) -> bool:
    """Fitted values follow from the features, and residuals from those and the target."""
    terms = terms_of(column, [target, *(c for c in others if not mentions(c, FITS))])
    x, y = complete_cells([column, target]).T
    if not terms or len(y) < FEWEST_ROWS:
        return False
    residuals = x if target in terms else y - x
    return bool(2 * abs(residuals.mean()) < residuals.std() < y.std())


def _is_a_difference(column: Column, target: Column, others: Sequence[Column]) -> bool:
    terms = terms_of(column, [target, *others])
    if len(terms) != 2 or terms[0] is not target:
        return False
    x, y, before = complete_cells([column, *terms]).T
    return bool(np.abs(np.abs(x) - np.abs(y - before)).mean() < MOST_UNEXPLAINED * x.std())


def _is_a_rank(column: Column, target: Column) -> bool:
    y, x = complete_cells([target, column]).T
    steps = np.diff(x[np.unique(y, return_index=True)[1]])  # Ties may be ranked in any order.
    is_one_way = (steps >= 0).all() or (steps <= 0).all()
    # A rank or percentile changes often as the target rises. An officer's rank does not.
    fewest = np.clip(len(steps) / 2, 2 * FEWEST_ROWS, 50)
    return bool(is_one_way and np.count_nonzero(steps) + 1 >= fewest)


def _is_a_ratio(column: Column, target: Column, others: Sequence[Column]) -> bool:
    """Price per m² comes from the price, but pay comes from pay per hour. Rounding tells which."""
    factors = factors_of(column, [target, *others])
    if target not in factors or not is_computed_from(column, factors):
        return False
    if len(factors) == 1 or not is_computed_from(target, [column, *factors[1:]]):
        return True
    x, y = complete_cells([column, target]).T
    return _is_unrounded(x) and not _is_unrounded(y)


def _is_unrounded(values: Vector) -> bool:
    return np.array_equal(Rounded.of(values).rounding, Rounded.exact(values).rounding)
