"""Find rows that are totals of other rows. A label is not enough: the arithmetic must agree."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from core.numerics.arrays import Indices, Mask, Matrix, Vector
from data import arrow
from data.reading.grid import Grid
from data.reading.reading import Reading
from data.table import Ambiguous, Answer, ManyLabels

_SUM = (
    r"(?i)(?:.*[^\pL])?(?:(?:sub|grand)?total(?:s|e|es)?|totaal|totalt|sum|summe|summa|suma|somme"
    r"|(?:ins)?gesamt\pL*|zwischensumme|all|overall|razem|toplam|итого|всего|合计|总计|小计|合計|小計"
    r"|總計|합계)(?:[^\pL].*)?"
)
_MEAN = (
    r"(?i)(?:\pL+ )?(?:average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|среднее|平均)[.:]?"
)
_STATISTIC = (
    r"(?i)(?:median|min(?:imum)?|max(?:imum)?|count|n|sd|st(?:an)?d\.? ?\pL*( deviation)?)[.:]?"
)
# It matches more than those do, but Arrow takes far longer over \pL than over a small table.
_ANY_SUMMARY = f"{_SUM}|{_MEAN}|{_STATISTIC}".replace(r"[^\pL]", "[^a-z]").replace(r"\pL", ".")
COLUMNS_CHECKED = 12
_MOST_SUMMARIES = 3
_LONGEST_SUMMARY = 5
_NEAR_AN_END = 200  # rows
_MOST_ROUNDED = 0.05  # the share of a total that rounding may account for


def drop_totals(grid: Grid, columns: Sequence[Reading]) -> bool:
    """Drop rows of totals, and return whether there were any."""
    numbers = [column.values for column in columns if column.kind == "number"][:COLUMNS_CHECKED]
    kinds, misplaced = np.zeros((3, len(grid)), bool), np.zeros(len(grid), bool)
    is_usual = [i == 0 or (i < 8 and c.kind == "text") for i, c in enumerate(columns)]
    for column in compress(columns, is_usual):
        kinds |= (found := _labelled(column, numbers))
        if column.kind != "text":
            misplaced |= found.any(axis=0)
    sums, means, statistics = kinds
    labelled = sums | means
    # A total is often left without a label, especially in the last row.
    unlabelled = np.zeros(len(grid), bool)
    for column in (c for i, c in enumerate(columns) if i == 0 or c.kind != "number"):
        gaps = np.isnan(column.values) & ~labelled
        if len(grid) > 3 and (gaps.sum() == gaps[-1] or _are_all_sums(gaps, labelled, numbers)):
            unlabelled |= gaps
    sums |= unlabelled
    # Max is also a name, so such labels count only in a closing block of summaries.
    closing = np.logical_and.accumulate((sums | means | statistics)[::-1])[::-1]
    if means.sum() == means[-_LONGEST_SUMMARY:].sum() == 1:  # Rows below a mean are statistics.
        closing[means.argmax() :] = statistics[means.argmax() + 1 :] = True
    suspects = sums | means | (statistics & closing)

    proven = np.zeros(len(grid), bool)
    if (sums | means).any() and not suspects.all():
        rows = np.flatnonzero(suspects)
        agree, strong, present = _agreement(numbers, rows, means[rows])
        proven[rows] = (agree > present / 2) | ((strong > 0) & (sums & closing)[rows])
        if len(rows) == 1 and rows[0] and not closing.any():  # A lone subtotal is unlikely.
            proven[rows] &= strong > 1
        proven[rows] &= ~unlabelled[rows] | (strong > present / 2)
        proven &= sums | means
        if proven.sum() < (labelled & ~closing).sum() / 2:  # The label is just a category.
            proven &= closing
        if (proven & closing).any():
            proven |= closing & (statistics | ~sums) & (np.cumsum(proven & closing) > 0)
        proven |= misplaced & suspects
    tallies = np.array([_sum_and_count(values) for values in numbers])
    if not proven.any() and len(grid) > 3 and numbers:
        proven = _summaries_at_an_end(numbers, tallies, statistics)
    if not proven.any():
        others = [column for column, usual in zip(columns, is_usual, strict=True) if not usual]
        proven = _labelled_elsewhere(others, numbers, len(grid))
    if not proven[-1] and numbers:
        last = np.array([values[-1] for values in numbers])
        _check_last_row(grid, last, tallies[:, 0], bool(labelled[-1] and labelled.sum() == 1))
    grid.drop(proven, "totals")
    return bool(proven.any())


def _labelled(column: Reading, numbers: Sequence[Vector]) -> Mask:
    """The rows labelled as a sum, as a mean and as another statistic."""
    found = np.zeros((3, len(column.values)), bool)
    if isinstance(column.labels, ManyLabels):
        texts = column.labels.texts
        codes = column.values[_telling_rows(numbers, len(column.values))]
        telling = texts.take(codes[~np.isnan(codes)].astype(int))
    else:
        telling = texts = arrow.strings(column.labels or list(column.unreadable.values()))
    if not len(telling) or not arrow.matches(telling, _ANY_SUMMARY).any():
        return found
    for rows, pattern in zip(found, (_SUM, _MEAN, _STATISTIC), strict=True):
        places = np.flatnonzero(arrow.matches(texts, pattern))
        if len(places) and column.labels:
            rows |= np.isin(column.values, places)
        elif len(places):
            rows[np.array(list(column.unreadable))[places]] = True
    return found


def _telling_rows(numbers: Sequence[Vector], size: int) -> Indices:
    """A table with totals has one near an end, or where a column is at its greatest or least."""
    filled = [np.nan_to_num(values) if np.isnan(values.sum()) else values for values in numbers]
    extremes = [row for values in filled for row in (values.argmin(), values.argmax())]
    return np.array([*range(_NEAR_AN_END), *range(size - _NEAR_AN_END, size), *extremes])


def _labelled_elsewhere(columns: Sequence[Reading], numbers: Sequence[Vector], size: int) -> Mask:
    """In a later column, "average" or "all" is more often an answer. So every row that is labelled
    so must add up, and a lone one must be the last."""
    found = np.zeros(size, bool)
    for column in (c for c in columns if c.labels or c.unreadable):
        sums, means, _ = _labelled(column, numbers)
        rows = np.flatnonzero(sums | means)
        if 1 < len(rows) < size / 2 or (rows.tolist() == [size - 1] and size > 3):
            agree, strong, present = _agreement(numbers, rows, means[rows])
            is_telling = (strong > 0) | (means[rows] & (len(rows) == 1))  # zeros always add up
            found[rows] |= (is_telling & (agree > present / 2)).all() and agree.sum() > 2
    return found


def _are_all_sums(gaps: Mask, labelled: Mask, numbers: Sequence[Vector]) -> bool:
    if not 0 < gaps.sum() < len(gaps) / 2:
        return False
    rows = np.flatnonzero(gaps | labelled)
    agree, strong, present = _agreement(numbers, rows, np.zeros(len(rows), bool))
    is_sum = (agree > present / 2) & ((strong > present / 2) | (len(rows) > 3))
    return bool(is_sum[gaps[rows]].all() and (len(rows) > 1 or strong[0] > 1))


@np.errstate(all="ignore")
def _summaries_at_an_end(numbers: Sequence[Vector], tallies: Matrix, are_statistics: Mask) -> Mask:
    """Find first or last rows that are totals by their arithmetic alone, whatever their labels."""
    found = np.zeros(len(are_statistics), bool)
    closing = range(min(_MOST_SUMMARIES, len(found) // 4) or 1, 0, -1)
    for block, rest in [*((np.s_[-n:], np.s_[:-n]) for n in closing), (np.s_[:1], np.s_[1:])]:
        claims = np.array([values[block] for values in numbers])
        is_likely = _are_near_a_summary(claims, tallies) | are_statistics[block].any()
        present = np.count_nonzero(~np.isnan(claims), axis=0)
        sums, matched = np.zeros((2, len(present)), int)
        for values in compress(numbers, is_likely):
            claimed, others = values[block], values[rest]
            total = (others := others[~np.isnan(others)]).sum()
            tolerance = _tolerance(claimed, 1e-6)
            is_sum = abs(claimed - total) <= tolerance
            if is_sum.any():  # Small numbers can add up by chance, so a sum must exceed its parts.
                margin = 1.5 if len(others) > 3 else 1
                is_sum &= abs(claimed) > margin * abs(others).max(initial=0)
            is_other = abs(claimed - total / len(others)) <= tolerance
            if are_statistics[block].any() and len(others) > 1:
                for value in np.median(others), others.std(), others.std(ddof=1):
                    is_other |= are_statistics[block] & (abs(claimed - value) <= tolerance)
            sums, matched = sums + is_sum, matched + (is_sum | is_other)
        is_explained = (matched == present) & (matched > 0)
        is_sure = sums.max() > 1 or (sums.any() and matched.sum() > 1)
        is_named = are_statistics[block].all() and matched.sum() > 1
        if ((sums > 1) | is_explained).all() and (is_sure or is_named):
            found[block] = True
            break
    return found


def _are_near_a_summary(claims: Matrix, tallies: Matrix) -> Mask:
    """For each column. Most cells are far from the others' sum and mean, however rounded."""
    (sums, counts), is_filled = np.hsplit(tallies, 2), ~np.isnan(claims)
    totals = sums - claims.sum(axis=1, keepdims=True, where=is_filled)
    counts = counts - is_filled.sum(axis=1, keepdims=True)
    misses = np.minimum(abs(claims - totals), abs(claims - totals / np.maximum(counts, 1)))
    # Taking cells back out of a sum leaves some of its rounding.
    return np.asarray((misses <= _MOST_ROUNDED * abs(claims) + 1e-12 * abs(sums)).any(axis=1))


