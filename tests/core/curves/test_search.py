"""The best fit is found with no start. SciPy, started at the truth, says what that is."""

import numpy as np
import pytest
from scipy.optimize import curve_fit, least_squares
from scipy.stats import t as student

import descent_lab
from core.curves.usual import USUAL_CURVES
from core.errors import InputError

exp, sin, pi, even, spread = np.exp, np.sin, np.pi, np.linspace, np.geomspace
YEARS = even(1950, 2020, 71)
# The formula, the same in Python, the xs, and the true parameters in alphabetical order.
CASES = {
    "a resonance in hertz": (
        "A*g^2/((x - f0)^2 + g^2) + c",
        lambda x, a, c, f0, g: a * g**2 / ((x - f0) ** 2 + g**2) + c,
        even(2.40e9, 2.41e9, 400),
        [-3e-6, 1e-5, 2.4037e9, 9e4],
    ),
    "doses in molar, with a control": (
        USUAL_CURVES["Dose–response"],
        lambda x, low, mid, n, top: low + (top - low) * x**n / (x**n + mid**n),
        np.append(0, spread(1e-11, 1e-5, 14)).repeat(2),
        [5, 3e-8, 0.8, 100],
    ),
    "growth over calendar years": (
        USUAL_CURVES["Logistic growth"],
        lambda x, k, top, mid: top / (1 + exp(-k * (x - mid))),
        YEARS,
        [0.2, 8e9, 1993],
    ),
    "a factor of 1e87": (
        "K/(1 + a*exp(-r*x))",
        lambda x, a, top, r: top / (1 + a * exp(-r * x)),
        YEARS,
        [exp(199), 8e9, 0.1],
    ),
    "three hundred turns": (
        "A*sin(2*pi*f*x + p)",
        lambda x, a, f, p: a * sin(2 * pi * f * x + p),
        even(0, 1e-7, 2000),
        [2e-3, 3.1e9, 4.0],
    ),
    "a ring-down in microseconds": (
        USUAL_CURVES["Damped sine"],
        lambda x, a, c, k, p, w: a * exp(-k * x) * sin(w * x + p) + c,
        even(0, 2e-6, 300),
        [0.2, 1, 2e6, 1, 7e7],
    ),
    "joules": (
        "A*exp(-E/(1.38e-23*x))",
        lambda x, a, energy: a * exp(-energy / (1.38e-23 * x)),
        even(290, 350, 12),
        [1e5, 6e-20],
    ),
    "a peak a thousandth as wide as the table": (
        USUAL_CURVES["Gaussian peak"],
        lambda x, a, c, mu, s: a * exp(-((x - mu) ** 2) / (2 * s**2)) + c,
        even(0, 1e4, 20_000),
        [1, 2, 6887, 3],
    ),
    "two peaks on a slope": (
        "a*exp(-(x-m)^2/s^2) + b*exp(-(x-n)^2/t^2) + c*exp(-k*x)",
        lambda x, a, b, c, k, m, n, s, t: (
            a * exp(-((x - m) ** 2) / s**2) + b * exp(-((x - n) ** 2) / t**2) + c * exp(-k * x)
        ),
        even(0, 60, 150),
        [4, 3, 5, 0.05, 22, 35, 5, 4],
    ),
    "no value beyond a critical point": (
        "a*(Tc - x)^b",
        lambda x, a, b, top: a * (top - x) ** b,
        even(900, 1040, 30),
        [3, 0.33, 1043],
    ),
    "a chirp": (
        "a*sin(w*x + k*x^2)",
        lambda x, a, k, w: a * sin(w * x + k * x**2),
        even(0, 10, 800),
        [1, 1.7, 5],
    ),
    "a wave faster than its uneven rows": (
        USUAL_CURVES["Sine"],
        lambda x, a, c, p, w: a * sin(w * x + p) + c,
        np.sort(np.random.default_rng(2).uniform(0, 300, 90)),
        [1, 12, 2, 2.9],
    ),
    "a daily wave in seconds since 1970": (
        USUAL_CURVES["Sine"],
        lambda x, a, c, p, w: a * sin(w * x + p) + c,
        1.7e9 + even(0, 6e5, 170),
        [4, 15, 1, 2 * pi / 86_400],
    ),
    "two rates that could be exchanged": (
        "A*(exp(-ke*x) - exp(-ka*x))",
        lambda x, a, ka, ke: a * (exp(-ke * x) - exp(-ka * x)),
        spread(0.25, 24, 10),
        [120, 1.3, 0.15],
    ),
    "an inhibitor, whose top is still its top": (
        USUAL_CURVES["Dose–response"],
        lambda x, low, mid, n, top: low + (top - low) / (1 + (mid / x) ** n),
        spread(0.1, 1e3, 20),
        [5, 22, -1.3, 100],
    ),
    "no linear parameter": (
        "1 - exp(-(x/l)^k)",
        lambda x, k, scale: 1 - exp(-((x / scale) ** k)),
        even(0, 5e4, 30),
        [3.5, 2e4],
    ),
}


