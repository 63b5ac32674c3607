"""The loops that differ from one in a single choice, and how rare each choice is."""

from collections.abc import Iterator

import numpy as np

from core.loops.cost import Batches, Fault
from core.loops.faults import OneAtATime, OneParameter, WrongSign
from core.loops.frames import Frame
from core.loops.given import Given
from core.loops.loop import Loop, Timing
from core.loops.methods import COORDINATE, METHODS, PLAIN
from core.loops.printout import Printout
from core.loops.retraced import Retraced

# A loop, and how much less rare it is for what the last one showed.
Hinted = tuple[Loop, float]

# The usual numbers of steps between rows, and of rows in a batch, each with its rarity.
_GAPS = {1: 0, 10: 0, 100: 0, 50: 1, 5: 1, 20: 1, 1000: 1, 200: 1.5, 2: 1.5, 25: 2, 500: 2}
_SIZES = {0: 0, 1: -0.5, 32: 0.5, 16: 0.5, 10: 0.5, 8: 1, 20: 1, 4: 1.5, 5: 1.5, 64: 1.5, 25: 2}
_SIZES |= dict.fromkeys((2, 50, 100, 128, 256), 2.5)
_FEW_BITS = 25


def rarity(loop: Loop) -> float:
    """In finer detail than the loop's own, to order the search."""
    (lead, gap, shift), batches = loop.timing, loop.batches
    total = loop.rarity + _GAPS.get(gap, 2) + 2.5 * bool(shift) + _SIZES.get(batches.size, 3)
    total += 1.5 * (batches.remainder != "mean") + 0.5 * (not batches.counts_epochs)
    return total + 0.7 * (lead != _leads(loop)[0])


def _possible_leads(printout: Printout, gap: int) -> list[int]:
    """Counters may count from 0 or from 1, and θ may be printed before the update or after."""
    if not printout.thetas[0].any() and printout.bits[1:2].sum() > 3:
        return [0]
    if printout.counters is None:
        return list(dict.fromkeys([1, 0, gap]))
    first = max(int(printout.counters[0]), 0)
    return [1, 0] if first < 2 else [first, first + 1, 0]


def _leads(loop: Loop) -> list[int]:
    """What came before the first row matters to a loop with memory, or if little came after."""
    if loop.has_memory or loop.printout.bits_so_far[-1] < _FEW_BITS:
        return _possible_leads(loop.printout, loop.timing.gap)
    return [0]


def _with_leads(loop: Loop) -> Iterator[Loop]:
    return (loop._replace(timing=loop.timing._replace(lead=lead)) for lead in _leads(loop))


def variants(loop: Loop, given: Given) -> Iterator[Loop]:
    """With each lead, and each way to step under an L1 penalty."""
    ways = (loop.shrinks, not loop.shrinks) if "l1" in given.penalties else (False,)
    varied = (each._replace(shrinks=way) for way in ways for each in _with_leads(loop))
    return (each for each in varied if _is_possible(each, given))


def _likely_rates(loop: Loop, given: Given) -> list[float]:
    """The α that was given, or else that of a first step from zero."""
    frame = loop.frame
    if given.rate:
        return given.right_rates(frame.problem)
    own = frame.own(loop.printout.thetas[0])
    slope = loop._replace(batches=Batches()).cost({"rate": np.ones((1, 1))}).loss_gradient(0 * own)
    rate = float(np.linalg.norm(own) / np.linalg.norm(slope))
    return [rate] if 0 < rate < np.inf else []


def _gaps(near: Retraced, given: Given) -> dict[int, float]:
    gap = near.loop.timing.gap
    gaps = dict.fromkeys([10, 100] if gap == 1 else _GAPS, 0.0)
    if gap > 1:
        gaps |= dict.fromkeys([gap - 1, gap + 1, round(gap * 0.75), round(gap * 1.5)], -1.0)
    # k steps at a small α go about as far as one at k × α.
    for rate in _likely_rates(near.loop, given):
        if 1.5 < (estimate := gap * near.numbers["rate"] / rate) < 1e6:
            usual = min(_GAPS, key=lambda usual: abs(np.log(usual / estimate)))
            gaps |= {round(estimate): 1.0, usual: 2.0}
    return gaps


