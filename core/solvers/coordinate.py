from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from typing import Self

import numpy as np

from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Objective
from core.solvers.base import Solver, Step, update


@dataclass(frozen=True)
class Coordinate(Solver):
    """One parameter at a time (Friedman, Hastie and Tibshirani, 2010).

    A rate of 1 / curvature lands on that parameter's best value for squared loss, and safely
    short of it for log-loss.
    """

    name = "coordinate"
    title = "Coordinate descent"
    rank = 10

    curvatures: tuple[float, ...]  # the greatest along each parameter

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        for j in cycle(range(problem.size)):
            rate = np.zeros_like(theta)
            rate[..., j] = 1 / self.curvatures[j]
            gradient = problem.gradient(theta)
            theta = problem.shrink(theta - rate * gradient, rate)
            yield Step(theta, 1 / problem.size, own_rate=rate, gradient=gradient)

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        return [update(problem, r"<old theta> - <own_rate> \cdot <gradient>", "<own_rate>")]

    @classmethod
    def tuned(cls, curvatures: Curvatures) -> Self:
        return cls(tuple(curvatures.along_axes.tolist()))
