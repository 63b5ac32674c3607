"""Runs a solver: budgets, stopping and recording."""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from core import progress
from core.numerics.arrays import Indices, Matrix, Vector, row_blocks
from core.objective.objective import Objective
from core.objective.reference import Status
from core.progress import Growing
from core.solvers.base import RateSolver, Solver, Step

TOLERANCE = 1e-8  # on Objective.remoteness
ANY_CHANGE = 5e-324  # the least float above zero
BLOW_UP = 1e6  # times the starting cost; momentum and SGD rise far less and recover
_ADAPTIVE_BLOW_UP = 1e30  # their steps are bounded, so they come back from anywhere
_LARGEST_COST = 1e300
_LARGEST_KEPT_MATRIX = 2500
_CELLS_JUDGED_TOGETHER = 60_000
_LONGEST_STRETCH = 1024  # steps; all of a stretch's iterates are held until it is judged
_TAIL = 40
_WORK_BETWEEN_LOOKS = 200_000  # at the clock, and at whether to go on

_MoveKeeper = Callable[[int, Step, Step], None]

Ending = Literal["budget", "gradient", "small change", "blow-up", "none yet"]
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
    # The last iterates with none skipped, up to any that overflowed.
    tail: Matrix = field(default_factory=lambda: np.zeros((0, 0)))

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
    problem: Objective, solver: Solver, start: Vector, stopping: Stopping, every_step: bool = False
) -> Growing[Trace]:
    runs = _drive(problem, solver, start, stopping, every_step)
    return progress.mapped(runs, lambda traces: traces[0])


def run_together(
    problem: Objective, solver: RateSolver, starts: Matrix, rates: Vector, stopping: Stopping
) -> Growing[list[Trace]]:
    """One run for each start and its rate, all advancing as one stack."""
    solver = replace(solver, learning_rate=rates[:, None])
    return _drive(problem, solver, starts, stopping, every_step=False)


class _Judge:
    """Says of iterates what they cost and whether a run ends there, as an index in _ENDINGS."""

    @np.errstate(all="ignore")
    def __init__(
        self, problem: Objective, solver: Solver, start: Vector, stopping: Stopping
    ) -> None:
        self.problem = problem
        # A start at a perfect fit costs nothing, and must not make every wobble a blow-up.
        usual = np.maximum(problem.cost(np.atleast_2d(start)[0]), problem.cost_scale / 2)
        factor = _ADAPTIVE_BLOW_UP if solver.is_adaptive else BLOW_UP
        self.ceiling = min(factor * float(usual.max()), _LARGEST_COST)
        self.near = 1.001 * stopping.least_cost + 1e-6 * problem.cost_scale

    @np.errstate(all="ignore")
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

    def part(self, iterates: slice | Indices) -> "_Stretch":
        return _Stretch(self.steps[iterates], self.thetas[iterates], self.passes[iterates])


