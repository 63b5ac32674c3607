"""Columns that are the target over again, and so would make any fit look perfect."""

from collections.abc import Iterable, Sequence

import numpy as np

from core.numerics.arrays import Indices, Vector
from data.preparing import naming
from data.table import Column

_ROWS = 2000  # a copy shows in these as well as in all
_FEWEST_ROWS = 5
_ALIKE = 0.01
_SINGLE_PRECISION = 1e-6  # the rounding of a value that was once stored so, as a share of it


def copies_of(target: Column, columns: Sequence[Column]) -> list[Column]:
    rows = np.flatnonzero(~np.isnan(target.values))
    rows = rows[:: len(rows) // _ROWS + 1]
    rows = rows[np.argsort(target.values[rows], kind="stable")]
    return [column for column in columns if _is_copy(column, target, rows)]


def _is_copy(column: Column, target: Column, rows: Indices) -> bool:
    rows = rows[~np.isnan(column.values[rows])]
    x, y = column.values[rows], target.values[rows]
    if len(rows) < _FEWEST_ROWS or y[0] == y[-1]:
        return False
    if "text" in (column.kind, target.kind):
        # The same groups under other labels. A few rows can agree by chance.
        groups = len(np.unique(x))
        is_paired = groups == len(np.unique(y)) == len(np.unique(x + 1j * y))
        return is_paired and len(rows) >= _FEWEST_ROWS * groups
    steps = np.diff(x[:: len(x) // 20 + 1])
    if min((steps > 0).sum(), (steps < 0).sum()) > 2:  # a copy keeps the target's order
        return False
    if _is_set_by_design(column) and not _is_set_by_design(target):
        return False
    (x_plain, *x_logs), (y_plain, *y_logs) = _forms(x), _forms(y)
    pairs = [(x_plain, log) for log in y_logs] + [(log, y_plain) for log in x_logs]
    if _is_a_change_of_units(x, y):
        pairs.append((x_plain, y_plain))
    return any(_lie_on_a_line(*own, *other) for own, other in pairs)


def _is_set_by_design(column: Column) -> bool:
    """A clock, or a setting that is raised in even steps, is a cause however exact its effect."""
    steps = np.diff(column.values[:50])
    if naming.TIME.match(column.name):
        return bool((steps >= 0).mean() > 0.7)  # it may start again for each trial
    return bool(steps[0] and np.allclose(steps, steps[0], atol=0))


def _is_a_change_of_units(x: Vector, y: Vector) -> bool:
    """A factor, a shift, Fahrenheit or a rescaling. y = 1 + 2x is a law, and x its cause."""
    if not x.std():
        return False
    slope = y.std() / x.std()
    is_factor = abs(abs(y.mean()) - slope * abs(x.mean())) < _ALIKE * np.abs(y).max()
    is_shift = np.isclose(slope, (1, 1.8, 1 / 1.8), _ALIKE).any()
    is_standardized = np.allclose((x.mean(), x.std()), (0, 1), atol=0.05)
    is_normalized = x.min() == 0 and x.max() == 1
    return bool(is_factor or is_shift or is_standardized or is_normalized)


def _rounding(values: Vector) -> Vector:
    """Half a step of the fewest decimals, or significant digits, that write all the values."""

    def half_step(steps: Iterable[Vector]) -> Vector:
        fitting = (s for s in steps if np.allclose(np.round(values / s) * s, values, 1e-12, 0))
        return next(fitting, 0 * values) / 2

    decades = 10 ** np.floor(np.log10(np.where(values == 0, 1e-30, np.abs(values))))
    by_decimals = half_step(np.full(len(values), 10.0**power) for power in range(6, -13, -1))
    by_digits = half_step(decades / 10**digits for digits in range(1, 6))
    return np.maximum(np.maximum(by_decimals, by_digits), _SINGLE_PRECISION * np.abs(values))


def _forms(values: Vector) -> list[tuple[Vector, Vector]]:
    """The values and their logarithms, each with how far rounding may have moved it."""
    rounding = _rounding(values)
    forms = [(values, rounding)]
    for shifted in values, values + 1:
        if shifted.min() > 0:
            forms.append((np.log(shifted), rounding / shifted))
    return forms


@np.errstate(all="ignore")
def _lie_on_a_line(x: Vector, x_rounding: Vector, y: Vector, y_rounding: Vector) -> bool:
    x, y = x - x.mean(), y - y.mean()
    slope = (x @ y) / (x @ x)
    errors = np.abs(y - slope * x)
    unexplained = np.linalg.norm(errors) / np.linalg.norm(y)
    rounding = y_rounding + abs(slope) * x_rounding
    is_within_rounding = (errors <= rounding + rounding.mean() / 2).all()  # the line is off too
    # Coarse values lie within their rounding of many a line, and a few of them all the more.
    closest = 0.05 if len(x) >= 2 * _FEWEST_ROWS else 0.001
    return bool(is_within_rounding and unexplained < closest)
