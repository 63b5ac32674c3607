"""Runs a solver: budgets, stopping and recording."""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise
from typing import Literal, NamedTuple

import numpy as np

from core import progress
from core.numerics.arrays import Indices, Matrix, Vector, row_blocks
from core.objective.objective import EVERY_PERCENT, Objective
from core.objective.reference import Status
from core.progress import Growing
from core.solvers.base import CURVATURES, Solver, Step

TOLERANCE = 1e-8  # on Objective.remoteness
ANY_CHANGE = 5e-324  # the least float above zero
BLOW_UP = 1e6  # times the starting cost; momentum and SGD rise far less and recover
_ADAPTIVE_BLOW_UP = 1e30  # their steps are bounded, so they come back from anywhere
_LARGEST_COST = 1e300
_LARGEST_KEPT_MATRIX = 2500
_CELLS_JUDGED_TOGETHER = 60_000
_LONGEST_CHUNK = 1024  # steps; all of a chunk's iterates are held until it is judged
_LARGEST_CHUNK = 1_000_000  # numbers
_TAIL = 40
_WORK_BETWEEN_LOOKS = 800_000  # multiplications between looks at the clock

Ending = Literal["budget", "gradient", "small change", "blow-up", "no gain", "none yet"]
# It is shown a single run's recorded steps and iterates as they come, and may end the run.
GivesUp = Callable[[Indices, Matrix], bool]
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
    moves: dict[int, Move]  # by the step they leave from
    tail: Matrix  # the last iterates with none skipped, up to any that overflowed
    tried: int = 0  # the steps that it took, if it has been wound back to an earlier one

    @property
    def length(self) -> int:
        return int(self.steps[-1])


@dataclass(frozen=True, eq=False)
class Stopping:
    budget: int = 10_000
    min_change: float | None = None
    has_optimum: bool = True
    least_cost: float = np.inf  # if known, it spares the test for convergence far from the optimum
    optimum: Vector | None = None  # if known, it may spare that test nearer by


