"""Steps on a few rows at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core.numerics.arrays import Indices, Vector
from core.objective.objective import Objective


def batches(rows: int, batch_size: int, seed: int) -> Iterator[Indices]:
    """Shuffle, deal out every row, and shuffle again. Batches are all of one size."""
    random, size = np.random.default_rng(seed), min(batch_size, rows)
    deck = np.zeros(0, dtype=int)
    while True:
        if len(deck) < size:
            deck = np.append(deck, random.permutation(rows))
        batch, deck = deck[:size].copy(), deck[size:]
        yield batch


class OnBatches:
    """An objective whose every gradient is that of the next batch, so that any solver that steers
    by gradients alone can run on batches as it is written."""

    def __init__(self, problem: Objective, batch_size: int, seed: int) -> None:
        self._problem, self._batches = problem, batches(problem.rows, batch_size, seed)
        self.batch: Indices = np.zeros(0, dtype=int)  # the latest
        self.shrink = problem.shrink

    def gradient(self, theta: Vector) -> Vector:
        self.batch = next(self._batches)
        return self._problem.batch_gradient(theta, self.batch)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._problem, name)
