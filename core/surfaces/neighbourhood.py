"""What a function does right around a point. Nothing here depends on the rest of the map."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.numerics.arrays import EPSILON, Mask, Matrix, Vector

Shape = Literal["minimum", "maximum", "saddle", "flat", "pit"]

# Radii, as shares of the map's width.
AT_REST = 1e-8
_ALL_BUT_AT_REST = (1e-7, 1e-6, 1e-5)
_WIDEST_LOOK = 0.03
_ZOOMS = 45


def _circle(count: int) -> Matrix:
    """Turned off the axes, along which a formula often has no slope or no value."""
    angles = 0.1 + np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles)])


_FEW, _MANY = _circle(6), _circle(48)
_SQUARE = np.indices((5, 5)).reshape(2, -1).T / 2 - 1


def _is_far_less(slope: Matrix, others: Matrix) -> Mask:
    """Whether the slope is far less than the others, also at right angles to each, so that the
    walls of a slanting valley cannot hide the slope of its floor."""

    def across(slopes: Matrix) -> Matrix:
        turned = others[..., ::-1] * (1, -1)
        return np.asarray(np.abs(slopes @ np.swapaxes(turned, -1, -2)).max(axis=(-2, -1)))

    is_less_across = across(slope[..., None, :]) <= across(others) / 100 + 4 * EPSILON
    return np.asarray((np.abs(slope) <= 0.01).all(axis=-1) & is_less_across)


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """Each function takes one point or a stack of them."""

    cost: Callable[[Matrix], Vector]
    gradient: Callable[[Matrix], Matrix]
    hessian: Callable[[Matrix], Matrix]
    width: Vector  # of the map, the unit of every radius

    def _ring(self, points: Matrix, radius: float, directions: Matrix = _MANY) -> Matrix:
        return points[..., None, :] + radius * self.width * directions

    @np.errstate(all="ignore")
    def is_level(self, points: Matrix, radius: float) -> Mask:
        """Whether the slope is zero, or turns about at a corner, within `radius`.

        It is if the gradients around the point do not all lean one way (Burke, Lewis and Overton,
        2005). Their sizes play no part, so neither a gentle slope nor a steep wall can mislead.
        """
        slopes = self.gradient(self._ring(points, radius, _FEW))
        sizes = np.abs(slopes).max(axis=-2)
        shares = slopes / (sizes[..., None, :] + 1e-300)
        angles = np.sort(np.arctan2(shares[..., 1], shares[..., 0]))
        gaps = np.diff(angles, append=angles[..., :1] + 2 * np.pi)
        # At a point of inflection they do lean one way, but the slope between them is far less.
        vanishes = _is_far_less(self.gradient(points) / (sizes + 1e-300), shares)
        return np.asarray((gaps.max(axis=-1) <= np.pi + 1e-9) | vanishes)

    def rest_radius(self, point: Vector) -> float | None:
        """How near the point is to a level spot, if it is as good as on one."""
        return next((radius for radius in _ALL_BUT_AT_REST if self.is_level(point, radius)), None)

    def variation(self, points: Matrix, radius: float) -> Vector:
        """The most by which f differs at that distance, with its rounding."""
        heights = self.cost(points)
        rises = np.abs(self.heights_around(points, radius) - heights[..., None])
        return np.asarray(np.nan_to_num(rises).max(axis=-1) + 16 * EPSILON * np.abs(heights))

    def heights_around(self, points: Matrix, radius: float) -> Matrix:
        return self.cost(self._ring(points, radius))

    def rise(self, points: Matrix, radius: float) -> Vector:
        """The most by which f is higher within that distance."""
        rings = [self.heights_around(points, share * radius) for share in (0.3, 0.6, 1.0)]
        rises = np.concatenate(rings, axis=-1) - self.cost(points)[..., None]
        return np.asarray(np.nan_to_num(rises).max(axis=-1))

    def zoomed_in(self, points: Matrix, radius: float, low: Vector, high: Vector) -> Matrix:
        """The lowest point near each, between `low` and `high`. It needs no slope."""
        for zoom in range(_ZOOMS):
            tried = self._ring(points, radius / 2**zoom, _SQUARE).clip(low, high)
            best = np.nan_to_num(self.cost(tried), nan=np.inf).argmin(axis=-1)
            points = tried[np.arange(len(points)), best]
        return points

    @np.errstate(all="ignore")
    def shape(self, point: Vector, radius: float) -> Shape:
        """What kind of level spot lies within `radius`. It goes by heights, since curvature says
        nothing where it is zero, nor at a corner."""
        height, blur = self.cost(point), self.variation(point, radius)
        # A narrow way down lies along an axis of the curvature, and could pass between the others.
        axes = self._axes(point)[1] * self.width[0] / self.width
        directions = np.vstack([_MANY, axes, -axes])
        signs, reach = np.zeros(len(directions)), 10 * radius
        while reach <= _WIDEST_LOOK:  # in each direction, the first clear change counts
            rises = self.cost(self._ring(point, reach, directions)) - height
            signs = np.where((signs == 0) & (np.abs(rises) > 2 * blur), np.sign(rises), signs)
            reach *= 3
        if (signs < 0).any():
            return "saddle" if (signs > 0).any() else "maximum"
        if self._has_a_curved_way_down(point, radius, blur):
            return "saddle"
        deepest = self.zoomed_in(point[None], radius, point - self.width, point + self.width)
        if height - self.cost(deepest)[0] > 3 * blur:
            return "pit"
        return "minimum" if signs.any() else "flat"

    def _has_a_curved_way_down(self, point: Vector, radius: float, blur: Vector) -> bool:
        """Where f is flat along one line, as Peano's surface is, every straight way may lead up."""
        height, axes = self.cost(point), self._axes(point)[1] * self.width[0] / self.width
        flat = axes[np.abs(self.cost(self._ring(point, 10 * radius, axes)) - height) <= 2 * blur]
        for angle in np.arctan2(flat[:, 1], flat[:, 0]):
            for best in (angle, angle + np.pi):
                for zoom in range(8):
                    tried = best + np.linspace(-0.2, 0.2, 9) / 4**zoom
                    directions = np.column_stack([np.cos(tried), np.sin(tried)])
                    heights = self.cost(self._ring(point, _WIDEST_LOOK / 10, directions))
                    best = tried[np.nan_to_num(heights, nan=np.inf).argmin()]
                if (heights < height - 2 * blur).any():
                    return True
        return False

    def _axes(self, point: Vector) -> tuple[Vector, Matrix]:
        """The two curvatures, and the direction of each as a row."""
        values, columns = np.linalg.eigh(np.nan_to_num(self.hessian(point), posinf=0, neginf=0))
        return values, columns.T

    @np.errstate(all="ignore")
    def way_to_go(self, point: Vector) -> float:
        """How many widths away the slope would vanish if the curvature held, up to one."""
        values, axes = self._axes(point)
        along = np.nan_to_num(axes @ self.gradient(point) / values, posinf=1e100, neginf=1e100)
        return min(float(np.linalg.norm(along @ axes / self.width)), 1.0)
