"""How much of a printout speaks for a loop that fits it, in bits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.loops.cost import Batches, Fault
from core.loops.faults import Truncated
from core.loops.given import Given
from core.loops.least_squares import Unknowns
from core.loops.loop import Effort
from core.loops.printout import SLACK
from core.loops.retrace import replayed, rows_in_reach
from core.loops.retraced import Retraced
from core.numerics.arrays import Matrix

_BITS_OF_A_CLEAR_DIFFERENCE = 3


def _bits(distances: Matrix, tolerance: Matrix) -> Matrix:
    shares = np.nan_to_num(np.abs(distances) / (SLACK * tolerance), nan=1e6)
    return np.asarray(np.log2(np.maximum(shares, 1)))


def _of_the_moves(retraced: Retraced) -> Matrix:
    """Moves too small to show add up over many rows, so the rows are thinned as suits them best.
    The first row counts only if the run began at zero."""
    printout, rows = retraced.loop.printout, retraced.matched
    thetas, tolerance = printout.thetas[:rows], printout.tolerance[:rows]
    strides = (2**power for power in range(rows.bit_length()))
    thinned = (_bits(np.diff(thetas[::n], axis=0, prepend=0), tolerance[::n]) for n in strides)
    return max((bits[int(retraced.start.any()) :] for bits in thinned), key=np.sum)


def _without_the_mistake(retraced: Retraced, given: Given, effort: Effort) -> Iterator[Matrix]:
    """The first rows that it would print, with its numbers as they are and then fitted anew.
    Batches in another order go much as plain descent does, so that is tried too."""
    loop = retraced.loop._replace(fault=Fault())
    numbers = {name: value for name, value in retraced.numbers.items() if name != "gain"}
    honest = [replace(retraced, loop=loop, numbers=numbers)]
    if loop.updates_in_a_step > 1:
        faster = numbers | {"rate": numbers["rate"] * loop.updates_in_a_step}
        honest.append(replace(retraced, loop=loop._replace(batches=Batches()), numbers=faster))
    rows = min(retraced.matched, rows_in_reach(honest[0], 4 * len(numbers)))
    held = given.penalties if given.strength else []
    for one in honest:
        yield replayed(one, rows, effort)[0]
        unknowns = Unknowns(one.loop, list(numbers), given, effort)
        at = unknowns.solved(unknowns.of(one.numbers, one.start), rows, False, held).at
        refitted = replace(one, numbers=unknowns.numbers(at), start=unknowns.start(at))
        yield replayed(refitted, rows, effort)[0]


def evidence(retraced: Retraced, given: Given, effort: Effort) -> Matrix:
    """For each of some printed numbers. A mistake gets no credit for what a right loop explains."""
    bits, printout = _of_the_moves(retraced), retraced.loop.printout
    # Integers that are matched exactly need no allowance for rounding.
    is_exact = isinstance(retraced.loop.fault, Truncated) and retraced.misfit < 1e-9
    if is_exact or not retraced.loop.fault.name:
        return bits
    beyond = (
        _bits(printed - printout.thetas[: len(printed)], printout.tolerance[: len(printed)])
        for printed in _without_the_mistake(retraced, given, effort)
    )
    least = min(beyond, key=lambda each: float(each.sum()))
    # A slight difference can come of a shuffle or the like, however many rows show it.
    if retraced.loop.batches.size or least.max(initial=0) < _BITS_OF_A_CLEAR_DIFFERENCE:
        least = least.max(axis=0, keepdims=True, initial=0)
    return least if least.sum() < bits.sum() else bits
