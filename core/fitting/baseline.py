"""The linear model on a network's own rows, which shows whether hidden layers were worth it."""

from dataclasses import replace

import numpy as np

from core.design.design import Design
from core.errors import InputError
from core.fitting.fit import Fit
from core.losses.base import ClassLoss
from core.networks.chance import beats_one_guess, is_clearly_lower
from core.numerics.arrays import Vector
from core.settings import Settings
from core.wording import count

_TITLES = {"number": "linear", "two classes": "logistic", "many classes": "softmax"}


def title_of(fit: Fit) -> str:
    return f"{_TITLES[fit.model.task]} regression"


def linear_baseline(design: Design) -> Fit | None:
    """Classes get a light penalty (scikit-learn's C = 1), since separable ones have no optimum.
    There is none if it would have too many weights."""
    settings = Settings(model="network", hidden=())
    if design.dataset.classes:
        settings = replace(settings, strength=1 / (2 * len(design.dataset)))
    try:
        return Fit.of(design, settings)
    except InputError:
        return None


def _errors(fit: Fit, scores: Vector, target: Vector) -> Vector:
    """1 for a row that is put in the wrong class, or else its loss."""
    loss = fit.problem.loss
    if isinstance(loss, ClassLoss):
        return np.where(loss.classes(scores) == target, 0.0, 1.0)
    return loss.value(scores, target)


@np.errstate(all="ignore")
def comparison(network: Fit, theta: Vector, baseline: Fit, held_out: Design | None) -> str:
    other, loss = title_of(baseline), network.problem.loss
    if not held_out:
        return f"With no held-out rows, it is not known whether the network beats {other}."
    target = held_out.dataset.target
    rows = f"On the {count(len(target), 'held-out row')},"
    scores = (
        network.problem.scores_on(theta, held_out.columns),
        baseline.problem.scores_on(baseline.reference.theta, held_out.columns),
    )
    if not any(beats_one_guess(loss, own, target, network.dataset.target) for own in scores):
        neither = f"neither the network nor {other} clearly beats one guess for all rows"
        return f"{rows} {neither}. There may be no pattern, or too few rows to show it."
    own, theirs = (_errors(network, each, target) for each in scores)
    if is_clearly_lower(own, theirs):
        return f"{rows} the network does clearly better than {other}."
    if is_clearly_lower(theirs, own):
        return f"{rows} {other} does clearly better than the network."
    return f"{rows} any gap between the network and {other} could be chance."
