"""Search for a few columns from which another can be calculated, to within rounding."""

from collections.abc import Callable, Sequence

import numpy as np

from core.numerics.arrays import Matrix, Vector
from data.preparing.exactness import FEWEST_ROWS, MOST_UNEXPLAINED, Rounded, is_linear, sample_rows
from data.table import Column, lines_of

_ROWS_SEARCHED = 300
_MOST_SOURCES = 8


def terms_of(result: Column, columns: Sequence[Column]) -> list[Column]:
    """The columns whose weighted sum is the result, if there are any."""
    return _sources(result, columns, in_logs=False)


def factors_of(result: Column, columns: Sequence[Column]) -> list[Column]:
    """The columns whose product of powers is the result, if there are any."""
    return _sources(result, columns, in_logs=True)


def is_computed_from(result: Column, factors: Sequence[Column]) -> bool:
    """Whether the factors, taken as exact, give the result to within its own rounding."""
    return _holds(result, factors, in_logs=True, rounded=Rounded.exact)


def complete_cells(columns: Sequence[Column]) -> Matrix:
    """A sample of the rows that have no gap, sorted by the first column."""
    cells = lines_of(columns, sample_rows(columns[0])).T
    return cells[~np.isnan(cells).any(axis=1)]


def _sources(result: Column, columns: Sequence[Column], in_logs: bool) -> list[Column]:
    rows = sample_rows(result, _ROWS_SEARCHED)
    if in_logs:
        rows = rows[result.values[rows] > 0]
    columns = [column for column in columns if column.kind != "text"]
    if len(rows) < FEWEST_ROWS or not columns:
        return []
    x, y = lines_of(columns, rows).T, result.values[rows]
    if in_logs:
        x, y = np.log(np.where(x > 0, x, np.nan)), np.log(y)
    # Search the columns with the fewest gaps, as many as leave half of the rows complete.
    gaps = np.isnan(x)
    order = np.argsort(gaps.sum(axis=0), kind="stable")
    searched = order[np.logical_or.accumulate(gaps[:, order], axis=1).mean(axis=0) < 0.5]
    complete = ~gaps[:, searched].any(axis=1)
    places = _forward_selection(x[complete][:, searched], y[complete])
    chosen = [columns[place] for place in searched[places]]
    if not chosen or not _holds(result, chosen, in_logs):
        return []
    for column in chosen[::-1]:
        rest = [other for other in chosen if other is not column]
        if rest and _holds(result, rest, in_logs):
            chosen = rest
    return [column for column in columns if column in chosen]


def _holds(
    result: Column,
    sources: Sequence[Column],
    in_logs: bool,
    rounded: Callable[[Vector], Rounded] = Rounded.in_formula,
) -> bool:
    cells = complete_cells([result, *sources])
    if in_logs:
        # Zero has no logarithm, but a factor of zero does give a product of zero.
        cells = cells[(cells[:, 0] != 0) | cells[:, 1:].all(axis=1)]
    if len(cells) < FEWEST_ROWS or (in_logs and cells.min() <= 0):
        return False
    y, x = Rounded.in_formula(cells[:, 0]), [rounded(values) for values in cells.T[1:]]
    return is_linear(y.logged(), [own.logged() for own in x]) if in_logs else is_linear(y, x)


def _forward_selection(x: Matrix, y: Vector) -> list[int]:
    """Keep adding the column that best explains the residual. Return none if it stays large."""
    x, left = x - x.mean(axis=0), y - y.mean()
    spreads, spread = np.linalg.norm(x, axis=0), np.linalg.norm(left)
    chosen: list[int] = []
    # Enough rows must be left over that no fit comes by chance.
    for _ in range(min(_MOST_SOURCES, (len(y) - 3) // 2)):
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
