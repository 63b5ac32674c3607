"""Features that may leak the target, or may be its cause. Only the user knows which.

A letter grade comes from the score, but a salary from the pay grade, and their values look alike.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.numerics.arrays import Vector
from core.wording import quote, quoted
from data.preparing import naming
from data.preparing.exactness import paired, sample_rows
from data.preparing.formulas import factors_of, terms_of
from data.table import Column, Table

_FEWEST_VALUES = 10
_FEWEST_APART = 3  # A flag on only one or two rows may lie at an extreme by chance.


class Suspects(NamedTuple):
    names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@np.errstate(all="ignore")  # A value such as 1e300 is refused later.
def find_suspects(table: Table, target: Column, features: Sequence[Column]) -> Suspects:
    if len(features) < 2:
        return Suspects()
    sources = []
    if not naming.names_a_target(target, table):  # In an exercise, y is meant to be exact.
        sources = terms_of(target, features) or factors_of(target, features)
    bands = _bands_of(target, [column for column in features if column not in sources])

    name, notes = quote(target.name), []
    if sources:
        names = quoted(column.name for column in sources)
        notes.append(f"{name} can be calculated from {names}, to within rounding.")
    if bands:
        names = quoted(column.name for column in bands)
        notes.append(f"Each value of {names} has its own range of {name}.")
    if not notes:
        return Suspects()
    notes.append(f"Keep a column that causes {name}, but not one that was made from it.")
    return Suspects(tuple(column.name for column in [*bands, *sources]), (" ".join(notes),))


def _bands_of(target: Column, columns: Sequence[Column]) -> list[Column]:
    bands = set()
    for some, lines, y in paired(columns, target, sample_rows(target)):
        changes = np.count_nonzero(lines[:, 1:] != lines[:, :-1], axis=1)
        likely = np.flatnonzero((changes > 0) & (changes < len(y) / 2))
        bands |= {some[place] for place in likely.tolist() if _are_bands(lines[place], y)}
    return [column for column in columns if column in bands]


def _are_bands(x: Vector, y: Vector) -> bool:
    """Whether each value of x has a range of the sorted y to itself, as a grade has of scores."""
    edges, sizes = np.flatnonzero(x[1:] != x[:-1]), np.unique(x, return_counts=True)[1]
    if len(edges) >= len(sizes) or len(x) - sizes.max() < _FEWEST_APART:
        return False
    jumps, values = np.diff(y)[edges], len(np.unique(y))
    if values < max(2 * len(edges) + 2, _FEWEST_VALUES):
        return False
    # Bands touch. Groups that differ for a reason, as grades of steel do, tend to lie apart.
    return bool(0 < jumps.min() < 3 * np.ptp(y) / values)
