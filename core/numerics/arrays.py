"""Names for the shapes that pass through the core."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from core.memory import BUDGET

# Parameters lie along the last axis, so a stack of vectors can go wherever one vector can.
Vector = NDArray[np.floating[Any]]
Matrix = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

ALL = slice(None)
EPSILON = float(np.finfo(float).eps)
_CELLS_IN_CACHE = 100_000
_ON_ONE_THREAD = 400_000  # multiplications; OpenBLAS shares out a larger symmetric product


def new_matrix(lines: int, length: int) -> Matrix:
    """An unfilled matrix that counts against the budget of memory."""
    return BUDGET.made(8 * lines * length, lambda: np.empty((lines, length)))


def row_blocks(rows: int, width: int, at_least: int = 64) -> Iterator[slice]:
    """Slices of rows that stay in the processor's cache while they are worked on."""
    size = max(_CELLS_IN_CACHE // max(width, 1), at_least)
    return (slice(first, first + size) for first in range(0, rows, size))


def gram_of(lines: Matrix) -> Matrix:
    """lines linesᵀ. BLAS's threads take longer to pass a few lines around than to multiply them,
    so those go in stretches that are too short to be shared out."""
    count, length = lines.shape
    stretch = _ON_ONE_THREAD // (count + 1) ** 2
    if not 200 < stretch < length:
        return lines @ lines.T
    even, rest = np.hsplit(lines, [length - length % stretch])
    stack = even.reshape(count, length // stretch, stretch).swapaxes(0, 1)
    return np.asarray((stack @ stack.mT).sum(axis=0) + rest @ rest.T)


def median_of_sorted(values: Matrix) -> Any:
    """Along the first axis. With the sort, it takes a third of the time of `np.median`."""
    return (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2


def triangle_of(matrix: Matrix) -> Matrix:
    """R of the QR factorization: few rows with the same products of columns."""
    return cast(Matrix, np.linalg.qr(matrix, mode="r"))


def roots_of(matrices: Matrix) -> Matrix:
    """L with L Lᵀ = M, for each of a stack of symmetric matrices with no negative eigenvalue."""
    if matrices.shape[-1] == 1:
        return np.sqrt(matrices)
    values, directions = np.linalg.eigh(matrices)
    return np.asarray(directions * np.sqrt(values.clip(0))[:, None])


@np.errstate(all="ignore")
def significant(values: Vector, digits: int) -> Vector:
    """Rounded to that many digits. Powers of ten are exact to 1e22, and so is this."""
    shift = np.nan_to_num(digits - 1 - np.floor(np.log10(np.abs(values))), posinf=0, neginf=0)
    up, down = 10.0 ** shift.clip(0, 300), 10.0 ** (-shift).clip(0)
    return np.asarray(np.round(values * up / down) * down / up)


@np.errstate(all="ignore")
def lengths_of(lines: Matrix) -> Vector:
    """Along the last axis. Lines whose squares overflow or vanish are rescaled first."""
    lengths = np.array(np.sqrt(np.vecdot(lines, lines)))
    if (is_extreme := ~((lengths > 1e-140) & (lengths < 1e140))).any():
        extreme = lines[is_extreme]
        largest = np.abs(extreme).max(axis=-1, keepdims=True, initial=0)
        unit = extreme / np.where(largest > 0, largest, 1)
        lengths[is_extreme] = largest[..., 0] * np.sqrt(np.vecdot(unit, unit))
    return lengths
