"""The loss of one row, with its slope and curvature in the score z.

Scores have shape (…, rows), or (…, classes, rows) for softmax.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Mask, Matrix, Vector


def sigmoid(z: Vector) -> Vector:
    # The floor keeps exp from overflowing; the result there is zero to 300 places either way.
    probability: Vector = 1 / (1 + np.exp(-np.maximum(z, -700)))
    return probability


def softplus(z: Vector) -> Vector:
    """log(1 + eᶻ), which taken literally overflows."""
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))


def softmax(z: Matrix) -> Matrix:
    odds = np.exp(z - z.max(axis=-2, keepdims=True))
    shares: Matrix = odds / odds.sum(axis=-2, keepdims=True)
    return shares


class Loss(ABC):
    outputs = 1  # scores a row
    max_curvature = 1.0

    @abstractmethod
    def predict(self, z: Vector) -> Vector: ...

    @abstractmethod
    def value(self, z: Vector, y: Vector) -> Vector: ...

    def slope(self, z: Vector, y: Vector) -> Vector:
        return self.predict(z) - y

    @abstractmethod
    def curvature(self, z: Vector) -> Vector:
        """Shape (outputs, outputs, rows)."""


class Squared(Loss):
    def predict(self, z: Vector) -> Vector:
        return z

    def value(self, z: Vector, y: Vector) -> Vector:
        return 0.5 * (z - y) ** 2

    def curvature(self, z: Vector) -> Vector:
        return np.ones((1, 1, len(z)))


class LogLoss(Loss):
    max_curvature = 0.25

    def predict(self, z: Vector) -> Vector:
        return sigmoid(z)

    def value(self, z: Vector, y: Vector) -> Vector:
        return softplus((1 - 2 * y) * z)

    def curvature(self, z: Vector) -> Vector:
        smaller = sigmoid(-np.abs(z))
        return (smaller * (1 - smaller))[None, None]


@dataclass
class CrossEntropy(Loss):
    outputs: int
    max_curvature = 0.5  # Böhning (1992)

    @cached_property
    def _classes(self) -> Matrix:
        return np.arange(self.outputs, dtype=float)[:, None]

    def _is_true_class(self, y: Vector) -> Mask:
        indicators: Mask = self._classes == y
        return indicators

    def predict(self, z: Vector) -> Vector:
        return softmax(z)

    def value(self, z: Vector, y: Vector) -> Vector:
        z = z - z.max(axis=-2, keepdims=True)
        losses: Vector = np.log(np.exp(z).sum(axis=-2)) - (z * self._is_true_class(y)).sum(axis=-2)
        return losses

    def slope(self, z: Vector, y: Vector) -> Vector:
        slope = softmax(z)
        slope -= self._is_true_class(y)
        return slope

    def curvature(self, z: Vector) -> Vector:
        p = softmax(z)
        return p[:, None] * (np.eye(self.outputs)[:, :, None] - p[None])
