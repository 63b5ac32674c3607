import numpy as np
import pytest

from core.design import rescaled
from tests.core.making import fit_of, rows_for


@pytest.mark.parametrize("model", ["logistic", "softmax", "poisson", "huber"])
def test_a_fit_is_the_same_with_no_copy_of_its_rows(model, monkeypatch):
    copied = fit_of(*rows_for(model), model=model)
    monkeypatch.setattr(rescaled, "_WORTH_SPARING", 0)
    spared = fit_of(*rows_for(model), model=model)
    (lazy, _), (made, _) = spared.problem.data, copied.problem.data
    assert np.shares_memory(lazy.numbers, spared.design.columns.numbers)
    assert spared.reference.theta == pytest.approx(copied.reference.theta, abs=1e-9)

    thetas, rows = np.random.default_rng(0).normal(size=(2, copied.problem.size)), np.array([7, 2])
    for name in ("cost", "gradient"):
        own, right = (getattr(fit.problem, name)(thetas) for fit in (spared, copied))
        assert own == pytest.approx(right)
    assert spared.problem.hessian(thetas[0]) == pytest.approx(copied.problem.hessian(thetas[0]))
    assert lazy.take(rows).written_out() == pytest.approx(made.take(rows).written_out())
    assert lazy.line(2) == pytest.approx(made.line(2))


def test_rows_far_from_zero_are_centred_before_they_are_multiplied(monkeypatch):
    monkeypatch.setattr(rescaled, "_WORTH_SPARING", 0)
    features, target = rows_for("logistic")
    near, far = (fit_of(features + shift, target, model="logistic") for shift in (0, 1e9))
    assert not np.shares_memory(far.problem.data[0].numbers, far.design.columns.numbers)
    assert far.reference.theta == pytest.approx(near.reference.theta, abs=1e-6)
