"""A formula in one variable, as the curve that a ball rolls along."""

from dataclasses import dataclass

import numpy as np

from core.lazy import cached_property
from core.numerics.arrays import Matrix, Vector
from core.surfaces.surface import Surface

_POINTS = 801


@dataclass(frozen=True, eq=False)
class Graph:
    surface: Surface

    @property
    def axis(self) -> int:
        """Which of the surface's two coordinates is the variable."""
        return int(self.surface.is_used.argmax())

    @cached_property
    def places(self) -> Matrix:
        return np.linspace(*self.surface.window, _POINTS) * self.surface.is_used

    @cached_property
    def heights(self) -> Vector:
        return self.surface.cost(self.places)

    def slopes(self, places: Matrix) -> Vector:
        """NaN where f has no value, though the formula of its slope may have one."""
        slopes = self.surface.gradient(places)[..., self.axis]
        return np.where(np.isnan(self.surface.cost(places)), np.nan, slopes)

    def _bottom_below(self, start: Vector) -> Vector | None:
        """Where walking downhill from the start ends. It is None at an edge of the map."""
        heights = np.nan_to_num(self.heights, nan=np.inf)
        at = int(np.abs(self.places[:, self.axis] - start[self.axis]).argmin())
        while 0 < at < _POINTS - 1:
            lowest = min(at, at - 1, at + 1, key=lambda index: heights[index])
            if lowest == at:
                around, window = self.surface.around, self.surface.window
                return np.asarray(around.zoomed_in(self.places[[at]], 1 / _POINTS, *window)[0])
            at = lowest
        return None

    @np.errstate(all="ignore")
    def valley_curvature(self, start: Vector) -> float | None:
        """f″ at the bottom of the start's own valley, unless that is flat or a corner."""
        if (bottom := self._bottom_below(start)) is None:
            return None
        # Near a smooth bottom with some curvature, the slope grows in step with the distance.
        nudge = 1e-4 * self.surface.width * self.surface.is_used
        before, after = self.slopes(bottom + np.array([-nudge, nudge]))
        curvature = float(self.surface.hessian(bottom)[self.axis, self.axis])
        measured = (after - before) / (2 * nudge[self.axis])
        return curvature if abs(measured - curvature) < 0.01 * curvature else None
