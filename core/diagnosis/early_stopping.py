"""What the held-out rows say about a run: going on to the optimum may make it predict worse."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.diagnosis.verdict import Remedy, Verdict
from core.fitting.descent import Descent
from core.numerics.arrays import Indices, Vector
from core.wording import figure

_CLEARLY, _SLIGHTLY = 1.05, 1.005  # times as high
_ON_THE_WAY = ("crawling", "stopped")  # their remedies would take the run nearer the optimum
_SOUND = (*_ON_THE_WAY, "converged", "noisy", "no optimum")


class HeldOutCosts(NamedTuple):
    """The mean loss of the held-out rows."""

    steps: Indices
    costs: Vector  # at those steps
    at_optimum: float | None

    @property
    def best(self) -> int:
        return int(np.nan_to_num(self.costs, nan=np.inf).argmin())

    def has_risen(self, times: float) -> bool:
        """All the last few must be so many times the least, so that jitter does not count."""
        late = self.costs[-max(len(self.costs) // 20, 1) :]
        return bool(late.min() > times * self.costs[self.best])


def with_early_stopping(
    verdicts: tuple[Verdict, Verdict], run: Descent, held: HeldOutCosts
) -> tuple[Verdict, Verdict]:
    """The verdict and its forecast, changed where the held-out rows advise against going on."""
    verdict, forecast = verdicts
    step, costs = int(held.steps[held.best]), run.trace.costs
    has_improved = costs[-1] < costs[np.searchsorted(run.trace.steps, step)]
    if verdict.kind not in _SOUND:
        return verdicts
    # A run that ends at the optimum of a perfect fit has only rounding left to compare.
    is_sizeable = held.costs[-1] > 1e-12 * run.problem.cost_scale
    is_heading_wrong = (
        verdict.kind in _ON_THE_WAY and (held.at_optimum or 0) > _CLEARLY * held.costs[-1]
    )
    has_risen = held.has_risen(_SLIGHTLY if is_heading_wrong else _CLEARLY)
    if has_risen and has_improved and is_sizeable:
        return _risen(verdict, run, held, False), _risen(forecast, run, held, is_ahead=True)
    if is_heading_wrong:
        reason = (
            "going on to the optimum would predict the held-out rows worse. Their cost is "
            f"{figure(held.costs[-1])} at step {run.trace.length:,}, and "
            f"{figure(held.at_optimum or 0)} at the optimum"
        )
        afterwards = Verdict("stopped", "Stopped early, and better for it", reason)
        return afterwards, replace(afterwards, headline="Will stop early, and be better for it")
    return verdicts


def _risen(verdict: Verdict, run: Descent, held: HeldOutCosts, is_ahead: bool) -> Verdict:
    step = int(held.steps[held.best])
    where = f"at step {step:,}" if step else "at the start"
    course = (
        f"least {where} ({figure(held.costs[held.best])}), and rises to {figure(held.costs[-1])}"
    )
    changes = {"steps": step}
    if run.solver.period:  # which would otherwise follow the steps, and make it another run
        changes["period"] = run.solver.period
    stop = Remedy(f"Stop at step {step:,}", changes) if step else None
    if verdict.kind in ("converged", "no optimum"):  # that still comes first
        reason = f"{verdict.reason}. The held-out cost is {course}"
        return replace(verdict, reason=reason, alternative=verdict.alternative or stop)
    headline = "The held-out cost will rise" if is_ahead else "The held-out cost is rising"
    reason = f"later steps fit the training rows better but the others worse. It is {course}"
    return Verdict("stopped", headline, reason, stop)
