"""Measures by how much a run misses the printed θs."""

import numpy as np

from core.numerics.arrays import Matrix, Vector

_COARSE = 1e-3  # of a move; a fit must come this close before the digits decide


class Ruler:
    def __init__(self, thetas: Matrix, moves: Matrix, tolerance: Matrix) -> None:
        first = np.abs(thetas[:2]).max(axis=0)
        # Far beyond these sizes, misses are compared as ratios, so a diverging run can be fitted.
        self._sizes = 30 * np.maximum(first + 0.1 * first.max(), tolerance[0])
        self._bent = np.arcsinh(thetas / self._sizes)
        lengths = np.linalg.norm(moves, axis=1, keepdims=True)
        lengths[0] = lengths[:2].min() or lengths[:2].max()
        lengths += 0.05 * np.maximum.accumulate(lengths)
        slopes, coarse = np.hypot(thetas, self._sizes), tolerance + _COARSE * lengths
        self._weights, self._coarse_weights = slopes / tolerance, slopes / coarse
        self._coarse_moves = np.linalg.norm(lengths / coarse, axis=1)

    def misses(self, printed: Matrix, is_coarse: bool = False) -> Matrix:
        """In tolerances. From the shape (stack, first rows, size) to (stack, rows × size)."""
        rows = printed.shape[1]
        gaps = np.arcsinh(printed / self._sizes) - self._bent[:rows]
        gaps[~np.isfinite(gaps)] = 1e3
        weights = self._coarse_weights if is_coarse else self._weights
        return np.asarray(gaps * weights[:rows]).reshape(len(gaps), -1)

    def share_missed(self, coarse_misses: Vector) -> float:
        """Of the moves, roughly."""
        size = len(self._sizes)
        moves = self._coarse_moves[1 : len(coarse_misses) // size]
        return float(np.linalg.norm(coarse_misses) * size**0.5 / (np.linalg.norm(moves) + 1))
