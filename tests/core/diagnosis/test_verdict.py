"""Verdicts name what happened, and their remedies work."""

from functools import cache

import numpy as np
import pytest

from core.design.dataset import Dataset, Source
from core.design.design import Design
from core.diagnosis.advice import standardized_condition
from core.diagnosis.exact import Diagnosis
from core.fitting.descent import Descent, tuned_rate
from core.fitting.fit import Fit
from core.settings import Settings
from core.wording import figure, listing, round_down
from tests.core.making import sample_fit

UNSCALED = {"standardize": False}
GALTON = {"sample": "galton", "standardize": False}
LASSO = {"sample": "sparse", "model": "lasso"}
LOGISTIC = {"sample": "challenger", "model": "logistic"}
SEPARABLE = {"sample": "blobs", "model": "logistic", "noise": 0.0}
SHORT = {"steps": 2000}
SET_RATE = "Set the learning rate to"


@cache
def judged(settings):
    fit = sample_fit(settings)
    run = Descent.of(fit, settings)
    return run, Diagnosis(fit, settings)(run)


def gap(run):
    return run.trace.costs[-1] / run.reference.cost - 1


def has_arrived(run):
    return run.trace.status == "converged" or (run.solver.is_noisy and gap(run) < 0.01)


# Settings, the kind of verdict, words of its sentence, and how its remedy's label starts.
CASES = [
    (
        {},
        "converged",
        "in 51 steps: it reached the best fit, where the gradient is zero and the cost is 4.477.",
        None,
    ),
    (UNSCALED, "converged", "narrow valley (condition number 456)", "Rescale x to speed it up"),
    (
        {"learning_rate": 0.01},
        "converged",
        "the learning rate is low (α = 0.01)",
        "Set the learning rate to 1",
    ),
    (
        {"learning_rate": 1.8},
        "converged",
        "high enough to overshoot (α = 1.8)",
        "Set the learning rate to 1",
    ),
    ({"solver": "adagrad", "learning_rate": 14.0}, "converged", "zigzagged", None),
    ({"solver": "newton"}, "converged", "in 1 step: the cost is a perfect bowl", None),
    (LOGISTIC | {"solver": "newton", "start": (6.0, 6.0)}, "converged", "steps shortened", None),
    (
        UNSCALED | {"learning_rate": 0.03},
        "diverged",
        "α = 0.03 is above this data's limit of 0.0243",
        "Set the learning rate to 0.0218",
    ),
    ({"learning_rate": 2.001}, "diverged", "α = 2.001 is above this data's limit of 2)", SET_RATE),
    ({"learning_rate": 1e6}, "diverged", "the very first step overshot", SET_RATE),
    (
        {"learning_rate": 1e150},
        "diverged",
        "the very first step made the numbers overflow",
        SET_RATE,
    ),
    (LASSO | {"learning_rate": 5.0}, "diverged", "safe bound", SET_RATE),
    (SHORT | {"solver": "sgd", "learning_rate": 90.0}, "diverged", "too high (α = 90)", SET_RATE),
    ({"learning_rate": 1.9999}, "zigzagging", "α = 1.9999 is close to this data's limit", SET_RATE),
    (LOGISTIC | SHORT | {"learning_rate": 30.0}, "zigzagging", "safe bound of 8", SET_RATE),
    ({"solver": "momentum", "beta": 0.999}, "zigzagging", "β = 0.999", "Use less momentum"),
    (
        LOGISTIC | SHORT | {"solver": "adagrad", "learning_rate": 240.0},
        "zigzagging",
        "too high (α = 240)",
        SET_RATE,
    ),
    (
        SHORT | {"learning_rate": 1e-5},
        "crawling",
        "too low (α = 1e−5; 1 suits",
        "Set the learning rate to 1",
    ),
    (
        LASSO | {"solver": "nesterov", "learning_rate": 6e-5},
        "crawling",
        "rate is too low",
        SET_RATE,
    ),
    (
        LOGISTIC | {"solver": "adam", "learning_rate": 1.6e-4},
        "crawling",
        "rate is too low",
        SET_RATE,
    ),
    (GALTON, "crawling", "condition number 6,830,000", "Rescale x"),
    (GALTON | SHORT | {"learning_rate": 1e-7}, "crawling", "narrow valley", "Rescale x"),
    (GALTON | SHORT | {"solver": "sgd"}, "crawling", "narrow valley", "Rescale x"),
    (
        GALTON | SHORT | {"schedule": "decay", "decay": 5.0},
        "crawling",
        "narrow valley",
        "Rescale x",
    ),
    (
        {"sample": "curve", "degree": 15, "steps": 100},
        "crawling",
        "narrow valley",
        "Switch to Newton",
    ),
    ({"steps": 5}, "crawling", "the step limit is too low", "Allow 10,000 steps"),
    ({"sample": "sparse", "degree": 2, "steps": 150}, "crawling", "narrow valley", "Allow"),
    (
        {"schedule": "decay", "decay": 2.0},
        "crawling",
        "shrank too fast",
        "Keep the learning rate constant",
    ),
    (
        SHORT | {"solver": "sgd", "decay": 20.0},
        "crawling",
        "shrank too fast",
        "Shrink the learning rate more slowly",
    ),
    ({"sample": "longley"}, "crawling", "condition number 12,200", "Switch to Newton"),
    (SHORT | {"solver": "sgd"}, "noisy", "each step looks at only 8 of the 97 rows", None),
    (
        SHORT | {"solver": "sgd", "schedule": "constant"},
        "noisy",
        "only 8 of the 97 rows",
        "Shrink the learning rate over time",
    ),
    (
        LASSO | SHORT | {"solver": "rmsprop", "schedule": "constant"},
        "noisy",
        "its steps stay about α long",
        "Shrink the learning rate over time",
    ),
    ({"learning_rate": 0.05, "min_change": 0.01}, "stopped", "less than 0.01", "Run until"),
    (SEPARABLE | SHORT | {"features": ("x₁",)}, "no optimum", "a boundary", "Add a penalty"),
    (
        {"sample": "penguins", "model": "softmax", "solver": "newton", "target": "species"}
        | {"features": ("bill depth (mm)", "body mass (g)")},
        "no optimum",
        "some of the classes",
        "Add a penalty",
    ),
]


