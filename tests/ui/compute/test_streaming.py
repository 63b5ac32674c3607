"""Scenes that are sent before their work is done."""

import threading
from collections import Counter
from functools import cache, partial

import numpy as np
import pytest

from core import progress
from core.fitting import fit as fitting
from core.fitting.descent import Descent
from core.settings import Settings
from core.solvers import driver
from tests.core.making import rows_for, variant_fit
from tests.ui.making import arrive, as_csv, bring, received
from ui.compute import experiment, scheduler
from ui.compute.cache import CACHE
from ui.panels import landscape
from ui.scene import wire
from ui.server import previews
from ui.views import compose_scene

VIEWS = ["descent", "step", "diagnostics", "penalty", "overfitting", "probability", "convexity"]


@cache
def large_table():
    features, target = rows_for("logistic", rows=7000)
    return as_csv(a=features[:, 0], b=features[:, 1], c=features[:, 2], y=target).encode()


def large_visitor(view, **changes):
    visitor = arrive(model="logistic")
    bring(visitor, large_table())
    visitor.change({"steps": 40, "strength": 0.01} | changes)
    visitor.stage.compose = partial(compose_scene, views=[view])
    return visitor


def scenes(visitor):
    """As the browser asks for them."""
    pace = "first"
    for _ in range(3000):
        scene = visitor.stage.scene(visitor.experiment(pace), None)
        yield scene
        if not scene["unfinished"]:
            return
        pace = "more"
    raise AssertionError("The scene never finished.")


@pytest.fixture(autouse=True)
def short_slices(monkeypatch):
    monkeypatch.setattr(scheduler, "_SLICE", 0.01)
    monkeypatch.setattr(experiment, "_FIRST_STEPS", 0)


@pytest.mark.parametrize("view", [*VIEWS, "race"])
def test_a_streamed_scene_ends_as_the_one_computed_at_once(view):
    changes = {"holdout": 0.05, "entrants": [{"solver": "gd"}, {"solver": "sgd"}]}
    first, *_, last = scenes(large_visitor(view, **changes))
    other = large_visitor(view, **changes)
    whole = other.stage.scene(other.experiment(), None)
    assert first["unfinished"]
    for scene in (last, whole):
        del scene["playbackKey"]
        for run in scene["runs"]:  # these are summed in other groups, so rounded otherwise
            trace = received(run["trace"]["json"])
            run["trace"] = trace | {"held": trace["held"].round(10)}
    assert wire.dumps(last) == wire.dumps(whole)


def test_the_first_answer_has_real_first_steps_and_says_that_it_is_running():
    first, *_, last = (received(wire.dumps(scene)) for scene in scenes(large_visitor("descent")))
    begun, ended = first["runs"][0]["trace"], last["runs"][0]["trace"]
    assert (first["banner"]["kind"], begun["budget"], "budget" in ended) == ("running", 40, False)
    assert 2 <= len(begun["steps"]) < len(ended["steps"])
    assert (begun["thetas"] == ended["thetas"][: len(begun["steps"])]).all()
    assert "sketch" in first["panels"][1]["caption"]
    assert "sketch" not in last["panels"][1]["caption"]


@pytest.mark.parametrize("view", ["descent", "diagnostics", "penalty"])
def test_each_thing_is_computed_once_even_if_the_cache_keeps_nothing(view, monkeypatch):
    calls = Counter()

    def count(owner, name):
        own = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: calls.update([name]) or own(*given))

    count(fitting, "find_optimum")
    count(driver, "run")
    count(landscape, "cost_grid")
    visitor = large_visitor(view, strength=0.3, steps=150)
    monkeypatch.setattr(CACHE, "capacity", 0)
    list(scenes(visitor))
    assert len(list(scenes(visitor))) == 1
    # The penalty's window is first that of the solution, and then that of the whole path.
    assert calls.pop("cost_grid") in {"descent": [1], "diagnostics": [2], "penalty": [1, 2]}[view]
    fits = 1 + (view != "penalty")  # the other is without the penalty, or unscaled
    assert calls == Counter(find_optimum=fits, run=1)


