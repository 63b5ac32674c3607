"""Exact solutions, against rational arithmetic and scikit-learn."""

from fractions import Fraction

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression, PoissonRegressor, Ridge
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from core.design.matrix import DesignMatrix
from core.design.summary import merge, summarize
from core.numerics.error_free import sum_rows, two_product
from core.objective.conventions import Estimator, convention
from core.objective.strengths import strength_range
from tests.core.making import VARIANTS, fit_of, rows_for, variant_fit

rational = np.vectorize(Fraction, otypes=[object])


def rational_least_squares(matrix, target):
    system = matrix.T @ np.column_stack([matrix, rational(target)])
    for pivot in range(len(system)):
        row = system[pivot] / system[pivot, pivot]
        system = system - np.outer(system[:, pivot], row)
        system[pivot] = row
    return system[:, -1].astype(float)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("noise", [0, 1e3, 2e7])
def test_a_quintic_under_heavy_noise_keeps_14_digits(noise, standardize):
    x = np.arange(21.0)
    y = np.polyval(np.ones(6), x) + (noise * np.random.default_rng(0).normal(size=21)).round()
    exact = rational_least_squares(rational(x)[:, None] ** np.arange(6), y)
    fit = fit_of(x, y, degree=5, standardize=standardize)
    assert fit.reference.coefficients == pytest.approx(exact, rel=1e-14, abs=0)


@pytest.mark.parametrize("intercept", [True, False])
def test_a_tenth_degree_polynomial_far_from_zero_keeps_11_digits(intercept):
    random = np.random.default_rng(0)
    x = random.uniform(-9, -3, 82)
    y = 0.85 + 0.06 * np.tanh(2 * (x + 6)) + 0.003 * random.normal(size=82)
    exact = rational_least_squares(rational(x)[:, None] ** np.arange(1 - intercept, 11), y)
    fit = fit_of(x, y, degree=10, intercept=intercept)
    assert fit.reference.coefficients == pytest.approx(exact, rel=1e-11, abs=0)


@pytest.mark.parametrize("apart", [3000, 100, 3, 1, 0.3])
def test_long_tables_keep_12_digits_on_the_cheap_road_and_off_it(apart):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 40_000))
    features = np.column_stack([5000 + 1000 * a, 1000 * a + apart * b]).round()
    target = (700 + features @ [2, -3] + 3000 * noise).round()
    whole = np.column_stack([np.ones(len(a)), features, target]).astype(int)
    products = rational((whole[:, :3].T @ whole).astype(object))
    exact = rational_least_squares(products[:, :3], products[:, 3])
    fit = fit_of(features, target)
    assert fit.reference.coefficients == pytest.approx(exact, rel=1e-12, abs=0)


def test_products_and_sums_carry_their_rounding_errors():
    a, b = np.random.default_rng(0).normal(size=(2, 37)) * 10.0 ** np.linspace(-4, 4, 37)
    products, errors = two_product(a, b)
    assert (rational(products) + rational(errors) == rational(a) * rational(b)).all()
    total, rest = sum_rows(products, errors)
    assert abs((Fraction(total) + Fraction(rest)) / (rational(a) @ rational(b)) - 1) < 1e-28


def test_merged_summaries_are_the_summary_of_all_rows():
    features, target = rows_for("linear")
    parts = [
        summarize(DesignMatrix(features[rows].T), target[rows])
        for rows in np.split(np.arange(120), [1, 50])
    ]
    merged, cells = merge(parts), np.column_stack([features, target])
    assert merged.mean == pytest.approx(cells.mean(axis=0))
    assert merged.root.T @ merged.root == pytest.approx(np.cov(cells.T, ddof=0))


