"""Sums and products with their rounding errors: about 32 digits from float64 arithmetic.

Knuth's two-sum and Dekker's two-product, as in Ogita, Rump and Oishi (2005).
"""

import numpy as np

from core.numerics.arrays import Matrix, Vector

_SPLITTER = 2.0**27 + 1


def two_sum(a: Matrix, b: Matrix) -> tuple[Matrix, Matrix]:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _halves(a: Matrix) -> tuple[Matrix, Matrix]:
    lifted = _SPLITTER * a
    high = lifted - (lifted - a)
    return high, a - high


def two_product(a: Matrix, b: Matrix) -> tuple[Matrix, Matrix]:
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    rest = ((product - a_high * b_high) - a_low * b_high) - a_high * b_low
    return product, a_low * b_low - rest


def sum_rows(values: Matrix, errors: Matrix) -> tuple[Vector, Vector]:
    """The sum of `values + errors` down the first axis, as a rounded sum and its remainder."""
    remainder = errors.sum(axis=0)
    while len(values) > 1:
        half = len(values) // 2
        sums, lost = two_sum(values[:half], values[half : 2 * half])
        remainder = remainder + lost.sum(axis=0)
        values = np.concatenate([sums, values[2 * half :]])
    return two_sum(values[0], remainder)
