import numpy as np

from core.losses.base import MEAN, ClassLoss
from core.numerics.arrays import Indices, Vector


def sigmoid(z: Vector) -> Vector:
    # The floor keeps exp from overflowing; the result there is zero to 300 places either way.
    probability: Vector = 1 / (1 + np.exp(-np.maximum(z, -700)))
    return probability


def softplus(z: Vector) -> Vector:
    """log(1 + eᶻ), which taken literally overflows."""
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))


class LogLoss(ClassLoss):
    formula = rf"-{MEAN}\left[y_i\log p_i + (1-y_i)\log(1-p_i)\right]"
    legend = r"p = \sigma(\theta^{\top}x)"
    task = targets = "two classes"
    ratio = "odds ratio"
    max_curvature = 0.25

    def value(self, z: Vector, y: Vector) -> Vector:
        return softplus((1 - 2 * y) * z)

    def slope(self, z: Vector, y: Vector) -> Vector:
        return sigmoid(z) - y

    def curvature(self, z: Vector, y: Vector) -> Vector:
        smaller = sigmoid(-np.abs(z))
        return smaller * (1 - smaller)

    def predict(self, z: Vector) -> Vector:
        return sigmoid(z)

    def classes(self, z: Vector) -> Indices:
        return (z >= 0).astype(int)

    def best_constant(self, y: Vector) -> Vector:
        positives = y.sum()
        return np.diff(np.log([len(y) - positives, positives]))
