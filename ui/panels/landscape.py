"""Which plane of parameter space to show, how much of it, and its two panels."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.fitting.fit import Fit
from core.landscape.grids import Plane, cost_grid, is_approximate, rough_grid
from core.landscape.window import Window
from core.lazy import cached_property
from core.numerics.arrays import Matrix, Vector
from core.objective.problem import Problem
from core.settings.fields import SOLVER_SETTINGS
from core.solvers.driver import Trace
from ui.compute.experiment import Experiment
from ui.panels import pins
from ui.panels.heights import (
    SCALE_KEY,
    Eye,
    Grid,
    Names,
    contours,
    quarter_turns,
    surface,
    zoom_out,
    zoomed,
)
from ui.panels.parameters import at_default_penalty, axis_name, by_influence, reference_keys, units
from ui.scene.gesture import Gesture
from ui.scene.pieces import action, key, menu, named_action, panel, toggle
from ui.scene.wire import Json, part

_SKETCH_CELLS = 17
_CELLS_OF_A_CURVE = 71, 45  # for few rows and for many; its cost has finer detail than a bowl
_HIGHEST_WALL = 6  # times the median height
_HIGHEST_ON_A_CURVE = 2  # times the target's variance, or four times a flat line's cost
_FURTHEST = 5  # times the window, or the way from the start
_HIGHEST_SHOWN = 3  # times the cost at the start


def heights_over(
    experiment: Experiment, problem: Problem, plane: Plane, window: Window, anchor: Vector
) -> Grid:
    """A grid of the problem's cost or, if that must wait, a sketch that is right at `anchor`."""
    name = "grid", problem.penalty.strength, plane.frame.tobytes(), np.array(window).tobytes()
    scores = problem.rows_read * problem.loss.outputs  # that each cell costs
    if scores and not experiment.fit.curve and experiment.defers(name, "fit"):
        sides = window.grid(_SKETCH_CELLS)
        sketch = partial(rough_grid, problem, plane, *sides, anchor)
        costs = experiment.cached(("sketch", name), "fit", sketch)
    else:
        cells = 31 if scores > 300 else 45 if scores else 71
        sides = window.grid(_CELLS_OF_A_CURVE[scores > 300] if experiment.fit.curve else cells)
        costs = experiment.cached(name, "fit", partial(cost_grid, problem, plane, *sides))
    if not problem.limit:  # one corner could then be so high that it flattens all the rest
        known = costs[np.isfinite(costs)] if np.isfinite(costs).any() else np.zeros(1)
        ceiling = known.min() + _HIGHEST_WALL * (np.median(known) - known.min())
        if experiment.fit.curve:  # where there is no value, it leaves a gap
            ceiling = min(ceiling, known.min() + _HIGHEST_ON_A_CURVE * problem.cost_scale)
            return *sides, np.minimum(costs, ceiling) if known.any() else np.zeros_like(costs)
        costs = np.fmin(costs, ceiling)
    return *sides, costs


def chosen_pair(experiment: Experiment) -> tuple[int, int] | None:
    """The user's pair as parameters of this fit, if both are in it."""
    places = experiment.fit.places.tolist()
    pair = [places.index(place) for place in experiment.settings.pair or () if place in places]
    return (pair[0], pair[1]) if len(pair) == 2 else None


def shown_pair(experiment: Experiment) -> tuple[int, int]:
    if chosen := chosen_pair(experiment):
        return chosen
    problem = experiment.fit.problem
    if problem.size <= 2:
        return 0, 1
    has_three = problem.size == 3 * problem.loss.outputs and problem.design.degree == 1
    if experiment.model.classifies and has_three:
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
    """They are cached as a part, since a thousand parameters make long menus."""
    fit, is_best = experiment.fit, offer_best_plane and experiment.settings.best_plane

    def build() -> Json:
        places = fit.places.tolist()
        shown = [places[j] for j in pair]
        named = list(zip(places, fit.parameter_names, strict=True))
        across, up = (
            [action(name, named_action("choose_axis", side, place, shown)) for place, name in named]
            for side in (0, 1)
        )
        if offer_best_plane:
            across.append(action("plane of the path", {"best_plane": True}))
        if is_best:
            return part([menu("Horizontal axis", across, len(places))])
        return part([menu("Horizontal axis", across, pair[0]), menu("Vertical axis", up, pair[1])])

    name = "menus", pair, offer_best_plane, is_best, fit.places.tobytes()
    return experiment.cached(name, "design", build)


