"""What every solver owes every model."""

import re
from dataclasses import dataclass, fields
from itertools import islice

import numpy as np
import pytest

from core.errors import InputError
from core.fitting.descent import Descent, choose_solver, tuned_rate
from core.progress import finish
from core.settings import DECLARED, Settings
from core.solvers import ENTRANTS, SOLVERS
from core.solvers.base import RateSolver
from tests.core.making import VARIANTS, variant_fit

WITH_RATES = [name for name, kind in SOLVERS.items() if issubclass(kind, RateSolver)]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", SOLVERS)
def test_defaults_end_at_the_optimum_or_the_solver_objects(name, variant):
    fit, kind = variant_fit(variant), SOLVERS[name]
    # A fifth of the default budget asks more of a noisy method, and keeps this grid quick.
    settings = Settings(solver=name, steps=2000 if kind.is_noisy else 10_000)
    if name in ("newton", "lbfgs", "gauss-newton", "lm") and fit.problem.penalty.has_l1:
        with pytest.raises(InputError, match=r"L1 penalty.*coordinate descent"):
            Descent.of(fit, settings)
        return
    trace = Descent.of(fit, settings).trace
    assert trace.costs == pytest.approx(fit.problem.cost(trace.thetas))
    assert trace.costs[-1] >= fit.reference.cost * (1 - 1e-12)
    if kind.is_noisy:
        assert trace.costs[-1] <= 1.01 * fit.reference.cost
        return
    assert trace.status == "converged"
    assert trace.costs[-1] == pytest.approx(fit.reference.cost, rel=1e-12)
    assert np.array_equal(trace.thetas[-1] == 0, fit.reference.theta == 0)


@pytest.mark.parametrize("variant", ["linear", "lasso", "softmax-l2"])
@pytest.mark.parametrize("name", SOLVERS)
def test_every_placeholder_of_the_rule_has_a_value(name, variant):
    fit = variant_fit(
        variant if not SOLVERS[name].objection(variant_fit(variant).problem) else "ridge"
    )
    solver, start = choose_solver(fit, Settings(solver=name)), np.zeros(fit.problem.size)
    first, second = islice(solver.steps(fit.problem, start), 2)
    assert not start.any(), "the start belongs to the caller"
    assert first.theta is not second.theta
    of_step = {"theta", *second.values, *solver.explain(second)}
    known = of_step | {"l1"} | {field.name for field in fields(solver)}
    rule = solver.rule(fit.problem)
    assert "theta" in dict(rule)
    for quantity, formula in rule:
        assert quantity in of_step
        assert formula.count("{") == formula.count("}")
        for old, placeholder in re.findall(r"<(old )?(\w+)>", formula):
            assert placeholder in (of_step if old else known)
    assert ("shrink" in dict(rule)["theta"]) == fit.problem.penalty.has_l1


@pytest.mark.parametrize("variant", ["linear", "lasso", "softmax-l2"])
@pytest.mark.parametrize("name", WITH_RATES)
def test_rates_run_together_equal_rates_run_alone(name, variant):
    fit, settings = variant_fit(variant), Settings(solver=name, steps=150, random_start=True)
    rates = [tuned_rate(fit, settings) * factor for factor in (0.01, 1)]
    if not SOLVERS[name].is_adaptive and variant != "softmax-l2":  # else it is chaos, not blow-up
        rates.append(50 * rates[-1])
    for together, rate in zip(finish(Descent.at_rates(fit, settings, rates)), rates, strict=True):
        alone = Descent.of(fit, settings.changed({"learning_rate": rate}))
        assert (together.rate, together.trace.status) == (rate, alone.trace.status)
        assert together.trace.steps.tolist() == alone.trace.steps.tolist()
        assert together.trace.thetas == pytest.approx(alone.trace.thetas, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("variant", ["ridge", "lasso", "poisson-mixed", "softmax-l2"])
@pytest.mark.parametrize("changes", [{}, {"solver": "momentum", "beta": 0.5}, {"solver": "sgd"}])
def test_strengths_run_together_equal_strengths_run_alone(variant, changes):
    fits = [variant_fit(variant, strength=strength) for strength in (0.003, 0.03, 0.3)]
    settings = Settings(steps=400, random_start=True, schedule="constant", **changes)
    for together, fit in zip(Descent.at_strengths(fits, settings), fits, strict=True):
        alone = Descent.of(fit, settings)
        assert (together.solver, together.trace.status) == (alone.solver, alone.trace.status)
        assert together.trace.steps.tolist() == alone.trace.steps.tolist()
        assert together.trace.thetas == pytest.approx(alone.trace.thetas, abs=1e-9)
        assert together.trace.costs == pytest.approx(alone.trace.costs)


def test_a_solver_with_no_rate_is_not_stacked():
    fits = [variant_fit("ridge", strength=strength) for strength in (0.1, 1.0)]
    assert Descent.at_strengths(fits, Settings(solver="newton")) is None


@pytest.mark.parametrize("variant", ["linear", "ridge"])
@pytest.mark.parametrize("name", ["gd", "momentum", "nesterov"])
def test_an_exact_limit_is_the_edge_of_stability(name, variant):
    fit, settings = variant_fit(variant), Settings(solver=name, beta=0.6)
    limit = choose_solver(fit, settings).limit(fit.problem)
    below, above = finish(Descent.at_rates(fit, settings, [0.99 * limit.rate, 1.01 * limit.rate]))
    assert limit.is_exact
    assert (below.trace.status, above.trace.status) == ("converged", "diverged")


@pytest.mark.parametrize("variant", ["lasso", "logistic", "softmax-l1"])
@pytest.mark.parametrize("name", ["gd", "momentum", "nesterov"])
def test_other_limits_are_only_safe_bounds(name, variant):
    fit, settings = variant_fit(variant), Settings(solver=name)
    limit = choose_solver(fit, settings).limit(fit.problem)
    assert not limit.is_exact
    assert (
        finish(Descent.at_rates(fit, settings, [0.97 * limit.rate]))[0].trace.status == "converged"
    )


@pytest.mark.parametrize("name", ["sgd", "adagrad", "rmsprop", "adam"])
def test_sampling_and_adaptive_methods_claim_no_limit(name):
    assert Descent.of(variant_fit("linear"), Settings(solver=name, steps=1)).limit is None


def test_a_field_takes_a_setting_only_if_the_solver_declares_it(monkeypatch):
    @dataclass(frozen=True)
    class Jittery(SOLVERS["momentum"]):
        noise: float = 7.0
        threshold: float = 8.0

    monkeypatch.setitem(ENTRANTS, "jittery", Jittery)
    solver = choose_solver(variant_fit("linear"), Settings(solver="jittery", beta=0.3))
    assert (solver.noise, solver.threshold, solver.beta) == (7.0, 8.0, 0.3)


@pytest.mark.parametrize("kind", ENTRANTS.values())
def test_what_a_solver_declares_is_both_a_field_and_a_setting_of_the_run(kind):
    assert set(kind.settings) <= {field.name for field in fields(kind)}
    assert all(DECLARED[name].phase == "run" for name in kind.settings)
