"""Read a DataFrame as a file with the same cells would be read, without writing its numbers out."""

from dataclasses import replace
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from core.errors import InputError
from core.numerics.arrays import Vector, row_blocks
from core.settings.reading import Kind, ReadOptions
from core.wording import quote
from data import arrow
from data.arrow import Strings
from data.reading import limits, totals
from data.reading.columns import consensus, read_columns
from data.reading.grid import Grid, RowForRow, as_written, tidy
from data.reading.names import numbered
from data.reading.reading import Context, Reading
from data.reading.sheet import spell_stored
from data.table import Column, Table, spell_date

FIRST_LINE = 2  # as in the CSV file that it came from, or would be saved as
OF_A_FILE = ("sheet", "encoding", "separator", "header", "skip_lines", "hidden_rows")
_FRACTIONAL = (float, np.floating, Decimal)


def read_frame(
    frame: pd.DataFrame, options: ReadOptions, row_for_row: RowForRow | None = None
) -> Table:
    """The index is not read. A column of dtype category keeps its labels, in their order."""
    limits.check_shape(*frame.shape)
    if frame.empty:
        raise InputError(f"The DataFrame is empty: its shape is {frame.shape}.")
    names = _names_of(frame)
    dtypes = dict(zip(names, frame.dtypes.tolist(), strict=True))
    kinds: dict[str, Kind] = {
        name: "text" for name, dtype in dtypes.items() if isinstance(dtype, pd.CategoricalDtype)
    }
    kinds |= options.kinds
    options = replace(options, kinds=tuple(kinds.items()))

    def read(rows: pd.DataFrame) -> dict[str, Reading]:
        numbers = _plain_numbers(rows)
        cells: dict[str, Strings | Reading] = {}
        for place, name in enumerate(names):
            if place in numbers and kinds.get(name) != "text":
                cells[name] = Reading(numbers[place])
            else:
                cells[name] = _cells(name, rows.iloc[:, place], kinds.get(name), options)
        return read_columns(cells, None, options, row_for_row.units if row_for_row else {})

    readings, lines = read(frame), np.arange(FIRST_LINE, FIRST_LINE + len(frame))
    # The grid only keeps account of the rows that are skipped, so it needs no cells.
    grid = Grid([arrow.blanks(len(lines))], lines, np.ones(len(lines), int))
    if not options.keep_totals and totals.drop_totals(grid, list(readings.values())):
        readings = read(frame.iloc[grid.lines - FIRST_LINE])

    columns = [
        Column(name, r.kind, r.values, r.labels, r.unreadable, r.doubt, unit=r.unit)
        for name, r in readings.items()
    ]
    if names[0] == "Unnamed: 0":  # what `read_csv` makes of a saved index
        columns[0] = replace(columns[0], is_row_names=frame.iloc[:, 0].is_unique)
    has_header = options.header is not False
    understood = replace(options, header=has_header, **consensus(list(readings.values())))
    notes = (*grid.notes, *(reading.note for reading in readings.values() if reading.note))
    return Table(tuple(columns), grid.lines, understood, notes=notes, left_out=tuple(grid.left_out))


def _names_of(frame: pd.DataFrame) -> list[str]:
    parts = (name if isinstance(name, tuple) else (name,) for name in frame.columns.tolist())
    return numbered([" ".join(filter(None, map(label_of, own))) for own in parts])


def label_of(value: object) -> str:
    """The label that a cell is read as."""
    return as_written(_text(value)).strip()


def _plain_numbers(frame: pd.DataFrame) -> dict[int, Vector]:
    """By their places. Neighbours of one type are taken together, as pandas is slow to hand over
    each of a thousand columns. A long one is taken alone, which needs no copy."""
    found: dict[int, Vector] = {}
    for dtype, run in groupby(enumerate(frame.dtypes.tolist()), key=itemgetter(1)):
        # Older pandas cannot cut up big-endian columns, as FITS files have.
        is_plain = dtype.kind in "fiu" and getattr(dtype, "isnative", True)
        places = [place for place, _ in run] if is_plain else []
        for block in row_blocks(len(places), len(frame), at_least=1):
            some = places[block]
            lines = _finite(frame.iloc[:, some[0] : some[-1] + 1], dtype)
            found.update(zip(some, lines, strict=True))
    return found


