"""Over models, solvers, rates and awkward tables, nothing is said that is not so."""

import os

import numpy as np
import pytest

from core.diagnosis.exact import Diagnosis
from core.fitting.degrees import errors_by_degree
from core.fitting.descent import Descent, tuned_rate
from core.fitting.metrics import measure
from core.fitting.notes import notes_on
from core.fitting.rates import frame_within_one_percent
from core.progress import finish
from core.settings import Settings
from core.solvers import SOLVERS
from tests.core.making import VARIANTS, dataset_of, fit_of, fit_on, rows_for, sample_fit

TABLES = {
    "plain": lambda x, random: x,
    "far from zero": lambda x, random: x + np.array([2000, 0, 50]),
    "unlike units": lambda x, random: x * [1e-3, 1, 1e3],
    "nearly equal": lambda x, random: x[:, [0, 0, 2]] + 0.01 * random.normal(size=x.shape),
    "heavy tails": lambda x, random: x**5,
    "an outlier": lambda x, random: np.vstack([40 * x[0], x[1:]]),
}
CASES = int(os.environ.get("TRUTH_CASES", "60"))


def draw(seed):
    random = np.random.default_rng(seed)

    def pick(options):
        return list(options)[random.integers(len(options))]

    variant = VARIANTS[pick(VARIANTS)]
    features, target = rows_for(variant["model"], rows=60, seed=seed)
    classes = {"logistic": 2, "softmax": 3}.get(variant["model"], 0)
    dataset = dataset_of(TABLES[pick(TABLES)](features, random), target, classes)
    settings = Settings(**variant, standardize=pick([True, False]), steps=pick([20, 200, 1500]))
    fit = fit_on(dataset, settings)
    solver = pick([name for name, kind in SOLVERS.items() if not kind.objection(fit.problem)])
    settings = settings.changed({"solver": solver, "seed": seed})
    factor = pick([0, 0, 0.01, 4, 60, 1000])
    return dataset, settings.changed({"learning_rate": factor * tuned_rate(fit, settings) or None})


def run_of(dataset, settings):
    return Descent.of(fit_on(dataset, settings), settings)


def gap(run):
    return np.inf if run.trace.status == "diverged" else run.trace.costs[-1] - run.reference.cost


@pytest.mark.parametrize("seed", range(CASES))
def test_the_verdict_agrees_with_the_trace_and_its_remedy_helps(seed):
    dataset, settings = draw(seed)
    run = run_of(dataset, settings)
    trace, verdict = run.trace, Diagnosis(fit_on(dataset, settings), settings)(run)
    assert (verdict.kind == "diverged") == (trace.status == "diverged")
    if verdict.headline.startswith("Almost converged"):
        assert run.coefficients() == pytest.approx(run.reference.coefficients, 5e-4, 1e-6)
    else:
        assert (verdict.kind == "converged") == (trace.status == "converged")
    assert verdict.kind != "crawling" or trace.costs[-1] <= trace.costs[0]
    assert verdict.kind != "converged" or gap(run) <= 1e-6 * run.reference.cost
    assert settings.learning_rate or trace.status != "diverged"
    assert (
        verdict.remedy or verdict.kind in ("converged", "noisy") or gap(run) < 1e-2 * trace.costs[0]
    )
    if not verdict.remedy:
        return
    cured = run_of(dataset, settings.changed(verdict.remedy.changes))
    if verdict.kind == "no optimum":
        assert cured.reference.exists
    elif verdict.kind == "converged":
        assert cured.trace.length < trace.length
    else:
        assert gap(cured) < gap(run) or frame_within_one_percent(cured) is not None


@pytest.mark.parametrize("solver", ["adam", "adagrad", "rmsprop", "sgd"])
@pytest.mark.parametrize("steps", [40, 10_000])
def test_a_rate_far_too_large_is_never_called_crawling(solver, steps):
    settings = Settings(
        "challenger", model="logistic", solver=solver, steps=steps, learning_rate=300.0
    )
    fit = sample_fit(settings)
    assert Diagnosis(fit, settings)(Descent.of(fit, settings)).kind != "crawling"


def test_a_remedy_arrives_within_the_steps_that_the_user_set():
    settings = Settings(standardize=False, learning_rate=0.03, steps=1500)
    fit = sample_fit(settings)
    cured = settings.changed(Diagnosis(fit, settings)(Descent.of(fit, settings)).remedy.changes)
    assert (cured.steps, Descent.of(sample_fit(cured), cured).trace.status) == (1500, "converged")


def test_stochastic_descent_is_tuned_for_its_steepest_row():
    settings = Settings("correlated", size=1000, degree=6, solver="sgd", steps=3000)
    costs = Descent.of(sample_fit(settings), settings).trace.costs
    assert costs.max() <= 2 * costs[0]
    assert costs[-1] < costs[0] / 2


@pytest.mark.parametrize("model", ["ridge", "lasso", "elastic-net"])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("strength", [1e-300, 1e-12, 1.0])
def test_a_faint_penalty_on_high_powers_still_fits(model, standardize, strength):
    years, values = np.arange(2001.0, 2011), np.random.default_rng(3).normal(size=10)
    fit = fit_of(years, values, model=model, degree=15, strength=strength, standardize=standardize)
    assert measure(fit, fit.reference.theta)["r_squared"] > -1e-9
    errors = fit.scores(fit.reference.theta, years[:, None]) - values
    cost = np.mean(errors**2) / 2 + fit.problem.penalty.value(fit.reference.theta)
    assert cost == pytest.approx(fit.reference.cost, rel=1e-3, abs=1e-9)
    assert (fit.reference.status == "stopped") == any("precision" in note for note in notes_on(fit))


def test_the_faintest_penalty_still_solves_every_degree():
    settings = Settings("longley", model="ridge", strength=1e-300, standardize=False)
    assert np.isfinite(finish(errors_by_degree(sample_fit(settings).dataset, settings))[:, 0]).all()
