from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Objective
from core.solvers.adagrad import negligible_slope
from core.solvers.base import RateSolver, Step, update
from core.wording import round_down


@dataclass(frozen=True)
class Adam(RateSolver):
    """Kingma and Ba (2015): momentum and RMSProp, corrected for starting from zero."""

    name = "adam"
    title = "Adam"
    rank = 7
    is_noisy = True
    is_adaptive = True
    takes_batches = True
    settings = (*RateSolver.settings, "beta")

    beta: float = 0.9
    memory: float = 0.999
    epsilon: float = 1e-8

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        mean = squares = np.zeros_like(theta)
        for t, rate in enumerate(self.rates(), start=1):
            gradient = problem.gradient(theta)
            mean = self.beta * mean + (1 - self.beta) * gradient
            squares = self.memory * squares + (1 - self.memory) * gradient**2
            own_rate = rate / (np.sqrt(squares / (1 - self.memory**t)) + self.epsilon)
            theta = problem.shrink(theta - own_rate * mean / (1 - self.beta**t), own_rate)
            yield Step(
                theta,
                t=t,
                rate=rate,
                gradient=gradient,
                mean=mean,
                squares=squares,
                own_rate=own_rate,
            )

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        move = r"<old theta> - <own_rate> \cdot <mean> / (1 - <beta>^{<t>})"
        return [
            ("mean", r"<beta> \cdot <old mean> + (1 - <beta>) \cdot <gradient>"),
            ("squares", r"<memory> \cdot <old squares> + (1 - <memory>) \cdot {<gradient>}^2"),
            (
                "own_rate",
                r"<rate> \big/ \left(\sqrt{<squares> / (1 - <memory>^{<t>})} + <epsilon>\right)",
            ),
            update(problem, move, "<own_rate>"),
        ]

    def momentum(self, problem: Objective) -> float | None:
        return self.beta

    @classmethod
    def tuned(cls, curvatures: Curvatures) -> Self:
        return cls(round_down(curvatures.reach / 10), epsilon=negligible_slope(curvatures))
