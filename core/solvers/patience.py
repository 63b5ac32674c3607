"""Early stopping: a run goes on while it gains on rows that it is not fitted to."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.numerics.arrays import Indices, Matrix, Vector
from core.solvers.driver import Trace

_LEAST_WAIT = 500  # steps; a run may well be level for a while before it finds the pattern
_GAIN = 0.002  # a share of the cost, below which a fall is not worth waiting for
_NEGLIGIBLE = 1e-4  # and a share of a typical cost


@dataclass(eq=False)
class Patience:
    """It follows one run."""

    held_out_cost: Callable[[Matrix], Vector]
    cost_scale: float
    best_step: int = 0
    _least: float = np.inf
    _last_gain: tuple[int, float] = (0, np.inf)  # its step and its cost

    def has_run_out(self, steps: Indices, thetas: Matrix) -> bool:
        """Given the next iterates. The longer a run has gained for, the longer it may wait."""
        for step, cost in zip(steps.tolist(), self.held_out_cost(thetas).tolist(), strict=True):
            if cost < self._least:
                self.best_step, self._least = step, cost
            since, before = self._last_gain
            if before - cost > _GAIN * cost + _NEGLIGIBLE * self.cost_scale:
                self._last_gain = step, cost
            elif step - since > max(_LEAST_WAIT, since / 2):
                return True
        return False

    def wound_back(self, trace: Trace) -> Trace:
        """The finished run, up to its best step. One that has not even lowered its own cost is
        kept whole, since its fault is not that it went on too long."""
        has_failed = not trace.costs[-1] < trace.costs[0]
        if trace.status != "stopped" or has_failed or self.best_step == trace.length:
            return trace
        kept = slice(int(np.searchsorted(trace.steps, self.best_step)) + 1)
        return replace(
            trace,
            steps=trace.steps[kept],
            thetas=trace.thetas[kept],
            costs=trace.costs[kept],
            passes=trace.passes[kept],
            moves={step: move for step, move in trace.moves.items() if step < self.best_step},
            tail=trace.thetas[kept][-1:],
            tried=trace.length,
        )
