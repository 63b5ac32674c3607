"""A network's cost and gradient, against differences, scikit-learn and the linear models."""

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier, MLPRegressor

from core.design.dataset import Dataset, Source
from core.design.matrix import DesignMatrix
from core.errors import InputError
from core.fitting.descent import Descent
from core.fitting.fit import Fit
from core.fitting.report import report
from core.objective.network import MAX_WEIGHTS, Network
from core.objective.passes import ACTIVATIONS
from core.objective.problem import Problem
from core.settings import Settings
from tests.core.networks.making import dataset_of, fit_of, noise, trained

TASKS = {0: "linear", 2: "logistic", 4: "softmax"}  # by the number of classes


@pytest.mark.parametrize("classes", TASKS)
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("hidden", [[1], [4, 3], [2, 3, 2, 3, 2, 3]])
def test_the_gradient_is_that_of_finite_differences(classes, activation, hidden):
    problem = fit_of(noise(classes), hidden=hidden, activation=activation, strength=0.02)[0].problem
    theta = np.random.default_rng(1).normal(size=problem.size)
    nudges = 1e-6 * np.eye(problem.size)
    differences = (problem.cost(theta + nudges) - problem.cost(theta - nudges)) / 2e-6
    assert problem.gradient(theta) == pytest.approx(differences, rel=1e-5, abs=1e-6)
    every_row = np.arange(problem.rows)
    assert problem.batch_gradient(theta, every_row) == pytest.approx(problem.gradient(theta))
    assert problem.gradient(np.array([theta, -theta]))[1] == pytest.approx(problem.gradient(-theta))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("classes", TASKS)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_its_weights_in_the_users_units_predict_the_same_in_scikit_learn(classes, activation):
    dataset = noise(classes)
    fit, run = trained(dataset, hidden=[4, 3], activation=activation, steps=20, holdout=0.0)
    name = {"sigmoid": "logistic", "linear": "identity"}.get(activation, activation)
    kind = MLPClassifier if classes else MLPRegressor
    peer = kind(hidden_layer_sizes=(4, 3), activation=name, max_iter=1)
    peer.fit(dataset.cells, dataset.target)
    layers = fit.network.predictor.layers(run.coefficients())
    peer.intercepts_, peer.coefs_ = [w[:, 0] for w in layers], [w[:, 1:].T for w in layers]
    ours = np.atleast_2d(fit.problem.loss.predict(fit.scores(run.trace.thetas[-1], dataset.cells)))
    theirs = peer.predict_proba(dataset.cells).T if classes else peer.predict(dataset.cells)[None]
    assert ours == pytest.approx(theirs[-len(ours) :])
    assert fit.problem.from_user(run.coefficients()) == pytest.approx(run.trace.thetas[-1])


@pytest.mark.parametrize("classes", TASKS)
def test_with_no_hidden_layer_it_is_exactly_the_linear_model(classes):
    fit, run = trained(noise(classes), hidden=[], steps=50, holdout=0.0)
    settings = Settings(model=TASKS[classes], solver="adam", steps=50)
    linear = Fit.of(fit.design, settings)
    assert np.array_equal(run.trace.thetas, Descent.of(linear, settings).trace.thetas)
    assert report(fit)["terms"] == report(linear)["terms"]

    # The network's own passes agree, so adding a layer changes nothing else.
    own = linear.problem
    network = Network(own.loss.outputs, terms=(0, 1, 2), hidden=(), activation="tanh")
    by_passes, theta = Problem(own.basis, network, own.loss, own.penalty), run.trace.thetas[-1]
    assert by_passes.cost(theta) == pytest.approx(own.cost(theta))
    assert by_passes.gradient(theta) == pytest.approx(own.gradient(theta))


def test_the_units_of_the_table_make_no_difference():
    dataset = noise()
    odd = dataset_of(dataset.cells * [1e-9, 1e7, 3] + [0, 1e9, -5], 1e12 * dataset.target - 7e13)
    (_, usual), (_, other) = trained(dataset, steps=30), trained(odd, steps=30)
    assert other.trace.costs == pytest.approx(usual.trace.costs, rel=1e-5)


def test_l1_makes_weights_exactly_zero_and_spares_the_biases():
    x = np.random.default_rng(0).normal(size=(200, 3))
    dataset = dataset_of(x, np.sin(2 * x[:, 0]))
    fit, run = trained(dataset, hidden=[6], strength=0.003, l1_ratio=1.0, steps=600, holdout=0.0)
    first, _ = fit.network.predictor.layers(run.coefficients())
    assert first[:, 1].any()
    assert np.mean(first[:, 2:] == 0) > 0.6  # the two inputs that are noise
    assert fit.problem.penalty.weights.sum() == 3 * 6 + 6


def test_categories_held_as_codes_give_the_same_gradient():
    random = np.random.default_rng(0)
    cells = np.column_stack([random.normal(size=6000), random.integers(0, 40, 6000)])
    sources = Source("x"), Source("town", tuple(map(str, range(40))))
    dataset = Dataset(cells, random.normal(size=6000), sources, "y", np.arange(6000))
    problem = fit_of(dataset, hidden=[3], holdout=0.0, strength=0.0)[0].problem
    assert problem.design.columns.coded
    (matrix, target), theta = problem.data, problem.usual_start
    plain = DesignMatrix(matrix.written_out())
    slopes = problem.predictor.scores(theta, plain) - target
    expected = problem.predictor.gradient(theta, plain, slopes) / 6000
    assert problem.gradient(theta) == pytest.approx(expected)
    assert np.ptp(plain.numbers[2:], axis=1) == pytest.approx(1)


def test_past_the_limit_it_is_refused_and_the_default_stays_within():
    random = np.random.default_rng(0)
    dataset = dataset_of(random.normal(size=(700, 500)), random.normal(size=700))
    with pytest.raises(InputError, match=r"500 inputs.* 32,129 weights.* limit is 30,000"):
        fit_of(dataset, hidden=[64])
    assert 0.8 * MAX_WEIGHTS < fit_of(dataset)[0].problem.size <= MAX_WEIGHTS
