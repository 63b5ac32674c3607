"""Two topics of Overfitting, in which the model is fitted again to other rows."""

from functools import partial

import numpy as np

from core.diagnosis.verdict import Remedy
from core.fitting import refits
from core.fitting.degrees import highest_degree
from core.fitting.fit import Fit
from core.fitting.refits import RESAMPLES, UNSEEN_SHARE, LearningCurve
from core.numerics.arrays import Matrix
from core.wording import count, figure
from ui.compute.experiment import Experiment
from ui.panels import charts, cost
from ui.panels.fit import fit_panel
from ui.panels.weights import weights_panel
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, banner, key, panel, placeholder
from ui.scene.wire import Json, part

_ROUNDING = 1e-18  # of the cost, which is a miss of a billionth of the target
_OTHER_POWERS = "at this degree, rounding leaves different powers in each"
_APART = 1.3  # times the training error
_ABOUT_ROWS = "Each point is a new fit to more of the rows; drag the degree to see the gap change."
_ABOUT_RESAMPLES = (
    "Each thin blue line is the same model, fitted to a resample; drag the degree to see them "
    "scatter."
)


def error_in_words(fit: Fit, error: float) -> str:
    return "about 0" if error <= _ROUNDING * fit.problem.cost_scale else figure(error)


def _too_few(experiment: Experiment) -> str:
    is_few = len(experiment.fit.dataset) < 4 or not experiment.fit.problem.loss.has_link
    if is_few:
        return "there are too few rows to fit a part of them"
    some = "with only some of the rows, " if experiment.fit.reference.exists else ""
    return f"{some}{experiment.model.loss.no_optimum}. Raise λ"


def _about_the_curve(experiment: Experiment, curve: LearningCurve, example: Remedy | None) -> Json:
    if len(curve.errors) < len(curve.planned):
        return banner(
            "running", "Still fitting", f"{len(curve.errors)} of {len(curve.planned)} done"
        )
    fit, (own, unseen) = experiment.fit, curve.errors[-1]
    if np.isnan(own):
        return banner("no optimum", "No exact fit", _too_few(experiment))
    figures = (
        f"With {count(curve.planned[-1], 'row')}, the {experiment.model.loss.error_name} is "
        f"{error_in_words(fit, own)} on those and {error_in_words(fit, unseen)} on unseen ones"
    )
    if unseen > _APART * own and unseen > 1e-12 * fit.problem.cost_scale:
        reason = (
            "it does worse on new rows than on its own. A simpler model may help, or many more rows"
        )
        return banner("note", "The curves are still apart", f"{reason}. {figures}", example)
    reason = "it does about as well on unseen rows as on its own, so what is left is bias and noise"
    return banner("note", "The curves have met", f"{reason}. {figures}", example)


def _learning_panel(experiment: Experiment, curve: LearningCurve) -> Json:
    title = "Error by number of rows"
    if not len(curve.errors):
        return placeholder(title, tall=True)
    legend = [key("line", "data", "on the rows fitted"), key("line", "held", "on unseen rows")]
    caption = f"{UNSEEN_SHARE:.0%} of the rows are set aside to test on"
    caption += f"; each point is the median of {curve.repeats} tries." if curve.repeats > 1 else "."
    if np.isnan(curve.errors).any():
        caption += " Where a point is missing, those rows have no exact fit."
    drawn = part(charts.learning_curve(curve, experiment.model.loss.error_name))
    return panel("still", title, drawn, legend=legend, caption=caption, tall=True)


def by_rows(experiment: Experiment, gesture: Gesture, example: Remedy | None) -> Scene:
    design, settings = experiment.fit.design, refits.as_fitted(experiment.fit, experiment.settings)
    curve = experiment.grow(
        "learning curve", "fit", lambda: LearningCurve.growing(design, settings)
    )
    fit = fit_panel(experiment, gesture, exact=True, tall=True)
    return {
        "story": _ABOUT_ROWS,
        "banner": _about_the_curve(experiment, curve, example),
        **cost.instead_of_an_optimum(experiment),
        "panels": [fit, _learning_panel(experiment, curve)],
    }


def _about_the_refits(experiment: Experiment, thetas: Matrix, example: Remedy | None) -> Json:
    miss, spread = refits.miss_and_spread(experiment.fit, thetas)
    if experiment.is_unfinished and len(thetas) < RESAMPLES:
        return banner("running", "Still fitting", f"{len(thetas)} of {RESAMPLES} done")
    if np.isnan(miss):
        is_rounding = experiment.fit.lost_power and experiment.fit.reference.exists
        reason = _OTHER_POWERS if is_rounding else _too_few(experiment)
        return banner("no optimum", "Few resamples have an exact fit", reason)
    figures = (
        f"Their predictions scatter by {figure(spread**0.5)}; taken together, they miss the rows "
        f"by {figure(miss**0.5)}"
    )
    if spread > miss:
        reason = "the refits disagree more than they miss, so the fit depends on the rows it gets"
        return banner("note", "Mostly variance", f"{reason}. {figures}", example)
    reason = "the refits agree with one another more than with the rows"
    return banner("note", "Mostly bias and noise", f"{reason}. {figures}", example)


def _trade_off_panel(experiment: Experiment) -> Json:
    fit, whole = experiment.fit, experiment.split.whole
    settings = refits.as_fitted(fit, experiment.settings)
    start = partial(refits.miss_and_spread_by_degree, fit.dataset, settings)
    found = experiment.grow_over_degrees("miss and spread", settings, start)
    drawn = charts.errors_by_degree(
        np.sqrt(found), "typical size", highest_degree(whole), ("@optimum", "@accent")
    )
    legend = [
        key("line", "optimum", "miss: bias and noise"),
        key("line", "accent", "scatter: variance"),
    ]
    caption = "Root mean squares over the training rows." if len(found) else ""
    if len(found) < highest_degree(whole):
        no_more = f"From degree {len(found) + 1} on, few resamples can be fitted exactly."
        caption += f" {'Still fitting…' if experiment.is_unfinished else no_more}"
    details = {"legend": legend, "caption": caption.strip(), "tall": True}
    return charts.chart_panel("By degree", drawn, "degree", **details)


def by_resamples(experiment: Experiment, gesture: Gesture, example: Remedy | None) -> Scene:
    fit, settings = experiment.fit, refits.as_fitted(experiment.fit, experiment.settings)
    thetas = experiment.grow("bootstrap", "fit", lambda: refits.bootstrap(fit, settings))
    shown = fit_panel(experiment, gesture, exact=True)
    if shown["kind"] not in ("curve", "regions"):  # many sheets or clouds would hide one another
        shown = weights_panel(experiment)
    legend = [*shown["legend"], key("line", "accent", "refits")]
    shown |= {"title": "Refits", "refits": thetas, "legend": legend, "tall": True}
    verdict = _about_the_refits(experiment, thetas, example)
    slow = ["degree", "edits", "strength"]
    return {
        "story": _ABOUT_RESAMPLES,
        "banner": verdict,
        **cost.instead_of_an_optimum(experiment),
        "panels": [shown, gesture.hold("trade-off", slow, lambda: _trade_off_panel(experiment))],
    }
