"""Which plane of parameter space to show, how much of it, and its two panels."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Matrix, Vector
from core.descent import choose_start
from core.driver import Trace
from core.fit import Fit
from core.optimum import centred
from core.problem import Problem, SummarizedProblem
from core.surface import Plane, cost_grid, is_approximate
from core.window import Window
from ui.figures import landscape as figures
from ui.lab import Lab
from ui.scenes.scene import Gesture, action, key, panel, toggle
from ui.stage.wire import Json, part


def cells_for(problem: Problem) -> int:
    """Along each side of a grid: fewer where every cell costs a pass over the rows."""
    if isinstance(problem, SummarizedProblem):
        return 71
    return 45 if problem.rows * problem.loss.outputs <= 300 else 31


def steady(lab: Lab) -> Fit:
    """A fit that stays put while λ is dragged, so that the axes do too."""
    return lab.but(strength=None, l1_ratio=None).fit if lab.model.penalty == "always" else lab.fit


def chosen_pair(lab: Lab) -> tuple[int, int] | None:
    """The user's pair as parameters of this fit, if both are in it."""
    places = lab.fit.places.tolist()
    pair = [places.index(place) for place in lab.settings.pair or () if place in places]
    return (pair[0], pair[1]) if len(pair) == 2 else None


def influences(lab: Lab, fit: Fit) -> Vector:
    """Standardized size of `fit`'s weights, as parameters of the lab's own; −1 for intercepts."""
    basis = fit.problem.basis
    sizes = np.abs(basis.convert(fit.optimum.theta, basis.standardized))
    return np.where(
        lab.fit.problem.penalty.weights > 0, fit.spread_out(sizes, 0.0)[lab.fit.places], -1
    )


def _default_pair(lab: Lab) -> tuple[int, int]:
    if lab.fit.problem.size <= 2:
        return 0, 1
    if lab.model.classifies and lab.fit.design.degree == 1 and lab.fit.problem.basis.size == 3:
        return 1, 2
    first, second = sorted(np.argsort(-influences(lab, steady(lab)), kind="stable")[:2].tolist())
    return first, second


def axis_name(fit: Fit, parameter: int) -> str:
    if parameter >= fit.problem.size:
        return "(no second parameter)"
    name = fit.parameter_names[parameter]
    return f"{name} weight" if fit.problem.penalty.weights[parameter] else name


def pair_menus(lab: Lab, pair: tuple[int, int], offer_best_plane: bool) -> list[Json]:
    fit, menus = lab.fit, []
    places, is_best = fit.places.tolist(), offer_best_plane and lab.settings.best_plane
    for side, label in enumerate(("Horizontal axis", "Vertical axis")):
        options = []
        for parameter, name in enumerate(fit.parameter_names):
            other = pair[side] if parameter == pair[1 - side] else pair[1 - side]
            both = [places[parameter], places[other]][:: 1 - 2 * side]
            options.append(action(name, {"pair": both, "best_plane": False}))
        if offer_best_plane and side == 0:
            options.append(action("plane of the path", {"best_plane": True}))
        menus.append(
            {"label": label, "options": options, "chosen": len(places) if is_best else pair[side]}
        )
    return menus[:1] if is_best else menus


