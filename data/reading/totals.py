"""Find rows that are totals of other rows. A label is not enough: the arithmetic must agree."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from core.numerics.arrays import Mask, Vector
from core.wording import name_lines
from data.reading import total_checks as checks
from data.reading.grid import Grid
from data.reading.reading import Reading
from data.reading.total_labels import labelled_rows
from data.table import Ambiguous, Answer

COLUMNS_CHECKED = 12
_LONGEST_SUMMARY = 5
_ALL_ARE_DATA = {"Every row is data": Answer("keep_totals", True)}


def drop_totals(grid: Grid, columns: Sequence[Reading]) -> bool:
    """Drop rows of totals, and return whether there were any."""
    numbers = [column.values for column in columns if column.kind == "number"][:COLUMNS_CHECKED]
    is_usual = [i == 0 or (i < 8 and c.kind == "text") for i, c in enumerate(columns)]
    by_column = [labelled_rows(column) for column in compress(columns, is_usual)]
    kinds = np.any(by_column, axis=0)
    labelled = kinds[0] | kinds[1]
    proven = _proven(columns, numbers, kinds)
    if (labelled & ~proven).any():
        choices = _fewer_labels(by_column, numbers, ~labelled & ~proven)
        proven = max([proven, *(_proven(columns, numbers, own) for own in choices)], key=np.sum)

    tallies = np.array([checks.sum_and_count(values) for values in numbers])
    if not proven.any() and len(grid) > 3 and numbers:
        statistics = kinds[2] | _below_a_closing_mean(kinds[1])
        proven = checks.summaries_at_an_end(numbers, tallies, statistics)
    if not proven.any():
        others = [column for column, usual in zip(columns, is_usual, strict=True) if not usual]
        proven = _labelled_elsewhere(others, numbers, len(grid))
    if not proven[-1] and numbers:
        claims = np.array([values[-1] for values in numbers])
        _check_last_row(grid, claims, tallies[:, 0], bool(labelled[-1] and labelled.sum() == 1))
    telling = [own for own in by_column if (own & proven).any()] or by_column
    if (left := np.any([sums for sums, _, _ in telling], axis=0) & ~proven).any():
        _check_large_rows(grid, numbers, left, proven)
    grid.drop(proven, "totals")
    return bool(proven.any())


def _proven(columns: Sequence[Reading], numbers: Sequence[Vector], kinds: Mask) -> Mask:
    """The totals, given the rows that are labelled as a sum, a mean and another statistic."""
    sums, means, statistics = kinds
    labelled = sums | means
    unlabelled = _unlabelled_sums(columns, numbers, labelled)
    sums, statistics = sums | unlabelled, statistics | _below_a_closing_mean(means)
    # Max is also a name, so such labels count only in a closing block of summaries.
    closing = _at_the_end(sums | means | statistics)
    suspects = sums | means | (statistics & closing)
    proven = np.zeros(len(suspects), bool)
    if not (sums | means).any() or suspects.all():
        return proven

    rows = np.flatnonzero(suspects)
    agree, strong, present = checks.agreement(numbers, rows, means[rows])
    proven[rows] = (agree > present / 2) | ((strong > 0) & (sums & closing)[rows])
    if len(rows) == 1 and rows[0] and not closing.any():  # A lone subtotal is unlikely.
        proven[rows] &= strong > 1
    proven[rows] &= ~unlabelled[rows] | (strong > present / 2)
    proven &= sums | means
    if proven.sum() < (labelled & ~closing).sum() / 2:  # The label is just a category.
        proven &= closing
    if _are_listed_apart(numbers, left := sums & labelled & ~proven, ~suspects, closing):
        proven |= left
    if (proven & closing).any():
        proven |= closing & (statistics | ~sums) & (np.cumsum(proven & closing) > 0)
        if (above := closing & statistics & ~proven).any():
            proven |= above & checks.are_statistics_of(numbers, above, ~suspects)
    if columns[0].kind != "text":  # Such a label cannot be one of its values.
        proven |= labelled_rows(columns[0]).any(axis=0) & suspects
    return proven


def _fewer_labels(by_column: Sequence[Mask], numbers: Sequence[Vector], data: Mask) -> list[Mask]:
    """A name or a comment may only happen to hold a word for a total, and it spoils the sums around
    it. So these are the labels of one column, of the last rows, or of the largest."""
    kinds = np.any(by_column, axis=0)
    last = kinds & _at_the_end(kinds.any(axis=0))
    is_large = checks.oversized_columns(numbers, kinds[0], data) > 0
    is_its_mean = kinds[1] & np.append(False, is_large[:-1])
    choices = (*by_column, last, kinds & (is_large | is_its_mean))
    return [own for own in choices if own.any() and (own != kinds).any()]


def _at_the_end(rows: Mask) -> Mask:
    """Those that have no other kind of row below them."""
    return np.logical_and.accumulate(rows[::-1])[::-1]


def _below_a_closing_mean(means: Mask) -> Mask:
    """Those rows are statistics, whatever their labels."""
    below = np.zeros(len(means), bool)
    if means.sum() == means[-_LONGEST_SUMMARY:].sum() == 1:
        below[means.argmax() + 1 :] = True
    return below


def _unlabelled_sums(columns: Sequence[Reading], numbers: Sequence[Vector], labelled: Mask) -> Mask:
    """A total is often left without a label, especially in the last row."""
    found = np.zeros(len(labelled), bool)
    for column in (c for i, c in enumerate(columns) if i == 0 or c.kind != "number"):
        gaps = np.isnan(column.values) & ~labelled
        if len(gaps) > 3 and (gaps.sum() == gaps[-1] or _are_all_sums(gaps, labelled, numbers)):
            found |= gaps
    return found


def _are_all_sums(gaps: Mask, labelled: Mask, numbers: Sequence[Vector]) -> bool:
    if not 0 < gaps.sum() < len(gaps) / 2:
        return False
    rows = np.flatnonzero(gaps | labelled)
    agree, strong, present = checks.agreement(numbers, rows, np.zeros(len(rows), bool))
    is_sum = (agree > present / 2) & ((strong > present / 2) | (len(rows) > 3))
    return bool(is_sum[gaps[rows]].all() and (len(rows) > 1 or strong[0] > 1))


def _are_listed_apart(numbers: Sequence[Vector], rows: Mask, data: Mask, closing: Mask) -> bool:
    """The totals of groups may stand away from their rows. Together they still add up."""
    if not 1 < rows.sum() <= data.sum() / 2:
        return False
    agree = checks.add_up_together(numbers, rows, data)
    return bool(agree.sum() > len(agree) / 2 and (agree.sum() > 1 or closing[rows].all()))


def _labelled_elsewhere(columns: Sequence[Reading], numbers: Sequence[Vector], size: int) -> Mask:
    """In a later column, "average" or "all" is more often an answer. So every row that is labelled
    so must add up, and a lone one must be the last."""
    found = np.zeros(size, bool)
    for column in (c for c in columns if c.labels or c.unreadable):
        sums, means, _ = labelled_rows(column)
        rows = np.flatnonzero(sums | means)
        if 1 < len(rows) < size / 2 or (rows.tolist() == [size - 1] and size > 3):
            agree, strong, present = checks.agreement(numbers, rows, means[rows])
            is_telling = (strong > 0) | (means[rows] & (len(rows) == 1))  # zeros always add up
            found[rows] |= (is_telling & (agree > present / 2)).all() and agree.sum() > 2
    return found


@np.errstate(all="ignore")
def _check_last_row(grid: Grid, last: Vector, sums: Vector, is_labelled: bool) -> None:
    shares, line = (sums - last) / last, grid.lines[-1]
    if is_labelled and len(grid) > 5 and np.isclose(shares, 2, 1e-3).mean() > 0.5:
        raise Ambiguous(
            f"The rows add up to twice the total on line {line}, so some of them are subtotals, "
            "as in a pivot table. Remove those, or say that every row is data.",
            _ALL_ARE_DATA,
        )
    if is_labelled:
        grid.notes.append(
            f"Kept line {line} as data: it is labelled like a total, but does not add up."
        )
    elif len(grid) > 3 and (abs(shares - 1) <= 1e-6).all():
        grid.notes.append(f"Kept line {line} as data, though it is the sum of the rows above.")


def _check_large_rows(grid: Grid, numbers: Sequence[Vector], left: Mask, proven: Mask) -> None:
    """Ask about rows that have the label and the size of totals, but not their sums. One alone
    may be a firm called Total, and many may be a category."""
    oversized = checks.oversized_columns(numbers, left, ~left & ~proven)
    if oversized.any() and proven[-1]:
        counted = checks.add_up_together(numbers, np.arange(len(grid)) == len(grid) - 1, ~proven)
        if counted.sum() > len(counted) / 2:  # The last total has them among its parts.
            return
    are_several = np.count_nonzero(oversized > 1) > 1 and left.sum() <= len(grid) / 4
    if are_several or (oversized.any() and proven.any()):
        raise Ambiguous(
            f"Some rows look like totals ({name_lines(grid.lines[oversized > 0])}), but the others "
            "do not add up to them. Remove all the totals, or say that every row is data.",
            _ALL_ARE_DATA,
        )
