"""Numbers such as −999 that stand for a gap."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from core.numerics.arrays import Mask
from data.reading.reading import Context, Reading
from data.table import spell_date, spell_number

_FIRST_DAY_OF_9999 = 2_932_532


def declared_numbers(codes: tuple[str, ...], name: str) -> list[float]:
    """Those of the `missing` or `real` codes that hold in the named column."""
    found = []
    for code in codes:
        with suppress(ValueError):
            found.append(float(code.removeprefix(f"{name}=").replace("−", "-").replace(",", ".")))
    return found


def without_declared(reading: Reading, context: Context) -> Reading:
    """By value, so that −999 also covers −999.0."""
    declared = declared_numbers(context.options.missing, context.name)
    return _without(reading, np.isin(reading.values, declared), spell_number)


def without_open_ends(reading: Reading) -> Reading:
    """Databases write 9999-12-31 for "not yet"."""
    return _without(reading, reading.values >= _FIRST_DAY_OF_9999, spell_date)


def _without(reading: Reading, rows: Mask, spell: Callable[[float], str]) -> Reading:
    if not rows.any():
        return reading
    gaps = {int(row): spell(reading.values[row]) for row in np.flatnonzero(rows)}
    values = np.where(rows, np.nan, reading.values)
    return replace(reading, values=values, unreadable={**reading.unreadable, **gaps})
