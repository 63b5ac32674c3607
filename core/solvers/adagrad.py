from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Objective
from core.solvers.base import RateSolver, Step, update
from core.wording import round_down

OWN_RATE = ("own_rate", r"\frac{<rate>}{\sqrt{<squares>} + <epsilon>}")


@dataclass(frozen=True)
class AdaGrad(RateSolver):
    """Duchi, Hazan and Singer (2011): a weight's rate falls as its gradients add up."""

    name = "adagrad"
    title = "AdaGrad"
    rank = 5
    is_adaptive = True
    takes_batches = True

    epsilon: float = 1e-8

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        squares = np.zeros_like(theta)
        for rate in self.rates():
            gradient = problem.gradient(theta)
            squares = squares + gradient**2
            own_rate = rate / (np.sqrt(squares) + self.epsilon)
            theta = problem.shrink(theta - own_rate * gradient, own_rate)
            yield Step(theta, rate=rate, gradient=gradient, squares=squares, own_rate=own_rate)

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        return [
            ("squares", "<old squares> + {<gradient>}^2"),
            OWN_RATE,
            update(problem, r"<old theta> - <own_rate> \cdot <gradient>", "<own_rate>"),
        ]

    @classmethod
    def tuned(cls, curvatures: Curvatures) -> Self:
        return cls(round_down(curvatures.reach / 2), epsilon=negligible_slope(curvatures))


def negligible_slope(curvatures: Curvatures) -> float:
    """The usual 1e-8, or less where the units make every gradient that small."""
    return round_down(1e-8 * min(1.0, 100 * curvatures.reach * curvatures.steepest), 1)
