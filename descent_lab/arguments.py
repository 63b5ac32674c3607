"""Convert arrays and data frames to a Table. Every error message names the argument at fault."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.loops.printout import Printout
from core.numerics.arrays import Vector
from core.wording import count, quote, quoted
from data.printouts import read_printout
from data.table import Column, Table
from ui.export.repeating import GivenAs

_SHAPE = "It must be text, or rows of numbers that are all of one length."


def _frame(argument: str, given: Any) -> pd.DataFrame:
    try:
        if isinstance(given, pd.DataFrame | pd.Series | dict):
            return pd.DataFrame(given)
        cells = np.asarray(given)
    except ValueError:
        raise InputError(f"'{argument}' must have rows, all of one length.") from None
    if cells.ndim not in (1, 2):
        raise InputError(
            f"'{argument}' must have one or two dimensions; its shape is {cells.shape}."
        )
    return pd.DataFrame(cells).infer_objects()


def _column(argument: str, name: str, cells: "pd.Series[Any]", allows_gaps: bool = False) -> Column:
    is_number = pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_complex_dtype(cells)
    values = (
        cells.to_numpy(float, na_value=np.nan) if is_number else np.where(cells.isna(), np.nan, 0)
    )
    is_gap = ~np.isfinite(values)
    if is_gap.any() and not allows_gaps:
        where = f" of column {quote(name)}" if argument == "X" else ""
        raise InputError(
            f"'{argument}' holds NaN or infinity, first in row {is_gap.argmax()}{where}. "
            "Drop such rows, or give the table to `descent_lab.fit`, which leaves them out."
        )
    if is_number:
        return Column(name, "number", np.where(is_gap, np.nan, values) if is_gap.any() else values)
    if cells.dtype.kind != "O":
        raise InputError(f"'{argument}' has a column of {cells.dtype}. Convert it to numbers.")
    codes, distinct = pd.factorize(cells)
    labels, places = np.unique(distinct.to_numpy(str), return_inverse=True)
    return Column(name, "text", np.append(places, np.nan)[codes], tuple(labels.tolist()))


@dataclass(frozen=True)
class Layout:
    """Where each feature stood in X, so that new rows are read in the same way."""

    places: dict[str, int]
    width: int  # including any column of ones
    labels: dict[str, tuple[str, ...]]  # for each categorical feature
    has_names: bool
    target: "pd.Series[Any]"
    given_as: GivenAs = "arrays"

    def table_of(self, X: Any, names: Sequence[str]) -> Table:
        """Find the columns by name if this X and the fitted one have names, or else by position."""
        frame = _frame("X", X)
        if self.has_names and any(isinstance(name, str) for name in frame.columns):
            places = {name: place for place, name in enumerate(frame.columns)}
            if lacking := [name for name in names if name not in places]:
                raise InputError(f"'X' has no column {quoted(lacking)}, which the fit needs.")
        elif frame.shape[1] == self.width:
            places = self.places
        elif frame.shape[1] == len(self.places):
            places = {name: place for place, name in enumerate(self.places)}
        else:
            wanted = count(len(self.places), "column")
            raise InputError(
                f"'X' must have {wanted}, as when it was fitted; its shape is {np.shape(X)}."
            )
        columns = []
        for name in names:
            cells = frame.iloc[:, places[name]]
            if name in self.labels:
                cells = _as_labels(cells, self.labels[name])
            elif cells.dtype.kind == "O":
                cells = pd.to_numeric(cells.astype(object), errors="coerce")
            columns.append(_column("X", name, cells, allows_gaps=True))
        return Table(tuple(columns), np.arange(len(frame)) + 1)

    @property
    def classes(self) -> dict[str, Any]:
        values = self.target.drop_duplicates()
        column = _column("y", "y", values)
        return dict(zip(map(column.spell, column.values.tolist()), values.tolist(), strict=True))


def _as_labels(cells: "pd.Series[Any]", known: tuple[str, ...]) -> "pd.Series[Any]":
    """A gap makes pandas turn 1 into 1.0, which is still the same label."""
    spellings = {label.removesuffix(".0"): label for label in known}

    def spelt(cell: object) -> object:
        return cell if isinstance(cell, str) else spellings.get(str(cell).removesuffix(".0"), cell)

    if isinstance(cells.dtype, pd.StringDtype):
        return cells
    return cells.astype(object).map(spelt, na_action="ignore").astype(object)


def table_of(X: Any, y: Any) -> tuple[Table, Layout]:
    """A table of the features, without any column of ones, followed by the target."""
    features, target = _frame("X", X), _frame("y", y)
    if target.shape != (len(features), 1):
        raise InputError(
            f"'y' must have one value for each of the {len(features):,} rows of 'X'; "
            f"its shape is {np.shape(y)}."
        )
    if len(features) < 2:
        raise InputError("'X' needs at least two rows.")
    kept = [j for j, (_, cells) in enumerate(features.items()) if not (cells == 1).all()]
    if not kept:
        raise InputError("'X' has no feature besides a column of ones.")
    given = features.columns[kept]
    places = {n if isinstance(n, str) else f"x{i + 1}": kept[i] for i, n in enumerate(given)}
    if len(places) < len(kept):
        raise InputError("'X' has two columns of the same name.")
    target_name = target.columns[0] if isinstance(target.columns[0], str) else "y"
    while target_name in places:
        target_name += " (target)"
    columns = [_column("X", name, features.iloc[:, place]) for name, place in places.items()]
    labels = {column.name: tuple(column.labels) for column in columns if column.kind == "text"}
    has_names = list(given) == list(places)
    layout = Layout(places, features.shape[1], labels, has_names, target.iloc[:, 0])
    columns.append(_column("y", target_name, layout.target))
    return Table(tuple(columns), np.arange(len(features)) + 1), layout


def printouts_of(thetas: Any, width: int, rows: int) -> list[Printout]:
    """`thetas` is printed text, or its lines, or θs. Each θ may be a matrix, or a pair (w, b)."""
    if isinstance(thetas, str):
        return read_printout(thetas, width, rows)
    try:
        listed: list[Any] = list(thetas.to_numpy() if isinstance(thetas, pd.DataFrame) else thetas)
        is_text = bool(listed) and all(isinstance(line, str) for line in listed)
        flat = [] if is_text else [_flattened(theta) for theta in listed]
    except (TypeError, ValueError, OverflowError):
        raise InputError(_SHAPE) from None
    if is_text:
        return read_printout("\n".join(line.rstrip("\n") for line in listed), width, rows)
    if len(flat) < 2 or not len(flat[0]) or len(flat[0]) == 1 < width:
        raise InputError(f"It needs two rows or more, each a θ of {count(width, 'value')}.")
    if getattr(listed[-1], "shape", ()) == (width, rows) and all(
        len(theta) % width == 0 for theta in flat
    ):
        means = [theta.reshape(width, -1).mean(axis=1) for theta in flat]
        return [replace(Printout.of(np.array(means)), is_widened=True)]
    if len({len(theta) for theta in flat}) > 1:
        raise InputError(_SHAPE)
    is_by_parameter = len(flat) == width and len(flat[0]) > width + 1
    return [Printout.of(np.array(flat).T if is_by_parameter else np.array(flat))]


def _flattened(theta: Any) -> Vector:
    if isinstance(theta, tuple | list) and not all(map(np.isscalar, theta)):
        return np.concatenate([_flattened(part) for part in theta])
    return np.asarray(theta, dtype=float).ravel()
