"""What the stage shows. A module a view, with its TITLE and a `compose` for the rest."""

from collections.abc import Sequence
from importlib import import_module

from core.diagnosis.remedies import Remedy
from core.fitting.descent import choose_solver, rate_of
from core.settings.fields import TERM_SETTINGS, VIEW_NAMES
from core.wording import figure
from ui.compute.experiment import Experiment
from ui.panels import cost, pins, sliders
from ui.panels import fit as data_view
from ui.panels import text as formulas
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, action, banner
from ui.scene.wire import Json, digest
from ui.views import prefetch, surfaces

_VIEWS = {name: import_module(f"{__name__}.{name}") for name in (*VIEW_NAMES, "race")}
# Changing one of these restarts the playback. Other changes keep the playhead.
_RESTARTS = (
    *("sample", "model", "target", "features", "kept_features", "dropped_features", "positive"),
    *("standardize", "intercept", "solver", "schedule", "random_start", "seed", "entrants"),
    *TERM_SETTINGS,
)


def _stand_in(objection: str) -> Json:
    accept = Remedy("Keep gradient descent", {"solver": "gd"})
    return banner("stopped", "This run is gradient descent", objection.removesuffix("."), accept)


def _summary(experiment: Experiment, view: str) -> str:
    """Which run this is, for an export, which has no controls to say so."""
    settings, strength = experiment.settings, experiment.fit.problem.penalty.strength
    parts = []
    if view != "race":
        solver = choose_solver(experiment.fit, settings)
        parts = [solver.title, *([f"α = {figure(rate, 6)}"] if (rate := rate_of(solver)) else [])]
    parts += [f"{k} = {figure(v, 6)}" for k, v in experiment.loss_settings.items()]
    parts += [f"λ = {figure(strength, 6)}"] * bool(strength)
    return ", ".join([*parts, "standardized" if settings.standardize else "unscaled"])


def compose_scene(experiment: Experiment, gesture: Gesture, views: Sequence[str]) -> Scene:
    """The view that the settings name if it is among `views`, and otherwise the first."""
    if experiment.settings.surface:
        return surfaces.compose(experiment)
    objection, experiment, settings = experiment.objection, experiment.runnable, experiment.settings
    view = settings.view if settings.view in views else views[0]
    scene: Scene = {
        "title": experiment.model.title,
        "formula": formulas.cost(experiment.fit),
        "tabs": [
            action(_VIEWS[name].TITLE, {"view": name}, pressed=name == view) for name in views
        ],
        "playbackKey": digest(
            repr([getattr(settings, name) for name in _RESTARTS] + [experiment.prepared.source])
        ),
        "presenting": settings.present,
        "model": experiment.cached("model", "fit", lambda: data_view.model(experiment)),
        "points": data_view.points(experiment),
        "edits": settings.edits,
        "threshold": round(settings.threshold, 2),
        "aside": _stand_in(objection) if objection else sliders.convention_note(experiment),
        "summary": _summary(experiment, view),
        "runs": [],
        "sliders": [],
        "topics": [],
        "pins": [],
    }
    own: Scene = _VIEWS[view].compose(experiment, gesture)
    if view != "race":
        scene["optimum"] = cost.outcome(experiment)
        scene["pins"] = pins.ghosts(experiment, plays=bool(own.get("runs")))
        scene["pin"] = pins.PIN_ACTION if own.get("sliders") else None
    if view != "race" and not (gesture.dragging or experiment.is_unfinished):
        _ = experiment.descent  # Results shows its end, whatever the view
    scene |= own | {"unfinished": experiment.is_unfinished}
    return scene | prefetch.offered(experiment, gesture, view)
