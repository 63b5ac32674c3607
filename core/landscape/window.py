"""How much of a plane to show."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.landscape.grids import Plane
from core.numerics.arrays import Matrix, Vector
from core.objective.problem import Problem

WIDE = 2.0  # width over height of a view with equal axis scales
_SIDES = (6, 4)  # the cells of a window, each of which gets one of many starts
_MOST_LOPSIDED = 5
_LEVELS_OFF = 0.7  # a share of the whole rise on one side
_PROBES = np.geomspace(0.05, 7, 40)  # in moves that would shift the scores by the target's spread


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

    @classmethod
    @np.errstate(all="ignore")
    def by_probing(cls, problem: Problem, plane: Plane, best: Vector) -> "Window":
        """For a cost that is no bowl. It holds the valley of the best fit, up to where the fit is
        as poor as a flat line's or the cost levels off, and any other deep valley nearby."""
        few, centre = problem.sample(200), plane.locate(best)
        least, is_unused = few.cost(best), ~plane.axes.any(axis=1)
        flat = few.loss.value(np.full(1, problem.target_scale), np.zeros(1))[0]
        units = problem.target_scale / (np.abs(plane.axes) @ problem.term_sizes + is_unused)
        reaches = []
        for sign in -1, 1:
            moves = sign * _PROBES[:, None, None] * (units[:, None] * plane.axes)
            rises = few.cost(best + moves) - least
            is_within = np.minimum.accumulate(
                rises <= np.fmin(flat, _LEVELS_OFF * rises.max(axis=0))
            )
            reaches.append(units * _PROBES[is_within[:-1].sum(axis=0)])
        # A plateau on one side must not push the valley into a corner.
        down, up = 1.15 * np.minimum(reaches, _MOST_LOPSIDED * np.min(reaches, axis=0))
        places = cls(centre - _PROBES[-1] * units, centre + _PROBES[-1] * units).mesh(41)
        costs = np.array([few.cost(plane.origin + line @ plane.axes) for line in places])
        around = sliding_window_view(costs, (3, 3)).reshape(39, 39, -1)
        # It must be lower than all round it, by enough that the floor of a trench does not count.
        rims = np.delete(around, 4, axis=-1).min(axis=-1)
        is_a_dip = around[..., 4] < np.minimum(rims - 1e-4 * flat, least + 0.9 * flat)
        dips = places[1:-1, 1:-1][is_a_dip]
        low, high = np.vstack([centre - down, dips - units]), np.vstack([centre + up, dips + units])
        is_other = np.append(True, np.abs((dips - centre) / units).max(axis=1) > 1)
        return cls(low[is_other].min(axis=0), high[is_other].max(axis=0))

    def scattered(self, seed: int) -> Matrix:
        """A point in each of its cells."""
        cells = np.indices(_SIDES).reshape(2, -1).T
        within = np.random.default_rng(seed).uniform(0.1, 0.9, cells.shape)
        return np.asarray(self.low + (cells + within) / _SIDES * (self.high - self.low))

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
