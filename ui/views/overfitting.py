"""How a fit does on rows that it has not seen: by its degree and λ, and by when it is stopped."""

from dataclasses import replace
from functools import partial

import numpy as np

from core.diagnosis.verdict import Remedy
from core.fitting.degrees import errors_by_degree, highest_degree, split_errors
from core.numerics.arrays import Matrix
from core.settings.fields import SOLVER_SETTINGS
from core.wording import figure
from ui.compute.experiment import Experiment
from ui.panels import charts, cost, sliders
from ui.panels.axes import Span, span_of
from ui.panels.fit import fit_panel
from ui.panels.weights import fit_or_weights
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, banner, key, topic_tabs
from ui.scene.wire import Json
from ui.views import refits
from ui.views.descent import playing
from ui.views.overfitting_examples import offer_of_an_example
from ui.views.penalty import validation_panel

TITLE = "Overfitting"
_TOPICS = {
    "degree": "Degree",
    "rows": "Learning curves",
    "resamples": "Bias and variance",
    "stopping": "Early stopping",
}
_STORY = (
    "Drag the degree: a bendier fit follows its own rows better, but may predict new ones worse."
)
_SLOWLY = "At a high degree, descent takes very long to reach the exact fit."


def _nothing_held_out(experiment: Experiment) -> Json:
    reason = "to see overfitting, keep some rows out of the fit, and test it on those"
    hold_out = Remedy("Hold out 30%", {"holdout": 0.3})
    return banner("note", "No rows to test on", reason, hold_out, offer_of_an_example(experiment))


def _errors(experiment: Experiment) -> Matrix:
    penalty = experiment.fit.problem.penalty
    settings = replace(experiment.settings, strength=penalty.strength)
    start = partial(errors_by_degree, experiment.split.whole, settings)
    return experiment.grow_over_degrees("errors", settings, start)


def _ridge(experiment: Experiment) -> Remedy:
    ridge = experiment.but(model="ridge", strength=None)
    strength = ridge.fit.problem.penalty.strength
    if recommended := validation_panel(ridge)[1]:
        strength = recommended[0].changes["strength"]
    changes = {"model": "ridge", "strength": strength, "edits": experiment.settings.edits}
    return Remedy(f"Add a penalty: Ridge, λ = {figure(strength)}", changes)


def _banner(experiment: Experiment, errors: Matrix, remedies: list[Remedy]) -> Json:
    if not experiment.split.held_out:
        return _nothing_held_out(experiment)
    fit, degree = experiment.fit, experiment.settings.degree
    is_unfinished = np.isnan(errors).all() or experiment.is_unfinished
    training, held = experiment.cached(
        "errors",
        experiment.reference_phase,
        lambda: split_errors(fit, experiment.split.held_out, experiment.reference.theta),
    )
    own, unseen = (refits.error_in_words(fit, error) for error in (training, held))
    numbers = (
        f"{fit.model.loss.error_name} is {own} on the training rows and {unseen} on the "
        "held-out ones"
    )
    if is_unfinished:
        return banner("note", f"Degree {degree}", f"the {numbers}")
    best = int(np.nanargmin(errors[:, 1])) + 1
    use_best = Remedy(f"Use degree {best}", {"degree": best}) if best != degree else None
    is_tuned = not remedies or remedies[0].changes["strength"] == fit.problem.penalty.strength
    tune = None if is_tuned else remedies[0]
    is_poor = held > 1.3 * errors[best - 1, 1]
    if is_poor and best > degree:
        return banner(
            "crawling", "Underfitting", f"a higher degree does better. The {numbers}", use_best
        )
    if is_poor and held > 1.5 * training:
        cure = _ridge(experiment) if experiment.model.penalty == "never" else tune
        return banner(
            "zigzagging", "Overfitting", f"a simpler fit does better. The {numbers}", cure, use_best
        )
    return banner("note", f"Degree {degree}", f"the {numbers}", tune)


