"""Softmax with so many classes that its Hessian is dear, and often all but flat."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from core.exact import newton
from core.exact.optimum import minimize
from core.exact.overlap import least_curvature
from core.exact.separation import separating_terms
from core.fitting.selection import Selection, folds
from core.objective.linear import LinearProblem
from core.progress import finish
from tests.core.making import fit_of


def clouds(seed, rows=3000, width=20, classes=16, apart=1.5):
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(1, classes + 1) ** 0.6
    target = random.choice(classes, rows, p=shares / shares.sum())
    centres = random.normal(0, apart / width**0.5, (classes, width))
    return centres[target] + random.normal(size=(rows, width)), target


@pytest.mark.parametrize("seed", range(6))
def test_the_bound_is_positive_and_below_the_least_curvature(seed):
    fit = fit_of(*clouds(seed, 400, 1 + seed, 3 + 2 * seed), model="softmax")
    problem = fit.problem
    for theta in fit.reference.theta, np.random.default_rng(seed).normal(size=problem.size):
        least = np.linalg.eigvalsh(problem.hessian(theta))[problem.flat_directions]
        assert 0 < least_curvature(problem, theta) <= least


def test_the_bound_follows_a_chain_of_classes_that_touch_only_their_neighbours():
    random = np.random.default_rng(0)
    target = random.integers(6, size=1500)
    feature = 2.5 * np.array([3, 0, 5, 1, 4, 2])[target] + random.normal(size=1500)
    fit = fit_of(feature[:, None], target, model="softmax")
    problem, theta = fit.problem, fit.reference.theta
    least = np.linalg.eigvalsh(problem.hessian(theta))[problem.flat_directions]
    assert least / 10 < least_curvature(problem, theta) <= least


def test_overlapping_classes_are_solved_without_a_whole_hessian(monkeypatch):
    features, target = clouds(0)
    monkeypatch.delattr(LinearProblem, "loss_hessian")
    found = fit_of(features, target, model="softmax").reference
    twin = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    twin.fit(StandardScaler().fit_transform(features), target)
    expected = np.column_stack([twin.intercept_, twin.coef_])
    assert found.status == "converged"
    assert found.theta == pytest.approx((expected - expected.mean(axis=0)).ravel(), abs=1e-7)


@pytest.mark.parametrize("bound", [least_curvature, lambda problem, theta: 1.0])
@pytest.mark.parametrize("every", [3, 100])
def test_a_flag_that_one_class_never_has_leaves_no_optimum(every, bound, monkeypatch):
    monkeypatch.setattr("core.exact.optimum.least_curvature", bound)
    features, target = clouds(1)
    features[:, 0] = (np.arange(len(target)) % every == 0) & (target != 5)
    fit = fit_of(features, target, model="softmax")
    assert fit.reference.status == "separable"
    assert separating_terms(fit.linear) == fit.dataset.feature_names[:1]


def test_a_term_that_parts_two_classes_from_two_others_is_named():
    features, target = clouds(3, 200, 3, 4)
    features[:, 1] += 20 * (target % 2)
    fit = fit_of(features, target, model="softmax")
    assert separating_terms(fit.linear) == fit.dataset.feature_names[1:2]


def test_a_last_long_step_into_a_flat_optimum_is_not_separation():
    features, target = clouds(510, 400, 6, 12, apart=4)
    features[:, 0] = np.exp(2 * features[:, 0])
    assert fit_of(features, target, model="softmax").reference.status == "converged"


def test_terms_that_all_but_coincide_reach_the_same_cost():
    features, target = clouds(4)
    expected = fit_of(features, target, model="softmax").reference.cost
    features[:, 1] = features[:, 0] + 1e-6 * features[:, 1]
    found = fit_of(features, target, model="softmax").reference
    assert (found.status, found.cost) == ("converged", pytest.approx(expected, rel=1e-9))


def test_newton_has_the_last_word_where_the_bound_is_zero(monkeypatch):
    monkeypatch.setattr("core.exact.optimum.least_curvature", lambda problem, theta: 0.0)
    problem = fit_of(*clouds(0), model="softmax").problem
    found = minimize(problem, problem.origin)
    assert (found.status, found.is_firm, found.hessian is None) == ("converged", False, False)


def test_folds_under_a_vanishing_penalty_agree_with_those_under_a_faint_one():
    fit = fit_of(*clouds(2), model="softmax", strength=1e-7)
    path = finish(Selection.growing(fit.problem, np.array([1e-7, 1e-12]), folds(fit.dataset, 0)))
    assert path.errors[:, 1] == pytest.approx(path.errors[:, 0], rel=1e-4)


@pytest.mark.parametrize("seed", range(25, 45))
def test_newtons_cost_never_leaps_on_classes_that_barely_touch(seed, monkeypatch):
    costs = []

    def record(problem, theta, move, gain):
        costs.append(problem.cost(theta))
        return runs_away(problem, theta, move, gain)

    runs_away = newton._runs_away
    monkeypatch.setattr(newton, "_runs_away", record)
    fit = fit_of(*clouds(seed, 400, 6, 12, apart=4), model="softmax")
    assert fit.reference.status != "stopped"
    assert np.diff(costs).max(initial=0) < 1e-9


@pytest.mark.parametrize("seed", range(3))
def test_an_l1_path_on_rare_answers_ends_at_the_exact_fits(seed):
    features, target = clouds(seed, 200, 15, 3)
    fit = fit_of((features > 1.7) * 1.0, target, model="softmax", strength=0.01, l1_ratio=1.0)
    strengths = np.geomspace(0.1, 1e-4, 12)
    path = finish(Selection.growing(fit.problem, strengths, folds(fit.dataset, 0)))
    for place in 4, 8, 11:
        alone = finish(Selection.growing(fit.problem, strengths[[place]], folds(fit.dataset, 0)))
        assert path.errors[:, place] == pytest.approx(alone.errors[:, 0], rel=1e-5)
