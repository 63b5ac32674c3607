"""A small table of worked numbers, whose cells may change from frame to frame."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from core.fitting.fit import Fit
from core.numerics.arrays import Indices, Matrix, Vector, significant
from core.wording import figure
from ui.scene.pieces import panel
from ui.scene.wire import Json, part

_FEW_ROWS, _MOST_ROWS = 4, 100
_DIGITS = 5


class Page(NamedTuple):
    numbers: Matrix | None = None  # the last columns, a row for each of the texts
    totals: Sequence[tuple[str, str]] = ()  # a label, and a value under the last column
    texts: Sequence[Sequence[str]] | None = None  # the first columns, if not the sheet's own
    left_out: int = 0  # rows that the totals count, and the table lacks


def cells(values: Iterable[float], digits: int = _DIGITS) -> list[str]:
    return [figure(value, digits) for value in values]


def as_numbers(*columns: Vector) -> Matrix:
    """They are rounded before they are packed, so that the digits shown are right."""
    return significant(np.stack(columns, axis=-1), _DIGITS).astype(np.float32)


def shown_of(rows: Indices, most: int = _MOST_ROWS) -> Indices:
    """Of many rows, a few are taken evenly, since the table may be sorted by its target."""
    if len(rows) <= most:
        return rows
    return rows.take(np.linspace(0, len(rows) - 1, _FEW_ROWS).round().astype(np.intp))


def line_numbers(fit: Fit, rows: Indices) -> list[str]:
    return [str(line or "added") for line in fit.dataset.lines[rows].tolist()]


def sheet(
    title: str,
    columns: Sequence[str],
    texts: Sequence[Sequence[str]],
    pages: Sequence[Page] = (Page(),),
    **details: Any,
) -> Json:
    """There is a page for each frame, or one page for all."""
    return panel("sheet", title, columns=columns, texts=texts, pages=part(pages), **details)
