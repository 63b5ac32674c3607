"""A matrix that no class's Hessian exceeds. For squared loss it is the Hessian."""

from dataclasses import dataclass

import numpy as np

from core.design.design import Basis
from core.lazy import cached_property
from core.numerics.arrays import Matrix, Vector

# An eigenvalue this far below the largest is a direction in which the cost does not change.
FLAT = 1e-13


@dataclass(frozen=True, eq=False)
class Bound:
    basis: Basis
    factor: float  # the loss's greatest curvature
    ridge: Vector

    @classmethod
    def of(cls, basis: Basis, factor: float, ridge: Vector) -> "Bound":
        """Without a squared penalty, every λ has the same."""
        bound = cls(basis, factor, ridge)
        shared: Bound = bound if ridge.any() else basis.bounds.setdefault(factor, bound)
        return shared

    @property
    def _matrix(self) -> Matrix:
        return np.asarray(self.factor * self.basis.gram + np.diag(self.ridge))

    @property
    def diagonal(self) -> Vector:
        return self.factor * np.diag(self.basis.gram) + self.ridge

    @cached_property
    def spectrum(self) -> Vector:
        """Rising."""
        root, size = self.basis.root, self.basis.size
        if len(root) < size and not self.ridge.any():  # the rest are zero
            return self.factor * np.linalg.eigvalsh(root @ root.T)
        return np.linalg.eigvalsh(self._matrix)

    @cached_property
    def whitener(self) -> Matrix:
        """Its rows are directions of unit curvature."""
        units = np.sqrt(self.diagonal)
        curvatures, directions = np.linalg.eigh(self._matrix / np.outer(units, units))
        curvatures[curvatures < FLAT * curvatures[-1]] = 1
        whitener: Matrix = (directions / np.sqrt(curvatures)).T / units
        return whitener
