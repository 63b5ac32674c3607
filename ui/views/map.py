"""Runs on a function of x, or of x and y: one alone, a race, or many starts."""

from functools import partial

import numpy as np

from core.diagnosis.on_surfaces import SurfaceOutcome, destinations, of_many
from core.fitting.descent import Descent
from core.formulas.latex import latex_pieces
from core.settings.fields import SOLVER_SETTINGS
from core.surfaces.named import NAMED
from core.surfaces.surface import Surface
from ui.compute.experiment import Experiment
from ui.panels import cost, heights
from ui.panels.axes import axis, plot_2d, span_of
from ui.panels.graph import graph_panels
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, key, panel, toggle
from ui.scene.wire import Json, part
from ui.views import many_starts, network
from ui.views.descent import playing
from ui.views.race import racing, starters

TITLE = "Map"
_AXES = ("x", "y")


def _surface(experiment: Experiment) -> Surface:
    assert isinstance(experiment.source, Surface)
    return experiment.source


def shown_runs(experiment: Experiment) -> list[Descent]:
    if experiment.settings.entrants:
        return [racer.descent for racer in starters(experiment)]
    if many_starts.is_on_for_a_curve(experiment):
        return many_starts.on_a_curve(experiment)
    if experiment.has_network and experiment.settings.many_starts:
        return list(network.runs_from_many_seeds(experiment).values())
    if experiment.has_table or not experiment.settings.many_starts:
        return [experiment.descent]
    start = partial(Descent.from_every_start, experiment.subject, experiment.settings)
    return experiment.grow("many starts", "run", start)


def outcomes(experiment: Experiment) -> list[SurfaceOutcome]:
    return [SurfaceOutcome(run, _surface(experiment)) for run in shown_runs(experiment)]


def _from_many_starts(experiment: Experiment) -> Scene:
    ends = outcomes(experiment)
    scene = many_starts.scene_of(experiment, ends, destinations(ends), of_many(ends))
    return scene | {"optimum": {"theta": ends[0].end, "cost": 0, "exists": False}}


def _grid(surface: Surface, zoom: tuple[float, ...] | None) -> heights.Grid:
    window, cells = heights.zoomed(surface.window, zoom), len(surface.heights)
    found = surface.cost(window.mesh(cells))
    if not np.isfinite(found).any():
        return _grid(surface, None)
    is_within = (surface.span[0] < found) & (found < surface.span[1])
    return *window.grid(cells), found.clip(*surface.span) if is_within.any() else found


def _figures(experiment: Experiment, turns: int) -> tuple[Json, Json]:
    """From above, and in 3D."""
    zoom = experiment.settings.zoom
    grid = experiment.cached(("grid", zoom), "table", lambda: _grid(_surface(experiment), zoom))
    above = partial(heights.contours, grid, _AXES)
    solid = partial(heights.surface, grid, _AXES, "f", turns)
    return (
        experiment.cached(("contours", zoom), "table", lambda: part(above())),
        experiment.cached(("surface", zoom, turns), "table", lambda: part(solid())),
    )


def _turns(surface: Surface, runs: list[Descent]) -> int:
    moves = [run.trace.thetas[-1] - run.trace.thetas[0] for run in runs]
    return heights.quarter_turns(np.median(moves, axis=0), surface.window)


def _map_panels(experiment: Experiment, turns: int, above: Json, is_many: bool) -> list[Json]:
    surface, zoom = _surface(experiment), experiment.settings.zoom
    contours, solid = _figures(experiment, turns)
    is_cut = np.nanmax(surface.heights) - np.nanmin(surface.heights) > surface.relief
    words: Json = {"hint": "Drag to turn it.", "caption": "Spikes are cut off." if is_cut else ""}
    stars, axes = surface.bottoms.tolist(), np.eye(2)
    shared = {"axes": axes, "moves": axes, "stars": stars, "hasManyStarts": is_many}
    shared["isZoomed"] = bool(zoom)
    toggles = [*heights.zoom_out(zoom), *above["toggles"]]
    above = above | {"zooms": True, "toggles": toggles}
    return [
        panel("contours", "Map", contours, **above, **shared),
        panel("surface", "Surface", solid, legend=[heights.SCALE_KEY], **words, **shared),
    ]


def _height_panel(surface: Surface, runs: list[Descent]) -> Json:
    reached = np.concatenate([run.trace.costs for run in runs])
    low, top = surface.span[0], max(run.trace.costs[0] for run in runs)
    room = max(top - low, surface.relief / 100)
    span = span_of(np.append(reached.clip(low - room, top + room), low))
    axes = part(plot_2d(axis("step", (0, 1)), axis("f", span)))
    return panel("cost", "Height", axes, across="steps", heights=span, symbol="f")


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    settings, surface = experiment.settings, _surface(experiment)
    is_many = settings.many_starts and not settings.entrants
    above: Json = {"tall": True, "hint": "Click to start anywhere.", "legend": []}
    above["toggles"] = [] if settings.entrants else [toggle("many_starts", is_many)]
    if is_many:
        scene = experiment.cached("from many", "run", partial(_from_many_starts, experiment))
        above["caption"] = many_starts.about_the_colours(scene["runs"])
    else:
        scene = racing(experiment) if settings.entrants else playing(experiment)
        above["legend"].append(key("ring", "start", "start"))
    if len(surface.bottoms):
        above["legend"].append(key("star", "optimum", "lowest"))

    runs = shown_runs(experiment)
    if len(surface.variables) == 1:
        most = many_starts.FRAMES if is_many else None
        paths = [run.trace.thetas[cost.frames(run, most)] for run in runs]
        panels = graph_panels(experiment, surface, paths, above | {"hasManyStarts": is_many})
    else:
        turns = gesture.hold("turns", ["start", *SOLVER_SETTINGS], partial(_turns, surface, runs))
        panels = _map_panels(experiment, turns, above, is_many)
    named = NAMED.get(settings.surface or "")
    return scene | {
        "title": named.title if named else "Your formula",
        "formula": [f"f({', '.join(surface.variables)}) = {{}}", *latex_pieces(surface.tree)],
        "panels": [*panels, _height_panel(surface, runs)],
    }
