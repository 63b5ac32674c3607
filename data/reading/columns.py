"""Convert columns of text to numbers, dates or labels, judging each column as a whole."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.numerics.arrays import Indices, Mask, significant
from core.settings.reading import Kind, ReadOptions
from core.wording import quote, quoted
from data import arrow
from data.arrow import Strings
from data.reading import dates, labels, numbers, times, totals, units
from data.reading.grid import UNSAVED, as_written
from data.reading.labels import BAND, FEW, NAME
from data.reading.reading import RARE, Context, Reading, declared_numbers, kind_question
from data.reading.spellings import MISSING, MISSING_VALUE, NO_VALUE
from data.table import Ambiguous, Answer, Unit, spell_date, spell_number

_FIRST_DAY_OF_9999 = 2_932_532  # Databases write 9999-12-31 for "not yet".
# The readers are tried in this order. Each has a kind and a pattern for the texts it may accept.
_READERS: tuple[tuple[Kind, str, Callable[[Strings, Indices, Context], Reading]], ...] = (
    ("number", times.TIME, times.read_clocks),
    ("number", times.STOPWATCH, times.read_stopwatch),
    ("date", dates.DATE, dates.read),
    ("number", rf"\D{{0,12}}\d[\d.,'’ ]*(?:[eEdD][-+]?\d+)?{units.AFTER}", numbers.read),
    ("number", times.DURATION, times.read_durations),
)


def read_columns(
    columns: Mapping[str, Strings | Reading],
    separator: str | None,
    options: ReadOptions,
    known: Mapping[str, Unit],
    unneeded: Collection[str] = (),
) -> dict[str, Reading]:
    """A column that does not show its decimal mark or date order follows those that do.

    One that is stored as numbers or dates can be given as a `Reading` of them. A long column of
    numbers that is `unneeded` may come back as gaps.
    """
    rows = max(
        (len(cells) for cells in columns.values() if not isinstance(cells, Reading)), default=0
    )

    def context(name: str, elsewhere: Mapping[str, Any]) -> Context:
        return Context(name, options, separator, elsewhere, known.get(name.casefold()))

    def read(names: list[str], elsewhere: Mapping[str, Any]) -> dict[str, Reading]:
        contexts = (context(name, elsewhere) for name in names)
        readings = arrow.in_parallel(lambda c: _read_column(columns[c.name], c), contexts, rows)
        return dict(zip(names, readings, strict=True))

    unread = {}
    for name, cells in columns.items():
        if name in unneeded and (gaps := _without_values(cells, context(name, {}))):
            unread[name] = gaps
    # Totals are found by the first columns of numbers, whichever are fitted.
    unread = dict(list(unread.items())[totals.COLUMNS_CHECKED :])
    found = unread | read([name for name in columns if name not in unread], {})
    readings = {name: found[name] for name in columns}
    shown = consensus([reading for reading in readings.values() if not reading.is_guess])
    undecided = [
        name
        for name, reading in readings.items()
        if reading.is_guess and not (reading.found and reading.found.items() <= shown.items())
    ]
    return readings | read(undecided, shown) if shown else readings


def consensus(readings: list[Reading]) -> dict[str, Any]:
    """The decimal mark and date order that the columns found, where they agree."""
    found = {item for reading in readings for item in reading.found.items()}
    options = [option for option, _ in found]
    return {option: value for option, value in found if options.count(option) == 1}


def _without_values(cells: Strings | Reading, context: Context) -> Reading | None:
    """A long column of bare numbers as gaps, if a sample shows all that it says of the file."""
    if isinstance(cells, Reading) or len(cells) < labels.MANY:
        return None
    text = arrow.bytes_of(cells)
    if text.min(initial=ord("0")) < ord("+") or text.max(initial=0) > ord("9"):
        return None
    sample = _read_column(cells.take(labels.sample_of(len(cells))), context)
    may_show_a_mark = not sample.found and arrow.holds(cells, b".,")
    if sample.kind != "number" or sample.note or sample.is_guess or may_show_a_mark:
        return None
    return sample._replace(values=np.broadcast_to(np.nan, len(cells)), unreadable={}, doubt=None)


def _read_column(cells: Strings | Reading, context: Context) -> Reading:
    if isinstance(cells, Reading):
        return _interpreted(cells, context)
    reading = _read_plain(cells, context) or _read_any(cells, context)
    if context.separator is None and not context.kind and arrow.among(cells, [UNSAVED]).any():
        message = (
            f"Column {quote(context.name)} has formulas with no saved value. Open the file in "
            "Excel or LibreOffice and save it, or say that those cells are gaps."
        )
        gaps = {"They are gaps": Answer("kinds", (context.name, reading.kind))}
        return reading._replace(doubt=Ambiguous(message, gaps))
    return _interpreted(reading, context)


def _interpreted(reading: Reading, context: Context) -> Reading:
    """Some values stand for a gap, and some numbers for dates."""
    if reading.kind == "date":
        return _with_gaps(reading, reading.values >= _FIRST_DAY_OF_9999, spell_date)
    if reading.kind != "number":
        return reading
    # Codes are compared by value, so that −999 also covers −999.0.
    if codes := declared_numbers(context.options.missing, context.name):
        reading = _with_gaps(reading, np.isin(reading.values, codes), spell_number)
    if context.kind != "number" and not reading.note and dates.may_be(reading.values, context):
        days = dates.from_numbers(reading.values, context.kind == "date")
        if days is not None:
            return reading._replace(values=days, kind="date")
        if not reading.unreadable and dates.end_in_years(reading.values):
            cells = pa.array(reading.values, from_pandas=True).cast(pa.string()).fill_null("")
            slashed = arrow.replace(cells, r"^(\d\d?)(\d\d)(\d{4})$", r"\1/\2/\3")
            if (found := _read_any(slashed, context)).kind == "date" and not found.unreadable:
                return found
    return reading


def _with_gaps(reading: Reading, rows: Mask, spell: Callable[[float], str]) -> Reading:
    if not rows.any():
        return reading
    gaps = {int(row): spell(reading.values[row]) for row in np.flatnonzero(rows)}
    values = np.where(rows, np.nan, reading.values)
    return reading._replace(values=values, unreadable={**reading.unreadable, **gaps})


def _read_plain(cells: Strings, context: Context) -> Reading | None:
    if context.kind == "text" or not len(arrow.bytes_of(cells)):
        return None
    if reading := numbers.read_plain(cells, context):
        return reading
    gaps = arrow.among(cells, MISSING)
    if gaps.all():
        return None
    if (gaps & arrow.filled(cells)).any():
        cells = pc.if_else(gaps, "", cells)
        reading = numbers.read_plain(cells, context)
    if reading or context.kind == "number" or context.options.missing:
        return reading
    return dates.read_plain(cells)


def _read_any(cells: Strings, context: Context) -> Reading:
    # Finding the few repeats among a million prices or names takes longer than reading them all.
    is_varied = context.kind != "text" and arrow.mostly_differ(cells)
    texts, places = (cells, np.arange(len(cells))) if is_varied else arrow.distinct(cells)
    if context.kind == "text" or (not context.kind and _are_plainly_text(cells, texts)):
        return labels.read(texts, places, context)
    counts = np.bincount(places, minlength=len(texts))
    shapes, shape_of = numbers.shapes_of(texts)

    def look_like(pattern: str) -> Mask:
        return arrow.matches(shapes, pattern)[shape_of]

    is_blank = arrow.among(pc.ascii_lower(shapes), MISSING_VALUE)[shape_of]
    is_declared = arrow.among(texts, context.codes(context.options.missing))
    is_gap = is_blank | is_declared | look_like(NO_VALUE)
    has_digits = look_like(r"\D*\d.*") & ~is_gap

    reading = Reading(np.full(len(texts), np.nan), context.kind or "number")
    may_be_names = not context.kind and len(texts) <= FEW and has_digits.any()
    if may_be_names and arrow.matches(texts, NAME)[has_digits].all():
        has_digits[:] = False
    needed = 0 if context.kind else counts[has_digits].sum() / 2
    for kind, pattern, read in _READERS if has_digits.any() else ():
        if kind == "date" and context.kind == "number":
            continue
        if counts[has_digits & look_like(pattern)].sum() > needed:
            found = read(pc.if_else(is_gap, "", texts), counts, context)
            if _cells_read(reading, counts) >= (1 - RARE) * counts[has_digits].sum():
                reading = _fill_in(reading, found)
            elif _cells_read(found, counts) > max(needed, _cells_read(reading, counts)):
                reading = found
            if not np.isnan(reading.values[has_digits]).any():
                break

    unread = np.isnan(reading.values) & ~is_gap
    if is_varied and unread.any() and _cells_read(reading, counts):  # What follows counts texts.
        texts, places = arrow.distinct(cells)
        counts, a_row = np.bincount(places), np.empty(len(texts), int)
        a_row[places] = np.arange(len(places))
        reading = reading._replace(values=reading.values[a_row])
        unread, has_digits, is_blank = unread[a_row], has_digits[a_row], is_blank[a_row]
    if not context.kind and _are_labels(texts, counts, reading, unread, has_digits):
        return labels.read(texts, places, context)
    if not context.kind and _too_many_unread(texts, counts, reading, unread, has_digits):
        examples = texts.take(np.r_[np.nanargmax(reading.values), np.flatnonzero(unread)[:3]])
        shown = quoted(map(as_written, examples.to_pylist()))
        finding = f"has cells that do not go together ({shown})"
        lost = f"Leave out the other {counts[unread].sum():,} rows"
        reading = reading._replace(doubt=kind_question(context.name, finding, lost, reading.kind))
    reported = np.isnan(reading.values) & ~is_blank
    rows = np.flatnonzero(reported[places])
    written = map(as_written, cells.take(rows).to_pylist())
    unreadable = dict(zip(rows.tolist(), written, strict=True))
    return reading._replace(values=reading.values[places], unreadable=unreadable)


def _are_plainly_text(cells: Strings, texts: Strings) -> bool:
    """Whether no reader need try them: they are words with no digit, or so many differ and so few
    look like values that they are free text."""
    if not arrow.holds(texts, b"0123456789"):
        return not _are_usual_gaps(texts).all()
    if len(texts) < max(labels.MANY, len(cells) / 2):
        return False
    sample = texts.take(labels.sample_of(len(texts)))
    patterns = NO_VALUE, *(pattern for _, pattern, _ in _READERS)
    return bool(arrow.matches(sample, "|".join(f"(?:{own})" for own in patterns)).mean() < RARE / 2)


def _are_usual_gaps(texts: Strings) -> Mask:
    """Spellings of "missing", and a spreadsheet's errors."""
    return np.asarray(arrow.among(texts, MISSING) | (arrow.first_bytes(texts) == ord("#")))


