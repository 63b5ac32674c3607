from collections.abc import Iterator
from itertools import repeat

from core.numerics.arrays import Vector
from core.objective.objective import Objective
from core.solvers.base import Step, update
from core.solvers.momentum import Momentum


class Nesterov(Momentum):
    """Coast first, then look at the slope (Nesterov, 1983). Under L1 this is FISTA."""

    name = "nesterov"
    title = "Nesterov"
    rank = 4

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        betas = fista_betas() if problem.penalty.has_l1 else repeat(self.beta)
        velocity = 0 * theta
        for rate, beta in zip(self.rates(), betas, strict=False):
            ahead = theta + beta * velocity
            gradient = problem.gradient(ahead)
            landing = problem.shrink(ahead - rate * gradient, rate)
            velocity, theta = landing - theta, landing
            yield Step(
                theta, rate=rate, beta=beta, ahead=ahead, gradient_ahead=gradient, velocity=velocity
            )

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        return [
            ("ahead", r"<old theta> + <beta> \cdot <old velocity>"),
            update(problem, r"<ahead> - <rate> \cdot <gradient_ahead>"),
            ("velocity", "<theta> - <old theta>"),
        ]

    def momentum(self, problem: Objective) -> float | None:
        return None if problem.penalty.has_l1 else self.beta

    def stability(self, problem: Objective) -> float:
        beta = 1 if problem.penalty.has_l1 else self.beta
        return 2 * (1 + beta) / (1 + 2 * beta)


def fista_betas() -> Iterator[float]:
    """Beck and Teboulle (2009): momentum that grows from 0 towards 1."""
    t = 1.0
    yield 0.0
    while True:
        t, earlier = (1 + (1 + 4 * t * t) ** 0.5) / 2, t
        yield (earlier - 1) / t
