"""A small table of worked numbers, whose cells may change from frame to frame."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from core.fitting.fit import Fit
from core.numerics.arrays import Indices
from core.wording import figure
from ui.panels.scene import panel
from ui.panels.wire import Json, part

ROWS = 4


class Page(NamedTuple):
    rows: Sequence[Sequence[str]]
    totals: Sequence[tuple[str, str]] = ()  # a label, and a value under the last column


def cells(values: Iterable[float], digits: int = 5) -> list[str]:
    return [figure(value, digits) for value in values]


def some_rows(fit: Fit) -> Indices:
    """Spread through the table, which may be sorted by its target."""
    return np.unique(np.linspace(0, len(fit.dataset) - 1, ROWS).round().astype(int))


def line_numbers(fit: Fit, rows: Indices) -> list[str]:
    return [str(line or "added") for line in fit.dataset.lines[rows].tolist()]


def sheet(title: str, columns: Sequence[str], pages: Sequence[Page], **details: Any) -> Json:
    """With a page for each frame, or one for all."""
    return panel("sheet", title, columns=columns, pages=part(pages), **details)