def _stretches(
    iterates: Iterator[Step],
    start: Vector,
    judged: Sequence[int],
    most: int,
    pace: int,
    keep: _MoveKeeper,
) -> Iterator[_Stretch | None]:
    """Each ends on a judged step. They grow to `most` of those, and so overrun an end by little.

    None, at most every `pace` steps, is a chance to pause.
    """
    step, index, passes, done = Step(start), 0, 0.0, 0
    thetas, totals = [start], [passes]
    while done < len(judged):
        done = min(done + min(1 + done // 4, most), bisect(judged, index + _LONGEST_STRETCH))
        while index < judged[done - 1]:
            progress.update("Running the optimizer", index / judged[-1])
            if index > 1:
                yield None
            with np.errstate(all="ignore"):
                for _ in range(min(pace, judged[done - 1] - index)):
                    before, step = step, next(iterates)
                    keep(index, before, step)
                    index, passes = index + 1, passes + step.passes
                    thetas.append(step.theta)
                    totals.append(passes)
        stacked = np.array(thetas).reshape(len(thetas), -1, start.shape[-1])
        yield _Stretch(np.arange(index + 1 - len(thetas), index + 1), stacked, np.array(totals))
        thetas, totals = [], []


def _drive(
    problem: Objective, solver: Solver, start: Vector, stopping: Stopping, every_step: bool
) -> Growing[list[Trace]]:
    """Judging every iterate would double the work, so only checkpoints are judged, several at a
    time. When a run is found to have ended, the iterates before are searched for the exact step.
    """
    is_kept = np.full(stopping.budget + 1, every_step)
    is_kept[_checkpoints(stopping.budget)] = True
    is_judged = is_kept | bool(stopping.min_change)
    is_judged[64 * _LONGEST_STRETCH :: _LONGEST_STRETCH] = True  # where checkpoints grow sparse
    runs = start.size // problem.size
    together = min(max(_CELLS_JUDGED_TOGETHER // (start.size * problem.rows_read), 1), 32)
    pace = min(max(_WORK_BETWEEN_LOOKS // (runs * problem.work), 1), 32)
    record: list[tuple[Indices, Matrix, Matrix, Vector]] = []
    moves: dict[int, Move] = {}
    ends: dict[int, _End] = {}
    tails: dict[int, Matrix] = {}
    recent: Matrix = np.zeros((0, runs, problem.size))  # the iterates just before this stretch
    costs = np.full((1, runs), np.inf)
    moves_from = set(_checkpoints(stopping.budget) if start.ndim == 1 and not every_step else ())

    def keep(index: int, before: Step, step: Step) -> None:
        if index in moves_from:
            moves[index] = Move(_lighten(before), _lighten(step))

    def traces() -> list[Trace]:
        columns = [np.concatenate(column) for column in zip(*record, strict=True)]
        step, thetas, latest, passes = (column[-1] for column in columns)
        last = [
            ends.get(lane) or _End(step, thetas[lane], latest[lane], passes, "none yet")
            for lane in range(runs)
        ]
        made = {index: move for index, move in moves.items() if index < last[0].step}
        return [
            _trace(columns, lane, end, stopping, made, tails.get(lane, recent[:, lane]))
            for lane, end in enumerate(last)
        ]

    judge, judged = _Judge(problem, solver, start, stopping), np.flatnonzero(is_judged).tolist()
    for stretch in _stretches(solver.steps(problem, start), start, judged, together, pace, keep):
        if stretch is None:
            if progress.is_due():
                yield traces()
            continue
        marks = np.flatnonzero(is_judged[stretch.steps])
        last_costs, (costs, endings) = costs[-1:], judge(stretch.thetas[marks])
        if stopping.min_change:
            with np.errstate(invalid="ignore"):
                is_small = np.abs(np.diff(costs, axis=0, prepend=last_costs)) < stopping.min_change
            endings[is_small & (endings == 0)] = _ENDINGS.index("small change")

        is_over = (endings > 0) | (stretch.steps[marks] == stopping.budget)[:, None]
        found = {}
        for lane in set(np.flatnonzero(is_over.any(axis=0)).tolist()) - ends.keys():
            first = int(is_over[:, lane].argmax())
            since = slice(marks[first - 1] + 1 if first else 0, marks[first] + 1)
            steps, thetas, passes = stretch.part(since)
            ending = _ENDINGS[endings[first, lane]]
            found[lane] = _End(steps[-1], thetas[-1, lane], costs[first, lane], passes[-1], ending)
            for some in row_blocks((len(steps) - 1) * (ending != "budget"), problem.work, 1):
                progress.update("Running the optimizer", steps[-1] / stopping.budget)
                if progress.is_due():
                    yield traces()
                part = _Stretch(steps[:-1][some], thetas[:-1][some, [lane]], passes[:-1][some])
                if earlier := _first_end(part, judge):
                    found[lane] = earlier
                    break
        for lane, end in found.items():
            own = stretch.thetas[: end.step + 1 - stretch.steps[0], lane][-_TAIL:]
            tails[lane] = np.vstack([recent[:, lane], own])[-_TAIL:]
        ends, recent = ends | found, np.concatenate([recent, stretch.thetas[-_TAIL:]])[-_TAIL:]
        shown = is_kept[stretch.steps[marks]]
        steps, thetas, passes = stretch.part(marks[shown])
        record.append((steps, thetas, costs[shown], passes))
        if len(ends) == runs:
            break
    return traces()


def _first_end(stretch: _Stretch, judge: _Judge) -> _End | None:
    """Among the iterates of a single run."""
    costs, endings = (found[:, 0] for found in judge(stretch.thetas))
    if not endings.any():
        return None
    at = int((endings > 0).argmax())
    steps, thetas, passes = stretch
    return _End(steps[at], thetas[at, 0], costs[at], passes[at], _ENDINGS[endings[at]])


def _lighten(step: Step) -> Step:
    """Hundreds of large Hessians would fill the memory, and could not be shown anyway."""
    if np.size(step.values.get("hessian", 0)) > _LARGEST_KEPT_MATRIX:
        del step.values["hessian"]
    return step


def _trace(
    columns: list[Matrix],
    lane: int,
    end: _End,
    stopping: Stopping,
    moves: dict[int, Move],
    tail: Matrix,
) -> Trace:
    steps, thetas, costs, passes = columns
    before = steps < end.step
    # An iterate that overflowed cannot be drawn; the trace ends on the one before.
    length = before.sum() + bool(end.cost <= _LARGEST_COST or not before.any())
    status: Status = "converged" if end.ending == "gradient" else "stopped"
    if end.ending == "blow-up":
        status = "diverged"
    elif end.ending == "none yet":
        status = "running"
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
        tail=tail,
    )
