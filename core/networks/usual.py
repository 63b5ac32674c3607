"""What a network has where the user has chosen nothing. Links rely on these staying as they are."""

from core.objective.network import MAX_UNITS, MAX_WEIGHTS
from core.wording import round_down

_MOST_INPUTS_FOR_TANH = 16
_STRONGEST_PENALTY = 0.003
_MOST_ROWS_OF_A_RULE, _FEWEST_ROWS_TO_SPLIT = 8, 30
_MOST_ROWS_IN_ONE_BATCH = 500


def usual_hidden(rows: int, inputs: int, outputs: int) -> tuple[int, ...]:
    """Two layers, as wide as the rows can fill and the limit on weights allows."""
    units = 16 if rows < 100 else 32 if rows < 500 else MAX_UNITS
    while units * (inputs + units + outputs + 2) + outputs > MAX_WEIGHTS:
        units -= 4
    return units, units


def usual_activation(inputs: int) -> str:
    """tanh follows a smooth pattern in a few inputs more closely, and ReLU does better on many."""
    return "tanh" if inputs <= _MOST_INPUTS_FOR_TANH else "relu"


def usual_strength(rows: int, inputs: int) -> float:
    """With many inputs and few rows, it is easier to learn the noise than the pattern. A table
    too small to split has only the penalty to stop that, unless it is as small as a truth table."""
    if _MOST_ROWS_OF_A_RULE < rows < _FEWEST_ROWS_TO_SPLIT:
        return round_down(0.1 * min(inputs, 9) ** 0.5 / rows, 1)
    return round_down(min(0.01 * inputs**2 / rows, _STRONGEST_PENALTY), 1)


def usual_holdout(rows: int) -> float:
    """A few held-out rows would say little, and be missed by the fit."""
    return 0.0 if rows < _FEWEST_ROWS_TO_SPLIT else 0.15 if rows < 2000 else 0.1


def usual_batch(rows: int) -> int:
    return rows if rows <= _MOST_ROWS_IN_ONE_BATCH else 256
