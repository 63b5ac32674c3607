"""Rows that sum up other rows. A label alone proves nothing: the arithmetic must agree."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Indices, Vector
from data.reading import arrow
from data.reading.arrow import Mask
from data.reading.columns import Conventions, read_column
from data.reading.grid import Grid, name_lines
from data.reading.header import Outline
from data.table import Column

_SUM = (
    r"(?i)(?:.*[^\pL])?(?:(?:sub|grand)?total(?:s|e|es)?|totaal|totalt|sum|summe|summa|suma|somme"
    r"|(?:ins)?gesamt\pL*|zwischensumme|all|overall|razem|toplam|итого|всего|合计|总计|小计|合計|小計"
    r"|總計|합계)(?:[^\pL].*)?"
)
_MEAN = r"(?i)(?:average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|平均)[.:]?"
_STATISTIC = (
    r"(?i)(?:median|min(?:imum)?|max(?:imum)?|count|n|sd|st(?:an)?d\.? ?\pL*( deviation)?)[.:]?"
)
TOTAL_LABEL = f"{_SUM}|{_MEAN}"
_COLUMNS_CHECKED = 12


def drop_totals(grid: Grid, outline: Outline, conventions: Conventions) -> None:
    sums, means, statistics, misplaced = np.zeros((4, len(grid)), bool)
    for i, cells in enumerate(grid.columns):
        if i == outline.first or (i not in outline.typed and i < outline.first + 8):
            rows = np.flatnonzero(arrow.matches(cells, f"{TOTAL_LABEL}|{_STATISTIC}"))
            labels = arrow.select(cells, rows)
            sums[rows] |= arrow.matches(labels, _SUM)
            means[rows] |= arrow.matches(labels, _MEAN)
            statistics[rows] |= arrow.matches(labels, _STATISTIC)
            misplaced[rows] |= i in outline.typed
    labelled = sums | means
    unlabelled = len(grid) > 3 and not labelled[-1] and _only_last_is_blank(grid, outline.first)
    sums[-1] |= unlabelled
    # Max is also a name, so such labels count only in a closing block of summaries.
    closing = np.logical_and.accumulate((sums | means | statistics)[::-1])[::-1]
    suspects = sums | means | (statistics & closing)
    if not (sums | means).any() or suspects.all():
        return

    rows = np.flatnonzero(suspects)
    numeric = [
        i for i, usual in outline.typed.items() if usual == "number" and i < len(grid.columns)
    ]
    agree, strong, present = np.zeros((3, len(rows)), int)
    for i in numeric[:_COLUMNS_CHECKED]:
        values = read_column("", grid.columns[i], "number", conventions).column.values
        is_sum, is_mean, of_several = _compare(values, rows)
        agree += np.where(means[rows], is_mean, is_sum)
        strong += is_sum & of_several
        present += ~np.isnan(values[rows])
    proven = np.zeros(len(grid), bool)
    proven[rows] = (agree > present / 2) | ((strong > 0) & (sums & closing)[rows])
    if len(rows) == 1 and rows[0] and not closing.any():  # a lone subtotal would be odd
        proven[rows] &= strong > 1
    proven &= sums | means
    if unlabelled:
        proven[-1] &= strong[-1] > present[-1] / 2
    if proven.sum() < (labelled & ~closing).sum() / 2:  # a common category, agreeing by chance
        proven &= closing
    if (proven & closing).any():
        proven |= closing & ~sums & (np.cumsum(proven & closing) > 0)
    proven |= misplaced & suspects

    if labelled[-1] and not proven[-1] and labelled.sum() == 1:
        grid.notes.append(
            f"Kept line {grid.lines[-1]} as data: it is labelled like a total, but does not add up."
        )
    grid.drop(proven, "totals")


def note_unlabelled_total(columns: Sequence[Column], lines: Indices) -> list[str]:
    """A last row that only happens to add up is kept, but is worth a look."""
    numbers = [column.values for column in columns if column.kind == "number"]
    with np.errstate(all="ignore"):
        adds_up = (v[-1] != 0 and np.isclose(np.nansum(v[:-1]), v[-1], 1e-6, 0) for v in numbers)
        if len(lines) > 3 and numbers and all(adds_up):
            return [
                f"Kept {name_lines(lines[-1:])} as data, though it is the sum of the rows above."
            ]
    return []


def _only_last_is_blank(grid: Grid, column: int) -> bool:
    filled = arrow.filled(grid.columns[column])
    return bool(filled[:-1].all() and not filled[-1])


@np.errstate(all="ignore")
def _compare(values: Vector, rows: Indices) -> tuple[Mask, Mask, Mask]:
    """For each suspect row: is it a sum, is it a mean, and is it a sum of several rows?"""
    claimed, ordinary = values[rows], values.copy()
    ordinary[rows] = np.nan
    sums, counts = np.nancumsum(ordinary), np.cumsum(~np.isnan(ordinary))
    # The total may be shown with fewer decimals than its parts.
    rounding = np.zeros(len(rows))
    for decimals in (4, 3, 2, 1, 0):
        rounding[np.round(claimed, decimals) == claimed] = 0.501 * 10.0**-decimals
    tolerance = np.maximum(np.minimum(rounding, 0.05 * abs(claimed)), 1e-3 * abs(claimed))

    def groups(running: Vector) -> Vector:
        """Since the last suspect, until the next, and over the whole table."""
        parts = np.diff(running[rows], prepend=0, append=running[-1])
        return np.array([parts[:-1], parts[1:], np.full(len(rows), running[-1])])

    totals, sizes = groups(sums), groups(counts.astype(float))
    is_sum = (abs(totals - claimed) <= tolerance) & (sizes > 0)
    is_mean = abs(totals / sizes - claimed) <= tolerance
    of_several = (is_sum & (sizes > 1)).any(axis=0) & (claimed != 0)
    return is_sum.any(axis=0), is_mean.any(axis=0), of_several