def _within_reach(places: Matrix, window: Window) -> Matrix:
    """A curve's run can go any distance at no cost, and would shrink its valley to a dot. The
    first place is the start, which is held unless it is beyond all reason."""
    middle, size = (window.low + window.high) / 2, window.high - window.low
    with np.errstate(all="ignore"):
        distances = np.abs((places - middle) / size).max(axis=1)
    furthest = _FURTHEST * max(distances[0], 1) if distances[0] < 1e12 else _FURTHEST
    return np.vstack([middle, places[distances <= furthest]])


def _own_name(fit: Fit, parameter: int) -> str:
    return (
        fit.parameter_names[parameter]
        if parameter < fit.problem.size
        else axis_name(fit, parameter)
    )


def _usual_window(experiment: Experiment, plane: Plane, anchor: Vector, start: Vector) -> Window:
    fit = experiment.fit
    if fit.curve:
        name = "window", plane.frame.tobytes()
        return experiment.cached(name, "fit", partial(Window.by_probing, fit.curve, plane, anchor))
    window = Window.around(fit.problem, plane, anchor)
    other = at_default_penalty(experiment).fit
    if other is not fit and other.problem.size == fit.problem.size:
        usual = Window.around(fit.problem, plane, other.reference.theta)
        window = usual if usual.holds(plane.locate(anchor), margin=0.05) else window
    # With a target far from zero, every sensible line lies in one spot of the usual window.
    close = Window.around(fit.problem, plane, anchor, (2 * fit.problem.target_scale) ** 2)
    is_far = (4 * (close.high - close.low) < window.high - window.low).all()
    if is_far and not fit.problem.loss.has_link and close.holds(plane.locate(start), -0.2):
        return close
    return window


