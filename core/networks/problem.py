"""A network with hidden layers, on some rows. Its cost has no optimum that can be known."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from core.design.design import Design
from core.design.matrix import DesignMatrix
from core.lazy import cached_property
from core.networks.usual import usual_batch
from core.networks.wild_row import about_a_wild_row
from core.numerics.arrays import Indices, Matrix, Vector, new_matrix, row_blocks
from core.objective.curvatures import Curvatures
from core.objective.network import Network
from core.objective.objective import EVERY_PERCENT
from core.objective.problem import Problem, Rows
from core.objective.reference import Reference

WATCHED_ROWS, WATCHED_HELD_ROWS = 1000, 4000  # on which the cost is measured along the way
_WORK_OF_A_UNIT = 10  # multiplications that take as long as its activation
_SMALL, _LARGE = 500, 5000  # weights
_USUAL_CONDITION = 400  # for which the tuned momentum is the customary 0.9
_USUAL_REACH = 0.1  # for which Adam's tuned rate is the customary 0.01
_SHARPENING = 2  # the cost grows steeper as a network learns


@dataclass(frozen=True, eq=False)
class NetworkProblem(Problem):
    """Its cost is of (target − level) / spread, and its predictions are in the user's units."""

    predictor: Network
    level: float = field(default=0.0, kw_only=True)
    spread: float = field(default=1.0, kw_only=True)
    held_rows: Design | None = field(default=None, kw_only=True)

    has_hessian = False

    @property
    def work(self) -> int:
        return self.rows * (self.size + _WORK_OF_A_UNIT * sum(self.predictor.hidden))

    @property
    def is_large(self) -> bool:
        """Even a small one needs thousands of steps."""
        return True

    @property
    def usual_batch(self) -> int:
        return usual_batch(self.rows)

    @property
    def detail(self) -> int:
        return EVERY_PERCENT if self.size <= _SMALL else 25 if self.size <= _LARGE else 12

    @property
    def watched(self) -> Self:
        return self._sampled if self.rows > 2 * WATCHED_ROWS else self

    @cached_property
    def _sampled(self) -> Self:
        return self.sample(WATCHED_ROWS)

    def _rows_of(self, design: Design, rows: Indices | slice) -> Rows:
        target = (design.dataset.target[rows] - self.level) / self.spread
        return self.basis.transform(design.columns.take(rows)), target

    def gather(self, rows: Indices | slice) -> Rows:
        return self._rows_of(self.design, rows)

    @cached_property
    def data(self) -> Rows:
        """Each row's cells lie together, which makes a batch quick to draw."""
        if self.parts or self.design.columns.coded:
            return self.parts[0] if self.parts else self.gather(slice(None))
        cells, target = new_matrix(self.rows, self.basis.size), np.empty(self.rows)
        for block in row_blocks(self.rows, self.basis.size):
            matrix, target[block] = self.gather(block)
            cells[block] = matrix.numbers.T
        return DesignMatrix(cells.T), target

    def _row_blocks(self, rows: int) -> Iterator[slice]:
        """A pass holds every unit's value for each row."""
        return row_blocks(rows, self.basis.size + sum(self.predictor.hidden), 512)

    @cached_property
    def _blocks(self) -> list[Rows]:
        matrix, target = self.data
        blocks = self._row_blocks(self.rows)
        return [(matrix.take(block), target[block]) for block in blocks]

    def batch(self, rows: Indices) -> Rows:
        matrix, target = self.data
        return matrix.take(rows), target.take(rows)

    @np.errstate(over="ignore", invalid="ignore")
    def mean_loss(self, theta: Vector) -> Vector:
        return super().mean_loss(theta)

    @cached_property
    def held_out(self) -> Self | None:
        return self._on_other_rows(self.held_rows) if self.held_rows else None

    @cached_property
    def wild_row(self) -> str | None:
        held_out = self.held_rows.dataset if self.held_rows else None
        return about_a_wild_row(self.design.dataset, held_out)

    def _on_other_rows(self, rows: Design) -> Self:
        """Of many, a fixed random choice."""
        count = len(rows.dataset)
        chosen = np.sort(np.random.default_rng(0).permutation(count)[:WATCHED_HELD_ROWS])
        return replace(self, parts=(self._rows_of(rows, chosen),))

    def mean_loss_on(self, thetas: Matrix, rows: Design) -> Vector:
        return self._on_other_rows(rows).mean_loss(thetas)

    def scores_on(self, theta: Vector, columns: DesignMatrix) -> Vector:
        blocks = self._row_blocks(columns.rows)
        matrices = (self.basis.transform(columns.take(block)) for block in blocks)
        scores = np.concatenate([self.predictor.scores(theta, x) for x in matrices], axis=-1)
        return self.level + self.spread * scores

    def to_user(self, theta: Vector) -> Vector:
        """The first layer takes in the scaling of the inputs, and the last that of the target."""
        if theta.ndim > 1:
            return np.array([self.to_user(one) for one in theta])
        weights = theta.copy()
        first, *_, last = self.predictor.layers(weights)
        first[...] = self.basis.to_user(first)
        last *= self.spread
        last[:, 0] += self.level
        return weights

    def from_user(self, coefficients: Vector) -> Vector:
        if coefficients.ndim > 1:
            return np.array([self.from_user(one) for one in coefficients])
        theta = coefficients.copy()
        first, *_, last = self.predictor.layers(theta)
        first[...] = self.basis.from_user(first)
        last[:, 0] -= self.level
        last /= self.spread
        return theta

    @cached_property
    def target_scale(self) -> float:
        return float(self.design.summary.deviation[-1] / self.spread) or 1.0

    @cached_property
    def constant_cost(self) -> float:
        """The cost of giving every row the same prediction, which any fit should beat."""
        target = self.watched.data[1]
        if not self.loss.classifies():
            return float(target.var()) / 2 or 1.0
        shares = np.unique(target, return_counts=True)[1] / len(target)
        return float(-shares @ np.log(shares)) or 1.0

    @property
    def cost_scale(self) -> float:
        return 2 * self.constant_cost

    @cached_property
    @np.errstate(all="ignore")
    def steepest(self) -> float:
        """At the usual start, by power iteration on differences of the gradient."""
        few, theta = self.sample(200), self.usual_start
        here, bent = few.gradient(theta), np.random.default_rng(0).normal(size=self.size)
        nudge = 1e-6 / np.abs(few.data[0].written_out()).max()
        for _ in range(8):
            bent = (few.gradient(theta + nudge * bent / np.linalg.norm(bent)) - here) / nudge
        return _SHARPENING * float(np.fmax(np.linalg.norm(bent), self.loss.max_curvature))

    @property
    def curvatures(self) -> Curvatures:
        """There is no optimum to measure them at, so all but the steepest are what is usual."""
        gentlest = self.steepest / _USUAL_CONDITION
        along_axes = self.steepest_along_axes
        return Curvatures(self.steepest, along_axes, gentlest, _USUAL_CONDITION, _USUAL_REACH)

    @property
    def reference(self) -> Reference:
        start = self.usual_start
        return Reference("none", start, self.to_user(start), self.constant_cost, "stopped")
