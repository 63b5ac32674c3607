"""The teaching points, unscaled, against the figures that students check their homework by."""

import numpy as np
import pytest

from core.fitting.descent import Descent
from core.objective.conventions import convention
from core.settings import Settings
from tests.core.making import sample_fit

UNSCALED = Settings(standardize=False)


def test_the_cost_at_zero_and_the_optimum():
    fit = sample_fit(UNSCALED)
    assert fit.problem.cost(np.zeros(2)) == pytest.approx(32.0727, abs=5e-5)
    assert fit.reference.coefficients == pytest.approx([-3.89578, 1.19303], abs=5e-6)
    assert fit.reference.cost == pytest.approx(4.47697, abs=5e-6)


def test_1500_steps_of_the_course_exercise():
    settings = UNSCALED.changed({"learning_rate": 0.01, "steps": 1500})
    trace = Descent.of(sample_fit(settings), settings).trace
    assert (trace.status, trace.length) == ("stopped", 1500)
    assert trace.thetas[-1] == pytest.approx([-3.63029, 1.16636], abs=5e-6)
    assert trace.costs[-1] == pytest.approx(4.48339, abs=5e-6)


def test_the_stability_limit_and_condition_number():
    fit = sample_fit(UNSCALED)
    assert Descent.of(fit, UNSCALED).limit == (pytest.approx(0.024324, abs=5e-7), True)
    assert round(fit.curvatures.condition) == 456


@pytest.mark.parametrize(
    ("model", "expected"), [("ridge", [-3.89571, 1.19303]), ("lasso", [-3.89028, 1.19236])]
)
def test_typing_the_alpha_of_scikit_learn(model, expected):
    settings = UNSCALED.changed({"model": model})
    strength = 0.01 / convention("scikit-learn", sample_fit(settings).problem).factor
    fit = sample_fit(settings.changed({"strength": strength}))
    assert fit.reference.coefficients == pytest.approx(expected, abs=5e-6)


def test_one_standardized_feature_takes_some_fifty_steps_to_watch():
    assert 40 < Descent.of(sample_fit(Settings()), Settings()).trace.length < 60
