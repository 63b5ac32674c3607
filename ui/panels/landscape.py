"""Which plane of parameter space to show, how much of it, and its two panels."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from core.fitting.descent import choose_start, usual_start
from core.landscape.grids import Plane, cost_grid, is_approximate, rough_grid
from core.landscape.window import Window
from core.lazy import cached_property
from core.numerics.arrays import Matrix, Vector
from core.objective.problem import Problem
from core.solvers.driver import Trace
from ui.compute.experiment import Experiment
from ui.panels import heights as figures
from ui.panels import pins
from ui.panels.parameters import axis_name, by_influence, steady, units
from ui.scene.gesture import Gesture
from ui.scene.pieces import action, doing, key, panel, toggle
from ui.scene.wire import Json, part

SKETCH_CELLS = 17
_HIGHEST_SHOWN = 3  # times the cost at the start


def cells_for(problem: Problem) -> int:
    """Along each side of a grid: fewer where every cell costs a pass over the rows."""
    if problem.loss.is_quadratic:
        return 71
    return 45 if problem.rows * problem.loss.outputs <= 300 else 31


def chosen_pair(experiment: Experiment) -> tuple[int, int] | None:
    """The user's pair as parameters of this fit, if both are in it."""
    places = experiment.fit.places.tolist()
    pair = [places.index(place) for place in experiment.settings.pair or () if place in places]
    return (pair[0], pair[1]) if len(pair) == 2 else None


def shown_pair(experiment: Experiment) -> tuple[int, int]:
    if chosen := chosen_pair(experiment):
        return chosen
    if experiment.fit.problem.size <= 2:
        return 0, 1
    if (
        experiment.model.classifies
        and experiment.fit.design.degree == 1
        and experiment.fit.problem.basis.size == 3
    ):
        return 1, 2
    first, second = sorted(by_influence(experiment)[:2])
    return first, second


def _settled(trace: Trace) -> Matrix:
    """While a run grows, the plane follows it only now and then."""
    if trace.status != "running" or not trace.length:
        return trace.thetas
    return trace.thetas[: np.searchsorted(trace.steps, 8 ** int(np.log2(trace.length) / 3)) + 1]


def _worth_showing(trace: Trace) -> Matrix:
    """A run that is thrown far uphill is left to leave the picture, and not to shrink it."""
    if trace.status == "diverged":
        return trace.thetas[:1]
    thetas = _settled(trace)
    return thetas.compress(trace.costs[: len(thetas)] <= _HIGHEST_SHOWN * trace.costs[0], axis=0)


def pair_menus(experiment: Experiment, pair: tuple[int, int], offer_best_plane: bool) -> Json:
    """As a part, since a thousand parameters make long menus."""
    name = "menus", pair, offer_best_plane, experiment.settings.best_plane
    return experiment.cached(
        (name, experiment.fit.places.tobytes()),
        "design",
        lambda: part(_menus(experiment, pair, offer_best_plane)),
    )


def _menus(experiment: Experiment, pair: tuple[int, int], offer_best_plane: bool) -> list[Json]:
    fit, menus = experiment.fit, []
    places, is_best = fit.places.tolist(), offer_best_plane and experiment.settings.best_plane
    shown = [places[parameter] for parameter in pair]
    for side, label in enumerate(("Horizontal axis", "Vertical axis")):
        options = [
            action(name, doing("choose_axis", side, place, shown))
            for place, name in zip(places, fit.parameter_names, strict=True)
        ]
        if offer_best_plane and side == 0:
            options.append(action("plane of the path", {"best_plane": True}))
        menus.append(
            {"label": label, "options": options, "chosen": len(places) if is_best else pair[side]}
        )
    return menus[:1] if is_best else menus


