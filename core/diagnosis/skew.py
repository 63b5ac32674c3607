"""Whether one feature's long tail is what holds a run back."""

from dataclasses import replace

import numpy as np

from core.design.dataset import Dataset
from core.design.design import Design
from core.design.logarithms import relogged
from core.errors import InputError
from core.fitting.fit import Fit
from core.fitting.loss_settings import own_settings
from core.settings import Settings

_SKEWED = 2.0  # an exponential distribution's
_GAIN = 5.0
_MOST_TRIED = 3
_ROWS, _MOST_PARAMETERS = 5000, 150  # a larger trial would hold up the picture
_AS_GOOD = 1.02


def _most_skewed(dataset: Dataset) -> list[str]:
    skews = {}
    for source, cells in zip(dataset.sources, dataset.cells.T, strict=True):
        if source.is_positive and not source.is_logged and (deviation := cells.std()):
            skews[source.name] = float(np.mean(((cells - cells.mean()) / deviation) ** 3))
    names = sorted(skews, key=lambda name: -skews[name])[:_MOST_TRIED]
    return [name for name in names if skews[name] > _SKEWED]


def _slowness(fit: Fit) -> float:
    """The steps that gradient descent needs are in proportion to this."""
    return fit.curvatures.steepest / fit.curvatures.gentlest


def feature_to_log(fit: Fit, settings: Settings) -> str | None:
    """A feature whose logarithm widens the valley severalfold and fits the rows no worse."""
    whole = fit.dataset
    if settings.edits or fit.problem.size > _MOST_PARAMETERS or not fit.reference.exists:
        return None
    rows = whole
    if len(whole) > _ROWS:
        sample = np.random.default_rng(0).choice(len(whole), _ROWS, replace=False)
        rows = whole.take(np.sort(sample))
    if not (names := _most_skewed(rows)) or len(np.unique(rows.target)) < len(rows.classes):
        return None
    logged = [source.name for source in rows.sources if source.is_logged]
    if rows.target_is_logged:
        logged.append(rows.target_name)
    problem = fit.problem
    same = replace(settings, strength=problem.penalty.strength, **own_settings(problem.loss))

    def fit_of(dataset: Dataset) -> Fit:
        return Fit.of(Design.of(dataset, fit.design.degree, fit.design.intercept), same)

    try:
        before = fit if rows is whole else fit_of(rows)
        trials = {name: fit_of(relogged(rows, [*logged, name])) for name in names}
    except InputError:
        return None
    for name, after in sorted(trials.items(), key=lambda trial: _slowness(trial[1])):
        is_as_good = after.reference.cost <= _AS_GOOD * before.reference.cost
        if after.reference.exists and is_as_good and _GAIN * _slowness(after) < _slowness(before):
            return name
    return None
