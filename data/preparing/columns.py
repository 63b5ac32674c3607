"""What a single column is good for."""

import numpy as np

from core.numerics.arrays import Vector
from core.objective.models import Model
from data.preparing import naming
from data.preparing.identifiers import is_identifier, is_long_key
from data.reading.grid import UNSAVED
from data.table import Column, Table

NEARLY_ALL = 0.9
MAX_CLASSES = 50
_MOST_DEFAULT_CATEGORIES = 60
ROW_NUMBERS = "row numbers"
_UNREAD = "codes, or digits that cannot be read as numbers"


def present(column: Column) -> Vector:
    return column.values[~np.isnan(column.values)] if column.gaps else column.values


def varies(column: Column) -> bool:
    low, high = column.span
    return low < high


def reason_to_skip(column: Column, table: Table) -> str | None:
    values, is_first = column.values, column is table.columns[0]
    filled = len(values) - column.gaps
    if 2 * filled < len(values):
        return "mostly empty"
    if column.is_unnamed and filled < 0.9 * len(values):
        beyond = table.columns[table.columns.index(column) :]
        if all(other.is_unnamed for other in beyond):
            return "cells beside the table"
    if filled < len(values) and not varies(column):
        return "one value, and gaps"
    if column.is_row_names:
        return "row names"
    if column.kind == "text":
        labels = len(column.labels)
        if labels == filled > 2 or (labels > 10 and 2 * labels > filled):
            return _UNREAD if column.doubt else "identifiers or free text"
        if labels > _MOST_DEFAULT_CATEGORIES:
            return _UNREAD if column.doubt else f"{labels:,} categories"
    elif filled > 2:
        counts_up = is_first and values[0] in (0, 1) and (np.diff(values) == 1).all()
        if counts_up and not naming.TIME.match(column.name):
            return ROW_NUMBERS
        if is_identifier(column, present(column), is_first):
            return "identifiers"
    return None


def could_be_classes(column: Column) -> bool:
    if column.kind == "text":
        return len(column.labels) <= MAX_CLASSES
    if len(np.unique(column.values[:5000])) > MAX_CLASSES + 1:  # settles most long columns
        return False
    levels = np.unique(present(column))
    whole = (levels % 1 == 0).all() and len(levels) <= MAX_CLASSES
    return len(levels) <= 2 or bool(whole and len(levels) < len(column.values))


def suits(column: Column, model: Model) -> bool:
    if model.classifies or (model.is_network and column.kind == "text"):
        return could_be_classes(column)
    if column.kind != "number":
        return False
    # Counts with a stray −1 are still what was meant, and the fit will point to that row.
    accepted = model.loss.for_classes(0).accepts(present(column))
    return bool(accepted.all()) or expected_share(column, model) >= NEARLY_ALL


def expected_share(column: Column, model: Model) -> float:
    """The share of its values that are of the kind that the model is meant for."""
    expected = model.loss.for_classes(0).expects(present(column))
    return float(expected.mean()) if len(expected) else 1.0


def reason_to_distrust(column: Column, table: Table) -> str | None:
    """Why it is neither the target nor a feature unless someone chooses it."""
    if column.is_hidden:
        return "hidden in the workbook"
    if column.is_unnamed:
        return "no name"
    if column.kind == "number" and is_long_key(column, table):
        return "long numbers in sorted order, as keys are"
    return None


def awaits_formulas(column: Column) -> bool:
    """It only looks empty, so it must not be passed over in silence."""
    return bool(column.doubt) and UNSAVED in column.unreadable.values()
