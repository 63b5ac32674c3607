"""Learning curves and the bootstrap, against scikit-learn on the same rows."""

import gc

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.design.design import Design
from core.fitting import refits
from core.objective.models import MODELS
from core.progress import advance, finish
from core.settings import Settings
from tests.core.making import fit_of, rows_for, sample_fit


def test_a_learning_curve_has_the_errors_of_fits_to_those_rows():
    x, y = rows_for("linear", rows=3000)
    fit = fit_of(x, y)
    curve = finish(refits.LearningCurve.growing(fit.design, refits.as_fitted(fit, Settings())))
    assert (curve.repeats, curve.planned[-1]) == (1, 2100)
    unseen, rest = np.split(np.random.default_rng(0).permutation(3000), [900])
    for size, errors in list(zip(curve.planned, curve.errors, strict=True))[3:]:
        oracle = LinearRegression().fit(x[rest[:size]], y[rest[:size]])
        wanted = [np.mean((oracle.predict(x[i]) - y[i]) ** 2) for i in (rest[:size], unseen)]
        assert errors == pytest.approx(wanted, rel=1e-8)


def test_each_refit_is_the_same_model_on_a_resample_and_is_scaled_by_its_own_rows():
    x, y = rows_for("ridge", rows=40)
    fit = fit_of(x, y, model="ridge")  # whose λ is chosen from the data, once
    thetas = finish(refits.bootstrap(fit, refits.as_fitted(fit, Settings(model="ridge"))))
    random, alpha = np.random.default_rng(0), 2 * 40 * fit.problem.penalty.strength
    assert len(thetas) == refits.RESAMPLES
    for theta in thetas:
        rows = random.integers(40, size=40)
        oracle = make_pipeline(StandardScaler(), Ridge(alpha)).fit(x[rows], y[rows])
        assert fit.scores(theta, x) == pytest.approx(oracle.predict(x), rel=1e-8)


def test_a_higher_degree_misses_less_and_scatters_more():
    settings = Settings(sample="curve", size=40)
    fit = sample_fit(settings)
    miss, spread = finish(refits.miss_and_spread_by_degree(fit.dataset, settings)).T
    assert miss[0] > 2 * miss[4] > miss[12]
    assert spread[0] < miss[0] / 5
    assert spread[12] > 10 * spread[2]


@pytest.mark.parametrize("model", [name for name, one in MODELS.items() if one.is_linear])
def test_every_model_is_refitted_and_pausing_changes_nothing(model):
    fit = fit_of(*rows_for(model, rows=90), model=model)
    settings = refits.as_fitted(fit, Settings(model=model))
    whole, work, is_whole = (
        finish(refits.bootstrap(fit, settings)),
        refits.bootstrap(fit, settings),
        False,
    )
    while not is_whole:
        thetas, is_whole = advance(work, 0)
    assert thetas.tolist() == whole.tolist()
    miss, spread = refits.miss_and_spread(fit, thetas)
    assert 0 < spread < miss


def test_rows_that_lack_a_class_or_are_separable_give_no_point():
    x = np.arange(12.0)
    fit = fit_of(x, x > 5, model="logistic")
    settings = refits.as_fitted(fit, Settings(model="logistic"))
    assert np.isnan(finish(refits.LearningCurve.growing(fit.design, settings)).errors).all()
    assert np.isnan(refits.miss_and_spread(fit, finish(refits.bootstrap(fit, settings)))).all()


@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_a_refit_is_freed_without_the_cycle_collector(model):
    fit = fit_of(*rows_for(model), model=model, standardize=False)
    gc.collect()
    gc.disable()
    try:
        before = sum(isinstance(thing, Design) for thing in gc.get_objects())
        finish(refits.bootstrap(fit, Settings(model=model, standardize=False)))
        assert sum(isinstance(thing, Design) for thing in gc.get_objects()) == before
    finally:
        gc.enable()
