"""The text around a column's numbers: signs, multipliers, status flags and the unit they share."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.numerics.arrays import Vector
from data.reading.dates import MONTHS
from data.reading.reading import RARE
from data.table import Unit

CURRENCY = (
    r"(?:[A-Z]{0,3}[$¢-¥฿₠-₿]|[元円원]|USD|EUR|GBP|JPY|CNY|RMB|CHF|INR|CAD|AUD|NZD|BRL|MXN|ZAR|RUB"
    r"|SEK|NOK|DKK|PLN|CZK|kr\.?|zł|Kč|R[spM]\.?)"
)
DIGITS_IN_A_UNIT = r"[A-Za-z][23]\b|/100|/ ?[12]0\b|/ 100"  # as in m2, L/100km or 7/10
# This may follow a number. It holds no other digits, except in a footnote.
AFTER = rf"(?:[^0-9,;|\t]|{DIGITS_IN_A_UNIT}|\[\d\d?\]){{0,24}}"
_POWERS = {
    3: "k thousand tsd mil тыс 千",
    4: "万 萬 만",
    5: "lakh lakhs lac",
    6: "m mn mln mio million millions millionen млн 百万",
    7: "crore crores 千万",
    8: "亿 億 억",
    9: "b bn mrd млрд billion billions",
    12: "t tn trillion 万亿",
}
_MULTIPLIERS = {word: 10.0**power for power, words in _POWERS.items() for word in words.split()}
_MULTIPLIER = re.compile(r"([百千]?[万萬]亿?|[千亿億만억]|[a-zа-я]+\b)\.? ?(.*)", re.I)
_UNIT = re.compile(
    rf"{CURRENCY}|(?:[^\W\d_]|[%‰°℃℉×'\"′″]|/(?=[^\W\d]))\S*(?: \S+){{0,2}}|/ ?\d+|\+|"
)
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ren|[ye]s?|e?ns?)\b|(?<=\w\w)s\b")
_FOOTNOTE = re.compile(r" ?(?:[*†‡]+|\[\w{1,3}\]|\([A-Za-z]{1,3}\))$")
_FLAG = re.compile(r"(?:^| )([bcdefinprsuvz]|[bdepu]{2,3}|[EPR]|st|nd|rd|th)$")


@dataclass(frozen=True)
class Affix:
    """The text before and after the digits in some of a column's cells, and those cells' range."""

    count: int
    least: float  # magnitudes, zeros aside
    most: float
    factor: float = 1.0
    before: str = ""
    after: str = ""
    fitted: int = 0  # its count in the fitted table

    @property
    def unit(self) -> tuple[str, str]:
        """The normalized unit: Year equals years, but mW differs from MW."""
        after = self.after.rstrip(".")
        if len(after) > 3 or after[:1] not in "mM":
            after = _ENDING.sub("", after.casefold())
        return self.before, after.replace("feet", "foot")


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(CURRENCY, unit))


def parse_affix(before: str, after: str, count: int, least: float, most: float) -> Affix | None:
    after = _FOOTNOTE.sub("", after)
    if after[:1] in ("-", " ") and after[1:].lower() in MONTHS:  # 01-Mar is a date.
        return None
    after = re.sub(r"^-(?=[^\W\d]{2})", "", after)  # The hyphen of 5-star is not a minus.
    signs = re.sub(r"[^-+(]", "", before) + re.sub(r"[^-)]", "", after[:1] + after[1:][-1:])
    before, after = before.strip("+-( "), after.strip("-) ")
    if signs not in ("", "+", "-", "()") or not _UNIT.fullmatch(after):
        return None
    if is_currency(after) and not before:
        before, after = after, ""
    return Affix(count, least, most, -1.0 if signs in ("-", "()") else 1.0, before, after)


def find_unit(
    found: Sequence[Affix | None], name: str, is_amount: bool
) -> tuple[Unit, Vector, bool]:
    """The column's unit, each affix's factor, and whether bare numbers may be on another scale.

    The factor is NaN for any other unit, and for the likes of `<5` or `about 9`.
    """
    places = [i for i, affix in enumerate(found) if affix]
    affixes, is_unsure = _multiplied(_unflagged([affix for affix in found if affix]))
    total = sum(affix.count for affix in affixes)
    uses = Counter[tuple[str, str]]()
    for affix in affixes:
        uses[affix.unit] += affix.count

    def can_be_unit(before: str, after: str) -> bool:
        is_shared = uses[before, after] > 0.9 * total
        # A sign such as £ turns into a letter in the wrong encoding.
        is_sign = len(before) == 1 and "\x7f" < before < "\u2000"
        is_word = before[:1].isalpha() and is_amount
        fits = re.fullmatch(f"{CURRENCY}|%|", before) or (is_shared and (is_sign or is_word))
        # A word after few cells may change their scale or sign: 1.69m, 57 lbs, 26 DR, 136A.
        is_own = after in ("", "%") or after.casefold() in re.findall(r"[^\s()\[\],_]+", name)
        is_usual = 2 * uses[before, after] >= total and after not in ("+", "dr", "cr")
        return bool(fits and (before or after) and (is_own or is_usual or is_shared))

    unit = next((unit for unit, _ in uses.most_common() if can_be_unit(*unit)), ("", ""))
    factors = np.full(len(found), np.nan)
    for place, affix in zip(places, affixes, strict=True):
        if affix.unit in (unit, ("", "")):
            factors[place] = affix.factor
    marked = [affix for affix in affixes if affix.unit == unit != ("", "")]
    bare = [affix for affix in affixes if affix.unit == ("", "")]
    if unit[1] and bare:  # Bare numbers may be on another scale, like 0.07 beside 12%.
        (low, high), (bare_low, bare_high) = _span(marked), _span(bare)
        is_fraction = unit[1] == "%" and bare_high <= 1 < high
        is_unsure |= bare_high > 0 and (is_fraction or 20 * high < bare_low or low > 20 * bare_high)
    shown = max(marked, key=lambda affix: affix.count, default=Affix(0, 0, 0))
    read = tuple(affix for affix, f in zip(found, factors, strict=True) if not np.isnan(f))
    return Unit(f"{shown.before} {shown.after}".strip(), unit, read), factors, is_unsure


def _span(affixes: Sequence[Affix]) -> tuple[float, float]:
    sizes = [(f.least * abs(f.factor), f.most * abs(f.factor)) for f in affixes if f.most]
    return (min(sizes)[0], max(high for _, high in sizes)) if sizes else (0, 0)


def _unflagged(affixes: list[Affix]) -> list[Affix]:
    """Strip status flags, like the p of `76.1 p`, if that leaves all cells with the same unit."""
    plain = [replace(affix, after=_FLAG.sub("", affix.after)) for affix in affixes]
    flagged = [affix for affix in affixes if _FLAG.search(affix.after)]
    letters = {affix.after for affix in affixes}
    are_usual = len(letters) > 1 and letters <= {*"bepr", "ep", "st", "nd", "rd", "th"}
    are_flags = are_usual or len(flagged) < len(affixes)
    # Beside 950,000,000, the b of 1.2b means billion.
    kept = _span([affix for affix in affixes if affix not in flagged])[1]
    is_scale = letters - {""} == {"b"} and 1000 * _span(flagged)[1] < kept
    return plain if are_flags and not is_scale and len({f.unit for f in plain}) == 1 else affixes


def _multiplied(affixes: list[Affix]) -> tuple[list[Affix], bool]:
    """Apply K, M and 万 where they are multipliers. Also return whether that was uncertain."""
    scaled, words = list(affixes), {}
    for i, affix in enumerate(affixes):
        found = _MULTIPLIER.fullmatch(affix.after)
        if found and (word := found[1].lower()) in _MULTIPLIERS and found[2][:1] != "/":
            rest = parse_affix(affix.before, found[2], affix.count, affix.least, affix.most)
            if rest:
                scaled[i], words[i] = replace(rest, factor=affix.factor * _MULTIPLIERS[word]), word
    if not words:
        return affixes, False
    is_fitted = any(affix.fitted for affix in affixes)
    votes = [affix.fitted if is_fitted else affix.count for affix in affixes]
    uses = Counter[str]()
    for i, vote in enumerate(votes):
        uses[words.get(i, "")] += vote
    common = {word for word in uses if uses[word] > RARE * sum(votes)}
    letters = common - {""} or set(words.values())
    deciding = [i for i in words if words[i] in letters]
    usual = max(deciding, key=votes.__getitem__)
    is_spelt_out = not re.fullmatch("[a-z]|mil", words[usual])
    if is_spelt_out or len(letters) > 1 or scaled[usual].before:
        return scaled, False
    # A single letter is a unit, as in 5 K, unless it continues the bare numbers, as in 900, 1.2K.
    bare = [i for i, f in enumerate(affixes) if i not in words and f.unit == scaled[usual].unit]
    low, high = _span([scaled[i] for i in deciding])
    highest_bare = _span([affixes[i] for i in bare])[1]
    continues = 100 * highest_bare >= low > 0
    if continues and "" in common:
        return scaled, False
    # A rare 1.2M or 950 is converted to the usual unit if it then lies near the other values.
    # Between 4 K and 300 K, though, a bare 77 may just have lost its letter.
    continues &= highest_bare > affixes[usual].most
    result = list(affixes)
    for i in [*words, *bare] if continues else words:
        least, most = _span([scaled[i]])
        is_near = low / 100 < most and least < 100 * high and scaled[i].unit == scaled[usual].unit
        if is_near and (words.get(i) not in common or votes[i] <= RARE * sum(votes)):
            factor = scaled[i].factor / _MULTIPLIERS[words[usual]]
            result[i] = replace(scaled[i], factor=factor, after=affixes[usual].after)
    return result, bool(highest_bare) and not continues and affixes[usual].after in "kKMB"
