"""Each way for a network to fail is named, and its remedy does what the verdict says."""

import numpy as np
import pytest

from core.diagnosis.judge import verdicts
from core.diagnosis.on_networks import NetworkOutcome
from core.fitting.descent import Descent
from core.fitting.metrics import measure
from tests.core.networks.making import dataset_of, fit_of
from tests.ui.making import experiment_of

OPENING = {
    **{"model": "network", "sample": "spiral", "size": 400, "hidden": [8, 8], "strength": 0.0},
    **{"solver": "adam", "steps": 800, "early_stopping": False},
}


def judged(**changes):
    experiment = experiment_of(**OPENING | changes)
    return experiment, verdicts(experiment.fit, experiment.settings, experiment.descent)[0]


def loss_of(experiment):
    return measure(experiment.fit, experiment.descent.trace.thetas[-1])["log_loss"]


@pytest.mark.parametrize(
    ("changes", "headline", "seen", "changed"),
    [
        ({"init": "zero"}, "copies of each other", "each layer", "init"),
        ({"init": "zero", "activation": "sigmoid"}, "copies of each other", "alike", "init"),
        ({"activation": "relu", "learning_rate": 2.0}, "Dead", "of 16 units", "learning_rate"),
        ({"init": "large", "solver": "gd"}, "Saturated", "% in layer 2", "init"),
        ({"init": "small", "hidden": [6] * 6}, "Vanishing", "slope by layer", "init"),
        (
            {"activation": "sigmoid", "hidden": [8] * 6, "solver": "gd"},
            "Vanishing",
            "start",
            "activation",
        ),
        ({"solver": "gd", "learning_rate": 80.0}, "Diverged", "rises from", "learning_rate"),
        ({"steps": 100}, "Still improving", "last fifth", "steps"),
        ({"learning_rate": 100.0, "early_stopping": True}, "Diverged", "rises", "learning_rate"),
        ({"learning_rate": 0.0003}, "Slow to learn", "800 steps", "learning_rate"),
        ({"hidden": [2]}, "Too small", "one layer of 2 units", "hidden"),
        ({"activation": "linear"}, "linear activation", "one linear model", "activation"),
        ({"strength": 0.02}, "penalty is too strong", "λ = 0.02", "strength"),
        ({"hidden": [4, 4]}, "local minimum", "another start", "seed"),
    ],
)
def test_a_cause_is_named_and_its_remedy_works(changes, headline, seen, changed):
    experiment, verdict = judged(**changes)
    assert headline in verdict.headline
    assert seen in verdict.reason
    assert f". {verdict.remedy.label}, and it gets" in verdict.reason
    assert changed in verdict.remedy.changes
    mended = experiment.but(**verdict.remedy.changes)
    assert loss_of(mended) < 0.85 * min(loss_of(experiment), np.log(2))


def test_a_good_run_claims_no_optimum():
    experiment, verdict = judged()
    assert verdict.sentence == "Trained: after 800 steps, it gets 60 of the 60 held-out rows right."
    assert (verdict.remedy, experiment.fit.reference.exists) == (None, False)


def test_stop_there_goes_back_to_the_least_held_out_cost():
    experiment, verdict = judged(sample="sparse", size=100)
    trace, held = experiment.descent.trace, experiment.fit.network.held_out
    costs = held.mean_loss(trace.thetas)
    assert verdict.headline == f"Overfitting since step {trace.steps[costs.argmin()]}"
    stopped = experiment.but(**verdict.remedy.changes).descent
    assert held.mean_loss(stopped.trace.thetas[-1]) == costs.min()
    assert judged(sample="sparse", size=100, **verdict.remedy.changes)[1].headline == "Trained"


def test_without_trials_nothing_is_offered_or_guessed():
    experiment = experiment_of(**OPENING | {"hidden": [2]})
    verdict, _ = verdicts(experiment.fit, experiment.settings, experiment.descent, None)
    assert (verdict.remedy, "small" in verdict.sentence) == (None, False)


