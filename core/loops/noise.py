"""Whether a run is noisy, as one on shuffled rows is (after Moré and Wild, 2011).

Taking differences again and again shrinks a smooth trend to nothing, and leaves noise as large as
it was, once each order is divided by what it makes of pure noise.
"""

from math import comb

import numpy as np

from core.numerics.arrays import Matrix, Vector

FEWEST_ROWS = 7
_HIGHEST_ORDER = 6


def _turns(series: Vector) -> float:
    """The share of points that are peaks or troughs: 2/3 for noise, and none on a smooth curve."""
    rises = np.sign(np.diff(series))
    return float(np.mean(rises[1:] * rises[:-1] < 0)) if len(series) > 2 else 1.0


def differences(thetas: Matrix) -> list[Matrix]:
    """Of the second order and up, each as large as the noise if it holds nothing else."""
    orders = range(2, min(_HIGHEST_ORDER, len(thetas) - 4) + 1)
    return [np.diff(thetas, order, axis=0) / comb(2 * order, order) ** 0.5 for order in orders]


def later_half(rows: Matrix) -> Matrix:
    return rows[(len(rows) - 1) // 2 :]


def is_noisy(thetas: Matrix, tolerance: Matrix) -> bool:
    if len(thetas) < FEWEST_ROWS:
        return False
    *_, lower, highest = differences(thetas)
    before, sizes = (np.sqrt((later_half(each) ** 2).mean(axis=0)) for each in (lower, highest))
    # The median is not swayed by the tail of a trend.
    usual = np.median(np.abs(later_half(highest)), axis=0)
    is_level = (sizes > 0.4 * before) & (usual > 0.8 * later_half(tolerance).mean(axis=0))
    # A zigzag is level too, but every other point of it lies on a smooth curve.
    return any(
        _turns(series) > 0.35 and max(_turns(series[::2]), _turns(series[1::2])) > 0.3
        for series in highest.T[is_level]
    )
