from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Objective
from core.solvers.base import Solver, Step, needs_smoothness
from core.solvers.line_search import damping


@dataclass(frozen=True)
class LBFGS(Solver):
    """Liu and Nocedal (1989): Newton's step, with curvature inferred from the last few moves."""

    name = "lbfgs"
    title = "L-BFGS"
    rank = 9
    searches = True

    first_scale: float
    history: int = 10

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        pairs: deque[tuple[Vector, Vector]] = deque(maxlen=self.history)
        gradient = problem.gradient(theta)
        scale = max(self.first_scale, problem.least_rate(gradient))
        while True:
            direction = -two_loops(gradient, pairs, scale)
            share, trials = damping(problem, theta, direction, gradient)
            move = share * direction
            theta = theta + move
            memory = tuple(pairs), scale
            yield Step(
                theta,
                1 + trials,
                gradient=gradient,
                direction=direction,
                share=share,
                memory=memory,
            )

            change = (there := problem.gradient(theta)) - gradient
            if move @ change > 0:
                pairs.append((move, change))
                scale = float(move @ change / (change @ change))
            else:  # the cost is straight here, so be bolder
                scale *= 2
            gradient = there

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        return [
            ("direction", "-<inverse> <gradient>"),
            ("theta", r"<old theta> + <share> \cdot <direction>"),
        ]

    def explain(self, step: Step) -> dict[str, Any]:
        columns = [two_loops(axis, *step.values["memory"]) for axis in np.eye(len(step.theta))]
        return {"inverse": np.column_stack(columns)}

    @classmethod
    def tuned(cls, curvatures: Curvatures) -> Self:
        return cls(1 / curvatures.steepest)

    @classmethod
    def objection(cls, problem: Objective) -> str | None:
        return needs_smoothness(cls.title, problem)


def two_loops(gradient: Vector, pairs: Sequence[tuple[Vector, Vector]], scale: float) -> Vector:
    """Apply the inverse Hessian implied by each (move, change of gradient) pair (Nocedal, 1980)."""
    result, shares = gradient, []
    for move, change in reversed(pairs):
        shares.append(move @ result / (move @ change))
        result = result - shares[-1] * change
    result = scale * result
    for (move, change), share in zip(pairs, reversed(shares), strict=True):
        result = result + (share - change @ result / (move @ change)) * move
    return result
