"""One loop that a student may have written, as a choice for each freedom, and how to run it."""

import math
from itertools import islice
from typing import NamedTuple

import numpy as np

from core import progress
from core.loops.cost import Batches, Fault, LoopCost, Numbers
from core.loops.frames import Frame
from core.loops.methods import PLAIN, Method
from core.loops.printout import Printout
from core.numerics.arrays import Indices, Matrix

_FAR = 2.0**200  # so far out that an affine map's constant is lost in rounding
_EFFORT_OF_A_RUN = 400
_EFFORT_OF_A_STEP = 6
_EFFORT_OF_ROWS = 14  # more, where a step reads the rows
_MULTIPLICATIONS_IN_A_UNIT = 2500


class TooMuchEffort(Exception):
    """A run was not begun, since it would take too long."""


class Effort:
    """It is counted, not timed, so that a paste gets the same answer on every machine. Its unit is
    about half a microsecond."""

    def __init__(self, limit: float) -> None:
        self.spent, self.limit = 0.0, limit

    def spend(self, effort: float) -> None:
        if self.spent + effort > self.limit:
            raise TooMuchEffort
        self.spent += effort


class Timing(NamedTuple):
    """When θ was printed, as far as the counters do not say."""

    lead: int = 0  # steps before the first row
    gap: int = 1  # steps between rows, where there are no counters
    shift: int = 0  # added to the first gap, as when θ is printed at steps 0, 1, 101, 201, …


class Loop(NamedTuple):
    printout: Printout
    frame: Frame
    timing: Timing = Timing()
    method: Method = PLAIN
    batches: Batches = Batches()
    fault: Fault = Fault()
    shrinks: bool = False

    def steps(self, rows: int | None = None) -> Indices:
        """How many steps, or epochs, had been taken when each of the first rows was printed."""
        counters, (lead, gap, shift) = self.printout.counters, self.timing
        since = np.arange(len(self.printout.thetas[:rows])) * gap
        if counters is not None:
            since = counters[:rows] - counters[0]
        return np.asarray(lead + since + shift * (since > 0))

    def step_at(self, row: int) -> int:
        """As the student would count it."""
        counters = self.printout.counters
        return int(self.steps()[row] if counters is None else counters[row])

    @property
    def rarity(self) -> float:
        """Of its choices together. Each unit makes it about half as common."""
        own = self.printout.rarity + self.frame.rarity + self.method.rarity + self.fault.rarity
        return own + 2 * bool(self.batches.size) + (self.timing.gap > 1)

    @property
    def updates_in_a_step(self) -> int:
        batches = self.batches
        return batches.per_epoch(self.frame.problem.rows) if batches.counts_epochs else 1

    @property
    def batch_rows(self) -> int:
        return self.batches.size or self.frame.problem.rows

    @property
    def has_memory(self) -> bool:
        return self.method.has_memory or self.fault.has_memory or not self.batches.counts_epochs

    def cost(self, numbers: Numbers) -> LoopCost:
        return LoopCost(self.frame, self.fault, self.batches, numbers, self.shrinks)

    def leaps(self, numbers: Numbers, last_step: int) -> bool:
        """Whether a step is an affine map of θ, and its powers are quicker than running it."""
        problem = self.frame.problem
        is_affine = self.method is PLAIN and self.fault.is_affine(problem.loss)
        is_far = last_step * self.updates_in_a_step > max(12, problem.size**2) and last_step > 1
        return is_affine and is_far and not self.has_memory and "l1" not in numbers

    def effort(self, numbers: Numbers, steps: Indices, stack: int) -> float:
        """What `run` would take."""
        problem, last = self.frame.problem, int(steps[-1])
        reads_rows = problem.rows_read or self.batches.size or self.fault.slopes
        overhead = self.method.effort * _EFFORT_OF_A_STEP + (_EFFORT_OF_ROWS if reads_rows else 0)
        work = stack * self.cost(numbers).work / _MULTIPLICATIONS_IN_A_UNIT
        updates = self.updates_in_a_step * self.fault.passes
        if self.leaps(numbers, last):
            powers = stack * problem.size**3 * 20 / _MULTIPLICATIONS_IN_A_UNIT + 3 * len(steps)
            return (
                1.4 * _EFFORT_OF_A_RUN + powers + updates * (overhead + work * (problem.size + 1))
            )
        return _EFFORT_OF_A_RUN + last * updates * (overhead + work * math.sqrt(self.method.effort))

    def run(self, numbers: Numbers, starts: Matrix, steps: Indices) -> Matrix:
        """θ in its own units after each number of steps, in the shape (steps, stack, size)."""
        if self.leaps(numbers, int(steps[-1])):
            return self._leap(numbers, starts, steps)
        thetas, theta = [], starts
        run = self.method.run(self.cost(numbers), starts)
        for updates in (np.diff(steps, prepend=0) * self.updates_in_a_step).tolist():
            theta = next(islice(run, updates - 1, None)) if updates else theta
            thetas.append(theta)
        return np.array(thetas)

    def printed(self, numbers: Numbers, starts: Matrix, rows: int, effort: Effort) -> Matrix:
        """The first rows that each of a stack would print, in the shape (stack, rows, size)."""
        steps = self.steps(rows)
        effort.spend(self.effort(numbers, steps, len(starts)))
        progress.update("Retracing your loop", min(effort.spent / 1e6, 0.95))
        return self.frame.printed(self.run(numbers, starts, steps)).swapaxes(0, 1)

    def _leap(self, numbers: Numbers, starts: Matrix, steps: Indices) -> Matrix:
        """One step from far along each axis, and one from zero, show the whole map."""
        stack, size = starts.shape
        probes = np.repeat(_FAR * np.eye(size + 1, size)[:, None], stack, axis=1)
        landings = self.run(numbers, probes, np.array([1]))[0].swapaxes(0, 1)
        step = np.zeros((stack, size + 1, size + 1))
        step[:, :size, :size], step[:, size, :size] = landings[:, :size] / _FAR, landings[:, size]
        step[:, size, size] = 1
        gaps = np.diff(steps, prepend=0).tolist()
        powers = {gap: np.linalg.matrix_power(step, gap) for gap in set(gaps)}
        thetas = [np.column_stack([starts, np.ones(stack)])[:, None]]
        for gap in gaps:
            thetas.append(thetas[-1] @ powers[gap])
        return np.array(thetas[1:])[:, :, 0, :size]
