"""Problems whose scores are linear in θ. They offer exact Hessians, standardized coordinates, a
stability limit and, for squared loss, a summary that stands in for the rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

import numpy as np

from core import progress
from core.design.bound import Bound
from core.design.design import Basis, Design
from core.design.matrix import DesignMatrix
from core.design.summary import WELL_CONDITIONED
from core.lazy import cached_property
from core.losses.base import Loss
from core.numerics.arrays import ALL, EPSILON, Indices, Matrix, Vector, roots_of, row_blocks
from core.objective.objective import Limit
from core.objective.penalty import Penalty
from core.objective.predictor import Linear
from core.objective.problem import Problem, Rows

_LONGEST_WALK = 50  # steps at a rate of 1
_MARGIN = 100  # on a bound that rests on an estimate of rounding


def linear_problem(
    basis: Basis, loss: Loss, strength: float = 0.0, l1_ratio: float = 0.0
) -> "LinearProblem":
    weights = np.tile(np.arange(basis.size) >= basis.design.intercept, loss.outputs)
    kind = SummarizedProblem if loss.is_quadratic else LinearProblem
    return kind(basis, Linear(loss.outputs), loss, Penalty(strength, l1_ratio, weights * 1.0))


class LinearProblem(Problem):
    @cached_property
    def places(self) -> Indices:
        offsets = len(self.design.names) * np.arange(self.loss.outputs)
        return (offsets[:, None] + self.basis.places).ravel()

    @cached_property
    def data(self) -> Rows:
        (whole,) = self.parts or [(self.basis.lazy_matrix, self.design.dataset.target)]
        return whole

    @cached_property
    def usual_start(self) -> Vector:
        """Zero, unless a run from there would overshoot at once, or spend itself on the walk to
        the data. The intercept then starts level with the data."""
        loss, start, target = self.loss, np.zeros(self.size), self.design.dataset.target
        if self.design.intercept and not loss.has_bounded_curvature:
            start[0] = float(f"{self._best_constant[0]:.6g}")
        elif self.design.intercept and loss.is_robust:
            level = loss.best_constant(target[:: len(target) // 2000 + 1])
            if abs(level[0]) > _LONGEST_WALK * abs(loss.slope(0 * level, level)[0]):
                start[0] = float(f"{level[0]:.12g}")
        return start

    @property
    def origin(self) -> Vector:
        return self.usual_start if self.loss.has_link else np.zeros(self.size)

    @cached_property
    def term_sizes(self) -> Vector:
        return np.tile(np.sqrt(self.basis.bound.diagonal), self.loss.outputs)

    def spans(self, theta: Vector, axes: Matrix) -> Matrix:
        blocks = axes.reshape(len(axes), self.loss.outputs, -1)
        return np.asarray(blocks @ self.basis.root.T).reshape(len(axes), -1)

    def to_user(self, theta: Vector) -> Vector:
        return self.basis.to_user(theta)

    def from_user(self, coefficients: Vector) -> Vector:
        return self.basis.from_user(coefficients)

    @cached_property
    def _standardized(self) -> Self:
        basis = self.basis.standardized
        weights = self.penalty.weights / np.tile(basis.units, self.loss.outputs)
        assert not self.parts, "its rows are in the other coordinates"
        return replace(self, basis=basis, penalty=replace(self.penalty, weights=weights))

    @property
    def standardized(self) -> Self:
        """The very same cost in standardized coordinates, where arithmetic is safest."""
        return self if self.basis.is_standardized else self._standardized

    def to_standardized(self, theta: Vector) -> Vector:
        return self.basis.convert(theta, self.basis.standardized)

    def loss_hessian(self, theta: Vector, safe: bool = False) -> Matrix:
        outputs, size = self.loss.outputs, self.size // self.loss.outputs
        curvature_at = self.loss.safe_curvature if safe else self.loss.curvature
        hessian, (j, k) = np.zeros((outputs, outputs, size, size)), np.triu_indices(outputs)
        for matrix, scores, target in self.scored_blocks(theta):
            curvature = curvature_at(scores, target)
            hessian[j, k] += matrix.grams(curvature.reshape(outputs, outputs, -1)[j, k])
        hessian[k, j] = hessian[j, k]
        return hessian.swapaxes(1, 2).reshape(self.size, self.size) / self.rows

    def sampled_hessian(self, theta: Vector, share: float) -> Matrix:
        """An estimate of the loss's Hessian, for one output. A row is drawn as often as its
        curvature warrants, since with a rare class a few rows hold nearly all of it."""
        hessian = np.zeros((self.size, self.size))
        for matrix, scores, target in self.scored_blocks(theta):
            running = self.loss.curvature(scores, target).cumsum()
            per_draw = running[-1] / (share * len(target)) or 1.0
            draws = np.diff(np.rint(running / per_draw), prepend=0)
            (rows,) = (draws > 0).nonzero()
            hessian += per_draw * matrix.take(rows).gram(draws[rows])
        return hessian / self.rows

    def hessian_lines(
        self, theta: Vector, safe: bool = False, places: Indices | slice = ALL
    ) -> Matrix:
        """(parameters, rows × scores), whose square is the loss's Hessian."""
        outputs, parts = self.loss.outputs, []
        classes, terms = np.divmod(np.arange(self.size)[places], self.basis.size)
        for matrix, roots in self._curvature_roots(theta, safe):
            lines = roots.transpose(1, 2, 0)[classes]
            lines *= matrix.written_out()[terms, None]
            parts.append(lines.reshape(len(terms), outputs * matrix.rows))
        return np.hstack(parts) if len(parts) > 1 else parts[0]

    def _curvature_roots(self, theta: Vector, safe: bool) -> Iterator[tuple[DesignMatrix, Matrix]]:
        """Each block of rows, with roots of the shape (rows, scores, scores)."""
        outputs = self.loss.outputs
        curvature_at = self.loss.safe_curvature if safe else self.loss.curvature
        for matrix, target in self._blocks:
            curvatures = curvature_at(self.predictor.scores(theta, matrix), target) / self.rows
            yield matrix, roots_of(curvatures.reshape(outputs, outputs, -1).T)

    def hessian_kernel(self, theta: Vector, safe: bool) -> Matrix:
        """The products of the rows of `hessian_lines`, each weight divided by its ridge, for one
        output. Only the rows' curvatures change with θ, so the rest is multiplied once."""
        roots = np.concatenate([own.ravel() for _, own in self._curvature_roots(theta, safe)])
        return self._kernel * np.outer(roots, roots)

    @cached_property
    def _kernel(self) -> Matrix:
        first = int(self.design.intercept)
        lines = np.hstack([matrix.written_out()[first:] for matrix, _ in self._blocks])
        lines /= np.sqrt(self.penalty.curvature[first:, None])
        return lines.T @ lines

    def gauss_newton(self, theta: Vector) -> Matrix:
        """A row beyond Huber's δ has no curvature, so a safe one stands in for it."""
        return self.loss_hessian(theta, self.loss.is_robust) + np.diag(self.penalty.curvature)

    def score_errors(self, theta: Vector, columns: DesignMatrix, root: Matrix) -> Vector:
        return self.standardized.basis.transform(columns).lengths(root)

    def own_hessians(self, theta: Vector) -> Matrix:
        """The blocks on the diagonal of the loss's Hessian, one for each output."""
        total = sum(
            matrix.grams(np.atleast_2d(self.loss.own_curvature(scores, target)))
            for matrix, scores, target in self.scored_blocks(theta)
        )
        return np.asarray(total / self.rows)

    def scored_blocks(self, theta: Vector) -> Iterator[tuple[DesignMatrix, Matrix, Vector]]:
        """Each block of rows, with its scores and its target."""
        for done, (matrix, target) in enumerate(self._blocks):
            progress.update("Measuring the curvature", done / len(self._blocks))
            yield matrix, self.predictor.scores(theta, matrix), target

    @property
    def intercept_alone(self) -> Vector:
        """The best θ whose weights are all zero."""
        theta = np.zeros((self.loss.outputs, self.basis.size))
        if self.design.intercept:
            theta[:, 0] = self._best_constant
        return theta.ravel()

    def pull_on_zero_weights(self) -> Vector:
        return self.loss_gradient(self.intercept_alone) * self.penalty.weights

    @property
    def flat_directions(self) -> int:
        """How many directions move all classes together, and so leave the loss as it is."""
        return self.basis.size if self.loss.outputs > 1 else 0

    def balanced(self, theta: Vector) -> Vector:
        """θ with its classes summing to zero, as they do at any optimum without an L1 penalty."""
        if self.loss.outputs == 1:
            return theta
        blocks = theta.reshape(*theta.shape[:-1], self.loss.outputs, -1)
        return np.reshape(blocks - blocks.sum(-2, keepdims=True) / self.loss.outputs, theta.shape)

    def centred(self, theta: Vector) -> Vector:
        """Adding one number to every class's unpenalized weight changes nothing: balance those."""
        if self.loss.outputs == 1:
            return theta
        is_unpenalized = self.penalty.weights * self.penalty.strength == 0
        return np.where(is_unpenalized, self.balanced(theta), theta)

    def rounding(self, theta: Vector, cost: float) -> float:
        """Rounding is large when scores are sums of large terms."""
        terms = (np.abs(theta) * self.term_sizes).reshape(self.loss.outputs, -1).sum(axis=1)
        return float(1e-14 * cost + 4 * EPSILON * terms.max() * abs(cost * self.cost_unit) ** 0.5)

    @property
    def loss_curvature(self) -> float:
        """The greatest curvature of a row's loss or, where there is none, a typical one."""
        return self.loss.max_curvature if self.loss.has_bounded_curvature else self.cost_unit

    @cached_property
    def bound(self) -> Bound:
        """It is in units of `loss_curvature`. Without a squared penalty, every λ shares one."""
        ridge = self.penalty.curvature[: self.basis.size] / self.loss_curvature
        return self.basis.bound.with_ridge(ridge)

    @property
    def steepest(self) -> float:
        return self.loss_curvature * float(self.bound.spectrum[-1])

    @cached_property
    def steepest_along_axes(self) -> Vector:
        return np.tile(self.loss_curvature * self.bound.diagonal, self.loss.outputs)

    @property
    def limit(self) -> Limit | None:
        return Limit(1 / self.steepest, False) if self.loss.has_bounded_curvature else None

    def eigenvalues(self, theta: Vector) -> Vector:
        """Those of the Hessian, in rising order. Some that are zero may be left out."""
        if self.size > self.rows and self.loss.outputs == 1 and not self.penalty.has_l2:
            lines = self.hessian_lines(theta)
            return np.linalg.eigvalsh(lines.T @ lines)
        return np.linalg.eigvalsh(self.hessian(theta))

    def parts_for(self, rows: Indices) -> tuple[Rows, ...]:
        """What a fold on these rows must hold, besides their summary."""
        return (self.gather(rows),)

    @cached_property
    @np.errstate(divide="ignore")
    def steepest_row(self) -> float:
        if self.loss.has_bounded_slope:
            return 0.0
        steepest = 0.0
        for rows in row_blocks(self.rows, self.size):
            matrix, target = self.gather(rows)
            own = np.maximum(self.loss.curvature(self.loss.link(target), target), self.cost_unit)
            steepest = max(steepest, float((own * (matrix.written_out() ** 2).sum(axis=0)).max()))
        return steepest

    @cached_property
    def _whitener(self) -> Matrix:
        scaled = self.standardized
        return scaled.basis.convert(scaled.bound.whitener / self.loss_curvature**0.5, self.basis).T

    @property
    def is_representative(self) -> bool:
        """Whether a sample spreads like all the rows: not so if it misses a rare category."""
        matrix, _ = self.data
        error = self.loss_curvature * (matrix.gram() / self.rows - self.basis.gram)
        return bool(np.linalg.norm(self._whitener.T @ error @ self._whitener, 2) < 0.5)

    def slope_scale(self, theta: Vector) -> float:
        """The mean square of the rows' slopes. Unlike the cost, a wild row cannot inflate it."""
        slopes = (self.loss.slope(self.predictor.scores(theta, x), y) for x, y in self._blocks)
        squares = sum(float((slope * slope).sum()) for slope in slopes) / self.rows
        # The second term allows for the rounding of an intercept that is far from zero.
        return squares + 1e-12 * float(theta @ theta) or 1.0

    def least_remoteness(
        self, thetas: Matrix, costs: Vector, optimum: Vector, least_cost: float
    ) -> Vector:
        """A convex cost lies above its least by at most its slope times the distance to go."""
        # A perfect fit's cost is rounding alone, and may come out as zero.
        rounding = self.rounding(optimum, least_cost) + EPSILON * self.cost_scale
        excess = (costs - least_cost) / _MARGIN - rounding
        distances = np.linalg.norm(thetas - optimum, axis=1)
        return np.asarray(excess / (distances * (self.steepest * self.cost_scale) ** 0.5))

    def _whitened(self, gradient: Vector) -> Vector:
        blocks = gradient.reshape(*gradient.shape[:-1], self.loss.outputs, -1)
        if self.basis.is_standardized:
            whitened = self.bound.whitened(blocks) / self.loss_curvature**0.5
        else:
            whitened = blocks @ self._whitener
        return np.asarray(whitened).reshape(*gradient.shape[:-1], -1)


class SummarizedProblem(LinearProblem):
    """Squared loss, whose cost and gradient take no time per row."""

    @property
    def limit(self) -> Limit:
        return Limit(1 / self.steepest, is_exact=not self.penalty.has_l1)

    def eigenvalues(self, theta: Vector) -> Vector:
        return self.bound.spectrum  # the Hessian is the same everywhere

    def parts_for(self, rows: Indices) -> tuple[Rows, ...]:
        return ()

    def mean_loss(self, theta: Vector) -> Vector:
        residual = theta @ self.basis.root.T - self.basis.aim
        mean: Vector = 0.5 * (residual * residual).sum(axis=-1)
        return mean

    def sample(self, rows: int) -> Self:
        return self

    @property
    def rows_read(self) -> int:
        return 0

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

    def hessian_lines(
        self, theta: Vector, safe: bool = False, places: Indices | slice = ALL
    ) -> Matrix:
        return self.basis.root.T[places]
