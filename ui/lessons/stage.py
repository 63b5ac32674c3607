"""A lesson's stage: its own views, concealed until the student has made a prediction."""

from data.lessons import Lesson
from ui.compute.experiment import Experiment
from ui.panels.axes import axis, line, plot_2d, span_of
from ui.panels.fit import class_keys, drawn_rows, fit_panel
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, banner, panel
from ui.scene.wire import Json, part
from ui.views import compose_scene


def _data_panel(experiment: Experiment, gesture: Gesture) -> Json:
    """Where there are too many features to draw, it plots the target against the first."""
    dataset = experiment.split.whole
    fit = fit_panel(experiment, gesture, legend=class_keys(dataset))
    if fit["kind"] not in ("predicted", "odds", "called"):
        return fit
    rows = dataset.take(drawn_rows(experiment))
    x, y = rows.features[:, 0], rows.target
    dots = line(x, y, "@data") | {"mode": "markers", "marker": {"color": "@data", "size": 8}}
    axes = axis(dataset.feature_names[0], span_of(x)), axis(dataset.target_label, span_of(y))
    caption = f"The first of {dataset.width:,} features."
    return panel("still", "", part(plot_2d(*axes, [dots])), caption=caption)


def _without_hints(slider: Json) -> Json:
    plain = {"symbol": "λ", "factor": 1, "inverse": False, "units": None}
    return slider | {"limit": None} | (plain if slider["setting"] == "strength" else {})


def _concealed(experiment: Experiment, gesture: Gesture, scene: Scene) -> Scene:
    """What takes the place of all that could give the answer away."""
    if not experiment.has_table:
        data = scene["panels"][0] | {"toggles": [], "stars": [], "legend": [], "tall": False}
        data["zooms"] = False
    else:
        data = _data_panel(experiment, gesture) | {"title": "The data"}
    tools = [tool for tool in data.get("tools", ()) if tool == "hand" and len(scene["runs"]) == 1]
    return {
        "banner": banner("note", "Predict first", "the answer is hidden until you are ready"),
        "story": "Nothing moves yet: make a guess in your head, then press Show me.",
        "panels": [data | {"tools": tools, "showsTools": True, "wide": True}],
        "sliders": [_without_hints(slider) for slider in scene["sliders"]],
        "waits": True,
        **dict.fromkeys(("aside", "probe", "pin")),
        **{name: [] for name in ("tabs", "topics")},
    }


def compose_lesson(lesson: Lesson, experiment: Experiment, gesture: Gesture) -> Scene:
    settings = experiment.settings
    scene = compose_scene(experiment, gesture, lesson.views(settings))
    # A lesson's text may name a tool, so a student must be able to see it.
    scene["panels"] = [{"showsTools": bool(one.get("tools"))} | one for one in scene["panels"]]
    scene["waits"] = lesson.waits(settings)
    if lesson.opens_concealed and lesson.is_untouched(settings):
        scene["concealed"] = _concealed(experiment.runnable, gesture, scene)
    return scene
