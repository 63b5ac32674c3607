from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.arrays import Matrix, Vector
from core.problem import Problem
from core.solvers.base import Solver, Step, needs_smoothness


@dataclass(frozen=True)
class Newton(Solver):
    """Jump to the bottom of the bowl that matches the cost here, or part way if that is uphill."""

    name = "newton"
    title = "Newton"
    rank = 8

    def steps(self, problem: Problem, theta: Vector) -> Iterator[Step]:
        while True:
            gradient, hessian = problem.gradient(theta), problem.hessian(theta)
            direction = -divide(problem, gradient, hessian)
            share, trials = damping(problem, theta, direction, gradient)
            theta = theta + share * direction
            passes = 1 + problem.size + trials  # a Hessian is a gradient's work for each parameter
            yield Step(
                theta, passes, gradient=gradient, hessian=hessian, direction=direction, share=share
            )

    def rule(self, problem: Problem) -> list[tuple[str, str]]:
        return [
            ("direction", r"-{<hessian>}^{-1} <gradient>"),
            ("theta", r"<old theta> + <share> \cdot <direction>"),
        ]

    @classmethod
    def objection(cls, problem: Problem) -> str | None:
        return needs_smoothness("Newton's method", problem)


def divide(problem: Problem, gradient: Vector, hessian: Matrix) -> Vector:
    """H⁻¹g. A trace of extra curvature keeps the step finite where the cost is flat."""
    floor = 1e-14 * problem.steepest_along_axes
    direction = np.linalg.solve(hessian + np.diag(floor), gradient)
    if problem.loss.outputs > 1:  # moving all the classes together changes no probability
        blocks = direction.reshape(problem.loss.outputs, -1)
        blocks -= blocks.mean(axis=0) * (problem.penalty.curvature[: blocks.shape[1]] == 0)
    return direction


def damping(
    problem: Problem, theta: Vector, direction: Vector, gradient: Vector
) -> tuple[float, int]:
    """Halve the step until the cost falls (Armijo, 1966): the share taken, and the tries."""
    cost, slope = problem.cost(theta), gradient @ direction
    share, trials = 1.0, 1
    rounding = problem.rounding(theta, float(cost))
    while trials < 200 and not (
        problem.cost(theta + share * direction) <= cost + 1e-4 * share * slope + rounding
    ):
        share, trials = share / 2, trials + 1
    return share, trials
