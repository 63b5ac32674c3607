"""Dates in their common spellings, as days since 1970-01-01.

Each date is reduced to its numeric fields. Their shape selects the format that pandas parses.
"""

import re
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from core.numerics.arrays import Indices, Mask, Vector
from core.settings.reading import DateOrder
from core.wording import quote
from data import arrow
from data.arrow import Strings
from data.reading import times
from data.reading.reading import RARE, Context, Reading
from data.table import Ambiguous, Answer, spell_date

if TYPE_CHECKING:  # The functions import it, so that a table with no such dates need not wait.
    import pandas as pd

_MONTH_NAMES = (  # Any prefix of three or more letters matches too.
    "january januar janvier enero gennaio janeiro",
    "february februar février febrero febbraio fevereiro",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
MONTHS = {
    name[:length]: str(number)
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_MONTH = f"(?:{'|'.join(sorted({name[:3] for name in MONTHS}))})[a-zéûç]*"
_FIELD, _GAP = r"\d{1,4}(?:st|nd|rd|th|er)?", r"(?:[-/,.' ]| de | of )*"
_DAY = "|".join(
    (
        r"\d{4}[-/.] ?\d\d?[-/.] ?\d\d?\.?|\d\d?[-/]\d\d?[-/]\d\d(?:\d\d)?",
        r"\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d",  # 1.2.10 is a version number
        r"[12]\d{3}[-/m]\d\d?|\d\d?[-/][12]\d{3}|\d{4}[年년] ?\d\d?[月월](?: ?\d\d?[日일])?",
        r"\d{4}[-/ ]?q[1-4]|q[1-4][-/ ]?\d{4}|\d{4}-?w\d\d",
        r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
        rf"(?:{_FIELD}{_GAP}{_MONTH}(?:{_GAP}{_FIELD})?|{_MONTH}{_GAP}{_FIELD}(?:{_GAP}{_FIELD})?)",
    )
)
_ZONE = r" ?(?:z|utc|gmt|[a-z]{1,3}t)? ?(?:[-+]\d\d?(?::?\d\d)?)?"
_COMPACT = r"([12]\d{3})(\d\d)(\d\d)[t_ ](\d\d):?(\d\d):?(\d\d)?"
DATE = (
    rf"(?i:(?:{_DAY})(?:(?:t|:|,? |,? at ){times.TIME}{_ZONE}(?: \d{{4}})?)?"
    rf"|{_COMPACT}(?:\.\d+)?{_ZONE})"
)
_STAMP = (
    rf"^(?P<day>{_DAY})(?:(?:t|:|,? |,? at )(?P<clock>{times.TIME}) ?(?:z|utc|gmt|[a-z]{{1,3}}t)? ?"
    r"(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?P<year> \d{4})?)?$"
)
# In a shape, Y is four digits, n is one or two, b is a month's name, q a quarter and w a week.
_FORMATS = {
    **{"Ynn": "%Y %m %d", "Ybn": "%Y %m %d", "nbY": "%d %m %Y", "bnY": "%m %d %Y"},
    **{"nbn": "%d %m %y", "bnn": "%m %d %y", "Ywn": "%G %V %u"},
    **dict.fromkeys(("Yn", "Yb", "Yq"), "%Y %m"),
    **dict.fromkeys(("nY", "bY", "qY"), "%m %Y"),
    **{"bn": "%m %y", "nb": "%y %m"},
}
_ORDERS: dict[DateOrder, dict[str, str]] = {
    "day-first": {"nnY": "%d %m %Y", "nnn": "%d %m %y"},
    "month-first": {"nnY": "%m %d %Y", "nnn": "%m %d %y"},
    "year-first": {"nnn": "%y %m %d"},
}
_CHOICES = {
    "day-first": "Day first: 31/12/2024",
    "month-first": "Month first: 12/31/2024",
    "year-first": "Year first: 24/12/31",
}
_DIGITS_ONLY = {6: "%Y%m", 8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_LATEST_MIDDLE_YEAR = 2035  # fixed, so that a file reads the same whenever it is opened
_MICROSECONDS_A_DAY = 86_400e6
SPREADSHEET_DAY_OF_1970 = 25_569


def read_plain(cells: Strings) -> Reading | None:
    """A fast path for `read`, used when every cell is empty or ISO 8601 without a time zone."""
    try:
        *_, moments = (arrow.cast(some, pa.timestamp("us")) for some in arrow.beginnings(cells))
        return Reading(_days(moments), "date")
    except pa.ArrowInvalid:
        return None


def read(texts: Strings, counts: Indices, context: Context) -> Reading:
    """Times with a zone offset are converted to UTC."""
    spelt = arrow.replace(pc.utf8_lower(texts), f"^{_COMPACT}", r"\1-\2-\3 \4:\5:\6")
    parts = arrow.parts(arrow.replace(spelt, r":(\D|$)", r"\1"), _STAMP)
    written, day_of = arrow.distinct(pc.binary_join_element_wise(parts["day"], parts["year"], ""))
    reading = _read_days(written.to_pylist(), context)
    clocks, clock_of = arrow.distinct(parts["clock"])
    seconds = times.clock_seconds(clocks)[clock_of]
    offset = 3600 * times.floats(parts["hours"]) + 60 * times.floats(parts["minutes"])
    offset[arrow.among(parts["sign"], ["-"])] *= -1
    microseconds = reading.values[day_of] * _MICROSECONDS_A_DAY + np.round((seconds - offset) * 1e6)
    days = np.where(seconds <= 86_400, microseconds / _MICROSECONDS_A_DAY, np.nan)
    return reading._replace(values=days)


def may_be(values: Vector, context: Context) -> bool:
    """A date that is written as a number has six digits or more, unless the user says it is one."""
    return context.kind == "date" or not values[0] < 100_000


def from_numbers(values: Vector, is_chosen: bool) -> Vector | None:
    """Read 20240131 or 202401 as a date. If the user chose dates, read 2024 and 45322 too."""
    first, last = np.fmin.reduce(values), np.fmax.reduce(values)
    digits = len(str(int(first))) if 0 < first < 1e15 else 0
    form = "%Y" if is_chosen and digits == 4 and first < 3000 else _DIGITS_ONLY.get(digits)
    year = 10.0 ** (digits - 4)
    if form and (is_chosen or (first >= 1900 * year and last < 2100 * year)):
        import pandas as pd

        places, whole = pd.factorize(values)
        days = _days(pd.to_datetime([f"{n:.15g}" for n in whole], format=form, errors="coerce"))
        # A short run such as 200101 to 200109 could just be serial numbers.
        are_months = np.ptp(days) > 330 and len(days) > 5
        if is_chosen or are_months or (digits > 6 and np.isnan(days).mean() < RARE / 2):
            return np.append(days, np.nan)[places]
    if is_chosen:
        return np.where((values > 0) & (values < 1e5), values - SPREADSHEET_DAY_OF_1970, np.nan)
    return None


def end_in_years(values: Vector) -> bool:
    """Whether every number ends in a year, like 31012024 or, without its leading zero, 1022024."""
    if not 1_010_000 < np.fmin.reduce(values) < np.fmax.reduce(values) < 32_000_000:
        return False
    years = values[~np.isnan(values)] % 10_000
    return bool(((years > 1900) & (years < 2100)).all())


def _days(moments: ArrayLike) -> Vector:
    since = np.asarray(moments, "datetime64[us]") - np.datetime64(0, "us")
    return np.asarray(since / np.timedelta64(1, "D"))


def _fields(text: str) -> tuple[str, str]:
    """A date's shape and its fields: `3 may 2024` gives ("nbY", "3 5 2024")."""
    shape, fields = "", []
    for token in re.findall(r"q[1-4]|\d+|[^\W\d]+", text):
        if token[0] == "q":
            shape, token = shape + "q", str(3 * int(token[1:] or 0) - 2)
        elif token in MONTHS:
            shape, token = shape + "b", MONTHS[token]
        elif token.isdigit():
            shape += "Y" if len(token) == 4 else "n"
        else:
            if token == "w":
                shape += "w"
            continue
        fields.append(token)
    if "w" in shape:
        fields.append("1")  # A week is read as its Monday.
    return shape, " ".join(fields)


def _read_days(texts: list[str], context: Context) -> Reading:
    shapes, fields = map(np.array, zip(*map(_fields, texts), strict=True))
    if not context.kind and _only_look_like_dates(shapes, fields):
        return Reading(np.full(len(texts), np.nan), "date")
    is_open = np.isin(shapes, ["nnn", "nnY"])
    dotted = all("." in text for text in np.array(texts)[is_open])
    readings = _fitting_orders(shapes, fields, dotted, context.options.date_order)
    fitting = list(readings)
    order, doubt, elsewhere = fitting[0], None, context.elsewhere.get("date_order")
    differs = np.any([abs(readings[other] - readings[order]) > 0 for other in fitting], axis=0)
    if elsewhere in fitting:
        order = elsewhere
    elif differs.any():
        doubt = Ambiguous(
            f"In column {quote(context.name)}, {texts[int(differs.argmax())]} could have the "
            f"{' or the '.join(o.removesuffix('-first') for o in fitting)} first. "
            "Say which comes first.",
            {_CHOICES[other]: Answer("date_order", other) for other in fitting},
        )
    days, note = readings[order], None
    short = np.isin(shapes, ["nnn", "nbn", "bnn", "bn", "nb"]) & ~np.isnan(days)
    if short.any():
        first, last = (spell_date(day)[:4] for day in (days[short].min(), days[short].max()))
        note = f"Two-digit years in {quote(context.name)} are read as {first} to {last}."
        if int(last) - int(first) >= 98 and not context.kind:
            doubt = Ambiguous(
                f"Column {quote(context.name)} has two-digit years that span a century or more. "
                "Write them in full.",
                {f"Read them as {first} to {last}": Answer("kinds", (context.name, "date"))},
            )
    is_settled = not dotted and (len(fitting) == 1 or elsewhere in fitting)
    found = {"date_order": order} if is_settled else {}
    return Reading(days, "date", doubt=doubt, note=note, found=found, is_guess=len(fitting) > 1)


def _fitting_orders(
    shapes: Vector, fields: Vector, dotted: bool, chosen: DateOrder | None
) -> dict[DateOrder, Vector]:
    """The orders that parse the most dates. Dates with dots never have the month first."""
    orders = [order for order in _ORDERS if order != "month-first" or not dotted]
    if "nnn" not in shapes:
        orders.remove("year-first")
    orders = [chosen] if chosen in orders else orders
    readings = {order: _parse(shapes, fields, order) for order in orders}
    fewest = min(np.isnan(days).sum() for days in readings.values())
    readings = {order: days for order, days in readings.items() if np.isnan(days).sum() == fewest}
    # Year-first parses most two-digit years, so keep it only if it brings the dates much closer.
    usual = next(iter(readings.values()))
    if len(readings) > 1 and not 5 * _span(readings.get("year-first", usual)) < _span(usual):
        readings.pop("year-first", None)
    return readings


def _span(days: Vector) -> float:
    return float(np.fmax.reduce(days) - np.fmin.reduce(days))


def _only_look_like_dates(shapes: Vector, fields: Vector) -> bool:
    """Whether these are seasons (2009-10, 2010-11) or days without a year (Jan-19, Jan-20)."""
    pairs = [text.split() for text in fields[shapes == "Yn"]]
    if len(pairs) > 1 and all((int(year) + 1) % 100 == int(end) for year, end in pairs):
        return True
    pairs = [text.split() for text in fields[shapes == "bn"]]
    pairs += [text.split()[::-1] for text in fields[shapes == "nb"]]
    if not pairs or not all(1 <= int(number) <= 31 for _, number in pairs):
        return False
    months, numbers = np.array(pairs, int).T
    is_denser_as_days = np.ptp(31 * months + numbers) < np.ptp(12 * numbers + months)
    return bool(is_denser_as_days) or any(len(number) == 1 for _, number in pairs)


def _parse(shapes: Vector, fields: Vector, order: DateOrder) -> Vector:
    import pandas as pd

    moments = np.full(len(fields), np.datetime64("NaT", "us"))
    short: Mask = np.zeros(len(fields), bool)
    for shape, form in (_FORMATS | _ORDERS[order]).items():
        if (rows := shapes == shape).any():
            moments[rows] = pd.to_datetime(fields[rows], format=form, errors="coerce")
            short |= rows & ("%y" in form)
    if (short := short & ~np.isnat(moments)).any():
        moments[short] = _with_centuries(pd.DatetimeIndex(moments[short]))
    return _days(moments)


def _with_centuries(moments: "pd.DatetimeIndex") -> "pd.Series":
    """Choose centuries for two-digit years. The series starts after the widest gap between them."""
    import pandas as pd

    years = np.unique(moments.year % 100)
    first = years[np.diff(years, prepend=years[-1] - 100).argmax()]
    wanted = 2000 + first + (moments.year - first) % 100
    if (wanted.min() + wanted.max()) / 2 > _LATEST_MIDDLE_YEAR:
        wanted -= 100
    fields = pd.DataFrame({"year": wanted, "month": moments.month, "day": moments.day})
    return pd.to_datetime(fields, errors="coerce")
