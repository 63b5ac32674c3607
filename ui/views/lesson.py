"""A lesson's stage: its own views, behind a veil until the student has made a prediction."""

from data.lessons import Lesson
from ui.compute.experiment import Experiment
from ui.panels.fit import class_keys, fit_panel
from ui.panels.scene import Gesture, Scene, banner
from ui.views import compose_scene


def _veil(experiment: Experiment, gesture: Gesture, scene: Scene) -> Scene:
    """What takes the place of all that could give the answer away."""
    data = fit_panel(experiment, gesture, legend=class_keys(experiment.fit.dataset), wide=True)
    tools = [tool for tool in data["tools"] if tool == "hand" and len(scene["runs"]) == 1]
    return {
        "banner": banner("note", "Predict first", "the answer is hidden until you are ready"),
        "panels": [data | {"title": "The data", "tools": tools}],
        "sliders": [slider | {"limit": None} for slider in scene["sliders"]],
        **dict.fromkeys(("aside", "probe", "pin")),
        **{name: [] for name in ("tabs", "topics")},
    }


def compose_lesson(lesson: Lesson, experiment: Experiment, gesture: Gesture) -> Scene:
    settings = experiment.settings
    scene = compose_scene(experiment, gesture, lesson.views(settings))
    scene["waits"] = lesson.opens_paused and settings == lesson.opening
    if lesson.opens_concealed and lesson.is_untouched(settings):
        scene |= {"waits": True, "veil": _veil(experiment.runnable, gesture, scene)}
    return scene
