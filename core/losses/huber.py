from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.losses.base import MEAN, Loss
from core.numerics.arrays import Vector

_EFFICIENT = 1.345  # deviations: 95% of the efficiency of least squares on normal errors
_MEDIAN_OF_NORMAL = 0.6745  # the median size of a standard normal error


@dataclass(frozen=True)
class Huber(Loss):
    """Huber (1964): squared up to δ and straight beyond, so that no row pulls harder than δ."""

    formula = rf"{MEAN}H_\delta\left(\theta^{{\top}}x_i - y_i\right)"
    legend = r"H_\delta(r) = \tfrac12 r^2 \text{ up to } |r| = \delta \text{, then straight}"
    slope_in_words = "prediction − y, held within ±δ"
    settings = ("delta",)
    has_bounded_slope = True
    error_name = "mean Huber loss"

    delta: float = 1.0

    def value(self, z: Vector, y: Vector) -> Vector:
        pull = self.slope(z, y)
        return pull * (z - y - pull / 2)

    def slope(self, z: Vector, y: Vector) -> Vector:
        return np.minimum(np.maximum(z - y, -self.delta), self.delta)

    def curvature(self, z: Vector, y: Vector) -> Vector:
        return (np.abs(z - y) <= self.delta) * 1.0

    def scaled_to(self, residuals: Vector) -> Self:
        scale = float(np.median(np.abs(residuals))) / _MEDIAN_OF_NORMAL
        return replace(self, delta=float(f"{_EFFICIENT * scale:.3g}"))
