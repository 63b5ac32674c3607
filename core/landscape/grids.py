"""The cost over a plane in parameter space."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import singledispatch

import numpy as np

from core import progress
from core.losses.log_loss import sigmoid
from core.numerics.arrays import Matrix, Vector, row_blocks, triangle_of
from core.numerics.grouping import group_means, group_rows
from core.objective.linear import LinearProblem, SummarizedProblem
from core.objective.problem import Problem

MOST_EXACT_ROWS = 2000
_GROUPS = 500  # for each score of a row
_SCORES_IN_A_SKETCH = 1500
_ANCHORS = 5  # along each side
_MOST_SCORES = 300_000  # rows × classes that are grouped; of more, a sample is
_WILDEST_ROWS = 500


@dataclass(frozen=True, eq=False)
class Plane:
    """θ = origin + (a, b) @ axes. The axes are orthonormal and the origin is square to both."""

    origin: Vector
    axes: Matrix  # (2, parameters)

    @classmethod
    def through(cls, theta: Vector, axes: Matrix) -> "Plane":
        return cls(theta - (axes @ theta) @ axes, axes)

    @classmethod
    def of_pair(cls, theta: Vector, first: int, second: int) -> "Plane":
        """A model with one parameter gets a second axis along which nothing changes."""
        return cls.through(theta, (np.array([[first], [second]]) == np.arange(len(theta))) * 1.0)

    @classmethod
    def holding(cls, theta: Vector, path: Matrix) -> "Plane":
        """The plane through θ from which the path strays least."""
        offsets = np.vstack([path - theta, np.zeros((2, len(theta)))])
        axes = np.linalg.svd(offsets, full_matrices=False)[2][:2]
        # Either sign would do; a fixed one keeps the picture from flipping as the path changes.
        return cls.through(theta, axes * np.where(axes @ offsets[0] > 0, -1, 1)[:, None])

    @property
    def frame(self) -> Matrix:
        """θ = (1, a, b) @ frame"""
        return np.vstack([self.origin, self.axes])

    def locate(self, thetas: Matrix) -> Matrix:
        return thetas @ self.axes.T


def is_approximate(problem: Problem) -> bool:
    return problem.rows_read > MOST_EXACT_ROWS


def cost_grid(problem: Problem, plane: Plane, across: Vector, up: Vector) -> Matrix:
    """Shape (up, across)."""
    moving, penalty = plane.axes.any(axis=0), problem.penalty
    thetas = plane.origin[moving] + _cells(across, up)[:, 1:] @ plane.axes[:, moving]
    costs = replace(penalty, weights=penalty.weights[moving]).value(thetas) + np.zeros(len(thetas))
    costs += penalty.value(plane.origin * ~moving)
    return loss_grid(problem, plane, across, up) + costs.reshape(len(up), len(across))


def rough_grid(problem: Problem, plane: Plane, across: Vector, up: Vector, theta: Vector) -> Matrix:
    """A first sketch: the cost on a few rows, tilted to be right at θ."""
    few = problem.sample(max(_SCORES_IN_A_SKETCH // problem.loss.outputs, 100))
    tilt = plane.axes @ (problem.loss_gradient(theta) - few.loss_gradient(theta))
    lift = problem.mean_loss(theta) - few.mean_loss(theta) - tilt @ plane.locate(theta)
    mends = _cells(across, up) @ np.append(lift, tilt)
    return cost_grid(few, plane, across, up) + mends.reshape(len(up), len(across))


def _cells(across: Vector, up: Vector) -> Matrix:
    """Rows of (1, a, b)."""
    a, b = np.meshgrid(across, up)
    return np.column_stack([np.ones(a.size), a.ravel(), b.ravel()])


def loss_grid(problem: Problem, plane: Plane, across: Vector, up: Vector) -> Matrix:
    if isinstance(problem, LinearProblem) and is_approximate(problem):
        losses = _anchored_losses(problem, plane.frame, across, up)
    else:
        losses = losses_on(problem.sample(MOST_EXACT_ROWS), plane)(_cells(across, up)[:, 1:])
    return losses.reshape(len(up), len(across))


@singledispatch
def losses_on(problem: Problem, plane: Plane) -> Callable[[Matrix], Vector]:
    """A function from points (a, b) to the mean loss there."""
    origin, axes = plane.origin, plane.axes
    return lambda points: _in_blocks(problem.mean_loss, origin + points @ axes, problem.rows)


@losses_on.register
def _from_three_scores(problem: LinearProblem, plane: Plane) -> Callable[[Matrix], Vector]:
    """A row's score is linear in (1, a, b), so three numbers stand for all of its terms."""
    return lambda points: _row_losses(problem, plane.frame, np.insert(points, 0, 1, axis=1))


@losses_on.register
def _from_the_summary(problem: SummarizedProblem, plane: Plane) -> Callable[[Matrix], Vector]:
    residuals = plane.frame @ problem.basis.root.T
    residuals[0] -= problem.basis.aim
    root = triangle_of(residuals.T).T
    return lambda points: 0.5 * ((root[0] + points @ root[1:]) ** 2).sum(axis=1)


