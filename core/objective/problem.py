"""A cost to minimize: mean loss plus penalty. The chain rule is written here, once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Self

import numpy as np

from core import progress
from core.design.design import Basis, Design
from core.losses.base import Loss
from core.numerics.arrays import EPSILON, Indices, Matrix, Vector, row_blocks
from core.objective.penalty import Penalty

# An eigenvalue this far below the largest is a direction in which the cost does not change.
FLAT = 1e-13
_WORTH_KEEPING_WHOLE = 1_000_000  # cells; past this, a batch is standardized as it is drawn


@dataclass(frozen=True, eq=False)
class Problem:
    """Methods take one θ or, except `hessian`, a stack of them."""

    basis: Basis
    loss: Loss
    penalty: Penalty
    subset: Indices | None = None  # fit these rows alone

    @staticmethod
    def of(basis: Basis, loss: Loss, strength: float = 0.0, l1_ratio: float = 0.0) -> "Problem":
        weights = np.tile(np.arange(basis.size) >= basis.design.intercept, loss.outputs)
        kind = _SummarizedProblem if loss.is_quadratic else Problem
        return kind(basis, loss, Penalty(strength, l1_ratio, weights.astype(float)))

    @property
    def size(self) -> int:
        return self.basis.size * self.loss.outputs

    @cached_property
    def rows(self) -> int:
        return self.basis.design.summary.rows if self.subset is None else len(self.subset)

    @property
    def rows_read(self) -> int:
        """By one gradient."""
        return self.rows

    def at_strength(self, strength: float) -> Self:
        return replace(self, penalty=replace(self.penalty, strength=strength))

    def sample(self, rows: int) -> "Problem":
        """The same cost on a fixed random choice of rows."""
        if rows >= self.rows:
            return self
        subset = np.sort(np.random.default_rng(0).choice(self.rows, rows, replace=False))
        return Problem(self.basis, self.loss, self.penalty, subset)

    @cached_property
    def _standardized(self) -> Self:
        basis = self.basis.standardized
        units = np.append([1.0] * basis.design.intercept, basis.scale)
        weights = self.penalty.weights / np.tile(units, self.loss.outputs)
        return replace(self, basis=basis, penalty=replace(self.penalty, weights=weights))

    @property
    def standardized(self) -> Self:
        """The very same cost in standardized coordinates, where arithmetic is safest."""
        return self if self.basis.is_standardized else self._standardized

    @cached_property
    def data(self) -> tuple[Matrix, Vector]:
        """(parameters, rows) and the target."""
        if self.subset is None:
            return self.basis.matrix, self.basis.design.dataset.target
        return self._gather(self.subset)

    def _gather(self, rows: Indices) -> tuple[Matrix, Vector]:
        design = self.basis.design
        return self.basis.transform(design.columns[rows]), design.dataset.target[rows]

    @cached_property
    def _blocks(self) -> list[tuple[Matrix, Vector]]:
        matrix, target = self.data
        blocks = row_blocks(self.rows, min(self.size, 25) // 2)
        return [(matrix[:, block], target[block]) for block in blocks]

    def scores(self, theta: Vector, matrix: Matrix) -> Vector:
        if self.loss.outputs > 1:
            theta = theta.reshape(*theta.shape[:-1], self.loss.outputs, -1)
        return theta @ matrix

    def _summed_gradient(self, theta: Vector, matrix: Matrix, target: Vector) -> Vector:
        return (self.loss.slope(self.scores(theta, matrix), target) @ matrix.T).reshape(theta.shape)

    def mean_loss(self, theta: Vector) -> Vector:
        sums = [self.loss.value(self.scores(theta, x), y).sum(axis=-1) for x, y in self._blocks]
        mean: Vector = sum(sums[1:], sums[0]) / self.rows
        return mean

    def loss_gradient(self, theta: Vector) -> Vector:
        total = self._summed_gradient(theta, *self._blocks[0])
        for block in self._blocks[1:]:
            total += self._summed_gradient(theta, *block)
        return total / self.rows

    def loss_hessian(self, theta: Vector, safe: bool = False) -> Matrix:
        outputs, size = self.loss.outputs, self.size // self.loss.outputs
        curvature_at = self.loss.safe_curvature if safe else self.loss.curvature
        hessian = np.zeros((outputs, size, outputs, size))
        for matrix, target in self._watched_blocks():
            curvature = curvature_at(self.scores(theta, matrix), target).reshape(
                outputs, outputs, -1
            )
            for j, k in combinations_with_replacement(range(outputs), 2):
                # Each pair's curvature has one sign, so the product can be a symmetric one.
                weighted = matrix * np.sqrt(np.abs(curvature[j, k]))
                hessian[j, :, k] += (1 if j == k else -1) * (weighted @ weighted.T)
                hessian[k, :, j] = hessian[j, :, k]
        return hessian.reshape(self.size, self.size) / self.rows

    def _watched_blocks(self) -> Iterator[tuple[Matrix, Vector]]:
        for done, block in enumerate(self._blocks):
            progress.update("Measuring the curvature", done / len(self._blocks))
            yield block

    @np.errstate(over="ignore", invalid="ignore")
    def mean_loss_on(self, thetas: Matrix, rows: Design) -> Vector:
        """Of each θ, on other rows with the same terms."""
        target, total = rows.dataset.target, np.zeros(len(thetas))
        for block in row_blocks(len(target), len(thetas)):
            scores = self.scores(thetas, self.basis.transform(rows.columns[block]))
            total += self.loss.value(scores, target[block]).sum(axis=-1)
        return total / len(target)

    def pull_on_zero_weights(self) -> Vector:
        """The gradient of the loss when only the intercept is fitted."""
        theta = np.zeros((self.loss.outputs, self.basis.size))
        if self.basis.design.intercept:
            theta[:, 0] = self.loss.best_constant(self.basis.design.dataset.target)
        return self.loss_gradient(theta.ravel()) * self.penalty.weights

    def centred(self, theta: Vector) -> Vector:
        """Adding one vector to every class changes nothing: choose the one that sums to 0."""
        if self.loss.outputs == 1:
            return theta
        blocks = theta.reshape(*theta.shape[:-1], self.loss.outputs, -1)
        unpenalized = self.penalty.weights[: blocks.shape[-1]] * self.penalty.strength == 0
        shifted: Vector = blocks - blocks.mean(axis=-2, keepdims=True) * unpenalized
        return shifted.reshape(theta.shape)

    def cost(self, theta: Vector) -> Vector:
        return self.mean_loss(theta) + self.penalty.value(theta)

    def rounding(self, theta: Vector, cost: float) -> float:
        """How far arithmetic may have moved a cost: far, when scores are sums of large terms."""
        terms = np.abs(theta).reshape(self.loss.outputs, -1) @ np.sqrt(np.diag(self.basis.gram))
        return float(1e-14 * cost + 4 * EPSILON * terms.max() * cost**0.5)

    def gradient(self, theta: Vector) -> Vector:
        """Of the smooth part of the cost. An L1 penalty is applied by `shrink`."""
        gradient = self.loss_gradient(theta)
        return gradient + self.penalty.curvature * theta if self.penalty.has_l2 else gradient

    def _batch(self, rows: Indices) -> tuple[Matrix, Vector]:
        if self.rows * self.basis.size > _WORTH_KEEPING_WHOLE:
            return self._gather(rows)
        return self.data[0].take(rows, axis=1), self.data[1].take(rows)

    def batch_gradient(self, theta: Vector, rows: Indices) -> Vector:
        gradient = self._summed_gradient(theta, *self._batch(rows)) / len(rows)
        return gradient + self.penalty.curvature * theta if self.penalty.has_l2 else gradient

    def hessian(self, theta: Vector, safe: bool = False) -> Matrix:
        return self.loss_hessian(theta, safe) + np.diag(self.penalty.curvature)

    def shrink(self, theta: Vector, rate: Vector | float) -> Vector:
        return self.penalty.shrink(theta, rate)

    @cached_property
    def _block_bound(self) -> Matrix:
        """No class's Hessian exceeds this; for squared loss it is the Hessian."""
        ridge = np.diag(self.penalty.curvature[: self.basis.size])
        return self.loss.max_curvature * self.basis.gram + ridge

    @cached_property
    def steepest(self) -> float:
        """L, the greatest curvature anywhere."""
        return float(np.linalg.eigvalsh(self._block_bound)[-1])

    @cached_property
    def steepest_row(self) -> float:
        """The curvature of the one row that can throw a run furthest, if any can."""
        if self.loss.has_bounded_slope:
            return 0.0
        columns = self.basis.design.columns
        blocks = (self.basis.transform(columns[rows]) for rows in row_blocks(self.rows, self.size))
        lengths = (float((block * block).sum(axis=0).max()) for block in blocks)
        return self.loss.max_curvature * max(lengths)

    @cached_property
    def steepest_along_axes(self) -> Vector:
        return np.tile(np.diag(self._block_bound), self.loss.outputs)

    @cached_property
    def _whitener(self) -> Matrix:
        twin = self.standardized
        units = np.sqrt(np.diag(twin._block_bound))
        curvatures, directions = np.linalg.eigh(twin._block_bound / np.outer(units, units))
        curvatures[curvatures < FLAT * curvatures[-1]] = 1
        whitened = (directions / np.sqrt(curvatures)).T / units
        return twin.basis.convert(whitened, self.basis).T

    @property
    def is_representative(self) -> bool:
        """Whether a sample spreads like all the rows: not so if it misses a rare category."""
        matrix, _ = self.data
        error = self.loss.max_curvature * (matrix @ matrix.T / self.rows - self.basis.gram)
        return bool(np.linalg.norm(self._whitener.T @ error @ self._whitener, 2) < 0.5)

    def slope_scale(self, theta: Vector) -> float:
        """The mean square of the rows' slopes, which unlike the cost no wild row can inflate,
        and generously what an intercept far from zero blurs."""
        slopes = (self.loss.slope(self.scores(theta, x), y) for x, y in self._blocks)
        squares = sum(float((slope * slope).sum()) for slope in slopes) / self.rows
        return squares + 1e-12 * float(theta @ theta) or 1.0

    @cached_property
    def target_scale(self) -> float:
        summary = self.basis.design.summary
        # The second term is the rounding error of an intercept far from zero.
        return float(summary.deviation[-1] + 1e-6 * abs(summary.mean[-1])) or 1.0

    def remoteness(self, theta: Vector) -> Vector:
        """How far the predictions are from the best ones, relative to the spread of the target.

        It is the gradient with the curvature divided out, so neither units nor a long flat
        valley can make a point look converged.
        """
        slope = self.penalty.least_subgradient(theta, self.gradient(theta))
        whitened = slope.reshape(*theta.shape[:-1], self.loss.outputs, -1) @ self._whitener
        distance: Vector = np.sqrt((whitened * whitened).sum(axis=(-2, -1)))
        return distance / self.target_scale


