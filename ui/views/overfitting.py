"""The degree and λ against error on rows that the fit has not seen."""

from dataclasses import replace

import numpy as np

from core.diagnosis.verdict import Remedy
from core.fitting.degrees import errors_by_degree, highest_degree, split_errors
from core.numerics.arrays import Matrix
from core.settings import UPLOAD
from core.wording import figure
from ui.compute.experiment import Experiment
from ui.panels import charts, cost, sliders
from ui.panels.fit import fit_panel
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, banner, key
from ui.scene.wire import Json
from ui.views.penalty import validation_panel

TITLE = "Overfitting"
_SLOWLY = "Descent nears a high-degree optimum only slowly."
_SPLIT = {"holdout": 0.3, "split_seed": 4}
_OF_NUMBERS = {"sample": "curve", "size": 30, "noise": 0.25, "degree": 13, "strength": 0.0}
_OF_CLASSES = {"sample": "moons", "size": 100, "noise": 0.3, "degree": 8, "strength": 1e-6}


def _errors(experiment: Experiment) -> Matrix:
    penalty = experiment.fit.problem.penalty
    settings = replace(experiment.settings, degree=1, strength=penalty.strength)
    name = ("errors by degree", penalty.strength)
    return experiment.grow(name, "fit", lambda: errors_by_degree(experiment.split.whole, settings))


def _ridge(experiment: Experiment) -> Remedy:
    ridge = experiment.but(model="ridge", strength=None)
    strength = ridge.fit.problem.penalty.strength
    if recommended := validation_panel(ridge)[1]:
        strength = recommended[0].changes["strength"]
    changes = {"model": "ridge", "strength": strength, "edits": experiment.settings.edits}
    return Remedy(f"Add a penalty: Ridge, λ = {figure(strength)}", changes)


def _banner(experiment: Experiment, errors: Matrix, remedies: list[Remedy]) -> Json:
    if not experiment.split.held_out:
        example = _SPLIT | (_OF_CLASSES if experiment.model.classifies else _OF_NUMBERS)
        if experiment.fit.problem.loss.has_link and not experiment.model.classifies:
            example |= {"sample": experiment.model.sample, "degree": 9}  # a curve may not suit
        return banner(
            "note",
            "Training error only falls as the degree rises",
            "to see overfitting, keep some rows out of the fit",
            Remedy("Hold out 30%", {"holdout": 0.3}),
            None if experiment.settings.sample == UPLOAD else Remedy("Show an example", example),
        )
    fit, degree = experiment.fit, experiment.settings.degree
    is_unfinished = np.isnan(errors).all() or experiment.is_unfinished
    training, held = experiment.cached(
        "errors",
        experiment.reference_phase,
        lambda: split_errors(fit, experiment.split, experiment.reference.theta),
    )
    numbers = (
        f"{fit.model.loss.error_name} is {figure(training)} on the training rows and "
        f"{figure(held)} on the held-out ones"
    )
    if is_unfinished:
        return banner("note", f"Degree {degree}", numbers)
    best = int(np.nanargmin(errors[:, 1])) + 1
    use_best = Remedy(f"Use degree {best}", {"degree": best}) if best != degree else None
    is_tuned = not remedies or remedies[0].changes["strength"] == fit.problem.penalty.strength
    tune = None if is_tuned else remedies[0]
    is_poor = held > 1.3 * errors[best - 1, 1]
    if is_poor and best > degree:
        return banner("crawling", "Underfitting", numbers, use_best)
    if is_poor and held > 1.5 * training:
        cure = _ridge(experiment) if experiment.model.penalty == "never" else tune
        return banner("zigzagging", "Overfitting", numbers, cure, use_best)
    return banner("note", f"Degree {degree}", numbers, tune)


def _degree_panel(experiment: Experiment, errors: Matrix) -> Json:
    loss, title = experiment.model.loss, "Error of the exact fit by degree"
    drawn = charts.errors_by_degree(errors, loss.error_name, highest_degree(experiment.split.whole))
    legend = [key("line", "data", "training")]
    if experiment.split.held_out:
        legend.append(key("line", "held", "held out"))
    has_gaps = np.isnan(errors[:, 0]).any()
    caption = f"Where {loss.no_optimum}, there is no exact fit." if has_gaps else ""
    return charts.chart_panel(title, drawn, "degree", legend=legend, caption=caption)


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    slow = ["degree", "edits"]
    if experiment.fit.problem.rows_read:
        slow += ["strength", *experiment.loss_settings]
    errors = gesture.hold("errors", slow, lambda: _errors(experiment))
    caption = _SLOWLY if experiment.fit.reference.exists else ""
    panels = [
        fit_panel(experiment, gesture, exact=True),
        _degree_panel(experiment, errors),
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
        "runs": [{"trace": cost.run(experiment)}],
        "banner": _banner(experiment, errors, remedies),
        **cost.instead_of_an_optimum(experiment),
        "sliders": [*sliders.degree(experiment), *sliders.strength(experiment)],
        "panels": panels,
    }
