"""Whether one way of predicting some rows is better than another, by more than chance."""

import numpy as np

from core.losses.base import Loss
from core.numerics.arrays import Vector

_STANDARD_ERRORS = 2.5  # more than the usual 2, since the same rows may have chosen when to stop
_PLAIN_GAP, _ENOUGH_ROWS = 0.4, 8  # times a guess's loss, which needs no test on so many rows
_WILD_SHARE = 0.005


def is_clearly_lower(errors: Vector, others: Vector) -> bool:
    """They are compared row by row. The widest few gaps are capped, so that one wild row can
    neither make the case nor drown it."""
    if len(errors) < 3 or not np.isfinite(errors).all():
        return False
    gains = others - errors
    cap = np.sort(np.abs(gains))[-2 - int(_WILD_SHARE * len(gains))]
    if cap:
        gains = gains.clip(-cap, cap)
    needed = _STANDARD_ERRORS * (1 + 3 / (len(gains) - 1))  # much as Student's t grows on few rows
    return bool(gains.mean() > needed * gains.std(ddof=1) / len(gains) ** 0.5)


def beats_one_guess(loss: Loss, scores: Vector, target: Vector, fitted: Vector) -> bool:
    """The guess is the one that best suits the `fitted` targets."""
    best = loss.best_constant(fitted) if loss.classifies() else fitted.mean(keepdims=True)
    guesses = np.repeat(best[:, None], len(target), axis=1).reshape(scores.shape)
    own, guessed = loss.value(scores, target), loss.value(guesses, target)
    plain_gap = _PLAIN_GAP ** max(_ENOUGH_ROWS / len(target), 1)  # fewer rows must show more
    return bool(own.sum() < plain_gap * guessed.sum()) or is_clearly_lower(own, guessed)
