from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from core.numerics.arrays import Indices, Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Objective
from core.solvers.base import RateSolver, Step, no_rows_for, update
from core.wording import round_down


@dataclass(frozen=True)
class Stochastic(RateSolver):
    """Descend on a few rows at a time (Robbins and Monro, 1951)."""

    name = "sgd"
    title = "Stochastic descent"
    rank = 2
    is_noisy = True
    settings = (*RateSolver.settings, "batch_size", "seed")

    batch_size: int = 8
    seed: int = 0

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        for rate, batch in zip(self.rates(), self.batches(problem.rows), strict=False):
            gradient = problem.batch_gradient(theta, batch)
            theta = problem.shrink(theta - rate * gradient, rate)
            passes = len(batch) / problem.rows
            yield Step(theta, passes, rate=rate, batch_gradient=gradient, batch=batch)

    def batches(self, rows: int) -> Iterator[Indices]:
        """Shuffle, deal out every row, and shuffle again. Batches are all of one size."""
        random, size = np.random.default_rng(self.seed), min(self.batch_size, rows)
        deck = np.zeros(0, dtype=int)
        while True:
            if len(deck) < size:
                deck = np.append(deck, random.permutation(rows))
            batch, deck = deck[:size].copy(), deck[size:]
            yield batch

    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        return [update(problem, r"<old theta> - <rate> \cdot <batch_gradient>")]

    @classmethod
    def configured(cls, problem: Objective, curvatures: Curvatures, chosen: dict[str, Any]) -> Self:
        # A small batch can be far steeper than the mean of all rows.
        rows, steepest_row = min(chosen["batch_size"], problem.rows), problem.steepest_row
        curvature = curvatures.condition * curvatures.gentlest + curvatures.row_curvature / rows
        # Log-loss flattens towards its optimum, so a decaying rate may start past the safe bound.
        rate = min(curvatures.watchable_rate(4), 0.5 / curvature)
        if rate * steepest_row / rows > 2:  # each batch that held that row would overshoot
            rate = rows / steepest_row
        # Slow enough to cross the valley, fast enough that noise costs 0.2% after 10,000 steps.
        for_noise = rate * curvatures.noise / rows / (0.002 * 10_000)
        decay = max(rate * curvatures.gentlest / 2, for_noise)
        return replace(cls(round_down(rate), round_down(decay)), **chosen)

    @classmethod
    def objection(cls, problem: Objective) -> str | None:
        return None if problem.rows else no_rows_for(cls.name)
