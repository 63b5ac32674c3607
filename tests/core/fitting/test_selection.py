import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import ElasticNet, LinearRegression, LogisticRegression, Ridge, lars_path
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from core.errors import InputError
from core.exact import lasso
from core.fitting.degrees import errors_by_degree, highest_degree
from core.fitting.fit import Fit, Split
from core.fitting.metrics import THRESHOLDS, Roc, measure
from core.fitting.selection import (
    Selection,
    chosen_by,
    dropping_order,
    folds,
    penalized,
    strength_grid,
)
from core.progress import finish
from core.settings import Settings
from tests.core.making import dataset_of, fit_of, rows_for, variant_fit


def solution_path(problem, strengths):
    return finish(Selection.growing(problem, strengths, [])).thetas


def validate(problem, strengths, seed):
    return finish(Selection.growing(problem, strengths, folds(problem.basis.design.dataset, seed)))


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("variant", ["ridge", "lasso", "logistic-l1", "softmax-mixed"])
def test_the_path_passes_through_each_exact_fit(variant, standardize):
    problem = variant_fit(variant, standardize=standardize).problem
    strengths = strength_grid(problem)[::6]
    for strength, theta in zip(strengths, solution_path(problem, strengths), strict=True):
        alone = variant_fit(variant, standardize=standardize, strength=float(strength))
        assert theta == pytest.approx(alone.reference.theta, abs=1e-7)


def test_weights_that_are_always_zero_have_no_place_in_the_dropping_order():
    problem = fit_of(*rows_for("lasso"), model="lasso").problem
    path = np.array([[1.0, 0, 0, 0], [1, 0, 2, 0], [1, 0, 3, 1]])
    assert dropping_order(problem, np.array([3.0, 2, 1]), path) == [(3, 2.0), (2, 3.0)]


def test_the_lasso_path_and_dropping_order_match_least_angle_regression():
    features, target = rows_for("linear", width=6)
    problem = fit_of(features, target, model="lasso").problem
    strengths = strength_grid(problem)
    path = solution_path(problem, strengths)
    scaled = StandardScaler().fit_transform(features)
    knots, joined, weights = lars_path(scaled, target - target.mean(), method="lasso")
    expected = [np.interp(strengths, knots[::-1], weight[::-1]) for weight in weights]
    assert path[:, 1:] == pytest.approx(np.transpose(expected), abs=1e-10)
    assert [place - 1 for place, _ in dropping_order(problem, strengths, path)] == joined[::-1]


def test_a_path_takes_redundant_terms_back_in():
    features, target = rows_for("logistic", width=1)
    fit = fit_of(np.hstack([features, features]), target, model="logistic")
    assert (fit.problem.size, penalized(fit).size) == (2, 3)


def peer_for(variant, strength, rows):
    if variant == "ridge":
        return Ridge(2 * rows * strength)
    if variant in ("lasso", "elastic-net"):
        mix = 1 if variant == "lasso" else 0.5
        return ElasticNet(strength * (2 - mix), l1_ratio=mix / (2 - mix), tol=1e-12)
    return LogisticRegression(C=1 / (2 * rows * strength), solver="newton-cg", tol=1e-10)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("variant", ["ridge", "lasso", "elastic-net", "logistic-l2", "softmax-l2"])
def test_cross_validation_matches_a_pipeline_on_the_same_folds(variant, standardize):
    fit, strengths = variant_fit(variant, standardize=standardize), np.array([0.3, 0.01])
    features, target = fit.dataset.features, fit.dataset.target
    validation = validate(fit.problem, strengths, seed=3)
    for test, errors in zip(folds(fit.dataset, seed=3), validation.errors, strict=True):
        train = np.delete(np.arange(len(target)), test)
        for strength, error in zip(strengths, errors, strict=True):
            peer = make_pipeline(
                StandardScaler(with_std=standardize), peer_for(variant, strength, len(train))
            ).fit(features[train], target[train])
            if fit.model.classifies:
                expected = metrics.log_loss(target[test], peer.predict_proba(features[test]))
            else:
                expected = metrics.mean_squared_error(target[test], peer.predict(features[test]))
            assert error == pytest.approx(expected)


