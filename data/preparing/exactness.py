"""Whether one column follows from others by a formula, to within the rounding of their cells."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from core.numerics.arrays import Indices, Matrix, Vector
from data.table import Column

FEWEST_ROWS = 5
MOST_UNEXPLAINED = 0.05  # of a column's spread
_ROWS_CHECKED, _ROWS_SEARCHED = 10_000, 300
_MOST_SOURCES = 8
_SINGLE_PRECISION = 1e-6  # the rounding of a value that was once stored so, as a share of it
_FEW_COUNTS = 20


class Rounded(NamedTuple):
    values: Vector
    rounding: Vector  # how far it may have moved each value

    @classmethod
    def of(cls, values: Vector) -> "Rounded":
        """By half a step of the fewest decimals, or significant digits, that write them all."""

        def half_step(steps: Iterable[Vector]) -> Vector:
            fitting = (s for s in steps if np.allclose(np.round(values / s) * s, values, 1e-12, 0))
            return next(fitting, 0 * values) / 2

        decades = 10 ** np.floor(np.log10(np.where(values == 0, 1e-30, np.abs(values))))
        by_decimals = half_step(np.full(len(values), 10.0**power) for power in range(6, -13, -1))
        by_digits = half_step(decades / 10**digits for digits in range(1, 6))
        least = _SINGLE_PRECISION * np.abs(values)
        return cls(values, np.maximum(np.maximum(by_decimals, by_digits), least))

    def logged(self, shift: float = 0.0) -> "Rounded":
        return Rounded(np.log(self.values + shift), self.rounding / (self.values + shift))

    def at(self, rows: Indices) -> "Rounded":
        return Rounded(self.values[rows], self.rounding[rows])


def sample_rows(column: Column, most: int = _ROWS_CHECKED) -> Indices:
    """Some rows that have a value, by rising value. A formula shows in them as well as in all."""
    rows = np.flatnonzero(~np.isnan(column.values))
    if len(rows) > most:  # every twelfth row might be every January
        rows = np.random.default_rng(0).choice(rows, most, replace=False)
    return rows[np.argsort(column.values[rows], kind="stable")]


@np.errstate(all="ignore")
def is_linear(result: Rounded, sources: Sequence[Rounded]) -> bool:
    """Whether the result is a constant plus a weighted sum of the sources."""
    x, y = np.column_stack([source.values for source in sources]), result.values
    spreads = np.ptp(x, axis=0)
    if not spreads.all():
        return False
    x, y = (x - x.mean(axis=0)) / spreads, y - y.mean()
    weights = np.linalg.lstsq(x, y)[0]
    errors = np.abs(y - x @ weights)
    roundings = np.column_stack([source.rounding for source in sources]) / spreads
    rounding = result.rounding + roundings @ np.abs(weights)
    is_within_rounding = (errors <= rounding + rounding.mean() / 2).all()  # the fit is off too
    # Coarse values lie within their rounding of many a line, and a few of them all the more.
    most = MOST_UNEXPLAINED if len(y) >= FEWEST_ROWS * (len(sources) + 1) else 0.001
    return bool(is_within_rounding and np.linalg.norm(errors) < most * np.linalg.norm(y))


def terms_of(result: Column, columns: Sequence[Column]) -> list[Column]:
    """A few of the columns that give the result as a weighted sum, or none."""
    return _sources(result, columns, in_logs=False)


def factors_of(result: Column, columns: Sequence[Column]) -> list[Column]:
    """A few of the columns that give the result as a product of powers, or none."""
    return _sources(result, columns, in_logs=True)


def _sources(result: Column, columns: Sequence[Column], in_logs: bool) -> list[Column]:
    rows = sample_rows(result, _ROWS_SEARCHED)
    if len(rows) < FEWEST_ROWS:
        return []
    table = [result, *columns]
    cells = _cells(table, rows, in_logs)
    # One column with many gaps would leave too few rows for the rest.
    is_usable = np.isnan(cells).mean(axis=0) < 0.2
    is_usable &= [column.kind != "text" for column in table]
    if not is_usable[0]:
        return []
    table, cells = list(compress(table, is_usable)), cells[:, is_usable]
    cells = cells[~np.isnan(cells).any(axis=1)]
    if len(cells) < FEWEST_ROWS:
        return []
    chosen = [table[1 + place] for place in _forward_selection(cells[:, 1:], cells[:, 0])]
    needed = _needed(result, chosen, in_logs) if chosen else []
    return [column for column in columns if column in needed]


def _cells(columns: Sequence[Column], rows: Indices, in_logs: bool) -> Matrix:
    cells = np.column_stack([column.values[rows] for column in columns])
    return np.log(np.where(cells > 0, cells, np.nan)) if in_logs else cells


def _needed(result: Column, chosen: list[Column], in_logs: bool) -> list[Column]:
    """Those of the chosen that the formula cannot do without. None if it does not hold."""
    rows = sample_rows(result)
    rows = rows[~np.isnan(_cells([result, *chosen], rows, in_logs)).any(axis=1)]
    if len(rows) < FEWEST_ROWS:
        return []
    y, sources = Rounded.of(result.values[rows]), {c: _as_source(c.values[rows]) for c in chosen}
    if in_logs:
        y, sources = y.logged(), {column: source.logged() for column, source in sources.items()}
    if not is_linear(y, list(sources.values())):
        return []
    for column in reversed(chosen):
        rest = {other: source for other, source in sources.items() if other is not column}
        if rest and is_linear(y, list(rest.values())):
            sources = rest
    return list(sources)


def _as_source(values: Vector) -> Rounded:
    """Flags and small counts are exact: half a step of them would excuse any noise."""
    if np.ptp(values) <= _FEW_COUNTS and not (values % 1).any():
        return Rounded(values, np.zeros(len(values)))
    return Rounded.of(values)


def _forward_selection(x: Matrix, y: Vector) -> list[int]:
    """Adds the column that explains most of what is left. Empty if too much is left in the end."""
    x, left = x - x.mean(axis=0), y - y.mean()
    spreads, spread = np.linalg.norm(x, axis=0), np.linalg.norm(left)
    chosen: list[int] = []
    # Enough rows must be left over that no fit comes by chance.
    for _ in range(min(_MOST_SOURCES, x.shape[1], (len(y) - 3) // 2)):
        lengths = np.linalg.norm(x, axis=0)
        is_new = lengths > 1e-9 * spreads
        if not is_new.any():
            break
        lengths[~is_new] = np.inf
        best = int(np.argmax(np.abs(left @ x) / lengths))
        direction = x[:, best] / lengths[best]
        x, left = x - np.outer(direction, direction @ x), left - (direction @ left) * direction
        chosen.append(best)
    return chosen if np.linalg.norm(left) < MOST_UNEXPLAINED * spread else []
