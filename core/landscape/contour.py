"""The contour of the loss through one point. A grid would miss it in a narrow valley."""

import numpy as np

from core.landscape.grids import MOST_EXACT_ROWS, Plane, losses_on
from core.numerics.arrays import Matrix, Vector
from core.objective.linear import LinearProblem

_RAYS = 64
_HALVINGS = 8
_FURTHEST = 6.0  # in powers of e, from the distance at which a perfect bowl would have it


@np.errstate(all="ignore")
def contour_through(problem: LinearProblem, plane: Plane, theta: Vector) -> Matrix:
    """A closed line of points (a, b); none if θ is the bottom of the loss on this plane.

    The loss is convex, so each ray from a point inside the contour crosses it once.
    """
    few = problem.sample(MOST_EXACT_ROWS)
    point, slope = plane.locate(theta), plane.axes @ problem.loss_gradient(theta)
    tilt = slope - plane.axes @ few.loss_gradient(theta)  # so that a sample has the true tangent
    of_few = losses_on(few, plane)

    def losses(points: Matrix) -> Vector:
        return of_few(points) + points @ tilt

    # In these directions a bowl is round, so the rays are spread evenly along its contour.
    spans = problem.spans(theta, plane.axes)
    curvature = problem.loss_curvature * spans @ spans.T
    root = np.linalg.cholesky(curvature + np.diag(1e-10 * np.diag(curvature) + 1e-300))
    downhill = -np.linalg.solve(root, slope)
    whitener, level = np.linalg.inv(root), losses(point[None])[0]

    shares = 2.0 ** np.arange(-2, 12)
    tried = point + np.outer(shares, downhill @ whitener)
    lowest = int(np.argmin(heights := losses(tried)))
    if not heights[lowest] < level * (1 - 1e-12):
        return np.zeros((0, 2))
    angles = np.arctan2(-downhill[1], -downhill[0]) + np.linspace(0, 2 * np.pi, _RAYS + 1)
    rays = np.column_stack([np.cos(angles), np.sin(angles)]) @ whitener
    rays *= shares[lowest] * np.linalg.norm(downhill)

    # For each ray, the logarithms of two distances that bracket the contour, and the excess there.
    ends = np.outer([-_FURTHEST, _FURTHEST], np.ones(len(rays)))
    excess, each = np.outer([-1.0, 1.0], np.ones(len(rays))), np.arange(len(rays))
    for _ in range(_HALVINGS):
        middle = ends.mean(axis=0)
        there = losses(tried[lowest] + np.exp(middle)[:, None] * rays) - level
        side = (there > 0).astype(int)
        ends[side, each], excess[side, each] = middle, there
    reach = ends[0] + (ends[1] - ends[0]) * excess[0] / (excess[0] - excess[1])
    return np.asarray(tried[lowest] + np.exp(reach)[:, None] * rays)