@np.errstate(all="ignore")
def _fill_in(usual: Reading, other: Reading) -> Reading:
    """Add the few cells that only the other reader could read, such as 1h 5m among 45m and 50m."""
    ratios = usual.values / other.values
    ratios = ratios[np.isfinite(ratios)]
    if not len(ratios) or not np.allclose(ratios, ratios[0], atol=0):
        return usual
    converted = significant(other.values * ratios[0], 12)
    return usual._replace(values=np.where(np.isnan(usual.values), converted, usual.values))


def _cells_read(reading: Reading, counts: Indices) -> int:
    return int(counts[~np.isnan(reading.values)].sum())


def _are_levels(reading: Reading) -> bool:
    """Whether the values are a few whole numbers, which could also be labels."""
    values = reading.values[~np.isnan(reading.values)]
    return reading.kind == "number" and len(values) <= FEW and not (values % 1).any()


def _are_labels(
    texts: Strings, counts: Indices, reading: Reading, unread: Mask, has_digits: Mask
) -> bool:
    read, words = ~np.isnan(reading.values), unread & ~has_digits
    if not read.any():  # They are labels unless all are gaps. "None" counts as a label here.
        return bool((unread | ~_are_usual_gaps(texts)).any())
    share = counts[words].sum() / counts[read].sum()
    if (share >= 1 and words.sum() >= read.sum()) or (share > 4 and words.sum() > 1):
        return True
    if reading.unit.shown:
        worded = pc.if_else(read, reading.unit.shown, texts).filter(read | unread)
        if labels.are_worded(worded, counts[read | unread]):
            return True
    if not _are_levels(reading):
        return False
    # A column such as 0, 1, 2, 3+ holds labels.
    is_band = arrow.matches(texts, BAND)
    return bool((unread & is_band).any() and is_band[unread & has_digits].all())


def _too_many_unread(
    texts: Strings, counts: Indices, reading: Reading, unread: Mask, has_digits: Mask
) -> bool:
    """Whether too many cells are unread to be explained as typos or missing answers.

    This counts shares and distinct texts, not cells, so the table's length does not matter.
    """
    if not unread.any():
        return False
    odd = unread & has_digits
    total = _cells_read(reading, counts) + counts[unread].sum()
    # "Placebo" among a few doses is another level. So is a rare "Studio" among "2 bed" and "3 bed".
    is_common = counts[unread].sum() > (RARE if (unread & ~odd).any() else 0.25) * total
    recurs = reading.unit.shown.isalpha() and (counts[unread & ~odd] > 1).any()
    if _are_levels(reading) and (is_common or recurs):
        return True
    share = counts[odd].sum() / total
    other_amounts = counts[odd & arrow.matches(texts, numbers.MEASURE)].sum() / total
    return bool(
        share > 0.25 or other_amounts > 0.05 or (odd.sum() > 2 and counts[odd].sum() > total / 50)
    )
