"""Logarithms, interactions and baselines, against the same formulas in statsmodels."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

from core.design import matrix
from core.design.logarithms import relogged
from core.errors import InputError, Mendable
from core.fitting.metrics import measure
from core.fitting.report import report
from data.predicting.answers import Answers
from data.predicting.matching import NewRows
from data.reading import read_table
from tests.houses import FEATURES, MODELS, by_size, houses
from tests.ui.making import experiment_of

FRAME, NEW = houses(), houses(20, seed=1)


def experiment_on(frame=FRAME, **changes):
    own = {"target": "price", "features": FEATURES}
    return experiment_of(frame.to_csv(index=False), **(own | changes))


def answers_for(fit, frame=NEW):
    return Answers.of(fit, NewRows.of(read_table(frame.to_csv(index=False).encode()), fit))


@pytest.fixture(params=["written out", "as codes"])
def either_layout(request, monkeypatch):
    monkeypatch.setattr(matrix, "_WORTH_CODING", 1 if request.param == "as codes" else np.inf)


@pytest.mark.parametrize("more", [{}, {"holdout": 0.25, "standardize": False}])
@pytest.mark.parametrize(("terms", "formula"), MODELS)
def test_least_squares_agrees_with_statsmodels(terms, formula, more, either_layout):
    experiment = experiment_on(**terms, **more)
    fit, held = experiment.fit, experiment.split.held_rows
    theirs, ours = smf.ols(formula, FRAME.drop(held)).fit(method="qr"), report(fit)
    for key, values in (
        ("coefficient", theirs.params),
        ("standard_error", theirs.bse),
        ("p_value", theirs.pvalues),
    ):
        assert by_size([term[key] for term in ours["terms"]]) == pytest.approx(
            by_size(values), rel=1e-7
        )
    assert ours["adjusted_r_squared"] == pytest.approx(theirs.rsquared_adj, rel=1e-10)

    is_logged = formula.startswith("np.log")
    expected = theirs.get_prediction(NEW).summary_frame()[["mean", "obs_ci_lower", "obs_ci_upper"]]
    found = np.column_stack(list(answers_for(fit).figures.values()))
    assert found == pytest.approx(
        (np.exp(expected) if is_logged else expected).to_numpy(), rel=1e-8
    )
    if len(held):
        actual = np.log(FRAME.price) if is_logged else FRAME.price
        rmse = np.sqrt(((actual - theirs.predict(FRAME))[held] ** 2).mean())
        assert measure(fit, fit.reference.theta, experiment.split.held_out)[
            "rmse"
        ] == pytest.approx(rmse)


@pytest.mark.parametrize(("terms", "formula"), MODELS[1:4])
def test_classifiers_agree_with_statsmodels(terms, formula, either_layout):
    frame, right = houses(500), formula.split("~")[1]
    coded = frame.assign(sold=(frame.sold == "yes") * 1, grade=frame.grade.map("ABC".index))
    fit = experiment_on(frame, model="logistic", target="sold", **terms).fit
    theirs = smf.logit(f"sold ~ {right}", coded).fit(disp=False)
    errors = [term["standard_error"] for term in report(fit)["terms"]]
    assert by_size(errors) == pytest.approx(by_size(theirs.bse), rel=1e-6)
    answers, shares = answers_for(fit), theirs.predict(NEW).to_numpy()
    assert answers.probabilities["yes"].to_numpy() == pytest.approx(shares)
    assert answers.figures["prediction"].to_pylist() == np.where(shares > 0.5, "yes", "no").tolist()

    answers = answers_for(experiment_on(frame, model="softmax", target="grade", **terms).fit)
    shares = smf.mnlogit(f"grade ~ {right}", coded).fit(disp=False).predict(NEW).to_numpy()
    assert np.column_stack(list(answers.probabilities.values())) == pytest.approx(shares, abs=1e-7)
    assert answers.figures["prediction"].to_pylist() == ["ABC"[k] for k in shares.argmax(axis=1)]


def test_without_an_intercept_too():
    fit = experiment_on(
        features=["area", "age"], intercept=False, interactions=[["area", "age"]]
    ).fit
    theirs = smf.ols("price ~ 0 + area * age", FRAME).fit()
    assert report(fit)["adjusted_r_squared"] == pytest.approx(theirs.rsquared_adj)
    upper = theirs.get_prediction(NEW).summary_frame().obs_ci_upper
    assert answers_for(fit).figures["upper"].to_numpy() == pytest.approx(upper)


def test_each_name_stands_beside_its_own_coefficient_and_products_come_last(either_layout):
    pairs = [["town", "lift"], ["lift", "town"], ["area", "area"]]
    fit = experiment_on(
        features=["area", "town", "lift"],
        log=["area"],
        baselines={"town": "sion"},
        interactions=pairs,
    ).fit
    towns = ["Bern", "Chur", "Zug"]
    lines = {"intercept": 1, "log(area)": np.log(FRAME.area)}
    lines |= {f"town = {town}": FRAME.town == town for town in towns}
    lines["lift = yes"] = lift = FRAME.lift == "yes"
    lines |= {f"(town = {town})·(lift = yes)": (FRAME.town == town) & lift for town in towns}
    lines["log(area)²"] = np.log(FRAME.area) ** 2
    assert fit.design.names == list(lines)
    columns = np.column_stack(np.broadcast_arrays(*lines.values()))
    assert fit.reference.coefficients == pytest.approx(np.linalg.lstsq(columns, FRAME.price)[0])


def test_a_number_treated_as_categories_takes_its_baseline_in_any_spelling():
    frame = FRAME.assign(rooms=FRAME.age % 3 + 9)
    fit = experiment_on(
        frame, features=["rooms"], categorical=["rooms"], baselines={"rooms": "10.0"}
    ).fit
    assert fit.design.names == ["intercept", "rooms = 9", "rooms = 11"]
    assert fit.reference.coefficients[0] == pytest.approx(frame.price[frame.rooms == 10].mean())


def test_a_value_that_is_not_positive_is_refused_unless_a_gap_takes_its_row():
    frame = FRAME.astype({"age": float})
    frame.loc[[5, 9], "area"] = 0, -2
    with pytest.raises(Mendable, match=r"'area' has 0 on line 7.*logarithm.*1 more row") as refusal:
        experiment_on(frame, log=["price", "area"])
    assert refusal.value.changes == {"log": ["price"]}
    frame.loc[[5, 9], "age"] = np.nan
    assert len(experiment_on(frame, log=["area"]).fit.dataset) == len(frame) - 2


def test_too_many_products_are_refused_before_they_are_made():
    frame = houses(600).assign(a=np.arange(600) % 50, b=np.arange(600) // 12)
    with pytest.raises(InputError, match=r"2,499 terms.*interactions"):
        experiment_on(frame, features=["a", "b"], categorical=["a", "b"], interactions=[["a", "b"]])


def test_logarithms_can_be_undone_to_the_digit():
    rows = relogged(experiment_on(log=["area", "price"]).fit.dataset)
    assert (rows.cells[:, 0].tolist(), rows.target.tolist()) == (
        FRAME.area.tolist(),
        FRAME.price.tolist(),
    )
