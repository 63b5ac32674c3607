"""Each way of getting stuck is named, and its remedy works."""

import numpy as np
import pytest

from core.solvers import SOLVERS
from tests.ui.making import arrive, as_csv, bring, experiment_of, scene_of

X = np.linspace(0, 10, 40)
NOISE = 0.1 * np.random.default_rng(0).normal(size=40)
DECAY = "a*exp(-k*x) + c", 5 * np.exp(-0.6 * X) + 1 + NOISE
WAVE = "a*sin(w*x)", 2 * np.sin(3 * X) + NOISE
SATURATION = "V*x/(K + x)", 200 * X / (0.3 + X) + 30 * NOISE
SHIFTED_LOG = "a*log(x + c)", 3 * np.log(X + 0.5) + NOISE
BEST = "Reached the best fit found"


def visitor_with(formula, y, **changes):
    visitor = arrive(model="curve")
    bring(visitor, as_csv(x=X, y=y).encode())
    visitor.change({"formula": formula, "target": "y", "standardize": True, "solver": "gd"})
    visitor.change({"solver_is_guessed": False, "steps": 1500, **changes})
    return visitor


@pytest.mark.parametrize(
    ("curve", "changes", "words", "remedy"),
    [
        (WAVE, {"start": [1, 2.5]}, "Stuck in a local minimum", "Start near the best found"),
        (WAVE, {"start": [1, 1], "solver": "lm"}, "times lower", "Start near the best found"),
        (
            DECAY,
            {"start": [1, 1, 900]},
            "k has next to no effect on the curve at this start",
            "Start",
        ),
        (
            SHIFTED_LOG,
            {"start": [1, -1]},
            "at this start, it cannot be worked out for lines 2 to 5",
            "Start",
        ),
        (SHIFTED_LOG, {"learning_rate": 30}, "The formula has no value: where a step lands", "Set"),
        (
            SATURATION,
            {"start": [-3e3, -3e4], "solver": "gauss-newton"},
            "K has grown",
            "Start near",
        ),
        (SATURATION, {"standardize": False}, "so no rate suits both", "Scale the parameters"),
        (
            WAVE,
            {"solver": "newton", "start": [0.3, 3.25]},
            "Newton's method seeks any level spot",
            "Start near",
        ),
        (DECAY, {"learning_rate": 50}, "Diverged", "Set the learning rate"),
        (DECAY, {"steps": 5}, "Out of steps", "Allow 10,000 steps"),
        (("a*b*x", 2 * X + NOISE), {}, "Parameters a and b cannot be told apart", "Fix b at 1"),
        (("V*x/(K + x)", 2 * X), {"solver": "lm"}, "K and V run off to infinity", "Fix K at"),
    ],
)
def test_the_verdict_names_the_cause_and_its_remedy_arrives(curve, changes, words, remedy):
    visitor = visitor_with(*curve, **changes)
    banner = scene_of(visitor.experiment())["banner"]
    assert words in f"{banner['headline']}: {banner['reason']}"
    assert "optimum" not in banner["headline"] + banner["reason"]
    assert banner["actions"][0]["label"].startswith(remedy)
    visitor.change(banner["actions"][0]["changes"])
    assert scene_of(visitor.experiment())["banner"]["headline"] == BEST


@pytest.mark.parametrize("solver", [name for name in SOLVERS if name != "newton"])
def test_every_solver_that_only_goes_downhill_arrives_with_nothing_set(solver):
    chosen = {"sample": "wave", "formula": "a*sin(w*x)", "solver": solver, "steps": 2000}
    experiment = experiment_of(model="curve", **chosen)
    slack = 0.01 if SOLVERS[solver].is_noisy else 1e-6
    assert experiment.descent.trace.costs[-1] == pytest.approx(experiment.fit.reference.cost, slack)
    assert experiment.descent.trace.costs[0] > 3 * experiment.fit.reference.cost


def test_a_run_that_ends_elsewhere_borrows_no_standard_errors():
    stuck, arrived = (visitor_with(*WAVE, start=[1, w], solver="lm").experiment() for w in (2.5, 3))
    assert stuck.descent.trace.costs[-1] > 10 * stuck.fit.reference.cost
    assert stuck.at_the_end["terms"][0]["standard_error"] is None
    assert arrived.at_the_end["terms"][0]["standard_error"] > 0


def test_the_start_chooses_the_twin_in_every_part_of_the_page():
    visitor = visitor_with(*WAVE)
    plain = visitor.experiment().exact["terms"][0]["coefficient"]
    visitor.change({"start": [-1.5, -3]})
    experiment = visitor.experiment()
    assert experiment.exact["terms"][0]["coefficient"] == pytest.approx(-plain)
    assert scene_of(experiment)["optimum"]["theta"] == pytest.approx(
        experiment.descent.trace.thetas[-1]
    )


def test_with_nothing_set_the_solver_is_one_that_arrives():
    for formula, y in DECAY, SATURATION, ("a*exp(-k*x) + b*exp(-j*x)", DECAY[1] + np.exp(-3 * X)):
        visitor = arrive(model="curve")
        bring(visitor, as_csv(x=X, y=y).encode())
        visitor.change({"formula": formula, "standardize": True})
        assert scene_of(visitor.experiment())["banner"]["headline"] == BEST


def test_a_green_verdict_points_to_a_doubt():
    banner = scene_of(visitor_with("a*x + b", DECAY[1], solver="lm").experiment())["banner"]
    assert banner["headline"] == BEST
    assert "But the rows stray from the curve in a pattern" in banner["reason"]


def test_a_run_that_beats_the_search_can_become_the_best_found(monkeypatch):
    monkeypatch.setattr("core.fitting.curves.search", lambda rows: np.array([[0.1, 9.0]]))
    monkeypatch.setattr("core.fitting.curves.start_near", lambda rows, best: np.array([1.0, 3.1]))
    visitor = visitor_with(*WAVE, solver="lm")
    before, banner = visitor.experiment().exact["cost"], scene_of(visitor.experiment())["banner"]
    assert "even lower than the search found" in banner["reason"]
    visitor.change(banner["actions"][0]["changes"])
    assert visitor.experiment().exact["cost"] < 0.999 * before
    assert "found nothing lower" in scene_of(visitor.experiment())["banner"]["reason"]
