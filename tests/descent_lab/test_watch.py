import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge

import descent_lab
from tests.core.making import rows_for
from tests.houses import FEATURES, MODELS, houses

X, Y = rows_for("linear", rows=40, width=2)


def test_it_takes_settings_by_name_and_a_frame_with_labels():
    frame = pd.DataFrame({"ones": 1, "a": X[:, 0], "kind": np.where(X[:, 1] > 1, "p", "q")})
    run = descent_lab.watch(
        frame, Y, model="ridge", strength=np.float32(0.25), standardize=False, solver="momentum"
    )
    peer = Ridge(2 * 40 * 0.25).fit(np.column_stack([X[:, 0], X[:, 1] <= 1]), Y)
    assert run.names == ["intercept", "a", "kind = q"]
    assert run.coefficients == pytest.approx([peer.intercept_, *peer.coef_], abs=1e-6)
    assert run.verdict.startswith(f"Converged in {run.trace.index[-1]} steps")
    assert run.trace.loc[0].tolist() == pytest.approx([0, 0, 0, (Y**2).mean() / 2])


@pytest.mark.parametrize(
    "given",
    [{"rate": 1}, {"sample": "galton"}, {"steps": 0}, {"solver": "exact"}, {"view": "penalty"}],
)
def test_a_bad_option_is_named(given):
    with pytest.raises(ValueError, match=f"'{next(iter(given))}'"):
        descent_lab.watch(X, Y, **given)


def test_it_draws_without_streamlit():
    code = (
        "import sys, descent_lab; descent_lab.watch([1, 2, 4], [2, 3, 7], steps=5)._repr_html_();"
        "sys.exit('streamlit' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(("terms", "formula"), MODELS[2:4])
def test_it_takes_terms_and_predicts_new_rows_by_name(terms, formula):
    frame, new = houses(), houses(5, seed=1).set_axis(list("vwxyz"))
    run = descent_lab.watch(frame[FEATURES], frame.price, steps=3, **terms)
    theirs = smf.ols(formula, frame).fit()
    assert run.exact["adjusted_r_squared"] == pytest.approx(theirs.rsquared_adj)
    expected = theirs.get_prediction(new).summary_frame().obs_ci_upper.to_numpy(copy=True)
    new.loc["w", "town"], new.loc["y", "area"], expected[[1, 3]] = "Rome", np.nan, np.nan
    found = run.predict(new[new.columns[::-1]])
    assert found.upper.to_numpy() == pytest.approx(expected, nan_ok=True)
    assert "'Rome'" in found.note["w"]
    with pytest.raises(ValueError, match="'X' has no column 'age'"):
        run.predict(new.drop(columns="age"))


def test_arrays_are_matched_by_place_with_or_without_their_ones():
    run = descent_lab.watch(np.column_stack([np.ones(40), X]), Y, steps=2)
    expected = run.coefficients @ [1, 1, 5]
    for row in [1, 1, 5], [1, 5]:
        assert run.predict([row], exact=False).prediction.tolist() == pytest.approx([expected])
    with pytest.raises(ValueError, match="'X' must have 2 columns"):
        run.predict([1, 5])
    with pytest.raises(ValueError, match="logarithm of 'x1'"):
        descent_lab.watch(np.where(X > 1, "p", "q"), Y, log=["x1"])


def test_labels_and_classes_keep_the_types_that_they_were_given():
    frame = houses().assign(rooms=lambda own: own.age % 3, sold=lambda own: own.sold == "yes")
    features = frame[["area", "rooms"]].astype({"rooms": "category"})
    run = descent_lab.watch(features, frame.sold, model="logistic", steps=2)
    expected = smf.logit("I(1 * sold) ~ area + C(rooms)", frame).fit(disp=False).predict(frame)
    assert run.predict(frame).prediction.tolist() == (expected > 0.5).tolist()
    for row in frame.iloc[3], {"area": [frame.area[3], 1], "rooms": [frame.rooms[3], None]}:
        assert run.predict(row)["probability of 1"].iloc[0] == pytest.approx(expected[3])


def test_watch_arrives_unless_told_how_to_run():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 50))
    twins, y = np.column_stack([a, a + b / 1000]), a + noise
    run = descent_lab.watch(twins, y)
    assert run.coefficients == pytest.approx([term["coefficient"] for term in run.exact["terms"]])
    assert "Newton was chosen for you" in run.verdict
    assert descent_lab.watch(twins, y, solver="gd").verdict.startswith("Crawling")


@pytest.mark.parametrize(
    ("options", "peer"),
    [
        ({"model": "ridge", "strength": 1}, Ridge(1)),
        (
            {"model": "elastic-net", "strength": 0.3, "l1_ratio": 0.2},
            ElasticNet(0.3, l1_ratio=0.2, tol=1e-12),
        ),
        ({"model": "elastic-net", "strength": 0.3}, ElasticNet(0.3, tol=1e-12)),
        ({"model": "logistic", "strength": 2}, LogisticRegression(C=2, tol=1e-12)),
    ],
)
def test_in_scikit_learns_convention_the_penalty_is_scikit_learns(options, peer):
    y = Y > 2 if options["model"] == "logistic" else Y
    run = descent_lab.watch(X, y, convention="scikit-learn", standardize=False, **options)
    weights = [term["coefficient"] for term in run.exact["terms"][1:]]
    assert weights == pytest.approx(peer.fit(X, y).coef_.ravel(), rel=1e-5)


@pytest.mark.parametrize(("model", "convention"), [("huber", "scikit-learn"), ("lasso", "course")])
def test_a_convention_with_no_name_for_the_penalty_is_refused(model, convention):
    with pytest.raises(ValueError, match="'convention'"):
        descent_lab.watch(X, Y, model=model, convention=convention, strength=1)
