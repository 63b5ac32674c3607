"""Scenes computed ahead, at some stops of α and λ, so that a page needs no server."""

from collections.abc import Sequence
from dataclasses import replace

from core import progress
from core.diagnosis.verdict import Diagnosis
from core.fitting.descent import Descent, choose_solver
from core.settings import Settings
from core.terrain.terrain import Terrain
from ui.compute.experiment import Experiment
from ui.panels import cost, wire
from ui.panels.scene import Composer, Gesture, Scene, verdict_banner
from ui.panels.wire import Json

_RATES, _RATES_IN_A_GRID, _RATES_WORKED_OUT = 32, 16, 10
_STRENGTHS, _STRENGTHS_IN_A_GRID = 30, 10
_FEWEST_STOPS = 5
_MOST_WORK = 6e9  # multiplications, if every run used its whole budget
_MOST_NUMBERS = 400_000  # in all the iterates
_FRAMES = 110
_NEED_A_SERVER = ("toggles", "menus", "tools", "movesPoints")


def _some(stops: Sequence[float], count: int, own: Sequence[float]) -> list[float]:
    if count < _FEWEST_STOPS:
        return []
    return sorted({stops[round(i * (len(stops) - 1) / (count - 1))] for i in range(count)} | {*own})


def _without_a_server(scene: Scene, stops: dict[str, list[float]]) -> Scene:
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
    absent: Json = dict.fromkeys(("pin", "sweep", "rehearsal")) | {"tabs": [], "topics": []}
    veil = {"veil": _without_a_server(scene["veil"], stops)} if "veil" in scene else {}
    return scene | absent | banners | veil | {"sliders": sliders, "panels": panels}


def _thinned(descent: Descent) -> Descent:
    trace, kept = descent.trace, cost.frames(descent, _FRAMES)
    columns: Json = {
        name: getattr(trace, name)[kept] for name in ("steps", "thetas", "costs", "passes")
    }
    return replace(descent, trace=replace(trace, **columns))


def _at_rates(experiment: Experiment, rates: list[float], is_worked: bool) -> list[Experiment]:
    """Each already has its run. Only runs made one at a time record what This step needs."""
    fit, settings = experiment.fit, experiment.settings
    if settings.surface:
        return [experiment.but(learning_rate=rate) for rate in rates]
    if is_worked or hasattr(choose_solver(fit, settings), "batch_size"):
        runs = [Descent.of(fit, replace(settings, learning_rate=rate)) for rate in rates]
    else:
        runs = progress.finish(Descent.at_rates(fit, settings, rates))
    judge, ready = Diagnosis(fit, settings), []
    for rate, run in zip(rates, runs, strict=True):
        ready.append(own := experiment.but(learning_rate=rate))
        own.supply("descent", "run", _thinned(run))
        own.supply("verdict", "run", verdict_banner(judge.at_a_glance(run), judge.foresee(run)))
    return ready


def _place(scene: Scene) -> Json:
    return {slider["setting"]: slider["value"] for slider in scene["sliders"]}


def differ_only_in_sliders(a: Settings, b: Settings) -> bool:
    return replace(a, learning_rate=b.learning_rate, strength=b.strength) == b


def record(experiments: Sequence[Experiment], compose: Composer, varies_strength: bool) -> Json:
    """For experiments that differ only in α and λ. Each is kept as it is, among the stops."""
    own = [compose(experiment, Gesture()) for experiment in experiments]
    first, places = experiments[0].runnable, list(map(_place, own))
    offered = {slider["setting"]: slider["stops"] for slider in own[0]["sliders"]}
    problem, is_worked = (
        first.fit.problem,
        first.settings.view == "step" or first.settings.many_starts,
    )
    work = Terrain.work if first.settings.surface else problem.work
    affordable = int(
        min(
            _MOST_WORK / (work * first.settings.steps),
            _MOST_NUMBERS / (_FRAMES * problem.size),
        )
    )
    has_rate, has_strength = "learning_rate" in offered, varies_strength and "strength" in offered
    counts = {
        "strength": has_strength * (_STRENGTHS_IN_A_GRID if has_rate else _STRENGTHS),
        "learning_rate": _RATES_WORKED_OUT
        if is_worked
        else _RATES_IN_A_GRID
        if has_strength
        else _RATES,
    }
    stops = {
        name: _some(offered[name], min(count, affordable), [place[name] for place in places])
        for name, count in counts.items()
        if name in offered
    }
    scenes = []
    strengths: Sequence[float | None] = stops.get("strength", ())
    for strength in strengths or [None]:
        # Thinned runs must not reach the cache that the app itself reads.
        row = first.apart() if strength is None else first.apart().but(strength=strength)
        rates = stops.get("learning_rate")
        for experiment in (
            _at_rates(row, rates, is_worked) if rates else [row] * (strength is not None)
        ):
            progress.update("Computing runs ahead", 0)
            scenes.append(compose(experiment, Gesture()))
    live = [name for name in stops if stops[name]]
    takes = [
        {
            "at": {name: _place(scene)[name] for name in live},
            "scene": _without_a_server(scene, stops),
        }
        for scene in [*own, *scenes]
    ]
    for take in takes[len(own) :]:
        take["scene"] |= {"veil": None, "waits": False}
    return {"takes": wire.without_known(takes, set())}
