"""Arrays and data frames as a table. Every refusal names the argument."""

from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.numerics.arrays import Matrix
from core.wording import quote
from data.table import Column, Table


def _frame(argument: str, given: Any) -> pd.DataFrame:
    if isinstance(given, pd.DataFrame | pd.Series):
        return pd.DataFrame(given)
    try:
        cells = np.asarray(given)
    except ValueError:
        raise InputError(f"'{argument}' has rows of different lengths.") from None
    if cells.ndim not in (1, 2):
        raise InputError(
            f"'{argument}' must have one or two dimensions; its shape is {cells.shape}."
        )
    return pd.DataFrame(cells).infer_objects()


def _column(argument: str, name: str, cells: "pd.Series[Any]") -> Column:
    is_number = pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_complex_dtype(cells)
    values = (
        cells.to_numpy(float, na_value=np.nan) if is_number else np.where(cells.isna(), np.nan, 0)
    )
    if len(gaps := np.flatnonzero(~np.isfinite(values))):
        where = f" of column {quote(name)}" * (argument == "X")
        raise InputError(f"'{argument}' holds NaN or infinity, first in row {gaps[0]}{where}.")
    if is_number:
        return Column(name, "number", values)
    if cells.dtype.kind != "O":
        raise InputError(f"'{argument}' has a column of {cells.dtype}. Convert it to numbers.")
    labels, codes = np.unique(cells.to_numpy(str), return_inverse=True)
    return Column(name, "text", codes.astype(float), tuple(labels.tolist()))


def table_of(X: Any, y: Any) -> Table:
    """The features, without any column of ones, and then the target."""
    features, target = _frame("X", X), _frame("y", y)
    if target.shape != (len(features), 1):
        raise InputError(
            f"'y' must have one value for each of the {len(features):,} rows of 'X'; "
            f"its shape is {np.shape(y)}."
        )
    if len(features) < 2:
        raise InputError("'X' needs at least two rows.")
    kept = [(name, cells) for name, cells in features.items() if not (cells == 1).all()]
    if not kept:
        raise InputError("'X' has no feature besides a column of ones.")
    names = [name if isinstance(name, str) else f"x{j}" for j, (name, _) in enumerate(kept, 1)]
    if len(set(names)) < len(names):
        raise InputError("'X' has two columns of the same name.")
    target_name = target.columns[0] if isinstance(target.columns[0], str) else "y"
    while target_name in names:
        target_name += " (target)"
    columns = [_column("X", name, cells) for name, (_, cells) in zip(names, kept, strict=True)]
    return Table(
        (*columns, _column("y", target_name, target.iloc[:, 0])), np.arange(len(features)) + 1
    )


def iterates_of(thetas: Any) -> Matrix:
    """Each θ may itself be a column vector, or for softmax a row for each class."""
    try:
        rows = np.asarray(thetas, dtype=float)
    except (TypeError, ValueError):
        raise InputError("'thetas' must be rows of numbers, all of one length.") from None
    if rows.ndim < 2 or not rows.size:
        raise InputError(f"'thetas' must have one row for each step; its shape is {rows.shape}.")
    rows = rows.reshape(len(rows), -1)
    if len(rows) > 2 and (rows == rows[0]).all():
        raise InputError(
            "Every row of 'thetas' is the same. If the loop changes θ in place, "
            "keep copies: thetas.append(theta.copy())."
        )
    return rows
