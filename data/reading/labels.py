"""Read a column as categories."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from importlib import resources

import numpy as np
import pyarrow.compute as pc

from core.numerics.arrays import Indices, Vector
from core.wording import listing, quote, quoted
from data import arrow
from data.arrow import Strings
from data.reading.grid import STORED, as_written
from data.reading.reading import RARE, Context, Reading, kind_question
from data.reading.spellings import MISSING
from data.table import Ambiguous, ManyLabels

FEW = 12
MANY = 5000  # far more labels than can be fitted; what they are is judged from a sample
# Some labels hold digits: bands such as 18-24, 65+ or (10, 20], and names such as 2nd or 4G.
BAND = (
    r"(?i:\D{0,12}[\d.,]+\pL?%? ?(?:[-–~_]|to|bis|à) ?\D?[\d.,]+\D*|[(\[]-?[\d.]+, ?-?[\d.]+[)\]]"
    r"|(?:[<>≤≥]=?|under|over|below|above|up to|(?:less|more) than) ?\D?[\d.,]+\D*"
    r"|\D?[\d.,]+\pL? ?(?:\+|plus|more|(?:or|and|&) \pL+)\D*)"
)
NAME = r"\d[A-Z]|\pL\d|\d+(?:st|nd|rd|th)\b.*"
ANSWERS = {"yes", "no", "y", "n", "true", "false", "male", "female", "m", "f"}
ANSWERS |= {"si", "ja", "nein", "oui", "non"}
_REGIONS = {"EU", "EMEA", "APAC", "LATAM"}
_MOST_CATEGORIES = 1000


def read(texts: Strings, codes: Indices, context: Context) -> Reading:
    """`codes` gives each row's place in `texts`."""
    if not _are_as_written(texts):
        texts, merged = arrow.distinct(arrow.strings(map(as_written, texts.to_pylist())))
        codes = merged[codes]
    declared, real = map(context.codes, (context.options.missing, context.options.real))
    is_label, note = ~arrow.among(texts, MISSING), None
    is_na = arrow.among(texts, ["NA"])
    if is_na.any() and "NA" not in declared and _are_places(texts.filter(is_label)):
        is_label |= is_na
        note = f"In column {quote(context.name)}, NA is read as a place, not as a gap."
    if arrow.among(texts, ["+"]).any():
        is_label |= arrow.among(texts, ["-"])
    is_label = (is_label | arrow.among(texts, filter(None, real))) & ~arrow.among(texts, declared)

    counts, spelt_as = np.bincount(codes, minlength=len(texts)), np.arange(len(texts))
    # Merge rare spellings. Rows to predict skip this, since they are matched to the fitted labels.
    if context.known is None and len(texts) <= _MOST_CATEGORIES:
        places = np.flatnonzero(is_label & ~arrow.among(texts, real))
        usual, remarks = _usual_spellings(texts.take(places).to_pylist(), counts[places])
        spelt_as[places] = places[usual]
        note = f"In column {quote(context.name)}, {listing(remarks, 4)}." if remarks else note

    are_many = len(texts) > MANY
    order = np.arange(len(texts)) if are_many else arrow.to_numpy(pc.array_sort_indices(texts))
    order = order[is_label[order] & (spelt_as[order] == order)]
    positions = np.full(len(texts), np.nan)
    positions[order] = np.arange(len(order))
    labels = texts if are_many and is_label.all() else texts.take(order)
    values = positions[spelt_as][codes]
    doubt = None
    if not context.kind:
        judged, uses = _on_some_rows(labels, values) if are_many else (labels, counts[order])
        doubt = _doubt(judged, uses, context.name)
    kept = ManyLabels(labels) if are_many else tuple(labels.to_pylist())
    return Reading(values, "text", kept, doubt=doubt, note=note)


def _are_as_written(texts: Strings) -> bool:
    text = arrow.bytes_of(texts)
    if arrow.holds(texts, b"+") and arrow.may_match(texts, re.escape(STORED)):
        return False
    # Only characters from U+0300 on, whose UTF-8 begins with 0xCC or more, can be composed.
    return text.max(initial=0) < 0xCC or unicodedata.is_normalized("NFC", str(text.data, "utf-8"))


