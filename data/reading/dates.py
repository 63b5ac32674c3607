"""Dates and times in their common spellings, as days since 1970-01-01."""

import re
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Vector
from data.reading import arrow
from data.reading.arrow import Strings

Order = Literal["day-first", "month-first"]

_MONTH_NAMES = (  # English, German, French and Spanish; any beginning of three letters will do
    "january januar janvier enero",
    "february februar février febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_STEMS = "|".join(sorted({name[:3] for name in _MONTHS}))
_MONTH = rf"(?P<month>(?:{_STEMS})[a-zéû]*)\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:t|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?"
    r"(?:(?P<zone_sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_EITHER_ORDER = rf"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/]{_YEAR}{_TIME}"
_FORMS = (
    rf"(?P<year>\d{{4}})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?{_TIME}",
    _EITHER_ORDER,
    # With points the day always comes first. 1.2.10 is a version number.
    rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{{4}}){_TIME}",
    rf"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d){_TIME}",
    rf"{_WEEKDAY}{_DAY}[-/ ]?{_MONTH}[-/, ]*{_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_MONTH}[-/ ]{_DAY}[-/, ]+{_YEAR}{_TIME}",
    rf"(?P<year>\d{{4}})[-/ ]{_MONTH}(?:[-/ ]{_DAY})?",
    rf"{_MONTH}[-/ ](?P<year>\d{{4}})",
    r"(?P<year>[12]\d{3})[-/m](?P<month>0[1-9]|1[0-2])",
    r"(?P<month>0[1-9]|1[0-2])/(?P<year>[12]\d{3})",
    r"(?P<year>\d{4})[- ]?q(?P<quarter>[1-4])",
    r"q(?P<quarter>[1-4])[- ](?P<year>\d{4})",
)
DATE = "(?i:" + re.sub(r"\?P<\w+>", "?:", "|".join(_FORMS)) + ")"
ISO = r"\d{4}-\d\d-\d\d([T ][\d:.]+)?"
_MICROSECONDS_A_DAY = 86_400e6
_SPREADSHEET_DAY_OF_1970 = 25_569


def read_dates(texts: Strings, order: Order) -> Vector:
    """NaN where a text is no date. Times with a zone are taken to UTC."""
    days = np.full(len(texts), np.nan)
    unread = np.arange(len(texts))
    for form in _FORMS:
        found = arrow.matches(arrow.select(texts, unread), f"(?i:{form})")
        if found.any():
            days[unread[found]] = _read_form(arrow.select(texts, unread[found]), form, order)
            unread = unread[~found]
    return days


def has_order(texts: Strings) -> bool:
    """Whether any text is like 01/02/2024."""
    return bool(arrow.matches(texts, f"(?i:{_EITHER_ORDER})").any())


def read_iso_dates(cells: Strings) -> Vector:
    """The quick way. Raises ArrowInvalid unless every cell is ISO 8601 without a zone."""
    microseconds = cells.cast(pa.timestamp("us")).cast(pa.int64())
    return np.asarray(arrow.to_numpy(microseconds) / _MICROSECONDS_A_DAY)


def from_numbers(values: Vector) -> Vector:
    """Numbers that the user says are dates: 20240131, 2024, or a spreadsheet's 45322."""
    for low, high, form in ((1e7, 3e7, "{0}-{1:02}-{2:02}"), (1000, 3000, "{3}-01-01")):
        if ((values >= low) & (values < high) | np.isnan(values)).all():
            whole, places = np.unique(np.nan_to_num(values).astype(int), return_inverse=True)
            texts = (form.format(n // 10_000, n // 100 % 100, n % 100, n) for n in whole)
            return read_dates(arrow.strings(texts), "day-first")[places]
    return np.where((values > 0) & (values < 1e5), values - _SPREADSHEET_DAY_OF_1970, np.nan)


def _read_form(texts: Strings, form: str, order: Order) -> Vector:
    found = pc.extract_regex(pc.utf8_lower(texts), f"^{form}$")
    parts = {field.name: found.field(field.name) for field in found.type}

    def part(name: str, default: float = 0) -> Vector:
        if name not in parts:
            return np.full(len(texts), float(default))
        spellings, codes = arrow.distinct(parts[name])
        return np.array([_value(text, default) for text in spellings.to_pylist()])[codes]

    year, day = part("year"), part("day", 1)
    month: Vector = part("month", 1) + 3 * (part("quarter", 1) - 1)
    if form == _EITHER_ORDER and order == "month-first":
        month, day = day, month
    short_year = arrow.to_numpy(pc.binary_length(parts["year"])) == 2
    year = year + short_year * np.where(year < 69, 2000, 1900)  # as POSIX has it
    hour, minute, second, half = part("hour"), part("minute"), part("second"), part("half", -1)
    hour = np.where((half >= 0) & (hour <= 12), hour % 12 + half, hour)
    zone = part("zone_sign") * (60 * part("zone_hour") + part("zone_minute"))

    months = ((year - 1970) * 12 + month - 1).astype(int).astype("datetime64[M]")
    first, next_first = (m.astype("datetime64[D]").astype(float) for m in (months, months + 1))
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (day <= next_first - first)
    valid &= (hour <= 24) & (minute < 60) & (second < 61)
    minutes = (first + day - 1) * 1440 + hour * 60 + minute - zone
    return np.where(valid, (minutes * 60e6 + np.round(second * 1e6)) / _MICROSECONDS_A_DAY, np.nan)


_WORDS = {**_MONTHS, "am": 0, "pm": 12, "+": 1, "-": -1}


def _value(text: str, default: float) -> float:
    return float(text) if text[:1].isdigit() else float(_WORDS.get(text, 0) if text else default)