@lru_cache(maxsize=8)
def _checkpoints(budget: int, detail: int) -> list[int]:
    """The gaps are odd, so that a zigzag shows on both of its sides."""
    steps = [0]
    while steps[-1] < budget:
        steps.append(min(steps[-1] + (steps[-1] // detail | 1), budget))
    return steps


def run(
    problem: Objective,
    solver: Solver,
    start: Vector,
    stopping: Stopping,
    every_step: bool = False,
    gives_up: GivesUp | None = None,
) -> Growing[Trace]:
    runs = run_together(problem, solver, start, stopping, every_step, gives_up)
    return progress.mapped(runs, lambda traces: traces[0])


class _Judge:
    """Finds each iterate's cost, and whether a run ends there, as an index into _ENDINGS."""

    @np.errstate(all="ignore")
    def __init__(self, problem: Objective, solver: Solver, start: Vector, stopping: Stopping):
        self.problem = problem = problem.watched
        # A start at a perfect fit costs nothing, and must not make every wobble a blow-up.
        usual = np.maximum(problem.cost(np.atleast_2d(start)[0]), problem.cost_scale / 2)
        factor = _ADAPTIVE_BLOW_UP if solver.is_adaptive else BLOW_UP
        self.ceiling = min(factor * float(usual), _LARGEST_COST)
        self.least, self.optimum = stopping.least_cost, stopping.optimum
        self.near = 1.001 * self.least + 1e-6 * problem.cost_scale

    @np.errstate(all="ignore")
    def __call__(self, thetas: Matrix) -> tuple[Matrix, Indices]:
        """`thetas` has shape (iterates, runs, parameters)."""
        stack = thetas.reshape(-1, self.problem.size)
        costs = self.problem.cost(stack)
        endings = np.zeros(len(stack), dtype=int)
        near = costs <= self.near
        if self.optimum is not None and near.any():
            bounds = self.problem.least_remoteness(stack, costs, self.optimum, self.least)
            near[bounds > TOLERANCE] = False
        if near.any():
            endings[near] = self.problem.remoteness(stack[near]) <= TOLERANCE
        endings[~(costs <= self.ceiling)] = _ENDINGS.index("blow-up")
        return costs.reshape(thetas.shape[:2]), endings.reshape(thetas.shape[:2])


class _End(NamedTuple):
    step: int
    theta: Vector
    cost: float
    passes: float
    ending: Ending


class _Chunk(NamedTuple):
    """Consecutive iterates of all the runs."""

    steps: Indices
    thetas: Matrix  # (iterates, runs, parameters)
    passes: Vector

    def part(self, iterates: slice | Indices) -> "_Chunk":
        return _Chunk(self.steps[iterates], self.thetas[iterates], self.passes[iterates])


def _longest_chunk(start: Vector) -> int:
    return min(max(_LARGEST_CHUNK // start.size, 1), _LONGEST_CHUNK)


def _chunks(
    iterates: Iterator[Step], start: Vector, judged: Sequence[int], most: int, pace: int
) -> Iterator[_Chunk | None]:
    """Each chunk ends on a judged step. Chunks grow to `most` of those, so few steps are wasted.

    None is yielded every `pace` steps or sooner, as a chance to pause.
    """
    index, passes, done = 0, 0.0, 0
    thetas, totals = [start], [passes]
    while done < len(judged):
        done = min(done + min(1 + done // 4, most), bisect(judged, index + _longest_chunk(start)))
        while index < judged[done - 1]:
            progress.update("Running the optimizer", index / judged[-1])
            if index:
                yield None
            with np.errstate(all="ignore"):
                for _ in range(min(pace, judged[done - 1] - index)):
                    step = next(iterates)
                    index, passes = index + 1, passes + step.passes
                    thetas.append(step.theta)
                    totals.append(passes)
        stacked = np.array(thetas).reshape(len(thetas), -1, start.shape[-1])
        yield _Chunk(np.arange(index + 1 - len(thetas), index + 1), stacked, np.array(totals))
        thetas, totals = [], []


def run_together(
    problem: Objective,
    solver: Solver,
    start: Vector,
    stopping: Stopping,
    every_step: bool,
    gives_up: GivesUp | None = None,
    members: Sequence[tuple[Objective, Stopping]] = (),
) -> Growing[list[Trace]]:
    """`start` is one θ, or a stack of them for a solver that has a column of rates. If the problem
    is a stack too, `members` has the one by which each run is judged.

    Judging every iterate would double the work, so only checkpoints are judged, several at a
    time. When a run is found to have ended, the iterates before are searched for the exact step.
    """
    is_kept = np.full(stopping.budget + 1, every_step)
    checkpoints, longest = _checkpoints(stopping.budget, problem.detail), _longest_chunk(start)
    is_kept[checkpoints] = True
    is_judged = is_kept | bool(stopping.min_change)
    is_judged[4 * problem.detail // 5 * longest :: longest] = True  # where checkpoints grow sparse
    runs = start.size // problem.size
    together = min(
        max(_CELLS_JUDGED_TOGETHER // (start.size * (problem.rows_read or problem.size)), 1), 32
    )
    pace = min(max(_WORK_BETWEEN_LOOKS // (runs * problem.work), 1), 32)
    record: list[tuple[Indices, Matrix, Matrix, Vector]] = []
    moves: dict[int, Move] = {}
    ends: dict[int, _End] = {}
    tails: dict[int, Matrix] = {}
    recent: Matrix = np.zeros((0, runs, problem.size))  # the iterates just before this chunk
    costs = np.full((1, runs), np.inf)
    keeps_moves = start.ndim == 1 and not every_step and problem.detail == EVERY_PERCENT
    moves_from = set(checkpoints if keeps_moves else ())

    def iterates() -> Iterator[Step]:
        steps = chain([Step(start)], solver.iterates(problem, start))
        for index, (before, step) in enumerate(pairwise(steps)):
            if index in moves_from:
                moves[index] = Move(_lighten(before), _lighten(step))
            yield step

    def traces() -> list[Trace]:
        steps, thetas, costs, passes = map(np.concatenate, zip(*record, strict=True))
        result = []
        for run in range(runs):
            kept = steps, thetas[:, run], costs[:, run], passes
            latest = _End(steps[-1], thetas[-1, run], costs[-1, run], passes[-1], "none yet")
            end, tail = ends.get(run, latest), tails.get(run, recent[:, run])
            result.append(_trace(kept, end, stopping, moves, tail))
        return result

    judges = [_Judge(own, solver, start, its) for own, its in members or [(problem, stopping)]]
    judged = np.flatnonzero(is_judged).tolist()
    for chunk in _chunks(iterates(), start, judged, together, pace):
        if chunk is None:
            if progress.is_due():
                yield traces()
            continue
        marks = np.flatnonzero(is_judged[chunk.steps])
        last_costs, (costs, endings) = costs[-1:], _judged(chunk.thetas[marks], judges)
        if solver.gradient_noise:  # it moves off even a start that is level
            endings[chunk.steps[marks] == 0] = 0
        if stopping.min_change:
            with np.errstate(invalid="ignore"):
                is_small = np.abs(np.diff(costs, axis=0, prepend=last_costs)) < stopping.min_change
            endings[is_small & (endings == 0)] = _ENDINGS.index("small change")

        is_over = (endings > 0) | (chunk.steps[marks] == stopping.budget)[:, None]
        found = {}
        for run in set(np.flatnonzero(is_over.any(axis=0)).tolist()) - ends.keys():
            first = int(is_over[:, run].argmax())
            since = slice(marks[first - 1] + 1 if first else 0, marks[first] + 1)
            steps, thetas, passes = chunk.part(since)
            ending = _ENDINGS[endings[first, run]]
            found[run] = _End(steps[-1], thetas[-1, run], costs[first, run], passes[-1], ending)
            for some in row_blocks(0 if ending == "budget" else len(steps) - 1, problem.work, 1):
                progress.update("Running the optimizer", steps[-1] / stopping.budget)
                if progress.is_due():
                    yield traces()
                part = _Chunk(steps[:-1][some], thetas[:-1][some, [run]], passes[:-1][some])
                if earlier := _first_end(part, judges[run if members else 0]):
                    found[run] = earlier
                    break
        for run, end in found.items():
            own = chunk.thetas[: end.step + 1 - chunk.steps[0], run][-_TAIL:]
            tails[run] = np.vstack([recent[:, run], own])[-_TAIL:]
        ends, recent = ends | found, np.concatenate([recent, chunk.thetas[-_TAIL:]])[-_TAIL:]
        shown = is_kept[chunk.steps[marks]]
        steps, thetas, passes = chunk.part(marks[shown])
        record.append((steps, thetas, costs[shown], passes))
        if gives_up and len(steps) and gives_up(steps, thetas[:, 0]) and not ends:
            ends[0] = _End(steps[-1], thetas[-1, 0], costs[shown][-1, 0], passes[-1], "no gain")
        if len(ends) == runs:
            break
    return traces()


def _judged(thetas: Matrix, judges: Sequence[_Judge]) -> tuple[Matrix, Indices]:
    """There is one judge for all the runs, or one for each."""
    if len(judges) == 1:
        return judges[0](thetas)
    found = (judge(thetas[:, run : run + 1]) for run, judge in enumerate(judges))
    costs, endings = map(np.hstack, zip(*found, strict=True))
    return costs, endings


def _first_end(chunk: _Chunk, judge: _Judge) -> _End | None:
    """The first of a single run's iterates at which it ends, if any."""
    costs, endings = (found[:, 0] for found in judge(chunk.thetas))
    if not endings.any():
        return None
    at = int((endings > 0).argmax())
    steps, thetas, passes = chunk
    return _End(steps[at], thetas[at, 0], costs[at], passes[at], _ENDINGS[endings[at]])


def _lighten(step: Step) -> Step:
    """Hundreds of large Hessians would fill the memory, and could not be shown anyway."""
    for name in step.values.keys() & CURVATURES:
        if np.size(step.values[name]) > _LARGEST_KEPT_MATRIX:
            del step.values[name]
    return step


def _trace(
    kept: Sequence[Matrix], end: _End, stopping: Stopping, moves: dict[int, Move], tail: Matrix
) -> Trace:
    """`kept` holds one run's recorded steps, θs, costs and passes, which may go on past its end."""
    before = kept[0] < end.step
    # An iterate that overflowed cannot be drawn; the trace ends on the one before.
    length = before.sum() + bool(end.cost <= _LARGEST_COST or not before.any())
    steps, thetas, costs, passes = (
        np.concatenate([column[before], [last]])[:length]
        for column, last in zip(kept, end[:4], strict=True)
    )
    status: Status = "converged" if end.ending == "gradient" else "stopped"
    if end.ending == "blow-up":
        status = "diverged"
    elif end.ending == "none yet":
        status = "running"
    elif not stopping.has_optimum:
        status = "separable"
    made = {index: move for index, move in moves.items() if index < end.step}
    return Trace(steps, thetas, costs, passes, end.ending, status, made, tail)
