"""Numbers as people write them: decimal commas, thousands marks, signs, currencies and units."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from core.arrays import Indices, Vector
from data.reading import arrow
from data.reading.arrow import Mask, Strings

Decimal = Literal[".", ","]

# Ends a number that a workbook stored as a number, so that no decimal convention applies to it.
STORED = "e+000"

# Ј, Ђ and Ґ are £, € and ¥ where a Windows file with no other clue was taken for Cyrillic.
_CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫฿₱₦₴¢元円ЈЂҐ]|USD|EUR|GBP|JPY|CNY|CHF|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN"
    r"|kr\.?|zł|Kč|Rs\.?)"
)
UNIT = (
    r"(?:%|‰|°[CF]?|[kcmμµn]?m[23²³]?|[kmμµ]?g|[mμµ]?[lL]|m?s|min|h|hrs?|lbs?|oz|ft|in|mi|km/h|m/s"
    r"|mph|mpg|[kM]?Wh?|[kMG]?Hz|[hkM]?Pa|[kMGT]B|k?cal|ppm|days?|years?|yrs?|sq ?ft|units?|pcs)"
)
_PREFIX = rf"[-+(]? ?(?:(?:{_CURRENCY}|%) ?)?[-+(]?"
_DIGITS = r"[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?(?:[eE][-+]?[0-9]+)?"
_SUFFIX = rf"\)? ?(?:{_CURRENCY}|{UNIT})?[-)]?"


def _written_with(decimal: str, other: str) -> str:
    grouped = "|".join(rf"[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+" for mark in (other, " ", "'"))
    indian = rf"[1-9][0-9]?(?:{other}[0-9]{{2}})+{other}[0-9]{{3}}"
    whole = f"(?:[0-9]+|{grouped}|{indian})"
    return rf"(?:{whole}(?:{decimal}[0-9]*)?|{decimal}[0-9]+)(?:[eE][-+]?[0-9]+)?"


_WITH_POINT = _written_with(r"\.", ",")
_WITH_COMMA = _written_with(",", r"\.")
PLAIN = {
    mark: rf"[-+]?(?:[0-9]+[{mark}]?[0-9]*|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?" for mark in ".,"
}
NUMBER = rf"{_PREFIX.replace('-+', '-+−–')}(?:{_WITH_POINT}|{_WITH_COMMA}){_SUFFIX}"
EITHER_WAY = r"[1-9][0-9]{0,2}[.,][0-9]{3}"


@dataclass(frozen=True)
class Numerals:
    """Texts taken apart, ready to be read with either decimal mark."""

    digits: Strings
    negative: Mask
    fits: dict[Decimal, Mask]  # which texts are numbers under each mark
    stored: Mask
    unit: str  # the currency, percent sign or unit that was taken off

    def only(self, decimal: Decimal) -> Mask:
        """The texts that show this to be the decimal mark."""
        return self.fits[decimal] & ~self.fits["," if decimal == "." else "."] & ~self.stored

    def either_way(self) -> Mask:
        return self.fits["."] & arrow.matches(self.digits, EITHER_WAY)

    def read(self, decimal: Decimal) -> Vector:
        values = np.full(len(self.digits), np.nan)
        fitting = self.fits[decimal] & ~self.stored
        plain = arrow.select(self.digits, fitting)
        for thousands in (" ", "'", "," if decimal == "." else "."):
            plain = pc.replace_substring(plain, thousands, "")
        values[fitting] = read_plain(plain, decimal)
        values[self.stored] = arrow.floats(arrow.select(self.digits, self.stored))
        values[np.isinf(values)] = np.nan
        return np.where(self.negative, -values, values)


def read_plain(cells: Strings, decimal: Decimal) -> Vector:
    """Raises ArrowInvalid unless every cell is a bare number."""
    return arrow.floats(pc.replace_substring(cells, ",", ".") if decimal == "," else cells)


def take_apart(texts: Strings, counts: Indices) -> Numerals:
    """`counts` says how often each text occurs: a unit other than the commonest is refused."""
    if not arrow.is_bare_ascii(texts):
        texts = arrow.replace(arrow.replace(texts, "[−–‐‑]", "-"), "’", "'")
        texts = arrow.replace(texts, "^'", "")
    shaped = arrow.matches(texts, _PREFIX + _DIGITS + _SUFFIX)
    # What is left when the digits are gone takes few forms, so Python can judge each.
    frames, frame_of = arrow.distinct(
        pc.replace_substring_regex(texts, _DIGITS, "#", max_replacements=1)
    )
    frame_counts = np.bincount(frame_of, counts * shaped, len(frames))
    negative, allowed = np.zeros((2, len(frames)), bool)
    units = {i: frames[i].as_py() for i in np.flatnonzero(frame_counts)}
    for i, frame in units.items():
        signs = "".join(character for character in frame if character in "+-()")
        allowed[i], negative[i] = signs in ("", "+", "-", "()"), signs in ("-", "()")
        units[i] = frame.strip("+-()# ")
    marked = [i for i, unit in units.items() if unit]
    unit = units[max(marked, key=lambda i: frame_counts[i])] if marked else ""
    allowed[[i for i in marked if units[i] != unit]] = False

    digits = texts
    if unit:
        digits = pc.replace_substring(digits, unit, "")
    digits = pc.utf8_trim(digits, "+-() ")
    usable = shaped & allowed[frame_of]
    fits: dict[Decimal, Mask] = {
        ".": usable & arrow.matches(digits, _WITH_POINT),
        ",": usable & arrow.matches(digits, _WITH_COMMA),
    }
    stored = fits["."] & arrow.to_numpy(pc.ends_with(digits, STORED))
    return Numerals(digits, negative[frame_of], fits, stored, unit)
