"""A Hessian to solve with: written out, or as its root where there are fewer rows than weights."""

from dataclasses import dataclass, replace

import numpy as np

from core.lazy import cached_property
from core.numerics.arrays import ALL, Indices, Matrix, Vector, gram_of
from core.objective.linear import LinearProblem

# Solving on the rows' side divides by the diagonal part, and loses digits if that is faint.
_FAINT = 1e-5
_NEGLIGIBLE = 1e-5  # the share by which a step of Newton's may be off


@dataclass(frozen=True, eq=False)
class Dense:
    matrix: Matrix

    @property
    def diagonal(self) -> Vector:
        return self.matrix.diagonal()

    def plus(self, diagonal: Vector) -> "Dense":
        matrix = self.matrix.copy()
        matrix.ravel()[:: len(matrix) + 1] += diagonal
        return Dense(matrix)

    def among(self, places: Indices) -> "Dense":
        if len(places) == len(self.matrix):
            return self
        return Dense(self.matrix.take(places, axis=0).take(places, axis=1))

    def column(self, place: int) -> Vector:
        return np.asarray(self.matrix[place])

    def times(self, vector: Vector) -> Vector:
        return self.matrix @ vector

    def solve(self, vector: Vector) -> Vector:
        return np.linalg.solve(self.matrix, vector)


@dataclass(frozen=True, eq=False)
class LowRank:
    """lines linesᵀ + diag(ridge)"""

    lines: Matrix  # (weights, rows)
    ridge: Vector
    diagonal: Vector  # of the whole
    has_intercept: bool  # the first weight, which has no ridge to speak of
    kernel: Matrix | None = None  # linesᵀ diag(ridge)⁻¹ lines, without an intercept, if known

    def plus(self, diagonal: Vector) -> "LowRank":
        """A mere nudge leaves the kernel as good as it was."""
        kernel, first = self.kernel, int(self.has_intercept)
        if kernel is not None:
            change = (diagonal[first:] / self.ridge[first:]).max()
            kernel = kernel if change * kernel.trace() < _NEGLIGIBLE else None
        return replace(
            self, ridge=self.ridge + diagonal, diagonal=self.diagonal + diagonal, kernel=kernel
        )

    def among(self, places: Indices) -> "Hessian":
        """`places` rise. The part is written out if that is the quicker way to solve with it."""
        part = self
        if len(places) < len(self.lines):
            has_intercept = self.has_intercept and 0 in places[:1]
            part = LowRank(
                self.lines[places], self.ridge[places], self.diagonal[places], has_intercept
            )
        lines = part.lines
        if len(lines) > lines.shape[1] * (1 if part.is_firm else 3):
            return part
        return Dense(lines @ lines.T).plus(part.ridge)

    @cached_property
    def is_firm(self) -> bool:
        return bool((self.ridge > _FAINT * self.diagonal)[self.has_intercept :].all())

    def column(self, place: int) -> Vector:
        column: Vector = self.lines @ self.lines[place]
        column[place] += self.ridge[place]
        return column

    def times(self, vector: Vector) -> Vector:
        return np.asarray(self.lines @ (vector @ self.lines) + self.ridge * vector)

    def solve(self, vector: Vector) -> Vector:
        if not self.is_firm:
            # Every weight needs some ridge to be measured in, as an intercept has not.
            return _by_directions(self.lines, self.ridge + 1e-20 * self.diagonal, vector)
        if not self.has_intercept:
            return self._on_the_rows_side(vector)
        # Eliminate the intercept, as centring the columns does.
        shares = self.lines[1:] @ self.lines[0] / self.diagonal[0]
        weights = self._on_the_rows_side(vector[1:] - shares * vector[0])
        return np.append(vector[0] / self.diagonal[0] - shares @ weights, weights)

    def _on_the_rows_side(self, vector: Vector) -> Vector:
        """Woodbury's identity, which leaves an equation for each row in place of each weight."""
        lines, ridge = self.lines[self.has_intercept :], self.ridge[self.has_intercept :]
        of_rows = np.linalg.solve(self._equations, self._centred(vector / ridge @ lines))
        return np.asarray((vector - lines @ self._centred(of_rows)) / ridge)

    def _centred(self, of_rows: Matrix) -> Matrix:
        """Without what an intercept can fit, along the last axis."""
        if not self.has_intercept:
            return of_rows
        first = self.lines[0]
        return np.asarray(of_rows - np.multiply.outer(of_rows @ first, first / self.diagonal[0]))

    @cached_property
    def _equations(self) -> Matrix:
        kernel = self.kernel
        if kernel is None:
            first = int(self.has_intercept)
            kernel = gram_of(self.lines[first:].T / np.sqrt(self.ridge[first:]))
        return self._centred(self._centred(kernel).T) + np.eye(len(kernel))


def _by_directions(lines: Matrix, ridge: Vector, vector: Vector) -> Vector:
    """Several times slower, but it never squares the lines, and so keeps twice the digits."""
    units = np.sqrt(ridge)
    directions, values, _ = np.linalg.svd(lines / units[:, None], full_matrices=False)
    along = vector / units @ directions
    flat = vector / units - directions @ along
    flat -= directions @ (flat @ directions)  # twice is enough
    return np.asarray((directions @ (along / (1 + values**2)) + flat) / units)


Hessian = Dense | LowRank


def is_wide(problem: LinearProblem) -> bool:
    """Whether its Hessian is quicker to use as a root."""
    outputs, penalty = problem.loss.outputs, problem.penalty
    has_few_rows = problem.size > max(1.5 * problem.rows * outputs, 100)
    # With several scores the root is long, and only an L1 penalty has no better way than this.
    return has_few_rows and (penalty.strength > 0 if outputs == 1 else penalty.has_l1)


def hessian_of(
    problem: LinearProblem, theta: Vector, safe: bool = False, places: Indices | slice = ALL
) -> Hessian:
    """A wide problem's may be asked for among some places alone, which include the intercept's."""
    ridge = problem.penalty.curvature[places]
    if is_wide(problem):
        lines = problem.hessian_lines(theta, safe, places)
        if len(lines) <= lines.shape[1]:
            return Dense(lines @ lines.T).plus(ridge)
        if problem.loss.is_quadratic:  # the same at every λ of a path
            diagonal = problem.basis.bound.diagonal[places]
        else:
            diagonal = np.einsum("ij,ij->i", lines, lines)
        root = LowRank(lines, ridge, diagonal + ridge, problem.design.intercept)
        # Under L1 the places change, and a quadratic cost takes only one step.
        if root.is_firm and not (problem.penalty.has_l1 or problem.loss.is_quadratic):
            return replace(root, kernel=problem.hessian_kernel(theta, safe))
        return root
    hessian = Dense(problem.loss_hessian(theta, safe))
    return hessian.plus(ridge) if problem.penalty.has_l2 else hessian