def test_the_one_standard_error_rule_takes_the_largest_strength_within_reach():
    errors = np.array([[3, 1.4, 1.2, 0.5, 1.3], [3, 1.8, 1.6, 1.5, 1.3]])
    strengths = np.array([16.0, 8, 4, 2, 1])
    validation = Selection(strengths, np.zeros((5, 1)), np.zeros(5), errors, strengths)
    assert validation.standard_error[3] == pytest.approx(0.5)
    assert (validation.best, validation.one_standard_error) == (2, 4)


def test_folds_are_seeded_and_stratified_and_use_every_row_once():
    dataset = variant_fit("softmax").dataset
    tests = folds(dataset, seed=0)
    assert sorted(np.concatenate(tests)) == list(range(120))
    counts = [np.bincount(dataset.target[rows].astype(int)) for rows in tests]
    assert np.ptp(counts, axis=0).max() <= 1
    assert tests[0].tolist() == folds(dataset, 0)[0].tolist() != folds(dataset, 1)[0].tolist()


def test_cross_validation_of_the_smallest_tables():
    problem = fit_of([1, 2, 4, 7], [1, 3, 2, 5], model="lasso").problem
    errors = validate(problem, np.array([100.0]), seed=0).errors
    assert sorted(errors[:, 0]) == pytest.approx(np.array([1, 3, 7, 9]) ** 2 / 9)
    with pytest.raises(InputError, match="2 of every class"):
        chosen_by("best", fit_of(range(6), [0, 0, 0, 0, 0, 1], model="logistic"), seed=0)


def test_errors_by_degree_match_polynomial_pipelines():
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (40, 1))
    y = np.sin(3 * x[:, 0]) + 0.3 * random.normal(size=40)
    dataset, settings = dataset_of(x, y), Settings(holdout=0.3)
    errors, held = finish(errors_by_degree(dataset, settings)), dataset.held_out_rows(0.3, 0)
    train = np.delete(np.arange(40), held)
    assert errors.shape == (15, 2)
    assert (np.diff(errors[:, 0]) <= 1e-12).all()
    for degree in (1, 3, 7):
        peer = make_pipeline(PolynomialFeatures(degree), LinearRegression()).fit(x[train], y[train])
        expected = [metrics.mean_squared_error(y[r], peer.predict(x[r])) for r in (train, held)]
        assert errors[degree - 1] == pytest.approx(expected)


def test_the_highest_degree_falls_with_the_features():
    highest = [highest_degree(dataset_of(*rows_for("linear", width=w))) for w in (1, 2, 3, 30)]
    assert highest == [15, 8, 4, 1]


@pytest.mark.parametrize("model", ["linear", "logistic", "softmax"])
def test_measures_on_held_out_rows(model):
    settings = Settings(model=model, holdout=0.25)
    split = Split.of(variant_fit(model).dataset, settings)
    fit, held = Fit.of(split.design, settings), split.held_out.dataset
    peer = LinearRegression() if model == "linear" else peer_for(model, 1e-15, 90)
    guesses = peer.fit(fit.dataset.features, fit.dataset.target).predict(held.features)
    if model == "linear":
        rmse = metrics.root_mean_squared_error(held.target, guesses)
        loss, expected = (
            rmse**2 / 2,
            {"r_squared": metrics.r2_score(held.target, guesses), "rmse": rmse},
        )
        expected["adjusted_r_squared"] = np.nan
    else:
        loss = metrics.log_loss(held.target, peer.predict_proba(held.features))
        expected = {"accuracy": metrics.accuracy_score(held.target, guesses), "log_loss": loss}
        dummy = DummyClassifier().fit(fit.dataset.features, fit.dataset.target)
        expected["baseline_accuracy"] = dummy.score(held.features, held.target)
    assert measure(fit, fit.reference.theta, split.held_out) == pytest.approx(expected, nan_ok=True)
    assert fit.problem.mean_loss_on(fit.reference.theta[None], split.held_out) == pytest.approx(
        [loss]
    )


