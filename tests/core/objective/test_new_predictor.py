"""A predictor that exists in this file alone, is not linear in θ, and has no exact optimum."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

from core.errors import InputError
from core.fitting.report import report
from core.fitting.selection import penalized
from core.losses.squared import Squared
from core.objective.models import MODELS, Model
from core.objective.predictor import Predictor
from core.solvers import SOLVERS
from tests.ui.making import arrive, as_csv, bring, experiment_of, scene_of
from ui.panels import text
from ui.scene.gesture import Gesture
from ui.state import actions
from ui.views import compose_scene


class Wave(Predictor):
    formula = r"a \sin(b x)"

    def names(self, design):
        return ["a", "b"]

    def start(self, design):
        return np.array([1.0, 1.0])

    def scores(self, theta, rows):
        x, a, b = rows.written_out()[-1], theta[..., :1], theta[..., 1:]
        return a * np.sin(b * x)

    def gradient(self, theta, rows, slopes):
        x, a, b = rows.written_out()[-1], theta[..., :1], theta[..., 1:]
        along = [np.sin(b * x), a * x * np.cos(b * x)]
        return np.stack([(slopes * each).sum(axis=-1) for each in along], axis=-1)


class UnsearchedWave(Wave):
    has_best_found = False


X = np.linspace(-3, 3, 60)
Y = 2 * np.sin(1.5 * X) + 0.2 * np.random.default_rng(0).normal(size=60)
TABLE = as_csv(x=X, y=Y)
BEST = curve_fit(lambda x, a, b: a * np.sin(b * x), X, Y, p0=[2, 1.5], xtol=1e-14)[0]
LEAST = np.mean((BEST[0] * np.sin(BEST[1] * X) - Y) ** 2) / 2
EITHER = pytest.mark.parametrize("model", ["wave", "unsearched"])


@pytest.fixture(autouse=True)
def models(monkeypatch):
    for name, predictor in ("wave", Wave), ("unsearched", UnsearchedWave):
        monkeypatch.setitem(MODELS, name, Model(name, "A wave", Squared, predictor=predictor))


def wave(model="wave", **changes):
    return experiment_of(TABLE, model=model, target="y", **changes)


def test_its_reference_is_the_best_found_and_is_never_called_exact():
    fit = wave().fit
    assert (fit.reference.kind, fit.reference.cost) == ("best found", pytest.approx(LEAST))
    result = report(fit)
    assert np.abs([term["coefficient"] for term in result["terms"]]) == pytest.approx(BEST)
    assert result["rmse"] == pytest.approx((2 * LEAST) ** 0.5)
    assert (result["status"], result["terms"][0]["p_value"]) == ("stopped", None)


@EITHER
@pytest.mark.parametrize("solver", [n for n, kind in SOLVERS.items() if not kind.uses_hessian])
def test_every_first_order_solver_arrives_with_nothing_set(solver, model):
    experiment = wave(model, solver=solver, steps=3000)
    assert experiment.descent.trace.costs[-1] == pytest.approx(LEAST, rel=0.02)
    assert experiment.descent.limit is None
    assert scene_of(experiment)["banner"]["kind"] != "diverged"


@pytest.mark.parametrize(
    ("model", "changes", "words"),
    [
        ("wave", {}, "Reached the best fit found"),
        (
            "wave",
            {"start": [1, 4]},
            f"no further. The lowest cost found from several starts is {LEAST:.4g}",
        ),
        ("wave", {"steps": 3}, "Out of steps"),
        ("wave", {"learning_rate": 50}, "Diverged"),
        ("unsearched", {}, "Came to rest"),
    ],
)
def test_the_verdict_says_only_what_was_measured(model, changes, words):
    scene = scene_of(wave(model, **changes))
    said = f"{scene['banner']['headline']}: {scene['banner']['reason']}"
    assert words in said
    for panel in scene["panels"]:
        said += str([panel.get("caption"), [key["label"] for key in panel.get("legend", ())]])
    assert "optimum" not in said
    assert ("best found" in said) == (model == "wave")


@EITHER
@pytest.mark.parametrize("strength", [0.0, 0.1])
def test_the_surface_is_the_true_cost(model, strength):
    scene = scene_of(wave(model, strength=strength))
    (grid,) = scene["panels"][1]["figure"]["data"]
    a, b = (side[..., None] for side in np.meshgrid(grid["x"], grid["y"]))
    true = ((a * np.sin(b * X) - Y) ** 2 / 2 + strength * (a**2 + b**2)).mean(axis=-1)
    assert grid["z"] == pytest.approx(true.clip(max=grid["z"].max()))
    assert np.mean(true > 1.001 * grid["z"].max()) < 0.2
    assert "model" not in scene, "the browser must not take it for a linear one"


@EITHER
def test_the_race(model):
    scene = scene_of(wave(model, entrants=[{"solver": "gd"}, {"solver": "lbfgs"}]), "race")
    assert [run["trace"]["costs"][-1] for run in scene["runs"]] == pytest.approx([LEAST] * 2)
    assert scene["banner"]["headline"] == "Where they end"


@EITHER
def test_a_pin_keeps_its_own_run(model):
    visitor = arrive(model=model)
    bring(visitor, TABLE.encode())
    visitor.change({"target": "y", "start": [1, 4]})
    pinned = visitor.experiment().descent.trace
    visitor.perform(actions.pin)
    visitor.change({"start": [1, 1]})
    scene = scene_of(visitor.experiment())
    assert scene["pins"][0]["trace"]["thetas"] == pytest.approx(pinned.thetas)
    assert scene["runs"][0]["trace"]["costs"][-1] < pinned.costs[-1] / 10


def test_views_that_need_a_linear_predictor_are_not_offered():
    scene = compose_scene(wave(view="step"), Gesture(), ["descent", "step", "diagnostics"])
    assert [tab["label"] for tab in scene["tabs"]] == ["Descent"]


def test_its_penalty_is_shown_on_every_parameter_and_is_not_cross_validated():
    assert r"\sum_{j}" in "".join(text.cost(wave(strength=0.1).fit))
    with pytest.raises(InputError, match="linear in its weights"):
        penalized(wave().fit)
