from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.numerics.arrays import Matrix, Vector
from core.objective.objective import Objective
from core.solvers.base import Solver, Step, needs_smoothness
from core.solvers.line_search import damping


@dataclass(frozen=True)
class Newton(Solver):
    """Jump to the bottom of the bowl that matches the cost here, or part way if that is uphill."""

    name = "newton"
    title = "Newton"
    rank = 8
    uses_hessian = searches = True

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        while True:
            gradient, hessian = problem.gradient(theta), problem.hessian(theta)
            direction = -divide(problem, gradient, hessian)
            # Only a cost that is not convex can send it uphill, to a saddle or a peak.
            is_uphill = gradient @ direction > 0
            share, trials = (1.0, 1) if is_uphill else damping(problem, theta, direction, gradient)
            theta = theta + share * direction
            passes = 1 + problem.size + trials  # a Hessian is a gradient's work for each parameter
            yield Step(
                theta, passes, gradient=gradient, hessian=hessian, direction=direction, share=share
            )

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        return [
            ("direction", r"-{<hessian>}^{-1} <gradient>"),
            ("theta", r"<old theta> + <share> \cdot <direction>"),
        ]

    @classmethod
    def objection(cls, problem: Objective) -> str | None:
        return super().objection(problem) or needs_smoothness("Newton's method", problem)


def divide(problem: Objective, gradient: Vector, hessian: Matrix) -> Vector:
    """H⁻¹g. A trace of extra curvature keeps the step finite where the cost is flat."""
    floor = problem.least_curvature(gradient, hessian)
    return problem.centred(np.linalg.solve(hessian + np.diag(floor), gradient))
