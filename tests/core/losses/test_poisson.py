import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import PoissonRegressor

from core.diagnosis.judge import verdicts
from core.errors import InputError
from core.fitting.descent import Descent
from core.fitting.notes import notes_on
from core.fitting.predictions import Predictions
from core.fitting.report import report
from core.settings import Settings
from core.solvers import SOLVERS
from tests.core.making import fit_of
from tests.ui.making import as_csv, experiment_of, scene_of
from ui.export.scripts import Scripts


def counts(mean, rows=150, seed=0, extra_spread=0.0):
    random = np.random.default_rng(seed)
    x = np.column_stack([random.normal(20, 6, rows), random.exponential(3, rows)])
    z = 0.08 * (x[:, 0] - 20) - 0.1 * (x[:, 1] - 3) + extra_spread * random.normal(size=rows)
    return x, random.poisson(mean * np.exp(z)) * 1.0


@pytest.mark.parametrize("mean", [0.1, 3, 3000, 3e9])
@pytest.mark.parametrize("intercept", [True, False])
def test_it_agrees_with_statsmodels(mean, intercept):
    x, y = counts(mean)
    fit = fit_of(x, y, model="poisson", intercept=intercept)
    theirs = sm.GLM(y, sm.add_constant(x) if intercept else x, sm.families.Poisson()).fit(tol=1e-13)
    result = report(fit)
    for key, expected in {
        "coefficient": theirs.params,
        "standard_error": theirs.bse,
        "p_value": theirs.pvalues,
        "rate_ratio": np.exp(theirs.params),
        "rate_ratio_upper": np.exp(theirs.conf_int()[:, 1]),
    }.items():
        assert [term[key] for term in result["terms"]] == pytest.approx(expected, rel=1e-6)
    assert result["deviance"] == pytest.approx(theirs.deviance, rel=1e-5)
    explained = 1 - theirs.deviance / theirs.null_deviance
    assert result["deviance_explained"] == pytest.approx(explained, rel=1e-5)
    assert Predictions.of(fit, fit.reference.theta, fit.dataset).values == pytest.approx(theirs.mu)


@pytest.mark.parametrize("mean", [3, 3000])
def test_a_penalty_agrees_with_scikit_learn(mean):
    x, y = counts(mean)
    theirs = PoissonRegressor(alpha=2 * mean, solver="newton-cholesky", tol=1e-9).fit(x, y)
    ours = fit_of(x, y, model="poisson", strength=mean, standardize=False).reference.coefficients
    assert ours == pytest.approx([theirs.intercept_, *theirs.coef_])


def test_an_l1_penalty_agrees_with_statsmodels():
    x, y = counts(3)
    x = np.column_stack([(x - x.mean(axis=0)) / x.std(axis=0), np.cos(np.arange(150))])
    model = sm.GLM(y, sm.add_constant(x), sm.families.Poisson())
    theirs = model.fit_regularized(alpha=np.array([0, 0.3, 0.3, 0.3]), cnvrg_tol=1e-12).params
    ours = fit_of(x, y, model="poisson", strength=0.3, l1_ratio=1.0, standardize=False).reference
    assert (ours.theta, ours.theta[-1]) == (pytest.approx(theirs, abs=1e-4), 0)


@pytest.mark.parametrize("mean", [3, 3000])
@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_arrives_with_nothing_set(solver, mean):
    fit, settings = fit_of(*counts(mean), model="poisson"), Settings(solver=solver)
    run = Descent.of(fit, settings)
    assert run.limit is None
    assert run.trace.costs[-1] <= 1.01 * fit.reference.cost
    assert run.trace.status == "converged" or run.solver.is_noisy
    assert verdicts(fit, settings, run)[0].kind in ("converged", "noisy")


@pytest.mark.parametrize("mean", [3, 3000])
def test_overdispersion_is_noted_when_it_is_there_and_not_otherwise(mean):
    for seed in range(20):
        assert notes_on(fit_of(*counts(mean, 25, seed), model="poisson")) == []
    x, y = counts(mean, extra_spread=0.7)
    theirs = sm.GLM(y, sm.add_constant(x), sm.families.Poisson()).fit(scale="X2")
    (note,) = notes_on(fit_of(x, y, model="poisson"))
    assert f"about {theirs.scale**0.5:.2g} times too narrow" in note


@pytest.mark.parametrize(
    ("y", "words"), [([2, -1, 4, 3], r"holds −1 \(line 3\)"), ([0, 0, 0, 0], "only one value, 0")]
)
def test_what_cannot_be_counts_is_refused(y, words):
    with pytest.raises(InputError, match=words):
        experiment_of(as_csv(x=[3, 1, 4, 2], y=y), model="poisson", target="y")


