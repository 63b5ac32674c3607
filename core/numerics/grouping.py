"""Many rows as a few groups of similar ones.

A smooth function is almost straight across a tight group, so its mean over the rows is close to
its value at the group's mean: the error is of second order, where that of sampling is of first.
"""

import numpy as np

from core import progress
from core.numerics.arrays import Indices, Matrix

_MOST_DIRECTIONS = 5
_MOST_ROUNDS = 40


def group_means(values: Matrix, groups: Indices) -> Matrix:
    """(…, rows) -> (…, groups)"""
    sums = np.array([np.bincount(groups, line) for line in values.reshape(-1, len(groups))])
    return np.asarray(sums / np.bincount(groups)).reshape(*values.shape[:-1], -1)


def group_rows(points: Matrix, most: int) -> Indices:
    """Each row's group, from (coordinates, rows): keep halving the loosest groups."""
    points = _principal(points)
    squares, rows = points**2, np.arange(points.shape[1])
    groups, count = np.zeros(len(rows), dtype=int), 1
    for _ in range(_MOST_ROUNDS):
        progress.update("Drawing the cost surface", count / most / 2)
        sizes, means = np.bincount(groups), group_means(points, groups)
        variances = group_means(squares, groups) - means**2
        widest, spread = variances.argmax(axis=0), variances.max(axis=0)
        looseness = sizes * spread * (spread > 1e-9 * (means**2).sum(axis=0))
        loosest = np.argsort(-looseness)[: most - count]
        loosest = loosest[looseness[loosest] > looseness.mean() / 4]
        if not len(loosest):
            break
        cut, upper_half = np.full(count, np.inf), np.zeros(count, dtype=int)
        cut[loosest] = means[widest[loosest], loosest]
        upper_half[loosest] = count + np.arange(len(loosest))
        above = points.take((widest * len(rows))[groups] + rows) > cut[groups]
        groups, count = np.where(above, upper_half[groups], groups), count + len(loosest)
    return groups


def _principal(points: Matrix) -> Matrix:
    """The points, centred, along the few directions in which they vary most."""
    points = points - points.mean(axis=1, keepdims=True)
    variances, directions = np.linalg.eigh(points @ points.T)
    kept = directions[:, variances >= 1e-12 * variances[-1]][:, -_MOST_DIRECTIONS:]
    return np.asarray(kept.T @ points)
