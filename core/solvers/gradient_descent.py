from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.problem import Problem
from core.solvers.base import Limit, RateSolver, Solver, Step, update
from core.solvers.line_search import SearchingDescent
from core.wording import round_down


@dataclass(frozen=True)
class GradientDescent(RateSolver):
    """Step downhill (Cauchy, 1847). Under L1, then shrink towards zero."""

    name = "gd"
    title = "Gradient descent"
    rank = 1

    def steps(self, problem: Problem, theta: Vector) -> Iterator[Step]:
        for rate in self.rates():
            gradient = problem.gradient(theta)
            theta = problem.shrink(theta - rate * gradient, rate)
            yield Step(theta, rate=rate, gradient=gradient)

    def rule(self, problem: Problem) -> list[tuple[str, str]]:
        return [update(problem, r"<old theta> - <rate> \cdot <gradient>")]

    @classmethod
    def tuned(cls, curvatures: Curvatures) -> Self:
        # In a nearly round bowl, a rate fit for its gentlest side does all the work in one step.
        leisurely = curvatures.watchable_rate(np.inf) / curvatures.condition**0.5
        return cls(round_down(min(curvatures.watchable_rate(0.75), leisurely)))

    def searching(self) -> Solver:
        return SearchingDescent(self.learning_rate)

    def limit(self, problem: Problem) -> Limit | None:
        return self._limit(problem, 2)
