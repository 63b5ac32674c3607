"""`descent_lab.fit`, and the result that it shares with `watch`."""

import gc
import re
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn import metrics

import descent_lab
from descent_lab.fit_command import main
from tests.houses import FEATURES, houses

TEACHING = Path(__file__).parents[2] / "data/samples/teaching.csv"
HOUSES = houses()


def test_it_is_exact_unless_a_solver_is_named():
    exact = descent_lab.fit(TEACHING, target="profit")
    assert exact.coefficients == pytest.approx([-3.89578, 1.19303], abs=1e-5)
    assert (exact.trace, exact.verdict, exact.exact["steps"]) == (None, "Exact solution.", None)
    options = {"solver": "gd", "standardize": False, "learning_rate": 0.01, "steps": 1500}
    run = descent_lab.fit(str(TEACHING), "profit", **options)
    assert run.coefficients == pytest.approx([-3.63029, 1.16636], abs=1e-5)
    assert (run.trace.index[-1], run.exact) == (1500, exact.exact | {"terms": run.exact["terms"]})
    idle = descent_lab.fit(TEACHING, "profit", learning_rate=0.1)
    assert idle.exact["notes"] == ["No effect with solver='exact': 'learning_rate'."]


def test_it_prints_as_the_command_does(capsys):
    assert main([str(TEACHING), "--target", "profit", "--holdout", "0.2"]) == 0
    result, printed = descent_lab.fit(TEACHING, "profit", holdout=0.2), capsys.readouterr().out
    assert f"{result}\n" == f"{result!r}\n" == printed
    assert "held out, 19 rows:   R² " in printed
    cell = result._repr_html_()
    assert "\n".join(printed.splitlines()[3:]) in cell
    assert "<iframe" not in cell


def test_a_notebook_gets_the_verdict_before_the_frame_and_names_as_text():
    frame = HOUSES.rename(columns={"area": "<b>$a$", "price": "<i>y"})
    run = descent_lab.watch(frame[["<b>$a$"]], frame["<i>y"], steps=3)
    before, after = re.split("<iframe.*</iframe>", run._repr_html_(), flags=re.DOTALL)
    assert run.verdict.split(":")[0] in before
    assert "&lt;i&gt;y" in before
    assert "&lt;b&gt;$a$" in after


@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_the_held_out_measures_are_those_of_rows_that_the_fit_has_not_seen(model):
    frame = HOUSES.assign(y=HOUSES.price if model == "linear" else (HOUSES.sold == "yes") * 1)
    options = {"model": model, "holdout": 0.2, "split_seed": 3}
    result = descent_lab.fit(frame, "y", features=FEATURES, **options)
    held = frame.iloc[result._experiment.split.held_rows]
    peer = (smf.ols if model == "linear" else smf.logit)(
        "y ~ area + age + town + lift", frame.drop(held.index)
    )
    predicted = peer.fit(**({"disp": False} if model == "logistic" else {})).predict(held)
    if model == "linear":
        expected = {
            "r_squared": metrics.r2_score(held.y, predicted),
            "adjusted_r_squared": None,
            "rmse": metrics.root_mean_squared_error(held.y, predicted),
        }
    else:
        expected = {
            "accuracy": metrics.accuracy_score(held.y, predicted > 0.5),
            "baseline_accuracy": (held.y == frame.y.mode()[0]).mean(),
            "log_loss": metrics.log_loss(held.y, predicted),
        }
    assert result.exact["held_out"] == pytest.approx({"rows_used": 30, **expected})
    assert result.exact["rows_used"] == 120
    watched = descent_lab.watch(frame[FEATURES], frame.y, steps=2, **options)
    assert watched.exact["held_out"] == pytest.approx(result.exact["held_out"])


def test_a_share_too_small_to_hold_a_row_is_pointed_out():
    exact = descent_lab.fit(TEACHING, "profit", holdout=0.001).exact
    assert ("held_out" in exact, exact["notes"][0][:18]) == (False, "No row is held out")