def rows_of(name):
    formula, function, x, true = CASES[name]
    clean = function(x, *true)
    y = clean + 0.03 * clean.std() * np.random.default_rng(5).normal(size=len(x))
    return formula, function, x, y, np.array(true, dtype=float)


def fitted(formula, x, y, **options):
    return descent_lab.fit({"x": x, "y": y}, "y", model="curve", formula=formula, **options)


def column(result, key):
    return np.array([term[key] for term in result.exact["terms"]], dtype=float)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", CASES)
def test_with_no_start_it_fits_as_well_as_scipy_from_the_truth(name):
    formula, function, x, y, true = rows_of(name)
    peer = least_squares(lambda shares: (function(x, *shares * true) - y) / y.std(), true * 0 + 1)
    result = fitted(formula, x, y)
    assert result.exact["cost"] <= (1 + 1e-7) * peer.cost * y.var() / len(y)
    assert np.mean((function(x, *result.coefficients) - y) ** 2) / 2 == pytest.approx(
        result.exact["cost"], rel=1e-6, abs=0
    )
    assert result.exact["status"] == "converged"
    assert (np.sign(result.coefficients) == np.sign(true)).all()


X = even(0, 10, 40)
NOISE = np.random.default_rng(3).normal(size=40)
DECAY = 5 * exp(-0.6 * X) + 1 + 0.1 * NOISE


def decay(x, a, c, k):
    return a * exp(-k * x) + c


def slopes(x, a, c, k):
    return np.column_stack([exp(-k * x), 1 + 0 * x, -a * x * exp(-k * x)])


def test_errors_intervals_and_predictions_are_those_of_the_linearized_model():
    best, covariance = curve_fit(decay, X, DECAY, [5, 1, 0.6], jac=slopes, xtol=1e-14, ftol=1e-14)
    result, reach = fitted("a*exp(-k*x) + c", X, DECAY), student.ppf(0.975, 37)
    errors = np.sqrt(np.diag(covariance))
    assert result.coefficients == pytest.approx(best, rel=1e-7)
    assert column(result, "standard_error") == pytest.approx(errors, rel=1e-6)
    assert column(result, "ci_upper") == pytest.approx(best + reach * errors, rel=1e-6)

    new, scatter = np.array([0.3, 12.0]), ((decay(X, *best) - DECAY) ** 2).sum() / 37
    variances = (slopes(new, *best) @ covariance * slopes(new, *best)).sum(axis=1)
    upper = decay(new, *best) + reach * np.sqrt(variances + scatter)
    assert result.predict({"x": new})["upper"].tolist() == pytest.approx(upper, rel=1e-6)


def test_huber_is_scipys_and_ignores_wild_rows():
    wild = DECAY + 30 * np.isin(np.arange(40), [7, 22, 23])
    result = fitted("a*exp(-k*x) + c", X, wild, loss="huber")
    delta = result.exact["delta"]
    tight = {"xtol": 1e-14, "ftol": 1e-14, "gtol": 1e-14}
    peer = least_squares(
        lambda p: decay(X, *p) - wild, [5, 1, 1], loss="huber", f_scale=delta, **tight
    )
    assert result.coefficients == pytest.approx(peer.x, rel=1e-5)
    assert result.coefficients == pytest.approx([5, 1, 0.6], rel=0.06)
    assert np.isnan(column(result, "standard_error")).all()
    assert fitted("a*exp(-k*x) + c", X, wild, delta=delta).exact["cost"] == result.exact["cost"]


def test_of_equal_fits_the_start_chooses_and_a_poor_start_does_not():
    y = 2 * sin(3 * X + 1) + 0.1 * NOISE
    plain = fitted("a*sin(w*x + p)", X, y).coefficients
    assert plain == pytest.approx([2, 1, 3], rel=0.05)
    assert fitted("a*sin(w*x + p)", X, y, start=[-2, -1, -3]).coefficients == pytest.approx(-plain)
    assert fitted("a*sin(w*x + p)", X, y, start=[1, 1, 1]).coefficients == pytest.approx(plain)


def test_a_sample_of_many_rows_does_not_follow_the_seed_that_made_them():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 30_000)
    y = 3 * exp(-((x - 6.2) ** 2) / 0.02) + 1 + 0.3 * random.normal(size=len(x))
    found = fitted(USUAL_CURVES["Gaussian peak"], x, y).coefficients
    assert found == pytest.approx([3, 1, 6.2, 0.1], rel=0.02)


def test_a_formula_that_is_linear_keeps_its_digits_on_calendar_years():
    y = 0.02 * (YEARS - 1990) ** 3 + np.random.default_rng(1).normal(size=71)
    line = descent_lab.fit({"x": YEARS, "y": y}, "y", degree=3)
    curve = fitted("b0 + b1*x + b2*x^2 + b3*x^3", YEARS, y)
    for key in "coefficient", "standard_error":
        assert column(curve, key) == pytest.approx(column(line, key), rel=1e-6)


