import numpy as np
import pytest
from scipy import special

from core.losses.cross_entropy import CrossEntropy, softmax
from core.losses.log_loss import LogLoss, sigmoid, softplus
from tests.core.making import VARIANTS, variant_fit


def differences(function, theta, step=1e-5):
    nudges = step * np.eye(len(theta))
    return np.array([function(theta + h) - function(theta - h) for h in nudges]) / (2 * step)


@pytest.fixture(params=[(name, scaled) for name in VARIANTS for scaled in (True, False)], ids=str)
def problem(request):
    name, scaled = request.param
    return variant_fit(name, standardize=scaled).problem


@pytest.fixture
def theta(problem):
    return 0.3 * np.random.default_rng(1).normal(size=problem.size)


def test_gradient_is_the_slope_of_the_cost(problem, theta):
    slope = problem.penalty.least_subgradient(theta, problem.gradient(theta))
    assert slope == pytest.approx(differences(problem.cost, theta), abs=1e-7)


def test_hessian_is_the_slope_of_the_gradient(problem, theta):
    assert problem.hessian(theta) == pytest.approx(differences(problem.gradient, theta), abs=1e-7)


def test_no_curvature_exceeds_the_steepest(problem, theta):
    for point in (theta, 0 * theta):
        assert np.linalg.eigvalsh(problem.hessian(point))[-1] <= problem.steepest * (1 + 1e-12)


def test_a_batch_of_every_row_gives_the_full_gradient(problem, theta):
    batch = problem.batch_gradient(theta, np.arange(problem.rows))
    assert batch == pytest.approx(problem.gradient(theta), abs=1e-12)


def test_a_stack_of_parameters_is_treated_one_by_one(problem, theta):
    stack = np.array([theta, -2 * theta])
    for method in (problem.cost, problem.gradient, problem.remoteness):
        assert method(stack) == pytest.approx(np.array([method(each) for each in stack]))


def test_the_standardized_twin_has_the_same_cost(problem, theta):
    twin = problem.standardized
    assert twin.cost(problem.basis.convert(theta, twin.basis)) == pytest.approx(problem.cost(theta))


def test_the_cost_is_mean_loss_plus_penalty_with_a_free_intercept():
    fit = variant_fit("elastic-net", standardize=False, strength=0.3, l1_ratio=0.25)
    theta = np.array([5.0, 1, -2, 0.5])
    errors = theta[0] + fit.dataset.features @ theta[1:] - fit.dataset.target
    penalty = 0.3 * (0.25 * 3.5 + 0.75 * 5.25)
    assert fit.problem.cost(theta) == pytest.approx(np.mean(errors**2) / 2 + penalty)


def test_extreme_scores_neither_overflow_nor_lose_their_digits():
    z = np.array([-1e5, -600, -40, 0, 40, 600, 1e5])
    assert sigmoid(z) == pytest.approx(special.expit(z), rel=1e-14, abs=1e-300)
    assert softplus(z) == pytest.approx(np.logaddexp(0, z), rel=1e-14, abs=0)
    assert LogLoss().value(z, np.ones(7)) == pytest.approx(-special.log_expit(z), rel=1e-14, abs=0)
    scores = np.array([z, -z, 0 * z])
    assert softmax(scores) == pytest.approx(special.softmax(scores, axis=0))
    expected = -special.log_softmax(scores, axis=0)[1]
    assert CrossEntropy(3).value(scores, np.ones(7)) == pytest.approx(expected)