@pytest.mark.parametrize(("changes", "kind", "words", "label"), CASES)
def test_the_verdict_gives_the_cause_and_one_click_cures_it(changes, kind, words, label):
    settings = Settings(**changes)
    run, verdict = judged(settings)
    assert verdict.kind == kind
    assert words in verdict.sentence
    if label is None:
        assert verdict.remedy is None
        return
    assert verdict.remedy.label.startswith(label)
    cured, _ = judged(settings.changed(verdict.remedy.changes))
    assert has_arrived(cured)
    if kind == "converged":
        assert cured.trace.length < run.trace.length
    if kind == "noisy":
        assert gap(cured) < gap(run) / 3


@pytest.mark.parametrize("factor", [0.001, 8, 300])
@pytest.mark.parametrize(
    "solver", ["gd", "sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"]
)
@pytest.mark.parametrize("data", [UNSCALED, LASSO, LOGISTIC], ids=["linear", "lasso", "logistic"])
def test_following_the_remedies_from_any_rate_arrives(data, solver, factor):
    settings = Settings(**data, solver=solver, steps=600)
    rate = factor * tuned_rate(sample_fit(settings), settings)
    settings = settings.changed({"learning_rate": rate})
    for _ in range(3):
        run, verdict = judged(settings)
        if has_arrived(run) or verdict.kind == "converged":
            return
        assert verdict.remedy, verdict.sentence
        settings = settings.changed(verdict.remedy.changes)
    assert has_arrived(run), verdict.sentence


@pytest.mark.parametrize("model", ["linear", "ridge"])
def test_standardizing_gives_the_condition_number_it_expected(model):
    settings = Settings(sample="longley", model=model, standardize=False, steps=100)
    remedy = judged(settings)[1].remedy
    after = sample_fit(settings.changed(remedy.changes)).curvatures.condition
    assert remedy.label == "Rescale the features to speed it up"
    assert figure(standardized_condition(sample_fit(settings))) == figure(after)


def test_rescaling_promises_speed_only_to_a_slow_run():
    verdict = judged(Settings(**UNSCALED, learning_rate=0.03, steps=1500))[1]
    assert (verdict.kind, verdict.remedy.label) == ("diverged", "Rescale x")


def test_numbers_and_lists_in_sentences():
    written = [figure(value) for value in (0.024324, -1234.5, 3.36e7, 1.8e-5, -0.0, 999.9)]
    assert written == ["0.0243", "−1,230", "3.36e7", "1.8e−5", "0", "1,000"]
    assert [round_down(value) for value in (0.0299, 0.3, 1999, 0)] == [0.029, 0.3, 1900, 0]
    assert listing(range(12), most=2) == "0, 1 and 10 more"


def test_a_stopped_run_whose_coefficients_are_right_has_arrived():
    run, verdict = judged(Settings(**UNSCALED, steps=4500))
    assert (run.trace.status, verdict.kind) == ("stopped", "converged")
    digits = int(verdict.reason.split("about ")[1][0])
    assert run.coefficients() == pytest.approx(run.reference.coefficients, 5 * 10.0**-digits)


def test_a_cost_near_the_least_does_not_hide_a_wrong_sign():
    random = np.random.default_rng(0)
    x, shift, noise = random.normal(size=(3, 200))
    twins = np.column_stack([x, x + 1e-4 * shift])
    rest = noise - twins @ np.linalg.lstsq(twins, noise)[0]
    dataset = Dataset(
        twins, twins @ [-2, 5] + rest, (Source("a"), Source("b")), "y", np.arange(200)
    )
    settings = Settings(intercept=False)
    fit = Fit.of(Design.of(dataset, intercept=False), settings)
    sentence = Diagnosis(fit, settings)(Descent.of(fit, settings)).sentence
    assert "barely above its minimum, but θ for 'a' is far off: 1.5, not −2" in sentence


@pytest.mark.parametrize("solver", ["adam", "adagrad", "rmsprop"])
def test_huge_weights_that_cancel_do_not_set_an_adaptive_rate(solver):
    settings = Settings(sample="curve", degree=15, solver=solver)
    run = Descent.of(sample_fit(settings), settings)
    assert run.rate < 2
    assert run.trace.costs[-1] < 1.5 * run.reference.cost
