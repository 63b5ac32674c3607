"""What became of a run that has no exact optimum to be judged by. It says only what was measured:
the slope at its end, its own last steps, and the best found if there is one."""

from dataclasses import dataclass
from typing import NamedTuple

from core.diagnosis.advice import MOST_WORTH_WAITING_FOR
from core.diagnosis.motion import goes_back_and_forth
from core.diagnosis.verdict import Kind, Remedy, Verdict, allow_steps
from core.fitting.descent import Descent
from core.lazy import cached_property
from core.settings import Settings
from core.wording import count, figure, round_down


class Ending(NamedTuple):
    kind: Kind
    afterwards: str
    beforehand: str
    brief: str  # for a table


RUNNING = Ending("running", "Still running", "Still running", "running")
BEST = Ending(
    "converged", "Reached the best fit found", "Will reach the best fit found", "the best found"
)
LEVEL = Ending("stopped", "Came to rest", "Will come to rest", "at rest")
BLOWN_UP = Ending("diverged", "Diverged", "Will diverge", "thrown uphill")
STUCK = Ending("stopped", "Stuck", "Will get stuck", "stuck")
BOUNCING = Ending("zigzagging", "Zigzagging", "Will zigzag", "zigzagging")
UNFINISHED = Ending("stopped", "Out of steps", "Will run out of steps", "still on the way")


@dataclass(frozen=True, eq=False)
class Outcome:
    run: Descent

    @cached_property
    def ending(self) -> Ending:
        trace, best = self.run.trace, self.run.reference
        if trace.status == "running":
            return RUNNING
        if trace.status == "diverged":
            return BLOWN_UP
        slack = 1e-6 * best.cost + 1e-12 * self.run.problem.cost_scale
        if best.exists and trace.costs[-1] <= best.cost + slack:
            return BEST
        if trace.status == "converged":
            return LEVEL
        if trace.ending == "small change":
            return STUCK
        return BOUNCING if goes_back_and_forth(trace.tail) else UNFINISHED

    @property
    def after(self) -> str:
        return f"after {count(self.run.trace.length, 'step')}"

    def reason(self) -> str:
        best, here = self.run.reference, f"the cost is {figure(self.run.trace.costs[-1], 4)}"
        if self.ending == BEST and self.run.trace.status == "converged":
            here = f"it converges to a cost of {figure(self.run.trace.costs[-1], 4)}"
        findings = {
            BEST: ". A search from several starts found nothing lower",
            LEVEL: ", and the gradient is zero, so it goes no further",
            BLOWN_UP: f", up from {figure(self.run.trace.costs[0], 4)} at its start",
            STUCK: ". The gradient is not zero, but the steps hardly lower the cost",
            BOUNCING: ", and its last steps still go back and forth",
            UNFINISHED: ", and it is still moving",
        }
        reason = f"{here} {self.after}{findings.get(self.ending, '')}"
        if best.exists and self.ending not in (BEST, BLOWN_UP):
            return f"{reason}. The lowest cost found from several starts is {figure(best.cost, 4)}"
        return reason

    def remedy(self, settings: Settings) -> Remedy | None:
        if self.ending.kind in ("diverged", "zigzagging") and self.run.rate:
            return Remedy(
                "Halve the learning rate", {"learning_rate": round_down(self.run.rate / 2)}
            )
        steps = max(10 * settings.steps, 1000)
        if self.ending == UNFINISHED and steps <= MOST_WORTH_WAITING_FOR:
            return allow_steps(steps)
        return None

    def verdicts(self, settings: Settings) -> tuple[Verdict, Verdict]:
        """The verdict once the run has been seen to end, and the forecast before that."""
        kind, afterwards, beforehand, _ = self.ending
        rest = self.reason(), self.remedy(settings)
        return Verdict(kind, afterwards, *rest), Verdict(kind, beforehand, *rest)
