"""Loops as students write them, sharing no code with the rules that they are compared with."""

import numpy as np
import pandas as pd
import pytest

import descent_lab
from core.errors import InputError
from data.iterates import read_iterates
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


def test_what_fits_no_rule_is_not_guessed_at():
    x, y = rows_for("linear", width=1)
    thetas = loop("correct", "linear", x, y, 0.02, 0).round(6)
    assert "is 2.5 times the expected" in descent_lab.check(x, y, thetas, 0.008).message
    right, thetas[7, 1] = thetas[7].copy(), 0.5
    found = descent_lab.check(x, y, thetas, 0.02)
    assert found.name == "unknown"
    assert "at step 7:" in found.message
    assert (f"{right[1]:.5f}"[:-1] in found.message, ", 0.5]." in found.message) == (
        True,
        True,
    )
    late = loop("correct", "linear", x, y, 0.5, 0, steps=300)[-2:].round(6)
    assert "cannot tell apart" in descent_lab.check(x, y, late, 0.5).message


def test_a_loop_with_the_courses_lambda_is_told_what_that_is_here():
    x, y = rows_for("linear", rows=50)
    found = descent_lab.check(x, y, loop("correct", "ridge", x, y, 0.02, 0.05), 0.02, "ridge", 5)
    assert "Every step is right for λ = 0.05" in found.message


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
        ("thetas", {"thetas": [THETAS[2]] * 5}),
        ("thetas", {"thetas": np.vstack([THETAS, [np.nan] * 3])}),
        ("learning_rate", {"learning_rate": -1}),
        ("model", {"model": "forest"}),
        ("strength", {"strength": 1}),
        ("alpha", {"alpha": 1}),
    ],
)
def test_a_bad_argument_is_named(argument, given):
    with pytest.raises(ValueError, match=f"'{argument}'"):
        descent_lab.check(**({"X": X, "y": Y, "thetas": THETAS} | given))


@pytest.mark.parametrize(
    "printed",
    [
        "[0. 0.]\n[ 0.5 -1.25e-03]",
        "[[0. 0.]\n [0.5 -0.00125]]",
        "[[0.]\n [0.]]\n[[0.5]\n [-0.00125]]",
        "step 0: theta=array([0., 0.]) cost 3.2\nstep 1: theta=array([ .5, −0.00125]) cost 2",
        "[np.float64(0.0), np.float64(0.0)]\n[np.float64(0.5), np.float64(-0.00125)]",
        "step,theta0,theta1\n1,0,0\n2,0.5,-0.00125",
        "theta[0]=0 theta[1]=0\r\ntheta[0]=0.5 theta[1]=-0.00125\r\n",
        "0\t0\n\n0.5\t-0.00125",
    ],
)
def test_iterates_are_read_as_people_print_them(printed):
    assert read_iterates(printed, 2).tolist() == [[0, 0], [0.5, -0.00125]]


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("[[0 0]\n ...\n [1 1]]", "left out"),
        ("0 0.0 0.0\n100 0.5 0.2", "not consecutive"),
        ("0.1 0.2 3.5\n0.2 0.3 2.5", "has 3 values"),
        ("hello", "at least two"),
    ],
)
def test_what_cannot_be_read_says_why(printed, cause):
    with pytest.raises(InputError, match=cause):
        read_iterates(printed, 2)