@dataclass(frozen=True, eq=False)
class Landscape:
    experiment: Experiment
    plane: Plane
    window: Window
    pair: tuple[int, int]
    names: tuple[str, str]
    start: Vector
    anchor: Vector  # what the plane passes through

    @classmethod
    def of(
        cls,
        experiment: Experiment,
        gesture: Gesture,
        *traces: Trace,
        holds_start: bool = True,
    ) -> "Landscape":
        """The first of the `traces` sets the plane, and the window holds them all and the pins."""
        fit, trace = experiment.fit, next(iter(traces), None)
        start = choose_start(fit, experiment.settings) if holds_start else usual_start(fit)
        start = fit.problem.centred(start)
        pair = shown_pair(experiment)
        anchor = experiment.outcome.theta
        path = fit.problem.centred(_settled(trace)) if trace else start
        if trace and not fit.optimum.exists and trace.status != "diverged":
            anchor = gesture.hold("anchor", ["start"], lambda: path[-1])
        plane = Plane.of_pair(anchor, *pair)
        names = axis_name(fit, pair[0]), axis_name(fit, pair[1])
        if trace and experiment.settings.best_plane and fit.problem.size > 2:
            plane = gesture.hold("plane", ["start"], lambda: Plane.holding(anchor, path))
            names = "main direction of the path", "second direction"

        window = Window.around(fit.problem, plane, anchor)
        reference = steady(experiment).fit
        if reference is not fit and reference.problem.size == fit.problem.size:
            usual = Window.around(fit.problem, plane, reference.optimum.theta)
            window = usual if usual.holds(plane.locate(anchor), margin=0.05) else window
        # With a target far from zero, every sensible line lies in one spot of the usual window.
        close = Window.around(fit.problem, plane, anchor, (2 * fit.problem.target_scale) ** 2)
        is_far = (4 * (close.high - close.low) < window.high - window.low).all()
        if is_far and not experiment.model.classifies and close.holds(plane.locate(start), -0.2):
            window = close
        if experiment.settings.equal_axes:
            window = window.for_equal_axes()
        if traces and not experiment.settings.entrants:
            traces += tuple(pins.traces(experiment))
        visited = fit.problem.centred(np.vstack([start, *map(_worth_showing, traces)]))
        widened = partial(window.including, plane.locate(visited))
        window = gesture.hold("window", ["start", "learning_rate"], widened)
        return cls(experiment, plane, window, pair, names, start, anchor)

    @property
    def _identity(self) -> tuple[object, ...]:
        arrays = (self.plane.origin, self.plane.axes, *self.window)
        return (
            *(array.tobytes() for array in arrays),
            self.names,
            self.experiment.settings.equal_axes,
        )

    @cached_property
    def grid(self) -> tuple[Vector, Vector, Matrix]:
        experiment, name = self.experiment, ("grid", self._identity)
        problem, plane = experiment.fit.problem, self.plane
        if not problem.loss.is_quadratic and experiment.defers(name, "fit"):
            sides = self.window.grid(SKETCH_CELLS)
            sketch = partial(rough_grid, problem, plane, *sides, self.anchor)
            return *sides, experiment.cached(("sketch", name), "fit", sketch)
        sides = self.window.grid(cells_for(problem))
        return *sides, experiment.cached(name, "fit", partial(cost_grid, problem, plane, *sides))

    @property
    def is_slice(self) -> bool:
        return self.experiment.fit.problem.size > 2

    def _details(self) -> Json:
        # The change of θ that moves it by one along each axis, once it is centred.
        moves = np.linalg.pinv(self.experiment.fit.problem.centred(self.plane.axes)).T
        return {"axes": self.plane.axes, "moves": moves, "isSlice": self.is_slice}

    def _caption(self, brief: bool = False) -> str:
        fit = self.experiment.fit
        notes = [units(self.experiment.settings.standardize)]
        if self.is_slice and fit.optimum.exists:
            notes.append("A slice." if brief else "A slice through the optimum, path projected.")
        elif self.is_slice:
            where = "A slice" if brief else "A slice through the run's end"
            notes.append(f"{where}; the cost falls further outside it.")
        if len(self.grid[0]) == SKETCH_CELLS:
            notes.append("A first sketch.")
        elif is_approximate(fit.problem):
            notes.append("Approximated.")
        return " ".join(notes)

    def surface_panel(self) -> Json:
        figure = self.experiment.cached(
            ("surface", self._identity, len(self.grid[0])),
            "fit",
            lambda: part(figures.surface(*self.grid, self.names)),
        )
        words = {"caption": self._caption(), "hint": "" if self.is_slice else "Drag to turn it."}
        return panel("surface", "Cost surface", figure, **words, **self._details())

    def contour_panel(self, title: str = "Contours", **details: object) -> Json:
        experiment, equal = self.experiment, self.experiment.settings.equal_axes
        figure = experiment.cached(
            ("contours", self._identity, len(self.grid[0])),
            "fit",
            lambda: part(figures.contours(*self.grid, self.names, equal)),
        )
        optimum = [key("star", "optimum", "optimum")] * experiment.fit.optimum.exists
        shared: Json = {
            "hint": "Click to move the start.",
            "caption": self._caption(brief=True),
            "legend": [key("ring", "start", "start"), *optimum],
            "menus": pair_menus(experiment, self.pair, offer_best_plane=True)
            if self.is_slice
            else None,
            "toggles": [toggle("equal_axes", equal)],
        }
        return panel("contours", title, figure, **(self._details() | shared | details))
