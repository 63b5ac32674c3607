"""Split printed text into its numbers, and a skeleton with a hole where each one stood."""

import re
from dataclasses import dataclass

import numpy as np

from core.numerics.arrays import Indices, Mask, Vector

HOLE = "\0"
# Digits that are part of a name, as in theta0 or float64, do not match.
_NUMBER = re.compile(
    r"(?<![\w.])([-+]?(?:(?:\d++\.\d*+|\.\d++|\d++(?![^\We]))(?:e[-+]?\d++)?(?!\.\d)"
    r"|(?:inf(?:inity)?|nan)\b))",
    re.I | re.A,
)
# What would pass for a number or a label, and what stands for it.
_REWRITINGS = (
    (r"\x1b\[[\d;]*+m", ""),  # colours
    (r"(?m)^ *+\[\d++,?+\](?= ++[-\d])", ""),  # R's index at the start of a line
    (r",\s*+(?:dtype|grad_fn|requires_grad|device)=[^,()\n]*+", ""),
    (r"(?:np\.float\d++|array|tensor|matrix)\(", "("),
    (r"Parameter containing:\s*+", ""),
    (r"\[(?<=\w\[)(\d++)(?:,(\d++))?+\]", r"_\1\2"),  # theta[0]
    (r"([θβ])(\d)", r"\1_\2"),
    (r"x ([-+]) (?=\d)", r"x \1"),  # y = 1.5x - 2.5
)
_THOUSANDS = re.compile(r"[ =:\[/$]-?[1-9]\d{0,2}(?:,\d{3})++(?=\.\d++(?!,\S)|[\s:/|\]]|$)")


@dataclass(frozen=True, eq=False)
class Numbers:
    """Every number in the text, in order."""

    values: Vector
    last_places: Vector  # the power of ten of its last digit
    has_exponent: Mask
    has_point: Mask

    @classmethod
    def of(cls, written: list[str]) -> "Numbers":
        mantissas, _, powers = zip(*(one.lower().partition("e") for one in written), strict=True)
        points = np.array([one.find(".") for one in mantissas])
        decimals = np.where(points < 0, 0, np.array(list(map(len, mantissas))) - points - 1)
        exponents = np.array([float(power) if power else np.nan for power in powers])
        last_places = (np.nan_to_num(exponents) - decimals).clip(-300, 300)
        values = np.array(list(map(float, written)))
        return cls(values, last_places, ~np.isnan(exponents), points >= 0)

    def are_integers(self, places: Indices) -> bool:
        """Whether they were all written as integers are."""
        return not (self.has_point[places] | self.has_exponent[places]).any()

    def rounding(self, places: Indices) -> Vector:
        """Half a unit in the last place, for one column. Zeros at the end of a number may have
        been dropped, so the longest number in each notation shows the precision of all in it."""
        values, last = self.values[places], self.last_places[places]
        is_telling = np.isfinite(values) & (values != 0)
        leading = np.floor(np.log10(np.abs(np.where(is_telling, values, 1))))
        for has_exponent in (False, True):
            if (alike := is_telling & (self.has_exponent[places] == has_exponent)).any():
                most_digits = (leading - last)[alike].max()
                last[alike] = np.maximum(last[alike].min(), leading[alike] - most_digits)
        # numpy pads 0.0053 to 5.300e-03, which the numbers written out in full then give away.
        is_plain = is_telling & ~self.has_exponent[places]
        if is_plain.any():
            place = self.last_places[places][is_plain].min()
            units = values[is_telling] / 10.0**place
            if np.allclose(units, units.round(), rtol=0, atol=1e-3):
                last = np.maximum(last, place)
        if is_telling.any():
            last[~is_telling] = last[is_telling].min()
        elif last.min() > -2:  # 0, 0. or 0.0, which is how an exact zero is written
            last[:] = -np.inf
        return np.asarray(10.0**last / 2)


def split(text: str) -> tuple[list[str], str]:
    """The numbers as they were written, and the skeleton."""
    text = text.replace("−", "-").replace(HOLE, " ").replace("\r\n", "\n")
    for pattern, replacement in _REWRITINGS:
        text = re.sub(pattern, replacement, text)
    # With no point anywhere, one comma between digits in each word is a decimal comma.
    if not re.search(r"\d\.\d|\d,\d++,[-\d]|[\[(]-?\d++,\d", text):
        text = re.sub(r",(?<=\d,)(?=\d)", ".", text)
    parts = _NUMBER.split(_THOUSANDS.sub(lambda number: number[0].replace(",", ""), text))
    return parts[1::2], HOLE.join(parts[::2])
