"""A cost to minimize: mean loss plus penalty. The chain rule is written here, once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core import progress
from core.design.design import Basis, Design
from core.design.matrix import DesignMatrix
from core.design.summary import WELL_CONDITIONED
from core.lazy import cached_property
from core.losses.base import Loss
from core.numerics.arrays import EPSILON, Indices, Matrix, Vector, row_blocks
from core.objective.bound import Bound
from core.objective.penalty import Penalty

_LOSS_WORK = 20  # multiplications that take as long as one score's loss
_LARGE = 150_000
_WORTH_KEEPING_WHOLE = 1_000_000  # cells; past this, a batch is standardized as it is drawn

Rows = tuple[DesignMatrix, Vector]  # in a basis, with their targets


@dataclass(frozen=True, eq=False)
class Problem:
    """Methods take one θ or, except `hessian`, a stack of them."""

    basis: Basis
    loss: Loss
    penalty: Penalty
    parts: tuple[Rows, ...] = ()  # fit these rows alone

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
        return sum(len(target) for _, target in self.parts) or self.basis.design.summary.rows

    @property
    def rows_read(self) -> int:
        """By one gradient."""
        return self.rows

    @property
    def work(self) -> int:
        """Of one gradient, roughly in multiplications."""
        return self.rows_read * self.loss.outputs * (self.basis.design.columns.width + _LOSS_WORK)

    @property
    def is_large(self) -> bool:
        """Whether a run takes long enough to be waited for."""
        return self.work > _LARGE

    def at_strength(self, strength: float) -> Self:
        return replace(self, penalty=replace(self.penalty, strength=strength))

    def sample(self, rows: int) -> "Problem":
        """The same cost on a fixed random choice of rows."""
        if rows >= self.rows:
            return self
        return self.on_rows(np.random.default_rng(0).choice(self.rows, rows, replace=False))

    def on_rows(self, rows: Indices) -> "Problem":
        return Problem(self.basis, self.loss, self.penalty, (self.gather(np.sort(rows)),))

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
    def data(self) -> Rows:
        (whole,) = self.parts or [(self.basis.matrix, self.basis.design.dataset.target)]
        return whole

    def gather(self, rows: Indices) -> Rows:
        """Some rows of the design."""
        design = self.basis.design
        return self.basis.transform(design.columns.take(rows)), design.dataset.target[rows]

    @cached_property
    def _blocks(self) -> list[Rows]:
        width = max(min(self.size, 25) // 2, 2 * self.loss.outputs)
        return [
            (matrix.take(block), target[block])
            for matrix, target in self.parts or [self.data]
            for block in matrix.blocks(width)
        ]

    def scores(self, theta: Vector, matrix: DesignMatrix) -> Vector:
        if self.loss.outputs > 1:
            theta = theta.reshape(*theta.shape[:-1], self.loss.outputs, -1)
        return theta @ matrix

    def _summed_gradient(self, theta: Vector, matrix: DesignMatrix, target: Vector) -> Vector:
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
        hessian, (j, k) = np.zeros((outputs, outputs, size, size)), np.triu_indices(outputs)
        for matrix, target in self._watched_blocks():
            curvature = curvature_at(self.scores(theta, matrix), target)
            hessian[j, k] += self._grams(matrix, curvature.reshape(outputs, outputs, -1)[j, k])
        hessian[k, j] = hessian[j, k]
        return hessian.swapaxes(1, 2).reshape(self.size, self.size) / self.rows

    def own_hessians(self, theta: Vector) -> Matrix:
        """Of the loss, in each output's own parameters: the blocks on the Hessian's diagonal."""
        total = sum(
            x.grams(np.atleast_2d(self.loss.own_curvature(self.scores(theta, x), y)))
            for x, y in self._watched_blocks()
        )
        return np.asarray(total / self.rows)

    def _grams(self, matrix: DesignMatrix, weights: Matrix) -> Matrix:
        return matrix.grams(weights)

    def _watched_blocks(self) -> Iterator[Rows]:
        for done, block in enumerate(self._blocks):
            progress.update("Measuring the curvature", done / len(self._blocks))
            yield block

    @np.errstate(over="ignore", invalid="ignore")
    def mean_loss_on(self, thetas: Matrix, rows: Design) -> Vector:
        """Of each θ, on other rows with the same terms."""
        target, total = rows.dataset.target, np.zeros(len(thetas))
        for block in row_blocks(len(target), len(thetas) * self.loss.outputs):
            progress.update("Scoring the held-out rows", block.start / len(target))
            scores = self.scores(thetas, self.basis.transform(rows.columns.take(block)))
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

    def _batch(self, rows: Indices) -> Rows:
        if self.rows * self.basis.size > _WORTH_KEEPING_WHOLE:
            return self.gather(rows)
        return self.data[0].take(rows), self.data[1].take(rows)

    def batch_gradient(self, theta: Vector, rows: Indices) -> Vector:
        gradient = self._summed_gradient(theta, *self._batch(rows)) / len(rows)
        return gradient + self.penalty.curvature * theta if self.penalty.has_l2 else gradient

    def hessian(self, theta: Vector, safe: bool = False) -> Matrix:
        hessian = self.loss_hessian(theta, safe)
        return hessian + np.diag(self.penalty.curvature) if self.penalty.has_l2 else hessian

    def shrink(self, theta: Vector, rate: Vector | float) -> Vector:
        return self.penalty.shrink(theta, rate)

    @cached_property
    def bound(self) -> Bound:
        ridge = self.penalty.curvature[: self.basis.size]
        return Bound.of(self.basis, self.loss.max_curvature, ridge)

    @property
    def steepest(self) -> float:
        """L, the greatest curvature anywhere."""
        return float(self.bound.spectrum[-1])

    @cached_property
    def steepest_row(self) -> float:
        """The curvature of the one row that can throw a run furthest, if any can."""
        if self.loss.has_bounded_slope:
            return 0.0
        columns = self.basis.design.columns
        blocks = (
            self.basis.transform(columns.take(rows)).written_out()
            for rows in row_blocks(self.rows, self.size)
        )
        lengths = (float((block * block).sum(axis=0).max()) for block in blocks)
        return self.loss.max_curvature * max(lengths)

    @cached_property
    def steepest_along_axes(self) -> Vector:
        return np.tile(self.bound.diagonal, self.loss.outputs)

    def least_curvature(self, gradient: Vector, hessian: Matrix) -> Vector:
        """Along each axis: too little to change Newton's step, unless there is no other."""
        return 1e-14 * self.steepest_along_axes

    def least_rate(self, gradient: Vector) -> float:
        """For the first try of a line search. The rate from `steepest` always does here."""
        return 0.0

    @cached_property
    def _whitener(self) -> Matrix:
        twin = self.standardized
        return twin.basis.convert(twin.bound.whitener, self.basis).T

    @property
    def is_representative(self) -> bool:
        """Whether a sample spreads like all the rows: not so if it misses a rare category."""
        matrix, _ = self.data
        error = self.loss.max_curvature * (matrix.gram() / self.rows - self.basis.gram)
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

    @property
    def work(self) -> int:
        return self.basis.root.size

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
        is_round = basis.design.summary.condition < WELL_CONDITIONED
        if basis.is_standardized and basis.design.intercept and is_round:
            return np.asarray(theta.dot(basis.gram) - self._pull)
        # Twice the work, but XᵀX would round away the slope along a narrow valley.
        return np.asarray((theta.dot(basis.root.T) - basis.aim).dot(basis.root))

    def loss_hessian(self, theta: Vector, safe: bool = False) -> Matrix:
        return self.basis.gram
