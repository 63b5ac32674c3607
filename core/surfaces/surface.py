"""A function of x and y on a map: an objective with no rows."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.errors import InputError
from core.formulas.parser import parse
from core.formulas.program import Evaluator, Program
from core.formulas.tree import Node, variables_of
from core.landscape.window import Window
from core.lazy import cached_property
from core.numerics.arrays import Mask, Matrix, Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Limit, Objective
from core.objective.penalty import Penalty
from core.objective.reference import Reference
from core.settings import Settings
from core.surfaces.named import NAMED, Named
from core.surfaces.neighbourhood import AT_REST, Neighbourhoods

_CELLS = 81
_FENCE = 0.5  # of the map's width; a run may stray this far and still come back
_MOST_DIPS, _MOST_BOTTOMS = 200, 8
SAME_PLACE = 0.02  # of the map's width


def _with_smooth_powers(node: Node) -> Node:
    """x^y has a value at a negative x only on the lines where y is whole, which are no surface."""
    parts = tuple(map(_with_smooth_powers, node.parts))
    if node.kind == "^" and variables_of(parts[1]):
        return Node("exp", (Node("*", (parts[1], Node("log", parts[:1]))),))
    return node._replace(parts=parts)


@dataclass(frozen=True, eq=False)
class Surface(Objective):
    tree: Node
    window: Window
    usual_start: Vector

    penalty = Penalty(0.0, 0.0, np.zeros(2))
    work = 20_000

    @classmethod
    def of(cls, settings: Settings) -> "Surface":
        reach = settings.reach
        corner, start = (reach, reach), (0.6 * reach, 0.7 * reach)
        typed = Named("", settings.formula, (-reach, -reach), corner, start)
        named = NAMED.get(settings.surface or "", typed)
        window = Window(np.array(named.low, float), np.array(named.high, float))
        surface = cls(parse(named.formula), window, np.array(named.start, float))
        if np.isfinite(surface.heights).mean() < 0.05 or not 1e-100 < surface.relief < 1e100:
            raise InputError(
                f"Between −{reach:g} and {reach:g} this formula is flat, too large or hardly "
                "anywhere defined. Change it, or how far the map reaches."
            )
        return surface

    @property
    def problem(self) -> Objective:
        return self

    @property
    def reference(self) -> Reference:
        """There is none, since there may be several lowest points, or lower ones off the map."""
        return Reference("none", self.usual_start, self.usual_start, np.nan, "stopped")

    @cached_property
    def is_used(self) -> Mask:
        """For x and for y. A formula in one of them runs like any other, with no slope along the
        second, and places that differ only in that are the same place."""
        return np.isin(["x", "y"], variables_of(self.tree))

    @property
    def variables(self) -> list[str]:
        return [name for name, is_used in zip("xy", self.is_used, strict=True) if is_used]

    @cached_property
    def limit(self) -> Limit | None:
        """Only a bowl has one, or a trough."""
        curvatures = self._constant_curvatures
        if curvatures is None or curvatures[0] < -1e-12 * curvatures[-1] or curvatures[-1] <= 0:
            return None
        return Limit(1 / float(curvatures[-1]), True)

    @cached_property
    def _is_a_bowl(self) -> bool:
        """Whether f is quadratic, with its one minimum on the map."""
        curvatures = self._constant_curvatures
        if curvatures is None or curvatures[0] <= 1e-12 * abs(curvatures[-1]):
            return False
        return len(self.bottoms) > 0

    @cached_property
    def _constant_curvatures(self) -> Vector | None:
        """The gentlest first. It is None unless f is quadratic."""
        places = self.window.resized(self.width).mesh(9).reshape(-1, 2)  # as far as a run may stray
        slopes, hessian = self.gradient(places), self.hessian(places[0])
        if not (np.isfinite(slopes).all() and np.isfinite(hessian).all()):
            return None
        bends = slopes - slopes[0] - (places - places[0]) @ hessian
        if np.abs(bends).max() > 1e-12 * np.abs(slopes).max():
            return None
        return np.linalg.eigvalsh(hessian[self.is_used][:, self.is_used])

    def start_length(self, settings: Settings) -> int:
        """How many values the start must have. For one variable, one will do."""
        return 1 if len(settings.start or ()) == 1 == len(self.variables) else 2

    def starts(self, settings: Settings) -> Matrix:
        if settings.many_starts:
            starts = self.window.scattered(settings.seed)
        elif settings.start and len(settings.start) != self.start_length(settings):
            raise InputError("A start on a surface needs two values, x and y.")
        else:
            starts = np.full((1, 2), settings.start or self.usual_start)
        is_defined = np.isfinite(self.cost(starts)) & (np.abs(starts) < 1e100).all(axis=1)
        if is_defined.any():
            return starts[is_defined]
        places = self.places[np.isfinite(self.heights)]  # the nearest where it is
        return places[[np.abs(places - starts[0].clip(*self.window)).sum(axis=1).argmin()]]

    @cached_property
    def _evaluators(self) -> list[Evaluator]:
        """Of f, of its two slopes, and of its four second derivatives."""
        program = Program("xy")
        orders = [[program.add(_with_smooth_powers(self.tree))]]
        for _ in range(2):
            orders.append([program.derivative(f, name) for f in orders[-1] for name in "xy"])
        return [program.evaluator(order) for order in orders]

    def _derivatives(self, theta: Vector, order: int) -> Matrix:
        values = np.empty((*theta.shape[:-1], 2**order))
        for place, value in enumerate(self._evaluators[order](list(theta.T))):
            values.T[place] = value
        return values

    def cost(self, theta: Vector) -> Vector:
        """NaN wherever it is not finite."""
        value = self._derivatives(theta, 0)[..., 0]
        return np.where(np.isfinite(value), value, np.nan)

    def gradient(self, theta: Vector) -> Vector:
        return self._derivatives(theta, 1)

    def hessian(self, theta: Vector) -> Matrix:
        return self._derivatives(theta, 2).reshape(*theta.shape, 2)

    def least_curvature(self, gradient: Vector, hessian: Matrix) -> Vector:
        """It depends on this point alone, since the curvature elsewhere may be of any size."""
        return 1e-12 * np.abs(gradient) / self.width + 1e-14 * np.abs(np.diag(hessian)) + 1e-300

    def least_rate(self, gradient: Vector) -> float:
        """Enough for a step that changes f, which a rate tuned to a far wall may not be."""
        slope = float(np.abs(gradient / self.width).max())
        return 1e-6 / slope if slope > 1e-200 else 0.0

    def is_on_map(self, theta: Vector, slack: float = 0.0) -> Mask:
        middle = (self.window.low + self.window.high) / 2
        is_within = np.abs(theta - middle) <= (0.5 + slack) * self.width
        return np.asarray(is_within[..., self.is_used].all(axis=-1))

    @cached_property
    def around(self) -> Neighbourhoods:
        return Neighbourhoods(self.cost, self.gradient, self.hessian, self.width)

    def is_same_place(self, one: Vector, other: Vector) -> bool:
        return bool(self.distance(one, other) < SAME_PLACE)

    def distance(self, one: Vector, other: Vector) -> Vector:
        """As a share of the map's width."""
        return np.asarray(np.abs((one - other) / self.width)[..., self.is_used].max(axis=-1))

    def is_near_map(self, theta: Vector) -> Mask:
        return self.is_on_map(theta, _FENCE)

    def is_fenced_in(self, theta: Vector) -> Mask:
        """A bowl needs no fence: a run there either comes back or blows up."""
        return self.is_near_map(theta) | self._is_a_bowl

    def remoteness(self, theta: Vector) -> Vector:
        """0 where a run ends, which is on a level spot or well off the map, and otherwise 1."""
        return (self.is_fenced_in(theta) & ~self.around.is_level(theta, AT_REST)) * 1.0

    @property
    def width(self) -> Vector:
        return np.asarray(self.window.high - self.window.low)

    @cached_property
    def places(self) -> Matrix:
        return self.window.mesh(_CELLS)

    @cached_property
    def heights(self) -> Matrix:
        return self.cost(self.places)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The range of the heights, without any spike that would flatten all the rest."""
        known = self.heights[np.isfinite(self.heights)]
        if not len(known):
            return 0.0, 0.0
        quantiles = np.quantile(known, [0, 0.03, 0.97, 1], method="nearest")
        least, low, high, most = quantiles.clip(-1e200, 1e200)
        room = 4 * (high - low) or np.inf
        return float(max(least, low - room)), float(min(most, high + room))

    @property
    def relief(self) -> float:
        return self.span[1] - self.span[0]

    @property
    def cost_scale(self) -> float:
        return self.relief + abs(self.span[0])

    @cached_property
    def curvatures(self) -> Curvatures:
        """What a solver tunes itself by: those of a moderately narrow valley. The greatest
        curvature may be infinite, so one that is seldom exceeded stands in for it."""
        sizes = np.abs(self.hessian(self.places[::2, ::2])).sum(axis=-1).max(axis=-1)
        gentlest = self.relief / float(self.width.max()) ** 2
        usual = np.quantile(np.append(sizes[np.isfinite(sizes)], 0), 0.96, method="nearest")
        steepest = float(min(max(usual, 4 * gentlest), 1e12 * gentlest))
        reach = float(self.width.min()) / 4
        return Curvatures(steepest, np.full(2, steepest), steepest / 8, 8.0, reach)

    @cached_property
    @np.errstate(all="ignore")
    def dips(self) -> Matrix:
        """The lowest first: the grid's dips, its edges included, each followed to its bottom."""
        heights = np.nan_to_num(self.heights, nan=np.inf, posinf=np.inf)
        around = sliding_window_view(np.pad(heights, 1, "edge"), (3, 3))
        is_dip = (heights <= around.min(axis=(2, 3))) & (heights < around.max(axis=(2, 3)))
        is_dip &= (self.places == self.window.low)[..., ~self.is_used].all(axis=-1)  # no copies
        points = self.places[is_dip][np.argsort(heights[is_dip])[:_MOST_DIPS]]
        # Zooming in finds a corner, and Newton's method the end of a long, narrow valley.
        points = moved = self.around.zoomed_in(points, 1 / (_CELLS - 1), *self.window)
        for _ in range(40):
            bends = np.nan_to_num(self.hessian(moved), posinf=0, neginf=0)
            moved = moved - (np.linalg.pinv(bends) @ self.gradient(moved)[..., None])[..., 0]
            is_lower = (self.cost(moved) < self.cost(points)) & self.is_on_map(moved)
            points = np.where(is_lower[:, None], moved, points)
        kept: list[Vector] = []
        for point in points[np.argsort(self.cost(points))]:
            if not any(self.is_same_place(point, other) for other in kept):
                kept.append(point)
        return np.reshape(kept, (-1, 2))

    @cached_property
    def least(self) -> float:
        """The lowest that was found on the map, where it may lie on an edge."""
        return float(np.nanmin(np.append(self.heights, self.cost(self.dips))))

    def is_lowest(self, point: Vector, radius: float) -> bool:
        """Whether the level spot within `radius` of the point is as low as any found."""
        return bool(self.cost(point) <= self.least + 2 * self.around.variation(point, radius))

    @cached_property
    def bottoms(self) -> Matrix:
        """The minima that nothing found on the map is lower than."""

        def is_bottom(point: Vector) -> bool:
            radius = self.around.rest_radius(point)
            if radius is None or not self.is_lowest(point, radius):
                return False
            return self.around.shape(point, radius) == "minimum"

        return np.reshape([*islice(filter(is_bottom, self.dips), _MOST_BOTTOMS)], (-1, 2))

    @np.errstate(all="ignore")
    def is_on_a_plateau(self, points: Matrix) -> Mask:
        """Whether f levels off around each, high above where it could fall.

        An even slope would rise twelve times as far in a quarter of the map as it does nearby.
        """
        nearby = self.around.variation(points, SAME_PLACE)
        levels_off = self.around.rise(points, 0.25) <= 5 * nearby
        return np.asarray(levels_off & (nearby < 0.005 * (self.cost(points) - self.span[0])))

    @cached_property
    def is_bottomless(self) -> bool:
        """Whether f keeps falling as one looks closer at its lowest dip, as it does at a pole."""
        if not len(self.dips):
            return False
        far, near, nearer = (
            np.nanmin(np.append(self.around.heights_around(self.dips[0], radius), np.inf))
            for radius in (1e-4, 1e-7, 1e-10)
        )
        return bool(near - nearer > 0.9 * (far - near) > 0)
