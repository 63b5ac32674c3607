"""Loops as students write them, sharing no code with the rules that they are compared with."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

import descent_lab
from tests.core.making import rows_for

WRONG = ["sum-not-mean", "divided-twice", "wrong-sign", "one-at-a-time", "one-slope-for-all"]
PENALIZED = ["intercept-penalized", "penalty-without-rate"]
CASES = [
    *((name, "linear", 0) for name in ["correct", "standardized", "no-half", *WRONG]),
    *((name, "ridge", 0.05) for name in ["correct", "standardized", "no-half", *WRONG, *PENALIZED]),
    *((name, "lasso", 0.05) for name in ["correct", "sum-not-mean", *PENALIZED]),
    *((name, "logistic", 0.02) for name in ["correct", "perceptron", *WRONG, *PENALIZED]),
]


def loop(name, model, x, y, alpha, lam, steps=30):
    if name == "standardized":
        x = (x - x.mean(axis=0)) / x.std(axis=0)
    x = np.column_stack([np.ones(len(y)), x])
    theta, m, thetas = np.zeros(x.shape[1]), len(y), []

    def gradient():
        predictions = (
            1 / (1 + np.exp(-np.clip(x @ theta, -99, 99))) if model == "logistic" else x @ theta
        )
        errors = (predictions > 0.5 if name == "perceptron" else predictions) - y
        factor = {"sum-not-mean": m, "divided-twice": 1 / m, "no-half": 2, "wrong-sign": -1}
        penalty = lam * np.sign(theta) if model == "lasso" else 2 * lam * theta
        penalty[0] *= name == "intercept-penalized"
        penalty /= alpha if name == "penalty-without-rate" else 1
        return factor.get(name, 1) * x.T @ errors / m + penalty

    for _ in range(steps):
        thetas.append(theta.copy())
        if name == "one-at-a-time":
            for j in range(len(theta)):
                theta[j] -= alpha * gradient()[j]
        else:
            theta -= alpha * (gradient().sum() if name == "one-slope-for-all" else gradient())
    return np.array(thetas)


@pytest.mark.parametrize(("seed", "decimals"), [(0, 6), (1, 6), (2, 15)])
@pytest.mark.parametrize(("name", "model", "strength"), CASES)
def test_each_loop_is_named_from_its_printed_iterates(name, model, strength, seed, decimals):
    x, y = rows_for(model, rows=40, width=1 + seed, seed=seed)
    thetas = loop(name, model, x, y, 0.02, strength).round(decimals)
    found = descent_lab.check(x, y, thetas, learning_rate=0.02, model=model, strength=strength)
    assert found.name == name, found.message


def test_a_difference_too_small_for_one_step_is_found_over_many():
    x, y = rows_for("linear", width=1)
    for name in ("correct", "intercept-penalized"):
        thetas = loop(name, "ridge", x, y, 0.001, 0.0005, steps=300).round(6)
        assert descent_lab.check(x, y, thetas, 0.001, "ridge", 0.0005).name == name


def test_a_right_loop_that_blew_up_is_correct_and_its_rate_is_blamed():
    x, y = rows_for("linear")
    with np.errstate(all="ignore"):
        thetas = loop("correct", "linear", x, y, 5.0, 0, steps=400)
    assert np.isnan(thetas[-1]).all()
    frame = pd.DataFrame(x, columns=list("abc")).assign(ones=1)
    found = descent_lab.check(frame, y[:, None], thetas[..., None], learning_rate=5)
    assert found.name == "correct"
    assert "Will diverge: the steps will overshoot" in found.message
    assert "too high (α = 5 is above this data's limit" in found.message


def test_single_precision_is_precise_enough():
    x, y = rows_for("logistic")
    thetas = loop("correct", "logistic", x, y, 0.1, 0).astype(np.float32)
    assert descent_lab.check(x, y, thetas, 0.1, "logistic").name == "correct"


def test_a_rate_that_no_known_factor_explains_is_said_and_is_no_mistake():
    x, y = rows_for("linear", width=1)
    found = descent_lab.check(x, y, loop("correct", "linear", x, y, 0.02, 0).round(6), 0.008)
    assert (found.name, found.is_right, found.findings["learning_rate"]) == ("correct", True, 0.02)
    assert "those of α = 0.02, not of the 0.008 given" in found.message


def test_without_a_rate_a_wrong_scale_is_only_mentioned():
    x, y = rows_for("linear", rows=47, width=1)
    found = descent_lab.check(x, y, loop("sum-not-mean", "linear", x, y, 0.01, 0))
    assert (found.is_right, found.findings["learning_rate"]) == (True, 0.47)
    assert "If you set α = 0.01, the gradient is a sum" in found.message


@pytest.mark.parametrize(("steps", "row"), [(30, 7), (3000, 2500)])
def test_what_fits_no_rule_is_located_and_not_guessed_at(steps, row):
    x, y = rows_for("linear", width=1)
    thetas = loop("correct", "linear", x, y, 0.0005, 0, steps).round(6)
    thetas[row, 1] = 0.5
    found = descent_lab.check(x, y, thetas, 0.0005)
    assert (found.name, found.is_right) == ("unknown", False)
    assert f"at step {row:,}:" in found.message
    assert ", 0.5], not to" in found.message
    assert "The weight of 'x1' moved" in found.message
    assert "α" not in found.message


def test_rows_from_after_a_loop_has_arrived_are_not_held_against_it():
    x, y = rows_for("linear", width=1)
    late = loop("correct", "linear", x, y, 0.5, 0, steps=300)[-2:].round(6)
    assert descent_lab.check(x, y, late, 0.5).name in ("correct", "unknown")


def test_a_loop_with_the_courses_lambda_is_right_and_is_told_what_that_is_here():
    x, y = rows_for("linear", rows=50)
    found = descent_lab.check(x, y, loop("correct", "ridge", x, y, 0.02, 0.05), 0.02, "ridge", 5)
    assert (found.name, found.findings["strength"]) == ("correct", pytest.approx(0.05))
    assert "convention of the course" in found.message


def test_a_history_may_be_pairs_a_frame_or_lines_of_text():
    x, y = rows_for("linear", width=2)
    thetas = loop("wrong-sign", "linear", x, y, 0.02, 0)
    pairs = [(theta[1:], theta[0]) for theta in thetas]
    for given in (pairs, pd.DataFrame(thetas), [f"{theta}\n" for theta in thetas], str(thetas)):
        assert descent_lab.check(x, y, given).name == "wrong-sign"


X, Y = rows_for("linear", rows=9, width=2)
THETAS = loop("correct", "linear", X, Y, 0.01, 0, steps=3)


@pytest.mark.parametrize(
    ("argument", "given"),
    [
        ("X", {"X": np.where(X > 1, np.nan, X)}),
        ("X", {"X": X[None]}),
        ("X", {"X": [[1, 2], [3]]}),
        ("y", {"y": Y[1:]}),
        ("y", {"y": np.append(Y[1:], np.inf)}),
        ("y", {"model": "logistic"}),
        ("thetas", {"thetas": THETAS[:, :2]}),
        ("thetas", {"thetas": THETAS[0]}),
        ("thetas", {"thetas": THETAS[:1]}),
        ("thetas", {"thetas": [THETAS[0], THETAS[1, :2]]}),
        ("thetas", {"thetas": np.vstack([[np.nan] * 3, THETAS])}),
        ("thetas", {"thetas": "cost 3.5\ncost 2.5"}),
        ("thetas", {"thetas": None}),
        ("thetas", {"thetas": [[], []]}),
        ("thetas", {"thetas": [[10**400, 1, 1], [1, 2, 3]]}),
        ("learning_rate", {"learning_rate": -1}),
        ("model", {"model": "forest"}),
        ("strength", {"strength": 1}),
        ("alpha", {"alpha": 1}),
    ],
)
def test_a_bad_argument_is_named(argument, given):
    with pytest.raises(ValueError, match=f"'{argument}'"):
        descent_lab.check(**({"X": X, "y": Y, "thetas": THETAS} | given))


def test_the_rows_go_with_the_finding():
    x = np.random.default_rng(0).normal(size=(40, 2))
    y = x @ [1, 2] + x[:, 0] ** 2
    gc.disable()
    try:
        found = descent_lab.check(x, y, loop("correct", "linear", x, y, 0.1, 0), 0.1)
        assert found.is_right
        rows = weakref.ref(found._experiment.prepared.unedited)
        del found
        assert rows() is None
    finally:
        gc.enable()