class _SummarizedProblem(Problem):
    """Squared loss, whose cost and gradient take no time per row."""

    def mean_loss(self, theta: Vector) -> Vector:
        residual = theta @ self.basis.root.T - self.basis.aim
        mean: Vector = 0.5 * (residual * residual).sum(axis=-1)
        return mean

    @property
    def rows_read(self) -> int:
        return self.size

    @np.errstate(over="ignore", invalid="ignore")
    def mean_loss_on(self, thetas: Matrix, rows: Design) -> Vector:
        return self.basis.squared_error(thetas, rows.summary) / 2

    def pull_on_zero_weights(self) -> Vector:
        rows = slice(int(self.basis.design.intercept), None)  # the first is the intercept's to fit
        return np.asarray(self.basis.aim[rows] @ self.basis.root[rows] * self.penalty.weights)

    @cached_property
    def _pull(self) -> Vector:
        return self.basis.aim @ self.basis.root

    def loss_gradient(self, theta: Vector) -> Vector:
        basis = self.basis
        if basis.is_standardized and basis.design.intercept and basis.design.summary.from_gram:
            return np.asarray(theta.dot(basis.gram) - self._pull)
        # Twice the work, but XᵀX would round away the slope along a narrow valley.
        return np.asarray((theta.dot(basis.root.T) - basis.aim).dot(basis.root))

    def loss_hessian(self, theta: Vector, safe: bool = False) -> Matrix:
        return self.basis.gram
