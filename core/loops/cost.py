"""The gradient as a loop computes it, mistakes and all, in a form that any solver can follow."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import cycle, repeat
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from core.loops.frames import Frame
from core.losses.base import Loss
from core.numerics.arrays import Matrix, Vector
from core.objective.objective import Objective
from core.objective.penalty import Penalty

# A loop's free numbers by name, such as "rate". Each is a column, with a row for each of a stack.
Numbers = Mapping[str, Matrix]
Guesses = Mapping[str, tuple[float, ...]]  # the likeliest values of some such numbers
Slopes = Callable[[Loss, Vector, Vector], Vector]


class Batches(NamedTuple):
    """Batches in the order of the file. Size 0 stands for the whole table."""

    size: int = 0
    counts_epochs: bool = True  # otherwise θ is printed between one batch and the next
    # A short last batch is averaged like the others, or divided by the full size, or left out.
    remainder: Literal["mean", "full", "dropped"] = "mean"

    def slices(self, rows: int) -> Iterator[slice | None]:
        """Epoch after epoch."""
        if not self.size:
            return repeat(None)
        return (
            slice(n * self.size, (n + 1) * self.size) for n in cycle(range(self.per_epoch(rows)))
        )

    def per_epoch(self, rows: int) -> int:
        if not self.size:
            return 1
        return rows // self.size if self.remainder == "dropped" else -(-rows // self.size)


@dataclass(frozen=True)
class Fault:
    """This base is no fault at all. Each mistake overrides the part that it gets wrong."""

    name: ClassVar[str] = ""
    advice: ClassVar[str] = ""  # what the loop does, and the line to change
    rarity: ClassVar[float] = 0
    has_memory: ClassVar[bool] = False  # a step depends on more than the θ before it
    is_jumpy: ClassVar[bool] = False  # its gradient is not continuous
    moves_evenly: ClassVar[bool] = False  # every parameter moves by the same amount
    penalizes_intercept: ClassVar[bool] = False
    numbers: ClassVar[Guesses] = {}  # of its own

    @property
    def slopes(self) -> Slopes | None:
        """Each row's slope from its score and target, if that is not the loss's own."""
        return None

    @property
    def is_screened(self) -> bool:
        """Whether its steps are so unlike the right ones that screening must allow for it."""
        return bool(self.slopes)

    @property
    def passes(self) -> int:
        """How many gradients it takes to make one."""
        return 1

    def is_affine(self, loss: Loss) -> bool:
        return loss.is_quadratic

    def gradient(self, cost: "LoopCost", theta: Vector) -> Vector:
        return cost.with_penalty(cost.loss_gradient(theta), theta)


class LoopCost(Objective):
    """It serves one run, since it deals out the batches and keeps a fault's memory."""

    def __init__(
        self, frame: Frame, fault: Fault, batches: Batches, numbers: Numbers, shrinks: bool
    ) -> None:
        self.frame, self.fault, self.batches, self.numbers = frame, fault, batches, numbers
        self.problem = problem = frame.problem
        weights = np.ones(problem.size) if fault.penalizes_intercept else problem.penalty.weights
        self.ridge = 2 * numbers["l2"] * weights if "l2" in numbers else None
        self.lasso = numbers["l1"] * weights if "l1" in numbers else None
        self.shrinks = shrinks  # under L1; otherwise it steps along the sign of θ
        self.penalty = Penalty(float(shrinks), 1.0, weights)  # for a solver to see the corner
        self.memory: Vector | None = None
        self._slopes = fault.slopes
        self._deck = batches.slices(problem.rows)
        self._batch: slice | None = None

    def gradient(self, theta: Vector) -> Vector:
        self._batch = next(self._deck)
        return self.fault.gradient(self, theta)

    def loss_gradient(self, theta: Vector) -> Vector:
        if self.frame.scales_target:
            return self._on_raw_target(self.frame.for_raw_target(theta)) / self.frame.target_scale
        return self._on_raw_target(theta)

    def _on_raw_target(self, theta: Vector) -> Vector:
        problem = self.problem
        if not (self._batch or self._slopes):
            return problem.loss_gradient(theta)
        matrix, target = problem.data
        if self._batch:
            matrix, target = matrix.take(self._batch), target[self._batch]
        scores = problem.predictor.scores(theta, matrix)
        slopes = (self._slopes or type(problem.loss).slope)(problem.loss, scores, target)
        divisor = self.batches.size if self.batches.remainder == "full" else len(target)
        return problem.predictor.gradient(theta, matrix, slopes) / divisor

    def with_penalty(self, gradient: Vector, theta: Vector) -> Vector:
        if self.ridge is not None:
            gradient = gradient + self.ridge * theta
        if self.lasso is not None and not self.shrinks:
            gradient = gradient + self.lasso * np.sign(theta)
        return gradient

    def shrink(self, theta: Vector, rate: Vector | float) -> Vector:
        if self.lasso is None or not self.shrinks:
            return theta
        return self.penalty.shrink(theta, rate * self.lasso)

    @property
    def work(self) -> int:
        problem = self.problem
        if self.batches.size or self._slopes:
            return (self.batches.size or problem.rows) * (problem.size + 10 * problem.loss.outputs)
        return problem.work

    # No solver that a loop is retraced with asks for these.

    @property
    def cost_scale(self) -> float:
        raise NotImplementedError

    def cost(self, theta: Vector) -> Vector:
        raise NotImplementedError

    def hessian(self, theta: Vector) -> Matrix:
        raise NotImplementedError

    def remoteness(self, theta: Vector) -> Vector:
        raise NotImplementedError

    def least_curvature(self, gradient: Vector, hessian: Matrix) -> Vector:
        raise NotImplementedError
