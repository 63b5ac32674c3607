from dataclasses import replace

import pytest

from core.diagnosis.exact import Diagnosis
from core.fitting.descent import Descent
from tests.ui.making import experiment_of, scene_of
from ui.compute.scheduler import Scheduler
from ui.export.recording import record
from ui.scene.gesture import Gesture
from ui.views import compose_scene, prefetch


def afresh(experiment, **changes):
    """As in a request of its own."""
    return replace(experiment.but(**changes), scheduler=Scheduler())


@pytest.mark.parametrize(("setting", "slider"), [("learning_rate", 0), ("strength", 1)])
@pytest.mark.parametrize(
    "model",
    [{"model": "ridge", "standardize": False}, {"model": "logistic", "sample": "challenger"}],
)
def test_a_light_run_is_the_run_at_that_stop_and_never_takes_its_place(model, setting, slider):
    experiment = experiment_of(**model, steps=500)
    stops = scene_of(experiment)["sliders"][slider]["stops"]
    # Far past its safe rate a logistic run is chaotic, and a stack rounds otherwise.
    is_chaotic = model["model"] == "logistic" and setting == "learning_rate"
    for stop in stops[: 60 if is_chaotic else None : 9]:
        prefetch.lighten(lightened := afresh(experiment, **{setting: stop}), setting)
        light, full = scene_of(lightened), scene_of(afresh(experiment, **{setting: stop}))
        few, every = (scene["runs"][0]["trace"] for scene in (light, full))
        assert not light["unfinished"]
        assert light["banner"]["reason"] == full["banner"]["reason"]
        assert few["thetas"][-1] == pytest.approx(every["thetas"][-1], rel=1e-5)
        assert len(few["steps"]) <= prefetch.FRAMES + 1
        assert len(every["steps"]) == len(Descent.of(lightened.fit, lightened.settings).trace.steps)


def test_this_step_keeps_every_step():
    experiment = experiment_of(model="ridge", standardize=False, steps=500, view="step")
    prefetch.lighten(experiment, "strength")
    assert len(experiment.descent.trace.steps) > 2 * prefetch.FRAMES


@pytest.mark.parametrize(
    ("changes", "view", "sliders"),
    [
        ({}, "descent", {"learning_rate"}),
        ({"model": "ridge"}, "descent", {"learning_rate", "strength"}),
        ({"model": "ridge"}, "step", {"learning_rate", "strength"}),
        ({"model": "ridge", "solver": "newton"}, "descent", {"strength"}),
        ({"model": "logistic", "sample": "challenger"}, "descent", {"learning_rate", "strength"}),
        ({"model": "softmax", "sample": "penguins", "steps": 100_000}, "descent", set()),
        ({"model": "lasso", "sample": "sparse", "degree": 4, "steps": 10}, "descent", set()),
        ({"surface": "saddle"}, "map", {"learning_rate"}),
    ],
)
def test_only_cheap_sliders_are_offered(changes, view, sliders):
    assert set(scene_of(experiment_of(**changes), view)["prefetch"]) == sliders


def test_a_key_outlasts_its_own_slider_unless_what_is_held_still_changes():
    experiment = experiment_of(model="ridge", learning_rate=0.1, strength=0.1)

    def kept(**changes):
        keys = scene_of(experiment.but(**changes))["prefetch"]
        return {name for name, key in scene_of(experiment)["prefetch"].items() if key == keys[name]}

    assert kept(learning_rate=0.2) == {"learning_rate"}
    assert kept(strength=0.2) == {"strength"}
    assert kept(steps=77) == set()

    def key_while_holding(window):
        gesture = Gesture()
        gesture.hold("window", ["learning_rate"], lambda: window)
        return prefetch.offered(experiment, gesture)["prefetch"]["learning_rate"]

    assert key_while_holding((0, 1)) == key_while_holding((0, 1)) != key_while_holding((0, 2))


def test_a_recording_tries_no_remedies_at_its_stops(monkeypatch):
    judged, judge = [], Diagnosis.__call__
    monkeypatch.setattr(Diagnosis, "__call__", lambda *given: judged.append(1) or judge(*given))
    recording = record(
        [experiment_of()], lambda *given: compose_scene(*given, ["descent"]), ["learning_rate"]
    )
    assert len(recording["takes"]) > 30
    assert len(judged) == 1
