"""Each kind of awkward table gets the right fit, or an account of why there is none."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import linprog

from core.diagnosis.exact import Diagnosis
from core.errors import InputError
from core.fitting.descent import Descent
from core.fitting.notes import notes_on
from core.fitting.report import report
from core.settings import Settings
from core.solvers import SOLVERS
from tests.core.making import fit_of, rows_for

A, B, NOISE = np.random.default_rng(0).normal(size=(3, 40))
Y = 1 + 2 * A - B + 2 * NOISE
TARGETS = {"number": Y, "logistic": (Y > 1) * 1.0, "softmax": np.digitize(Y, [0, 2]) * 1.0}
STAMPS = 1.7e9 + 60 * np.arange(40)
AWKWARD = {
    "constant": np.column_stack([A, np.full(40, 0.1), B]),
    "only a constant": np.full((40, 1), 0.1),
    "redundant": np.column_stack([A, B, A + B]),
    "wide": np.random.default_rng(1).normal(size=(40, 45)),
    "timestamps": np.column_stack([STAMPS, A]),
    "extreme units": np.column_stack([1e-20 * A, 1e25 * B]),
}


@pytest.fixture(params=[(s, i) for s in (True, False) for i in (True, False)], ids=str)
def options(request):
    return dict(zip(("standardize", "intercept"), request.param, strict=True))


def coefficients(fit):
    return [term["coefficient"] for term in report(fit)["terms"]]


@pytest.mark.parametrize("model", ["linear", "ridge", "lasso", "logistic", "softmax"])
@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.slow
def test_no_solver_beats_the_optimum_or_claims_it_falsely(kind, model, options):
    fit = fit_of(AWKWARD[kind], TARGETS.get(model, Y), model=model, **options)
    separable = kind == "wide" and fit.model.classifies
    assert fit.reference.status == ("separable" if separable else "converged")
    for name in ("gd", "adam", "newton", "coordinate"):
        if SOLVERS[name].objection(fit.problem):
            continue
        settings = Settings(solver=name, steps=8, **options)
        run = Descent.of(fit, settings)
        assert "nan" not in Diagnosis(fit, settings)(run).sentence
        if fit.reference.exists:
            assert run.trace.costs[-1] >= fit.reference.cost - 1e-9
        if run.trace.status == "converged":
            assert run.trace.costs[-1] == pytest.approx(fit.reference.cost, abs=1e-9)
    assert json.dumps(report(fit, run), allow_nan=False)


@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_the_later_of_redundant_columns_is_left_out_and_named(model, options):
    target = TARGETS.get(model, Y)
    fit = fit_of(AWKWARD["redundant"], target, model=model, **options)
    without = fit_of(np.column_stack([A, B]), target, model=model, **options)
    assert coefficients(fit) == pytest.approx([*coefficients(without), None])
    assert "redundant (a combination of earlier terms): 'x3'" in notes_on(fit)[0]


@pytest.mark.parametrize("offset", [300, 2010, 1.7e9])
@pytest.mark.parametrize("intercept", [True, False])
def test_powers_that_rounding_makes_alike_are_not_called_redundant(offset, intercept):
    features = np.column_stack([B, offset + A])
    fit = fit_of(features, Y, degree=6, intercept=intercept)
    centred = fit_of(np.column_stack([B, A]), Y, degree=6)
    assert fit.reference.cost > 1.001 * centred.reference.cost
    assert "powers of 'x2' are too alike" in notes_on(fit)[0]
    assert not centred.lost_power
    assert not fit_of(features, Y, degree=6, model="ridge").lost_power


@pytest.mark.parametrize(
    ("columns", "name", "would_shifting_help"),
    [
        ([np.arange(4000) % 10 + 2000.0], "x1", True),
        ([np.arange(400) % 2 + 5000.0, np.arange(400) // 20 + 2000.0], "x2", True),
        ([np.append(A, 1e4)], "x1", False),
    ],
    ids=["years again and again", "beside a column of two values", "one far value"],
)
def test_the_feature_that_loses_its_powers_is_named(columns, name, would_shifting_help):
    features = np.column_stack(columns)
    note = notes_on(fit_of(features, np.resize(Y, len(features)), degree=8))[0]
    assert f"powers of '{name}' are too alike" in note
    assert ("shift that column" in note) == would_shifting_help


@pytest.mark.parametrize(
    "columns",
    [
        [np.arange(40) % 3 + 2010.0],
        [np.resize([0.1 + 0.2, 0.3, 0.5], 40)],
        [A, 2 * A + 1, 0 * A + 0.1],
        [(37 + 0.4 * A).round(1), (37 + 0.4 * A).round(1) + 273.15],
        [A, A**2],
    ],
    ids=["three values", "two but for rounding", "a multiple", "kelvin", "a square"],
)
def test_powers_that_truly_repeat_others_are_called_redundant(columns):
    notes = " ".join(notes_on(fit_of(np.column_stack(columns), Y, degree=3)))
    assert "This does not change the fit" in notes
    assert "too alike" not in notes


def test_a_constant_is_left_out_unless_it_can_be_the_intercept(options):
    fit = fit_of(AWKWARD["constant"], Y, **options)
    intercept, a, b = coefficients(fit_of(np.column_stack([A, B]), Y))
    if options["intercept"]:
        assert coefficients(fit) == pytest.approx([intercept, a, None, b])
        assert "constant" in notes_on(fit)[0]
    else:
        assert coefficients(fit) == pytest.approx([a, intercept / 0.1, b])


def test_ridge_shares_weight_between_copies_and_lasso_says_that_it_need_not(options):
    copies = np.column_stack([A, A])
    *_, first, second = coefficients(fit_of(copies, Y, model="ridge", **options))
    assert first == pytest.approx(second)
    assert "other weights may fit" in notes_on(fit_of(copies, Y, model="lasso", **options))[0]


def test_more_columns_than_rows_fit_perfectly_and_say_so(options):
    fit = fit_of(AWKWARD["wide"], Y, **options)
    assert fit.scores(fit.reference.theta, AWKWARD["wide"]) == pytest.approx(Y)
    assert "too many terms for 40 rows" in notes_on(fit)[0]


@pytest.mark.parametrize("strength", [0.3, 1e-4])
def test_wide_lasso_meets_the_conditions_for_an_optimum(strength, options):
    fit = fit_of(AWKWARD["wide"], Y, model="lasso", strength=strength, **options)
    theta, problem = fit.reference.theta, fit.problem
    assert np.abs(problem.penalty.least_subgradient(theta, problem.gradient(theta))).max() < 1e-10
    assert np.count_nonzero(theta) <= 40


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_timestamps_fit_as_well_as_elapsed_time(model, standardize):
    target = TARGETS.get(model, Y)
    fit = fit_of(AWKWARD["timestamps"], target, model=model, standardize=standardize)
    elapsed = fit_of(np.column_stack([STAMPS - STAMPS[0], A]), target, model=model)
    for ours, theirs in zip(report(fit)["terms"][1:], report(elapsed)["terms"][1:], strict=True):
        for name in ("coefficient", "standard_error"):
            assert ours[name] == pytest.approx(theirs[name], rel=1e-9)
    assert Descent.of(fit, Settings(solver="newton", steps=20)).trace.status == "converged"


@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_extreme_units_only_rescale_the_weights(model, options):
    target = TARGETS.get(model, Y)
    extreme = coefficients(fit_of(AWKWARD["extreme units"], target, model=model, **options))
    plain = coefficients(fit_of(np.column_stack([A, B]), target, model=model, **options))
    assert np.multiply(extreme[-2:], [1e-20, 1e25]) == pytest.approx(plain[-2:], rel=1e-10)


@pytest.mark.parametrize(("scale", "degree"), [(1e200, 1), (1e-200, 1), (1e30, 15)])
def test_values_past_the_arithmetic_are_refused_by_name(scale, degree):
    with pytest.raises(InputError, match=r"'x1.*too extreme"):
        fit_of(A * scale, Y, degree=degree)


def test_a_constant_target_has_no_r_squared():
    fit = fit_of(A, np.full(40, 0.1))
    assert coefficients(fit) == pytest.approx([0.1, 0])
    assert report(fit)["r_squared"] is None
    assert Descent.of(fit, Settings()).trace.status == "converged"


def test_nothing_but_zeros_is_refused():
    with pytest.raises(InputError, match="nothing to fit"):
        fit_of(0 * A, Y, intercept=False)


def is_separable(matrix, target):
    """Whether some weights put no row on the wrong side of any class, and one on the right side."""
    classes = np.eye(target.max() + 1)
    margins = np.array(
        [np.kron(classes[y] - k, x) for x, y in zip(matrix, target, strict=True) for k in classes]
    )
    best = linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1))
    return -best.fun > 1e-6


@pytest.mark.parametrize("ties", [True, False])
@pytest.mark.parametrize(("model", "classes"), [("logistic", 2), ("softmax", 3)])
def test_separability_agrees_with_a_linear_program(model, classes, ties, options):
    findings = set()
    for seed in range(15):
        random = np.random.default_rng(seed)
        features = random.integers(-1, 2, (24, 2)) if ties else random.normal(size=(24, 2))
        scores = features @ random.normal(size=(2, classes)) * (1, 4, 20)[seed % 3]
        target = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
        target = np.unique(target, return_inverse=True)[1]
        expected = is_separable(sm.add_constant(features)[:, 1 - options["intercept"] :], target)
        status = fit_of(features, target, model=model, **options).reference.status
        assert status == ("separable" if expected else "converged"), seed
        findings.add(status)
    assert len(findings) == 2


def test_separable_classes_have_no_coefficients_until_a_penalty_is_added():
    fit = fit_of(A, A > 0, model="logistic")
    result = report(fit)
    assert (result["status"], result["cost"], result["accuracy"]) == ("separable", None, 1)
    assert coefficients(fit) == [None, None]
    assert "Add a penalty" in result["notes"][0]
    assert Descent.of(fit, Settings(solver="newton")).trace.status == "separable"
    assert fit_of(A, A > 0, model="logistic", strength=1e-6).reference.status == "converged"


@pytest.mark.parametrize("outcomes", [[1], [1, 1, 1], [0, 1], [0, 1, 1, 1, 1, 1]])
def test_a_rare_category_among_many_rows(outcomes):
    features, target = rows_for("logistic", rows=50_000, width=1)
    target[: len(outcomes)] = outcomes
    features = np.column_stack([features, np.arange(50_000) < len(outcomes)])
    optimum = fit_of(features, target, model="logistic").reference
    assert optimum.status == ("separable" if all(outcomes) else "converged")
    if optimum.exists:
        peer = sm.Logit(target, sm.add_constant(features)).fit(disp=False)
        assert optimum.coefficients == pytest.approx(peer.params)


@pytest.mark.parametrize("outlier", [1e4, 1e6, 1e7, 1e8, 999_999_999])
def test_a_far_outlier_on_its_own_side_is_not_separation(outlier):
    target = TARGETS["logistic"]
    optimum = fit_of(np.append(A, outlier), np.append(target, 1), model="logistic").reference
    assert optimum.status == "converged" or (outlier > 1e7 and optimum.status == "stopped")
    without = fit_of(A, target, model="logistic").reference
    if optimum.status == "converged":
        assert optimum.coefficients == pytest.approx(without.coefficients, abs=1e-6)
