"""When a θ that does not change is a mistake: it may also have arrived, or be moving too slowly."""

import numpy as np

from core.loops.frames import Frame
from core.loops.given import Given
from core.loops.printout import Printout

_SETTLED_BY = 10  # steps, after which a right loop may have reached the best fit
_SLIGHTEST_RATE = 1e-3  # that anyone would choose, as a share of the largest that is safe
_SMALL_INTEGER = 1000


def should_have_moved(printout: Printout, frames: list[Frame], given: Given) -> bool:
    """Whether a right loop would have changed the digits printed, in each of the common frames."""
    theta, tolerance, counters = printout.thetas[0], printout.tolerance[0], printout.counters
    if printout.is_whole:  # such a θ was typed, and not rounded
        tolerance = np.minimum(tolerance, 0.005)
    elif counters is not None and counters[0] >= _SETTLED_BY:
        return False
    steps = len(printout) - 1 if counters is None else np.ptp(counters)
    rate = given.rate or _SLIGHTEST_RATE / frames[0].problem.steepest

    def would_show(frame: Frame) -> bool:
        moves = rate * steps * np.abs(frame.problem.loss_gradient(frame.own(theta)))
        return bool((moves > 10 * frame.own(tolerance)).any())

    return all(would_show(frame) for frame in frames if frame.is_common)


def sticks_at_integers(printout: Printout, frames: list[Frame]) -> bool:
    """Whether θ moves only among whole numbers, short of the best fit, and not through rounding."""
    last = printout.thetas[-1]
    has_stuck = not printout.moves[-3:].any() and abs(last).max() < _SMALL_INTEGER
    shows_decimals = printout.rounding.max() < 0.01
    if not (printout.is_whole and len(printout) > 5 and (has_stuck or shows_decimals)):
        return False
    common = (frame for frame in frames if frame.is_common)
    return all(frame.problem.remoteness(frame.own(last)) > 1e-3 for frame in common)
