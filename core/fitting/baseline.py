"""The linear model on a network's own rows, which shows whether hidden layers were worth it."""

from dataclasses import replace

import numpy as np

from core.design.design import Design
from core.errors import InputError
from core.fitting.fit import Fit
from core.losses.base import ClassLoss
from core.numerics.arrays import Vector
from core.settings import Settings
from core.wording import count

_TITLES = {"number": "linear", "two classes": "logistic", "many classes": "softmax"}
_CLEARLY = 2.0  # standard errors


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


def _errors(fit: Fit, theta: Vector, rows: Design) -> Vector:
    """1 for a row that is put in the wrong class, or else its loss."""
    scores, loss = fit.problem.scores_on(theta, rows.columns), fit.problem.loss
    if isinstance(loss, ClassLoss):
        return np.where(loss.classes(scores) == rows.dataset.target, 0.0, 1.0)
    return loss.value(scores, rows.dataset.target)


@np.errstate(all="ignore")
def comparison(network: Fit, theta: Vector, baseline: Fit, held_out: Design | None) -> str:
    """The two are compared row by row, and a gap counts only if chance would seldom give it."""
    other = title_of(baseline)
    if not held_out:
        return f"With no held-out rows, it is not known whether the network beats {other}."
    gains = _errors(baseline, baseline.reference.theta, held_out) - _errors(
        network, theta, held_out
    )
    rows = f"On the {count(len(gains), 'held-out row')},"
    margin = _CLEARLY * gains.std(ddof=1) / len(gains) ** 0.5 if len(gains) > 1 else np.inf
    if gains.mean() > margin:
        return f"{rows} the network does clearly better than {other}."
    if gains.mean() >= -margin:
        return f"{rows} the network and {other} are too close to tell apart. The second is simpler."
    return f"{rows} {other} does clearly better than the network."