@dataclass(frozen=True, eq=False)
class Landscape:
    experiment: Experiment
    plane: Plane
    window: Window
    pair: tuple[int, int]
    names: Names
    anchor: Vector  # what the plane passes through
    turns: int  # of the surface, in quarters
    zooms: bool
    stretch: Vector  # what each axis is multiplied by when it is shown

    @classmethod
    def of(
        cls,
        experiment: Experiment,
        gesture: Gesture,
        *traces: Trace,
        holds_start: bool = True,
        zooms: bool = False,
    ) -> "Landscape":
        """The first of the `traces` sets the plane, and the window holds them all and the pins."""
        fit, trace = experiment.fit, next(iter(traces), None)
        start = fit.starts(experiment.settings)[0] if holds_start else fit.problem.usual_start
        start = fit.problem.centred(start)
        pair = shown_pair(experiment)
        anchor = experiment.reference.theta
        path = fit.problem.centred(_settled(trace)) if trace else start
        if trace and not fit.reference.exists and trace.status != "diverged":
            anchor = gesture.hold("anchor", ["start"], lambda: path[-1])
        plane = Plane.of_pair(anchor, *pair)
        names = axis_name(fit, pair[0]), axis_name(fit, pair[1])
        stretch: Vector = np.ones(2)
        if fit.curve and not experiment.settings.equal_axes:
            stretch = np.abs(plane.axes) @ fit.curve.scales + ~plane.axes.any(axis=1)
            names = _own_name(fit, pair[0]), _own_name(fit, pair[1])
        if trace and experiment.settings.best_plane and fit.problem.size > 2:
            stretch = np.ones(2)
            plane = gesture.hold("plane", ["start"], lambda: Plane.holding(anchor, path))
            names = "main direction of the path", "second direction"

        window = _usual_window(experiment, plane, anchor, start)
        if experiment.settings.equal_axes:
            window = window.for_equal_axes()
        if traces and not experiment.settings.entrants:
            traces += tuple(pins.traces(experiment))
        visited = fit.problem.centred(np.vstack([start, *map(_worth_showing, traces)]))
        with np.errstate(all="ignore"):
            places = plane.locate(visited)
        widened = partial(window.including, _within_reach(places, window) if fit.curve else places)
        window = gesture.hold("window", ["start", *SOLVER_SETTINGS], widened)
        zooms = zooms or bool(traces)
        if zooms and (zoom := experiment.settings.zoom):
            window = Window(*(side / stretch for side in zoomed(window, zoom)))
            window = window.for_equal_axes() if experiment.settings.equal_axes else window
        move = plane.locate(anchor) - plane.locate(start)
        turns = gesture.hold("turns", ["start"], partial(quarter_turns, move, window))
        return cls(experiment, plane, window, pair, names, anchor, turns, zooms, stretch)

    @property
    def place(self) -> Hashable:
        return self.plane.frame.tobytes(), np.array(self.window).tobytes()

    def _figure(self, kind: Hashable, draw: Callable[[], Json]) -> Json:
        name = kind, self.place, len(self.grid[0]), self.names, self.experiment.settings.equal_axes
        return self.experiment.cached(name, "fit", lambda: part(draw()))

    @cached_property
    def grid(self) -> Grid:
        problem = self.experiment.fit.problem
        across, up, costs = heights_over(
            self.experiment, problem, self.plane, self.window, self.anchor
        )
        return across * self.stretch[0], up * self.stretch[1], costs

    @property
    def is_slice(self) -> bool:
        return self.experiment.fit.problem.size > 2

    def _details(self) -> Json:
        # The change of θ that moves it by one along each axis, once it is centred.
        moves = np.linalg.pinv(self.experiment.fit.problem.centred(self.plane.axes)).T
        kind = {"isSlice": self.is_slice, "isZoomed": bool(self.experiment.settings.zoom)}
        stretch = self.stretch[:, None]
        return {"axes": self.plane.axes * stretch, "moves": moves / stretch, **kind}

    def _caption(self, brief: bool = False) -> str:
        fit = self.experiment.fit
        notes = [] if fit.curve and self.names[0] in fit.parameter_names else [units(fit)]
        if self.is_slice and fit.reference.exists:
            whole = (
                f"A slice through the {fit.reference.name}, so its heights are not the run's cost."
            )
            notes.append(f"A slice: 2 of {fit.problem.size:,} directions." if brief else whole)
        elif self.is_slice:
            where = "A slice" if brief else "A slice through the run's end"
            falls = "falls" if fit.reference.is_certain else "may fall"
            notes.append(f"{where}; the cost {falls} further outside it.")
        if (self.grid[2] == np.nanmax(self.grid[2])).sum() > 2 and not fit.problem.limit:
            notes.append("The highest walls are cut off.")
        if np.isnan(self.grid[2]).any():
            notes.append("In the gaps the formula has no value.")
        if len(self.grid[0]) == _SKETCH_CELLS:
            notes.append("A first sketch.")
        elif is_approximate(fit.problem):
            notes.append("The heights are approximate.")
        return " ".join(notes)

    def surface_panel(self, eye: Eye | None = None) -> Json:
        draw = partial(surface, self.grid, self.names, turns=self.turns, eye=eye)
        figure = self._figure(("surface", self.turns, eye), draw)
        words = {"caption": self._caption(), "hint": "" if self.is_slice else "Drag to turn it."}
        return panel(
            "surface", "Cost surface", figure, legend=[SCALE_KEY], **words, **self._details()
        )

    def contour_panel(self, title: str = "Contours", **details: object) -> Json:
        experiment, equal = self.experiment, self.experiment.settings.equal_axes
        figure = self._figure("contours", lambda: contours(self.grid, self.names, equal))
        menus = pair_menus(experiment, self.pair, offer_best_plane=True) if self.is_slice else None
        shared: Json = {
            "hint": "Click to move the start.",
            "caption": self._caption(brief=True),
            "legend": [key("ring", "start", "start"), *reference_keys(experiment.fit.reference)],
            "menus": menus,
            "zooms": self.zooms,
            "toggles": zoom_out(experiment.settings.zoom),
        }
        if equal or not experiment.fit.curve:  # its axes have unlike units
            shared["toggles"].append(toggle("equal_axes", equal))
        return panel("contours", title, figure, **(self._details() | shared | details))
