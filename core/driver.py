"""Runs a solver: budgets, stopping and recording."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from core import progress
from core.arrays import Indices, Matrix, Vector
from core.optimum import Status
from core.problem import Problem
from core.solvers.base import RateSolver, Solver, Step

TOLERANCE = 1e-8  # on Problem.remoteness
BLOW_UP = 1e6  # times the starting cost; momentum and SGD rise far less and recover
_ADAPTIVE_BLOW_UP = 1e30  # their steps are bounded, so they come back from anywhere
_LARGEST_COST = 1e300
_LARGEST_KEPT_MATRIX = 2500

Ending = Literal["budget", "gradient", "small change", "blow-up"]
_ENDINGS: tuple[Ending, ...] = ("budget", "gradient", "small change", "blow-up")


class Move(NamedTuple):
    """A step with the one before it: all that is needed to check it by hand."""

    before: Step
    step: Step


@dataclass(frozen=True, eq=False)
class Trace:
    """Real iterates: every early one, fewer later, and always the last."""

    steps: Indices
    thetas: Matrix
    costs: Vector
    passes: Vector
    ending: Ending
    status: Status
    moves: dict[int, Move] = field(default_factory=dict)  # by the step they leave from

    @property
    def length(self) -> int:
        return int(self.steps[-1])


@dataclass(frozen=True)
class Stopping:
    budget: int = 10_000
    min_change: float | None = None
    has_optimum: bool = True
    least_cost: float = np.inf  # if known, it spares the test for convergence far from the optimum


@lru_cache(maxsize=8)
def _checkpoints(budget: int) -> frozenset[int]:
    """About 1% apart. The gaps are odd, so that a zigzag shows on both of its sides."""
    steps = [0]
    while steps[-1] < budget:
        steps.append(min(steps[-1] + (steps[-1] // 80 | 1), budget))
    return frozenset(steps)


def run(
    problem: Problem, solver: Solver, start: Vector, stopping: Stopping, every_step: bool = False
) -> Trace:
    return _drive(problem, solver, start, stopping, every_step)[0]


def run_rates(
    problem: Problem, solver: RateSolver, start: Vector, stopping: Stopping, rates: Vector
) -> list[Trace]:
    """One run for each rate, all advancing together."""
    solver = replace(solver, learning_rate=rates[:, None])
    return _drive(problem, solver, np.tile(start, (len(rates), 1)), stopping, every_step=False)


class _Judge:
    """Says of iterates what they cost and whether a run ends there, as an index in _ENDINGS."""

    def __init__(self, problem: Problem, solver: Solver, start: Vector, stopping: Stopping) -> None:
        self.problem, self.min_change = problem, stopping.min_change
        # A start at a perfect fit costs nothing, and must not make every wobble a blow-up.
        reference = np.maximum(problem.cost(start), problem.target_scale**2 / 2)
        factor = _ADAPTIVE_BLOW_UP if solver.is_adaptive else BLOW_UP
        self.ceiling = min(factor * float(reference.max()), _LARGEST_COST)
        self.near = 1.001 * stopping.least_cost + 1e-6 * problem.target_scale**2

    def __call__(self, thetas: Matrix, last_costs: Vector | None = None) -> tuple[Vector, Indices]:
        costs = self.problem.cost(thetas)
        endings = np.zeros(len(thetas), dtype=int)
        if (costs <= self.near).any():
            endings[self.problem.remoteness(thetas) <= TOLERANCE] = 1
        if self.min_change and last_costs is not None:
            endings[(endings == 0) & (np.abs(costs - last_costs) < self.min_change)] = 2
        endings[~(costs <= self.ceiling)] = 3
        return costs, endings


class _End(NamedTuple):
    step: int
    theta: Vector
    cost: float
    passes: float
    ending: Ending


def _drive(
    problem: Problem, solver: Solver, start: Vector, stopping: Stopping, every_step: bool
) -> list[Trace]:
    """Judging every iterate would double the work, so only checkpoints are judged. When a run is
    found to have ended, the iterates since the last checkpoint are searched for the exact step.
    """
    kept = range(stopping.budget + 1) if every_step else _checkpoints(stopping.budget)
    judged = range(stopping.budget + 1) if stopping.min_change else kept
    size, runs = problem.size, start.size // problem.size
    record: list[tuple[int, Matrix, Vector, float]] = []
    moves: dict[int, Move] = {}
    ends: dict[int, _End] = {}
    running = np.ones(runs, dtype=bool)
    recent: list[tuple[Vector, float]] = []
    step, index, passes, costs = Step(start), 0, 0.0, None
    keeps_moves = start.ndim == 1 and not every_step

    with np.errstate(all="ignore"):
        judge, iterates = _Judge(problem, solver, start, stopping), solver.steps(problem, start)
        while True:
            recent.append((step.theta, passes))
            if index in judged:
                progress.report("Running the optimizer", index / stopping.budget)
                thetas = step.theta.reshape(runs, size)
                costs, endings = judge(thetas, costs)
                if index in kept:
                    record.append((index, thetas, costs, passes))
                over = running & ((endings > 0) | (index == stopping.budget))
                if over.any():
                    for lane in np.flatnonzero(over).tolist():
                        end = _End(
                            index, thetas[lane], costs[lane], passes, _ENDINGS[endings[lane]]
                        )
                        ends[lane], running[lane] = _earliest(end, recent[:-1], lane, judge), False
                    if not running.any():
                        break
                recent = []
            before, step = step, next(iterates)
            if keeps_moves and index in kept:
                moves[index] = Move(_lighten(before), _lighten(step))
            index, passes = index + 1, passes + step.passes

    columns = [np.array(column) for column in zip(*record, strict=True)]
    return [_trace(columns, lane, ends[lane], stopping, moves) for lane in range(runs)]


def _earliest(end: _End, earlier: list[tuple[Vector, float]], lane: int, judge: _Judge) -> _End:
    if not earlier or end.ending == "budget":
        return end
    thetas = np.array([theta.reshape(-1, len(end.theta))[lane] for theta, _ in earlier])
    costs, endings = judge(thetas)
    if not endings.any():
        return end
    first = int((endings > 0).argmax())
    step = end.step - len(earlier) + first
    return _End(step, thetas[first], costs[first], earlier[first][1], _ENDINGS[endings[first]])


def _lighten(step: Step) -> Step:
    """Hundreds of large Hessians would fill the memory, and could not be shown anyway."""
    if np.size(step.values.get("hessian", 0)) > _LARGEST_KEPT_MATRIX:
        del step.values["hessian"]
    return step


def _trace(
    columns: list[Matrix], lane: int, end: _End, stopping: Stopping, moves: dict[int, Move]
) -> Trace:
    steps, thetas, costs, passes = columns
    before = steps < end.step
    # An iterate that overflowed cannot be drawn; the trace ends on the one before.
    length = before.sum() + bool(end.cost <= _LARGEST_COST or not before.any())
    status: Status = "converged" if end.ending == "gradient" else "stopped"
    if end.ending == "blow-up":
        status = "diverged"
    elif not stopping.has_optimum:
        status = "separable"
    return Trace(
        steps=np.append(steps[before], end.step).astype(int)[:length],
        thetas=np.vstack([thetas[before, lane], end.theta])[:length],
        costs=np.append(costs[before, lane], end.cost)[:length],
        passes=np.append(passes[before], end.passes)[:length],
        ending=end.ending,
        status=status,
        moves=moves,
    )
