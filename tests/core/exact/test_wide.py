"""More weights than rows, and faint penalties."""

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core import progress
from core.design.bound import Bound
from core.exact import active_set, hessians, newton, optimum
from core.exact.hessians import LowRank
from core.exact.ridge import RidgePath
from core.fitting.selection import folds, select
from tests.core.making import fit_of, rows_for


def optimality(fit):
    """What is left of the slope, beside the penalty's own."""
    problem, theta = fit.problem, fit.reference.theta
    slope = problem.penalty.least_subgradient(theta, problem.gradient(theta))
    return np.abs(slope).max() / problem.penalty.strength


@pytest.mark.parametrize("has_intercept", [False, True])
@pytest.mark.parametrize("ridge", [1e-7, 0.1])
@pytest.mark.parametrize("places", [range(60), range(1, 50), range(8)])
def test_a_root_solves_as_the_matrix_does(has_intercept, ridge, places):
    random, places = np.random.default_rng(0), np.array(places)
    lines, ridges = random.normal(size=(60, 15)), ridge * random.uniform(1, 3, 60)
    ridges[0] *= not has_intercept
    part = LowRank(lines, ridges, (lines**2).sum(axis=1) + ridges, has_intercept).among(places)
    matrix = (lines @ lines.T + np.diag(ridges))[np.ix_(places, places)]
    vector = random.normal(size=len(places))
    assert part.times(vector) == pytest.approx(matrix @ vector)
    assert part.column(2) == pytest.approx(matrix[2])
    assert part.solve(vector) == pytest.approx(np.linalg.solve(matrix, vector), rel=1e-5)


@pytest.mark.parametrize("model", ["elastic-net", "huber", "logistic", "poisson"])
@pytest.mark.parametrize("l1_ratio", [0.0, 0.3, 1.0])
@pytest.mark.parametrize("changes", [{}, {"intercept": False}, {"standardize": False}])
def test_a_wide_fit_is_at_its_optimum(model, l1_ratio, changes):
    features, target = rows_for(model, 40, 150)
    fit = fit_of(
        features, target.clip(max=50), model=model, strength=0.02, l1_ratio=l1_ratio, **changes
    )
    assert fit.reference.status == "converged"
    assert optimality(fit) < 1e-6


@pytest.mark.parametrize(
    ("model", "peer"),
    [
        ("ridge", Ridge(2 * 40 * 0.05)),
        ("elastic-net", ElasticNet(0.075, l1_ratio=1 / 3, tol=1e-13, max_iter=100_000)),
        ("logistic", LogisticRegression(C=1 / 4, solver="newton-cholesky", tol=1e-12)),
    ],
)
def test_a_wide_fit_agrees_with_scikit_learn(model, peer):
    features, target = rows_for(model, 40, 150)
    theta = fit_of(features, target, model=model, strength=0.05).reference.theta
    peer.fit(StandardScaler().fit_transform(features), target)
    assert theta == pytest.approx(np.append(peer.intercept_, peer.coef_), abs=1e-7)


@pytest.mark.parametrize("shape", [(40, 150), (60, 5)])
def test_ridge_is_cross_validated_as_scikit_learn_would(shape):
    features, target = rows_for("ridge", *shape)
    fit = fit_of(features, target, model="ridge")
    found, tests = progress.finish(select(fit, 0)), folds(fit.dataset, 0)
    splits = [(np.delete(np.arange(len(target)), test), test) for test in tests]
    for place in (0, 25, -1):
        alpha = 2 * len(splits[0][0]) * found.strengths[place]
        peer = make_pipeline(StandardScaler(), Ridge(alpha, solver="svd"))
        errors = cross_val_score(
            peer, features, target, cv=splits, scoring="neg_mean_squared_error"
        )
        assert found.errors[:, place] == pytest.approx(-errors, rel=1e-8)
        own = fit_of(features, target, model="ridge", strength=float(found.strengths[place]))
        assert found.thetas[place] == pytest.approx(own.reference.theta, abs=1e-9)


@pytest.mark.parametrize("strength", [1e-4, 1e-8])
def test_a_faint_lasso_is_exact_after_an_interior_start(strength, monkeypatch):
    starts, near_minimum = [], active_set.near_minimum
    monkeypatch.setattr(active_set, "_PATIENCE", 1)
    monkeypatch.setattr(active_set, "near_minimum", lambda *a: starts.append(1) or near_minimum(*a))
    fit = fit_of(*rows_for("lasso", 190, 6), model="lasso", degree=4, strength=strength)
    assert starts
    assert optimality(fit) < 1e-3
    assert np.count_nonzero(fit.reference.theta) <= 190


