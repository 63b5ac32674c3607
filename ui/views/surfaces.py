"""The same solvers on a function of x and y: alone, in a race, or from many starts."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from core.fitting.descent import rate_of
from core.fitting.rates import round_stops
from core.formulas.expression import latex_pieces
from core.surfaces import verdicts
from core.surfaces.surface import NAMED, Surface
from core.surfaces.trips import Trip, destinations, solver_on, trips
from core.wording import figure
from ui.compute.experiment import Experiment
from ui.panels import cost, heights, sliders
from ui.panels.axes import axis, flat, span_of
from ui.scene.pieces import Scene, banner, key, panel, toggle, verdict_banner
from ui.scene.wire import Json, digest, part

_COLORS = 6
_FRAMES_OF_MANY = 120
_MODEL = {"terms": [], "center": [], "scale": [], "intercept": False, "outputs": 1, "classes": []}
_NO_TABLE: Scene = {
    "model": part(_MODEL | {"places": [0, 1], "coefficients": 2, "rows": 0}),
    "points": part({name: [] for name in ("x", "y", "rows", "held", "repeats")}),
    **{name: [] for name in ("tabs", "topics", "pins", "edits")},
    **dict.fromkeys(("aside", "sweep", "rehearsal")),
    "threshold": 0.5,
}


class Shown(NamedTuple):
    trip: Trip
    label: str | None
    color: str | None


def _map_name(experiment: Experiment) -> tuple[object, ...]:
    settings = experiment.settings
    return settings.surface, settings.formula, settings.reach


def surface_of(experiment: Experiment) -> Surface:
    return experiment.cached(
        _map_name(experiment), "table", lambda: Surface.of(experiment.settings)
    )


def _trips(experiment: Experiment) -> list[Trip]:
    return experiment.grow(
        "trips", "run", partial(trips, surface_of(experiment), experiment.settings)
    )


def shown_trips(experiment: Experiment) -> list[Shown]:
    settings = experiment.settings
    if settings.entrants:
        alone = replace(settings, many_starts=False)
        raced = [
            _trips(replace(experiment, settings=alone.of_entrant(each)))[0]
            for each in settings.entrants
        ]
        return [Shown(trip, trip.solver.title, f"series{i}") for i, trip in enumerate(raced)]
    made = _trips(experiment)
    if not settings.many_starts:
        return [Shown(made[0], None, None)]
    colors = {
        trip: f"series{i}" for i, group in enumerate(destinations(made)[:_COLORS]) for trip in group
    }
    return [Shown(trip, None, colors.get(trip, "muted")) for trip in made]


def _run(shown: Shown, budget: int, most: int) -> Json:
    trace = shown.trip.trace
    kept = cost.some_frames(len(trace.steps), most)
    played: Json = {name: getattr(trace, name)[kept] for name in ("steps", "thetas", "costs")}
    played |= {"budget": budget} if trace.status == "running" else {}
    return {"trace": part(played), "label": shown.label, "color": shown.color}


def _banner(experiment: Experiment, shown: list[Shown]) -> Json:
    all_trips = [each.trip for each in shown]
    if not shown[0].color:
        return verdict_banner(*verdicts.verdicts(all_trips[0], experiment.settings))
    if any(trip.fate == "running" for trip in all_trips):
        return banner("running", "Still running", "some have yet to end")
    if experiment.settings.entrants:
        ends = (f"{trip.solver.title}, {verdicts.WORDS[trip.fate].brief}" for trip in all_trips)
        return banner("note", "Where they end", "; ".join(ends))
    return banner("note", f"{len(shown)} starts", verdicts.of_many(all_trips))


def _rate_slider(experiment: Experiment, surface: Surface) -> list[Json]:
    settings = experiment.settings
    if settings.entrants or (rate := rate_of(solver_on(surface, settings))) is None:
        return []
    tuned = rate_of(solver_on(surface, replace(settings, learning_rate=None))) or rate
    stops = round_stops(tuned / 100, tuned * 30, 80, tuned)
    return [sliders.plain("learning_rate", "α", stops, rate)]


def _figures(surface: Surface) -> tuple[Json, Json]:
    grid = *surface.window.grid(len(surface.heights)), surface.heights.clip(*surface.span)
    return part(heights.contours(*grid, ("x", "y"), False)), part(
        heights.surface(*grid, ("x", "y"), "f")
    )


def _colours(shown: list[Shown]) -> str:
    colours = {each.color for each in shown}
    if "muted" not in colours:
        return "Paths of one colour end in one place."
    return "Paths of one colour, other than grey, end in one place." if len(colours) > 1 else ""


def _panels(experiment: Experiment, surface: Surface, shown: list[Shown]) -> list[Json]:
    settings = experiment.settings
    contours, solid = experiment.cached(
        ("figures", _map_name(experiment)), "table", partial(_figures, surface)
    )
    lowest = surface.bottoms
    is_many = settings.many_starts and not settings.entrants
    shared = {
        "axes": np.eye(2),
        "moves": np.eye(2),
        "stars": lowest.tolist(),
        "hasManyStarts": is_many,
    }
    legend = [key("ring", "start", "start")] * (not is_many) + [
        key("star", "optimum", "lowest")
    ] * bool(len(lowest))
    is_cut = bool(np.nanmax(surface.heights) - np.nanmin(surface.heights) > surface.relief)
    reached = np.concatenate([each.trip.trace.costs for each in shown])
    top = max(each.trip.trace.costs[0] for each in shown)
    room = max(top - surface.span[0], surface.relief / 100)
    span = span_of(np.append(reached.clip(surface.span[0] - room, top + room), surface.span[0]))
    return [
        panel(
            "contours",
            "Map",
            contours,
            tall=True,
            legend=legend,
            toggles=[toggle("many_starts", is_many)] * (not settings.entrants),
            hint="Click to start anywhere.",
            caption=_colours(shown) if is_many else "",
            **shared,
        ),
        panel(
            "surface",
            "Surface",
            solid,
            hint="Drag to turn it.",
            caption="Spikes are cut off." * is_cut,
            **shared,
        ),
        panel(
            "cost",
            "Height",
            part(flat(axis("step", (0, 1)), axis("f", span))),
            across="steps",
            heights=span,
            symbol="f",
        ),
    ]


def compose(experiment: Experiment) -> Scene:
    settings, surface = experiment.settings, surface_of(experiment)
    shown = shown_trips(experiment)
    first, named = shown[0].trip, NAMED.get(settings.surface or "")
    rate = None if settings.entrants else rate_of(first.solver)
    most = _FRAMES_OF_MANY if settings.many_starts else 1000
    playback = (
        *_map_name(experiment),
        settings.solver,
        settings.entrants,
        settings.many_starts,
        settings.seed,
    )
    scene: Scene = {
        "title": named.title if named else "Your surface",
        "formula": ["f(x, y) = {}", *latex_pieces(surface.tree)],
        "playbackKey": digest(repr(playback)),
        "presenting": settings.present,
        "summary": "A race"
        if settings.entrants
        else first.solver.title + f", α = {figure(rate or 0, 6)}" * bool(rate),
        "optimum": {"theta": first.end, "cost": surface.least, "exists": False},
        "runs": [_run(each, settings.steps, most) for each in shown],
        "banner": _banner(experiment, shown),
        "sliders": _rate_slider(experiment, surface),
        "panels": _panels(experiment, surface, shown),
        "unfinished": experiment.is_unfinished,
    }
    return _NO_TABLE | scene