@pytest.mark.parametrize(
    ("formula", "y", "words", "free", "status"),
    [
        ("a*b*x + c", 2 * X + NOISE, "a and b cannot be told apart", "ab", "converged"),
        ("a*exp(-k*(x - m)) + c", DECAY, "a and m cannot be told apart", "am", "converged"),
        ("a*exp(-k*x) + c", 0 * X + 3, "k has no effect", "k", "converged"),
        ("V*x/(K + x)", 2 * X, "K and V run off to infinity", "KV", "stopped"),
        ("a/(1 + exp(-k*(x - m)))", (X > 4.1) * 1.0, "k runs off to infinity", "akm", "stopped"),
    ],
)
def test_parameters_that_the_rows_do_not_settle_are_named(formula, y, words, free, status):
    result = fitted(formula, X, y).exact
    (note,) = (note for note in result["notes"] if words in note)
    unsure = "".join(term["name"] for term in result["terms"] if term["standard_error"] is None)
    assert (unsure, result["status"]) == (free, status)
    cured = fitted(note.partition("such as ")[2].partition(", or")[0].rstrip("."), X, y).exact
    assert cured["cost"] == pytest.approx(result["cost"], rel=1e-3, abs=1e-9 * np.mean(y**2))
    assert len(cured["terms"]) == len(result["terms"]) - 1


def test_the_error_of_a_settled_parameter_holds_beside_unsettled_ones():
    y = 2 * X + NOISE
    line = descent_lab.fit({"x": X, "y": y}, "y")
    error = column(fitted("a*b*x + c", X, y), "standard_error")[2]
    assert error == pytest.approx(column(line, "standard_error")[0])


def test_a_step_is_found_though_it_has_no_slope():
    a, c, edge = fitted("a*sign(x - m) + c", X, 2 * np.sign(X - 6.3) + 0.1 * NOISE).coefficients
    assert ((edge < X) == (X > 6.3)).all()
    assert (a, c) == pytest.approx((2, 0), abs=0.05)


def test_repeated_rows_with_a_little_jitter_do_not_invite_a_fast_wave():
    x = np.arange(13.0).repeat(3) + 1e-3 * NOISE[:39]
    y = sin(0.8 * x) + 0.2 * NOISE[::-1][:39]
    assert fitted("a*sin(w*x)", x, y).coefficients[1] == pytest.approx(0.8, rel=0.02)


@pytest.mark.parametrize(
    ("formula", "y", "words"),
    [
        ("a*exp(-k*x) + c", DECAY, None),
        ("a*sin(w*x + p)", sin(X + 0.01) + 0.1 * NOISE, None),
        ("a*sin(w*(x + 2000) + p)", sin(X) + 0.1 * NOISE, None),
        ("a*exp(-k*x) + c", decay(X, 5, 1, 0.6), None),
        ("a/(1 + k*x)", 5 * exp(-0.6 * X) + 0.02 * NOISE, "stray from the curve in a pattern"),
        ("V*x/(K + x)", X + 0.1 * NOISE, "The rows set no limit on K"),
    ],
)
def test_a_fit_is_doubted_only_for_cause(formula, y, words):
    doubts = fitted(formula, X, y).exact["notes"][2:]
    assert [words in doubt for doubt in doubts] == ([True] if words else [])


def test_a_midpoint_among_dates_is_given_as_one_and_its_interval_has_two_ends():
    days = np.datetime64("2024-03-01") + np.arange(40)
    y = 900 / (1 + exp(-0.3 * (np.arange(40) - 20.5))) + NOISE
    result = fitted(USUAL_CURVES["Logistic growth"], days, y)
    assert "As a date, mid falls on 2024-03-21." in result.exact["notes"]
    (row,) = (line.split() for line in str(result).splitlines() if line.startswith("mid"))
    assert float(row[3]) < float(row[1]) < float(row[4])


def test_a_fit_that_no_float_can_hold_is_refused_with_a_formula_that_works():
    days = even(18_300, 18_330, 31)
    y = 7 * exp(0.25 * (days - 18_300)) * (1 + 0.01 * NOISE[:31])
    with pytest.raises(InputError, match=r"Write a\*exp\(k\*\(x - 18300\)\)") as refusal:
        fitted("a*exp(k*x)", days, y)
    assert fitted(refusal.value.changes["formula"], days, y).coefficients[1] == pytest.approx(
        0.25, rel=0.03
    )


@pytest.mark.parametrize("weak", [5, 11, 20])
@pytest.mark.parametrize(
    ("formula", "as_frequency"),
    [
        ("a*sin(w*x + p) + b*sin(v*x + q)", lambda own: own),
        ("a*sin(2*pi*x/w + p) + b*cos(2*pi*x/v + q)", lambda own: 2 * pi / own),
    ],
)
def test_a_weak_wave_is_found_beside_a_strong_one_and_not_as_an_alias(formula, as_frequency, weak):
    x = even(0, 1000, 10_000)
    table = {"x": x, "y": sin(3 * x + 1) + 0.3 * sin(weak * x)}
    result = descent_lab.fit(table, "y", model="curve", formula=formula)
    found = dict(zip(result.names, result.coefficients, strict=True))
    assert sorted(as_frequency(abs(found[name])) for name in "vw") == pytest.approx([3, weak])
