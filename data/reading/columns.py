"""A column of text to numbers, dates or labels."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Indices, Vector
from data.reading import arrow, dates, numbers
from data.reading.arrow import Mask, Strings
from data.reading.dates import Order
from data.reading.grid import as_written
from data.reading.numbers import Decimal
from data.reading.separator import BLANKS, ONE_COLUMN
from data.reading.spellings import FAILED, MISSING, MISSING_VALUE
from data.table import Ambiguous, Column, Kind, ReadOptions

_SAMPLE_CELLS = 400
_SAMPLE_COLUMNS = 100
_UNREADABLE_SHOWN = 10
_ANSWERS = ("yes", "no", "y", "n", "true", "false", "male", "female", "m", "f")
_MOST_CATEGORIES = 1000
_DECIMALS: tuple[Decimal, ...] = (".", ",")
_ORDERS: tuple[Order, ...] = ("day-first", "month-first")


@dataclass(frozen=True)
class Conventions:
    """What a column falls back on when its own cells do not tell."""

    chosen: ReadOptions
    separator: str | None
    decimal: Decimal | None  # as the other columns show
    date_order: Order | None

    @property
    def assumed_decimal(self) -> Decimal | None:
        """The mark by which to read 1.234. Where commas or blanks part cells, it is a point."""
        usual: Decimal | None = "." if self.separator in (",", BLANKS, ONE_COLUMN) else None
        return self.chosen.decimal or self.decimal or usual


@dataclass(frozen=True)
class Reading:
    column: Column
    decimal: Decimal | None = None  # set if it mattered and is not in doubt
    date_order: Order | None = None
    note: str | None = None


def find_conventions(
    columns: Sequence[Strings], separator: str | None, chosen: ReadOptions
) -> Conventions:
    samples = [_sample(cells, _SAMPLE_CELLS) for cells in columns[:_SAMPLE_COLUMNS]]
    numeric = [s for s in samples if arrow.matches(s, numbers.NUMBER + "|").mean() > 0.5]
    texts = pa.concat_arrays([arrow.strings([]), *numeric])
    digits = arrow.replace(texts, r"^[^0-9.,]+|[^0-9]+$", "")
    ones = np.ones(len(digits), int)
    shown = _decimals_shown(numbers.take_apart(digits, ones), ones)
    decimal = next((mark for mark in shown if shown[mark] > 0.9 * sum(shown.values())), None)
    texts = pa.concat_arrays(samples)
    order = _order_shown(texts) if dates.has_order(texts) else None
    return Conventions(chosen, separator, decimal, order)


def read_column(name: str, cells: Strings, kind: Kind | None, conventions: Conventions) -> Reading:
    """`kind` None leaves the matter to the cells."""
    sample = _sample(cells, _SAMPLE_CELLS)
    sample = arrow.select(sample, ~_is_missing_value(sample))
    with suppress(pa.ArrowInvalid):  # a cell outside the sample was not plain
        if quick := _read_plain(name, cells, sample, kind, conventions):
            return quick

    texts, codes = arrow.distinct(cells)
    if kind == "date" and arrow.matches(sample, numbers.NUMBER).all():
        values = read_column(name, cells, "number", conventions).column.values
        return Reading(Column(name, "date", dates.from_numbers(values)))
    readers: dict[Kind, tuple[str, Callable[..., Reading]]] = {
        "number": (numbers.NUMBER, _read_numbers),
        "date": (dates.DATE, _read_dates),
    }
    for candidate, (pattern, read) in readers.items():
        likely = len(sample) < 20 or arrow.matches(sample, f"{pattern}|{FAILED}").mean() > 0.3
        if kind == candidate or (kind is None and likely):
            counts = np.bincount(codes, minlength=len(texts))
            reading = read(name, texts, counts, conventions)
            values = reading.column.values
            bad = np.isnan(values) & ~_is_missing_value(texts)
            if kind or _is_mostly_read(texts, counts, values, bad):
                rows = np.flatnonzero(bad[codes])[:_UNREADABLE_SHOWN]
                unreadable = {int(row): as_written(cells[row].as_py()) for row in rows}
                column = replace(reading.column, values=values[codes], unreadable=unreadable)
                return replace(reading, column=column)
    return _read_labels(name, texts, codes)


def _sample(cells: Strings, size: int) -> Strings:
    if len(cells) <= size:
        return cells
    return arrow.select(cells, np.linspace(0, len(cells) - 1, size).astype(int))


def _is_missing_value(texts: Strings) -> Mask:
    return arrow.among(pc.ascii_lower(texts), MISSING_VALUE)


def _read_plain(
    name: str, cells: Strings, sample: Strings, kind: Kind | None, conventions: Conventions
) -> Reading | None:
    """The quick way, for a column of nothing but bare numbers or ISO dates, and gaps."""
    if not len(sample):
        return None
    if kind in (None, "date") and arrow.matches(sample, dates.ISO).all():
        return Reading(Column(name, "date", _convert(cells, dates.read_iso_dates)))
    mark = conventions.assumed_decimal or "."
    if kind not in (None, "number") or not arrow.matches(sample, numbers.PLAIN[mark]).all():
        return None
    if conventions.assumed_decimal != "." and arrow.matches(cells, r".*\.[0-9]+").any():
        return None
    values = _convert(cells, lambda present: numbers.read_plain(present, mark))
    marked = arrow.matches(sample, r".*[.,][0-9]+").any()
    reading = Reading(Column(name, "number", values), decimal=mark if marked else None)
    return None if np.isinf(values).any() else reading


def _convert(cells: Strings, convert: Callable[[Strings], Vector]) -> Vector:
    present = ~arrow.among(cells, MISSING)
    values = np.full(len(cells), np.nan)
    values[present] = convert(arrow.select(cells, present))
    return values


def _is_mostly_read(texts: Strings, counts: Indices, values: Vector, bad: Mask) -> bool:
    read = ~np.isnan(values)
    other = bad & ~arrow.matches(texts, FAILED)
    good, wrong = counts[read].sum(), counts[other].sum()
    if not good:  # nothing but gaps, unless it is one word such as "None" throughout
        return not wrong and bool((bad | arrow.among(texts, MISSING)).all())
    if read.sum() <= 6 and (other & (counts >= 5) & arrow.matches(texts, r".*\d.*")).any():
        return False  # 0, 1, 2, 3+ are categories
    return bool(good >= 4 * wrong or good > wrong <= 2)


def _decimals_shown(numerals: numbers.Numerals, counts: Indices) -> dict[Decimal, int]:
    return {mark: int(counts[numerals.only(mark)].sum()) for mark in _DECIMALS}


def _read_numbers(name: str, texts: Strings, counts: Indices, conventions: Conventions) -> Reading:
    numerals = numbers.take_apart(texts, counts)
    shown = _decimals_shown(numerals, counts)
    either_way = numerals.either_way()
    decimal, doubt = conventions.chosen.decimal, None
    if decimal is None and any(shown.values()):
        decimal = "," if shown[","] > shown["."] else "."
    elif decimal is None and either_way.any():
        example = texts[int(either_way.argmax())].as_py()
        decimal = conventions.decimal if "," in example else conventions.assumed_decimal
        if decimal is None and re.fullmatch(r"(US)?\$|[£¥₹]|USD|GBP", numerals.unit):
            decimal = "."
        if decimal is None and arrow.matches(numerals.digits, "[1-9][0-9][0-9]").any():
            decimal = "." if "," in example else ","  # beside 987, 1,234 is the next thousand
        if decimal is None:
            doubt = Ambiguous(
                f"In column '{name}', {example} could have a decimal mark or a thousands mark. "
                "Say which character is the decimal mark.",
                "decimal",
                {"Point: 1,234.5": ".", "Comma: 1.234,5": ","},
            )
    note = f"Column '{name}' is read without its '{numerals.unit}'." if numerals.unit else None
    column = Column(name, "number", numerals.read(decimal or "."), doubt=doubt)
    return Reading(column, decimal=decimal, note=note)


def _order_shown(texts: Strings) -> Order | None:
    unread = [np.isnan(dates.read_dates(texts, order)).sum() for order in _ORDERS]
    return None if unread[0] == unread[1] else _ORDERS[int(np.argmin(unread))]


def _read_dates(name: str, texts: Strings, counts: Indices, conventions: Conventions) -> Reading:
    if not dates.has_order(texts):
        return Reading(Column(name, "date", dates.read_dates(texts, "day-first")))
    order = conventions.chosen.date_order or _order_shown(texts) or conventions.date_order
    days, doubt = dates.read_dates(texts, order or "day-first"), None
    if order is None:
        differs = abs(days - dates.read_dates(texts, "month-first")) > 0
        if differs.any():
            doubt = Ambiguous(
                f"In column '{name}', {texts[int(differs.argmax())].as_py()} could have the day "
                "or the month first. Say which comes first.",
                "date_order",
                {"Day first: 31/12/2024": "day-first", "Month first: 12/31/2024": "month-first"},
            )
    return Reading(Column(name, "date", days, doubt=doubt), date_order=order)


def _read_labels(name: str, texts: Strings, codes: Indices) -> Reading:
    stored = arrow.to_numpy(pc.ends_with(texts, numbers.STORED))
    if stored.any() or not arrow.to_numpy(pc.string_is_ascii(texts)).all():
        texts, merged = arrow.distinct(arrow.strings(map(as_written, texts.to_pylist())))
        codes = merged[codes]
    is_label, note = ~arrow.among(texts, MISSING), None
    codes, is_label = _one_spelling_of_each_answer(texts, codes, is_label)
    if (is_na := arrow.among(texts, ["NA"])).any() and _are_codes(arrow.select(texts, is_label)):
        is_label |= is_na
        note = f"In column '{name}', NA is read as a code like the others, not as a gap."
    if arrow.among(texts, ["+"]).any():
        is_label |= arrow.among(texts, ["-"])

    order = arrow.to_numpy(pc.array_sort_indices(texts))
    order = order[is_label[order]]
    labels = tuple(arrow.select(texts, order).to_pylist())
    positions = np.full(len(texts), np.nan)
    positions[order] = np.arange(len(order))
    if pair := _lookalikes(labels):
        note = f"In column '{name}', {pair[0]!r} and {pair[1]!r} are kept as different labels."
    return Reading(Column(name, "text", positions[codes], labels), note=note)


def _one_spelling_of_each_answer(
    texts: Strings, codes: Indices, is_label: Mask
) -> tuple[Indices, Mask]:
    """Yes and yes are one answer. Other labels may differ by case alone, as genotypes do."""
    if (
        len(texts) > _MOST_CATEGORIES
        or not arrow.among(pc.ascii_lower(texts), _ANSWERS)[is_label].all()
    ):
        return codes, is_label
    words = pc.ascii_lower(texts).to_pylist()
    first = np.array([words.index(word) for word in words], dtype=int)
    return first[codes], is_label & (first == np.arange(len(words)))


def _lookalikes(labels: Sequence[str]) -> tuple[str, str] | None:
    """Two categories that differ only in case, width or a full stop."""
    seen: dict[str, str] = {}
    for label in labels if len(labels) <= _MOST_CATEGORIES else ():
        key = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if seen.setdefault(key, label) != label:
            return seen[key], label
    return None


def _are_codes(labels: Strings) -> bool:
    """Like DE, FR and US, or EU and APAC, among which NA is Namibia or North America."""
    countries = len(labels) > 1 and arrow.matches(labels, "[A-Z]{2}").all()
    return bool(countries or arrow.among(labels, ["EU", "EMEA", "APAC"]).any())
