"""Problems large enough to take the quick way to the optimum."""

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.exact import secant
from core.fitting.fit import Formulation
from core.fitting.selection import Selection, folds, strength_grid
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
