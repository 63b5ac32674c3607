"""A network's scenes, and what the buttons on its diagram do."""

import numpy as np
import pytest

from core.settings import Settings
from tests.ui.making import as_csv, bring, experiment_of, scene_of
from ui.export import spreadsheets
from ui.panels.heights import is_behind_a_wall
from ui.shell.race_page import switch_model
from ui.state import actions
from ui.state.visitor import Visitor

SMALL = {"model": "network", "sample": "xor", "solver": "adam", "hidden": [3, 2], "steps": 40}


def visitor_of(**changes):
    visitor = Visitor()
    visitor.enter("network", Settings().changed(SMALL | changes), {})
    return visitor


def press(visitor, *action):
    visitor.perform(actions.asked_by_the_stage({"action": action}))
    return visitor.settings.hidden


def test_the_first_screen_claims_no_optimum_and_calls_its_surface_a_slice():
    scene = scene_of(experiment_of(**SMALL))
    assert [panel["kind"] for panel in scene["panels"]] == ["diagram", "regions", "surface", "cost"]
    assert (scene["optimum"]["exists"], "held" in scene["runs"][0]["trace"]) == (False, True)
    assert scene["panels"][2]["caption"].startswith("A slice")
    labels = [key["label"] for panel in scene["panels"] for key in panel.get("legend", [])]
    assert not {"optimum", "best found"} & set(labels)


def test_the_slice_has_the_true_cost():
    experiment = experiment_of(**SMALL, early_stopping=False)
    panel, end = scene_of(experiment)["panels"][2], experiment.descent.trace.thetas[-1]
    grid, axes = panel["figure"]["data"][0], panel["axes"]
    theta = end + ([grid["x"][12], grid["y"][15]] - axes @ end) @ axes
    assert grid["z"][15, 12] == pytest.approx(experiment.fit.problem.cost(theta))


def test_layers_and_units_come_and_go():
    visitor = visitor_of(hidden=[8, 1])
    assert press(visitor, "resize_layer", 0, 1) == (12, 1)
    assert press(visitor, "resize_layer", 1, -1) == (12,)
    assert press(visitor, "resize_layer", 1, -1) == (12,)  # a second click on the layer that went
    assert [press(visitor, "add_layer") for _ in range(7)][-1] == (12,) * 6
    assert [press(visitor, "remove_layer") for _ in range(7)][-1] == ()
    assert press(visitor, "add_layer") == (4,)


def test_a_size_past_the_limit_changes_nothing():
    random, visitor = np.random.default_rng(0), visitor_of()
    columns = {f"x{j}": random.normal(size=12).round(2) for j in range(500)}
    bring(visitor, as_csv(**columns, y=random.normal(size=12)).encode())
    visitor.experiment("first")
    visitor.change({"hidden": [64]})
    assert visitor.settings.hidden is None
    assert "limit is 30,000" in visitor.notices[0]


def test_an_upload_gets_the_defaults_and_the_sample_keeps_its_network():
    visitor = visitor_of(early_stopping=False, init="zero", learning_rate=0.3, strength=0.0)
    visitor.change({"sample": "moons"})
    built = visitor.settings
    assert (built.hidden, built.steps, built.learning_rate) == ((3, 2), 40, 0.3)
    x = np.linspace(0, 5, 200)
    bring(visitor, as_csv(x=x, y=np.sin(3 * x)).encode())
    own = visitor.experiment()
    assert (own.settings.solver, own.fit.network.predictor.hidden) == ("adam", (32, 32))
    assert own.at_the_end["held_out"]["r_squared"] > 0.99
    visitor.change({"sample": "moons"})
    assert visitor.settings == built


@pytest.mark.parametrize("removed", [1, 2])
def test_a_pin_keeps_its_own_layers_and_rows(removed):
    visitor = visitor_of()
    pinned = visitor.experiment().descent.trace.thetas
    press(visitor, "pin")
    for _ in range(removed):
        press(visitor, "remove_layer")
    (ghost,) = scene_of(visitor.experiment())["pins"]
    assert ghost["model"]["network"]["shapes"] == [[3, 3], [2, 4], [1, 3]]
    assert np.array_equal(ghost["trace"]["thetas"], pinned)
    assert (ghost["isApart"], "units 3+2" in ghost["label"]) == (True, True)


def test_many_starts_are_the_runs_of_their_seeds():
    experiment = experiment_of(**SMALL, seed=5)
    runs = scene_of(experiment.but(many_starts=True))["runs"]
    assert len(runs) == 8
    assert runs[2]["trace"]["costs"][-1] == experiment.but(seed=7).descent.trace.costs[-1]


@pytest.mark.parametrize("sample", ["xor", "penguins", "correlated"])
def test_this_step_has_the_numbers_of_one_rows_gradient(sample):
    experiment = experiment_of(**SMALL | {"sample": sample}, row=3, strength=0.0)
    walk, problem = scene_of(experiment, "step")["panels"][1]["walk"], experiment.fit.problem
    theta, outputs = experiment.descent.trace.thetas[2], problem.loss.outputs
    values = np.split(walk["values"][2], [2, 5, 7])
    slopes = np.split(walk["slopes"][2], [3, 5])
    by_hand = [np.outer(slope, [1, *value]) for slope, value in zip(slopes, values, strict=False)]
    assert np.concatenate(by_hand, axis=None) == pytest.approx(
        problem.batch_gradient(theta, np.array([3]))
    )
    assert walk["values"][2][2:7] == pytest.approx(np.tanh(walk["sums"][2][:-outputs]))