@pytest.mark.parametrize("empty", ["a", "c"])
@pytest.mark.parametrize("mean", [3, 3000])
def test_a_label_with_only_zeros_has_no_optimum_and_is_named(empty, mean):
    (x, y), site = counts(mean), np.resize(["a", "b", "c"], 150)
    table = as_csv(x=x[:, 0], site=site, y=y * (site != empty))
    experiment = experiment_of(table, model="poisson", target="y", steps=200)
    assert report(experiment.fit)["status"] == "separable"
    assert f"'site = {empty}'" in notes_on(experiment.fit)[-1]
    banner = scene_of(experiment)["banner"]
    assert f"only counts of zero ('site = {empty}')" in banner["reason"]
    assert experiment.but(**banner["actions"][0]["changes"]).fit.reference.status == "converged"


def test_the_guess_at_the_target_is_a_column_of_counts():
    x, y = counts(30)
    table = as_csv(visits=y, price=x[:, 0], change=np.round(x[:, 1] - 3))
    assert (
        experiment_of(table, model="poisson", safeguards=True).fit.dataset.target_name == "visits"
    )


@pytest.mark.parametrize("strength", [0.0, 0.3])
def test_its_scripts(strength):
    experiment, variables = experiment_of(sample="counts", model="poisson", strength=strength), {}
    for script in (Scripts(experiment).sklearn(), Scripts(experiment).predictor()):
        exec(script, variables)
    intercept, slope = experiment.fit.reference.coefficients
    assert variables["optimum"][0] == pytest.approx([intercept, slope])
    assert variables["predict"]({"x": [9]})["prediction"] == pytest.approx(
        np.exp(intercept + 9 * slope)
    )


@pytest.mark.parametrize("rows", [30, 60_000])
@pytest.mark.parametrize("unit", [1e-9, 1.0, 1e8])
def test_powers_of_a_long_tail_in_any_unit_reach_the_optimum(rows, unit):
    random = np.random.default_rng(1)
    x = random.standard_cauchy(rows)
    y = unit * random.poisson(3 * np.exp(np.arcsinh(x) / 2))
    fit = fit_of(x, y, model="poisson", degree=3)
    assert fit.reference.status == "converged"
    assert fit.problem.gradient(fit.reference.theta) == pytest.approx(np.zeros(4), abs=1e-7 * unit)


@pytest.mark.parametrize("degree", [11, 13, 15])
@pytest.mark.parametrize("model", ["poisson", "logistic"])
def test_a_high_degree_reaches_the_optimum_of_an_orthogonal_basis(model, degree):
    random = np.random.default_rng(3)
    x = random.uniform(0, 4, 300)
    y, family = random.poisson(np.exp(np.sin(x))), sm.families.Poisson()
    if model == "logistic":
        y, family = (y > 1) * 1, sm.families.Binomial()
    fit = experiment_of(as_csv(x=x, y=y), model=model, target="y", degree=degree).fit
    basis = np.polynomial.legendre.legvander(x / 2 - 1, degree)
    with np.errstate(over="ignore"):
        deviance = sm.GLM(y, basis, family=family).fit().deviance
    assert (fit.problem.size, fit.reference.status) == (degree + 1, "converged")
    assert 2 * len(y) * fit.reference.cost == pytest.approx(deviance, rel=1e-7)


@pytest.mark.parametrize("gap", [1, 0.03, 0.001])
def test_counts_only_at_the_very_end_of_a_feature_have_no_optimum(gap):
    x = np.append(np.linspace(0, 10, 40), 10 + gap)
    fit = fit_of(x[:, None], np.append(np.zeros(40), 3), model="poisson")
    assert fit.reference.status == "separable"


@pytest.mark.parametrize("rate", [0.2, 0.22, 0.25, 0.27])
def test_a_rate_that_cannot_settle_is_not_called_crawling(rate):
    setup = {"sample": "counts", "size": 60, "start": [1.6, -0.6], "learning_rate": rate}
    assert "too high" in scene_of(experiment_of(model="poisson", **setup))["banner"]["reason"]


def test_a_stray_negative_count_is_pointed_to_and_no_other_target_is_guessed():
    x, y = counts(5)
    y[7] = -1
    with pytest.raises(InputError, match=r"'visits' holds −1 \(line 9\)"):
        experiment_of(as_csv(heat=x[:, 1], visits=y), model="poisson", safeguards=True)
