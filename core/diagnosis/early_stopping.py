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
_AT_AN_END = ("converged", "noisy", "no optimum")


class HeldOutCosts(NamedTuple):
    """The mean loss of the held-out rows."""

    steps: Indices
    costs: Vector  # at those steps
    at_optimum: float | None
    negligible: float  # below this the fit is as good as perfect, and only rounding is left

    @property
    def best(self) -> int:
        return int(np.nan_to_num(self.costs, nan=np.inf).argmin())

    def has_risen(self, times: float) -> bool:
        """All the last few must be so many times the least, so that jitter does not count."""
        late = self.costs[-max(len(self.costs) // 20, 1) :]
        return bool(late.min() > times * max(self.costs[self.best], self.negligible))

    @property
    def has_turned(self) -> bool:
        return self.has_risen(_SLIGHTLY)

    @property
    def is_rising(self) -> bool:
        """Over the last fifth of the steps."""
        earlier = np.searchsorted(self.steps, 0.8 * self.steps[-1], "right") - 1
        return bool(self.costs[-1] > self.costs[earlier])


def with_early_stopping(
    verdicts: tuple[Verdict, Verdict], run: Descent, held: HeldOutCosts
) -> tuple[Verdict, Verdict]:
    """The verdict and its forecast, changed where the held-out rows advise against going on."""
    (verdict, forecast), last, at_optimum = verdicts, held.costs[-1], held.at_optimum
    is_optimum_best = at_optimum is not None and at_optimum <= held.costs[held.best]
    if verdict.kind not in (*_ON_THE_WAY, *_AT_AN_END) or is_optimum_best:
        return verdicts

    is_on_the_way = verdict.kind in _ON_THE_WAY
    is_heading_wrong = is_on_the_way and (at_optimum or 0) > _CLEARLY * max(last, held.negligible)
    step, own = int(held.steps[held.best]), run.trace.costs
    has_risen = held.has_turned if is_heading_wrong else held.has_risen(_CLEARLY)
    has_risen &= bool(own[-1] < own[np.searchsorted(run.trace.steps, step)])
    stop = stop_at(step, run) if has_risen and step else None
    where = f"at step {step:,}" if step else "at the start"
    course = f"least {where} ({figure(held.costs[held.best])}), and ends at {figure(last)}"
    ahead = f"{figure(last)} at the end, and {figure(at_optimum or 0)} at the optimum"

    if is_on_the_way and has_risen and held.is_rising:
        reason = f"later steps fit the training rows better but the others worse. It is {course}"
        rising = Verdict("stopped", "The held-out cost is rising", reason, stop)
        return rising, replace(rising, headline="The held-out cost will rise")
    # A run whose rate is at fault may still be far from its best step, and keeps that advice.
    is_rate_at_fault = verdict.remedy and verdict.remedy.changes.get("learning_rate")
    if is_heading_wrong and not is_rate_at_fault:
        reason = f"going on to the optimum would predict worse. The held-out cost is {ahead}"
        early = Verdict("stopped", "Stopped early, and better for it", reason, stop)
        return early, replace(early, headline="Will stop early, and be better for it")
    if not (has_risen or is_heading_wrong):
        return verdicts
    note = f"The held-out cost is {course if has_risen else ahead}"
    return _with_note(verdict, note, stop), _with_note(forecast, note, stop)


def stop_at(step: int, run: Descent) -> Remedy:
    changes = {"steps": step}
    if run.solver.period:  # which would otherwise follow the steps, and make it another run
        changes["period"] = run.solver.period
    return Remedy(f"Stop at step {step:,}", changes)


def _with_note(verdict: Verdict, note: str, stop: Remedy | None) -> Verdict:
    reason = f"{verdict.reason}. {note}"
    return replace(verdict, reason=reason, alternative=verdict.alternative or stop)
