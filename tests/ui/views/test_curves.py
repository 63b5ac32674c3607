"""The Curve page's pictures and exports."""

import contextlib
import io
import re

import numpy as np
import pytest

from core.settings import UPLOAD
from core.solvers import SOLVERS
from data.predicting.answers import Answers
from data.predicting.matching import NewRows
from data.reading import read_table
from data.samples import SAMPLES
from tests.ui.making import arrive, as_csv, bring, experiment_of, scene_of
from ui.export.scripts import Scripts
from ui.panels import result_charts
from ui.state import actions

WAVE = {"model": "curve", "sample": "wave", "size": 60, "formula": "a*sin(w*x)"}
X = np.linspace(50, 800, 15)
NOISE = np.random.default_rng(0).normal(size=15)
UNLIKE = as_csv(x=X, y=239 * (1 - np.exp(-0.00055 * X)) + 0.1 * NOISE)


def unlike(**changes):
    return experiment_of(UNLIKE, model="curve", formula="b1*(1-exp(-b2*x))", target="y", **changes)


@pytest.mark.parametrize("standardize", [True, False])
def test_the_surface_is_the_true_cost_in_the_users_units(standardize):
    experiment = unlike(standardize=standardize, steps=20)
    scene = scene_of(experiment)
    (grid,) = scene["panels"][1]["figure"]["data"]
    a, b = (side[..., None] for side in np.meshgrid(grid["x"], grid["y"]))
    true = ((a * (1 - np.exp(-b * X)) - experiment.fit.dataset.target) ** 2).mean(axis=-1) / 2
    assert grid["z"] == pytest.approx(true.clip(max=grid["z"].max()))
    best = scene["panels"][2]["axes"] @ scene["optimum"]["theta"]
    assert best == pytest.approx([239, 0.00055], rel=0.02)
    for side, value in zip((grid["x"], grid["y"]), best, strict=True):
        assert 0.15 < (value - side[0]) / np.ptp(side) < 0.85


def test_the_opening_shows_several_minima_and_many_starts_end_in_each():
    scene = scene_of(experiment_of(**WAVE, many_starts=True, learning_rate=0.15))
    ends = {run["color"]: run["trace"]["costs"][-1] for run in scene["runs"]}
    assert (len(scene["runs"]), len(ends)) == (24, 3)
    for run in scene["runs"]:
        assert run["trace"]["costs"][-1] == pytest.approx(ends[run["color"]])
    best = sum(run["color"] == "series0" for run in scene["runs"])
    assert scene["banner"]["reason"].startswith(f"{best} end at the best fit found")


def test_this_step_shows_the_damping_and_rows_that_add_up():
    experiment = unlike(solver="lm", view="step")
    rows, rule, _ = scene_of(experiment, "step")["panels"]
    assert r"\mu" in rule["rule"]
    assert r"+ {0.2} \cdot D" in rule["workings"][1]["latex"]
    gradient = experiment.fit.problem.gradient(experiment.descent.trace.thetas[0])
    assert rows["pages"][0][0][:, -1].mean() == pytest.approx(gradient[1], rel=1e-3)


def test_a_race_and_a_pin_under_another_loss():
    race = scene_of(experiment_of(**WAVE, entrants=[{"solver": "gd"}, {"solver": "lm"}]))
    assert race["banner"]["reason"].count("the best found") == 2

    visitor = arrive(model="curve")
    bring(visitor, UNLIKE.encode())
    visitor.change({"formula": "b1*(1-exp(-b2*x))", "solver": "lm", "standardize": True})
    pinned = visitor.experiment().descent.coefficients()
    visitor.perform(actions.pin)
    visitor.change({"loss": "huber", "standardize": False})
    (pin,) = scene_of(visitor.experiment())["pins"]
    assert pin["trace"]["thetas"][-1] == pytest.approx(pinned)
    assert "squared loss" in pin["label"]


