"""What the stage shows. A module a view; each gives its panels, sliders and banner."""

from collections.abc import Sequence

from core.descent import choose_solver, rate_of
from core.trials import Remedy
from core.wording import figure
from ui.lab import Lab
from ui.scenes import (
    convexity,
    data_view,
    descent,
    diagnostics,
    formulas,
    overfitting,
    penalty,
    probability,
    race,
    sliders,
    step,
)
from ui.scenes.scene import Composer, Gesture, Scene, action, banner
from ui.stage.wire import Json, digest

VIEWS: dict[str, tuple[str, Composer]] = {
    "descent": ("Descent", descent.compose),
    "step": ("This step", step.compose),
    "diagnostics": ("Diagnostics", diagnostics.compose),
    "probability": ("Probability", probability.compose),
    "penalty": ("Penalty", penalty.compose),
    "overfitting": ("Overfitting", overfitting.compose),
    "convexity": ("Why log-loss", convexity.compose),
    "race": ("Race", race.compose),
}
# Changing one of these is a new story, played from the start. Other changes keep the playhead.
_RESTARTS = (
    *("sample", "model", "target", "features", "positive", "standardize", "intercept"),
    *("solver", "schedule", "random_start", "seed", "entrants"),
)


def _stand_in(objection: str) -> Json:
    accept = Remedy("Keep gradient descent", {"solver": "gd"})
    return banner("stopped", "This run is gradient descent", objection.removesuffix("."), accept)


def _summary(lab: Lab, view: str) -> str:
    """Which run this is, for an export, which has no controls to say so."""
    settings, strength = lab.settings, lab.fit.problem.penalty.strength
    parts = []
    if view != "race":
        solver = choose_solver(lab.fit, settings)
        parts = [solver.title, *([f"α = {figure(rate, 6)}"] if (rate := rate_of(solver)) else [])]
    parts += [f"λ = {figure(strength, 6)}"] * bool(strength)
    return ", ".join([*parts, "standardized" if settings.standardize else "unscaled"])


def compose(lab: Lab, gesture: Gesture, views: Sequence[str]) -> Scene:
    """The view that the settings name if it is among `views`, and otherwise the first."""
    objection, lab, settings = lab.objection, lab.runnable, lab.settings
    view = settings.view if settings.view in views else views[0]
    optimum = lab.fit.optimum
    if gesture.dragging is None:
        gesture.memory.clear()
    scene: Scene = {
        "title": lab.model.title,
        "formula": formulas.cost(lab.fit),
        "tabs": [action(VIEWS[name][0], {"view": name}, pressed=name == view) for name in views],
        "story": digest(repr([getattr(settings, name) for name in _RESTARTS] + [lab.bench.source])),
        "presenting": settings.present,
        "model": lab.keep("model", "fit", lambda: data_view.model(lab)),
        "points": data_view.points(lab),
        "edits": settings.edits,
        "threshold": round(settings.threshold, 2),
        "optimum": {"theta": optimum.theta, "cost": optimum.cost, "exists": optimum.exists},
        "aside": _stand_in(objection) if objection else sliders.convention_note(lab),
        "summary": _summary(lab, view),
        "runs": [],
        "sliders": [],
        "sweep": None,
    }
    return scene | VIEWS[view][1](lab, gesture)
