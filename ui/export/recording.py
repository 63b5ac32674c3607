"""Scenes computed ahead, at some stops of α and λ, so that a page needs no server."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from core import progress
from core.fitting.descent import choose_solver
from core.settings import Settings
from ui.compute.experiment import Experiment
from ui.scene import wire
from ui.scene.gesture import Gesture
from ui.scene.pieces import Composer, Scene
from ui.scene.wire import Json
from ui.views import prefetch

Stops = dict[str, list[float]]  # by the slider's setting

_RATES, _RATES_IN_A_GRID, _RATES_IF_LARGE = 32, 16, 10
_STRENGTHS, _STRENGTHS_IN_A_GRID = 30, 10
_FEWEST_STOPS = 5
_MOST_WORK = 6e9  # multiplications, if every run used its whole budget
_MOST_NUMBERS = 400_000  # in all the iterates
_NEED_A_SERVER = ("toggles", "menus", "tools", "movesPoints")


def _spread(stops: Sequence[float], count: int, own: Sequence[float]) -> list[float]:
    if count < _FEWEST_STOPS:
        return []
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
    absent: Json = dict.fromkeys(("pin", "prefetch", "tabs", "topics"))
    concealed = (
        {"concealed": _without_a_server(scene["concealed"], stops)} if "concealed" in scene else {}
    )
    return scene | absent | banners | concealed | {"sliders": sliders, "panels": panels}


def _is_large(settings: Settings) -> bool:
    """Whether a scene holds the workings of every step, or many runs."""
    return settings.view == "step" or settings.many_starts


def _at_rates(experiment: Experiment, rates: list[float]) -> list[Experiment]:
    """Each is supplied with its run. This step and batches need details that a stack lacks."""
    ready, settings = [experiment.but(learning_rate=rate) for rate in rates], experiment.settings
    if experiment.has_table:
        has_batches = choose_solver(experiment.fit, settings).batch_size > 0
        runs = prefetch.light_runs(experiment, rates, not (has_batches or _is_large(settings)))
        for own, run in zip(ready, runs.values(), strict=True):
            run.supply_to(own)
    return ready


def _slider_values(scene: Scene) -> Json:
    return {slider["setting"]: slider["value"] for slider in scene["sliders"]}


def differ_only_in_sliders(a: Settings, b: Settings) -> bool:
    return replace(a, learning_rate=b.learning_rate, strength=b.strength) == b


def _stops(experiment: Experiment, own: Sequence[Scene], varies_strength: bool) -> Stops:
    """As many as can be afforded, and among them the slider values of the scenes `own`."""
    settings, problem = experiment.settings, experiment.subject.problem
    work, numbers = problem.work * settings.steps, prefetch.FRAMES * problem.size
    affordable = min(_MOST_WORK / work, _MOST_NUMBERS / numbers)
    offered = {slider["setting"]: slider["stops"] for slider in own[0]["sliders"]}
    counts = {"strength": _STRENGTHS if varies_strength else 0, "learning_rate": _RATES}
    if varies_strength and counts.keys() <= offered.keys():
        counts = {"strength": _STRENGTHS_IN_A_GRID, "learning_rate": _RATES_IN_A_GRID}
    if _is_large(settings):
        counts["learning_rate"] = _RATES_IF_LARGE
    return {
        name: _spread(
            offered[name], min(count, int(affordable)), [_slider_values(s)[name] for s in own]
        )
        for name, count in counts.items()
        if name in offered
    }


def _at_stops(experiment: Experiment, stops: Stops) -> Iterator[Experiment]:
    changes = [{"strength": strength} for strength in stops.get("strength", ())]
    rates = stops.get("learning_rate")
    if rates and not changes:
        changes = [{}]
    for change in changes:
        # Light runs must not be mixed with what the app's cache holds of the full ones.
        row = experiment.apart().but(**change)
        for stop in _at_rates(row, rates) if rates else [row]:
            progress.update("Computing runs ahead", 0)
            yield stop


def record(experiments: Sequence[Experiment], compose: Composer, varies_strength: bool) -> Json:
    """For experiments that differ only in α and λ. Each is kept as it is, among the stops."""
    own = [compose(experiment, Gesture()) for experiment in experiments]
    first = experiments[0].runnable
    stops = _stops(first, own, varies_strength)
    scenes = [compose(experiment, Gesture()) for experiment in _at_stops(first, stops)]
    live = [name for name in stops if stops[name]]
    takes = [
        {
            "at": {name: _slider_values(scene)[name] for name in live},
            "scene": _without_a_server(scene, stops),
        }
        for scene in [*own, *scenes]
    ]
    for take in takes[len(own) :]:
        take["scene"] |= {"concealed": None, "waits": False}
    return {"takes": wire.without_known(takes, set())}