def test_roc_and_confusion_counts_with_tied_scores():
    features, target = rows_for("logistic", width=1)
    scores = (3 * features[:, 0]).round()
    roc = Roc.of(scores, target)
    false, true, _ = metrics.roc_curve(target, scores, drop_intermediate=False)
    assert roc.curve == pytest.approx(np.column_stack([false, true]))
    assert roc.area == pytest.approx(metrics.roc_auc_score(target, scores))
    for place in (0, 20, 50, 93, 100):
        counts = metrics.confusion_matrix(target, (expit(scores) >= THRESHOLDS[place]))
        assert [roc.false_positives[place], roc.true_positives[place]] == counts[:, 1].tolist()


def test_rows_of_one_class_have_no_area_under_the_curve():
    roc = Roc.of(np.array([-1.0, 2.0]), np.zeros(2))
    assert np.isnan(roc.area)
    assert roc.curve.tolist() == [[0, 0], [0.5, 0], [1, 0]]


@pytest.mark.parametrize("unit", [1e-6, 1, 1e5])
@pytest.mark.parametrize("model", ["elastic-net", "huber"])
def test_the_best_mixed_penalty_fits_as_well_as_least_squares_in_any_units(model, unit):
    features, target = rows_for("linear", rows=200)
    penalty = {"model": model, "l1_ratio": 0.5}
    strength, _ = chosen_by("best", fit_of(features, unit * target, **penalty), seed=0)
    fit = fit_of(features, unit * target, strength=strength, **penalty)
    plain = LinearRegression().fit(features, target).score(features, target)
    assert measure(fit, fit.reference.theta)["r_squared"] == pytest.approx(plain, abs=0.01)


@pytest.mark.parametrize("model", ["ridge", "lasso", "elastic-net"])
def test_cross_validation_goes_on_while_the_error_still_falls(model):
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 3))
    y = x @ [1000, 0.1, -0.2] + 1e-3 * random.normal(size=200)
    strength, _ = chosen_by("best", fit_of(x, y, model=model), seed=0)
    fit = fit_of(x, y, model=model, strength=strength)
    assert measure(fit, fit.reference.theta)["rmse"] == pytest.approx(1e-3, rel=0.15)


@pytest.mark.parametrize("seed", range(12))
def test_a_stretch_of_the_same_signs_ends_where_the_optimum_leaves_it(seed):
    """Strongly related columns make weights leave the path again, and come back."""
    random = np.random.default_rng(seed)
    rows, width = random.integers(8, 60), random.integers(1, 25)
    features = random.normal(size=(rows, width)) + 2 * random.normal(size=(rows, 1))
    target = features @ random.normal(size=width) + random.normal(size=rows)
    mix, intercept = [1.0, 0.5, 0.05][seed % 3], seed % 4 > 0
    fit = fit_of(features, target, model="elastic-net", l1_ratio=mix, intercept=intercept)
    strengths = strength_grid(fit.problem)
    path = solution_path(fit.problem, strengths)

    scaled = StandardScaler(with_mean=intercept).fit_transform(features)
    for strength, theta in zip(strengths, path, strict=True):
        weights = theta[int(intercept) :]
        residuals = target - scaled @ weights - (theta[0] if intercept else 0)
        pulls = scaled.T @ residuals / rows - 2 * strength * (1 - mix) * weights
        is_zero = weights == 0
        assert pulls[~is_zero] == pytest.approx(strength * mix * np.sign(weights[~is_zero]))
        assert (np.abs(pulls[is_zero]) <= strength * mix * (1 + 1e-6)).all()


def test_a_small_lasso_searches_for_its_zeros_once_for_each_stretch(monkeypatch):
    searches, minimize = [], lasso.minimize
    monkeypatch.setattr(lasso, "minimize", lambda *given: searches.append(1) or minimize(*given))
    problem = fit_of(*rows_for("linear", width=3), model="lasso").problem
    assert len(solution_path(problem, strength_grid(problem))) == 100
    assert 3 <= len(searches) <= 10
