import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import least_squares
from scipy.special import huber

from core.fitting.descent import Descent
from core.fitting.report import report
from core.settings import Settings
from tests.core.making import fit_of


def wild_rows(seed, rows=80, width=3):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, width)) * np.geomspace(0.1, 30, width)
    y = 3 + x @ random.normal(size=width) + random.standard_t(1.5, rows)
    return x, y


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("delta", [0.001, 0.3, 2.0, 1e6])
@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-9, 0), (1e7, 0), (1, 1e7)])
def test_the_optimum_is_scipys_in_any_units(seed, delta, unit, offset):
    x, y = wild_rows(seed)
    fit = fit_of(x, unit * y + offset, model="huber", delta=unit * delta)
    ours = (fit.reference.coefficients - [offset, 0, 0, 0]) / unit
    tight = dict.fromkeys(("xtol", "ftol", "gtol"), 1e-15)
    theirs = least_squares(
        lambda w: sm.add_constant(x) @ w - y, ours + 1e-4, loss="huber", f_scale=delta, **tight
    )
    assert fit.reference.status == "converged"
    assert fit.reference.cost / unit**2 == pytest.approx(theirs.cost / len(y), rel=1e-7)
    assert ours == pytest.approx(theirs.x, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_the_default_delta_is_that_of_statsmodels_and_is_reported(seed):
    x, y = wild_rows(seed)
    theirs, result = sm.RLM(y, sm.add_constant(x)).fit(), report(fit_of(x, y, model="huber"))
    assert result["delta"] == pytest.approx(1.345 * theirs.scale, rel=0.01)
    assert [term["coefficient"] for term in result["terms"]] == pytest.approx(
        theirs.params, abs=0.01
    )
    assert (result["lambda"], result["terms"][1]["standard_error"]) == (None, None)
    assert "delta" in " ".join(result["notes"])


@pytest.mark.parametrize("wild", [0, 1e3, 1e12])
def test_rows_on_a_line_are_found_whatever_one_other_does(wild):
    x = np.arange(20.0)
    fit = fit_of(x, 1 + 2 * x + wild * (x == 17), model="huber")
    assert fit.reference.status == "converged"
    assert fit.reference.coefficients == pytest.approx([1, 2], abs=0.01)


def test_a_wild_row_pulls_no_harder_for_lying_further():
    x, y = wild_rows(0)
    near, far = (
        fit_of(x, y + size * (np.arange(80) == 3), model="huber", delta=1.0) for size in (1e2, 1e6)
    )
    assert far.reference.coefficients == pytest.approx(near.reference.coefficients, rel=1e-7)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_no_nudge_improves_a_penalized_optimum(l1_ratio, standardize):
    x, y = wild_rows(1)
    penalty = {"strength": 0.1, "l1_ratio": l1_ratio, "standardize": standardize}
    theta = fit_of(x, y, model="huber", delta=0.8, **penalty).reference.theta
    x = sm.add_constant((x - x.mean(axis=0)) / x.std(axis=0) if standardize else x)

    def cost(w):
        size = l1_ratio * np.abs(w[1:]).sum() + (1 - l1_ratio) * w[1:] @ w[1:]
        return huber(0.8, x @ w - y).mean() + 0.1 * size

    nudges = 1e-6 * np.vstack([np.eye(4), -np.eye(4)])
    assert min(cost(theta + nudge) for nudge in nudges) >= cost(theta) - 1e-15


def test_a_wide_table_keeps_a_delta_on_the_targets_scale():
    x = np.random.default_rng(0).normal(size=(40, 60))
    fit = fit_of(x, x[:, :3] @ [5, 4, 3], model="huber", strength=0.1, l1_ratio=1.0)
    assert report(fit)["r_squared"] > 0.99


@pytest.mark.parametrize(
    ("solver", "start"), [("gd", None), ("momentum", None), ("lbfgs", (0.0,) * 4)]
)
def test_a_target_far_from_zero_is_reached(solver, start):
    x, y = wild_rows(0)
    run = Descent.of(fit_of(x, y + 1e5, model="huber"), Settings(solver=solver, start=start))
    assert run.trace.status == "converged"


@pytest.mark.parametrize("noise", [1e-6, 1e-10])
def test_the_default_delta_follows_the_noise_of_very_precise_data(noise):
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 2))
    y = 3 + x @ [1, 2] + noise * random.normal(size=200) + 20 * (np.arange(200) < 5)
    theirs = sm.RLM(y, sm.add_constant(x)).fit()
    assert report(fit_of(x, y, model="huber"))["delta"] == pytest.approx(
        1.345 * theirs.scale, rel=0.01
    )