def test_notes_name_the_option_that_was_probably_wanted():
    assert "'split_seed'" in descent_lab.fit(TEACHING, holdout=0.2, seed=4).exact["notes"][-1]
    summed = descent_lab.fit({"x": [0, 5, 10, 15, 30], "y": [1, 9, 21, 29, 60]}, "y")
    assert "pass keep_totals=True" in str(summed)


def test_watch_cross_validates_as_fit_does():
    options = {"model": "lasso", "strength": "one-se", "convention": "scikit-learn"}
    run = descent_lab.watch(HOUSES[FEATURES], HOUSES.price, **options)
    fitted = descent_lab.fit(HOUSES, "price", features=FEATURES, **options)
    assert run.exact["lambda"] == fitted.exact["lambda"] > 0
    assert run.coefficients == pytest.approx(fitted.coefficients, rel=1e-4)


def test_rows_with_gaps_are_left_out_and_named():
    frame = HOUSES[["area", "price"]].copy()
    frame.iloc[[0, 7], 0] = np.nan, np.inf
    exact = descent_lab.fit(frame, "price").exact
    assert exact["rows_used"] == 148
    assert "(lines 2, 9)" in exact["notes"][0]
    assert "line 2 is the DataFrame's first row" in exact["notes"][1]
    with pytest.raises(ValueError, match=r"row 0 .*descent_lab\.fit"):
        descent_lab.watch(frame[["area"]], frame.price)


def test_a_result_outlives_changes_to_the_frame_and_to_what_it_gave():
    frame = HOUSES[["area", "price"]].copy()
    result, expected = descent_lab.fit(frame, "price"), descent_lab.fit(frame, "price").exact
    frame.iloc[:, 1] = 0.0
    result.exact["terms"].clear()
    assert result.exact == expected


def test_a_question_names_the_keywords_that_answer_it():
    frame = HOUSES[["area", "age", "price"]].copy()
    frame.loc[3, "age"], frame.loc[9, "area"] = -999, 99999
    options = {}
    for _ in range(2):
        with pytest.raises(ValueError, match="code for missing") as asked:
            descent_lab.fit(frame, "price", **options)
        options = eval(f"dict({re.search('Pass (.*) or real=', str(asked.value))[1]})")
    assert descent_lab.fit(frame, "price", **options).exact["rows_used"] == 148
    assert descent_lab.fit(frame, "price", missing=-999, real=[99999]).exact["rows_used"] == 149
    by_column = descent_lab.fit(frame, "price", missing={"age": -999}, real={"area": [99999]})
    assert by_column.exact["rows_used"] == 149


def test_reading_options_are_keywords_or_the_setting_of_a_link(tmp_path):
    (file := tmp_path / "t.csv").write_text("x;y\n1,250;2\n100;3\n2,500;9\n")
    with pytest.raises(ValueError, match="decimal=','"):
        descent_lab.fit(file, "y")
    for options in {"decimal": ","}, {"reading": {"decimal": ","}}:
        slope = descent_lab.fit(file, "y", **options).coefficients[1]
        assert slope == pytest.approx(np.polyfit([1.25, 100, 2.5], [2, 3, 9], 1)[0])


