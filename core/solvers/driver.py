"""Runs a solver: budgets, stopping and recording."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from core import progress
from core.numerics.arrays import Indices, Matrix, Vector
from core.objective.problem import Problem
from core.solvers.base import RateSolver, Solver, Step

TOLERANCE = 1e-8  # on Problem.remoteness
BLOW_UP = 1e6  # times the starting cost; momentum and SGD rise far less and recover
_ADAPTIVE_BLOW_UP = 1e30  # their steps are bounded, so they come back from anywhere
_LARGEST_COST = 1e300
_LARGEST_KEPT_MATRIX = 2500
_CELLS_JUDGED_TOGETHER = 60_000

# Threads that all take tiny numpy steps spend more time trading the interpreter's lock than
# computing, so they take turns, a stretch at a time.
_SMALL_STEPS = threading.RLock()

_MoveKeeper = Callable[[int, Step, Step], None]

Status = Literal["converged", "stopped", "diverged", "separable"]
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
def _checkpoints(budget: int) -> list[int]:
    """About 1% apart. The gaps are odd, so that a zigzag shows on both of its sides."""
    steps = [0]
    while steps[-1] < budget:
        steps.append(min(steps[-1] + (steps[-1] // 80 | 1), budget))
    return steps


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
        self.problem = problem
        # A start at a perfect fit costs nothing, and must not make every wobble a blow-up.
        reference = np.maximum(problem.cost(start), problem.target_scale**2 / 2)
        factor = _ADAPTIVE_BLOW_UP if solver.is_adaptive else BLOW_UP
        self.ceiling = min(factor * float(reference.max()), _LARGEST_COST)
        self.near = 1.001 * stopping.least_cost + 1e-6 * problem.target_scale**2

    def __call__(self, thetas: Matrix) -> tuple[Matrix, Indices]:
        """Takes (iterates, runs, parameters)."""
        stack = thetas.reshape(-1, self.problem.size)
        costs = self.problem.cost(stack)
        endings = np.zeros(len(stack), dtype=int)
        if (near := costs <= self.near).any():
            endings[near] = self.problem.remoteness(stack[near]) <= TOLERANCE
        endings[~(costs <= self.ceiling)] = _ENDINGS.index("blow-up")
        return costs.reshape(thetas.shape[:2]), endings.reshape(thetas.shape[:2])


class _End(NamedTuple):
    step: int
    theta: Vector
    cost: float
    passes: float
    ending: Ending


class _Stretch(NamedTuple):
    """Consecutive iterates of all the runs."""

    steps: Indices
    thetas: Matrix  # (iterates, runs, parameters)
    passes: Vector


def _stretches(
    iterates: Iterator[Step], start: Vector, judged: Sequence[int], most: int, keep: _MoveKeeper
) -> Iterator[_Stretch]:
    """Each ends on a judged step. They grow to `most` of those, and so overrun an end by little."""
    step, index, passes, done = Step(start), 0, 0.0, 0
    thetas, totals = [start], [passes]
    while done < len(judged):
        done = min(done + min(1 + done // 4, most), len(judged))
        progress.update("Running the optimizer", index / judged[-1])
        with _SMALL_STEPS if most > 1 else nullcontext():
            while index < judged[done - 1]:
                before, step = step, next(iterates)
                keep(index, before, step)
                index, passes = index + 1, passes + step.passes
                thetas.append(step.theta)
                totals.append(passes)
        stacked = np.array(thetas).reshape(len(thetas), -1, start.shape[-1])
        yield _Stretch(np.arange(index + 1 - len(thetas), index + 1), stacked, np.array(totals))
        thetas, totals = [], []


def _drive(
    problem: Problem, solver: Solver, start: Vector, stopping: Stopping, every_step: bool
) -> list[Trace]:
    """Judging every iterate would double the work, so only checkpoints are judged, several at a
    time. When a run is found to have ended, the iterates before are searched for the exact step.
    """
    is_kept = np.full(stopping.budget + 1, every_step)
    is_kept[_checkpoints(stopping.budget)] = True
    is_judged = is_kept | bool(stopping.min_change)
    runs = start.size // problem.size
    together = min(max(_CELLS_JUDGED_TOGETHER // (start.size * problem.rows_read), 1), 32)
    record: list[tuple[Indices, Matrix, Matrix, Vector]] = []
    moves: dict[int, Move] = {}
    ends: dict[int, _End] = {}
    costs = np.full((1, runs), np.inf)
    moves_from = set(_checkpoints(stopping.budget) if start.ndim == 1 and not every_step else ())

    def keep(index: int, before: Step, step: Step) -> None:
        if index in moves_from:
            moves[index] = Move(_lighten(before), _lighten(step))

    with np.errstate(all="ignore"):
        judge, judged = _Judge(problem, solver, start, stopping), np.flatnonzero(is_judged).tolist()
        for stretch in _stretches(solver.steps(problem, start), start, judged, together, keep):
            marks = np.flatnonzero(is_judged[stretch.steps])
            last_costs, (costs, endings) = costs[-1:], judge(stretch.thetas[marks])
            if stopping.min_change:
                is_small = np.abs(np.diff(costs, axis=0, prepend=last_costs)) < stopping.min_change
                endings[is_small & (endings == 0)] = _ENDINGS.index("small change")
            shown = is_kept[stretch.steps[marks]]
            steps, thetas, passes = (column[marks[shown]] for column in stretch)
            record.append((steps, thetas, costs[shown], passes))

            is_over = (endings > 0) | (stretch.steps[marks] == stopping.budget)[:, None]
            for lane in set(np.flatnonzero(is_over.any(axis=0)).tolist()) - ends.keys():
                first = int(is_over[:, lane].argmax())
                since = slice(marks[first - 1] + 1 if first else 0, marks[first] + 1)
                ending = _ENDINGS[endings[first, lane]]
                ends[lane] = _earliest(stretch, since, lane, costs[first, lane], ending, judge)
            if len(ends) == runs:
                break

    columns = [np.concatenate(column) for column in zip(*record, strict=True)]
    moves = {index: move for index, move in moves.items() if index < ends[0].step}
    return [_trace(columns, lane, ends[lane], stopping, moves) for lane in range(runs)]


def _earliest(
    stretch: _Stretch, since: slice, lane: int, cost: float, ending: Ending, judge: _Judge
) -> _End:
    """Where a run really ended, given that it had by the last iterate of `since`."""
    steps, thetas, passes = stretch.steps[since], stretch.thetas[since], stretch.passes[since]
    if len(steps) > 1 and ending != "budget":
        costs, endings = (found[:, 0] for found in judge(thetas[:-1, [lane]]))
        if endings.any():
            at = int((endings > 0).argmax())
            return _End(steps[at], thetas[at, lane], costs[at], passes[at], _ENDINGS[endings[at]])
    return _End(steps[-1], thetas[-1, lane], cost, passes[-1], ending)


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