@pytest.mark.parametrize("ridge", [0.0, 0.3])
def test_a_wide_bound_has_the_curvatures_of_its_matrix(ridge):
    basis = fit_of(*rows_for("ridge", 40, 150), model="ridge").problem.basis
    bound = Bound(basis.root, ridge * basis.is_weight)
    values = np.linalg.eigvalsh(basis.gram + np.diag(bound.ridge))
    assert bound.spectrum == pytest.approx(values[-len(bound.spectrum) :], abs=1e-12)
    gradients = np.random.default_rng(0).normal(size=(3, basis.size)) * basis.is_weight
    lengths = np.linalg.norm(gradients @ bound.whitener.T, axis=1)
    assert np.linalg.norm(bound.whitened(gradients), axis=1) == pytest.approx(lengths)


def test_ridge_can_pause_after_each_decomposition(monkeypatch):
    made, decompose = [], RidgePath.of
    monkeypatch.setattr(RidgePath, "of", lambda problem: made.append(1) or decompose(problem))
    work, seen = select(fit_of(*rows_for("ridge"), model="ridge"), 0), set()
    while not progress.advance(work, 0)[1]:
        seen.add(len(made))
    assert seen == set(range(7))


@pytest.mark.parametrize("l1_ratio", [0.5, 1.0])
def test_a_wide_softmax_is_at_its_optimum(l1_ratio):
    fit = fit_of(*rows_for("softmax", 40, 150), model="softmax", strength=0.01, l1_ratio=l1_ratio)
    problem, theta = fit.problem, fit.reference.theta
    lines = problem.hessian_lines(theta)
    assert np.allclose(lines @ lines.T, problem.loss_hessian(theta), atol=1e-12)
    assert optimality(fit) < 1e-6


@pytest.mark.parametrize("model", ["elastic-net", "huber", "logistic", "poisson"])
@pytest.mark.parametrize("strength", [1e-7, 0.1])
def test_a_wide_fit_in_uneven_units_is_that_of_the_whole_hessian(model, strength, monkeypatch):
    features, target = rows_for(model, 30, 150)
    features *= 10 ** np.random.default_rng(0).uniform(-2, 4, 150)
    options = {"model": model, "strength": strength, "l1_ratio": 0.01, "standardize": False}
    wide = fit_of(features, target, **options).reference
    for module in (hessians, newton, optimum):
        monkeypatch.setattr(module, "is_wide", lambda problem: False)
    assert wide.cost <= fit_of(features, target, **options).reference.cost * (1 + 1e-6) + 1e-13


@pytest.mark.parametrize("shape", [(40, 150), (60, 8)])
@pytest.mark.parametrize("powers", [4, 10])
def test_a_path_in_very_uneven_units_keeps_the_digits_that_are_shown(shape, powers):
    features, target = rows_for("ridge", *shape)
    features[:, 3] *= 10.0 ** (powers - 3)
    features[:, 0] /= 1000
    options = {"model": "ridge", "standardize": False}
    fit = fit_of(features, target, **options)
    assert RidgePath.suits(fit.problem.standardized)
    found, sizes = progress.finish(select(fit, 0)), fit.problem.term_sizes
    for strength, theta in zip(found.strengths[::13], found.thetas[::13], strict=True):
        right = fit_of(features, target, strength=float(strength), **options).reference.theta
        assert theta * sizes == pytest.approx(right * sizes, abs=1e-6)


@pytest.mark.parametrize("model", ["huber", "logistic", "poisson"])
def test_a_step_under_l1_moves_only_a_working_set(model, monkeypatch):
    sizes, solve = [], newton.minimize_quadratic
    features, target = rows_for(model, 60, 5)
    features = np.hstack([features, np.random.default_rng(1).normal(size=(60, 600))])
    options = {"model": model, "strength": 0.05, "l1_ratio": 1.0, "delta": 1.0}
    monkeypatch.setattr(
        newton, "minimize_quadratic", lambda *a: sizes.append(len(a[1])) or solve(*a)
    )
    fit = fit_of(features, target, **options)
    assert optimality(fit) < 1e-6
    assert max(sizes) < 250