def sample_of(count: int) -> Indices:
    """Places drawn at random, since every tenth row may be of one kind."""
    return np.random.default_rng(0).choice(count, min(count, MANY // 5), replace=False)


def _on_some_rows(labels: Strings, values: Vector) -> tuple[Strings, Indices]:
    """The sorted labels of a sample of the rows, and how often each occurs there."""
    some = values[~np.isnan(values)]
    some = some[sample_of(len(some))]
    places, counts = np.unique(some.astype(int), return_counts=True)
    order = arrow.to_numpy(pc.array_sort_indices(labels.take(places)))
    return labels.take(places[order]), counts[order]


def folded(label: str) -> str:
    """Normalize a label, ignoring case, character width, accents and a final full stop."""
    letters = unicodedata.normalize("NFKD", label)
    return re.sub(r"[\u0300-\u036f]", "", letters).casefold().rstrip(".")


def are_worded(texts: Strings, counts: Indices) -> bool:
    """Whether these are a few repeated values with different words, like 1Story and 1.5Fin."""
    if len(texts) > min(FEW, counts.sum() / 2):
        return False
    words, word_of = arrow.distinct(arrow.replace(pc.utf8_lower(texts), r"[^\pL]", ""))
    uses = np.bincount(word_of, counts)[arrow.filled(words)]
    return int(np.count_nonzero(uses > max(1, counts.sum() * RARE / 2))) > 1


def _doubt(labels: Strings, counts: Indices, name: str) -> Ambiguous | None:
    """Ask about labels that differ only in their digits, like 5'11" and 6'2": they may be numbers.

    Codes such as Q1 are not asked about, and "Week 1" only if there are many weeks.
    """
    if not arrow.holds(labels, b"0123456789"):
        return None
    suspects = arrow.matches(labels, r"[^\pL\d]*\d.*|\D*(?: \d|\d[.,]\d).*")
    if 2 * counts[suspects].sum() <= counts.sum() or are_worded(labels, counts):
        return None
    if len(labels) <= FEW and arrow.matches(labels, BAND).mean() > 0.5:
        return None  # "12 years" is just another band among "9-11 years" and "13-15 years".
    suspects &= ~arrow.matches(labels, rf"{BAND}|{NAME}|\d\pL|\D+ 0\d+")
    _, shape_of = arrow.distinct(arrow.replace(labels, r"\d[\d.,]*", "0"))
    alike = np.bincount(shape_of)[shape_of]
    is_named = arrow.matches(labels, r"\pL.*") & ~arrow.matches(labels, r".*\d[.,]\d.*")
    suspects &= (alike > np.where(is_named, FEW, 1)) | (~is_named & (len(labels) > 2 * FEW))
    if 2 * counts[suspects].sum() <= counts.sum():
        return None
    shapes, firsts = np.unique(shape_of[suspects], return_index=True)
    shown = labels.filter(suspects).take(np.union1d(firsts[:3], [0, suspects.sum() - 1]))
    examples = quoted(shown.to_pylist())
    finding = f"holds digits that cannot be read as one kind of number ({examples})"
    has_numbers = len(shapes) == 1 and arrow.matches(shown, r"\D*[\d.,]+\D*").all()
    return kind_question(name, finding, "Read the numbers in it" if has_numbers else None)


def _usual_spellings(labels: list[str], counts: Indices) -> tuple[Indices, list[str]]:
    """For each label, the index of the spelling that it is merged into; and notes for the user."""
    words, groups = list(map(folded, labels)), defaultdict(list)
    are_answers = set(words) <= ANSWERS
    for place, word in enumerate(words):
        groups[word[0] if are_answers else word].append(place)
    usual, remarks = np.arange(len(labels)), []
    for word, places in groups.items():
        if len(places) == 1:
            continue
        commonest, *others = sorted(places, key=lambda place: -counts[place])
        rare = [i for i in others if 3 * counts[i] <= counts[commonest]]
        most = counts[commonest] / 3
        if len(word) <= 2:  # Case often matters in short labels, such as the genotypes AA and Aa.
            most = min(counts[commonest] / 10, 2) if rare == others else 0
        if are_answers:
            usual[places] = max(places, key=lambda place: len(words[place]))
        elif counts[rare].sum() <= most:
            usual[rare] = commonest
            remarks += [f"{quote(labels[i])} is read as {quote(labels[commonest])}" for i in rare]
        if len(kept := sorted({labels[i] for i in usual[places]})) > 1:
            remarks.append(f"{' and '.join(map(quote, kept))} are kept as different labels")
    return usual, remarks


@cache
def _countries() -> set[str]:
    table = resources.files("tzdata.zoneinfo").joinpath("iso3166.tab").read_text("utf-8")
    return {line[:2] for line in table.splitlines()} | {"UK", "EL", "XK"}


def _are_places(labels: Strings) -> bool:
    """Whether the labels are countries or regions, where NA means Namibia or North America."""
    found = set(labels[:300].to_pylist())
    if found & _REGIONS:
        return True
    if len(found) < 2 or found in ({"SI", "NO"}, {"AM", "PM"}):  # These only look like countries.
        return False
    return len(found & _countries()) > 0.9 * len(found)
