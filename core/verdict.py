"""What became of a run, why, in its own numbers, and what would help."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from core.descent import Descent, best_rate, tuned_rate
from core.driver import TOLERANCE
from core.fit import Fit
from core.settings import Settings
from core.solvers.newton import Newton
from core.strengths import default_strength
from core.terrain import Terrain
from core.wording import count, figure, round_down

Kind = Literal["converged", "crawling", "zigzagging", "noisy", "diverged", "no optimum", "stopped"]

_NARROW = 30  # a condition number from which the valley is worth a mention
_MOST_WORTH_WAITING_FOR = 100_000


class Remedy(NamedTuple):
    label: str
    changes: dict[str, Any]  # to Settings


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    headline: str
    reason: str  # continues the headline's sentence
    remedy: Remedy | None = None

    @property
    def sentence(self) -> str:
        return f"{self.headline}: {self.reason}."


def standardized_condition(fit: Fit) -> float:
    """The condition number after switching standardizing on, with the same λ."""
    basis = fit.problem.basis.standardized
    problem = replace(fit.problem, basis=basis)
    return Terrain.around(problem, fit.problem.basis.convert(fit.optimum.theta, basis)).condition


class Diagnosis:
    """Judges runs that differ at most in their learning rate."""

    def __init__(self, fit: Fit, settings: Settings) -> None:
        self.fit, self.settings = fit, settings
        self.condition = fit.terrain.condition
        self.tuned_rate, self.best_rate = tuned_rate(fit, settings), best_rate(fit, settings)
        self.standardize: Remedy | None = None
        if not settings.standardize and self.condition > _NARROW:
            after = standardized_condition(fit)
            if after < self.condition / 3:
                self.standardize = Remedy(
                    f"Standardize: condition number {figure(self.condition)} → {figure(after)}",
                    {"standardize": True, "learning_rate": None, "start": None},
                )

    def __call__(self, run: Descent) -> Verdict:
        trace = run.trace
        if trace.status == "diverged":
            return self._diverged(run)
        if trace.status == "separable":
            return self._no_optimum(run)
        if trace.status == "converged":
            return self._converged(run)
        if trace.ending == "small change":
            return Verdict(
                "stopped",
                f"Stopped at step {trace.length:,}",
                f"the cost changed by less than {figure(run.stopping.min_change or 0)}, yet it is "
                f"still {self._excess(run)} the least: a small change can just be a small step",
                Remedy("Run until converged", {"min_change": None}),
            )
        if run.solver.is_noisy and self._has_levelled_off(run):
            return self._noisy(run)
        if _zigzags(run, at_end=True):
            return self._zigzagging(run)
        return self._crawling(run)

    def _diverged(self, run: Descent) -> Verdict:
        costs, limit = run.trace.costs, run.limit
        growth = f"the cost rose from {figure(costs[0])} to {figure(costs[-1])}"
        if len(costs) == 1:
            growth = "the first step overflowed"
        if limit and (run.rate or 0) > limit.rate:
            cause = self._above_limit(run)
        elif run.rate:
            cause = f"α = {figure(run.rate)} is too large for this data"
        else:
            cause = "the arithmetic broke down in these units"
        return Verdict(
            "diverged",
            "Diverged",
            f"{cause}, so each step overshot by more than the last and {growth}",
            self._working_rate(run) or self.standardize,
        )

    def _above_limit(self, run: Descent) -> str:
        assert run.limit
        rate, limit = run.rate or 0, run.limit.rate
        digits = next((d for d in range(3, 17) if figure(rate, d) != figure(limit, d)), 3)
        kind = "limit" if run.limit.is_exact else "safe bound"
        return f"α = {figure(rate, digits)} is above this data's {kind} of {figure(limit, digits)}"

    def _no_optimum(self, run: Descent) -> Verdict:
        largest = figure(float(np.abs(run.trace.thetas[-1]).max()))
        strength = round_down(default_strength(self.fit.problem) / 2, 1)
        return Verdict(
            "no optimum",
            "No optimum",
            "a boundary separates the classes, so larger weights always cost less "
            f"(the largest is {largest} after {count(run.trace.length, 'step')}, and growing)",
            Remedy(
                f"Add a penalty, λ = {figure(strength)}",
                {"strength": strength, "learning_rate": None},
            ),
        )

    def _converged(self, run: Descent) -> Verdict:
        trace = run.trace
        headline = f"Converged in {count(trace.length, 'step')}"
        reason = f"the slope vanished at the least cost, {figure(trace.costs[-1], 4)}"
        remedy = None
        if trace.length == 0:
            reason = "the start is already the optimum"
        elif isinstance(run.solver, Newton):
            damped = sum(move.step.values["share"] < 1 for move in trace.moves.values())
            if damped:
                reason = (
                    f"a full jump would have overshot, so {count(damped, 'step')} had to be damped"
                )
            elif not self.fit.model.classifies:
                reason = "the cost is exactly the bowl that Newton's method jumps to the bottom of"
        elif trace.length > 300 and run.rate and run.rate < self.tuned_rate / 3:
            reason = f"α = {figure(run.rate)} is safe but small, so it crawled there"
            remedy = self._use_best_rate()
        elif trace.length > 300 and self.condition > _NARROW:
            reason = (
                f"slowly, because the valley is {figure(self.condition)} times more curved across "
                "than along"
            )
            remedy = self.standardize
        elif run.rate and run.rate > self.best_rate and _zigzags(run, at_end=False):
            reason = f"α = {figure(run.rate)} overshoots at each step, so it zigzagged there"
            remedy = self._use_best_rate()
        return Verdict("converged", headline, reason, remedy)

    def _noisy(self, run: Descent) -> Verdict:
        size = getattr(run.solver, "batch_size", None)
        cause = (
            f"each step sees only {count(size, 'row')}" if size else "its steps stay about α long"
        )
        remedy = None
        if not getattr(run.solver, "decay", 0):
            remedy = Remedy("Let the rate decay", {"schedule": "decay", "decay": None})
        elif self._gap(run) > 0.01 * self.fit.optimum.cost:
            remedy = self._working_rate(run) or self.standardize or self._more_steps(run)
        reason = (
            f"{cause}, so it hovers around the optimum and ends {self._excess(run)} the least cost"
        )
        return Verdict("noisy", "Noisy", reason, remedy)

    def _zigzagging(self, run: Descent) -> Verdict:
        rate, limit = run.rate or 0, run.limit
        cause = f"α = {figure(rate)} is too large to settle"
        if limit and rate > limit.rate:
            cause = self._above_limit(run)
        elif limit:
            cause = (
                f"α = {figure(rate, 4)} is close to this data's limit of {figure(limit.rate, 4)}"
            )
        return Verdict(
            "zigzagging",
            "Zigzagging",
            f"{cause}, so it bounces from wall to wall and ends {self._excess(run)} the least cost",
            self._working_rate(run) or self.standardize or self._more_steps(run),
        )

    def _crawling(self, run: Descent) -> Verdict:
        trace, decay = run.trace, getattr(run.solver, "decay", 0)
        state = f"after {count(trace.length, 'step')} the cost is {self._excess(run)} the least"
        remedy = None
        if run.rate and run.rate < self.tuned_rate / 3:
            cause = (
                f"α = {figure(run.rate)} is far below the {figure(self.best_rate)} this data allows"
            )
            remedy = self._working_rate(run)
        elif run.rate and decay * trace.length > 10 and not run.solver.is_noisy:
            cause = f"decay has shrunk α to {figure(run.rate / (1 + decay * trace.length))}"
            remedy = Remedy("Keep the rate constant", {"schedule": "constant"})
        elif self.condition > _NARROW:
            cause = f"the valley is {figure(self.condition)} times more curved across than along"
        elif self.fit.terrain.steepest > _NARROW * self.fit.terrain.gentlest:
            cause = "the cost is far flatter near the optimum than at its steepest"
        else:
            cause = "the step limit is too low"
        remedy = remedy or self.standardize or self._more_steps(run) or self._change_method(run)
        return Verdict("crawling", "Crawling", f"{cause}, so {state}", remedy)

    def _gap(self, run: Descent) -> float:
        return max(float(run.trace.costs[-1]) - self.fit.optimum.cost, 0.0)

    def _excess(self, run: Descent) -> str:
        gap, least = self._gap(run), self.fit.optimum.cost
        if gap < 1e-6 * least:
            return "a hair above"
        return (
            f"{figure(100 * gap / least, 2)}% above" if gap < 10 * least else f"{figure(gap)} above"
        )

    def _has_levelled_off(self, run: Descent) -> bool:
        """Whether what remains is mostly jitter, not distance still to go."""
        gaps = run.trace.costs[len(run.trace.costs) * 9 // 10 :] - self.fit.optimum.cost
        close = gaps[-1] < 0.01 * self.fit.optimum.cost and run.trace.length > 1000
        jitters = len(gaps) > 3 and gaps.max() > 1.5 * gaps.min() and (np.diff(gaps) > 0).any()
        return bool(close or jitters or (run.solver.is_adaptive and _zigzags(run, at_end=True)))

    def _use_best_rate(self) -> Remedy:
        return Remedy(f"Use α = {figure(self.best_rate)}", {"learning_rate": self.best_rate})

    def _working_rate(self, run: Descent) -> Remedy | None:
        return self._use_best_rate() if run.rate and run.rate != self.best_rate else None

    def _more_steps(self, run: Descent) -> Remedy | None:
        """Extrapolates the latest progress, which for most methods is geometric."""
        trace = run.trace
        middle = int(np.searchsorted(trace.steps, trace.length // 2))
        then, now = self.fit.problem.remoteness(trace.thetas[[middle, -1]])
        needed = 10.0 * trace.length
        if not run.solver.is_noisy and trace.length >= 100:
            if now >= then:
                return None
            pace = math.log(then / now) / (trace.length - trace.steps[middle])
            needed = 2 * (trace.length + math.log(now / TOLERANCE) / pace)
        steps = int(max(round_down(needed, 1) + 10 ** int(math.log10(needed)), Settings.steps))
        if steps > _MOST_WORTH_WAITING_FOR:
            return None
        return Remedy(f"Allow {steps:,} steps", {"steps": steps})

    def _change_method(self, run: Descent) -> Remedy | None:
        name, title = (
            ("nesterov", "FISTA") if self.fit.problem.penalty.has_l1 else ("newton", "Newton")
        )
        if run.solver.name == name:
            return None
        return Remedy(
            f"Switch to {title}", {"solver": name, "learning_rate": None, "schedule": None}
        )


def _zigzags(run: Descent, at_end: bool) -> bool:
    """Whether most moves undo the one before, late or early in the run."""
    thetas = run.trace.thetas[-22:-2] if at_end else run.trace.thetas[:20]
    moves = np.diff(thetas, axis=0)
    turns = (moves[1:] * moves[:-1]).sum(axis=1)
    return bool(run.rate) and len(turns) > 2 and bool(np.mean(turns < 0) > 0.4)
