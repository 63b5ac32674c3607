"""Find subtotals by their arithmetic alone, as a table of numbers requires."""

from collections.abc import Sequence

import numpy as np

from core.numerics.arrays import Mask, Matrix, Vector
from data.reading.total_checks import MOST_ROUNDED, have_a_new_value, tolerance_of

_LONGEST_FIRST_GROUP = 2000  # rows; a table without subtotals is read no further
_USUAL_GROUP = 64
_FEWEST_PARTS = 4  # on average; series such as 1, 2, 3 and 10, 20, 30 are common in data
_FIRST_FEW = 30  # groups, which may be smaller than that


def subtotals_throughout(numbers: Sequence[Vector]) -> Mask:
    """Rows may add up by chance here and there, so these must cut the whole table into groups."""
    size, ends = len(numbers[0]), list[int]()
    found, start = np.zeros(size, bool), 0
    while start < size and len(ends) <= _FIRST_FEW + start / (_FEWEST_PARTS + 1):
        end = _end_of_group(numbers, start, size if ends else _LONGEST_FIRST_GROUP)
        if end is None:
            break
        ends.append(end)
        start = end + 1
    if start < size - 1 or not 2 <= len(ends) <= size / (_FEWEST_PARTS + 1):
        return found
    ends += range(start, size)  # A row that is left must be the grand total.
    sums = np.array([values[ends] for values in numbers])
    if (start == size or _are_running_sums(sums)[-1]) and _are_varied(sums):
        found[ends] = True
    return found & have_a_new_value(numbers, found)


def _are_varied(sums: Matrix) -> bool:
    """The doses 1, 2, 3, 4 and 10 add up too. But they do so alike in every replicate, and in
    every column that is a multiple of them."""
    sums = np.nan_to_num(sums)
    sizes = abs(sums).max(axis=1, keepdims=True)
    return bool(np.linalg.matrix_rank(sums / np.where(sizes > 0, sizes, 1), 1e-7) > 1)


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
    """For each row: whether it is the sum of all above it, in all its cells and at least two."""
    misses = abs(np.nancumsum(cells, axis=1) - 2 * cells)
    agree = misses <= MOST_ROUNDED * abs(cells)
    if (agree.sum(axis=0) > 1).any():  # Most tables are spared the closer look.
        agree = misses <= tolerance_of(cells, 1e-6)
    is_in_all = (agree | np.isnan(cells)).all(axis=0)
    return np.asarray(is_in_all & ((agree & (cells != 0)).sum(axis=0) > 1))
