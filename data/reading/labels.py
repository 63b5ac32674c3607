"""A column of categories."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib import resources

import numpy as np
import pyarrow.compute as pc

from core.numerics.arrays import Indices, Mask
from core.settings.reading import Kind
from core.wording import quote, quoted
from data.reading import arrow
from data.reading.arrow import Strings
from data.reading.grid import as_written
from data.reading.reading import Context, Reading
from data.reading.spellings import MISSING
from data.table import Ambiguous, Answer

FEW = 12
# Labels that hold digits by nature: 18-24, 65+, under 5, (10, 20], 2nd, 4G.
BAND = (
    r"(?i:\D{0,12}[\d.,]+\pL?%? ?(?:[-–~_]|to|bis|à) ?\D?[\d.,]+\D*|[(\[]-?[\d.]+, ?-?[\d.]+[)\]]"
    r"|(?:[<>≤≥]=?|under|over|below|above|up to|(?:less|more) than) ?\D?[\d.,]+\D*"
    r"|\D?[\d.,]+\pL? ?(?:\+|plus|more|(?:or|and|&) \pL+)\D*)"
)
NAME = r"\d[A-Z]|\pL\d|\d+(?:st|nd|rd|th)\b.*"
_ANSWERS = ("yes", "no", "y", "n", "true", "false", "male", "female", "m", "f")
_REGIONS = {"EU", "EMEA", "APAC", "LATAM"}
_MOST_CATEGORIES = 1000


def read(texts: Strings, codes: Indices, context: Context) -> Reading:
    """`codes` gives each row's place in `texts`."""
    if context.separator is None or not pc.all(pc.string_is_ascii(texts)).as_py():
        texts, merged = arrow.distinct(arrow.strings(map(as_written, texts.to_pylist())))
        codes = merged[codes]
    declared, real = map(context.codes, (context.options.missing, context.options.real))
    is_label, note = ~arrow.among(texts, MISSING), None
    codes, is_label = _one_spelling_of_each_answer(texts, codes, is_label)
    if (is_na := arrow.among(texts, ["NA"])).any() and _are_places(texts.filter(is_label)):
        is_label |= is_na & ("NA" not in declared)
        if "NA" not in declared:
            note = f"In column {quote(context.name)}, NA is read as a place, not as a gap."
    if arrow.among(texts, ["+"]).any():
        is_label |= arrow.among(texts, ["-"])
    is_label = (is_label | arrow.among(texts, filter(None, real))) & ~arrow.among(texts, declared)

    order = arrow.to_numpy(pc.array_sort_indices(texts))
    order = order[is_label[order]]
    labels = tuple(texts.take(order).to_pylist())
    positions = np.full(len(texts), np.nan)
    positions[order] = np.arange(len(order))
    if pair := _lookalikes(labels):
        note = (
            f"In column {quote(context.name)}, {' and '.join(map(quote, pair))} are kept as "
            "different labels."
        )
    counts = np.bincount(codes, minlength=len(texts))[order]
    doubt = None if context.kind else _doubt(texts.take(order), counts, context.name)
    return Reading(positions[codes], "text", labels, doubt=doubt, note=note)


def is_answer(label: str) -> bool:
    """Such as Yes, which is the same label in any case."""
    return label.lower() in _ANSWERS


def kind_question(name: str, finding: str, way: str | None, kind: Kind = "number") -> Ambiguous:
    """`way` says what reading the column as `kind` would do, if that can be done."""
    choices = {way: Answer("kinds", (name, kind))} if way else {}
    return Ambiguous(
        f"Column {quote(name)} {finding}. Write them alike, or say how to read the column.",
        choices | {"Read it as categories": Answer("kinds", (name, "text"))},
    )


def _doubt(labels: Strings, counts: Indices, name: str) -> Ambiguous | None:
    """Quantities differ only in their digits, as 5'11" and 6'2" do. So do Q1 and Q2, but such
    codes begin with a letter, and "Week 1" is in question only if there are many weeks."""
    suspects = arrow.matches(labels, r"[^\pL\d]*\d.*|\D*(?: \d|\d[.,]\d).*")
    if 2 * counts[suspects].sum() <= counts.sum():
        return None
    if len(labels) <= FEW and arrow.matches(labels, BAND).mean() > 0.5:
        return None  # 12 years, between 9-11 years and 13-15 years
    suspects &= ~arrow.matches(labels, rf"{BAND}|{NAME}|\d\pL|\D+ 0\d+")
    _, frame_of = arrow.distinct(arrow.replace(labels, r"\d[\d.,]*", "0"))
    alike = np.bincount(frame_of)[frame_of]
    is_named = arrow.matches(labels, r"\pL.*") & ~arrow.matches(labels, r".*\d[.,]\d.*")
    suspects &= (alike > np.where(is_named, FEW, 1)) | (~is_named & (len(labels) > 2 * FEW))
    if 2 * counts[suspects].sum() <= counts.sum():
        return None
    frames, firsts = np.unique(frame_of[suspects], return_index=True)
    shown = labels.filter(suspects).take(np.union1d(firsts[:3], [0, suspects.sum() - 1]))
    finding = (
        f"holds digits that cannot be read as one kind of number ({quoted(shown.to_pylist())})"
    )
    has_numbers = len(frames) == 1 and arrow.matches(shown, r"\D*[\d.,]+\D*").all()
    return kind_question(name, finding, "Read the numbers in it" if has_numbers else None)


def _one_spelling_of_each_answer(
    texts: Strings, codes: Indices, is_label: Mask
) -> tuple[Indices, Mask]:
    """Yes and yes are one answer. Other labels may differ by case alone, as genotypes do."""
    if not arrow.among(pc.ascii_lower(texts), _ANSWERS)[is_label].all():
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


@cache
def _countries() -> set[str]:
    table = resources.files("tzdata.zoneinfo").joinpath("iso3166.tab").read_text("utf-8")
    return {line[:2] for line in table.splitlines()} | {"UK", "EL", "XK"}


def _are_places(labels: Strings) -> bool:
    """Among countries NA is Namibia, and among regions North America. SI and NO are answers."""
    found = set(labels[:300].to_pylist())
    if len(found) < 2 or found in ({"SI", "NO"}, {"AM", "PM"}):
        return bool(found & _REGIONS)
    return bool(found & _REGIONS) or len(found & _countries()) > 0.9 * len(found)