def _in_blocks(heights_of: Callable[[Matrix], Vector], cells: Matrix, width: int) -> Vector:
    parts = []
    for block in row_blocks(len(cells), width, 8):
        progress.update("Drawing the cost surface", block.start / len(cells))
        parts.append(heights_of(cells[block]))
    return np.concatenate(parts)


def _anchored_losses(problem: Problem, frame: Matrix, across: Vector, up: Vector) -> Vector:
    """Grouped rows give the shape, and a few exact heights take out most of its error."""
    anchors = _cells(*(np.linspace(side[0], side[-1], _ANCHORS) for side in (across, up)))
    cells = np.vstack([anchors, _cells(across, up)])
    rough = np.zeros(len(cells))
    for share, rows in _strata(problem, frame, cells):
        rough += share * _row_losses(rows, frame, cells)
    errors = -rough[: len(anchors)].reshape(_ANCHORS, -1)
    for line, thetas in enumerate(np.split(anchors @ frame, _ANCHORS)):
        progress.update("Drawing the cost surface", line / _ANCHORS)
        errors[line] += problem.mean_loss(thetas)
    correction = _between_anchors(len(up)) @ errors @ _between_anchors(len(across)).T
    return rough[len(anchors) :] + correction.ravel()


def _strata(problem: Problem, frame: Matrix, cells: Matrix) -> list[tuple[float, Problem]]:
    """Sets of rows, each with the share of all that it stands for.

    A sample would miss the few rows that shape a heavy-tailed surface, so those are all kept.
    """
    most = _MOST_SCORES // problem.loss.outputs
    if problem.rows <= most:
        return [(1.0, problem)]
    (matrix, _), moves = problem.data, frame[1:] * np.ptp(cells[:, 1:], axis=0)[:, None]
    swings = np.zeros(problem.rows)
    for block in matrix.blocks(problem.size):
        sizes = np.abs(problem.predictor.scores(moves, matrix.take(block)))
        swings[block] = sizes.reshape(-1, sizes.shape[-1]).sum(axis=0)
    rest, wildest = np.split(np.argpartition(swings, -_WILDEST_ROWS), [-_WILDEST_ROWS])
    sample = np.random.default_rng(0).choice(rest, min(most, len(rest)), replace=False)
    return [
        (len(wildest) / problem.rows, problem.on_rows(wildest)),
        (len(rest) / problem.rows, problem.on_rows(sample)),
    ]


def _between_anchors(cells: int) -> Matrix:
    """Weights (cells, anchors) of the polynomial through the anchors."""
    at_cells, at_anchors = (np.vander(np.linspace(-1, 1, n), _ANCHORS) for n in (cells, _ANCHORS))
    return at_cells @ np.linalg.inv(at_anchors)


def _row_losses(problem: Problem, frame: Matrix, cells: Matrix) -> Vector:
    loss, (matrix, target) = problem.loss, problem.data
    scores, linear = problem.predictor.scores(frame, matrix), np.zeros(len(cells))
    shares: Vector = np.full(len(target), 1 / len(target))
    if loss.classifies() and len(target) > MOST_EXACT_ROWS:
        # A row's class adds only a linear term to its loss, so rows are grouped by scores alone.
        blank, first_class = np.zeros(scores.shape[1:]), np.zeros(1)
        class_slopes = loss.slope(blank, target) - loss.slope(blank[..., :1], first_class)
        linear = cells @ (scores.reshape(3, -1) @ class_slopes.ravel()) / len(target)
        groups = group_rows(_likeness(scores, cells), min(_GROUPS * loss.outputs, MOST_EXACT_ROWS))
        scores, shares = group_means(scores, groups), np.bincount(groups) / len(target)
        target = first_class
    elif len(target) > MOST_EXACT_ROWS:
        # Rows are alike if their residuals are or, behind a link, their scores.
        residuals = scores if loss.has_link else scores - np.outer([1, 0, 0], target)
        groups = group_rows(_likeness(residuals, cells), MOST_EXACT_ROWS // 2)
        scores, target = group_means(scores, groups), group_means(target, groups)
        shares = np.bincount(groups) / len(groups)

    def mean_losses(some: Matrix) -> Vector:
        return loss.value(np.tensordot(some, scores, 1), target) @ shares

    return _in_blocks(mean_losses, cells, scores[0].size) + linear


def _likeness(scores: Matrix, cells: Matrix) -> Matrix:
    """Coordinates in which rows are close if their scores are close all over the grid."""
    if scores.ndim > 2:  # softmax sees only the differences between classes
        scores = scores - scores.mean(axis=1, keepdims=True)
    return np.tensordot(triangle_of(cells), scores, 1).reshape(-1, scores.shape[-1])


def squared_error_grid(problem: Problem, plane: Plane, across: Vector, up: Vector) -> Matrix:
    """½ mean (σ(z) − y)², the cost that logistic regression does not use."""
    matrix, target = problem.sample(MOST_EXACT_ROWS).data
    scores = plane.frame @ matrix

    def errors(cells: Matrix) -> Vector:
        return np.asarray(0.5 * ((sigmoid(cells @ scores) - target) ** 2).mean(axis=1))

    return _in_blocks(errors, _cells(across, up), len(target)).reshape(len(up), len(across))