def test_a_working_set_may_be_empty():
    options = {"model": "logistic", "strength": 10.0, "l1_ratio": 1.0, "intercept": False}
    optimum = fit_of(*rows_for("logistic", 40, 150), **options).reference
    assert (optimum.status, optimum.theta.any()) == ("converged", False)


@pytest.mark.parametrize("apart", [0, 1e-9, 1e-5, 1e-2, 1])
@pytest.mark.parametrize("strength", [1e-9, 0.1])
def test_wide_ridge_keeps_its_digits_where_two_rows_are_alike(apart, strength):
    features, target = rows_for("ridge", 40, 150)
    features[1] = features[0] + apart * np.random.default_rng(1).normal(size=150)
    theta = fit_of(features, target, model="ridge", strength=strength).reference.theta[1:]
    left, values, right = np.linalg.svd(StandardScaler().fit_transform(features), False)
    values[values < 1e-13 * values[0]] = 0
    expected = (target - target.mean()) @ left * values / (values**2 + 80 * strength) @ right
    assert np.abs(theta - expected).max() < 1e-8 * np.abs(expected).max() / min(apart * 1e7 or 1, 1)


def test_a_penalty_that_rounding_hides_is_not_chased_for_ever(monkeypatch):
    tries, settle = [], active_set._settle
    monkeypatch.setattr(active_set, "_settle", lambda *given: tries.append(1) or settle(*given))
    random = np.random.default_rng(0)
    features = random.normal(size=(40, 150))
    scores = features[:, :8].sum(axis=1)
    counts = random.poisson(np.exp(25 * scores / scores.max()))
    found = fit_of(features, counts, model="poisson", strength=1e-8, l1_ratio=1.0).reference
    assert found.status == "stopped"
    assert len(tries) < 5000


def test_a_huge_step_along_a_flat_direction_is_not_taken_for_the_last(monkeypatch):
    fit = fit_of(*rows_for("logistic"), model="logistic", strength=1e-5, l1_ratio=1.0)
    problem, best = fit.problem, fit.reference
    # Rounding leaves a flat direction's curvature a little below zero as often as above.
    flat = hessians.Dense(-1e-13 * np.eye(problem.size))
    monkeypatch.setattr(newton, "_MOST_STEPS", 1)
    monkeypatch.setattr(newton, "minimize_quadratic", lambda *given: best.theta + 1e6)
    found = newton.newton(problem, best.theta, flat)
    assert problem.cost(found.theta) == pytest.approx(best.cost)


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_poisson_fit_goes_on_until_a_faint_penalty_has_had_its_say(seed):
    random = np.random.default_rng(seed)
    features = random.normal(size=(40, 150))
    counts = random.poisson(np.exp(4 + 0.4 * features[:, :6].sum(axis=1)))
    fit = fit_of(features, counts, model="poisson", strength=1e-7, l1_ratio=1.0)
    assert fit.reference.status == "converged"
    assert optimality(fit) < 1e-3


@pytest.mark.parametrize("seed", range(6))
def test_a_lasso_that_rounding_stops_short_is_not_called_exact(seed):
    random = np.random.default_rng(seed)
    features = 1e4 * (random.normal(size=(30, 200)) + 50 * random.normal(size=(30, 1)))
    fit = fit_of(features, random.normal(size=30), model="lasso", strength=1e-6, standardize=False)
    assert fit.reference.status == "stopped"
    assert np.count_nonzero(fit.reference.theta) > 31  # more than any optimum needs


@pytest.mark.parametrize("model", ["huber", "logistic", "poisson"])
@pytest.mark.parametrize("intercept", [True, False])
def test_a_known_kernel_solves_as_the_whole_hessian_does(model, intercept):
    features, target = rows_for(model, 40, 150)
    options = {"model": model, "strength": 0.05, "l1_ratio": 0.0, "intercept": intercept}
    problem = fit_of(features - features.mean(axis=0), target, **options).problem
    theta, vector = np.random.default_rng(0).normal(0, 0.05, (2, problem.size))
    hessian = hessians.hessian_of(problem, theta, safe=True)
    whole = problem.loss_hessian(theta, safe=True) + np.diag(problem.penalty.curvature)
    for added, is_kept in (1e-15, True), (0.01, False):
        changed = hessian.plus(added * problem.penalty.weights)
        assert (changed.kernel is not None) == is_kept
        expected = np.linalg.solve(whole + added * np.diag(problem.penalty.weights), vector)
        assert changed.solve(vector) == pytest.approx(expected, rel=1e-7)