@dataclass(frozen=True, eq=False)
class Landscape:
    lab: Lab
    plane: Plane
    window: Window
    pair: tuple[int, int]
    names: tuple[str, str]
    start: Vector

    @classmethod
    def of(cls, lab: Lab, gesture: Gesture, trace: Trace | None = None) -> "Landscape":
        fit, start = lab.fit, centred(lab.fit.problem, choose_start(lab.fit, lab.settings))
        pair = chosen_pair(lab) or _default_pair(lab)
        anchor = fit.optimum.theta
        if trace and not fit.optimum.exists and trace.status != "diverged":
            anchor = gesture.hold(
                "anchor", ["start"], lambda: centred(fit.problem, trace.thetas[-1])
            )
        plane = Plane.of_pair(anchor, *pair)
        names = axis_name(fit, pair[0]), axis_name(fit, pair[1])
        if trace and lab.settings.best_plane and fit.problem.size > 2:
            path = centred(fit.problem, trace.thetas)
            plane = gesture.hold("plane", ["start"], lambda: Plane.holding(anchor, path))
            names = "main direction of the path", "second direction"

        window = Window.around(fit.problem, plane, anchor)
        if (reference := steady(lab)) is not fit and reference.problem.size == fit.problem.size:
            usual = Window.around(fit.problem, plane, reference.optimum.theta)
            window = usual if usual.holds(plane.locate(anchor), margin=0.05) else window
        # With a target far from zero, every sensible line lies in one spot of the usual window.
        close = Window.around(fit.problem, plane, anchor, (2 * fit.problem.target_scale) ** 2)
        is_far = (4 * (close.high - close.low) < window.high - window.low).all()
        if is_far and not lab.model.classifies and close.holds(plane.locate(start), -0.2):
            window = close
        if lab.settings.equal_axes:
            window = window.for_equal_axes()
        window = gesture.hold("window", ["start"], lambda: window.including(plane.locate(start)))
        return cls(lab, plane, window, pair, names, start)

    @property
    def _identity(self) -> tuple[object, ...]:
        arrays = (self.plane.origin, self.plane.axes, *self.window)
        return (*(array.tobytes() for array in arrays), self.names, self.lab.settings.equal_axes)

    def grid(self) -> tuple[Vector, Vector, Matrix]:
        problem = self.lab.fit.problem
        across, up = self.window.grid(cells_for(problem))
        name = ("grid", self._identity)
        return (
            across,
            up,
            self.lab.keep(name, "fit", lambda: cost_grid(problem, self.plane, across, up)),
        )

    @property
    def is_slice(self) -> bool:
        return self.lab.fit.problem.size > 2

    def _details(self) -> Json:
        # The change of θ that moves it by one along each axis, once it is centred.
        moves = np.linalg.pinv(centred(self.lab.fit.problem, self.plane.axes)).T
        return {"axes": self.plane.axes, "moves": moves, "isSlice": self.is_slice}

    def _caption(self, brief: bool = False) -> str:
        fit, notes = self.lab.fit, []
        if self.is_slice:
            through = "the optimum" if fit.optimum.exists else "the last iterate"
            whole = f"A slice through {through}; the path is projected onto it."
            notes.append("A slice, with the path projected." if brief else whole)
        if is_approximate(fit.problem):
            notes.append("The surface is approximated.")
        return " ".join(notes)

    def surface_panel(self, gesture: Gesture) -> Json:
        across, up, costs = self.grid()

        def height_at(theta: Vector) -> float:
            a, b = self.plane.locate(theta)
            return float(costs[np.abs(up - b).argmin(), np.abs(across - a).argmin()] - costs.min())

        def choose_top() -> float:
            rise = max(3 * height_at(0 * self.start), 1.15 * height_at(self.start))
            whole = float(np.ptp(costs)) or 1.0
            return float(costs.min()) + (min(rise, whole) if rise > whole / 200 else whole / 4)

        top = gesture.hold("top", ["start"], choose_top)
        figure = self.lab.keep(
            ("surface", self._identity, top),
            "fit",
            lambda: part(figures.surface(across, up, costs, self.names, top)),
        )
        caption = self._caption() or "Drag to turn it."
        return panel("surface", "Cost surface", figure, caption=caption, **self._details())

    def contour_panel(self, title: str = "Contours", **details: object) -> Json:
        lab, equal = self.lab, self.lab.settings.equal_axes
        figure = lab.keep(
            ("contours", self._identity),
            "fit",
            lambda: part(figures.contours(*self.grid(), self.names, equal)),
        )
        units = "Weights are standardized. " * lab.settings.standardize
        optimum = [key("star", "optimum", "optimum")] * lab.fit.optimum.exists
        shared: Json = {
            "caption": f"Click to move the start. {units}{self._caption(brief=True)}",
            "legend": [key("ring", "start", "start"), *optimum],
            "menus": pair_menus(lab, self.pair, offer_best_plane=True) if self.is_slice else [],
            "toggles": [toggle("Equal axes", "equal_axes", equal)],
        }
        return panel("contours", title, figure, **(self._details() | shared | details))
