"""A start from which a run has something to show, and still ends at the best found."""

import numpy as np

from core.curves.problem import effects
from core.curves.projection import Projection
from core.numerics.arrays import Vector

_SHARES = (0.8, 0.6, 0.4, 0.2, 0.1, 0.03, 0.01)  # of each parameter's reach
_ON_THE_WAY = np.linspace(0, 0.9, 16)[:, None]


@np.errstate(all="ignore")
def start_near(whole: Projection, best: Vector) -> Vector:
    """The furthest of a few round points from which the cost falls all the way to the best."""
    rows = whole.sample(500)
    spread, least = float(rows.target.std()) or 1.0, float(rows.improved(best[None], 20).costs[0])
    reach = np.minimum(spread / effects(rows, best), np.where(best == 0, np.inf, np.abs(best)))
    for share in _SHARES:
        moves = share * reach * np.where(best < 0, -1, 1)
        digits = (1 - np.floor(np.log10(np.abs(moves)))).clip(-300, 300).astype(int)
        start = np.array(list(map(round, (best - moves).tolist(), digits.tolist())))
        costs = rows.as_given(start + _ON_THE_WAY * (best - start)).costs
        is_downhill = costs[0] <= least + 2 * spread**2 and (np.diff(costs) < 0).all()
        arrives = (
            is_downhill
            and rows.improved(start[None], 40).costs[0] <= 1.001 * least + 1e-9 * spread**2
        )
        if arrives and np.isfinite(whole.as_given(start[None]).costs[0]):
            return start
    return best
