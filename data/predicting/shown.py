"""A workbook's numbers as their format codes show them: 3011 under 00000 is 03011."""

import re
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

from data.reading.sheet import Format, format_of, moment_of

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^]]*\]|am/pm|y+|m+|d+|h+|s+|[0#?][0#?,]*(?:\.[0#?]+)?|\.[0#]+|.', re.I
)
_UNSUPPORTED = re.compile(r"(?i)general|@|e[-+]|\?/|\[[<>=hms]|s\.0|[0#],(?![0#])")
_DATE_PARTS = {
    "yy": "%y",
    "yyyy": "%Y",
    "mmm": "%b",
    "mmmm": "%B",
    "ddd": "%a",
    "dddd": "%A",
    "am/pm": "%p",
}


def shown(value: float, code: str, epoch: datetime) -> str | None:
    """Return None for codes that are not supported, such as fractions and conditions."""
    sections = _sections(code)
    if sections is None:
        return None
    place = 1 if value < 0 else 2 if value == 0 else 0
    tokens, sign = sections[0], "-" if value < 0 else ""
    if place < len(sections) and any(map(_is_digits, sections[place])):
        tokens, sign = sections[place], ""
    try:
        if format_of(code) in (Format.DATE, Format.TIME):
            # The built-in date may hide a time of day, and a time may hide whole days.
            if code == "yyyy-mm-dd" or (format_of(code) == Format.TIME and not 0 <= value < 1):
                return None
            return _date(moment_of(round(value * 86_400) / 86_400, epoch), tokens)
        return sign + _number(Decimal(repr(abs(value))), tokens).strip()
    except (ArithmeticError, LookupError):
        return None


@cache
def _sections(code: str) -> list[list[str]] | None:
    """The tokens for positive numbers, and perhaps for negative ones and zero."""
    if _UNSUPPORTED.search(re.sub(r'"[^"]*"|;[^;]*@[^;]*$|\[[A-Za-z]{3,}\]', "", code)):
        return None
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _is_digits(token: str) -> bool:
    return token.lstrip(".")[:1] in ("0", "#")


def _literal(token: str) -> str:
    if token[0] == "[":  # a colour, or a currency such as [$€-407]
        return token[2:-1].split("-")[0] if token[1] == "$" else ""
    return "" if token[0] in "_*?" else token.strip('"').removeprefix("\\")


def _number(size: Decimal, tokens: list[str]) -> str:
    """The digits fill their places from the right, as in 000-00-0000."""
    places = [i for i, token in enumerate(tokens) if _is_digits(token)]
    pattern, _, decimals = "".join(tokens[i] for i in places).partition(".")
    size = size.scaleb(2 * tokens.count("%"))
    size = size.quantize(Decimal(1).scaleb(-len(decimals)), ROUND_HALF_UP)
    whole, _, fraction = format(size, ",f" if "," in pattern else "f").partition(".")
    whole = whole.zfill(pattern.count("0"))
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    parts = list(map(_literal, tokens))
    for i in reversed(places[1:]):
        length = len(tokens[i].partition(".")[0])
        whole, parts[i] = whole[:-length], whole[-length:]
    parts[places[0]] = whole
    parts[places[-1]] += f".{fraction}" if fraction else ""
    return "".join(parts)


def _date(moment: datetime, tokens: list[str]) -> str:
    letters = [token.lower() for token in tokens]
    hour = (moment.hour - 1) % 12 + 1 if "am/pm" in letters else moment.hour
    numbers = {"d": moment.day, "m": moment.month, "h": hour, "s": moment.second}
    parts = []
    for i, (token, letter) in enumerate(zip(tokens, letters, strict=True)):
        is_minutes = letter[0] == "m" and ":" in (*letters[i - 1 : i], *letters[i + 1 : i + 2])
        if letter in _DATE_PARTS:
            parts.append(moment.strftime(_DATE_PARTS[letter]))
        elif letter[0] in "ymdhs":
            parts.append(f"{moment.minute if is_minutes else numbers[letter[0]]:0{len(letter)}}")
        else:
            parts.append(_literal(token))
    return "".join(parts)
