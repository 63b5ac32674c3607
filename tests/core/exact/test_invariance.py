"""Row order and units are no part of the data."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.fitting.descent import Descent
from core.settings import Settings
from tests.core.making import VARIANTS, fit_of, rows_for

quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)
variants = st.sampled_from(list(VARIANTS.values()))
seeds = st.integers(0, 10**6)
scales = st.floats(-20, 20).map(lambda power: 10**power)


def three(values):
    return st.lists(values, min_size=3, max_size=3).map(np.array)


@quick
@given(variants, seeds, st.booleans(), st.booleans())
def test_row_order(variant, seed, standardize, intercept):
    features, target = rows_for(variant["model"], seed=seed)
    order = np.random.default_rng(seed).permutation(len(target))
    options = variant | {"standardize": standardize, "intercept": intercept}
    expected = fit_of(features, target, **options).reference.coefficients
    shuffled = fit_of(features[order], target[order], **options).reference.coefficients
    assert shuffled == pytest.approx(expected, abs=1e-8)


@quick
@given(variants, seeds, three(scales), three(st.floats(-1e4, 1e4)))
def test_units_and_origins_of_features(variant, seed, scale, shift):
    features, target = rows_for(variant["model"], seed=seed)
    moved = (features + shift) * scale
    fit, other = fit_of(features, target, **variant), fit_of(moved, target, **variant)
    expected = fit.scores(fit.reference.theta, features)
    assert other.scores(other.reference.theta, moved) == pytest.approx(expected, abs=1e-7)


@quick
@given(seeds, scales, st.sampled_from(["gd", "momentum", "adagrad", "newton", "lbfgs"]))
def test_units_of_the_target_change_neither_the_fit_nor_whether_a_run_arrives(seed, scale, solver):
    features, target = rows_for("linear", seed=seed)
    fit, scaled = fit_of(features, target), fit_of(features, target * scale)
    trace = Descent.of(scaled, Settings(solver=solver)).trace
    assert trace.status == "converged"
    assert scaled.reference.theta / scale == pytest.approx(fit.reference.theta)
    assert trace.thetas[-1] / scale == pytest.approx(fit.reference.theta, abs=1e-6)
