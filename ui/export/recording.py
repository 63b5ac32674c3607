"""Scenes computed ahead, at some stops of one or two sliders, so that a page needs no server."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from core import progress
from core.fitting.descent import choose_solver
from core.settings import DECLARED, FIELDS, Settings
from core.settings.fields import SOLVER_SETTINGS
from ui.compute.experiment import Experiment, Prepared
from ui.compute.scheduler import Scheduler
from ui.scene import wire
from ui.scene.gesture import Gesture
from ui.scene.pieces import Composer, Scene
from ui.scene.wire import Json
from ui.views import prefetch

Stops = dict[str, list[float]]  # by the slider's setting

# Two sliders at most are live, since each scene is at a pair of their stops. The first come first.
SLIDERS = ("learning_rate", "degree", "strength", "l1_ratio", "delta", *SOLVER_SETTINGS)
_STOPS_ALONE, _STOPS_IN_A_GRID, _STOPS_IF_LARGE = 32, (16, 10), 10
_GRID_ALLOWANCE = 4  # a grid may take this many times the work of a single slider
_FEWEST_STOPS = 5
_MOST_WORK = 6e9  # multiplications, if every run used its whole budget
_REFITS_OF_A_ROW = 100_000  # multiplications, in the many fits that Overfitting makes
_MOST_NUMBERS = 400_000  # in all the iterates
_NEED_A_SERVER = ("toggles", "menus", "tools", "movesPoints", "zooms", "unitButtons")


def _spread(stops: Sequence[float], count: int, own: Sequence[float]) -> list[float]:
    return sorted({stops[round(i * (len(stops) - 1) / (count - 1))] for i in range(count)} | {*own})


def _without_a_server(scene: Scene, stops: Stops) -> Scene:
    """The threshold is drawn by the browser alone, so it needs no stops of its own."""
    sliders = [
        slider
        | {"stops": stops.get(slider["setting"], slider["stops"]), "snaps": True, "units": None}
        for slider in scene["sliders"]
        if stops.get(slider["setting"]) or slider["setting"] == "threshold"
    ]
    panels = [
        {name: value for name, value in panel.items() if name not in _NEED_A_SERVER}
        | {"hint": panel.get("hint") if panel["solid"] or panel.get("probes") else None}
        for panel in scene["panels"]
    ]
    banners = {name: scene[name] and scene[name] | {"actions": []} for name in ("banner", "aside")}
    absent: Json = dict.fromkeys(("pin", "prefetch", "tabs", "topics", "hint"))
    concealed = (
        {"concealed": _without_a_server(scene["concealed"], stops)} if "concealed" in scene else {}
    )
    return scene | absent | banners | concealed | {"sliders": sliders, "panels": panels}


def _is_large(settings: Settings) -> bool:
    """Whether a scene holds the workings of every step, or many runs."""
    return settings.view == "step" or settings.many_starts


def _is_slow(experiment: Experiment) -> bool:
    """Whether each scene takes dozens of fits, other than the quick ones of least squares."""
    settings, is_iterative = experiment.settings, experiment.subject.problem.rows_read > 0
    is_refitted = settings.topic in ("rows", "resamples")
    return settings.view == "overfitting" and (is_iterative or is_refitted)


def _at_rates(experiment: Experiment, rates: list[float]) -> list[Experiment]:
    """Each is supplied with its run. This step, batches and networks need what a stack lacks."""
    ready, settings = [experiment.but(learning_rate=rate) for rate in rates], experiment.settings
    if experiment.has_table:
        is_alone = experiment.fit.network or choose_solver(experiment.fit, settings).batch_size
        runs = prefetch.light_runs(experiment, rates, not (is_alone or _is_large(settings)))
        for own, run in zip(ready, runs.values(), strict=True):
            run.supply_to(own)
    return ready


def _slider_values(scene: Scene) -> Json:
    return {slider["setting"]: slider["value"] for slider in scene["sliders"]}


def differ_only_in_sliders(a: Settings, b: Settings) -> bool:
    return replace(a, learning_rate=b.learning_rate, strength=b.strength) == b


def _counts(experiment: Experiment, sliders: int) -> Sequence[int]:
    """How many stops can be afforded for each slider. The later ones may get none."""
    settings, problem = experiment.settings, experiment.subject.problem
    work, numbers = problem.work * settings.steps, prefetch.FRAMES * problem.size
    if settings.view == "overfitting":
        work += problem.rows * _REFITS_OF_A_ROW
    affordable = min(_MOST_WORK / work, _MOST_NUMBERS / numbers)
    if sliders > 1 and not (_is_large(settings) or _is_slow(experiment)):
        share = min(_GRID_ALLOWANCE * affordable / math.prod(_STOPS_IN_A_GRID), 1) ** 0.5
        if min(grid := [int(share * count) for count in _STOPS_IN_A_GRID]) >= _FEWEST_STOPS:
            return grid
    alone = min(_STOPS_IF_LARGE if _is_large(settings) else _STOPS_ALONE, int(affordable))
    return [alone] if alone >= _FEWEST_STOPS else []


def _stops(experiment: Experiment, own: Sequence[Scene], wanted: Sequence[str]) -> Stops:
    """They include the slider values of the scenes `own`."""
    offered = {slider["setting"]: slider["stops"] for slider in own[0]["sliders"]}
    names = [name for name in dict.fromkeys(wanted) if name in offered]
    return {
        name: _spread(offered[name], count, [_slider_values(scene)[name] for scene in own])
        for name, count in zip(names, _counts(experiment, len(names)), strict=False)
    }


def _moved(experiment: Experiment, changes: Json) -> Experiment:
    """Another degree needs a design of its own, and outdates the start and the pins."""
    if changes.get("degree", experiment.settings.degree) == experiment.settings.degree:
        return experiment.but(**changes)
    outdated: Json = {name: FIELDS[name].default for name in (*DECLARED["degree"].outdates, "pins")}
    old, settings = experiment.prepared, replace(experiment.settings, **outdated, **changes)
    table = old.table() if old.table else None
    prepared = Prepared.of_rows(old.unedited, old.split.whole, settings, old.source, table)
    return replace(experiment, source=prepared, settings=settings)


def _at_stops(experiment: Experiment, stops: Stops) -> Iterator[Experiment]:
    others = {name: values for name, values in stops.items() if name != "learning_rate"}
    rates = stops.get("learning_rate")
    for values in product(*others.values()) if stops else ():
        # Light runs must not be mixed with what the app's cache holds of the full ones.
        row = experiment.apart() if rates else replace(experiment, scheduler=Scheduler())
        row = _moved(row, dict(zip(others, values, strict=True)))
        for stop in _at_rates(row, rates) if rates else [row]:
            progress.update("Computing runs ahead", 0)
            yield stop


def record(experiments: Sequence[Experiment], compose: Composer, wanted: Sequence[str]) -> Json:
    """For experiments that differ only in the sliders that are `wanted` live. Each is kept as it
    is, among the stops."""
    own = [compose(experiment, Gesture()) for experiment in experiments]
    first = experiments[0].runnable
    stops = _stops(first, own, wanted)
    scenes = [compose(experiment, Gesture()) for experiment in _at_stops(first, stops)]
    takes = [
        {
            "at": {name: _slider_values(scene)[name] for name in stops},
            "scene": _without_a_server(scene, stops),
        }
        for scene in [*own, *scenes]
    ]
    for take in takes[len(own) :]:
        take["scene"] |= {"concealed": None, "waits": False}
    return {"takes": wire.without_known(takes, set())}
