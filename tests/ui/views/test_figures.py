"""One chart alone, a zoom, the sliders beside α, and the files that hold a view."""

import base64
import gzip
import re
from functools import partial

import numpy as np
import pytest

from core.settings import Settings
from tests.ui.making import arrive, experiment_of, received, scene_of
from ui.export import standalone
from ui.state.links import from_query
from ui.views import compose_scene


def takes_in(page):
    packed = re.search(r'id="recordings">([^<]+)<', page)[1]
    (recording,) = received(gzip.decompress(base64.b64decode(packed)).decode())
    return recording["takes"]


@pytest.mark.parametrize(
    ("changes", "number", "sliders", "plays"),
    [
        ({"model": "lasso", "view": "penalty"}, 1, ["strength"], False),
        ({"model": "ridge", "solver": "momentum"}, 3, ["learning_rate", "beta", "strength"], True),
        ({"model": "huber", "view": "outliers"}, 2, ["delta"], False),
        ({"model": "ridge", "view": "step", "topic": "formula"}, 1, ["strength"], False),
        ({"model": "ridge", "view": "diagnostics"}, 1, ["learning_rate", "strength"], False),
        ({"model": "ridge", "view": "diagnostics"}, 3, ["strength"], False),
        ({"surface": "saddle", "solver": "sgd"}, 1, ["learning_rate", "gradient_noise"], True),
    ],
)
def test_a_chart_alone_has_only_the_controls_that_move_it(changes, number, sliders, plays):
    experiment = experiment_of(**changes, figure=number)
    scene = scene_of(experiment, experiment.settings.view)
    chart = scene["panels"][scene["enlarged"] - 1]
    assert (scene["enlarged"], chart["movedBy"], chart["plays"]) == (number, sliders, plays)


def test_a_figure_that_is_not_there_shows_them_all_and_says_so():
    scene = scene_of(experiment_of(figure=7))
    assert (scene["enlarged"], scene["aside"]["headline"]) == (None, "There is no figure 7")


def test_a_figure_lasts_through_a_slider_and_not_into_another_view():
    visitor = arrive({"figure": "3"})
    visitor.change({"learning_rate": 0.001})
    assert visitor.settings.figure == 3
    visitor.change({"view": "diagnostics"})
    assert visitor.settings.figure is None


def test_the_exported_page_is_of_the_view_on_the_stage():
    experiment = experiment_of(model="lasso", sample="sparse", view="penalty")
    takes = takes_in(
        standalone.page(experiment, partial(compose_scene, views=["descent", "penalty"]))
    )
    assert [panel["kind"] for panel in takes[0]["scene"]["panels"]] == [
        "geometry",
        "chart",
        "chart",
    ]
    assert len({take["at"]["strength"] for take in takes}) > 25
    assert len({tuple(take["scene"]["panels"][0]["solution"]) for take in takes}) > 20


@pytest.mark.parametrize(
    ("changes", "live"),
    [
        ({"view": "overfitting", "sample": "curve", "size": 20, "start": [1, 2]}, ["degree"]),
        ({"view": "descent", "solver": "momentum", "steps": 50}, ["learning_rate", "beta"]),
        ({"surface": "parabola", "steps": 30}, ["learning_rate"]),
    ],
)
def test_a_figures_file_has_one_chart_and_a_scene_for_every_stop(changes, live):
    experiment = experiment_of(**changes)
    compose = partial(compose_scene, views=[experiment.settings.view])
    takes = takes_in(standalone.figure_page(experiment, compose, 1))
    sliders = takes[0]["scene"]["sliders"]
    assert [slider["setting"] for slider in sliders] == live
    assert {len(take["scene"]["panels"]) for take in takes} == {1}
    recorded = {tuple(take["at"].values()) for take in takes}
    assert len(recorded) == np.prod([len(slider["stops"]) for slider in sliders]) > 10


@pytest.mark.parametrize("changes", [{}, {"surface": "rosenbrock"}])
def test_a_zoom_draws_that_part_afresh_and_leaves_the_run_alone(changes):
    whole, zoomed = (experiment_of(**changes, zoom=zoom) for zoom in (None, [0.5, 1.5, 0.25, 1.25]))
    panels = {panel["kind"]: panel for panel in scene_of(zoomed)["panels"]}
    (grid,) = panels["surface"]["figure"]["data"]
    assert [*grid["x"][[0, -1]], *grid["y"][[0, -1]]] == [0.5, 1.5, 0.25, 1.25]
    corner = zoomed.subject.problem.cost(np.array([1.5, 0.25]))
    assert grid["z"][0, -1] == pytest.approx(corner)
    assert panels["contours"]["toggles"][0]["changes"] == {"zoom": None}
    assert zoomed.descent.trace.thetas.tolist() == whole.descent.trace.thetas.tolist()


def test_a_zoom_goes_with_the_axes_that_it_was_made_on_and_an_empty_one_is_refused():
    visitor = arrive({"zoom": "[0,1,0,1]"})
    visitor.change({"standardize": True})
    assert visitor.settings.zoom is None
    settings, notices = from_query({"zoom": "[1,1,0,1]"}, Settings())
    assert (settings.zoom, len(notices)) == (None, 1)


@pytest.mark.parametrize(
    ("solver", "sliders"),
    [
        ("gd", ["learning_rate"]),
        ("adam", ["learning_rate", "beta"]),
        ("sgd", ["learning_rate", "batch_size"]),
        ("newton", []),
    ],
)
def test_what_a_solver_is_about_sits_beside_the_learning_rate(solver, sliders):
    assert [one["setting"] for one in scene_of(experiment_of(solver=solver))["sliders"]] == sliders


def test_the_surface_and_the_contours_share_one_scale():
    _, surface, contours, _ = scene_of(experiment_of())["panels"]
    (solid,), (flat,) = surface["figure"]["data"], contours["figure"]["data"]
    assert solid["colorscale"] == flat["colorscale"]
    assert solid["surfacecolor"] == pytest.approx(flat["z"], abs=1e-6)