def test_options_may_be_of_the_types_at_hand():
    frame = pd.DataFrame(np.column_stack([HOUSES.area, HOUSES.age % 3, HOUSES.sold == "yes"]))
    options = {"model": "logistic", "positive": 0, "categorical": 1, "baselines": {1: 2}}
    result = descent_lab.fit(
        frame, 2, features=frame.columns[:2], strength=np.float32(1), **options
    )
    assert (result.names, result.exact["positive"]) == (["intercept", "0", "1 = 0", "1 = 1"], "0")
    assert result.predict(frame.iloc[5]).equals(result.predict(frame.iloc[[5]]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"modle": "ridge"}, "Did you mean 'model'"),
        ({"lambda_": 1}, "Did you mean 'strength'"),
        ({"test_size": 0.2}, "Did you mean 'holdout'"),
        ({"weights": 1}, "The main ones are target,"),
        ({"holdout": 20}, "'holdout' must be a number from 0 to 0.8"),
        ({"strength": "best"}, "'strength' needs a penalized model, such as model='ridge'"),
        ({"model": "ridge", "strength": "least"}, "best or one-se"),
        ({"model": "ridge", "l1_ratio": 0.5}, "'l1_ratio' needs"),
        ({"model": "lasso", "solver": "newton"}, "'solver' cannot run here"),
        ({"dropped_features": "aera"}, "no column 'aera'"),
        ({"dropped_features": "age", "features": FEATURES}, "leave out 'features'"),
        ({"sheet": "a"}, "'sheet' is for a file"),
        ({"log": "town"}, "no logarithm of 'town'"),
    ],
)
def test_a_refusal_names_the_keyword(options, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        descent_lab.fit(HOUSES, "price", **options)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (np.ones((5, 2)), "of type ndarray"),
        (pd.DataFrame(), "is empty"),
        ({"x": [1, 2], "y": [1]}, "one length"),
        ("nowhere.csv", "Cannot read"),
    ],
)
def test_what_is_no_table_is_refused(table, cause):
    with pytest.raises(ValueError, match=cause):
        descent_lab.fit(table)


def test_it_predicts_from_a_frame_a_row_or_a_file_whichever_it_was_fitted_on(tmp_path):
    frame = HOUSES.assign(area=[f"{area} m²" for area in HOUSES.area], floor=HOUSES.age % 4)
    frame = frame.astype({"floor": "category"})
    frame.to_csv(file := tmp_path / "houses.csv", index=False)
    peer = smf.ols("price ~ area + town + C(age % 4)", HOUSES).fit()
    expected = peer.get_prediction(HOUSES).summary_frame().obs_ci_upper.to_numpy()
    for table in frame, file:
        result = descent_lab.fit(
            table, "price", features=["area", "town", "floor"], categorical="floor"
        )
        for new in frame, file, pd.read_csv(file):
            assert result.predict(new).upper.to_numpy() == pytest.approx(expected)
        for row in frame.iloc[4], frame.iloc[4].to_dict():
            assert result.predict(row).upper.tolist() == pytest.approx([expected[4]])
        new = frame.iloc[[5, 2]].assign(floor=[np.nan, float(frame.floor[2])])
        assert result.predict(new).upper.dropna().to_dict() == pytest.approx({2: expected[2]})
        with pytest.raises(ValueError, match="no column 'town'"):
            result.predict(frame.drop(columns="town"))


@pytest.mark.parametrize("classes", [(False, True), (3, 10), (0.0, 1.0), ("no", "yes")])
def test_predicted_classes_are_the_frames_own_values(classes):
    frame = HOUSES[["area"]].assign(y=[classes[is_sold] for is_sold in HOUSES.sold == "yes"])
    predicted = descent_lab.fit(frame, "y", model="logistic").predict(frame).prediction
    assert set(predicted) == set(classes)
    assert (predicted == frame.y).mean() > 0.55


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"model": "ridge", "strength": "best", "standardize": False},
        {"model": "huber", "solver": "adam", "steps": 20, "holdout": 0.2},
        {"model": "network", "steps": 20},
        {"model": "curve", "formula": "a*exp(k*x)"},
    ],
)
def test_the_rows_go_with_the_result(options):
    """Or else a loop of fits, as in a bootstrap, would fill the memory."""
    x = np.linspace(0, 1, 50)
    gc.disable()
    try:
        result = descent_lab.fit(pd.DataFrame({"x": x, "y": np.exp(x) + x % 0.1}), "y", **options)
        assert "of 'y'" in str(result)
        rows = weakref.ref(result._fit.dataset)
        del result
        assert rows() is None
    finally:
        gc.enable()