def _cells(
    name: str, cells: "pd.Series[Any]", kind: Kind | None, options: ReadOptions
) -> Strings | Reading:
    """Numbers and dates are taken as they are stored, unless the user has asked for labels."""
    if isinstance(cells.dtype, pd.CategoricalDtype) and kind == "text":
        return _categories(name, cells, options)
    if kind == "text" and types.is_integer_dtype(cells):  # long codes would lose digits as floats
        return _texts(cells)
    if cells.dtype == object:
        cells = cells.infer_objects()
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    if types.is_datetime64_any_dtype(cells):
        moments = pd.to_datetime(cells, utc=True).dt.tz_localize(None).to_numpy()
        stored = Reading((moments - np.datetime64(0, "s")) / np.timedelta64(1, "D"), "date")
    elif cells.dtype.kind == "m":
        note = f"Durations in {quote(name)} count as seconds."
        stored = Reading(_finite(cells.dt.total_seconds(), np.dtype(float)), note=note)
    elif types.is_any_real_numeric_dtype(cells):
        stored = Reading(_finite(cells, cells.dtype))
    else:
        return _texts(cells)
    if kind != "text":
        return stored
    values = pd.Series(stored.values)
    return _texts(values.map(spell_date, na_action="ignore") if stored.kind == "date" else values)


def _finite(cells: "pd.Series[Any] | pd.DataFrame", dtype: Any) -> Vector:
    """A line for each column. It may be the frame's own memory, so a dataset must copy it.
    Infinity is a gap."""
    is_numpy = isinstance(dtype, np.dtype)  # pandas would copy it to put in the gaps that it has
    numbers = cells.to_numpy(float) if is_numpy else cells.to_numpy(float, na_value=np.nan)
    values = np.ascontiguousarray(numbers.T)
    if np.count_nonzero(is_infinite := np.isinf(values)):
        values = np.where(is_infinite, np.nan, values)
    if dtype.kind == "f" and getattr(dtype, "itemsize", None) == 4:
        # Widened, a code or label such as −99.9 would be −99.90000153, and match nothing.
        stored = values.astype(np.float32)
        for decimals in (3, 2, 1):
            short = values.round(decimals)
            values = np.where(short.astype(np.float32) == stored, short, values)
    return values


def _text(value: object) -> str:
    if isinstance(value, _FRACTIONAL):
        return spell_stored(float(value))
    return str(value)


def _texts(cells: "pd.Series[Any]") -> Strings:
    if isinstance(cells.dtype, pd.StringDtype):
        texts = pa.table({"cells": cells})["cells"].cast(pa.string())
        return tidy(texts.fill_null("").combine_chunks())
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:  # cells such as lists
        codes, distinct = pd.factorize(cells.map(str, na_action="ignore"))
    texts = tidy(arrow.strings([*map(_text, distinct.tolist()), ""]))
    return texts.take(np.where(codes < 0, len(distinct), codes))


def _categories(name: str, cells: "pd.Series[Any]", options: ReadOptions) -> Reading:
    """The user has said what the labels are, so none is taken for a gap or a misspelling."""
    cells = cells.cat.remove_unused_categories()
    written = list(map(label_of, cells.cat.categories.tolist()))
    gaps = {"", *Context(name, options, None, {}).codes(options.missing)}
    labels = dict.fromkeys(label for label in written if label not in gaps)
    places = {label: float(place) for place, label in enumerate(labels)}
    values = np.array([*(places.get(label, np.nan) for label in written), np.nan])
    return Reading(values[cells.cat.codes.to_numpy()], "text", tuple(labels))
