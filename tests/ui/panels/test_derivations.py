"""The worked numbers, against the same sums done plainly."""

import re

import numpy as np
import pytest

from tests.core.making import rows_for
from tests.ui.making import as_csv, experiment_of, scene_of
from ui.export.scripts import Scripts
from ui.panels import text as formulas
from ui.panels.pins import as_pin


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def experiment_on(model, rows=4, width=1, **changes):
    features, target = rows_for(model, rows=rows, width=width)
    columns = {f"x{j}": column.round(2) for j, column in enumerate(features.T)}
    return experiment_of(as_csv(**columns, y=target.round(2)), model=model, target="y", **changes)


def panels_of(experiment, view="step"):
    return {panel["kind"]: panel for panel in scene_of(experiment, view)["panels"]}


def pages_of(sheet):
    """Each as its rows, in full, and its totals."""
    return [
        (
            [
                [*row, *map(str, more)]
                for row, more in zip(own or sheet["texts"], numbers, strict=True)
            ],
            totals,
        )
        for numbers, totals, own, _ in sheet["pages"]
    ]


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(
    "model", ["linear", "ridge", "elastic-net", "huber", "logistic", "softmax"]
)
def test_the_rows_add_up_to_the_slope_of_the_tangent(model, standardize):
    start = {"random_start": True, "steps": 3, "strength": 0.05, "standardize": standardize}
    shown = panels_of(experiment_on(model, rows=97, **start))
    frames = shown["tangent"]["frames"]
    for frame, (rows, totals) in enumerate(pages_of(shown["sheet"])):
        x, y, prediction, error, product = np.array([[*map(number, r[-5:])] for r in rows]).T
        assert model == "huber" or error == pytest.approx(prediction - y, abs=2e-3)
        assert product == pytest.approx(error * x, rel=2e-4)
        assert number(totals[0][1]) == pytest.approx(product.mean(), abs=2e-3)
        assert number(totals[-1][1]) == pytest.approx(frames["slopes"][frame], rel=1e-4)
        slopes = np.gradient(frames["curves"][frame], frames["values"], edge_order=2)
        drawn = np.interp(frames["at"][frame], frames["values"], slopes)
        assert drawn == pytest.approx(frames["slopes"][frame], abs=0.02 * np.ptp(slopes))


def test_stochastic_descent_is_worked_on_its_own_batch():
    experiment = experiment_on("linear", rows=30, solver="sgd", batch_size=3, steps=5)
    rows, totals = pages_of(panels_of(experiment)["sheet"])[2]
    batch = experiment.descent.trace.moves[2].step.values["batch"]
    assert [int(row[0]) for row in rows] == (batch + 2).tolist()
    assert number(totals[0][1]) == pytest.approx(np.mean([number(r[-1]) for r in rows]), abs=1e-3)


@pytest.mark.parametrize("table_units", [True, False])
def test_the_first_steps_can_be_checked_by_hand_in_either_units(table_units):
    experiment = experiment_on(
        "linear", 9, topic="steps", table_units=table_units, learning_rate=0.1
    )
    x, y = experiment.fit.dataset.features[:, 0], experiment.fit.dataset.target
    x = x if table_units else (x - x.mean()) / x.std()
    rows = panels_of(experiment)["sheet"]["texts"]
    table = np.array([[*map(number, row)] for row in rows])
    for _, intercept, weight, *rest in table:
        errors = intercept + weight * x - y
        assert rest == pytest.approx(
            [errors.mean(), errors @ x / 9, errors @ errors / 18], abs=1e-4
        )
    follows = np.allclose(table[1:, 1:3], table[:-1, 1:3] - 0.1 * table[:-1, 3:5], atol=1e-4)
    assert follows != table_units


@pytest.mark.parametrize("table_units", [True, False])
@pytest.mark.parametrize("model", ["linear", "ridge"])
def test_the_normal_equation_as_shown_has_the_solution_shown(model, table_units):
    experiment = experiment_on(model, 20, 2, topic="formula", table_units=table_units)
    latex = " ".join(formula for _, formula in panels_of(experiment)["derivation"]["lines"][1:])
    gram, pull, *ridge, theta = (
        np.array([[float(cell) for cell in row.split("&")] for row in body.split(r"\\")])
        for body in re.findall(r"begin{bmatrix}(.*?)\\end", latex)
    )
    left = gram + (np.diag(ridge[0][0]) if model == "ridge" else 0)
    assert np.linalg.solve(left, pull) == pytest.approx(theta, rel=1e-3)
    optimum = experiment.fit.reference
    assert theta.ravel() == pytest.approx(
        optimum.coefficients if table_units else optimum.theta, rel=1e-5
    )


