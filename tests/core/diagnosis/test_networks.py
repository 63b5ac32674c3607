"""Each way for a network to fail is named, and its remedy does what the verdict says."""

import numpy as np
import pytest

from core.diagnosis.judge import verdicts
from core.fitting.metrics import measure
from tests.core.networks.making import dataset_of, fit_of, trained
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
        ({"activation": "sigmoid", "hidden": [8] * 6}, "Vanishing", "start", "activation"),
        ({"solver": "gd", "learning_rate": 80.0}, "Diverged", "rises from", "learning_rate"),
        ({"steps": 100}, "Still improving", "last fifth", "steps"),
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
    assert changed in verdict.remedy.changes
    mended = experiment.but(**verdict.remedy.changes)
    assert loss_of(mended) < 0.5 * min(loss_of(experiment), np.log(2))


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


def test_without_trials_nothing_is_offered_or_guessed():
    experiment = experiment_of(**OPENING | {"hidden": [2]})
    verdict, _ = verdicts(experiment.fit, experiment.settings, experiment.descent, None)
    assert (verdict.remedy, "small" in verdict.sentence) == (None, False)


@pytest.mark.parametrize("changes", [{}, {"hidden": [2]}, {"early_stopping": False, "steps": 300}])
def test_in_pure_noise_it_finds_no_pattern_and_blames_nothing(changes):
    random = np.random.default_rng(0)
    dataset = dataset_of(random.normal(size=(600, 3)), random.normal(size=600))
    (fit, settings), (_, run) = fit_of(dataset, **changes), trained(dataset, **changes)
    verdict, _ = verdicts(fit, settings, run)
    assert (verdict.headline, verdict.remedy) == ("Found no pattern", None)
