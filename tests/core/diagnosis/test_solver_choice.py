import numpy as np

from core.diagnosis import solver_choice
from core.diagnosis.solver_choice import arriving_solver
from core.fitting.descent import Descent
from core.settings import Settings
from tests.core.making import fit_of, rows_for


def test_the_more_a_step_costs_the_fewer_steps_the_default_solver_takes(monkeypatch):
    fit, chosen = fit_of(*rows_for("logistic"), model="logistic"), []
    for steps in (10_000, 200, 20):
        monkeypatch.setattr(solver_choice, "_WITHOUT_A_WAIT", steps * fit.problem.work)
        chosen.append(arriving_solver(fit))
        trace = Descent.of(fit, Settings(solver=chosen[-1])).trace
        assert (trace.status, trace.length <= steps) == ("converged", True)
    assert (chosen[0], chosen[-1]) == ("gd", "newton")


def test_separable_classes_keep_plain_descent_only_where_it_is_quick():
    def fit_on(rows):
        x = np.random.default_rng(0).normal(size=(rows, 3))
        return fit_of(x, x[:, 0] > 0, model="logistic")

    assert arriving_solver(fit_on(100)) == "gd"
    large = fit_on(20_000)
    assert arriving_solver(large) == "newton"
    trace = Descent.of(large, Settings(solver="newton")).trace
    assert (trace.status, trace.length < 100) == ("separable", True)


def test_a_wide_elastic_net_keeps_plain_descent_where_it_arrives():
    fit = fit_of(*rows_for("lasso", 50, 200), model="elastic-net", strength=0.3)
    assert Descent.of(fit, Settings()).trace.status == "converged"
    assert arriving_solver(fit) == "gd"


def test_a_wide_lasso_that_is_too_large_to_try_gets_a_solver_that_arrives():
    features, target = rows_for("lasso", 120, 8)
    features = np.hstack([features, np.random.default_rng(1).normal(size=(120, 700))])
    fit = fit_of(features, target, model="lasso", strength=0.05)
    assert arriving_solver(fit) == "momentum"
    assert Descent.of(fit, Settings(solver="momentum")).trace.status == "converged"
