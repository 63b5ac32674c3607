"""Other parameters that draw the very same curve, as −a·sin(−w·x) does for a·sin(w·x)."""

import numpy as np

from core.curves.projection import Projection
from core.numerics.arrays import Matrix, Vector

_ROWS = 100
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


@np.errstate(all="ignore")
def plainest_twin(whole: Projection, values: Vector) -> Vector:
    """The one with the fewest negative parameters, and with each phase within one turn."""
    rows = whole.sample(_ROWS)
    heights = rows.formula.heights(values, rows.columns)
    # It is the curve that must stay the same, so the rows are put on it.
    same = Projection.of(rows.formula, rows.loss, rows.columns, heights)
    allowed = same.slack(0.0) + 1e-16 * float(heights.var())
    periods, firsts = _phases(rows, values)
    flips = 1 - 2 * np.eye(len(values))[~rows.formula.is_linear]
    shifts = np.diag(periods / 2)[periods > 0]

    def faults(stack: Matrix) -> Vector:
        return np.asarray(((stack < 0) | (stack < firsts) | (stack >= firsts + periods)).sum(-1))

    while faults(values):
        others = values[None]
        for _ in range(_MOVES):
            moved = others[:, None], others[:, None] * flips, others[:, None] + shifts
            others = np.unique(np.concatenate(moved, axis=1).reshape(-1, len(values)), axis=0)
        turned = np.where(periods > 0, firsts + (others - firsts) % periods, others)
        twins = same.solved(np.vstack([turned, others]))
        found = twins.values[twins.costs <= allowed]
        if not len(found) or faults(found).min() >= faults(values):
            break
        values = found[faults(found).argmin()]
    return values
