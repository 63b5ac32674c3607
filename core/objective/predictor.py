"""A predictor turns θ and rows into scores. It knows nothing of the loss."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from core.design.design import Design
from core.design.matrix import DesignMatrix
from core.losses.base import LINEAR_SCORE
from core.numerics.arrays import Vector


@dataclass(frozen=True)
class Predictor(ABC):
    """θ may be a stack, with its parameters along the last axis. `rows.written_out()` has a line
    of ones if there is an intercept, and then a line for each term."""

    formula: ClassVar[str]  # a row's score, in LaTeX
    # Whether to search for a best fit to judge runs by, where no exact one can be had.
    has_best_found: ClassVar[bool] = True

    outputs: int = 1  # scores for each row

    @classmethod
    def of(cls, design: Design, outputs: int = 1) -> Self:
        return cls(outputs)

    @abstractmethod
    def names(self, design: Design) -> list[str]:
        """A name for each parameter."""

    def start(self, design: Design) -> Vector:
        return np.zeros(len(self.names(design)))

    @abstractmethod
    def scores(self, theta: Vector, rows: DesignMatrix) -> Vector:
        """Shape (…, rows), or (…, outputs, rows) if there are several."""

    @abstractmethod
    def gradient(self, theta: Vector, rows: DesignMatrix, slopes: Vector) -> Vector:
        """The sum over the rows of slope × ∂score/∂θ, in the shape of θ."""

    def chained(
        self, theta: Vector, rows: DesignMatrix, slopes_at: Callable[[Vector], Vector]
    ) -> Vector:
        """The gradient, given the loss's slopes as a function of the scores. A predictor can
        override this to use for the gradient what it has worked out for the scores."""
        return self.gradient(theta, rows, slopes_at(self.scores(theta, rows)))


class Linear(Predictor):
    """A weight for each term and each output. core/objective/linear.py has what that allows."""

    formula = LINEAR_SCORE

    def names(self, design: Design) -> list[str]:
        if self.outputs == 1:
            return design.names
        return [f"{label}: {name}" for label in design.dataset.classes for name in design.names]

    def scores(self, theta: Vector, rows: DesignMatrix) -> Vector:
        if self.outputs > 1:
            theta = theta.reshape(*theta.shape[:-1], self.outputs, -1)
        return theta @ rows

    def gradient(self, theta: Vector, rows: DesignMatrix, slopes: Vector) -> Vector:
        return rows.sums(slopes).reshape(theta.shape)