def scikit_learn_twin(fit):
    """Configured only through the conversions that the app shows."""
    penalty = fit.problem.penalty
    value = convention("scikit-learn", fit.problem).from_strength(penalty.strength)
    mix, common = Estimator.of(fit.problem).l1_ratio or 0, {"fit_intercept": fit.design.intercept}
    if fit.model.name in ("linear", "ridge"):
        return Ridge(value, **common)
    common |= {"tol": 1e-10, "max_iter": 100_000}
    if fit.model.name == "poisson":
        return PoissonRegressor(alpha=value, solver="newton-cholesky", **common)
    if fit.model.classifies:
        solver = "saga" if mix else "newton-cg"
        return LogisticRegression(C=value, l1_ratio=mix, solver=solver, random_state=0, **common)
    return ElasticNet(value, l1_ratio=mix, **common) if mix else Lasso(value, **common)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(
    "variant", [name for name in VARIANTS if Estimator.of(variant_fit(name).problem)]
)
def test_every_model_matches_scikit_learn(variant, standardize, intercept):
    fit = variant_fit(variant, standardize=standardize, intercept=intercept)
    scaler = StandardScaler(with_mean=standardize and intercept, with_std=standardize)
    twin = scikit_learn_twin(fit).fit(
        scaler.fit_transform(fit.dataset.features), fit.dataset.target
    )
    weights = np.atleast_2d(twin.coef_)
    expected = np.column_stack([twin.intercept_, weights]) if intercept else weights
    assert fit.reference.status == "converged"
    assert fit.reference.theta == pytest.approx(expected.ravel(), abs=1e-6)
    assert np.array_equal(fit.reference.theta == 0, expected.ravel() == 0)

    in_user_units = fit.reference.coefficients.reshape(len(weights), -1)
    matrix = PolynomialFeatures(1, include_bias=intercept).fit_transform(fit.dataset.features)
    scores = np.atleast_2d(fit.scores(fit.reference.theta, fit.dataset.features))
    assert in_user_units @ matrix.T == pytest.approx(scores)


def test_the_course_lambda_goes_on_the_diagonal_of_the_normal_equation():
    fit = variant_fit("ridge", standardize=False)
    value = convention("course", fit.problem).from_strength(fit.problem.penalty.strength)
    matrix = np.column_stack([np.ones(120), fit.dataset.features])
    normal = matrix.T @ matrix + value * np.diag([0, 1, 1, 1])
    expected = np.linalg.solve(normal, matrix.T @ fit.dataset.target)
    assert fit.reference.coefficients == pytest.approx(expected)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("variant", ["lasso", "elastic-net", "logistic-l1", "softmax-mixed"])
def test_the_range_of_strengths_ends_just_past_the_last_weight(variant, intercept):
    _, high = strength_range(variant_fit(variant, intercept=intercept).problem)
    for strength, any_weight in ((high, False), (high / 1.35, True)):
        fit = variant_fit(variant, intercept=intercept, strength=strength)
        assert (fit.reference.theta * fit.problem.penalty.weights).any() == any_weight


def test_polynomial_terms_come_in_the_usual_order():
    features, target = rows_for("linear", width=2)
    design = fit_of(features, target, degree=3).design
    assert design.names[:6] == ["intercept", "x1", "x2", "x1²", "x1·x2", "x2²"]
    expected = PolynomialFeatures(3, include_bias=False).fit_transform(features)
    assert pytest.approx(expected) == design.columns.written_out().T


@pytest.mark.parametrize("model", ["logistic", "softmax"])
def test_a_head_start_on_a_sample_does_not_change_the_answer(model):
    features, target = rows_for(model, rows=50_000, width=2)
    fit = fit_of(features, target, model=model, standardize=False)
    twin = scikit_learn_twin(fit).fit(features, target)
    expected = np.column_stack([twin.intercept_, twin.coef_]).ravel()
    assert fit.reference.coefficients == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("model", ["logistic", "poisson", "softmax"])
@pytest.mark.parametrize("changes", [{}, {"strength": 1e-14}])
@pytest.mark.parametrize("likeness", [1.0, 1e-3, 1e-6])
def test_a_long_fit_leaves_no_step_for_newton(model, changes, likeness):
    features, target = rows_for(model, rows=60_000, width=7)
    features[:, 1] = features[:, 0] + likeness * features[:, 1]
    fit = fit_of(features, target, model=model, **changes)
    problem, theta = fit.problem, fit.reference.theta
    gradient = problem.gradient(theta)
    assert abs(gradient @ np.linalg.lstsq(problem.hessian(theta), gradient, 1e-15)[0]) < 1e-16


def test_a_sample_with_an_optimum_spares_newtons_last_word():
    fit = fit_of(*rows_for("logistic", rows=60_000, width=7), model="logistic")
    assert (fit.reference.status, fit.reference.hessian) == ("converged", None)


def test_a_long_table_is_separable_if_a_rare_flag_has_one_class():
    features, target = rows_for("logistic", rows=60_000, width=7)
    features[:, 0] = (np.arange(60_000) % 50 == 0) & (target == 1)
    assert fit_of(features, target, model="logistic").reference.status == "separable"


def test_a_huge_ridge_penalty_leaves_tiny_weights_and_no_zeros():
    fit = variant_fit("ridge", strength=1e60)
    x, y = fit.dataset.features, fit.dataset.target
    pull = (y - y.mean()) @ ((x - x.mean(axis=0)) / x.std(axis=0)) / len(y)
    assert fit.reference.theta[1:] * 2e60 == pytest.approx(pull)
