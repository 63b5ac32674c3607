"""When a θ that does not change is a mistake: it may also have arrived, or be moving too slowly."""

import numpy as np

from core.loops.frames import Frame
from core.loops.given import Given
from core.loops.printout import Printout

_SETTLED_BY = 10  # steps, after which a right loop may have reached the best fit
_SLIGHTEST_RATE = 1e-3  # that anyone would choose, as a share of the largest that is safe
_NEAR = 0.3  # to the best fit, in deviations of the target


def _cost_changes(printout: Printout, rows: slice) -> bool:
    """Whether a number beside θ, other than a counter, changes within these rows."""
    if printout.beside is None or len(printout) < 4:
        return False
    beside = printout.beside[1:-1][rows]  # the first and last are beside other lines too
    return bool(((np.ptp(beside, axis=0) > 0) & (beside % 1).any(axis=0)).any())


def _may_have_settled(printout: Printout, frames: list[Frame], given: Given) -> bool:
    theta, counters, rows = printout.thetas[0], printout.counters, frames[0].problem.rows
    if counters is not None and counters[0] >= _SETTLED_BY:
        return not printout.is_whole or _is_near_the_best(printout, frames)
    # Row by row, one epoch can be enough.
    is_quick = not given.rate or given.rate * rows > 3
    return is_quick and bool(theta.any()) and _is_near_the_best(printout, frames)


def _is_near_the_best(printout: Printout, frames: list[Frame]) -> bool:
    usual = (frame for frame in frames if frame.rarity <= 2)
    return any(f.problem.remoteness(f.own(printout.thetas[-1])) < _NEAR for f in usual)


def should_have_moved(printout: Printout, frames: list[Frame], given: Given) -> bool:
    """Whether a right loop would have changed the digits printed, in each of the common frames."""
    if _may_have_settled(printout, frames, given):
        return False
    theta, tolerance, counters = printout.thetas[0], printout.tolerance[0], printout.counters
    if printout.is_whole:  # such a θ was typed, unless its cost shows that it was rounded
        is_rounded = _cost_changes(printout, slice(None))
        tolerance = np.maximum(tolerance, 0.5) if is_rounded else np.minimum(tolerance, 0.005)
    steps = len(printout) - 1 if counters is None else np.ptp(counters)
    rate = given.rate or _SLIGHTEST_RATE / frames[0].problem.steepest

    def would_show(frame: Frame) -> bool:
        moves = rate * steps * np.abs(frame.problem.loss_gradient(frame.own(theta)))
        return bool((moves > 10 * frame.own(tolerance)).any())

    return all(would_show(frame) for frame in frames if frame.is_common)


def sticks_at_integers(printout: Printout, frames: list[Frame]) -> bool:
    """Whether θ moves only among whole numbers, short of the best fit, and not through rounding."""
    if (
        not printout.is_whole
        or len(printout) < 6
        or np.signbit(printout.thetas[printout.thetas == 0]).any()
    ):
        return False
    has_stuck = not printout.moves[-4:].any() and not _cost_changes(printout, slice(-2, None))
    shows_decimals = printout.rounding.max() < 0.01
    return (has_stuck or shows_decimals) and not _is_near_the_best(printout, frames)
