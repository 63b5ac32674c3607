"""The same rows with other columns logged."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from core.design.dataset import Dataset, Edit
from core.errors import InputError
from core.numerics.arrays import Vector, new_matrix, significant


def unlogged(values: Vector) -> Vector:
    """The result is rounded, so that 12.5 comes back as 12.5."""
    return significant(np.exp(values), 14)


def relogged(dataset: Dataset, names: Collection[str] = ()) -> Dataset:
    """The rows with the named columns logged, and no others. Those columns must be positive."""

    def converted(values: Vector, name: str, is_logged: bool) -> Vector:
        if is_logged == (name in names):
            return values
        return unlogged(values) if is_logged else np.log(values)

    lines = new_matrix(len(dataset.sources), len(dataset))
    for line, source, cells in zip(lines, dataset.sources, dataset.cells.T, strict=True):
        line[:] = converted(cells, source.name, source.is_logged)
    return replace(
        dataset,
        cells=lines.T,
        target=converted(dataset.target, dataset.target_name, dataset.target_is_logged),
        sources=tuple(s._replace(is_logged=s.name in names) for s in dataset.sources),
        target_is_logged=dataset.target_name in names,
    )


def relogged_edits(edits: Sequence[Edit], before: Dataset, after: Dataset) -> tuple[Edit, ...]:
    """The same points, for the same columns with other logarithms."""
    was, now = (
        np.array([*(source.is_logged for source in own.sources), own.target_is_logged])
        for own in (before, after)
    )
    result = []
    for row, values in edits:
        if values:
            point = np.array(values)
            point[was & ~now] = unlogged(point[was & ~now])
            if (point[now & ~was] <= 0).any():
                raise InputError(
                    "A point that was edited by hand has no logarithm: undo that edit."
                )
            point[now & ~was] = np.log(point[now & ~was])
            values = tuple(point.tolist())
        result.append(Edit(row, values))
    return tuple(result)
