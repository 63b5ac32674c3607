"""What the stage shows. Each view is a module with a TITLE and a `compose` function."""

from collections.abc import Sequence
from importlib import import_module

from core.diagnosis.verdict import Remedy
from core.fitting.descent import choose_solver
from core.fitting.notes import about_lost_powers
from core.settings.fields import TERM_SETTINGS, VIEW_NAMES
from core.wording import figure
from ui.compute.experiment import Experiment
from ui.panels import cost, pins, sliders, story
from ui.panels import fit as data_view
from ui.panels import text as formulas
from ui.scene.gesture import Gesture
from ui.scene.glossary import (
    ABOUT_A_CURVE,
    ABOUT_A_NETWORK,
    ABOUT_THE_FORMULA,
    GLOSSARY,
    GLOSSARY_OF_NETWORKS,
)
from ui.scene.pieces import Scene, action, banner
from ui.scene.wire import Json, digest
from ui.views import alone, prefetch

_VIEWS = {name: import_module(f"{__name__}.{name}") for name in (*VIEW_NAMES, "race", "map")}
_FOR_ANY_PREDICTOR = ("descent", "race")  # the others need a linear one
_FOR_CURVES_AND_NETWORKS = (*_FOR_ANY_PREDICTOR, "step")
# Changing one of these restarts the playback. Other changes keep the playhead.
_RESTARTS = (
    *("sample", "model", "target", "features", "kept_features", "dropped_features", "positive"),
    *("standardize", "intercept", "solver", "schedule", "random_start", "seed", "entrants"),
    *("surface", "formula", "reach", "many_starts", "loss"),
    *("hidden", "activation", "init", "task", *TERM_SETTINGS),
)


def _stand_in(objection: str) -> Json:
    accept = Remedy("Keep gradient descent", {"solver": "gd"})
    return banner("stopped", "This run is gradient descent", objection.removesuffix("."), accept)


def _summary(experiment: Experiment, has_one_solver: bool) -> str:
    """Names the run for an exported page, which has no controls to show its settings."""
    parts = []
    if has_one_solver:
        solver = choose_solver(experiment.subject, experiment.settings)
        parts = [solver.title, f"α = {figure(solver.rate, 6)}"] if solver.rate else [solver.title]
    if experiment.has_table:
        parts += [f"{k} = {figure(v, 6)}" for k, v in experiment.loss_settings.items()]
        if strength := experiment.fit.problem.penalty.strength:
            parts.append(f"λ = {figure(strength, 6)}")
        parts.append("standardized" if experiment.fit.is_standardized else "unscaled")
    return ", ".join(parts) or "A race"


def _lost_powers(experiment: Experiment) -> Json | None:
    if not (lost := experiment.fit.lost_power):
        return None
    reason = about_lost_powers(experiment.fit, lost.feature)
    lower = Remedy(f"Use degree {lost.power - 1}", {"degree": lost.power - 1})
    return banner("stopped", "Some powers are left out", reason, lower)


def _of_the_table(experiment: Experiment) -> Scene:
    scene = {
        "title": experiment.model.title,
        "formula": formulas.cost(experiment.fit),
        "points": data_view.points(experiment),
        "aside": _lost_powers(experiment) or sliders.convention_note(experiment),
    }
    fit = experiment.fit
    if fit.is_linear or fit.curve or fit.network:
        about = (
            ABOUT_A_NETWORK if fit.network else ABOUT_A_CURVE if fit.curve else ABOUT_THE_FORMULA
        )
        scene |= {"aboutTheFormula": about, "model": data_view.model(experiment)}
    return scene


def _on_offer(experiment: Experiment, views: Sequence[str]) -> Sequence[str]:
    if not experiment.has_table:
        return ["map"]
    if experiment.model.is_curve or experiment.model.is_network:
        is_race = experiment.settings.entrants
        return ["race"] if is_race else [name for name in views if name in _FOR_CURVES_AND_NETWORKS]
    return [name for name in views if experiment.fit.is_linear or name in _FOR_ANY_PREDICTOR]


def compose_scene(experiment: Experiment, gesture: Gesture, views: Sequence[str]) -> Scene:
    """The view that the settings name if it is among `views`, and otherwise the first."""
    objection, experiment, settings = experiment.objection, experiment.runnable, experiment.settings
    views = _on_offer(experiment, views)
    view = settings.view if settings.view in views else views[0]
    is_race = view == "race" or (view == "map" and bool(settings.entrants))
    version = experiment.prepared.source if experiment.has_table else None
    scene: Scene = {
        "tabs": [
            action(_VIEWS[name].TITLE, {"view": name}, pressed=name == view) for name in views
        ],
        "playbackKey": digest(repr([version, *(getattr(settings, name) for name in _RESTARTS)])),
        "presenting": settings.present,
        "glossary": GLOSSARY_OF_NETWORKS if experiment.model.is_network else GLOSSARY,
        "story": story.of_a_race(experiment) if is_race else story.of_a_run(experiment),
        "edits": settings.edits,
        "threshold": round(settings.threshold, 2),
        "aside": None,
        **{name: [] for name in ("runs", "sliders", "topics", "pins")},
    }
    if experiment.has_table:
        scene |= _of_the_table(experiment)
    if objection:
        scene["aside"] = _stand_in(objection)
    scene |= _VIEWS[view].compose(experiment, gesture)
    scene["summary"] = _summary(experiment, bool(scene["runs"]) and not is_race)
    scene |= alone.described(scene, settings.figure)
    if "optimum" not in scene:
        scene["optimum"] = cost.reference(experiment)
    if experiment.has_table and not is_race:
        scene["pins"] = pins.ghosts(experiment, plays=bool(scene["runs"]))
        can_be_pinned = len(scene["runs"]) < 2 and (scene["sliders"] or experiment.model.is_curve)
        scene["pin"] = pins.PIN_ACTION if can_be_pinned else None
        if not (gesture.dragging or experiment.is_unfinished):
            _ = experiment.descent  # Results shows its end, whatever the view
    scene["unfinished"] = experiment.is_unfinished
    return scene | prefetch.offered(experiment, gesture)
