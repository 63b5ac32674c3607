"""How much of a plane to show."""

from typing import NamedTuple

import numpy as np

from core.landscape.grids import Plane
from core.numerics.arrays import Matrix, Vector
from core.objective.problem import Problem

WIDE = 2.0  # width over height of a view with equal axis scales


class Window(NamedTuple):
    low: Vector
    high: Vector

    @classmethod
    def around(
        cls, problem: Problem, plane: Plane, optimum: Vector, level: float | None = None
    ) -> "Window":
        """Holds the problem's origin, and the overshoot of a run from there. Given a `level`, it
        holds the points whose scores differ from the optimum's by about that mean square."""
        spans, centre = problem.spans(optimum, plane.axes), plane.locate(optimum)
        way = centre - plane.locate(problem.origin)
        height = level or float(np.sum((way @ spans) ** 2)) or problem.target_scale**2
        curvature = (spans**2).sum(axis=1)
        to_the_wall = np.sqrt(height / np.where(curvature > 0, curvature, curvature.max() or 1.0))
        half = 1.3 * (to_the_wall if level else np.maximum(to_the_wall, np.abs(way)))
        return cls(centre - half, centre + half)

    def holds(self, point: Vector, margin: float = 0.0) -> bool:
        slack = margin * (self.high - self.low)
        return bool(((self.low + slack <= point) & (point <= self.high - slack)).all())

    def including(self, points: Matrix) -> "Window":
        """The window widened to hold one point, or several."""
        if self.holds(points, -1e-3):
            return self
        low, high = np.atleast_2d(points).min(axis=0), np.atleast_2d(points).max(axis=0)
        slack = 0.08 * (np.maximum(self.high, high) - np.minimum(self.low, low))
        return Window(np.minimum(self.low, low - slack), np.maximum(self.high, high + slack))

    def resized(self, half: Vector) -> "Window":
        middle = (self.low + self.high) / 2
        return Window(middle - half, middle + half)

    def for_equal_axes(self, aspect: float = WIDE) -> "Window":
        width, height = self.high - self.low
        return self.resized(max(width / aspect, height) * np.array([aspect, 1]) / 2)

    def grid(self, cells: int) -> tuple[Vector, Vector]:
        across, up = np.linspace(self.low, self.high, cells).T
        return across, up

    def mesh(self, cells: int) -> Matrix:
        """Every point of the grid, with shape (up, across, 2)."""
        return np.stack(np.meshgrid(*self.grid(cells)), axis=-1)
