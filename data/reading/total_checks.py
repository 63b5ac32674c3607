"""The arithmetic that shows whether some rows are sums, means or other statistics of the rest."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from core.numerics.arrays import Indices, Mask, Matrix, Vector

_MOST_SUMMARIES = 3
MOST_ROUNDED = 0.05  # the share of a total that rounding may account for
_WELL_ABOVE = 1.5  # times the largest of its parts


@np.errstate(all="ignore")
def summaries_at_an_end(numbers: Sequence[Vector], tallies: Matrix, are_statistics: Mask) -> Mask:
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
            tolerance = tolerance_of(claimed, 1e-6)
            is_sum = abs(claimed - total) <= tolerance
            if is_sum.any():  # Small numbers can add up by chance, so a sum must exceed its parts.
                margin = _WELL_ABOVE if len(others) > 3 else 1
                is_sum &= abs(claimed) > margin * abs(others).max(initial=0)
                is_sum &= not _doubles(values)
            is_other = abs(claimed - total / len(others)) <= tolerance
            if are_statistics[block].any() and len(others) > 1:
                for value in _middle_and_spread(others):
                    is_other |= are_statistics[block] & (abs(claimed - value) <= tolerance)
            sums, matched = sums + is_sum, matched + (is_sum | is_other)
        is_explained = (matched == present) & (matched > 0)
        is_sure = sums.max() > 1 or (sums.any() and matched.sum() > 1)
        is_named = are_statistics[block].all() and matched.sum() > 1
        if ((sums > 1) | is_explained).all() and (is_sure or is_named):
            found[block] = True
            break
    return found


def _doubles(values: Vector) -> bool:
    """In 1, 2, 4, 8, …, as sizes and dilutions run, each is all but the sum of those before."""
    ratios = values[1:] / values[:-1]
    return len(ratios) > 2 and any(np.allclose(ratios, ratio, 1e-12, 0) for ratio in (2, 0.5))


def _are_near_a_summary(claims: Matrix, tallies: Matrix) -> Mask:
    """For each column. Most cells are far from the others' sum and mean, however rounded."""
    (sums, counts), is_filled = np.hsplit(tallies, 2), ~np.isnan(claims)
    totals = sums - claims.sum(axis=1, keepdims=True, where=is_filled)
    counts = counts - is_filled.sum(axis=1, keepdims=True)
    misses = np.minimum(abs(claims - totals), abs(claims - totals / np.maximum(counts, 1)))
    # Taking cells back out of a sum leaves some of its rounding.
    return np.asarray((misses <= MOST_ROUNDED * abs(claims) + 1e-12 * abs(sums)).any(axis=1))


@np.errstate(all="ignore")
def sum_and_count(values: Vector) -> tuple[float, int]:
    """`np.nansum` would copy a column even if it has no gaps."""
    if np.isnan(total := values.sum()):
        total = (values := values[~np.isnan(values)]).sum()
    return total, len(values)


def tolerance_of(claimed: Vector, share: float) -> Vector:
    """A total may be shown with fewer decimals than its parts."""
    rounding = np.zeros(claimed.shape)
    for decimals in (4, 3, 2, 1, 0):
        rounding[np.round(claimed, decimals) == claimed] = 0.501 * 10.0**-decimals
    return np.asarray(np.clip(rounding, share * abs(claimed), MOST_ROUNDED * abs(claimed)))


def agreement(numbers: Sequence[Vector], rows: Indices, are_means: Mask) -> Indices:
    """For each row, count the columns that agree, that sum several rows, and that have a value."""
    counts = np.zeros((3, len(rows)), int)
    is_paired = (np.diff(rows) == 1) & np.diff(are_means)
    for values in numbers:
        is_sum, is_mean, of_several = _compare(values, rows, is_paired)
        counts += [np.where(are_means, is_mean, is_sum), of_several, ~np.isnan(values[rows])]
    return counts


@np.errstate(all="ignore")
def _compare(values: Vector, rows: Indices, is_paired: Mask) -> Mask:
    """For each suspect row: is it a sum, is it a mean, and is it a sum of several rows?

    A sum and a mean that are neighbours are paired, and can be of the same rows.
    """
    claimed, ordinary = values[rows], values.copy()
    ordinary[rows] = np.nan
    sums, counts = np.nancumsum(ordinary), np.cumsum(~np.isnan(ordinary))
    tolerance = tolerance_of(claimed, 1e-3)
    # There is a part above each suspect, and one more below the last.
    is_long = np.diff(rows, prepend=-1, append=len(values)) > 2
    above = np.arange(len(rows)) - np.append(False, is_paired & is_long[:-2])
    below = np.arange(len(rows)) + 1 + np.append(is_paired & is_long[2:], False)

    def groups(running: Vector) -> Vector:
        """The sums since the previous suspect, until the next one, and over the whole table."""
        parts = np.diff(running[rows], prepend=0, append=running[-1])
        return np.array([parts[above], parts[below], np.full(len(rows), running[-1])])

    totals, sizes = groups(sums), groups(counts.astype(float))
    is_sum = (abs(totals - claimed) <= tolerance) & (sizes > 0)
    is_mean = abs(totals / sizes - claimed) <= tolerance
    of_several = (is_sum & (sizes > 1)).any(axis=0) & (claimed != 0)
    return np.array([is_sum.any(axis=0), is_mean.any(axis=0), of_several])


@np.errstate(all="ignore")
def add_up_together(numbers: Sequence[Vector], rows: Mask, others: Mask) -> Mask:
    """For each column in which the rows have values: whether their sum is that of the others."""
    pairs = [(np.nansum(values[rows]), np.nansum(values[others])) for values in numbers]
    claimed, totals = np.reshape([pair for pair in pairs if pair[0]], (-1, 2)).T
    return np.asarray(abs(claimed - totals) <= tolerance_of(claimed, 1e-3))


@np.errstate(all="ignore")
def are_statistics_of(numbers: Sequence[Vector], rows: Mask, others: Mask) -> bool:
    """Whether the rows have several values, and each is a statistic of the others' column."""
    matches: list[bool] = []
    for values in numbers:
        claimed, rest = (values[some & ~np.isnan(values)] for some in (rows, others))
        if len(claimed) and len(rest) > 1:
            known = np.array([*_middle_and_spread(rest), rest.min(), rest.max(), len(rest)])
            misses = abs(claimed - known[:, None]).min(axis=0)
            matches += list(misses <= tolerance_of(claimed, 1e-6))
    return len(matches) > 1 and all(matches)


def _middle_and_spread(values: Vector) -> list[float]:
    return [float(np.median(values)), float(values.std()), float(values.std(ddof=1))]


@np.errstate(all="ignore")
def are_oversized(numbers: Sequence[Vector], rows: Mask, others: Mask) -> Mask:
    """Those of the rows that are well above all the others in size, in most of their columns."""
    places = np.flatnonzero(rows)
    above, present = np.zeros((2, len(places)), int)
    for values in numbers:
        sizes = abs(values)
        if greatest := np.fmax.reduce(sizes * others, initial=0):
            above += sizes[places] > _WELL_ABOVE * greatest
            present += ~np.isnan(sizes[places])
    found = np.zeros(len(rows), bool)
    found[places] = above > present / 2
    return found


def have_a_new_value(numbers: Sequence[Vector], rows: Mask) -> bool:
    """Whether the rows hold a value that no other has. Flags and ratings, which often add up by
    chance, seldom do."""
    return any(
        not np.isin(values[rows & ~np.isnan(values)], values[~rows]).all() for values in numbers
    )
