from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Vector
from core.problem import Problem
from core.solvers.base import Limit, RateSolver, Step, update
from core.terrain import Terrain
from core.wording import round_down


@dataclass(frozen=True)
class GradientDescent(RateSolver):
    """Step downhill (Cauchy, 1847). Under L1, then shrink towards zero."""

    name = "gd"
    title = "Gradient descent"
    rank = 1

    line_search: bool = False

    def steps(self, problem: Problem, theta: Vector) -> Iterator[Step]:
        if self.line_search:
            yield from backtracking(problem, theta, self.learning_rate)
        for rate in self.rates():
            gradient = problem.gradient(theta)
            theta = problem.shrink(theta - rate * gradient, rate)
            yield Step(theta, rate=rate, gradient=gradient)

    def rule(self, problem: Problem) -> list[tuple[str, str]]:
        return [update(problem, r"<old theta> - <rate> \cdot <gradient>")]

    @classmethod
    def tuned(cls, terrain: Terrain) -> Self:
        # In a nearly round bowl, a rate fit for its gentlest side does all the work in one step.
        leisurely = terrain.watchable_rate(np.inf) / terrain.condition**0.5
        return cls(round_down(min(terrain.watchable_rate(0.75), leisurely)))

    def limit(self, problem: Problem) -> Limit | None:
        return None if self.line_search else self._limit(problem, 2)


def backtracking(problem: Problem, theta: Vector, rate: float) -> Iterator[Step]:
    """Try twice the last rate, and halve it until the step does not overshoot.

    The test compares slopes, not costs, whose differences drown in rounding near the optimum.
    """
    gradient = problem.gradient(theta)
    while True:
        rate, trials = 4 * rate, 0
        while trials < 200:
            rate, trials = rate / 2, trials + 1
            landing = problem.shrink(theta - rate * gradient, rate)
            move, there = landing - theta, problem.gradient(landing)
            if rate * (there - gradient) @ move <= move @ move:
                break
        yield Step(landing, passes=trials, rate=rate, gradient=gradient)
        theta, gradient = landing, there
