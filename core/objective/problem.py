"""A predictor, a loss and a penalty on some rows. The chain rule is written here, once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core import progress
from core.design.design import Basis, Design
from core.design.matrix import DesignMatrix
from core.lazy import cached_property
from core.losses.base import Loss
from core.numerics.arrays import Indices, Matrix, Vector, row_blocks
from core.objective.objective import Objective
from core.objective.penalty import Penalty
from core.objective.predictor import Predictor

_LOSS_WORK = 20  # multiplications that take as long as one score's loss
_WORTH_KEEPING_WHOLE = 1_000_000  # cells; past this, a batch is standardized as it is drawn
_NUDGE = 1e-5  # for derivatives by differences, as a share of the parameter
Rows = tuple[DesignMatrix, Vector]  # in a basis, with their targets


@dataclass(frozen=True, eq=False)
class Problem(Objective):
    """This base assumes nothing of the predictor, and so measures curvature by differences."""

    basis: Basis
    predictor: Predictor
    loss: Loss
    penalty: Penalty
    parts: tuple[Rows, ...] = ()  # fit these rows alone

    @property
    def design(self) -> Design:
        return self.basis.design

    @property
    def is_standardized(self) -> bool:
        return self.basis.is_standardized

    @property
    def standardized(self) -> Self:
        """The very same cost, in the coordinates that its uncertainty is given in."""
        return self

    def from_start(self, start: Vector) -> Vector:
        """θ from the setting `start`, which is θ itself unless the user cannot know its scale."""
        return start

    @cached_property
    def places(self) -> Indices:
        """Where each parameter stands among the predictor's names. Some may have been left out."""
        return np.arange(self.size)

    @cached_property
    def usual_start(self) -> Vector:
        return self.predictor.start(self.design)

    @property
    def origin(self) -> Vector:
        """The point from which a run's way to go, and a picture's size, are measured."""
        return self.usual_start

    @cached_property
    def rows(self) -> int:
        return sum(len(target) for _, target in self.parts) or self.design.summary.rows

    @property
    def rows_read(self) -> int:
        return self.rows

    @property
    def work(self) -> int:
        return self.rows_read * self.loss.outputs * (self.design.columns.width + _LOSS_WORK)

    def at_strength(self, strength: float) -> Self:
        return replace(self, penalty=replace(self.penalty, strength=strength))

    def sample(self, rows: int) -> Self:
        """The same cost, quicker to ask: on a fixed random choice of at most so many rows."""
        if rows >= self.rows:
            return self
        return self.on_rows(np.random.default_rng(0).choice(self.rows, rows, replace=False))

    def on_rows(self, rows: Indices) -> Self:
        return replace(self, parts=(self.gather(np.sort(rows)),))

    @cached_property
    def data(self) -> Rows:
        (whole,) = self.parts or [(self.basis.matrix, self.design.dataset.target)]
        return whole

    def gather(self, rows: Indices | slice) -> Rows:
        """Some rows of the design."""
        design = self.design
        return self.basis.transform(design.columns.take(rows)), design.dataset.target[rows]

    @cached_property
    def _blocks(self) -> list[Rows]:
        width = max(min(self.size, 25) // 2, 2 * self.loss.outputs)
        return [
            (matrix.take(block), target[block])
            for matrix, target in self.parts or [self.data]
            for block in matrix.blocks(width)
        ]

    def scores_on(self, theta: Vector, columns: DesignMatrix) -> Vector:
        """The scores of any rows, given as terms in the user's units."""
        parts = [
            self.predictor.scores(theta, self.basis.transform(columns.take(block)))
            for block in columns.blocks(columns.width)
        ]
        return np.concatenate(parts, axis=-1)

    def score_errors(self, theta: Vector, columns: DesignMatrix, root: Matrix) -> Vector:
        """The standard errors of such scores, given the root of an `Uncertainty`."""
        raise NotImplementedError

    def _summed_gradient(self, theta: Vector, matrix: DesignMatrix, target: Vector) -> Vector:
        return self.predictor.chained(theta, matrix, lambda scores: self.loss.slope(scores, target))

    def mean_loss(self, theta: Vector) -> Vector:
        scores = self.predictor.scores
        sums = [self.loss.value(scores(theta, x), y).sum(axis=-1) for x, y in self._blocks]
        mean: Vector = sum(sums[1:], sums[0]) / self.rows
        return mean

    @cached_property
    def _first_slopes(self) -> Callable[[Vector], Vector]:
        """A small table is a single block, so this is all that its runs need."""
        return self.loss.slope_on(self._blocks[0][1])

    def loss_gradient(self, theta: Vector) -> Vector:
        total = self.predictor.chained(theta, self._blocks[0][0], self._first_slopes)
        for block in self._blocks[1:]:
            total += self._summed_gradient(theta, *block)
        return total / self.rows

    def loss_hessian(self, theta: Vector) -> Matrix:
        nudges = np.diag(_NUDGE * np.maximum(np.abs(theta), 1e-3))
        changes = self.loss_gradient(theta + nudges) - self.loss_gradient(theta - nudges)
        hessian = changes / (2 * np.diag(nudges)[:, None])
        return np.asarray(hessian + hessian.T) / 2

    @np.errstate(over="ignore", invalid="ignore")
    def mean_loss_on(self, thetas: Matrix, rows: Design) -> Vector:
        """The mean loss of each θ on other rows with the same terms."""
        target, total = rows.dataset.target, np.zeros(len(thetas))
        for block in row_blocks(len(target), len(thetas) * self.loss.outputs):
            progress.update("Scoring the held-out rows", block.start / len(target))
            scores = self.predictor.scores(thetas, self.basis.transform(rows.columns.take(block)))
            total += self.loss.value(scores, target[block]).sum(axis=-1)
        return total / len(target)

    def cost(self, theta: Vector) -> Vector:
        return self.mean_loss(theta) + self.penalty.value(theta)

    def gradient(self, theta: Vector) -> Vector:
        gradient = self.loss_gradient(theta)
        return gradient + self.penalty.curvature * theta if self.penalty.has_l2 else gradient

    def batch(self, rows: Indices) -> Rows:
        is_huge = self.rows * self.basis.size > _WORTH_KEEPING_WHOLE
        return self.gather(rows) if is_huge else (self.data[0].take(rows), self.data[1].take(rows))

    def batch_gradient(self, theta: Vector, rows: Indices) -> Vector:
        gradient = self._summed_gradient(theta, *self.batch(rows)) / len(rows)
        return gradient + self.penalty.curvature * theta if self.penalty.has_l2 else gradient

    def hessian(self, theta: Vector) -> Matrix:
        hessian = self.loss_hessian(theta)
        return hessian + np.diag(self.penalty.curvature) if self.penalty.has_l2 else hessian

    def spans(self, theta: Vector, axes: Matrix) -> Matrix:
        """A row for each axis. Its squares add up to the mean square change of the scores in a
        unit step along that axis from θ."""
        matrix = self.sample(1000).data[0]
        ahead, here = (self.predictor.scores(theta + step * axes, matrix) for step in (_NUDGE, 0))
        return np.asarray((ahead - here).reshape(len(axes), -1) / (_NUDGE * matrix.rows**0.5))

    @cached_property
    def term_sizes(self) -> Vector:
        """How far a unit of each parameter moves the scores."""
        sizes = np.linalg.norm(self.spans(self.usual_start, np.eye(self.size)), axis=1)
        return np.where(sizes > 0, sizes, 1.0)

    @cached_property
    def steepest(self) -> float:
        """The greatest curvature: anywhere, if that can be known, and otherwise at the start."""
        return float(np.linalg.norm(self.hessian(self.usual_start), 2)) or 1.0

    @cached_property
    def steepest_along_axes(self) -> Vector:
        return np.full(self.size, self.steepest)

    def least_curvature(self, gradient: Vector, hessian: Matrix) -> Vector:
        return 1e-14 * self.steepest_along_axes

    @cached_property
    def _best_constant(self) -> Vector:
        return self.loss.best_constant(self.design.dataset.target)

    @cached_property
    def cost_unit(self) -> float:
        """1, unless the loss's curvature has no bound and so grows with the target."""
        if self.loss.has_bounded_curvature:
            return 1.0
        return float(self.loss.curvature(self._best_constant, self.design.summary.mean[-1:])[0])

    @cached_property
    def target_scale(self) -> float:
        """The spread of the target, in the units of a score."""
        mean, deviation = self.design.summary.mean[-1], self.design.summary.deviation[-1]
        spread = deviation + 1e-6 * abs(mean)  # allows for the rounding of a large intercept
        if self.loss.has_link and not self.loss.classifies():
            spread = np.ptp(self.loss.link(np.array([mean, mean + spread])))
        return float(spread) or 1.0

    @property
    def cost_scale(self) -> float:
        return self.cost_unit * self.target_scale**2

    def _whitened(self, gradient: Vector) -> Vector:
        return np.asarray(gradient / self.steepest**0.5)

    def remoteness(self, theta: Vector) -> Vector:
        """The gradient with the curvature divided out, so that units cannot make a point look
        converged. With a linear predictor, neither can a long, flat valley."""
        whitened = self._whitened(self.penalty.least_subgradient(theta, self.gradient(theta)))
        return np.asarray(np.sqrt((whitened * whitened).sum(axis=-1) / self.cost_scale))
