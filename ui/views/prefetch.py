"""Scenes at nearby stops of the α and λ sliders, which the browser fetches before it needs them.

They are on show only while a slider is held, so each has a light run: fewer frames, and a verdict
whose remedy has not been tried.
"""

from dataclasses import dataclass, replace

import numpy as np

from core import progress
from core.fitting.descent import Descent, choose_solver
from core.fitting.rates import can_sweep, rate_stops
from core.solvers import ENTRANTS
from ui.compute.experiment import Experiment
from ui.panels import cost
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, verdict_banner
from ui.scene.wire import Json, digest

FRAMES = 110
_VIEWS_OF_LIGHT_RUNS = ("descent", "diagnostics")  # the others need every step, or no run


@dataclass(frozen=True)
class LightRun:
    descent: Descent
    banner: Json

    @classmethod
    def of(cls, experiment: Experiment, descent: Descent) -> "LightRun":
        trace, kept = descent.trace, cost.frames(descent, FRAMES)
        if held := cost.held_out_costs(experiment, descent, cost.frames(descent)):
            kept = np.union1d(kept, np.searchsorted(trace.steps, held.steps[held.best]))
        columns: Json = {
            name: getattr(trace, name)[kept] for name in ("steps", "thetas", "costs", "passes")
        }
        banner = verdict_banner(*cost.judged(experiment, descent, None))
        return cls(replace(descent, trace=replace(trace, **columns)), banner)

    def supply_to(self, experiment: Experiment) -> None:
        experiment.supply("descent", "run", self.descent)
        experiment.supply(("verdict", experiment.settings.solver_is_guessed), "run", self.banner)


def light_runs(experiment: Experiment, rates: list[float], stacked: bool) -> dict[float, LightRun]:
    """A stack of rates takes little longer than its slowest run, but records no step's details."""
    fit, settings = experiment.fit, experiment.settings
    if stacked:
        descents = progress.finish(Descent.at_rates(fit, settings, rates))
    else:
        descents = [Descent.of(fit, replace(settings, learning_rate=rate)) for rate in rates]
    return {rate: LightRun.of(experiment, run) for rate, run in zip(rates, descents, strict=True)}


def _cheap_sliders(experiment: Experiment, view: str) -> list[str]:
    settings, cheap = experiment.settings, list[str]()
    if settings.entrants or not (experiment.has_table and can_sweep(experiment.fit, settings)):
        return cheap
    if view in _VIEWS_OF_LIGHT_RUNS and choose_solver(experiment.fit, settings).rate is not None:
        cheap.append("learning_rate")
    if experiment.model.penalty != "never" and not ENTRANTS[settings.solver].is_noisy:
        cheap.append("strength")
    return cheap


def lighten(experiment: Experiment, dragging: str | None) -> None:
    """Gives the experiment a light run, where its view can do with one."""
    experiment, view = experiment.runnable, experiment.settings.view
    if view not in _VIEWS_OF_LIGHT_RUNS or dragging not in _cheap_sliders(experiment, view):
        return
    fit, settings = experiment.fit, experiment.settings
    if dragging == "strength":
        LightRun.of(experiment, experiment.descent).supply_to(experiment)
        return
    unset = experiment.but(learning_rate=None)
    runs = unset.cached(
        "light runs", "run", lambda: light_runs(unset, rate_stops(fit, settings), stacked=True)
    )
    if settings.learning_rate in runs:
        runs[settings.learning_rate].supply_to(experiment)


def offered(experiment: Experiment, gesture: Gesture, view: str) -> Json:
    """A key for each slider that may be prefetched. Its scenes are valid until the key changes."""

    def key(setting: str) -> str:
        others = experiment.but(**{setting: None}).settings
        held = gesture.held_during.get(setting)
        return digest(repr((experiment.prepared.identity, others, held, gesture.has_webgl)))

    if gesture.dragging or experiment.is_unfinished:
        return {}
    return {"prefetch": {setting: key(setting) for setting in _cheap_sliders(experiment, view)}}


def depending_on(scene: Scene, added: object) -> Scene:
    """For a page that adds to its scenes: those that were prefetched go when `added` changes."""
    keys = scene.get("prefetch", {})
    return scene | {"prefetch": {name: digest(f"{key} {added!r}") for name, key in keys.items()}}
