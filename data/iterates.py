"""Parse the θ values that a student printed, as numpy arrays or in columns."""

import re

import numpy as np

from core.errors import InputError
from core.numerics.arrays import Matrix
from core.wording import count

MOST_CHARACTERS = 500_000
# Digits that are part of a name, as in theta0 or float64, do not match.
_NUMBER = re.compile(
    r"(?<![\w.])[-+]?(?:(?:\d++\.?+\d*+|\.\d++)(?:e[-+]?\d++)?|inf|nan)(?![\w.])", re.I
)
_INDEX = re.compile(r"(?<=\w)\[\d+\]")  # as in theta[0]
_LIST = re.compile(r"\[([^\[\]]*)\]")


def _numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text)]


def _without_counter(rows: list[list[float]], width: int) -> list[list[float]]:
    if all(len(row) > width and row[0].is_integer() for row in rows):
        if {*np.diff([row[0] for row in rows])} - {1}:
            raise InputError("The steps are not consecutive. Print θ at every step.")
        return [row[1:] for row in rows]
    return rows


def read_iterates(text: str, width: int) -> Matrix:
    """One row for each step. If the text has brackets, everything outside them is ignored."""
    text = _INDEX.sub("", text.replace("−", "-"))
    if "..." in text or "…" in text:
        raise InputError(
            "Some rows were left out as '...'. Print θ inside the loop, at every step."
        )
    if "[" in text:
        rows = [numbers for inside in _LIST.findall(text) if (numbers := _numbers(inside))]
        if {len(row) for row in rows} == {1} and len(rows) % width == 0:  # column vectors
            rows = np.reshape(rows, (-1, width)).tolist()
    else:
        rows = [numbers for line in text.splitlines() if (numbers := _numbers(line))]
    rows = _without_counter(rows, width)
    if len(rows) < 2:
        raise InputError("Paste at least two θs: one, and the one after it.")
    for place, row in enumerate(rows, 1):
        if len(row) != width:
            raise InputError(
                f"θ number {place} has {count(len(row), 'value')}, and this model has {width}, "
                "intercept first. Leave out anything else, such as the cost, or put θ in brackets."
            )
    return np.array(rows)
