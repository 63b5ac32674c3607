"""A column as a few labels."""

import contextlib

import numpy as np

from core.errors import InputError
from core.numerics.arrays import Indices, Vector
from core.wording import quote, quoted
from data.table import Column


def levels_of(column: Column, values: Vector) -> tuple[Indices, tuple[str, ...]]:
    """Each row's place among the sorted labels that occur in the rows used."""
    levels, codes = np.unique(values, return_inverse=True)
    return codes, tuple(column.spell(level) for level in levels.tolist())


def find_label(column: Column, labels: tuple[str, ...], typed: str) -> int:
    """As it is written, or else in any case; a number in any spelling."""
    if typed in labels:
        return labels.index(typed)
    folded, spelling = [label.casefold() for label in labels], typed.strip().casefold()
    if column.kind == "number":
        with contextlib.suppress(ValueError):
            spelling = column.spell(float(typed))
    if spelling not in folded:
        raise InputError(
            f"Column {quote(column.name)} has no label {quote(typed)} in the rows used; "
            f"it has {quoted(labels)}."
        )
    return folded.index(spelling)
