from collections.abc import Iterator
from dataclasses import dataclass

from core.numerics.arrays import Vector
from core.objective.objective import Objective
from core.solvers.base import Solver, Step, needs_smoothness
from core.solvers.line_search import damping
from core.solvers.newton import divide


@dataclass(frozen=True)
class GaussNewton(Solver):
    """Gauss (1809): pretend that the model is linear in θ, and jump to that model's best fit."""

    name = "gauss-newton"
    title = "Gauss–Newton"
    rank = 11
    uses_hessian = searches = needs_rows = True

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        while True:
            gradient, normal = problem.gradient(theta), problem.gauss_newton(theta)
            direction = -divide(problem, gradient, normal)
            share, trials = damping(problem, theta, direction, gradient)
            theta = theta + share * direction
            passes = 1 + problem.size + trials
            yield Step(
                theta, passes, gradient=gradient, normal=normal, direction=direction, share=share
            )

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        return [
            ("direction", r"-{<normal>}^{-1} <gradient>"),
            ("theta", r"<old theta> + <share> \cdot <direction>"),
        ]

    @classmethod
    def objection(cls, problem: Objective) -> str | None:
        return super().objection(problem) or needs_smoothness(cls.title, problem)
