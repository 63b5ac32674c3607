"""Treat a column's values as the levels of a category."""

import contextlib
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from core.errors import InputError
from core.numerics.arrays import Indices, Vector
from core.wording import quote, quoted
from data import arrow
from data.reading.labels import ANSWERS, folded
from data.table import Column, ManyLabels


def with_sorted_labels(column: Column) -> Column:
    """Each label once, and in order, as a column must have them to be fitted."""
    if not isinstance(column.labels, ManyLabels):
        return column
    texts, codes = arrow.distinct(column.labels.texts)
    order = arrow.to_numpy(pc.array_sort_indices(texts))
    places = np.append(np.argsort(order)[codes], np.nan)
    values = places[np.nan_to_num(column.values, nan=-1).astype(int)]
    return replace(column, values=values, labels=tuple(texts.take(order).to_pylist()))


def levels_of(column: Column, values: Vector) -> tuple[Indices, tuple[str, ...]]:
    """Each row's place among the sorted labels that occur in the rows used."""
    if column.kind == "text":  # its values are places, which are quicker counted than sorted
        levels = np.flatnonzero(np.bincount(values.astype(int)))
        places = np.zeros(len(column.labels), int)
        places[levels] = np.arange(len(levels))
        codes = places[values.astype(int)]
    else:
        levels, codes = np.unique(values, return_inverse=True)
    return codes, tuple(column.spell(level) for level in levels.tolist())


def find_label(column: Column, labels: tuple[str, ...], typed: str) -> int:
    """Find a label by its exact text, or by a spelling that the reader merged into it."""
    if typed in labels:
        return labels.index(typed)
    words, spelling = list(map(folded, labels)), folded(typed.strip())
    if len(spelling) == 1 and {*words, spelling} <= ANSWERS:  # Y is Yes
        words = [word[0] for word in words]
    if column.kind == "number":
        with contextlib.suppress(ValueError):
            spelling = column.spell(float(typed))
    if spelling not in words:
        raise InputError(
            f"Column {quote(column.name)} has no label {quote(typed)} in the rows used; "
            f"it has {quoted(labels)}."
        )
    return words.index(spelling)
