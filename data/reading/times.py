"""Times of day and durations, as hours."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.numerics.arrays import Indices, Vector
from core.wording import figure, quote
from data import arrow
from data.arrow import Strings
from data.reading.reading import RARE, Context, Reading, kind_question
from data.table import Unit

_CLOCK = r"\d+:[0-5]\d(?::[0-6]\d)?(?:[.,]\d+)?"
_HALF = r" ?[ap]\.?m\b\.?"
TIME = rf"(?i:-?{_CLOCK}(?:{_HALF})?|\d\d?{_HALF})"
_PARTS = (
    r"^(?P<minus>-?)(?P<first>\d+)(?::(?P<second>\d\d(?:\.\d+)?))?(?::(?P<third>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]?)"
)
_SPAN = r"(?:d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?|ms)"
DURATION = (
    rf"(?i:-?(?:\d+(?:\.\d+)? ?{_SPAN},? ?)+(?:\+?{_CLOCK})?|P(?:\d+D)?T[\d.HMS]+"
    r"|\d+:\d\d:\d\d?(?:\.\d+)?)"
)
STOPWATCH = r"\d+:[0-5]\d:\d{1,3}"


def floats(digits: Strings) -> Vector:
    """An empty text gives 0."""
    return arrow.to_numpy(pc.utf8_lpad(digits, 1, "0").cast(pa.float64()))


def clock_seconds(texts: Strings) -> Vector:
    """Parse h:mm or h:mm:ss, with or without am and pm."""
    parts = arrow.parts(pc.replace_substring(pc.ascii_lower(texts), ",", "."), _PARTS)
    hours = floats(parts["first"])
    is_12_hour = arrow.filled(parts["half"]) & (hours <= 12)
    hours = np.where(is_12_hour, hours % 12 + 12 * arrow.among(parts["half"], ["p"]), hours)
    seconds = 3600 * hours + 60 * floats(parts["second"]) + floats(parts["third"])
    return np.where(arrow.filled(parts["minus"]), -seconds, seconds)


def read_clocks(texts: Strings, counts: Indices, context: Context) -> Reading:
    """3:45 is 3.75 in hours or in minutes, so the unit matters only if some cells are h:mm:ss."""
    is_time = arrow.matches(texts, TIME)
    hours = np.full(len(texts), np.nan)
    hours[is_time] = clock_seconds(texts.filter(is_time)) / 3600
    long, short = (is_time & arrow.matches(texts, p) for p in (".*:.*:.*", r"-?\d+:[\d.,]+"))
    is_mostly_short = counts[is_time & ~short].sum() <= RARE * counts[is_time].sum()
    if long.any() and short.any():
        typical, other = np.median(abs(hours[long])), np.median(abs(hours[short]))
        # 58:10 beside 1:02:45 is minutes, and 9:30 beside 9:45:10 is hours.
        if other > 8 * typical or 24 < hours[short].max() < 60:
            if is_mostly_short:
                return _with_note(texts, np.where(short, hours, 60 * hours), "minutes", context)
            hours[short] /= 60
    unit = "hours" if (is_time & ~short).any() else "hours (or minutes, if these are m:ss)"
    return _with_note(texts, hours, unit, context)


def read_durations(texts: Strings, counts: Indices, context: Context) -> Reading:
    """Read 1h 30m, PT1H30M, and the durations that Python and pandas print."""
    import pandas as pd  # here, so that other tables need not wait for it

    fits = arrow.matches(texts, DURATION)
    spelt = arrow.replace(pc.ascii_lower(texts), r"(hr|min|sec)s", r"\1")
    spelt = arrow.replace(spelt, r"(\d) ?d(\b|\d)", r"\1 days \2")
    spelt = pc.if_else(arrow.matches(texts, "P.*"), texts, spelt).filter(fits)
    hours = np.full(len(texts), np.nan)
    hours[fits] = pd.to_timedelta(spelt.to_pylist(), errors="coerce") / pd.Timedelta(hours=1)
    return _with_note(texts, hours, "hours", context)._replace(unit=Unit("hours", ("", "hour")))


def read_stopwatch(texts: Strings, counts: Indices, context: Context) -> Reading:
    """No clock shows 00:00:420, so the last part may be milliseconds."""
    parts = arrow.parts(texts, r"^(?P<m>\d+):(?P<s>\d\d):(?P<ms>\d{1,3})$")
    last = floats(parts["ms"])
    seconds = 60 * floats(parts["m"]) + floats(parts["s"]) + last / 1000
    hours = np.where(arrow.filled(parts["m"]) & (last.max() > 60), seconds / 3600, np.nan)
    finding = f"has {texts[int(last.argmax())]}, which is not hours:minutes:seconds"
    doubt = kind_question(context.name, finding, "It is minutes:seconds:milliseconds")
    reading = _with_note(texts, hours, "hours", context)
    return reading if context.kind else reading._replace(doubt=doubt)


def _with_note(texts: Strings, hours: Vector, unit: str, context: Context) -> Reading:
    first = int(np.argmax(hours > 0))
    example = f"{quote(texts[first].as_py())} is {figure(hours[first], 4)}"
    return Reading(hours, note=f"Times in {quote(context.name)} count as {unit}: {example}.")
