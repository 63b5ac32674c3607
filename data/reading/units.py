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
# What may follow a number. Its only digits are those of m2, L/100km, 7/10 or a footnote.
AFTER = r"(?:[^0-9,;|\t]|[A-Za-z][23]\b|/100|/ ?[12]0\b|/ 100|\[\d\d?\]){0,24}"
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
class Frame:
    """What stands around the digits in some of a column's cells, and those cells' sizes."""

    count: int
    least: float  # magnitudes, zeros aside
    most: float
    factor: float = 1.0
    before: str = ""
    after: str = ""
    fitted: int = 0  # its count in the fitted table

    @property
    def unit(self) -> tuple[str, str]:
        """One spelling for Year and years, but two for mW and MW."""
        after = self.after.rstrip(".")
        if len(after) > 3 or after[:1] not in "mM":
            after = _ENDING.sub("", after.casefold())
        return self.before, after.replace("feet", "foot")


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(CURRENCY, unit))


def frame_of(before: str, after: str, count: int, least: float, most: float) -> Frame | None:
    after = _FOOTNOTE.sub("", after)
    if after[:1] in ("-", " ") and after[1:].lower() in MONTHS:  # 01-Mar has lost its year
        return None
    after = re.sub(r"^-(?=[^\W\d]{2})", "", after)  # 5-star
    signs = re.sub(r"[^-+(]", "", before) + re.sub(r"[^-)]", "", after[:1] + after[1:][-1:])
    before, after = before.strip("+-( "), after.strip("-) ")
    if signs not in ("", "+", "-", "()") or not _UNIT.fullmatch(after):
        return None
    if is_currency(after) and not before:
        before, after = after, ""
    return Frame(count, least, most, -1.0 if signs in ("-", "()") else 1.0, before, after)


def find_unit(
    found: Sequence[Frame | None], name: str, is_amount: bool
) -> tuple[Unit, Vector, bool]:
    """The column's unit, each frame's factor, and whether bare numbers may be on another scale.

    The factor is NaN for any other unit, and for the likes of `<5` or `about 9`.
    """
    places = [i for i, frame in enumerate(found) if frame]
    frames, is_unsure = _multiplied(_unflagged([frame for frame in found if frame]))
    total = sum(frame.count for frame in frames)
    uses = Counter[tuple[str, str]]()
    for frame in frames:
        uses[frame.unit] += frame.count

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
    for place, frame in zip(places, frames, strict=True):
        if frame.unit in (unit, ("", "")):
            factors[place] = frame.factor
    marked = [frame for frame in frames if frame.unit == unit != ("", "")]
    bare = [frame for frame in frames if frame.unit == ("", "")]
    if unit[1] and bare:  # 0.07 beside 12%
        (low, high), (bare_low, bare_high) = _span(marked), _span(bare)
        is_fraction = unit[1] == "%" and bare_high <= 1 < high
        is_unsure |= bare_high > 0 and (is_fraction or 20 * high < bare_low or low > 20 * bare_high)
    shown = max(marked, key=lambda frame: frame.count, default=Frame(0, 0, 0))
    read = tuple(frame for frame, f in zip(found, factors, strict=True) if not np.isnan(f))
    return Unit(f"{shown.before} {shown.after}".strip(), unit, read), factors, is_unsure


def _span(frames: Sequence[Frame]) -> tuple[float, float]:
    sizes = [(f.least * abs(f.factor), f.most * abs(f.factor)) for f in frames if f.most]
    return (min(sizes)[0], max(high for _, high in sizes)) if sizes else (0, 0)


def _unflagged(frames: list[Frame]) -> list[Frame]:
    """`76.1 p` beside `79.2`. Letters are flags only if they explain every difference."""
    plain = [replace(frame, after=_FLAG.sub("", frame.after)) for frame in frames]
    flagged = [frame for frame in frames if _FLAG.search(frame.after)]
    letters = {frame.after for frame in frames}
    are_usual = len(letters) > 1 and letters <= {*"bepr", "ep", "st", "nd", "rd", "th"}
    are_flags = are_usual or len(flagged) < len(frames)
    # Beside 950,000,000, the b of 1.2b means billion.
    kept = _span([frame for frame in frames if frame not in flagged])[1]
    is_scale = letters - {""} == {"b"} and 1000 * _span(flagged)[1] < kept
    return plain if are_flags and not is_scale and len({f.unit for f in plain}) == 1 else frames


def _multiplied(frames: list[Frame]) -> tuple[list[Frame], bool]:
    """With K, M and 万 applied where they multiply, and whether that was too close to call."""
    scaled, words = list(frames), {}
    for i, frame in enumerate(frames):
        found = _MULTIPLIER.fullmatch(frame.after)
        if found and (word := found[1].lower()) in _MULTIPLIERS and found[2][:1] != "/":
            rest = frame_of(frame.before, found[2], frame.count, frame.least, frame.most)
            if rest:
                scaled[i], words[i] = replace(rest, factor=frame.factor * _MULTIPLIERS[word]), word
    if not words:
        return frames, False
    is_fitted = any(frame.fitted for frame in frames)
    votes = [frame.fitted if is_fitted else frame.count for frame in frames]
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
    # One letter alone is a unit, as in 5 K, unless it carries on from where the bare numbers end.
    bare = [i for i, f in enumerate(frames) if i not in words and f.unit == scaled[usual].unit]
    low, high = _span([scaled[i] for i in deciding])
    highest_bare = _span([frames[i] for i in bare])[1]
    carries_on = 100 * highest_bare >= low > 0
    if carries_on and "" in common:
        return scaled, False
    # A rare 1.2M or 950 is put in the unit of the rest if it then lies near them. Beside 4 K
    # and 300 K, though, 77 may just have lost its letter.
    carries_on &= highest_bare > frames[usual].most
    result = list(frames)
    for i in [*words, *bare] if carries_on else words:
        least, most = _span([scaled[i]])
        is_near = low / 100 < most and least < 100 * high and scaled[i].unit == scaled[usual].unit
        if is_near and (words.get(i) not in common or votes[i] <= RARE * sum(votes)):
            factor = scaled[i].factor / _MULTIPLIERS[words[usual]]
            result[i] = replace(scaled[i], factor=factor, after=frames[usual].after)
    return result, bool(highest_bare) and not carries_on and frames[usual].after in "kKMB"
