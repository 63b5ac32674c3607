"""Find subtotals that nothing marks, as in a table of numbers alone."""

from collections.abc import Sequence

import numpy as np

from core.numerics.arrays import Mask, Matrix, Vector
from data.reading.total_checks import MOST_ROUNDED, have_a_new_value, tolerance_of

_LONGEST_FIRST_GROUP = 2000  # rows; a table without subtotals is read no further
_USUAL_GROUP = 64
_FEWEST_PARTS = 4  # on average; series such as 1, 2, 3 and 10, 20, 30 are common in data


def subtotals_throughout(numbers: Sequence[Vector]) -> Mask:
    """Rows may add up by chance here and there, so these must cut the whole table into groups."""
    size, ends = len(numbers[0]), list[int]()
    found, start = np.zeros(size, bool), 0
    while start < size:
        end = _end_of_group(numbers, start, size if ends else _LONGEST_FIRST_GROUP)
        if end is None:
            break
        ends.append(end)
        start = end + 1
    if start < size - 1 or not 2 <= len(ends) <= size / (_FEWEST_PARTS + 1):
        return found
    if sum(_has_varied_sums(values, ends) for values in numbers) < 2:
        return found
    if start < size:  # The one row that is left must be the grand total.
        ends.append(start)
        if not _are_running_sums(np.array([values[ends] for values in numbers]))[-1]:
            return found
    found[ends] = True
    return found & have_a_new_value(numbers, found)


@np.errstate(all="ignore")
def _has_varied_sums(values: Vector, ends: list[int]) -> bool:
    """The doses 1, 2, 3, 4 and 10 add up too, but to the same in every replicate."""
    claimed = np.nan_to_num(values[ends])
    sums = np.diff(np.nancumsum(values)[ends], prepend=0) - claimed
    return bool(np.ptp(claimed) and (abs(sums - claimed) <= tolerance_of(claimed, 1e-6)).all())


def _end_of_group(numbers: Sequence[Vector], start: int, longest: int) -> int | None:
    """The first row that is the sum of those from `start` up to it."""
    length = _USUAL_GROUP
    while True:
        is_sum = _are_running_sums(np.array([values[start : start + length] for values in numbers]))
        if is_sum.any():
            return start + int(is_sum.argmax())
        if length >= min(longest, len(numbers[0]) - start):
            return None
        length = min(8 * length, longest)


@np.errstate(all="ignore")
def _are_running_sums(cells: Matrix) -> Mask:
    """For each row: whether it is the sum of all above it, in most columns and at least two."""
    misses = abs(np.nancumsum(cells, axis=1) - 2 * cells)
    agree = misses <= MOST_ROUNDED * abs(cells)
    if (agree.sum(axis=0) > 1).any():  # Most tables are spared the closer look.
        agree = misses <= tolerance_of(cells, 1e-6)
    is_in_most = agree.sum(axis=0) > np.count_nonzero(~np.isnan(cells), axis=0) / 2
    return np.asarray(is_in_most & ((agree & (cells != 0)).sum(axis=0) > 1))
