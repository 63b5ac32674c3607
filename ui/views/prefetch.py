"""Scenes at nearby stops of the α and λ sliders, which the browser fetches before it needs them.

They are on show only while a slider is held, so each has a light run: fewer frames, and a verdict
whose remedy has not been tried.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core import progress
from core.fitting.descent import Descent, choose_solver
from core.fitting.rates import can_sweep, rate_stops
from ui.compute.experiment import Experiment
from ui.panels import cost, sliders
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, verdict_banner
from ui.scene.wire import Json, digest

FRAMES = 110
# The others need every step, or no run.
_VIEWS_OF_LIGHT_RUNS = ("descent", "diagnostics", "outliers")
_MOST_WORK = 5e8  # multiplications in a run that takes all its steps: a few tenths of a second
_LIGHT_STEP = 10_000  # multiplications; only such steps are much quicker in a stack
_STACK = 8  # runs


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


def _cheap_sliders(experiment: Experiment) -> list[str]:
    settings, problem = experiment.settings, experiment.subject.problem
    runs = max(len(settings.entrants), 1)
    if settings.many_starts or runs * problem.work * settings.steps > _MOST_WORK:
        return []
    if experiment.is_slow and not experiment.has_network:  # its optimum and surface are slow too
        return []
    cheap = []
    if not settings.entrants and choose_solver(experiment.subject, settings).rate is not None:
        cheap.append("learning_rate")
    if experiment.has_table and experiment.model.penalty != "never":
        cheap.append("strength")
    return cheap


def _neighbours(stops: list[float], value: float | None) -> list[float]:
    """A stack lasts as long as its slowest run, and neighbours take about equally long."""
    if value not in stops:
        return []
    first = stops.index(value) // _STACK * _STACK
    return stops[first : first + _STACK]


def _among_rates(experiment: Experiment) -> LightRun | None:
    fit, settings = experiment.fit, experiment.settings
    rates, unset = rate_stops(fit, settings), experiment.but(learning_rate=None)
    if settings.learning_rate not in rates:
        return None
    rates = rates if can_sweep(fit, settings) else _neighbours(rates, settings.learning_rate)
    stack = partial(light_runs, unset, rates, stacked=True)
    return unset.cached(("light runs", rates[0]), "run", stack)[settings.learning_rate or 0]


def _among_strengths(experiment: Experiment) -> LightRun | None:
    if not experiment.fit.is_linear or experiment.fit.problem.work > _LIGHT_STEP:
        return None
    settings = experiment.settings
    strengths = _neighbours(sliders.strength_stops(experiment)[1:], settings.strength)
    if not strengths:
        return None

    def stack() -> list[Descent] | None:
        fits = [experiment.but(strength=strength).fit for strength in strengths]
        return Descent.at_strengths(fits, settings)

    runs = experiment.but(strength=None).cached(("stack", *strengths), "run", stack)
    return LightRun.of(experiment, runs[strengths.index(settings.strength or 0)]) if runs else None


def lighten(experiment: Experiment, dragging: str | None) -> None:
    """Gives the experiment a light run, where its view can do with one."""
    experiment, settings = experiment.runnable, experiment.settings
    has_one_run = experiment.has_table and not settings.entrants
    if not (has_one_run and settings.view in _VIEWS_OF_LIGHT_RUNS):
        return
    if dragging not in _cheap_sliders(experiment):
        return
    among = _among_rates if dragging == "learning_rate" else _among_strengths
    run = None if experiment.fit.network else among(experiment)
    (run or LightRun.of(experiment, experiment.descent)).supply_to(experiment)


def offered(experiment: Experiment, gesture: Gesture) -> Json:
    """A key for each slider that may be prefetched. Its scenes are valid until the key changes."""

    def key(setting: str) -> str:
        others = experiment.but(**{setting: None}).settings
        held = gesture.held_during.get(setting)
        table = experiment.prepared.identity if experiment.has_table else None
        return digest(repr((table, others, held, gesture.has_webgl)))

    if gesture.dragging or experiment.is_unfinished:
        return {}
    return {"prefetch": {setting: key(setting) for setting in _cheap_sliders(experiment)}}


def depending_on(scene: Scene, added: object) -> Scene:
    """For a page that adds to its scenes: those that were prefetched go when `added` changes."""
    keys = scene.get("prefetch", {})
    return scene | {"prefetch": {name: digest(f"{key} {added!r}") for name, key in keys.items()}}
