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
    ridge: Vector
    plain: "Bound | None" = None  # the same with no ridge, whose `gram` it shares

    def with_ridge(self, ridge: Vector) -> "Bound":
        return Bound(self.root, ridge, self) if ridge.any() else self

    @cached_property
    def gram(self) -> Matrix:
        """A wide table can mostly do without it."""
        return self.plain.gram if self.plain else self.root.T @ self.root

    @cached_property
    def diagonal(self) -> Vector:
        own = self.plain.diagonal if self.plain else np.einsum("ij,ij->j", self.root, self.root)
        return np.asarray(own + self.ridge)

    @cached_property
    def spectrum(self) -> Vector:
        """The eigenvalues, in rising order. Those that a wide root makes zero may be left out."""
        root, ridge = self.root, self.ridge
        if len(root) < len(ridge) and not ridge.any():
            return np.linalg.eigvalsh(root @ root.T)
        is_centred = np.abs(root[0, 1:]).max(initial=0) < 1e-14 and not root[1:, 0].any()
        if len(root) < len(ridge) and is_centred and not np.ptp(ridge[1:]):
            # The intercept stands apart, and an even ridge only adds to each of the others.
            others = np.linalg.eigvalsh(root[1:] @ root[1:].T)
            others = np.append(np.zeros(len(ridge) - len(root)), others) + ridge[1]
            return np.sort(np.append(self.diagonal[0], others))
        return np.linalg.eigvalsh(self.gram + np.diag(ridge))

    @cached_property
    def whitener(self) -> Matrix:
        """Its rows are directions of unit curvature."""
        units, matrix = np.sqrt(self.diagonal), self.gram + np.diag(self.ridge)
        curvatures, directions = np.linalg.eigh(matrix / np.outer(units, units))
        curvatures[curvatures < FLAT * curvatures[-1]] = 1
        return np.asarray((directions / np.sqrt(curvatures)).T / units)

    def whitened(self, gradients: Matrix) -> Matrix:
        """Vectors as long as the gradients are, once the curvature has been divided out."""
        if self._few_directions is None:
            return gradients @ self.whitener.T
        directions, curvatures, of_the_rest = self._few_directions
        scaled = gradients / np.sqrt(self.diagonal)
        along = scaled @ directions.T
        rest = (scaled - along @ directions) / of_the_rest**0.5
        return np.concatenate([along / np.sqrt(curvatures), rest], axis=-1)

    @cached_property
    def _few_directions(self) -> tuple[Matrix, Vector, float] | None:
        """A wide root curves only so many directions, and an even ridge curves the rest alike.
        The intercept is given that ridge too, which changes its share by little."""
        shares = self.ridge / self.diagonal
        if len(self.ridge) < max(2 * len(self.root), 100) or np.ptp(shares[1:]) > 1e-12:
            return None
        columns = self.root / np.sqrt(self.diagonal)
        directions, values, _ = np.linalg.svd(columns.T, full_matrices=False)
        curvatures = np.append(values**2, 0) + shares[-1]
        curvatures[curvatures < FLAT * curvatures[0]] = 1
        return directions.T, curvatures[:-1], float(curvatures[-1])
