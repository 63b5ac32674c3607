"""XᵀX / m plus a ridge. Times a loss's greatest curvature, no Hessian of that loss exceeds it."""

from dataclasses import dataclass

import numpy as np

from core.lazy import cached_property
from core.numerics.arrays import Matrix, Vector

# An eigenvalue this far below the largest is a direction in which the cost does not change.
FLAT = 1e-13


@dataclass(frozen=True, eq=False)
class Bound:
    root: Matrix
    gram: Matrix  # rootᵀ root
    ridge: Vector

    @property
    def diagonal(self) -> Vector:
        return np.diag(self.gram) + self.ridge

    @cached_property
    def spectrum(self) -> Vector:
        """The eigenvalues, in rising order."""
        if len(self.root) < len(self.gram) and not self.ridge.any():  # the rest are zero
            return np.linalg.eigvalsh(self.root @ self.root.T)
        return np.linalg.eigvalsh(self.gram + np.diag(self.ridge))

    @cached_property
    def whitener(self) -> Matrix:
        """Its rows are directions of unit curvature."""
        units, matrix = np.sqrt(self.diagonal), self.gram + np.diag(self.ridge)
        curvatures, directions = np.linalg.eigh(matrix / np.outer(units, units))
        curvatures[curvatures < FLAT * curvatures[-1]] = 1
        return np.asarray((directions / np.sqrt(curvatures)).T / units)
