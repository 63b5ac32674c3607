from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Objective
from core.solvers.base import RateSolver, Step, update
from core.wording import round_down


@dataclass(frozen=True)
class Momentum(RateSolver):
    """Heavy ball (Polyak, 1964): keep part of the last step."""

    name = "momentum"
    title = "Momentum"
    rank = 3
    takes_batches = True
    settings = (*RateSolver.settings, "beta")

    beta: float = 0.9

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        velocity = np.zeros_like(theta)
        for rate in self.rates():
            gradient = problem.gradient(theta)
            landing = problem.shrink(theta + self.beta * velocity - rate * gradient, rate)
            velocity, theta = landing - theta, landing
            yield Step(theta, rate=rate, gradient=gradient, velocity=velocity)

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        return [
            update(problem, r"<old theta> + <beta> \cdot <old velocity> - <rate> \cdot <gradient>"),
            ("velocity", "<theta> - <old theta>"),
        ]

    @classmethod
    def tuned(cls, curvatures: Curvatures) -> Self:
        """β is chosen so that it just stops the ball from swinging along the valley."""
        rate = round_down(curvatures.watchable_rate(0.5))
        critical = (1 - (rate * curvatures.gentlest) ** 0.5) ** 2
        return cls(rate, beta=round(min(max(critical, 0.5), 0.99), 2))

    def momentum(self, problem: Objective) -> float | None:
        return self.beta

    def stability(self, problem: Objective) -> float:
        return 2 * (1 + self.beta)
