"""How a curve's formula is read against a table."""

import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.curves.usual import usual_curves
from core.errors import InputError
from core.settings import UPLOAD, Settings
from data.preparing.prepare import prepare
from data.reading import read_table
from tests.ui.making import as_csv, experiment_of, scene_of

T, P = np.array([0.0, 1, 2.5, 4, 6, 9]), np.array([3.0, 1, 4, 1, 5, 9])
COLUMNS = {"time (s)": T, "air pressure": P, "site": [*"abcabc"], "rate": T * P + 0.5}
TABLE = read_table(as_csv(**COLUMNS).encode())
PAIR = read_table(as_csv(dose=T, rate=P + 0.5).encode())


def read(formula, table=TABLE, **others):
    chosen = {"sample": UPLOAD, "model": "curve", "formula": formula, "target": "rate"} | others
    return prepare(table, Settings().changed(chosen))


@pytest.mark.parametrize(
    ("formula", "parameters", "value"),
    [
        ("a*exp(-k*time)+c", "a c k", 2 * np.exp(-4 * T) + 3),
        ("b10 + b2*'air pressure' + B3 time", "b2 B3 b10", 4 + 2 * P + 3 * T),
        ('rate = Vmax "time (s)" / (K + time)', "K Vmax", 3 * T / (2 + T)),
        ("rate ~ a*np.exp(-time**2/tau)", "a tau", 2 * np.exp(-(T**2) / 3)),
        ("=A*EXP(-time/τ)", "A τ", 2 * np.exp(-T / 3)),
        ("f(time) = e^(-E time) + e", "E e", np.exp(-2 * T) + 3),
        ("a(time + 1)² − 2πb·sin time", "a b", 2 * (T + 1) ** 2 - 6 * np.pi * np.sin(T)),
        ("a*air pressure + b*time (s)", "a b", 2 * P + 3 * T),
        ("p[0]*exp (-p[1]*time) + b(1)", "b1 p0 p1", 3 * np.exp(-4 * T) + 2),
        ("time/e^2", "e", T / 4),
        ("lambda*log10[1 + time]", "lambda", 2 * np.log10(1 + T)),
    ],
)
def test_a_formula_means_what_it_does_on_paper(formula, parameters, value):
    dataset = read(formula)
    assert dataset.formula.parameters == tuple(parameters.split())
    values = 2.0 + np.arange(len(dataset.formula.parameters))
    assert dataset.formula.heights(values, dataset.cells.T) == pytest.approx(value)


def test_x_is_the_one_feature_that_it_can_be():
    assert read("a*x", PAIR).column_names == read("Y = a*X", PAIR).column_names == ("dose",)
    assert read("a*x", features=["air pressure"]).column_names == ("air pressure",)
    assert read("a*x + b*time").column_names == ("air pressure", "time (s)")
    called_x = read_table(as_csv(x=T, z=P, rate=T * P).encode())
    assert read("a*x", called_x).column_names == ("x",)
    assert read("a*x", called_x, features=["z"]).column_names == ("z",)