def _degree_panel(experiment: Experiment, errors: Matrix, is_unfinished: bool) -> Json:
    loss, title = experiment.model.loss, "Error of the exact fit, by degree"
    highest = highest_degree(experiment.split.whole)
    drawn = charts.errors_by_degree(errors, loss.error_name, highest)
    legend = [key("line", "data", "training rows")]
    if experiment.split.held_out:
        legend.append(key("line", "held", "held out"))
    notes = []
    if np.isnan(errors[:, 0]).any():
        notes.append(f"Where {loss.no_optimum}, there is no exact fit.")
    if len(errors) < highest and not is_unfinished:
        notes.append(f"From degree {len(errors) + 1} on, the powers are past what can be computed.")
    return charts.chart_panel(title, drawn, "degree", legend=legend, caption=" ".join(notes))


def _by_degree(experiment: Experiment, gesture: Gesture) -> Scene:
    slow = ["degree", "edits"]
    if experiment.fit.problem.rows_read:
        slow += ["strength", *experiment.loss_settings]
    errors, is_unfinished = gesture.hold(
        "errors", slow, lambda: (_errors(experiment), experiment.is_unfinished)
    )
    is_short = experiment.fit.reference.exists and experiment.descent.trace.status == "stopped"
    caption = _SLOWLY if is_short and experiment.settings.degree > 2 else ""
    fit = fit_panel(experiment, gesture, exact=True)
    if fit["exact"] and fit["kind"] in ("curve", "regions"):
        fit["legend"].append(key("line", "current", "descent"))
    panels = [
        fit,
        _degree_panel(experiment, errors, is_unfinished),
        cost.cost_panel(experiment, gap=False, caption=caption),
    ]
    remedies: list[Remedy] = []
    if experiment.model.penalty == "never":
        panels[0]["tall"] = True
    else:
        slow = ["degree", "edits", *experiment.loss_settings]
        chart, remedies = gesture.hold("validation", slow, lambda: validation_panel(experiment))
        panels.append(chart)
    return {
        "story": _STORY,
        "runs": [{"trace": cost.run(experiment)}],
        "banner": _banner(experiment, errors, remedies),
        **cost.instead_of_an_optimum(experiment),
        "panels": panels,
    }


def _around_the_turn(experiment: Experiment) -> Span | None:
    """The costs worth showing. The first steps cost so much more that they would hide a rise."""
    descent = experiment.descent
    frames = cost.frames(descent)
    held = cost.held_out_costs(experiment, descent, frames)
    if not (held and held.has_turned and np.isfinite(held.costs).all()):
        return None
    if descent.trace.costs[-1] > descent.trace.costs[0]:  # it is diverging, and not overfitting
        return None
    own = descent.trace.costs[frames]
    later = np.concatenate([held.costs[held.best :], own[held.best :], [descent.reference.cost]])
    low, highest = later.min(), max(held.costs.max(), own.max())
    return span_of(np.array([low, min(low + 2.5 * np.ptp(later), highest)]))


def _by_step(experiment: Experiment, gesture: Gesture) -> Scene:
    sliding = [*SOLVER_SETTINGS, "degree", "strength"]
    heights = gesture.hold("heights", sliding, partial(_around_the_turn, experiment))
    chart = cost.cost_panel(experiment, gap=False, heights=heights)
    panels = [fit_or_weights(experiment, gesture), chart]
    scene = playing(experiment) | {"panels": [panel | {"tall": True} for panel in panels]}
    scene["sliders"] = [*sliders.of_the_solver(experiment), *_sliders(experiment)]
    if not experiment.split.held_out:
        scene["banner"] = _nothing_held_out(experiment)
    return scene


def _sliders(experiment: Experiment) -> list[Json]:
    return [*sliders.degree(experiment), *sliders.strength(experiment)]


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    topic = experiment.settings.topic if experiment.settings.topic in _TOPICS else "degree"
    match topic:
        case "rows":
            scene = refits.by_rows(experiment, gesture, offer_of_an_example(experiment))
        case "resamples":
            scene = refits.by_resamples(experiment, gesture, offer_of_an_example(experiment))
        case "stopping":
            scene = _by_step(experiment, gesture)
        case _:
            scene = _by_degree(experiment, gesture)
    return {"topics": topic_tabs(_TOPICS, topic), "sliders": _sliders(experiment)} | scene
