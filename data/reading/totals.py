"""Find rows that are totals of other rows. A label is not enough: the arithmetic must agree."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from core.numerics.arrays import Mask, Vector
from core.wording import name_lines
from data.reading import total_checks as checks
from data.reading.grid import Grid
from data.reading.reading import Reading
from data.reading.subtotals import subtotals_throughout
from data.reading.total_labels import Labels, labels_in
from data.table import Ambiguous, Answer

COLUMNS_CHECKED = 12
_LONGEST_SUMMARY = 5
_FIRST_FEW = 30  # labelled rows, which show whether a column's labels are worth trying
_ALL_ARE_DATA = {"Every row is data": Answer("keep_totals", True)}


def drop_totals(grid: Grid, columns: Sequence[Reading]) -> bool:
    """Drop rows of totals, and return whether there were any."""
    numbers = [column.values for column in columns if column.kind == "number"][:COLUMNS_CHECKED]
    is_usual = [i == 0 or (i < 8 and c.kind == "text") for i, c in enumerate(columns)]
    by_column = [labels_in(column) for column in compress(columns, is_usual)]
    labels = Labels.in_any(by_column)
    tallies = np.array([checks.sum_and_count(values) for values in numbers])

    proven = _by_their_labels(columns, numbers, labels, by_column)
    if not proven.any() and len(grid) > 3 and numbers:
        statistics = labels.statistics | _below_a_closing_mean(labels.means)
        proven = checks.summaries_at_an_end(numbers, tallies, statistics)
    if not proven.any():
        others = [column for column, usual in zip(columns, is_usual, strict=True) if not usual]
        proven = _labelled_elsewhere(others, numbers, len(grid))
    if not proven.any() and len(numbers) > 1:
        proven = subtotals_throughout(numbers)
        # A row with a date or a name of its own may be a payment that settles the rows above.
        proven &= all(np.isnan(c.values[proven]).all() for c in columns if c.kind != "number")
    if not proven[-1] and numbers:
        last = np.array([values[-1] for values in numbers])
        is_the_only_label = bool(labels.totals[-1] and labels.totals.sum() == 1)
        _check_last_row(grid, last, tallies[:, 0], is_the_only_label)
    for own in by_column:
        _check_other_subtotals(grid, numbers, own.sums, proven)
    grid.drop(proven, "totals")
    return bool(proven.any())


def _by_their_labels(
    columns: Sequence[Reading],
    numbers: Sequence[Vector],
    labels: Labels,
    by_column: Sequence[Labels],
) -> Mask:
    """A name or a comment may only happen to hold a word for a total, and it spoils the sums around
    it. So fewer labels are tried too. Lest a try match by chance, all its rows must add up, or
    several that are larger than any data."""
    proven = _proven(columns, numbers, labels)
    if labels.statistics[-2 * _LONGEST_SUMMARY :].any():  # N may be North, and SD South Dakota.
        as_names = labels._replace(statistics=np.zeros_like(proven))
        found = _proven(columns, numbers, as_names)
        is_new = found & ~proven
        has_more = found.sum() > 1 and is_new.any()
        if has_more and checks.are_oversized(numbers, is_new, ~found)[is_new].all():
            proven, labels = found, as_names
    if (labels.totals & ~proven).any():
        is_large = checks.are_oversized(numbers, labels.sums, ~labels.totals & ~proven)
        for fewer in _fewer_labels(labels, by_column, numbers, is_large):
            found = _proven(columns, numbers, fewer)
            is_sound = found[fewer.totals].all() or (found & is_large).sum() > 1
            if is_sound and proven.sum() < found.sum() <= len(found) / 2:
                proven = found
    is_also_an_answer = proven.any() and (labels.totals & ~proven).any()
    if is_also_an_answer and not checks.have_a_new_value(numbers, proven):
        proven[:] = False
    if columns[0].kind != "text" and (labels.totals | proven).any():  # It can hold no label.
        first = by_column[0]
        proven |= first.totals | first.statistics & _closing_rows(labels, proven)
    return proven


def _fewer_labels(
    labels: Labels, by_column: Sequence[Labels], numbers: Sequence[Vector], is_large: Mask
) -> list[Labels]:
    """The labels of one column, those of the last rows, or those of the largest."""
    is_its_mean = labels.means & np.append(False, is_large[:-1])
    choices = [
        *(own for own in by_column if _begins_to_add_up(numbers, own.totals, own.means)),
        labels.within(_at_the_end(labels.of_any_kind)),
        labels.within(is_large | is_its_mean),
    ]
    return [own for own in choices if own.totals.any() and not np.array_equal(own, labels)]


def _begins_to_add_up(numbers: Sequence[Vector], suspects: Mask, means: Mask) -> bool:
    """This spares a long table a pass for each column that has gaps, or "all" among its answers."""
    rows = np.flatnonzero(suspects)
    if len(rows) <= _FIRST_FEW:
        return True
    rows, end = rows[:_FIRST_FEW], rows[_FIRST_FEW]
    heads = [values[:end] for values in numbers]
    agree, _, present = checks.agreement(heads, rows, means[rows])
    return bool(np.mean(agree > present / 2) > 0.5)


def _proven(columns: Sequence[Reading], numbers: Sequence[Vector], labels: Labels) -> Mask:
    """The totals, if these are the labelled rows."""
    unlabelled = _unlabelled_sums(columns, numbers, labels.totals)
    sums, means = labels.sums | unlabelled, labels.means
    closing = _closing_rows(labels, unlabelled)
    suspects = sums | means | closing
    proven = np.zeros(len(suspects), bool)
    if not (sums | means).any() or suspects.all():
        return proven

    rows = np.flatnonzero(suspects)
    agree, strong, present = checks.agreement(numbers, rows, means[rows])
    proven[rows] = (agree > present / 2) | ((strong > 0) & (sums & closing)[rows])
    if len(rows) == 1 and rows[0] and not closing.any():  # A lone subtotal is unlikely.
        proven[rows] &= strong > 1
    # Without a label, the sum of one row may be a repeat, unless most others are sums of several.
    is_sure = (strong > present / 2) & unlabelled[rows]
    if is_sure.sum() <= max(2, unlabelled.sum() / 2):
        proven[rows] &= ~unlabelled[rows] | is_sure
    proven &= sums | means
    if proven.sum() < (labels.totals & ~closing).sum() / 2:  # The label is just a category.
        proven &= closing
    unproven = labels.sums & ~proven
    if _are_listed_apart(numbers, unproven, ~suspects):
        proven |= unproven
    statistics = closing & (labels.statistics | _below_a_closing_mean(means))
    # Below a total at the end, all else is a summary. A statistic above it must be checked.
    is_below = np.cumsum(proven & closing) > 0
    proven |= is_below & (statistics | ~sums)
    above = statistics & ~proven
    if is_below.any() and above.any() and checks.are_statistics_of(numbers, above, ~suspects):
        proven |= above
    return proven


def _closing_rows(labels: Labels, other_totals: Mask) -> Mask:
    """The block of summaries that ends the table. Max is also a name, so it counts only there."""
    return _at_the_end(labels.of_any_kind | other_totals | _below_a_closing_mean(labels.means))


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
    if not labelled.any() and not _begins_to_add_up(numbers, gaps, np.zeros_like(gaps)):
        return False
    rows = np.flatnonzero(gaps | labelled)
    agree, strong, present = checks.agreement(numbers, rows, np.zeros(len(rows), bool))
    is_sum = (agree > present / 2) & ((strong > present / 2) | (len(rows) > 3))
    return bool(is_sum[gaps[rows]].all() and (len(rows) > 1 or strong[0] > 1))


def _are_listed_apart(numbers: Sequence[Vector], rows: Mask, data: Mask) -> bool:
    """The totals of groups may stand away from their rows. Together they still add up."""
    if not 1 < rows.sum() <= data.sum() / 2:
        return False
    agree = checks.add_up_together(numbers, rows, data)
    # One column could agree by chance, but hardly if the rows are several times the usual size.
    is_telling = agree.sum() > 1 or rows.sum() <= data.sum() / 4
    is_likely = is_telling and agree.sum() > len(agree) / 2
    return bool(is_likely and checks.have_a_new_value(numbers, rows))


def _labelled_elsewhere(columns: Sequence[Reading], numbers: Sequence[Vector], size: int) -> Mask:
    """In a later column, "average" or "all" is more often an answer. So every row that is labelled
    so must add up, and a lone one must be the last."""
    found = np.zeros(size, bool)
    for column in (c for c in columns if c.labels or c.unreadable):
        sums, means, _ = labels_in(column)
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


def _check_other_subtotals(grid: Grid, numbers: Sequence[Vector], sums: Mask, proven: Mask) -> None:
    """Where a column labels several true totals, ask about its large ones that do not add up."""
    unproven = sums & ~proven
    if not unproven.any() or (sums & proven).sum() < 2:
        return
    large = checks.are_oversized(numbers, unproven, ~sums & ~proven)
    if large.any():
        raise Ambiguous(
            f"The table has totals, and some do not add up ({name_lines(grid.lines[large])}). "
            "Correct or remove them, or say that every row is data.",
            _ALL_ARE_DATA,
        )
