"""A column of categories."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from importlib import resources

import numpy as np
import pyarrow.compute as pc

from core.numerics.arrays import Indices
from core.wording import listing, quote, quoted
from data import arrow
from data.arrow import Strings
from data.reading.grid import as_written
from data.reading.reading import RARE, Context, Reading, kind_question
from data.reading.spellings import MISSING
from data.table import Ambiguous

FEW = 12
# Labels that hold digits by nature: 18-24, 65+, under 5, (10, 20], 2nd, 4G.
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
    if context.separator is None or not pc.all(pc.string_is_ascii(texts)).as_py():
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
    # New rows are matched with the fitted labels instead.
    if context.known is None and len(texts) <= _MOST_CATEGORIES:
        places = np.flatnonzero(is_label & ~arrow.among(texts, real))
        usual, said = _usual_spellings(texts.take(places).to_pylist(), counts[places])
        spelt_as[places] = places[usual]
        note = f"In column {quote(context.name)}, {listing(said, 4)}." if said else note

    order = arrow.to_numpy(pc.array_sort_indices(texts))
    order = order[is_label[order] & (spelt_as[order] == order)]
    positions = np.full(len(texts), np.nan)
    positions[order] = np.arange(len(order))
    labels = texts.take(order)
    doubt = None if context.kind else _doubt(labels, counts[order], context.name)
    values = positions[spelt_as][codes]
    return Reading(values, "text", tuple(labels.to_pylist()), doubt=doubt, note=note)


def folded(label: str) -> str:
    """The same for spellings that differ only in case, width, accents or a full stop."""
    letters = unicodedata.normalize("NFKD", label)
    return re.sub(r"[\u0300-\u036f]", "", letters).casefold().rstrip(".")


def are_worded(texts: Strings, counts: Indices) -> bool:
    """A few repeated values with different words, such as 1Story, 1.5Fin and Studio."""
    if len(texts) > min(FEW, counts.sum() / 2):
        return False
    words, word_of = arrow.distinct(arrow.replace(pc.utf8_lower(texts), r"\PL", ""))
    uses = np.bincount(word_of, counts)[arrow.filled(words)]
    return int(np.count_nonzero(uses > max(1, counts.sum() * RARE / 2))) > 1


def _doubt(labels: Strings, counts: Indices, name: str) -> Ambiguous | None:
    """Quantities differ only in their digits, as 5'11" and 6'2" do. So do Q1 and Q2, but such
    codes begin with a letter, and "Week 1" is in question only if there are many weeks."""
    suspects = arrow.matches(labels, r"[^\pL\d]*\d.*|\D*(?: \d|\d[.,]\d).*")
    if 2 * counts[suspects].sum() <= counts.sum() or are_worded(labels, counts):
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
    examples = quoted(shown.to_pylist())
    finding = f"holds digits that cannot be read as one kind of number ({examples})"
    has_numbers = len(frames) == 1 and arrow.matches(shown, r"\D*[\d.,]+\D*").all()
    return kind_question(name, finding, "Read the numbers in it" if has_numbers else None)


def _usual_spellings(labels: list[str], counts: Indices) -> tuple[Indices, list[str]]:
    """For each label, the place of the one it is read as; and what to say of that."""
    words, groups = list(map(folded, labels)), defaultdict(list)
    are_answers = set(words) <= ANSWERS
    for place, word in enumerate(words):
        groups[word[0] if are_answers else word].append(place)
    usual, said = np.arange(len(labels)), []
    for word, places in groups.items():
        commonest, *others = sorted(places, key=lambda place: -counts[place])
        rare = [i for i in others if 3 * counts[i] <= counts[commonest]]
        most = counts[commonest] / 3
        if len(word) <= 2:  # case more often has a meaning here, as in the genotypes AA and Aa
            most = min(counts[commonest] / 10, 2) if rare == others else 0
        if are_answers:
            usual[places] = max(places, key=lambda place: len(words[place]))
        elif counts[rare].sum() <= most:
            usual[rare] = commonest
            said += [f"{quote(labels[i])} is read as {quote(labels[commonest])}" for i in rare]
        if len(kept := sorted({labels[i] for i in usual[places]})) > 1:
            said.append(f"{' and '.join(map(quote, kept))} are kept as different labels")
    return usual, said


@cache
def _countries() -> set[str]:
    table = resources.files("tzdata.zoneinfo").joinpath("iso3166.tab").read_text("utf-8")
    return {line[:2] for line in table.splitlines()} | {"UK", "EL", "XK"}


def _are_places(labels: Strings) -> bool:
    """Among countries NA is Namibia, and among regions North America. SI and NO are answers."""
    found = set(labels[:300].to_pylist())
    if found & _REGIONS:
        return True
    if len(found) < 2 or found in ({"SI", "NO"}, {"AM", "PM"}):
        return False
    return len(found & _countries()) > 0.9 * len(found)