def test_doses_get_a_logarithmic_axis_and_times_do_not():
    doses = np.append(0, np.geomspace(1e-9, 1e-4, 14))
    table = as_csv(dose=doses, y=doses / (doses + 1e-7) + 0.02 * NOISE)
    experiment = experiment_of(table, model="curve", formula="a*x/(K + x)", target="y", steps=5)
    fit = scene_of(experiment)["panels"][0]
    assert (fit["figure"]["layout"]["xaxis"]["type"], "Rows at 0" in fit["caption"]) == (
        "log",
        True,
    )
    assert "1e−7" in result_charts.band_chart(experiment).figure["layout"]["xaxis"]["ticktext"]
    assert scene_of(unlike(steps=5))["panels"][0]["figure"]["layout"]["xaxis"]["type"] == "linear"


HOSTILE = r"\href{x}{$y$} %'''); raise SystemExit #"
TWO = as_csv(
    **{f'"{HOSTILE}"': X / 100, "u": NOISE, "y": 3 * np.exp(-X / 300) + NOISE + np.cos(X) / 9}
)


def awkward(**changes):
    formula = f'lambda*exp(-"{HOSTILE}"/np) + τ*u + (-2)^2/8'
    return experiment_of(TWO, model="curve", formula=formula, target="y", **changes)


def run(code):
    with contextlib.redirect_stdout(io.StringIO()), np.errstate():
        exec(code, variables := {})
    return variables


def test_a_columns_name_stays_text_in_the_heading():
    heading = "".join(scene_of(awkward(steps=2))["formula"])
    assert not re.search(r"\\href|\$|%|#", heading)
    assert r"{\char92}href" in heading


@pytest.mark.parametrize("loss", ["squared", "huber"])
@pytest.mark.parametrize("solver", SOLVERS)
def test_the_numpy_script_retraces_every_solver(solver, loss):
    experiment = awkward(solver=solver, loss=loss, delta=0.05, steps=4)
    theta = run(Scripts(experiment).numpy())["theta"]
    assert theta == pytest.approx(experiment.descent.trace.thetas[-1])


@pytest.mark.parametrize("make", [unlike, awkward])
def test_the_scipy_script_starts_and_stays_at_the_answer(make):
    experiment = make(steps=2)
    variables, terms = run(Scripts(experiment).scipy()), experiment.exact["terms"]
    assert variables["p0"] == [term["coefficient"] for term in terms]
    assert variables["best"] == pytest.approx(variables["p0"])
    errors = np.sqrt(np.diag(variables["covariance"]))
    assert errors == pytest.approx([term["standard_error"] for term in terms], rel=1e-5)
    robust = run(Scripts(make(steps=2, loss="huber")).scipy())
    assert robust["best"] == pytest.approx(robust["p0"], rel=1e-5)


@pytest.mark.parametrize(("make", "table"), [(unlike, UNLIKE), (awkward, TWO)])
def test_the_prediction_script_agrees_with_the_page(make, table):
    experiment, table = make(steps=2), read_table(table.encode())
    ours = Answers.of(experiment.fit, NewRows.of(table, experiment.fit)).figures
    theirs = run(Scripts(experiment).predictor())["predict"](
        {c.name: c.values for c in table.columns}
    )
    for key in "prediction", "lower", "upper":
        assert theirs[key] == pytest.approx(ours[key].to_numpy())


def test_each_table_keeps_its_own_formula():
    visitor = arrive(model="curve")
    bring(visitor, UNLIKE.encode())
    visitor.change({"formula": "a*x^b"})
    visitor.change({"sample": "puromycin"})
    assert visitor.settings.formula == SAMPLES["puromycin"].formula
    visitor.change({"sample": UPLOAD})
    assert visitor.settings.formula == "a*x^b"


@pytest.mark.filterwarnings("ignore:Covariance")
def test_the_scipy_script_runs_where_parameters_cannot_be_told_apart():
    experiment = experiment_of(UNLIKE, model="curve", formula="a*b*x", target="y", steps=2)
    a, b = run(Scripts(experiment).scipy())["best"]
    assert a * b == pytest.approx(X @ experiment.fit.dataset.target / (X @ X))
