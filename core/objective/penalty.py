from dataclasses import dataclass

import numpy as np

from core.lazy import cached_property
from core.numerics.arrays import Vector


@dataclass(frozen=True, eq=False)
class Penalty:
    """λ (ρ Σ|wⱼθⱼ| + (1 − ρ) Σ(wⱼθⱼ)²), where w is 0 for an intercept and otherwise usually 1."""

    strength: float  # a column of them gives the gradients and steps of a stack of runs
    l1_ratio: float
    weights: Vector
    floor: float = 0.0  # a least curvature, for when λ is too faint to steady the arithmetic

    @cached_property
    def l1(self) -> Vector:
        return self.strength * self.l1_ratio * self.weights

    @cached_property
    def curvature(self) -> Vector:
        """The second derivative of the squared part."""
        curvature = 2 * self.strength * (1 - self.l1_ratio) * self.weights**2
        return np.asarray(np.maximum(curvature, self.floor * (self.weights > 0)))

    @cached_property
    def has_l1(self) -> bool:
        return bool(np.count_nonzero(self.strength * self.l1_ratio))

    @cached_property
    def has_l2(self) -> bool:
        return bool(np.count_nonzero(self.strength * (1 - self.l1_ratio)) or self.floor)

    def value(self, theta: Vector) -> Vector | float:
        if not self.strength:
            return 0.0
        return np.abs(theta) @ self.l1 + theta**2 @ self.curvature / 2

    def shrink(self, theta: Vector, rate: Vector | float) -> Vector:
        """The proximal step for the L1 part: move towards zero, and stop there."""
        if not self.has_l1:
            return theta
        pull = rate * self.l1
        return theta - np.minimum(np.maximum(theta, -pull), pull)

    def least_subgradient(self, theta: Vector, gradient: Vector) -> Vector:
        """The gentlest slope of the whole cost, given that of its smooth part."""
        if not self.has_l1:
            return gradient
        return np.where(theta == 0, self.shrink(gradient, 1.0), gradient + self.l1 * np.sign(theta))
