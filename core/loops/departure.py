"""Where a loop that nothing explains first parts from the right loop that is nearest to it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import numpy as np

from core.loops.given import Given
from core.loops.guesses import stacked
from core.loops.loop import Effort, Loop, TooMuchEffort
from core.loops.printout import SLACK
from core.loops.retrace import first_rows
from core.loops.retraced import Miss, Retraced
from core.numerics.arrays import Matrix, Vector

_MOST_ROWS = 50
_MOST_EFFORT_OF_A_RUN = 15_000
_MOST_EFFORT = 1_000_000


@dataclass(frozen=True, eq=False)
class Departure:
    loop: Loop
    rate: float
    is_given: bool  # the rate was given, and not chosen to fit
    miss: Miss

    @property
    def agreement(self) -> int:
        """How many numbers agree with it up to this row, not counting a start or a fitted α."""
        row, before, _, got, is_astray = self.miss
        earlier = len(got) * (row - (not self.loop.timing.lead))
        return max(earlier + int(((got != before) & ~is_astray).sum()) - (not self.is_given), 0)

    def closeness(self) -> tuple[int, float]:
        _, before, expected, got, _ = self.miss
        missed = np.log(np.linalg.norm(got - expected) / np.linalg.norm(got - before))
        # To miss by the whole move or by twice that says little of which loop is nearer.
        missed -= np.clip(missed, 0, 1)
        return self.agreement, -float(np.nan_to_num(missed, nan=99)) - self.loop.rarity


def _first_miss(loop: Loop, printed: Matrix, start: Vector) -> Miss | None:
    thetas, tolerance = (
        each[: len(printed)] for each in (loop.printout.thetas, loop.printout.tolerance)
    )
    # The start was rounded too, and that spreads to every parameter.
    is_astray = ~(abs(printed - thetas) <= SLACK * (tolerance + tolerance[0].max() * start.any()))
    row = int(is_astray.any(axis=1).argmax())
    # Nothing says that the run began at zero, unless half of θ agrees with that.
    if not is_astray.any() or (not row and is_astray[0].mean() > 0.5):
        return None
    before = thetas[row - 1] if row else loop.frame.printed(start)
    return Miss(row, before, printed[row], thetas[row], is_astray[row])


def _rates(near: Retraced, loop: Loop, start: Vector, given: Given) -> list[float]:
    """A mistake bends the rate that was fitted, so the one that was given is better."""
    if given.rate:
        shares = [1, *(1 - beta for beta in loop.method.numbers.get("beta", ()))]
        return [rate * share for share in shares for rate in given.right_rates(loop.frame.problem)]
    row = int(not loop.timing.lead)
    if loop.has_memory or loop.steps(2)[row] != 1:
        return [near.numbers["rate"]]
    # Any one parameter may be the one whose first step is right.
    own = (start - loop.frame.own(loop.printout.thetas[row])) / loop.cost({}).gradient(start)
    return [near.numbers["rate"], *own[(own > 0) & np.isfinite(own)][:20].tolist()]


def _departures(near: Retraced, given: Given, effort: Effort) -> Iterator[Departure]:
    if near.miss:
        yield Departure(near.loop, near.numbers["rate"], False, near.miss)
    printout = near.loop.printout
    first = near.loop.frame.own(printout.thetas[0])
    starts = [first, 0 * first] if first.any() and printout.may_begin_at_first_step else [first]
    for lead, start in enumerate(starts):
        loop = near.loop._replace(timing=near.loop.timing._replace(lead=lead))
        strengths = given.likely_strengths(loop.frame.problem.rows)
        trials = list(product(_rates(near, loop, start, given), strengths))
        numbers, rows = stacked(loop, given, trials), _MOST_ROWS
        if loop.effort(numbers, loop.steps(rows), len(trials)) > _MOST_EFFORT_OF_A_RUN:
            rows = first_rows(loop)
        rates = numbers["rate"][:, 0].tolist()
        runs = loop.printed(numbers, np.tile(start, (len(rates), 1)), rows, effort)
        for rate, printed in zip(rates, runs, strict=True):
            if miss := _first_miss(loop, printed, start):
                yield Departure(loop, rate, bool(given.rate), miss)


def nearest_departure(near_misses: list[Retraced], given: Given) -> Departure | None:
    found: list[Departure] = []
    effort = Effort(_MOST_EFFORT)
    for near in near_misses:
        with suppress(TooMuchEffort):
            found += _departures(near, given, effort)
    return max(found, key=Departure.closeness, default=None)
