import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.formulas.latex import latex
from core.formulas.parser import parse
from core.formulas.tree import FUNCTIONS
from core.landscape.window import Window
from core.surfaces.surface import Surface
from tests.ui.making import experiment_of, scene_of

POINT = X, Y = np.array([0.7, 1.3])


def surface_of(formula):
    return Surface(parse(formula), Window(np.zeros(2), np.ones(2)), POINT)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("2x", 2 * X),
        ("2xy^2", 2 * X * Y**2),
        ("-x^2", -(X**2)),
        ("2^-x^2", 2 ** -(X**2)),
        ("x - y - 1", X - Y - 1),
        ("x / y / 2", X / Y / 2),
        ("1/2x", X / 2),
        ("(x+1)(y−2)", (X + 1) * (Y - 2)),
        ("f(x, y) = X**3 + y²", X**3 + Y**2),
        ("2e3x + 2ex", 2000 * X + 2 * np.e * X),
        ("xexp(y) + e^x", X * np.exp(Y) + np.exp(X)),
        ("z = ln(y)·sin(π x)^2", np.log(Y) * np.sin(np.pi * X) ** 2),
        ("x^y", X**Y),
        ("|x - 1||y - 2| + 2|x|", 0.3 * 0.7 + 2 * X),
        ("||x| - 1| + |(y - 2|x|)|", 0.3 + 0.1),
        ("y = sin x", np.sin(X)),
        ("f(x) = sin 2x cos y^2 + 1", np.sin(2 * X) * np.cos(Y**2) + 1),
        ("J(x,y)=sin²x + cos^2(y)", np.sin(X) ** 2 + np.cos(Y) ** 2),
        ("√x (y + 1) + ln|x - 1|/2", X**0.5 * (Y + 1) + np.log(0.3) / 2),
    ],
)
def test_a_formula_means_what_it_does_on_paper(formula, value):
    assert surface_of(formula).cost(POINT) == pytest.approx(value)


@pytest.mark.parametrize(
    "formula",
    [*(f"{name}(x^2 y/3) (x - y)" for name in FUNCTIONS), "x^y / (1 + xy)", "(x - 0.7)^1 y^0"],
)
def test_derivatives_match_differences(formula):
    surface, nudges = surface_of(formula), 1e-6 * np.eye(2)
    for function, derivative in [
        (surface.cost, surface.gradient),
        (surface.gradient, surface.hessian),
    ]:
        differences = (function(POINT + nudges) - function(POINT - nudges)) / 2e-6
        assert derivative(POINT) == pytest.approx(differences, rel=1e-6, abs=1e-8)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("x + expo(y)", r"character 5 .*'expo' is not known"),
        ("__import__('os')", "character 1 "),
        ("x2", r"\(x▸2\).*x\^2"),
        ("log100(x)", "no such number in its name"),
        ("log3(x)", r"natural logarithm.*log\(…\)/log\(3\)"),
        ("sin^-1 x", "power after the argument"),
        ("|x + y", "bar is never closed"),
        ("sin", "missing"),
        ("cos 2pi(x - y)", "where cos ends"),
        ("x = y^2", "'=' is not known"),
        ("x * (y + 1", r"character 5 .*never closed"),
        ("x + y)", "closes nothing"),
        ("x +", "missing"),
        ("", "missing"),
        ("3 + 4", "no x or y"),
        ("1e999x", "too large"),
        ("(" * 50 + "x" + ")" * 50, "nested"),
        ("x+" * 100 + "x", "limit is 200"),
    ],
)
def test_a_bad_formula_is_pointed_at(formula, message):
    with pytest.raises(InputError, match=message):
        parse(formula)


PIECES = [*"xye0129.+-*/^()| ²π\\{$", "**", "1e300", *(f"{name}(" for name in FUNCTIONS)]


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.one_of(st.text(max_size=30), st.lists(st.sampled_from(PIECES), max_size=12).map("".join)))
def test_any_text_is_understood_or_refused(text):
    with suppress(InputError):
        assert re.fullmatch(r"[\w\s\\{}()|^+.,-]+", latex(parse(text)), re.A)
        assert surface_of(text).hessian(POINT).shape == (2, 2)


FORMULAS = st.recursive(
    st.sampled_from(["x", "y", "0", "2", "0.5", "1e30"]),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from("+-*/^"), inner).map(lambda p: f"({''.join(p)})"),
        st.tuples(st.sampled_from([*FUNCTIONS]), inner).map(lambda p: f"{p[0]}({p[1]})"),
    ),
    max_leaves=6,
)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(FORMULAS, st.sampled_from(["gd", "adam", "newton", "lbfgs", "coordinate"]), st.booleans())
def test_any_formula_is_drawn_or_refused(formula, solver, many):
    changes = {"formula": f"x*{formula}", "solver": solver, "many_starts": many and solver == "gd"}
    with suppress(InputError):
        scene = scene_of(experiment_of(surface="typed", steps=6, **changes))
        assert all(np.isfinite(run["trace"]["thetas"]).all() for run in scene["runs"])
        assert "nan" not in scene["banner"]["reason"].lower()
