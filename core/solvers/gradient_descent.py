from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Objective
from core.solvers.base import RateSolver, Solver, Step, update
from core.solvers.line_search import SearchingDescent
from core.wording import round_down


@dataclass(frozen=True)
class GradientDescent(RateSolver):
    """Step downhill (Cauchy, 1847)."""

    name = "gd"
    title = "Gradient descent"
    rank = 1

    def descend(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        rate = self.learning_rate
        while True:
            gradient = problem.gradient(theta)
            theta = theta - rate * gradient
            yield Step(theta, rate=rate, gradient=gradient)

    def descend_ever_more_gently(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        for rate in self.rates():
            gradient = problem.gradient(theta)
            theta = theta - rate * gradient
            yield Step(theta, rate=rate, gradient=gradient)

    def descend_and_shrink(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        for rate in self.rates():
            gradient = problem.gradient(theta)  # without the L1 penalty, which has a corner
            theta = problem.shrink(theta - rate * gradient, rate)
            yield Step(theta, rate=rate, gradient=gradient)

    def loop(self, problem: Objective) -> Callable[[Objective, Vector], Iterator[Step]]:
        if problem.penalty.has_l1:
            return self.descend_and_shrink
        return self.descend_ever_more_gently if self.is_scheduled else self.descend

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        return self.loop(problem)(problem, theta)

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        return [update(problem, r"<old theta> - <rate> \cdot <gradient>")]

    @classmethod
    def tuned(cls, curvatures: Curvatures) -> Self:
        # In a nearly round bowl, a rate fit for its gentlest side does all the work in one step.
        leisurely = curvatures.watchable_rate(np.inf) / curvatures.condition**0.5
        return cls(round_down(min(curvatures.watchable_rate(0.75), leisurely)))

    def searching(self) -> Solver:
        return SearchingDescent(self.learning_rate)

    def stability(self, problem: Objective) -> float:
        return 2

    def fastest_rate(self, problem: Objective, curvatures: Curvatures) -> float | None:
        limit = self.limit(problem)
        return 2 / (curvatures.steepest + curvatures.gentlest) if limit and limit.is_exact else None
