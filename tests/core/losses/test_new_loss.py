"""Losses that exist in this file alone go everywhere that the others do. One has a link."""

import numpy as np
import pytest
from scipy.optimize import minimize

from core.errors import InputError
from core.fitting.report import report
from core.landscape.grids import Plane, cost_grid
from core.losses.base import MEAN, Loss
from core.objective.models import MODELS, Model
from core.solvers import SOLVERS
from tests.ui.making import as_csv, experiment_of, scene_of
from ui.export.scripts import Scripts

LOG_OF_2 = 0.6931471805599453


class LogCosh(Loss):
    formula = rf"{MEAN}\log\cosh(\theta^\top x_i - y_i)"
    has_bounded_slope = True

    def value(self, z, y):
        return np.logaddexp(z - y, y - z) - LOG_OF_2

    def slope(self, z, y):
        return np.tanh(z - y)

    def curvature(self, z, y):
        return 1 - np.tanh(z - y) ** 2


class Gamma(Loss):
    formula = rf"{MEAN}\gamma(y_i e^{{-\theta^\top x_i}})"
    targets = "amounts above zero"
    max_curvature = np.inf

    def accepts(self, y):
        return y > 0

    def predict(self, z):
        return np.exp(z)

    def link(self, expected):
        return np.log(expected)

    def value(self, z, y):
        return y * np.exp(-z) + z - np.log(y) - 1

    def slope(self, z, y):
        return 1 - y * np.exp(-z)

    def curvature(self, z, y):
        return y * np.exp(-z)


@pytest.fixture(params=[LogCosh, Gamma])
def loss(request, monkeypatch):
    monkeypatch.setitem(MODELS, "toy", Model("toy", "A toy", request.param))
    return request.param()


def toy(loss, size=100, noise=0.3, **changes):
    first, second, error = np.random.default_rng(0).normal(size=(3, size))
    second = 0.8 * first + 0.6 * second
    y = loss.predict(4 + 0.9 * first - 0.4 * second + noise * error)
    return experiment_of(as_csv(a=first, b=second, y=y), model="toy", target="y", **changes)


@pytest.mark.parametrize("noise", [0.3, 0.0])
def test_the_optimum_its_measures_and_its_predictions(loss, noise):
    experiment, variables = toy(loss, noise=noise), {}
    fit = experiment.fit
    x, y = np.column_stack([np.ones(100), fit.dataset.features]), fit.dataset.target
    best = minimize(lambda w: loss.value(x @ w, y).mean(), [4.0, 0, 0], jac="3-point", tol=1e-12).x
    result, expected = report(fit), loss.predict(x @ best)
    assert (result["status"], result["terms"][0]["p_value"]) == ("converged", None)
    assert fit.reference.coefficients == pytest.approx(best, abs=1e-6)
    assert result["rmse"] == pytest.approx(np.sqrt(np.mean((expected - y) ** 2)), abs=1e-4)
    assert result["r_squared"] == pytest.approx(1 - np.mean((expected - y) ** 2) / y.var())
    exec(Scripts(experiment).predictor(), variables)
    predicted = variables["predict"]({"a": x[:, 1], "b": x[:, 2]})["prediction"]
    assert predicted == pytest.approx(expected, rel=1e-5)
    assert scene_of(experiment)["model"]["link"] == (["exp", "z"] if loss.has_link else "z")


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_with_its_verdict_and_script(loss, solver):
    experiment = toy(loss, solver=solver, strength=0.01, steps=2000)
    trace, variables = experiment.descent.trace, {}
    assert trace.costs[-1] == pytest.approx(experiment.fit.reference.cost, rel=0.01)
    assert scene_of(experiment)["banner"]["kind"] in ("converged", "noisy")
    exec(Scripts(experiment).numpy(), variables)
    assert variables["theta"] == pytest.approx(trace.thetas[-1], abs=1e-3)


@pytest.mark.parametrize(("size", "tolerance"), [(100, 1e-12), (5000, 0.03)])
def test_the_surface(loss, size, tolerance):
    fit, side = toy(loss, size).fit, np.linspace(-1.2, 1.2, 9)
    plane = Plane.of_pair(fit.reference.theta, 1, 2)
    true = [[fit.problem.cost(plane.origin + [a, b] @ plane.axes) for a in side] for b in side]
    assert cost_grid(fit.problem, plane, side, side) == pytest.approx(np.array(true), rel=tolerance)


@pytest.mark.parametrize("view", ["step", "diagnostics", "penalty", "overfitting"])
def test_the_views(loss, view):
    assert loss.formula in scene_of(toy(loss, steps=50, holdout=0.2), view)["formula"][0]


@pytest.mark.parametrize("loss", [Gamma], indirect=True)
def test_a_target_outside_the_domain_is_refused_by_its_line(loss):
    with pytest.raises(InputError, match=r"'y' holds 0 \(line 3\).*amounts above zero"):
        experiment_of("x,y\n1,2\n4,0\n3,5\n", model="toy", target="y")
