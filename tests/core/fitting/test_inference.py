import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from core.fitting.descent import Descent
from core.fitting.report import report
from core.numerics.distributions import critical_value, two_sided_p
from core.settings import Settings
from tests.core.making import fit_of, rows_for, variant_fit


def column(result, name):
    return np.array([term[name] for term in result["terms"]], dtype=float)


@pytest.mark.parametrize("freedom", [1, 2, 7, 95, 1e4, 5e6, np.inf])
def test_students_t(freedom):
    for t in (0, 1e-9, 0.5, -1.7, 1.8, 4, 30, 1e200):
        expected = 2 * stats.t.sf(abs(t), freedom)
        assert two_sided_p(t, freedom) == pytest.approx(expected, rel=1e-7, abs=1e-199)
    assert critical_value(0.95, freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-7)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_errors_intervals_and_p_values_match_statsmodels(model, standardize, intercept):
    fit = variant_fit(model, standardize=standardize, intercept=intercept)
    result, target = report(fit), fit.dataset.target
    matrix = sm.add_constant(fit.dataset.features) if intercept else fit.dataset.features
    if model == "linear":
        peer = sm.OLS(target, matrix).fit(method="qr")
        assert result["r_squared"] == pytest.approx(peer.rsquared)
        assert result["rmse"] == pytest.approx(np.sqrt(np.mean(peer.resid**2)))
    else:
        peer = sm.Logit(target, matrix).fit(disp=False, tol=1e-12)
        assert result["log_loss"] == pytest.approx(-peer.llf / len(target))
        assert column(result, "odds_ratio") == pytest.approx(np.exp(peer.params))
        assert column(result, "odds_ratio_lower") == pytest.approx(np.exp(peer.conf_int()[:, 0]))
        assert column(result, "odds_ratio_upper") == pytest.approx(np.exp(peer.conf_int()[:, 1]))
    expected = {
        "coefficient": peer.params,
        "standard_error": peer.bse,
        "ci_lower": peer.conf_int()[:, 0],
        "ci_upper": peer.conf_int()[:, 1],
        "p_value": peer.pvalues,
    }
    for name, values in expected.items():
        assert column(result, name) == pytest.approx(values, rel=1e-7, abs=0)


def test_softmax_errors_are_those_of_weights_that_sum_to_zero():
    fit = variant_fit("softmax")
    peer = sm.MNLogit(fit.dataset.target, sm.add_constant(fit.dataset.features)).fit(disp=False)
    centring = np.kron((np.eye(3) - 1 / 3)[:, 1:], np.eye(4))
    result = report(fit)
    assert column(result, "coefficient") == pytest.approx(centring @ peer.params.T.ravel())
    variances = np.diag(centring @ peer.cov_params() @ centring.T)
    assert column(result, "standard_error") == pytest.approx(np.sqrt(variances))
    assert [term["class"] for term in result["terms"]] == [*"AAAABBBBCCCC"]


def test_a_softmax_run_from_anywhere_reports_the_weights_that_its_intervals_are_about():
    fit = variant_fit("softmax")
    result = report(fit, Descent.of(fit, Settings(random_start=True)))
    assert column(result, "coefficient") == pytest.approx(fit.reference.coefficients, abs=1e-6)


def test_no_errors_are_claimed_where_the_formulas_do_not_hold():
    linear = variant_fit("linear")
    results = [
        report(variant_fit("ridge")),
        report(variant_fit("logistic-l1")),
        report(fit_of([1, 2], [3, 7])),
        report(fit_of([1, 2, 3, 4], [0, 0, 1, 1], model="logistic")),
        report(linear, Descent.of(linear, Settings(steps=2))),
    ]
    for result in results:
        for name in ("standard_error", "ci_lower", "ci_upper", "p_value"):
            assert {term[name] for term in result["terms"]} == {None}


def test_logistic_errors_keep_their_digits_on_columns_that_almost_coincide():
    random = np.random.default_rng(0)
    times = 1.7e9 + random.integers(0, 1000, (100, 3))
    target = (times[:, 0] - times[:, 1]) / 300 + random.logistic(size=100) > 0
    fit = fit_of(times, target, model="logistic", intercept=False)
    # The same model in well-conditioned columns: the first time, and the others less it.
    plain = np.column_stack([times[:, 0] / 1e9, times[:, 1:] - times[:, :1]])
    theirs = sm.Logit(target, plain).fit(disp=False)
    assert column(report(fit), "standard_error")[1:] == pytest.approx(theirs.bse[1:], rel=1e-6)


@pytest.mark.parametrize("gap", [1e-5, 1e-6, 3e-7])
def test_softmax_errors_keep_their_digits_on_columns_that_almost_coincide(gap):
    plain, target = rows_for("softmax", rows=400)
    twins = np.column_stack([plain[:, 0], plain[:, 0] + gap * plain[:, 1], plain[:, 2]])
    theirs = sm.MNLogit(target, sm.add_constant(plain)).fit(disp=False)
    centring = np.kron((np.eye(3) - 1 / 3)[:, 1:], np.eye(4))
    expected = np.sqrt(np.diag(centring @ theirs.cov_params() @ centring.T)).reshape(3, 4)
    ours = column(report(fit_of(twins, target, model="softmax")), "standard_error").reshape(3, 4)
    assert ours[:, 2:] * [gap, 1] == pytest.approx(expected[:, 2:], rel=1e-6)
