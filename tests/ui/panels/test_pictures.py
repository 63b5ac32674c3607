"""What a picture shows, and what its words say, is so."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from core.fitting.metrics import measure
from core.settings import UPLOAD, Settings
from data.reading import read_table
from tests.ui.making import as_csv, experiment_at, experiment_of, scene_of
from ui.scene.gesture import Gesture
from ui.views import compose_scene


def panel_of(scene, kind):
    return next(panel for panel in scene["panels"] if panel["kind"] == kind)


def ranges_of(panel):
    return np.array([panel["figure"]["layout"][axis]["range"] for axis in ("xaxis", "yaxis")])


@pytest.fixture(scope="module")
def separable():
    x, y = load_breast_cancer(return_X_y=True)
    table = read_table(as_csv(**{f"x{j}": own for j, own in enumerate(x.T)}, y=y).encode())
    experiment = experiment_at(Settings(sample=UPLOAD, model="logistic", target="y"), table)
    assert not experiment.fit.reference.exists
    return experiment


@pytest.mark.parametrize("steps", [10_000, 50])
def test_without_an_optimum_the_weights_are_those_of_the_run(separable, steps):
    experiment = separable.but(steps=steps)
    panel, end = panel_of(scene_of(experiment), "weights"), experiment.descent.trace.thetas[-1]
    assert sorted(panel["named"]) == sorted(1 + np.argsort(-np.abs(end[1:]))[:8])
    assert np.ptp(ranges_of(panel)[0]) < 3 * np.abs(end[1:]).max()


@pytest.mark.parametrize("steps", [10_000, 50])
def test_without_an_optimum_the_confusion_matrix_agrees_with_results(separable, steps):
    experiment = separable.but(steps=steps)
    scene, end = scene_of(experiment, "probability"), experiment.descent.trace.thetas[-1]
    hits, alarms = (panel_of(scene, "confusion")[n] for n in ("truePositives", "falsePositives"))
    accuracy = (hits[50] + alarms[0] - alarms[50]) / 569
    assert accuracy == pytest.approx(measure(experiment.fit, end)["accuracy"])
    assert f"the run at step {steps:,}" in scene["aside"]["reason"]


@pytest.mark.parametrize("view", ["probability", "penalty", "convexity", "overfitting"])
def test_without_an_optimum_every_view_is_about_the_end_of_the_run(view):
    experiment = experiment_of(model="logistic", sample="circles", noise=0.1, degree=2, steps=200)
    scene, end = scene_of(experiment, view), experiment.descent.trace.thetas[-1]
    assert scene["optimum"]["theta"] == pytest.approx(end)
    if view == "penalty":
        geometry = panel_of(scene, "geometry")
        assert geometry["solution"] == pytest.approx(geometry["axes"] @ end)
        assert "touch" not in geometry["caption"]


def test_every_path_of_a_race_stays_on_the_contours():
    entrants = [{"solver": "newton"}, {"solver": "gd", "learning_rate": 0.54}]
    experiment = experiment_of(sample="short", standardize=False, start=[-2, 0], entrants=entrants)
    scene = scene_of(experiment, "race")
    low, high = ranges_of(panel_of(scene, "contours")).T
    thetas = np.vstack([run["trace"]["thetas"] for run in scene["runs"]])
    assert ((low <= thetas) & (thetas <= high)).all()


def test_a_run_that_blows_up_does_not_shrink_the_contours():
    calm, wild = (scene_of(experiment_of(learning_rate=rate)) for rate in (0.1, 2.5))
    assert ranges_of(panel_of(wild, "contours")) == pytest.approx(
        ranges_of(panel_of(calm, "contours"))
    )


def test_a_touching_contour_is_drawn_in_a_narrow_valley():
    scene = scene_of(experiment_of(model="ridge", sample="longley", strength=0.02), "penalty")
    geometry = panel_of(scene, "geometry")
    assert "where the outlines touch" in geometry["caption"]
    assert geometry["touching"][0] == pytest.approx(geometry["solution"], abs=1)
    assert (np.ptp(geometry["touching"], axis=0) > 0.1 * np.ptp(ranges_of(geometry), axis=1)).all()


@pytest.mark.parametrize(
    ("changes", "is_on_a_corner"),
    [
        ({"model": "lasso", "strength": 0.9, "pair": [1, 2]}, True),
        ({"model": "lasso", "strength": 0.9, "pair": [1, 3]}, False),
        ({"model": "ridge", "strength": 1e60}, False),
    ],
)
def test_a_corner_is_named_only_where_one_is_drawn(changes, is_on_a_corner):
    scene = scene_of(experiment_of(sample="sparse", size=30, noise=0.6, **changes), "penalty")
    assert ("corner" in scene["banner"]["reason"]) == is_on_a_corner
    assert (0 in panel_of(scene, "geometry")["solution"]) == is_on_a_corner


@pytest.mark.parametrize("view", ["descent", "penalty"])
def test_the_slider_has_stops_around_the_default_strength_in_any_units(view):
    x = np.random.default_rng(0).normal(size=(2, 50))
    experiment = experiment_of(
        as_csv(a=x[0], y=1e5 * (x[0] + x[1])), model="elastic-net", target="y"
    )
    slider = next(s for s in scene_of(experiment, view)["sliders"] if s["setting"] == "strength")
    assert slider["stops"][1] < slider["value"] / 100 < 100 * slider["value"] < slider["stops"][-1]


def test_a_point_that_was_moved_far_is_on_the_chart():
    scene = scene_of(experiment_of(sample="wild", size=40, edits=[[12, [25, -60]]]))
    (_, right), (bottom, _) = ranges_of(panel_of(scene, "curve"))
    assert (right > 25, bottom < -60) == (True, True)


def test_a_pinned_path_stays_on_the_contours():
    scene = scene_of(experiment_of(pins=[{"start": [80, -40]}]))
    (_, right), (bottom, _) = ranges_of(panel_of(scene, "contours"))
    assert (right > 80, bottom < -40) == (True, True)


@pytest.mark.parametrize(
    "settings",
    [
        {"standardize": False},
        {"model": "logistic", "sample": "penguins"},
        {"model": "ridge", "sample": "correlated"},
        *({"start": (a, b)} for a in (-3, 5, 14) for b in (-4, 4.6, 12)),
        *({"surface": "basins", "start": (a, b)} for a in (-0.4, 1.5) for b in (-1.1, 1.1)),
    ],
    ids=str,
)
def test_the_ball_rolls_down_the_screen_and_the_same_way_as_on_the_contours(settings):
    scene = scene_of(experiment_of(**settings))
    panel, thetas = panel_of(scene, "surface"), scene["runs"][0]["trace"]["thetas"]
    solid = panel["figure"]["layout"]["scene"]
    widths = [np.ptp(solid[axis]["range"]) for axis in ("xaxis", "yaxis")]
    move = np.array(panel["axes"]) @ (thetas[-1] - thetas[0]) / widths
    # The eye stands a little to one side of an edge of the floor.
    x, y = (round(solid["camera"]["eye"][axis]) for axis in "xy")
    towards_the_eye, to_the_right = move @ (x, y), move @ (-y, x)
    assert towards_the_eye > -0.05
    assert to_the_right * move[0] >= 0


@pytest.mark.parametrize("settings", [{"standardize": False}, {"surface": "basins"}], ids=str)
def test_the_surface_is_not_redrawn_while_the_start_is_dragged(settings):
    experiment, at_rest = experiment_of(**settings, start=(0.5, -1)), Gesture()
    before = compose_scene(experiment, at_rest, ["descent"])
    dragged = Gesture("start", held=at_rest.held)
    during = compose_scene(experiment.but(start=(0.5, 1.25)), dragged, ["descent"])
    assert panel_of(during, "surface")["figure"] == panel_of(before, "surface")["figure"]