def test_the_grey_units_are_those_that_the_verdict_counts():
    changes = {"sample": "spiral", "activation": "relu", "hidden": [8, 8], "learning_rate": 2.0}
    scene = scene_of(experiment_of(**SMALL | changes | {"steps": 600}, early_stopping=False))
    dead = scene["panels"][0]["dead"].sum(axis=1)
    assert dead[0] < dead[-1]
    assert f"{dead[-1]:.0f} of 16 units" in scene["banner"]["reason"]


def test_the_network_follows_back_to_a_sample_that_was_seen_before():
    visitor = visitor_of()
    visitor.change({"sample": "moons"})
    visitor.change({"learning_rate": 0.3, "strength": 0.1, "steps": 50, "l1_ratio": 1.0})
    visitor.change({"sample": "xor"})
    assert (visitor.settings.learning_rate, visitor.settings.steps) == (0.3, 50)
    bring(visitor, as_csv(x=np.arange(40.0) ** 0.5, y=np.cos(np.arange(40))).encode())
    assert (visitor.settings.l1_ratio, visitor.settings.steps) == (None, Settings.steps)
    visitor.change({"sample": "spiral"})
    assert (visitor.settings.learning_rate, visitor.settings.steps) == (0.3, 50)


def test_with_no_hidden_layer_the_page_is_the_logistic_page():
    visitor = visitor_of(sample="moons")
    assert visitor.experiment().held_out
    visitor.change({"hidden": []})
    own, logistic = (
        visitor.experiment(),
        experiment_of(model="logistic", sample="moons", solver="adam", steps=40),
    )
    assert own.exact["terms"] == logistic.exact["terms"]
    assert np.array_equal(own.descent.trace.thetas, logistic.descent.trace.thetas)


@pytest.mark.parametrize(
    ("changes", "says"),
    [({"solver": "gd", "learning_rate": 1e9}, "all of them diverge"), ({"init": "zero"}, "zero")],
)
def test_many_starts_that_all_fail_say_so(changes, says):
    assert says in scene_of(experiment_of(**SMALL | changes, many_starts=True))["banner"]["reason"]


@pytest.mark.parametrize(("changes", "usual"), [(SMALL, 86), ({"solver": "sgd", "steps": 9}, 8)])
def test_a_pins_label_names_a_default_batch_that_differs(changes, usual):
    visitor = Visitor()
    visitor.enter("page", Settings().changed(changes), {})
    press(visitor, "pin")
    visitor.change({"batch_size": 32})
    assert f"batch {usual}" in scene_of(visitor.experiment())["pins"][0]["label"]


def test_the_trace_that_is_saved_is_of_the_run_that_is_shown():
    experiment = experiment_of(
        **SMALL | {"sample": "sparse", "steps": 900, "hidden": [16]}, schedule="cosine"
    )
    last = spreadsheets.trace(experiment).decode().splitlines()[-1].split(",")
    assert experiment.descent.trace.tried
    assert float(last[2]) == pytest.approx(experiment.descent.trace.costs[-1])


@pytest.mark.parametrize("rate", [0.54, 0.123])
def test_a_race_is_as_it_was_after_a_visit_to_the_network(rate):
    opening = Settings(sample="short", standardize=False)
    visitor = Visitor()
    visitor.enter(
        "race", opening.changed({"entrants": [{"solver": "gd", "learning_rate": 0.54}]}), {}
    )
    visitor.change({"entrants": [{"solver": "gd", "learning_rate": rate}]})
    before = visitor.settings
    visitor.change(switch_model(visitor, "network"))
    assert len(visitor.settings.entrants) == (4 if rate == 0.54 else 1)
    visitor.change(switch_model(visitor, "linear"))
    assert visitor.settings == before


def test_a_race_gives_each_entrants_held_out_score():
    entrants = [{"solver": "adam"}, {"solver": "lbfgs"}]
    experiment = experiment_of(**SMALL | {"sample": "sparse"}, entrants=entrants)
    reason = scene_of(experiment, "race")["banner"]["reason"]
    for solver in "adam", "lbfgs":
        alone = experiment.but(entrants=(), solver=solver, early_stopping=False)
        assert f"(held out: R² {alone.at_the_end['held_out']['r_squared']:.3})" in reason


def test_a_wide_network_counts_its_undrawn_units_and_offers_one_that_can_be_walked():
    experiment = experiment_of(**SMALL | {"hidden": [32, 20]})
    diagram, about = scene_of(experiment, "step")["panels"]
    assert diagram["undrawn"] == [0, 24, 12, 0]
    smaller = experiment_of(**SMALL | about["toggles"][0]["changes"])
    assert scene_of(smaller, "step")["panels"][1]["kind"] == "forward"


def test_only_a_steep_wall_hides_the_end_of_a_path():
    costs = np.ones((11, 11))
    costs[5] = 0
    assert is_behind_a_wall(costs, np.array([0.5, 0.5]))
    costs[:5] = 0.1
    assert not is_behind_a_wall(costs, np.array([0.5, 0.5]))
