from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Objective
from core.solvers.base import RateSolver, Step, update
from core.solvers.batches import batches
from core.solvers.gradient_descent import GradientDescent
from core.wording import round_down


@dataclass(frozen=True)
class Stochastic(RateSolver):
    """Descend on a few rows at a time (Robbins and Monro, 1951)."""

    name = "sgd"
    title = "Stochastic descent"
    rank = 2
    is_noisy = True
    settings = (*RateSolver.settings, "batch_size", "gradient_noise", "seed")

    batch_size: int = 8
    gradient_noise: float = 0.0  # a standard deviation, for a surface, which has no rows to sample

    def descend_on_batches(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        dealt = batches(problem.rows, self.batch_size, self.seed)
        for rate, batch in zip(self.rates(), dealt, strict=False):
            gradient = problem.batch_gradient(theta, batch)
            theta = problem.shrink(theta - rate * gradient, rate)
            passes = len(batch) / problem.rows
            yield Step(theta, passes, rate=rate, batch_gradient=gradient, batch=batch)

    def descend_with_noise(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        random = np.random.default_rng(self.seed)
        for rate in self.rates():
            noise = random.normal(scale=self.gradient_noise, size=theta.shape)
            gradient = problem.gradient(theta) + noise
            theta = theta - rate * gradient
            yield Step(theta, rate=rate, batch_gradient=gradient)

    def loop(self, problem: Objective) -> Callable[[Objective, Vector], Iterator[Step]]:
        return self.descend_on_batches if problem.rows else self.descend_with_noise

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        return self.loop(problem)(problem, theta)

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        return [update(problem, r"<old theta> - <rate> \cdot <batch_gradient>")]

    @classmethod
    def configured(cls, problem: Objective, curvatures: Curvatures, chosen: dict[str, Any]) -> Self:
        if not problem.rows:
            rate = GradientDescent.tuned(curvatures).rate
            solver = replace(cls(rate, gradient_noise=usual_noise(curvatures)), **chosen)
            return replace(solver, batch_size=0)
        # A small batch can be far steeper than the mean of all rows.
        rows = min(chosen.get("batch_size", cls.batch_size), problem.rows)
        steepest_row = problem.steepest_row
        curvature = curvatures.condition * curvatures.gentlest + curvatures.row_curvature / rows
        # Log-loss flattens towards its optimum, so a decaying rate may start past the safe bound.
        rate = min(curvatures.watchable_rate(4), 0.5 / curvature)
        if rate * steepest_row / rows > 2:  # each batch that held that row would overshoot
            rate = rows / steepest_row
        # Slow enough to cross the valley, fast enough that noise costs 0.2% after 10,000 steps.
        for_noise = rate * curvatures.noise / rows / (0.002 * 10_000)
        decay = max(rate * curvatures.gentlest / 2, for_noise)
        solver = replace(cls(round_down(rate), round_down(decay)), **chosen)
        return replace(solver, gradient_noise=0.0)

    def stability(self, problem: Objective) -> float | None:
        return None if problem.rows else 2


def usual_noise(curvatures: Curvatures) -> float:
    """A small share of a steep slope: enough to be seen, and too little to climb a ridge."""
    return round_down(0.02 * curvatures.steepest * curvatures.reach, 1)