def timings(near: Retraced, given: Given) -> Iterator[Hinted]:
    loop, counters = near.loop, near.loop.printout.counters
    _, gap, shift = loop.timing
    if counters is None:
        for other, hint in _gaps(near, given).items():
            timing = Timing(0, other, 1 - other if shift < -1 else shift * (other > 1))
            yield loop._replace(timing=timing), hint
        shifts = {0, 1 - gap, -(gap > 1)}
    else:
        shifts = {0, int(np.ptp(counters) >= len(counters))}
    yield from ((loop._replace(timing=Timing(0, gap, other)), 0) for other in shifts)


def batchings(near: Retraced, given: Given) -> Iterator[Hinted]:
    loop = near.loop
    rows, size = loop.frame.problem.rows, loop.batches.size
    sizes = [*_SIZES, *([size - 1, size + 1] if size else [])]
    hints = dict.fromkeys(sizes, -1.0 if given.rate else 0.0) | {0: 0.0, 1: 0.0}
    # An epoch of n batches goes about as far as one step at n × α.
    estimates = [near.numbers["rate"] / rate for rate in given.right_rates(loop.frame.problem)]
    if 0 < near.numbers.get("beta", 0) < 1:  # and keeps βⁿ of its velocity
        estimates = [np.log(near.numbers["beta"]) / np.log(0.9)]
    for per_epoch in (loop.updates_in_a_step * estimate for estimate in estimates):
        if 1.3 < per_epoch < 2 * rows:
            for n in [*sizes, round(rows / per_epoch)]:
                if 0.75 < Batches(n).per_epoch(rows) / per_epoch < 1.35:
                    hints[n] = 2.0
    yield from ((loop._replace(batches=Batches(n)), hint) for n, hint in hints.items() if n < rows)
    # Between batches, θ jumps about.
    hint = 1.0 if loop.printout.is_noisy else -2.0
    yield from ((loop._replace(batches=Batches(n, False)), hint) for n in sizes if 0 < n < rows)
    if size and rows % size:
        for way in ("full", "dropped"):
            yield loop._replace(batches=loop.batches._replace(remainder=way)), 0


def stuck_parameters(loop: Loop) -> list[Fault]:
    still = loop.frame.order[~loop.printout.is_moving].tolist()
    return [
        OneParameter(place, place) for place in still if len(still) < min(3, len(loop.frame.order))
    ]


def _is_possible(loop: Loop, given: Given) -> bool:
    method, has_l1 = loop.method, "l1" in given.penalties
    if isinstance(loop.fault, WrongSign) and loop.frame.target_scale < 0:
        return False  # climbing for the other class is just a sigmoid the wrong way round
    if not method.has_rate:
        is_plain = not (loop.batches.size or loop.fault.has_memory or loop.fault.passes > 1)
        return is_plain and (not has_l1 or (method is COORDINATE and loop.shrinks))
    return method is PLAIN or not isinstance(loop.fault, OneAtATime)


def neighbours(
    near: Retraced, given: Given, frames: list[Frame], faults: list[Fault]
) -> Iterator[Hinted]:
    loop = near.loop
    changed = [*timings(near, given), *batchings(near, given)]
    for method in METHODS:  # one with no rate is likelier if none was given
        changed.append((loop._replace(method=method), 0 if method.has_rate or given.rate else 1.5))
    stuck = stuck_parameters(loop)
    changed += (
        (loop._replace(fault=fault), 2.0 * (fault in stuck)) for fault in (Fault(), *faults)
    )
    if near.misfit < 0.1 and "beta" in near.numbers:  # momentum passes for some mistakes
        changed += (
            (loop._replace(method=PLAIN, fault=fault), 1.0) for fault in faults if fault.has_memory
        )
    if near.misfit < 0.3:
        alike = (frame for frame in frames if frame.order is loop.frame.order)
        changed += ((loop._replace(frame=frame), 0) for frame in alike)
    for other, hint in changed:
        for each in variants(other, given):
            yield each, hint - 0.7 * (each.shrinks != loop.shrinks)
