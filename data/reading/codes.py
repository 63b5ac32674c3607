"""Numbers such as −999 that stand for a gap."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from core.numerics.arrays import Mask, Vector
from core.wording import count, quote
from data.reading.reading import Context, Reading
from data.table import Ambiguous, Answer, spell_date, spell_number

_FIRST_DAY_OF_9999 = 2_932_532
_LIKELY = re.compile(
    r"-?(?:9{2,}[78]?(?:\.9+)?|8{3,}|7{3,}|32767|65535|(?:1|9\.9+1?)e\+[23]\d)"
    r"|-(?:9(?:\.9+)?|88|77|999\.25|32768|[1-9]00+)"
)
_BESIDE_A_CODE = re.compile(r"9[5-8]|88|77|66|-[678]")  # "refused", beside 99 for "missing"


def _numbers(codes: list[str]) -> list[float]:
    found = []
    for code in codes:
        with suppress(ValueError):
            found.append(float(code.replace("−", "-").replace(",", ".")))
    return found


def without_declared(reading: Reading, context: Context) -> Reading:
    """By value, so that −999 also covers −999.0."""
    declared = _numbers(context.codes(context.options.missing))
    return _without(reading, np.isin(reading.values, declared), spell_number)


def without_open_ends(reading: Reading) -> Reading:
    """Databases write 9999-12-31 for "not yet"."""
    return _without(reading, reading.values >= _FIRST_DAY_OF_9999, spell_date)


def _without(reading: Reading, rows: Mask, spell: Callable[[float], str]) -> Reading:
    if not rows.any():
        return reading
    gaps = {int(row): spell(reading.values[row]) for row in np.flatnonzero(rows)}
    values = np.where(rows, np.nan, reading.values)
    return replace(reading, values=values, unreadable={**reading.unreadable, **gaps})


def _likely_code(
    values: Vector, real: list[float], has_codes: bool
) -> tuple[float, float, float] | None:
    """A value that looks like a code and stands far off, with the range of the others."""
    rest, suspects = values, list[float]()
    for end in np.fmin, np.fmax:
        while len(rest):
            text = spell_number(value := end.reduce(rest))
            is_companion = (has_codes or suspects) and _BESIDE_A_CODE.fullmatch(text)
            if not (is_companion or _LIKELY.fullmatch(text)):
                break
            suspects.append(float(value))
            rest = rest[rest != value]
    if not suspects or not len(rest):
        return None
    low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
    for value in suspects:
        is_round = value % 100 == 0 > value > -1e19  # -200 can be a code, but rarely is
        is_far = max(low - value, value - high) > high - low > 0 and not is_round
        is_impossible = value < 0 <= low < high and (
            (value <= -77 and not is_round) or np.count_nonzero(values == value) > 2
        )
        if value > 0 and is_far and np.mean(np.floor(rest) % 100 == 99) > 0.2:
            continue  # a price among prices
        if (is_far or is_impossible) and value not in real:
            return value, low, high
    return None


def question(reading: Reading, context: Context) -> Ambiguous | None:
    real = _numbers(context.codes(context.options.real))
    found = _likely_code(reading.values, real, bool(context.options.missing))
    if found is None:
        return None
    code, low, high = map(spell_number, found)
    rows = count(int(np.count_nonzero(reading.values == found[0])), "row")
    return Ambiguous(
        f"Column {quote(context.name)} has {code} in {rows}, far outside its other values "
        f"({low} to {high}). Say whether {code} is a code for missing.",
        {f"{code} means missing": Answer("missing", code), f"{code} is real": Answer("real", code)},
    )


def narrowed(readings: dict[str, Reading]) -> dict[str, Reading]:
    """A code that is an ordinary value in another column is declared for its own column only."""

    def asked(reading: Reading) -> list[Answer]:
        return list(reading.doubt.choices.values()) if reading.doubt else []

    narrow = dict(readings)
    for name, reading in readings.items():
        for answer in (answer for answer in asked(reading) if answer.option == "missing"):
            others = (r for r in readings.values() if r.kind == "number" and answer not in asked(r))
            if reading.doubt and any((r.values == float(answer.value)).any() for r in others):
                own = Answer("missing", f"{name}={answer.value}")
                choices = {k: own if a == answer else a for k, a in reading.doubt.choices.items()}
                narrow[name] = replace(reading, doubt=Ambiguous(str(reading.doubt), choices))
    return narrow