@np.errstate(all="ignore")
def _check_last_row(grid: Grid, last: Vector, sums: Vector, is_labelled: bool) -> None:
    shares, line = (sums - last) / last, grid.lines[-1]
    if is_labelled and len(grid) > 5 and np.isclose(shares, 2, 1e-3).mean() > 0.5:
        raise Ambiguous(
            f"The rows add up to twice the total on line {line}, so some of them are subtotals, "
            "as in a pivot table. Remove those, or say that every row is data.",
            {"Every row is data": Answer("keep_totals", True)},
        )
    if is_labelled:
        grid.notes.append(
            f"Kept line {line} as data: it is labelled like a total, but does not add up."
        )
    elif len(grid) > 3 and (abs(shares - 1) <= 1e-6).all():
        grid.notes.append(f"Kept line {line} as data, though it is the sum of the rows above.")


@np.errstate(all="ignore")
def _sum_and_count(values: Vector) -> tuple[float, int]:
    """`np.nansum` would copy a column even if it has no gaps."""
    if np.isnan(total := values.sum()):
        total = (values := values[~np.isnan(values)]).sum()
    return total, len(values)


def _tolerance(claimed: Vector, share: float) -> Vector:
    """A total may be shown with fewer decimals than its parts."""
    rounding = np.zeros(len(claimed))
    for decimals in (4, 3, 2, 1, 0):
        rounding[np.round(claimed, decimals) == claimed] = 0.501 * 10.0**-decimals
    return np.asarray(np.clip(rounding, share * abs(claimed), _MOST_ROUNDED * abs(claimed)))