def test_the_budget_is_not_cut_on_a_large_table():
    visitor = large_visitor("descent", steps=Settings.steps)
    assert list(scenes(visitor))[-1]["banner"]["kind"] == "converged"
    assert (visitor.settings.steps, visitor.notices) == (Settings.steps, [])


def test_a_change_of_view_keeps_the_run_and_a_change_of_rate_drops_it():
    visitor = large_visitor("descent", steps=5000, learning_rate=1e-4)
    for _ in zip(range(4), scenes(visitor), strict=False):
        pass
    reached = visitor.experiment("first").descent.trace.length
    visitor.change({"equal_axes": True})
    assert visitor.experiment("first").descent.trace.length >= reached > 2
    visitor.change({"learning_rate": 2e-4})
    next(scenes(visitor))
    visitor.change({"learning_rate": 1e-4})
    assert visitor.experiment("first").descent.trace.length == 1


@pytest.mark.parametrize("solver", ["gd", "sgd", "momentum", "lbfgs"])
@pytest.mark.parametrize("variant", ["linear", "softmax-l2"])
def test_pausing_never_changes_a_run(variant, solver):
    fit, settings = variant_fit(variant), Settings(solver=solver, steps=400)
    whole, work, is_whole = Descent.of(fit, settings).trace, Descent.growing(fit, settings), False
    while not is_whole:
        run, is_whole = progress.advance(work, 0)
        assert run.is_running != is_whole
        assert np.array_equal(run.trace.thetas, whole.thetas[: len(run.trace.steps)])
    assert (run.trace.status, run.trace.length) == (whole.status, whole.length)


def test_a_long_exact_fit_can_be_called_off():
    query = {"sample": "sparse", "size": "400", "degree": "4", "strength": "1e-9"}
    visitor, heard = arrive(query, "lasso"), Counter()

    def leave(task, done):
        heard[task] += 1
        if heard["Finding which weights are zero"] > 5:
            raise InterruptedError

    with progress.listening(leave), pytest.raises(InterruptedError):
        _ = visitor.experiment().fit


def dragged(visitor, strength, seconds=np.inf):
    changes = [{"strength": strength}]
    request = previews.SceneRequest(visitor, changes, "strength", seconds, set())
    return received(previews.compute(request, threading.Event()))["scenes"][0]


def test_a_move_of_lambda_takes_real_steps_before_the_optimum_is_found(monkeypatch):
    visitor = large_visitor("descent", learning_rate=0.5)
    *_, before = (received(wire.dumps(scene)) for scene in scenes(visitor))
    visitor.stage.settings = visitor.settings
    with monkeypatch.context() as patch:
        patch.setattr(fitting, "find_optimum", None)
        first = [dragged(visitor, strength, seconds=60) for strength in (0.1, 0.3)][-1]
    assert first["unfinished"]
    assert first["banner"]["headline"] == "Finding the optimum"
    assert "earlier optimum" in str(first["panels"][2]["legend"])
    assert first["optimum"]["theta"] == pytest.approx(before["optimum"]["theta"])

    while (last := dragged(visitor, 0.3))["unfinished"]:
        pass
    other = large_visitor("descent", learning_rate=0.5, strength=0.3)
    whole = received(wire.dumps(other.stage.scene(other.experiment(), None)))
    begun, ended, right = (scene["runs"][0]["trace"]["thetas"] for scene in (first, last, whole))
    assert ended == pytest.approx(right)
    assert begun == pytest.approx(right[: len(begun)])
    assert last["optimum"]["cost"] == pytest.approx(whole["optimum"]["cost"], rel=1e-12)
    assert last["banner"]["reason"] == whole["banner"]["reason"]
    assert "earlier" not in wire.dumps(last)


def test_newton_stays_on_a_large_table_until_it_cannot_run():
    x = np.random.default_rng(0).normal(size=(20_000, 2)).round(3)
    visitor = arrive({"standardize": "true"}, model="logistic")
    bring(visitor, as_csv(a=x[:, 0], b=x[:, 1], y=(x.sum(axis=1) > 0) * 1).encode())
    chosen = []
    for changes in {}, {"strength": 0.1}, {"l1_ratio": 1.0}:
        visitor.change(changes)
        chosen.append(visitor.experiment("first").settings.solver)
    assert chosen == ["newton", "newton", "gd"]