def verdict_on(x, y, classes=0, **changes):
    fit, settings = fit_of(dataset_of(x, y, classes), **changes)
    return verdicts(fit, settings, Descent.of(fit, settings))[0]


@pytest.mark.parametrize("changes", [{}, {"hidden": [2]}, {"early_stopping": False, "steps": 300}])
@pytest.mark.parametrize("seed", range(8))
def test_in_pure_noise_it_finds_no_pattern_and_blames_nothing(changes, seed):
    *x, y = np.random.default_rng(seed).normal(size=(4, 150))
    verdict = verdict_on(np.transpose(x), y, **changes)
    assert verdict.headline.startswith(("Found no clear pattern", "Overfitting since"))


def test_a_table_too_small_to_split_is_not_called_tested_or_learnt_by_heart():
    random = np.random.default_rng(0)
    x = random.normal(size=(25, 2))
    verdict = verdict_on(x, x[:, 0] - x[:, 1] + 0.7 * random.normal(size=25))
    assert (verdict.headline, verdict.remedy) == ("Trained, but not tested", None)
    assert "R² is 0.99" not in verdict.reason


@pytest.mark.parametrize("is_held", [True, False])
def test_one_wild_target_is_named(is_held):
    x = np.random.default_rng(0).normal(size=(300, 2))
    y = x.prod(axis=1)
    held = dataset_of(x, y).held_out_rows(0.15, 0)
    row = held[0] if is_held else np.setdiff1d(np.arange(300), held)[0]
    y[row] = 412.7
    verdict = verdict_on(x, y)
    assert verdict.headline == "One row outweighs the rest"
    assert f"412.7 on line {row + 2}" in verdict.reason
    assert ("held-out score" in verdict.reason) == is_held


def test_a_rare_class_is_scored_beside_always_guessing_the_other():
    x = np.random.default_rng(0).normal(size=(600, 2))
    assert "(always saying '0' gets" in verdict_on(x, x[:, 0] > 1.7, 2, steps=300).reason


@pytest.mark.parametrize(("steps", "goes_on"), [(20, False), (10_000, True)])
def test_only_a_run_that_was_wound_back_speaks_of_going_on(steps, goes_on):
    x = np.linspace(0, 6, 200)[:, None]
    assert ("Going on" in verdict_on(x, np.sin(x[:, 0]), steps=steps).reason) == goes_on


@pytest.mark.parametrize("seed", range(6))
def test_a_clean_line_is_a_pattern_on_the_fewest_held_out_rows(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 6, (30 + 3 * seed, 1))
    y = 2 * x[:, 0] + 0.05 * random.normal(size=len(x))
    assert verdict_on(x, y).headline == "Trained"


@pytest.mark.parametrize(("sample", "steps"), [("moons", 30), ("moons", 10), ("sparse", 20)])
def test_no_remedy_lowers_the_score_that_it_quotes(sample, steps):
    experiment, verdict = judged(sample=sample, steps=steps)
    mended = experiment.but(**verdict.remedy.changes)
    before, after = (NetworkOutcome(one.descent, one.fit.network) for one in (experiment, mended))
    assert after.merit >= before.merit


def test_fitted_rows_that_are_hardly_explained_are_not_called_learnt():
    assert judged(size=60, holdout=0, hidden=[2])[1].headline == "Explains little"


def test_a_steep_curve_is_not_blamed_on_its_highest_row():
    x = np.linspace(0.02, 2, 100)[:, None]
    assert verdict_on(x, 1 / x[:, 0]).headline == "Trained"
    assert "learning_rate" in verdict_on(x, 1 / x[:, 0], learning_rate=1e-7).remedy.changes


@pytest.mark.parametrize("seed", range(8))
def test_a_good_score_on_few_rows_is_never_called_no_pattern(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(32, 2))
    fit, settings = fit_of(dataset_of(x, 2 * x[:, 0] + x[:, 1] + random.normal(size=32)))
    run = Descent.of(fit, settings)
    headline = verdicts(fit, settings, run)[0].headline
    assert headline.startswith("Trained") == (NetworkOutcome(run, fit.network).merit > 0.2)
