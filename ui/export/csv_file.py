"""Columns as a CSV file that a spreadsheet opens safely."""

import codecs
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from core.memory import BUDGET
from core.numerics.arrays import Mask
from data import arrow

Columns = Sequence[tuple[str, Any]]  # each a name with a list or an array

_BYTES_A_CELL = 48  # as a number, as text and as bytes
_IS_SAFE = np.array([byte == 0 or bytes([byte]).isalnum() for byte in range(256)])
_FORMULA = r"(?s)(?:[\t\r]|[\pZ\t-\r\x1c-\x1f\x85]*[-=+@]).*"
_HARMLESS = r" *(?:-+|[-+][$€£¥]?[0-9., \x{a0}]*[0-9](?:[eE][-+]?[0-9]+)?)[ \x{a0}]*[%$€£¥]? *"


def formulas(cells: pa.Array) -> Mask:
    """The cells that a spreadsheet would run."""
    # Most cells begin with a digit or a letter, and most of the others are negative numbers.
    is_suspect = ~_IS_SAFE[arrow.first_bytes(cells)]
    if _are_plain_numbers(suspects := cells.filter(is_suspect)):
        return np.zeros(len(cells), bool)
    is_suspect[is_suspect] = arrow.matches(suspects, _FORMULA) & ~arrow.matches(suspects, _HARMLESS)
    return is_suspect


def _as_text(cells: pa.Array) -> pa.Array:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    if not (is_formula := formulas(cells)).any():
        return cells
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)


def _are_plain_numbers(cells: pa.Array) -> bool:
    """A cast is far quicker than a pattern. It accepts -inf too, which a spreadsheet would run."""
    try:
        cells[:500].cast(pa.float64())  # Arrow is slow to fail
        return bool(np.isfinite(arrow.to_numpy(cells.cast(pa.float64()))).all())
    except pa.ArrowInvalid:
        return False


def csv_of(
    columns: Columns, separator: str = ",", decimal: str = ".", above: Sequence[pa.Array] = ()
) -> bytes:
    """`above` holds, for each column, any cells that stand above its name."""

    def spelt(values: Any) -> pa.Array:
        cells = pa.array(values, from_pandas=True)  # NaN is then an empty cell
        if pa.types.is_string(cells.type):
            return _as_text(cells)
        cells = cells.cast(pa.string())
        return cells if decimal == "." else pc.replace_substring(cells, ".", decimal)

    file = io.BytesIO()
    file.write(codecs.BOM_UTF8)  # tells Excel that the text is UTF-8
    with BUDGET.room_for(_BYTES_A_CELL * len(columns) * len(columns[0][1])):
        headings = spelt([name for name, _ in columns])
        names = [headings[place : place + 1] for place in range(len(columns))]
        body = arrow.in_parallel(spelt, (values for _, values in columns), len(columns[0][1]))
        for part in filter(None, (list(map(spelt, above)), names, body)):
            # Arrow quotes every text or none.
            signs = b'"\n\r' + separator.encode()
            style = "needed" if any(arrow.holds(cells, signs) for cells in part) else "none"
            options = pyarrow.csv.WriteOptions(
                include_header=False, delimiter=separator, quoting_style=style
            )
            pyarrow.csv.write_csv(pa.table(part, [""] * len(part)), file, options)
        return file.getvalue()
