from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.lazy import cached_property
from core.losses.base import MEAN, ClassLoss
from core.numerics.arrays import Indices, Matrix, Vector


def softmax(z: Matrix) -> Matrix:
    shares: Matrix = z - np.maximum.reduce(z, axis=-2, keepdims=True)
    np.exp(shares, out=shares)
    shares /= np.add.reduce(shares, axis=-2, keepdims=True)
    return shares


@dataclass(frozen=True)
class CrossEntropy(ClassLoss):
    formula = rf"-{MEAN}\log p_{{i,y_i}}"
    legend = r"p_k \propto e^{\theta_k^{\top}x}"
    task = targets = "many classes"
    no_optimum = "some classes are separable"
    max_curvature = 0.5  # Böhning (1992)

    class_count: int

    @classmethod
    def for_classes(cls, count: int) -> Self:
        return cls(count)

    @property
    def outputs(self) -> int:
        return self.class_count

    @cached_property
    def _labels(self) -> Matrix:
        return np.arange(self.class_count, dtype=float)[:, None]

    def value(self, z: Vector, y: Vector) -> Vector:
        z = z - z.max(axis=-2, keepdims=True)
        losses: Vector = np.log(np.exp(z).sum(axis=-2)) - (z * (self._labels == y)).sum(axis=-2)
        return losses

    def slope(self, z: Vector, y: Vector) -> Vector:
        slope = softmax(z)
        slope -= self._labels == y
        return slope

    def slope_on(self, y: Vector) -> Callable[[Vector], Vector]:
        one_hot = (self._labels == y) * 1.0
        return lambda z: softmax(z) - one_hot

    def curvature(self, z: Vector, y: Vector) -> Vector:
        p = softmax(z)
        curvature, own = p[:, None] * -p, np.arange(self.class_count)
        curvature[own, own] = p * (1 - p)
        return curvature

    def own_curvature(self, z: Vector, y: Vector) -> Vector:
        p = softmax(z)
        return p * (1 - p)

    def predict(self, z: Vector) -> Vector:
        return softmax(z)

    def classes(self, z: Vector) -> Indices:
        return np.asarray(z.argmax(axis=-2))

    def best_constant(self, y: Vector) -> Vector:
        return np.log(np.bincount(y.astype(int)))