def test_the_formula_guides_the_guess_at_the_target():
    assert read("a*rate", PAIR, target=None).target_name == "dose"
    with_errors = read_table(as_csv(t=T, signal=P + 0.5, SD=P / 7).encode())
    assert read("a*t", with_errors, target=None).target_name == "signal"
    assert read("time = a*rate", target=None).target_name == "time (s)"


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a*expo(time)", r"character 3 .*'expo' is not a function"),
        ("a*exp(-k*time", "bracket is never closed"),
        ("a*'air pressure", "quote is never closed"),
        ("a*'air presure'", "there is no 'air presure'"),
        ("exp(-time/2tau)", "character 12 .*not clear whether this is below the line"),
        ("Aexp(-k*time)", r"write A\*exp\("),
        ("ae^(-k*time)", r"write a\*e\^"),
        ("a*exp(-k*t)", "'a', 'k', 't' would be fitted.*its name: time, 'air pressure'"),
        ("rates = a*time", "no column 'rates'. Did you mean 'rate'"),
        ("ln rate = a*time", "only the target's name.*--log"),
        ("0,5*time + a", "decimals with a point"),
        ("a*exp(-k*Time)", r"no column.*Did you mean the column 'time \(s\)' for 'Time'"),
        ("a + bx", r"write b\*x"),
        ("2*time", "no parameter"),
        ("a*x", r"x could be any of 'time \(s\)', 'air pressure'"),
        ("a*rate", "'rate' is the target"),
        ("time = a*'air pressure'", r"for 'time \(s\)', and the target is 'rate'"),
        ("log(rate) = a*time", "left side must be the target itself"),
        ("a*site", "'site' holds text"),
        ("+".join(f"b{j}" for j in range(13)) + "*time", "13 parameters.*limit is 12"),
        ("__import__('os').system('true')", "not a function"),
        ("", "needs a formula"),
        ("time+" * 90 + "a", "limit is 400"),
    ],
)
def test_a_bad_formula_is_pointed_at(formula, message):
    with pytest.raises(InputError, match=message):
        read(formula)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a*log(time)", "no value at line 2,"),
        ("a*sqrt(-1 - time)", "no finite value on these rows"),
        ("a+b*time+c*time^2+d*time^3+f*time^4+g*time^5+h*time^6", "7 parameters, and only 6 rows"),
    ],
)
def test_a_formula_that_cannot_be_fitted_is_refused(formula, message):
    with pytest.raises(InputError, match=message):
        _ = experiment_of(as_csv(**COLUMNS), model="curve", formula=formula, target="rate").fit


def test_a_parameter_that_looks_like_a_column_is_pointed_out():
    assert "Did you mean the column 'time (s)'" in read("tme*'air pressure'").notes[0]
    assert "For a product, write w*x" in read("sin(wx) + a*x", PAIR).notes[0]


def test_a_concentration_keeps_its_brackets():
    table = read_table(as_csv(**{"[S] (µM)": T, "rate": P}).encode())
    assert read("V*[S]/(K + [S])", table).formula.parameters == ("K", "V")


def test_the_menus_formulas_avoid_the_names_of_columns():
    table = read_table(as_csv(a=T, c=P).encode())
    for formula in usual_curves(lambda name: table.find(name) is not None).values():
        assert read(formula, table, target="c").column_names == ("a",)


@pytest.mark.parametrize(
    "formula",
    ["a*dose^b", "a/(1 + (b/dose)^2)", "a*atan(b*dose)*log2(1 + dose*a)", "a*|dose - b|^3"],
)
def test_derivatives_match_differences_even_at_zero(formula):
    problem = experiment_of(
        as_csv(dose=T, y=P), model="curve", formula=formula, target="y"
    ).fit.problem
    theta = problem.from_user(np.array([0.7, 1.3]))
    nudges = np.diag(1e-6 * theta)
    for function, derivative in (
        (problem.cost, problem.gradient),
        (problem.gradient, problem.hessian),
    ):
        differences = (function(theta + nudges) - function(theta - nudges)).T / (2e-6 * theta)
        assert derivative(theta) == pytest.approx(differences, rel=1e-5)


PIECES = st.sampled_from(["dose", "dose", "a", "b", "0", "2", "1e30"])
FORMULAS = st.recursive(
    PIECES,
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from("+-*/^"), inner).map(lambda p: f"({''.join(p)})"),
        st.tuples(st.sampled_from(["exp", "log", "sin", "sqrt", "abs"]), inner).map(
            lambda p: f"{p[0]}({p[1]})"
        ),
    ),
    max_leaves=5,
)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(FORMULAS, st.sampled_from(["gd", "lm", "newton"]), st.sampled_from(["descent", "step"]))
def test_any_formula_is_drawn_or_refused(formula, solver, view):
    chosen = {"formula": f"dose*{formula} + c", "solver": solver, "view": view, "steps": 5}
    with suppress(InputError):
        scene = scene_of(
            experiment_of(as_csv(dose=T, y=P), model="curve", target="y", **chosen), view
        )
        assert np.isfinite(scene["optimum"]["theta"]).all()
        assert not re.search(r"\b(nan|inf)\b", scene["banner"]["reason"])
