"""Choosing how far to step by trying."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.numerics.arrays import Vector
from core.objective.objective import Objective
from core.solvers.base import Solver, Step, update


@dataclass(frozen=True)
class SearchingDescent(Solver):
    """Try twice the last rate, and halve it until the step does not overshoot.

    The test compares slopes, not costs, whose differences drown in rounding near the optimum.
    """

    title = "Gradient descent with line search"
    searches = True

    first_rate: float

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        gradient = problem.gradient(theta)
        rate = max(self.first_rate, problem.least_rate(gradient))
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

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        return [update(problem, r"<old theta> - <rate> \cdot <gradient>")]


def damping(
    problem: Objective, theta: Vector, direction: Vector, gradient: Vector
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
