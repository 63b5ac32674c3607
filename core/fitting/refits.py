"""The same model fitted again to other choices of rows: learning curves, and the bootstrap."""

from dataclasses import dataclass, replace

import numpy as np

from core import progress
from core.design.dataset import Dataset
from core.design.design import Design
from core.errors import InputError
from core.fitting.degrees import highest_degree, split_errors
from core.fitting.fit import Fit, Split
from core.fitting.loss_settings import own_settings
from core.memory import NoRoom
from core.numerics.arrays import Matrix, Vector
from core.progress import Growing
from core.settings import Settings

RESAMPLES = 20
_SIZES = 16
UNSEEN_SHARE = 0.3
_MOST_REPEATS = 15
_ROWS_IN_ALL_REPEATS = 5000
_ROUNDING = 1e-22  # of a mean square
_MOST_ROWS_PREDICTED = 2000
EVENLY_SPACED_UP_TO = 200  # rows; beyond that, the sizes are spaced on a log scale


def as_fitted(fit: Fit, settings: Settings) -> Settings:
    """What was chosen from the data is written out, so that each refit is of the same model."""
    own = own_settings(fit.problem.loss)
    return replace(settings, strength=fit.problem.penalty.strength, **own)


def _refit(rows: Dataset, settings: Settings) -> Fit | None:
    """It is None if these rows have no exact fit, as when they lack a class."""
    if len(np.unique(rows.target)) < len(rows.classes):
        return None
    try:
        fit = Fit.of(Split.of(rows, replace(settings, holdout=0.0)).design, settings)
    except NoRoom:
        raise
    except InputError:
        return None
    return fit if fit.reference.exists else None


def _errors(rows: Dataset, unseen: Design, settings: Settings) -> tuple[float, float]:
    if (fit := _refit(rows, settings)) is None:
        return np.nan, np.nan
    return split_errors(fit, unseen, fit.reference.theta)


def _median(values: Vector) -> float:
    """It leaves out NaN, and is NaN if most are."""
    known = values[~np.isnan(values)]
    return float(np.median(known)) if 2 * len(known) >= len(values) else np.nan


@dataclass(frozen=True, eq=False)
class LearningCurve:
    planned: list[int]  # the numbers of rows
    errors: Matrix  # for each that is done: on the rows that were fitted, and on unseen ones
    repeats: int

    @classmethod
    def growing(cls, design: Design, settings: Settings) -> Growing["LearningCurve"]:
        """Each repeat sets aside another share of the rows to test on. A median is taken, since a
        fit to few rows can be wild."""
        rows, random = design.dataset, np.random.default_rng(settings.split_seed)
        repeats = int(np.clip(_ROWS_IN_ALL_REPEATS // len(rows), 1, _MOST_REPEATS))
        aside = max(round(UNSEEN_SHARE * len(rows)), 1)
        orders = [random.permutation(len(rows)) for _ in range(repeats)]
        unseen = [
            Design.of(rows.take(order[:aside]), design.degree, design.intercept) for order in orders
        ]
        most = len(rows) - aside
        spaced = np.linspace if most <= EVENLY_SPACED_UP_TO else np.geomspace
        planned = np.unique(spaced(min(2, most), most, _SIZES).round()).astype(int).tolist()
        errors: list[list[float]] = []
        for size in planned:
            found = []
            for order, others in zip(orders, unseen, strict=True):
                progress.update("Fitting more and more rows", len(errors) / len(planned))
                if progress.is_due():
                    yield cls(planned, np.reshape(errors, (-1, 2)), repeats)
                found.append(_errors(rows.take(np.sort(order[aside:][:size])), others, settings))
            errors.append([_median(column) for column in np.transpose(found)])
        return cls(planned, np.reshape(errors, (-1, 2)), repeats)


def bootstrap(fit: Fit, settings: Settings) -> Growing[Matrix]:
    """θ for each resample that has an exact fit, in the coordinates of `fit`. A resample draws
    as many rows as there are, with replacement (Efron, 1979)."""
    rows, random = fit.dataset, np.random.default_rng(settings.split_seed)
    thetas: list[Vector] = []
    for number in range(RESAMPLES):
        progress.update("Fitting resamples", number / RESAMPLES)
        if progress.is_due():
            yield np.reshape(thetas, (-1, fit.problem.size))
        drawn = np.sort(random.integers(len(rows), size=len(rows)))
        refit = _refit(rows.take(drawn), settings)
        # Where rounding takes some powers, it may take others from a resample than from `fit`.
        if refit and np.isin(refit.places, fit.places).all():
            coefficients = refit.spread_out(refit.reference.coefficients, 0.0)
            thetas.append(fit.problem.from_user(coefficients[fit.places]))
    return np.reshape(thetas, (-1, fit.problem.size))


@np.errstate(over="ignore", invalid="ignore")
def miss_and_spread(fit: Fit, thetas: Matrix) -> tuple[float, float]:
    """Two mean squares over the training rows: how far the median refit misses the target, and
    the variance of the refits. Both are NaN if few resamples could be fitted."""
    if len(thetas) < RESAMPLES // 2:
        return np.nan, np.nan
    rows = fit.dataset.take(slice(None, None, -(-len(fit.dataset) // _MOST_ROWS_PREDICTED)))
    loss, target = fit.problem.loss, rows.target
    predicted = np.array([loss.predict(fit.scores(theta, rows.features)) for theta in thetas])
    if loss.outputs > 1:  # a probability for each class
        target = (target == np.arange(loss.outputs)[:, None]) * 1.0
    middle = np.median(predicted, axis=0)  # one wild refit would carry off a mean
    both = np.array([((middle - target) ** 2).mean(), predicted.var(axis=0, ddof=1).mean()])
    miss, spread = np.where(both < _ROUNDING * np.mean(target**2), 0, np.fmin(both, np.inf))
    return float(miss), float(spread)


def miss_and_spread_by_degree(rows: Dataset, settings: Settings) -> Growing[Matrix]:
    """A row of `miss_and_spread` for degree 1, 2, … It ends where few resamples have an exact
    fit, since more terms only make that worse."""
    found: list[tuple[float, float]] = []
    for degree in range(1, highest_degree(rows) + 1):
        own = replace(settings, degree=degree)
        if (fit := _refit(rows, own)) is None or fit.repeats_a_lower_degree:
            break
        thetas = yield from progress.pausing(bootstrap(fit, own), np.reshape(found, (-1, 2)))
        if np.isnan(both := miss_and_spread(fit, thetas)).any():
            break
        found.append(both)
    return np.reshape(found, (-1, 2))
