"""Numbers and lists as they appear in sentences."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from numpy.typing import NDArray


def figure(value: float, digits: int = 3) -> str:
    """`digits` significant digits, with an exponent only where it is shorter to read."""
    if not math.isfinite(value):
        return "too large to hold"
    rounded = float(f"{value:.{digits}g}") + 0.0
    if 1000 <= abs(rounded) < 10.0 ** max(digits, 7):
        text = f"{rounded:,.{max(digits, 7)}g}"
    else:
        text = f"{rounded:.{max(digits, 3)}g}".replace("e+0", "e").replace("e-0", "e-")
    return text.replace("e+", "e").replace("-", "−")


def digits_to_tell(value: float | None, other: float | None, least: int) -> int:
    """Enough to tell it from `other`: an odds ratio of 1.00002 is not 1."""
    if value is None or other is None or not 0 < abs(value - other) < abs(value) < math.inf:
        return least
    return min(max(math.ceil(math.log10(abs(value / (value - other)))) + 2, least), 15)


def in_words(value: float) -> str:
    """For a number whose size is the point. A newcomer may read 2.78e8 as less than 32."""
    rounded = float(f"{value:.3g}")
    for size, word in (1e6, "million"), (1e9, "billion"), (1e12, "trillion"):
        if size <= rounded < 1000 * size:
            return f"{figure(rounded / size)} {word}"
    return figure(value)


def round_down(value: float, digits: int = 2) -> float:
    """A number a person would type, never above `value`."""
    if value <= 0:
        return 0.0
    exponent = math.floor(math.log10(value)) - digits + 1
    return float(f"{math.floor(value / 10.0**exponent + 1e-9)}e{exponent}")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[object], most: int = 8) -> str:
    words = [str(item) for item in items]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def joined(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def quote(text: str) -> str:
    """A user's text within a message, which a huge cell must not swamp."""
    return f"'{text}'" if len(text) <= 80 else f"'{text[:60]}…'"


def shortened(name: str, longest: int = 24) -> str:
    """A long one loses its middle, since names often differ only at the end."""
    if len(name) <= longest:
        return name
    return f"{name[: longest // 3].rstrip()}…{name[longest // 3 + 1 - longest :].lstrip()}"


def without_unit(name: str) -> str:
    """Of a column: time, for time (s) or time [s]."""
    return re.sub(r"(?:\([^()]*\)|\[[^\[\]]*\])$", "", name).rstrip()


def quoted(names: Iterable[str], most: int = 8) -> str:
    return listing(map(quote, names), most)


def name_lines(lines: Sequence[int] | NDArray[Any]) -> str:
    if len(lines) == 1:
        return f"line {lines[0]}"
    if len(lines) > 2 and lines[-1] - lines[0] == len(lines) - 1:
        return f"lines {lines[0]} to {lines[-1]}"
    more = f" and {len(lines) - 6:,} more" if len(lines) > 6 else ""
    return f"lines {', '.join(map(str, lines[:6]))}{more}"


def capitalized(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[0].upper() + text[1:]
