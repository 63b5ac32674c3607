"""Values so unlike the rest of their column that only the user knows whether they are real."""

import re
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from core.numerics.arrays import median_of_sorted, row_blocks
from core.wording import count, quote
from data.preparing.columns import present
from data.reading.reading import declared_numbers
from data.table import Ambiguous, Answer, Column, Table, lines_of, spell_number

# `with_code_like_ends` must let through every fraction that a code here can have.
_LIKELY_CODE = re.compile(
    r"-?(?:9{2,}[78]?(?:\.9+)?|8{3,}|7{3,}|32767|65535|(?:1|9\.9+1?)e\+[23]\d)"
    r"|-(?:9(?:\.9+)?|88|77|999\.25|32768|[1-9]00+)"
)
_COMPANION_CODE = re.compile(r"9[5-8]|88|77|66|-[678]")  # codes that often go with 99
_LEAST_POINT_NINE = 0.87  # After fifteen digits, .9 is stored as .875.
_MOST_FAR_VALUES = 5
_FEWEST_OTHERS = 7
_SAMPLE = 5000  # rows
_OUTLIER_FACTOR = 30
_LIGHTEST_TAIL = 4  # Even normal data reach about this many median absolute deviations.


class _Outlier(NamedTuple):
    value: float
    low: float  # of the other values
    high: float


def with_code_like_ends(columns: Sequence[Column]) -> set[Column]:
    """Those that are worth a look by `about_codes`. A code is whole, or ends in .25 or .9."""
    numbers = [column for column in columns if column.kind == "number"]
    fractions = np.abs([column.span for column in numbers]).reshape(-1, 2) % 1
    is_like_a_code = (fractions == 0) | (fractions == 0.25) | (fractions > _LEAST_POINT_NINE)
    return set(compress(numbers, is_like_a_code.any(axis=1)))


@np.errstate(over="ignore", invalid="ignore")
def with_long_tails(columns: Sequence[Column]) -> set[Column]:
    """Those that are worth a look by `about_far_values`. The typical offset from the middle is no
    less than that of the nearer quartile, which settles most columns."""
    numbers, found = [column for column in columns if column.kind == "number"], set[Column]()
    rows = len(numbers[0].values) if numbers else 0
    for block in row_blocks(len(numbers), min(rows, _SAMPLE), at_least=1):
        some = numbers[block]
        lines = lines_of(some, _sampled(rows))
        lines[lines == 0] = np.nan
        lines.sort()
        last = np.count_nonzero(~np.isnan(lines), axis=1) - 1
        quarter = (last + 1) // 4 + 1
        places = np.array([quarter, last // 2, (last + 1) // 2, last - quarter])
        lower, below, above, upper = lines[np.arange(len(some)), places.clip(0, last.clip(0))]
        middle, (low, high) = (below + above) / 2, np.transpose([column.span for column in some])
        farthest = np.maximum(middle - low, high - middle)
        least_typical = np.minimum(middle - lower, upper - middle)
        found.update(compress(some, farthest >= _OUTLIER_FACTOR * _LIGHTEST_TAIL * least_typical))
    return found


def _sampled(rows: int) -> slice:
    return slice(None, None, rows // _SAMPLE + 1)


def about_codes(column: Column, table: Table) -> Ambiguous | None:
    """Ask about a usual code for missing, such as −999, even if it is not very far off."""
    if column.kind != "number" or not table.is_from_a_file:
        return None
    real = declared_numbers(table.understood.real, column.name)
    found = _likely_code(column, real, bool(table.understood.missing))
    return found and _question(found, column, table)


def about_far_values(column: Column, table: Table) -> Ambiguous | None:
    if column.kind != "number":
        return None
    found = _far_value(column, declared_numbers(table.understood.real, column.name))
    return found and _question(found, column, table)


def _question(odd: _Outlier, column: Column, table: Table) -> Ambiguous:
    code, low, high = map(spell_number, odd)
    rows = count(int(np.count_nonzero(column.values == odd.value)), "row")
    # A code that is an ordinary value in another column is declared for its own column only.
    holders = (c for c in table.columns if c.kind == "number" and (c.values == odd.value).any())
    is_ordinary_elsewhere = any(
        c is not column and not (_likely_code(c, [], True) or _far_value(c, [])) for c in holders
    )
    missing = f"{column.name}={code}" if is_ordinary_elsewhere else code
    return Ambiguous(
        f"Column {quote(column.name)} has {code} in {rows}, far outside its other values "
        f"({low} to {high}). Say whether {code} is a code for missing.",
        {
            f"{code} means missing": Answer("missing", missing),
            f"{code} is real": Answer("real", code),
        },
    )


def _likely_code(column: Column, real: list[float], has_codes: bool) -> _Outlier | None:
    values = column.values
    rest, suspects = values, list[float]()
    for end, extreme in zip((np.fmin, np.fmax), column.span, strict=True):
        while len(rest):
            text = spell_number(value := end.reduce(rest) if suspects else extreme)
            is_companion = (has_codes or suspects) and _COMPANION_CODE.fullmatch(text)
            if not (is_companion or _LIKELY_CODE.fullmatch(text)):
                break
            suspects.append(float(value))
            rest = rest[rest != value]
    if not suspects or not len(rest):
        return None
    low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
    for value in suspects:
        is_round = value % 100 == 0 > value > -1e19  # -200 can be a code, but rarely is.
        is_far = max(low - value, value - high) > high - low > 0 and not is_round
        is_impossible = value < 0 <= low < high and (
            (value <= -77 and not is_round) or np.count_nonzero(values == value) > 2
        )
        if value > 0 and is_far and np.mean(np.floor(rest) % 100 == 99) > 0.2:
            continue  # Among prices that end in 99, 9999 is just another.
        if (is_far or is_impossible) and value not in real:
            return _Outlier(value, low, high)
    return None


def _far_value(column: Column, real: list[float]) -> _Outlier | None:
    """The nearest of a few outliers that lie many times farther out than all the other values.

    The heavier the tail of the others, as with incomes, the farther out an outlier must be. Zeros
    are ignored, since they say nothing about the scale of a column that is mostly zeros.
    """
    values, (low, high) = column.values, column.span
    sample = values[_sampled(len(values))]
    sample = sample[np.abs(sample) > 0]
    if len(sample) <= _FEWEST_OTHERS:
        return None
    middle = float(median_of_sorted(np.sort(sample)))
    farthest = max(middle - low, high - middle)
    offsets = np.sort(np.abs(sample - middle))
    typical = float(median_of_sorted(offsets)) or abs(middle) or 1.0

    def outlier_distance(reach: float) -> float:
        return float(_OUTLIER_FACTOR * max(reach, typical) * max(reach / typical, _LIGHTEST_TAIL))

    # The other values reach at least this far, which rules out most columns without a full sort.
    below_the_farthest = offsets[:-1][offsets[:-1] < offsets[1:]]  # each distance once
    least_reach = below_the_farthest[: 1 - _MOST_FAR_VALUES].max(initial=0)
    if farthest < outlier_distance(least_reach):
        return None
    levels, uses = np.unique(present(column), return_counts=True)
    order = np.argsort(np.abs(levels - middle))
    levels, uses, distances = levels[order], uses[order], np.abs(levels - middle)[order]
    for first in range(max(len(levels) - _MOST_FAR_VALUES, 1), len(levels)):
        is_outlier = distances[first] > outlier_distance(distances[first - 1])
        if is_outlier and 4 * uses[first:].sum() <= uses.sum() and levels[first] not in real:
            return _Outlier(levels[first], levels[:first].min(), levels[:first].max())
    return None