def _agreement(numbers: Sequence[Vector], rows: Indices, are_means: Mask) -> Indices:
    """For each row, count the columns that agree, that sum several rows, and that have a value."""
    counts = np.zeros((3, len(rows)), int)
    for values in numbers:
        is_sum, is_mean, of_several = _compare(values, rows)
        counts += [np.where(are_means, is_mean, is_sum), of_several, ~np.isnan(values[rows])]
    return counts


@np.errstate(all="ignore")
def _compare(values: Vector, rows: Indices) -> Mask:
    """For each suspect row: is it a sum, is it a mean, and is it a sum of several rows?"""
    claimed, ordinary = values[rows], values.copy()
    ordinary[rows] = np.nan
    sums, counts = np.nancumsum(ordinary), np.cumsum(~np.isnan(ordinary))
    tolerance = _tolerance(claimed, 1e-3)

    def groups(running: Vector) -> Vector:
        """The sums since the previous suspect, until the next one, and over the whole table."""
        parts = np.diff(running[rows], prepend=0, append=running[-1])
        return np.array([parts[:-1], parts[1:], np.full(len(rows), running[-1])])

    totals, sizes = groups(sums), groups(counts.astype(float))
    is_sum = (abs(totals - claimed) <= tolerance) & (sizes > 0)
    is_mean = abs(totals / sizes - claimed) <= tolerance
    of_several = (is_sum & (sizes > 1)).any(axis=0) & (claimed != 0)
    return np.array([is_sum.any(axis=0), is_mean.any(axis=0), of_several])
