"""Problems large enough to take the quick way to the optimum."""

import threading

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.design.matrix import DesignMatrix
from core.design.summary import summarize
from core.exact import secant
from core.fitting.fit import Formulation
from core.fitting.selection import Selection, folds, strength_grid
from core.numerics.arrays import gram_of
from core.numerics.threads import each_in_parallel
from core.objective.linear import LinearProblem
from core.progress import finish
from core.settings import Settings
from tests.core.making import fit_of, fit_on, rows_for, with_categories


def peer(strength, rows):
    inverse = 1 / (2 * rows * strength) if strength else np.inf
    model = LogisticRegression(C=inverse, solver="newton-cholesky", tol=1e-12)
    return make_pipeline(StandardScaler(), model)


@pytest.mark.parametrize("strength", [0.0, 1e-9, 1e-4, 1.0])
@pytest.mark.parametrize("model", ["logistic", "softmax"])
def test_the_optimum_matches_scikit_learn_from_any_start(model, strength):
    dataset, settings = with_categories(model), Settings(model=model, strength=strength)
    near = fit_on(dataset, Settings(model=model, strength=0.01))
    formulation = Formulation.of(near.design, settings)
    assert secant.suits(formulation.problem)
    theirs = peer(strength, len(dataset)).fit(dataset.features, dataset.target)[-1]
    expected = formulation.problem.centred(
        np.column_stack([theirs.intercept_, theirs.coef_]).ravel()
    )
    for fit in (formulation.solved(), formulation.solved(near)):
        assert fit.reference.status == "converged"
        assert fit.reference.theta == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("model", ["logistic", "softmax"])
def test_one_rare_category_of_a_single_class_leaves_no_optimum(model, seed):
    dataset = with_categories(model, seed=seed)
    rare = np.flatnonzero(dataset.cells[:, 0] == 7)
    dataset.cells[rare[1 + seed**2 :], 0] = 8
    dataset.target[rare[: 1 + seed**2]] = seed % 2
    assert fit_on(dataset, Settings(model=model)).reference.status == "separable"


@pytest.mark.parametrize("model", ["logistic", "softmax"])
def test_cross_validation_matches_a_pipeline_where_a_fold_lacks_a_category(model):
    dataset = with_categories(model)
    dataset.cells[np.flatnonzero(dataset.cells[:, 0] == 7)[1:], 0] = 8
    problem, tests = fit_on(dataset, Settings(model=model, strength=1)).problem, folds(dataset, 0)
    assert problem.is_large
    result = finish(Selection.growing(problem, strength_grid(problem), tests))
    for index, (test, errors) in zip(
        [2, 13, 24, 35, 39], zip(tests, result.errors, strict=True), strict=True
    ):
        train, held = dataset.take(np.delete(np.arange(len(dataset)), test)), dataset.take(test)
        fitted = peer(result.strengths[index], len(train)).fit(train.features, train.target)
        expected = log_loss(held.target, fitted.predict_proba(held.features))
        assert errors[index] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("strength", [0.3, 0.003])
def test_lasso_with_more_terms_than_rows(strength):
    features, target = rows_for("linear", rows=60, width=300)
    ours = fit_of(features, target, model="lasso", strength=strength).reference.theta[1:]
    theirs = Lasso(strength, tol=1e-12, max_iter=10**6)
    assert ours == pytest.approx(
        theirs.fit(StandardScaler().fit_transform(features), target).coef_, abs=1e-7
    )


@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_rare_class_is_fitted_exactly_from_sampled_curvature(is_sorted, monkeypatch):
    random = np.random.default_rng(0)
    features = random.standard_t(5, (100_000, 30))
    scores = features @ random.normal(0, 0.25, 30) - 6
    target = (scores + random.logistic(size=len(scores)) > 0) * 1.0
    order = np.argsort(scores) if is_sorted else slice(None)
    shares, sampled = [], LinearProblem.sampled_hessian
    monkeypatch.setattr(
        LinearProblem, "sampled_hessian", lambda *given: shares.append(given[2]) or sampled(*given)
    )
    fit = fit_of(features[order], target[order], model="logistic")
    problem, theta = fit.problem, fit.reference.theta
    assert shares
    theirs = peer(0, len(target)).fit(features, target)[-1]
    assert theta == pytest.approx(np.append(theirs.intercept_, theirs.coef_), abs=2e-8)
    ratios = np.linalg.solve(problem.hessian(theta), sampled(problem, theta, shares[0]))
    assert np.linalg.eigvals(ratios).real == pytest.approx(1, abs=0.2)


def test_a_long_summary_is_the_same_on_any_number_of_threads(monkeypatch):
    features, target = rows_for("linear", rows=200_003, width=20)
    cells = np.column_stack([features + 1e6, target])
    shared = summarize(DesignMatrix(cells.T[:-1]), target)
    assert shared.mean == pytest.approx(cells.mean(axis=0), rel=1e-12)
    assert shared.root.T @ shared.root == pytest.approx(np.cov(cells.T, ddof=0), abs=1e-11)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert np.array_equal(summarize(DesignMatrix(cells.T[:-1]), target).root, shared.root)


def test_threads_stop_soon_after_their_results_are_no_longer_taken():
    begun, threads = [], threading.active_count()
    results = each_in_parallel(lambda item: begun.append(item) or -item, range(1000))
    assert [next(results) for _ in range(3)] == [0, -1, -2]
    results.close()
    assert len(begun) <= 10
    assert threading.active_count() <= threads


@pytest.mark.parametrize("shape", [(0, 500_000), (1, 100_001), (7, 12_500), (20, 2000), (60, 900)])
def test_a_product_in_stretches_is_the_whole_product(shape):
    lines = np.random.default_rng(0).normal(size=shape)
    for layout in lines, np.asfortranarray(lines):
        assert gram_of(layout) == pytest.approx(lines @ lines.T, abs=1e-9)