@pytest.mark.parametrize("model", ["logistic", "softmax"])
def test_the_likelihood_is_the_product_and_log_loss_its_logarithm(model):
    experiment = experiment_on(model, topic="likelihood", strength=0.1, steps=5)
    rows, totals = pages_of(panels_of(experiment)["sheet"])[-1]
    product = np.prod([number(row[-2]) for row in rows])
    expected = [product, np.log(product), -np.log(product) / 4]
    assert [number(value) for _, value in totals] == pytest.approx(expected, rel=1e-3)


def test_a_likelihood_too_small_for_a_float_is_still_written():
    experiment = experiment_on("logistic", 2000, topic="likelihood", steps=1)
    assert panels_of(experiment)["sheet"]["pages"][0][1][0][1] == "8.71e−603"  # 2⁻²⁰⁰⁰


def test_many_weights_are_the_largest_by_name_and_the_rest_in_one_row():
    experiment = experiment_on("lasso", 80, 30, steps=5)
    weights = panels_of(experiment, "descent")["weights"]
    sizes, others = np.abs(experiment.fit.reference.theta), weights["others"].astype(int)
    assert sorted([*weights["named"], *others]) == list(range(1, 31))
    assert sizes[weights["named"]].min() >= sizes[others].max()
    assert weights["figure"]["layout"]["yaxis"]["ticktext"][-1] == "22 others"
    assert weights["free"] == pytest.approx(experiment.but(strength=0.0).fit.reference.theta)
    assert "predicted" in panels_of(experiment.but(predictions=True), "descent")


def test_a_pin_keeps_its_run_when_a_penalty_lets_a_redundant_term_back_in():
    content = as_csv(a=[1, 2, 4, 5], b=[2, 4, 8, 10], y=[1, 3, 2, 6])
    plain = experiment_of(content, model="ridge", strength=0, solver="momentum")
    pins = [as_pin(plain)]
    (ghost,) = scene_of(experiment_of(content, model="ridge", strength=0.5, pins=pins))["pins"]
    assert ghost["trace"]["thetas"][-1] == pytest.approx([*plain.descent.trace.thetas[-1], 0])
    assert re.fullmatch(r"Momentum, α = [\d.]+, λ = 0", ghost["label"])


def test_the_source_shown_has_only_what_is_in_use():
    def source(model, **changes):
        return panels_of(experiment_on(model, topic="code", steps=2, **changes))["source"]["source"]

    assert len(source("ridge").splitlines()) <= 8
    assert [word in source("ridge") for word in ("shrink", "decay", "trials")] == [False] * 3
    assert "shrink" in source("lasso")
    assert "decay" in source("ridge", schedule="decay")


@pytest.mark.parametrize(("model", "most"), [("linear", 24), ("lasso", 25), ("logistic", 30)])
def test_the_script_for_plain_descent_is_short(model, most):
    script = Scripts(experiment_on(model, steps=2)).numpy()
    beside_the_data = re.sub(r"(?s)rows = np.array\(\[.*?\n\]\)", "", script)
    assert len([line for line in beside_the_data.splitlines() if line]) <= most


@pytest.mark.parametrize("along", range(9))
def test_the_rule_updates_the_parameter_whose_slope_was_derived(along):
    experiment = experiment_on("softmax", 40, 2, along=along, steps=2)
    shown = panels_of(experiment)
    assert experiment.fit.parameter_names[along] in shown["rule"]["workings"][0]["rows"]
    slope = shown["tangent"]["frames"]["slopes"][0]
    assert formulas.number(slope, 4) in shown["rule"]["workings"][0]["latex"]


def test_the_weights_chart_names_the_strength_that_ranked_them_once_that_has_moved():
    def caption(**changes):
        experiment = experiment_of(model="lasso", sample="sparse", degree=2, **changes)
        return scene_of(experiment)["panels"][0]["caption"], experiment.fit.problem.penalty.strength

    usual, ranked_at = caption()
    assert "weights; each tick" in usual
    assert (
        f"weights, as ranked at λ = {ranked_at:g}; each tick" in caption(strength=ranked_at / 10)[0]
    )
