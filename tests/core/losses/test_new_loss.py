"""A loss that exists in this file alone goes everywhere that the others do."""

import numpy as np
import pytest
from scipy.optimize import minimize

from core.fitting.report import report
from core.landscape.grids import Plane, cost_grid
from core.losses.base import MEAN, Loss
from core.objective.models import MODELS, Model
from core.solvers import SOLVERS
from tests.ui.making import experiment_of, scene_of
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


@pytest.fixture(autouse=True)
def model(monkeypatch):
    monkeypatch.setitem(MODELS, "cosh", Model("cosh", "Log-cosh", LogCosh, penalty="optional"))


def cosh(**changes):
    return experiment_of(**{"sample": "correlated", "model": "cosh"} | changes)


@pytest.mark.parametrize("noise", [0.3, 0.0])
def test_the_optimum_and_its_measures(noise):
    fit = cosh(noise=noise).fit
    x, y = np.column_stack([np.ones(100), fit.dataset.features]), fit.dataset.target
    best = minimize(lambda w: np.log(np.cosh(x @ w - y)).mean(), np.zeros(3), tol=1e-12).x
    result = report(fit)
    assert (result["status"], result["terms"][0]["p_value"]) == ("converged", None)
    assert fit.reference.coefficients == pytest.approx(best, abs=1e-5)
    assert result["rmse"] == pytest.approx(np.sqrt(np.mean((x @ best - y) ** 2)), abs=1e-6)


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_with_its_verdict_and_script(solver):
    experiment = cosh(solver=solver, strength=0.01, steps=2000)
    trace, variables = experiment.descent.trace, {}
    assert trace.costs[-1] == pytest.approx(experiment.fit.reference.cost, rel=0.01)
    assert scene_of(experiment)["banner"]["kind"] in ("converged", "noisy")
    exec(Scripts(experiment).numpy(), variables)
    assert variables["theta"] == pytest.approx(trace.thetas[-1], abs=1e-3)


@pytest.mark.parametrize(("size", "tolerance"), [(100, 1e-12), (5000, 0.03)])
def test_the_surface(size, tolerance):
    fit, side = cosh(size=size).fit, np.linspace(-4, 4, 9)
    plane = Plane.of_pair(fit.reference.theta, 1, 2)
    true = [[fit.problem.cost(plane.origin + [a, b] @ plane.axes) for a in side] for b in side]
    assert cost_grid(fit.problem, plane, side, side) == pytest.approx(np.array(true), rel=tolerance)


@pytest.mark.parametrize("view", ["step", "diagnostics", "penalty", "overfitting"])
def test_the_views(view):
    assert "cosh" in scene_of(cosh(steps=50, holdout=0.2), view)["formula"][0]
