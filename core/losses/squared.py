import numpy as np

from core.losses.base import Loss
from core.numerics.arrays import Vector


class Squared(Loss):
    formula = r"\frac{1}{2m}\sum_{i}\left(\theta^{\top}x_i - y_i\right)^2"
    slope_in_words = "prediction − y"
    is_quadratic = True
    inference = in_sklearn = "least squares"
    error_name, error_factor = "mean squared error", 2.0

    def value(self, z: Vector, y: Vector) -> Vector:
        return 0.5 * (z - y) ** 2

    def slope(self, z: Vector, y: Vector) -> Vector:
        return z - y

    def curvature(self, z: Vector, y: Vector) -> Vector:
        return np.ones_like(z)
