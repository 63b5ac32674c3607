"""Turn a sheet's stored values into text, according to each number's format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from enum import IntEnum
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CellError

from core.numerics.arrays import Indices, Matrix, Vector
from data import arrow
from data.arrow import Strings
from data.reading.grid import STORED, Grid


class Format(IntEnum):
    PLAIN = 0
    PERCENT = 1
    DATE = 2
    TIME = 3


EPOCH_1900, EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)

# Built-in date formats depend on the viewer's country, so they all become ISO 8601 here.
BUILT_IN_CODES = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"},
    **dict.fromkeys((*range(14, 18), 22, *range(27, 37), *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((*range(18, 22), 32, 33, 45, 46, 47), "h:mm:ss"),
}


@cache
def format_of(code: str) -> Format:
    # Quoted, escaped or bracketed text is only decoration, except for [h], [m] and [s].
    code = re.sub(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^]]*\]|am/pm', "", code.lower()).split(";")[0]
    if "%" in code:
        return Format.PERCENT
    if re.search("[yd]|mmm", code):
        return Format.DATE
    return Format.TIME if re.search("[hs]", code) else Format.PLAIN


def moment_of(serial: float, epoch: datetime) -> datetime:
    """Excel's calendar has a 29 February 1900, so the days before it count from a day later."""
    if epoch == EPOCH_1900 and 0 < serial < 60:
        serial += 1
    return epoch + timedelta(milliseconds=round(serial * 86_400_000))


def spell(value: object, form: int, epoch: datetime) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | int):
        try:
            return _spell_as(value, form, epoch) if form else spell_stored(value)
        except (OverflowError, ValueError):
            return "#####"  # A spreadsheet shows an impossible date this way too.
    return value.value if isinstance(value, CellError) else str(value)


def spell_stored(value: float) -> str:
    """A number that was stored as one, so that its point is never taken for a separator."""
    text = repr(value).removesuffix(".0")
    if "e" in text:
        text = np.format_float_positional(value, trim="-")
    return text + STORED if "." in text else text


def spell_column(
    values: Sequence[object], numbers: Vector, formats: Indices, epoch: datetime
) -> Strings:
    """`spell` for each value. Arrow writes the ordinary numbers, which are nearly all."""
    # Between these sizes Arrow writes the shortest digits with no exponent, as `spell_stored` does.
    is_ordinary = (formats == Format.PLAIN) & (np.abs(numbers) > 1e-4) & (np.abs(numbers) < 1e9)
    digits = pa.array(np.where(is_ordinary, numbers, 0)).cast(pa.string())
    marks = pc.if_else(np.floor(numbers) < numbers, STORED, "")
    rows = np.flatnonzero(~is_ordinary).tolist()
    others = map(partial(spell, epoch=epoch), (values[row] for row in rows), formats[rows].tolist())
    texts = pc.binary_join_element_wise(digits, marks, "")
    return pc.replace_with_mask(texts, ~is_ordinary, arrow.strings(others))


def _spell_as(value: float, form: int, epoch: datetime) -> str:
    if form == Format.PERCENT:  # Decimal arithmetic keeps 0.07 from becoming 7.000…01.
        return spell_stored(float(Decimal(repr(value)).scaleb(2))) + "%"
    if form == Format.DATE:
        return str(moment_of(value, epoch)).removesuffix(" 00:00:00")
    minutes, rest = divmod(abs(round(value * 86_400_000)), 60_000)
    clock = f"{minutes // 60}:{minutes % 60:02}:{rest / 1000:06.3f}".removesuffix(".000")
    return f"-{clock}" if value < 0 else clock


@dataclass(kw_only=True)
class Sheet(Grid):
    numbers: Matrix  # by the sheet's own rows and columns; NaN where a cell stores no number
    formats: Indices  # each cell's Format, indexed in the same way
    styles: Indices  # likewise, each cell's place in `codes`
    codes: list[str]  # of the number formats
    epoch: datetime

    def body(self, column: int) -> Strings:
        """Give every cell the column's commonest format, so that all are on one scale."""
        numbers, formats = (part[self.lines - 1, column] for part in (self.numbers, self.formats))
        is_number = ~np.isnan(numbers) & arrow.filled(self.columns[column])
        usual = int(np.bincount(formats[is_number], minlength=1).argmax())
        odd = is_number & (formats != usual)
        if odd.any():  # Convert to or from a date or time only if the number lies near the rest.
            low, high = np.sort(numbers[is_number & ~odd])[[0, -1]]
            is_near = abs(numbers - (low + high) / 2) <= 2 * (high - low)
            odd &= is_near | (np.maximum(formats, usual) <= Format.PERCENT)
        respelt = arrow.strings(spell(value, usual, self.epoch) for value in numbers[odd].tolist())
        return pc.replace_with_mask(self.columns[column], odd, respelt)
