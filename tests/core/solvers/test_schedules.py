"""Step and cosine schedules, against loops written out by hand."""

import math

import numpy as np
import pytest

from core.diagnosis.judge import verdicts
from core.fitting.descent import Descent
from core.progress import finish
from core.settings import Settings
from tests.core.making import sample_fit

SHARES = {
    "step": lambda t, period: 0.5 ** math.floor(t / period),
    "cosine": lambda t, period: math.cos(math.pi * (t % period) / period / 2) ** 2,
}


@pytest.mark.parametrize(
    ("schedule", "given", "period"),
    [("step", None, 4), ("step", 7, 7), ("cosine", None, 40), ("cosine", 15, 15)],
)
def test_each_step_has_the_rate_of_its_schedule(schedule, given, period):
    settings = Settings(
        standardize=False, learning_rate=0.01, steps=40, schedule=schedule, period=given
    )
    fit = sample_fit(settings)
    x, y = np.insert(fit.dataset.features, 0, 1, axis=1), fit.dataset.target
    theta = np.zeros(2)
    for t in range(40):
        theta -= 0.01 * SHARES[schedule](t, period) * x.T @ (x @ theta - y) / len(y)
    run = Descent.of(fit, settings)
    assert run.trace.thetas[-1] == pytest.approx(theta, rel=1e-10)
    assert not run.limit.is_exact
    stacked = finish(Descent.at_rates(fit, settings, [0.002, 0.01]))
    assert stacked[1].trace.thetas[-1] == pytest.approx(theta, rel=1e-10)


@pytest.mark.parametrize("schedule", SHARES)
def test_a_schedule_calms_stochastic_descent(schedule):
    def gap(schedule):
        settings = Settings(solver="sgd", learning_rate=0.2, steps=2000, schedule=schedule)
        run = Descent.of(sample_fit(settings), settings)
        return run.trace.costs[-20:].mean() - run.reference.cost

    assert gap(schedule) < gap("constant") / 20


def test_halving_too_often_is_blamed_and_the_remedy_works():
    settings = Settings(learning_rate=0.05, schedule="step", period=3)
    fit = sample_fit(settings)
    verdict = verdicts(fit, settings, Descent.of(fit, settings))[0]
    assert "halves too often (a period of 3)" in verdict.reason
    assert Descent.of(fit, settings.changed(verdict.remedy.changes)).trace.status == "converged"
