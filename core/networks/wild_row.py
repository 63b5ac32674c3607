import numpy as np

from core.design.dataset import Dataset
from core.wording import figure, quote

_FEWEST_ROWS = 20
_MOST_OF_THE_SPREAD = 0.5


def about_a_wild_row(fitted: Dataset, held_out: Dataset | None) -> str | None:
    """One target that is so far from the rest that a squared loss is mostly about it."""
    parts = [fitted, held_out] if held_out else [fitted]
    target = np.concatenate([part.target for part in parts])
    squares = (target - np.median(target)) ** 2
    if (
        fitted.classes
        or len(target) < _FEWEST_ROWS
        or not squares.max() > _MOST_OF_THE_SPREAD * squares.sum()
    ):
        return None
    row = int(squares.argmax())
    line, others = np.concatenate([part.lines for part in parts])[row], np.delete(target, row)
    spoilt = "the fit" if row < len(fitted) else "the held-out score"
    advice = "If it is a mistake, correct it"
    if target.min() > 0 and not fitted.target_is_logged:
        advice += "; if the column has a long tail, try its logarithm"
    return (
        f"{quote(fitted.target_label)} is {figure(target[row], 6)} "
        f"{f'on line {line}' if line else 'in an added row'}, and otherwise from "
        f"{figure(others.min())} to {figure(others.max())}, so that row largely decides {spoilt}. "
        f"{advice}"
    )
