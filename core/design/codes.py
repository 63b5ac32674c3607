"""Indicator columns kept as codes: a product with them is a look-up, or a weighted count.

Columns with few categories share one code, since a pass over the rows costs the same whatever
the number of levels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, combinations, pairwise
from math import prod

import numpy as np

from core.numerics.arrays import Indices, Matrix, Vector

_MOST_JOINT_LEVELS = 160  # a table of counts for two codes then stays in the processor's cache

Shape = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Codes:
    """A matrix (levels, rows) of zeros and ones, with a line for every level of every column."""

    joint: Indices  # (groups, rows)
    shapes: tuple[Shape, ...]  # the numbers of levels that each group combines

    @classmethod
    def of(cls, columns: Sequence[Vector], counts: Sequence[int]) -> tuple["Codes", list[int]]:
        """The codes, and the line at which each column's levels begin."""
        groups: list[list[int]] = []
        for column in sorted(range(len(counts)), key=lambda column: -counts[column]):
            roomy = (
                group
                for group in groups
                if counts[column] * prod(counts[other] for other in group) <= _MOST_JOINT_LEVELS
            )
            if (group := next(roomy, None)) is None:
                groups.append(group := [])
            group.append(column)
        joint = np.zeros((len(groups), len(columns[0])), dtype=np.intp)
        first_lines, line = [0] * len(counts), 0
        for code, group in zip(joint, groups, strict=True):
            for column in group:
                code *= counts[column]
                code += columns[column].astype(np.intp)
                first_lines[column], line = line, line + counts[column]
        shapes = tuple(tuple(counts[column] for column in group) for group in groups)
        return cls(joint, shapes), first_lines

    @property
    def levels(self) -> int:
        return sum(map(sum, self.shapes))

    @property
    def _edges(self) -> list[int]:
        return [0, *accumulate(map(sum, self.shapes))]

    def take(self, rows: Indices | slice) -> "Codes":
        joint = self.joint[:, rows] if isinstance(rows, slice) else self.joint.take(rows, axis=1)
        return Codes(joint, self.shapes)

    def add_scores(self, weights: Vector, scores: Vector) -> None:
        """scores += weights @ self, for (…, levels) and (…, rows)."""
        line = 0
        for code, shape in zip(self.joint, self.shapes, strict=True):
            table = _by_joint_code(weights[..., line : (line := line + sum(shape))], shape)
            scores += table.take(code, axis=-1, mode="wrap")  # the mode that checks least

    def sums(self, values: Matrix) -> Matrix:
        """values @ selfᵀ, for (lines, rows)."""
        parts = [
            _by_level(np.array([np.bincount(code, line, prod(shape)) for line in values]), shape)
            for code, shape in zip(self.joint, self.shapes, strict=True)
        ]
        return np.concatenate(parts, axis=1)

    def gram(self, weights: Vector | None) -> Matrix:
        """self diag(weights) selfᵀ"""
        gram, sizes = np.empty((self.levels, self.levels)), [prod(shape) for shape in self.shapes]
        edges = self._edges

        def fill(a: int, b: int, counts: Matrix) -> None:
            block = _by_level(_by_level(counts, self.shapes[b]).T, self.shapes[a])
            gram[edges[b] : edges[b + 1], edges[a] : edges[a + 1]] = block
            gram[edges[a] : edges[a + 1], edges[b] : edges[b + 1]] = block.T

        for a, code in enumerate(self.joint):
            fill(a, a, np.diag(np.bincount(code, weights, sizes[a]) * 1.0))
        for a, b in combinations(range(len(sizes)), 2):
            pairs = self.joint[a] * sizes[b] + self.joint[b]
            counts = np.bincount(pairs, weights, sizes[a] * sizes[b]) * 1.0
            fill(a, b, counts.reshape(sizes[a], sizes[b]))
        return gram

    def squared_lengths(self, weights: Matrix) -> Vector:
        """The squared length of each row's column of weights @ self, by look-ups alone."""
        own = [weights[:, first:last] for first, last in pairwise(self._edges)]
        tables = list(map(_by_joint_code, own, self.shapes))
        squares: Vector = np.zeros(self.joint.shape[1])
        for code, table in zip(self.joint, tables, strict=True):
            squares += (table**2).sum(axis=0).take(code)
        for a, b in combinations(range(len(tables)), 2):
            pairs = self.joint[a] * tables[b].shape[1] + self.joint[b]
            squares += (2 * tables[a].T @ tables[b]).take(pairs)
        return squares

    def lines(self, wanted: Indices) -> Matrix:
        """Some lines, written out."""
        lines = np.empty((len(wanted), self.joint.shape[1]))
        for code, shape, edges in zip(self.joint, self.shapes, pairwise(self._edges), strict=True):
            is_wanted = wanted[:, None] == np.arange(*edges)
            if (own := is_wanted.any(axis=1)).any():
                lines[own] = _by_joint_code(is_wanted[own] * 1.0, shape).take(code, axis=1)
        return lines


def joint_levels(lines: Matrix, chosen: Sequence[int], shape: Shape) -> Vector:
    """Each row's level of the chosen columns taken together."""
    joint: Vector = lines[chosen[0]]
    for column, count in zip(chosen[1:], shape[1:], strict=True):
        joint = joint * count + lines[column]
    return joint


@lru_cache(256)
def _members(shape: Shape) -> Matrix:
    """(levels, joint codes), with a one where the code includes the level."""
    levels = np.indices(shape).reshape(len(shape), -1)
    return np.vstack([np.eye(count)[:, own] for count, own in zip(shape, levels, strict=True)])


def _by_joint_code(weights: Vector, shape: Shape) -> Vector:
    """Turns weights by each column's own levels into their sum for each joint code."""
    return weights if len(shape) == 1 else weights @ _members(shape)


def _by_level(sums: Matrix, shape: Shape) -> Matrix:
    """Turns sums by joint code, (lines, codes), into sums by each column's own levels."""
    return sums if len(shape) == 1 else sums @ _members(shape).T
