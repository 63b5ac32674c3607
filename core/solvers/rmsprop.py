from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Objective
from core.solvers.adagrad import OWN_RATE, negligible_slope
from core.solvers.base import RateSolver, Step, update
from core.wording import round_down


@dataclass(frozen=True)
class RMSProp(RateSolver):
    """Tieleman and Hinton (2012): divide by the recent size of each gradient."""

    name = "rmsprop"
    title = "RMSProp"
    rank = 6
    is_noisy = True
    is_adaptive = True
    takes_batches = True

    memory: float = 0.9
    epsilon: float = 1e-8

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        squares = np.zeros_like(theta)
        for rate in self.rates():
            gradient = problem.gradient(theta)
            squares = self.memory * squares + (1 - self.memory) * gradient**2
            own_rate = rate / (np.sqrt(squares) + self.epsilon)
            theta = problem.shrink(theta - own_rate * gradient, own_rate)
            yield Step(theta, rate=rate, gradient=gradient, squares=squares, own_rate=own_rate)

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        return [
            ("squares", r"<memory> \cdot <old squares> + (1 - <memory>) \cdot {<gradient>}^2"),
            OWN_RATE,
            update(problem, r"<old theta> - <own_rate> \cdot <gradient>", "<own_rate>"),
        ]

    @classmethod
    def tuned(cls, curvatures: Curvatures) -> Self:
        # Its steps stay about α long, so only decay lets it settle.
        rate = round_down(curvatures.reach / 12)
        return cls(rate, decay=0.05, epsilon=negligible_slope(curvatures))
