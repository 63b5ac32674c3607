from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.numerics.arrays import Vector
from core.objective.objective import Objective
from core.solvers.base import Solver, Step, needs_smoothness
from core.solvers.newton import divide


@dataclass(frozen=True)
class LevenbergMarquardt(Solver):
    """Levenberg (1944) and Marquardt (1963): Gauss–Newton, damped until the cost falls."""

    name = "lm"
    title = "Levenberg–Marquardt"
    rank = 12
    uses_hessian = searches = needs_rows = True

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        damping, largest = 1.0, np.zeros(problem.size)
        while True:
            gradient, normal = problem.gradient(theta), problem.gauss_newton(theta)
            largest = np.maximum(largest, np.diag(normal))  # Moré (1978), so that no step is wild
            cost, passes = float(problem.cost(theta)), 1 + problem.size
            while True:  # more damping gives a shorter step, turned towards the gradient
                damped = normal + damping * np.diag(largest)
                direction, passes = -divide(problem, gradient, damped), passes + 1
                is_lower = problem.cost(theta + direction) <= cost + problem.rounding(theta, cost)
                if is_lower or damping > 1e100:
                    break
                damping *= 2
            theta = theta + direction
            yield Step(
                theta,
                passes,
                gradient=gradient,
                normal=normal,
                damping=damping,
                damped=damped,
                direction=direction,
            )
            damping = max(damping / 5, 1e-15)

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        return [
            ("damped", r"<normal> + <damping> \cdot D"),
            ("direction", r"-{<damped>}^{-1} <gradient>"),
            ("theta", "<old theta> + <direction>"),
        ]

    @classmethod
    def objection(cls, problem: Objective) -> str | None:
        return super().objection(problem) or needs_smoothness(cls.title, problem)
