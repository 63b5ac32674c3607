"""Other parameters that draw the very same curve, as −a·sin(−w·x) does for a·sin(w·x)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from core.curves.projection import Projection
from core.numerics.arrays import Indices, Matrix, Vector

_ROWS = 100
_ENDS = [("bottom", "top"), ("min", "max"), ("low", "high"), ("lower", "upper")]
_MOVES = 3  # at once: a sign inside a sine, that of its phase, and half a turn


def _phases(rows: Projection, values: Vector) -> tuple[Vector, Vector]:
    """For a parameter that only shifts a wave along: its period, and where its plainest period
    begins. For any other, both are NaN."""
    (periods, firsts), derivatives = np.full((2, len(values)), np.nan), rows.formula.derivatives
    kinds = np.array([derivatives.program.lines[line].kind for line in derivatives.turns])
    waves = zip(
        rows.formula.turns(values, rows.columns), kinds.reshape(-1, len(values)), strict=True
    )
    for turns, own_kinds in waves:
        is_phase = (np.ptp(turns, axis=1) == 0) & (turns[:, 0] != 0)
        periods[is_phase] = 2 * np.pi / np.abs(turns[is_phase, 0])
        # In sin(w·(x − m)), m is a place among the rows.
        firsts[is_phase] = np.where(own_kinds[is_phase] == "number", 0, max(rows.columns.min(), 0))
    return periods, firsts


def _ends(names: Sequence[str]) -> Indices:
    """Pairs of parameters whose names say that the first is the lesser, as Emin and Emax do."""
    folded = [name.casefold() for name in names]
    pairs = [
        (place, folded.index(other))
        for place, name in enumerate(folded)
        for low, high in _ENDS
        if (other := name.replace(low, high)) != name and other in folded
    ]
    return np.array(pairs, dtype=np.intp).reshape(-1, 2)


def _swapped(values: Vector, places: Indices) -> Matrix:
    """Each way to exchange two of them, as in exp(−a·x) − exp(−b·x)."""
    pairs = list(combinations(places, 2))
    others = np.tile(values, (len(pairs), 1))
    for other, (j, k) in zip(others, pairs, strict=True):
        other[[j, k]] = values[[k, j]]
    return others


@np.errstate(all="ignore")
def plainest_twin(whole: Projection, values: Vector) -> Vector:
    """The one with its top above its bottom, the fewest negative parameters, and each phase
    within one turn."""
    rows = whole.sample(_ROWS)
    heights = rows.formula.heights(values, rows.columns)
    # It is the curve that must stay the same, so the rows are put on it.
    same = Projection.of(rows.formula, rows.loss, rows.columns, heights)
    allowed = same.slack(0.0) + 1e-16 * float(heights.var())
    periods, firsts = _phases(rows, values)
    flips = 1 - 2 * np.eye(len(values))[~rows.formula.is_linear]
    shifts = np.diag(periods / 2)[periods > 0]
    lesser, greater = _ends(rows.formula.parameters).T

    def faults(stack: Matrix) -> Vector:
        is_odd = (stack < 0) | (stack < firsts) | (stack >= firsts + periods)
        return np.asarray(is_odd.sum(-1) + 2 * (stack[..., lesser] > stack[..., greater]).sum(-1))

    while faults(values):
        others = values[None]
        for _ in range(_MOVES):
            moved = others[:, None], others[:, None] * flips, others[:, None] + shifts
            others = np.unique(np.concatenate(moved, axis=1).reshape(-1, len(values)), axis=0)
        turned = np.where(periods > 0, firsts + (others - firsts) % periods, others)
        swapped = _swapped(values, np.flatnonzero(~rows.formula.is_linear))
        twins = same.solved(np.vstack([turned, others, swapped]))
        found = twins.values[twins.costs <= allowed]
        if not len(found) or faults(found).min() >= faults(values):
            break
        values = found[faults(found).argmin()]
    return values
