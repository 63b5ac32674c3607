"""The degree and λ against error on rows that the fit has not seen."""

from dataclasses import replace

import numpy as np

from core.diagnosis.verdict import Remedy
from core.fitting.degrees import errors_by_degree, highest_degree, split_errors
from core.numerics.arrays import Matrix
from core.settings import UPLOAD
from core.wording import figure
from ui.compute.experiment import Experiment
from ui.panels import charts as figures
from ui.panels import cost, sliders
from ui.panels.fit import fit_panel
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, banner, key, panel
from ui.scene.wire import Json, part
from ui.views.penalty import error_name, validation_panel

TITLE = "Overfitting"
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
    recommended = validation_panel(ridge)[1]
    strength = (
        recommended[0].changes["strength"] if recommended else ridge.fit.problem.penalty.strength
    )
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
    is_awaited = np.isnan(errors).all() or experiment.is_unfinished
    strength = experiment.fit.problem.penalty.strength
    remedies = [remedy for remedy in remedies[:1] if remedy.changes["strength"] != strength]
    training, held = experiment.cached(
        "errors",
        experiment.reference_phase,
        lambda: split_errors(experiment.fit, experiment.split, experiment.reference.theta),
    )
    numbers = (
        f"{error_name(experiment)} is {figure(training)} on the training rows and "
        f"{figure(held)} on the held-out ones"
    )
    if is_awaited:
        return banner("note", f"Degree {experiment.settings.degree}", numbers)
    best = int(np.nanargmin(errors[:, 1])) + 1
    degree = (
        Remedy(f"Use degree {best}", {"degree": best})
        if best != experiment.settings.degree
        else None
    )
    if held > 1.3 * errors[best - 1, 1] and best > experiment.settings.degree:
        return banner("crawling", "Underfitting", numbers, degree)
    if held > 1.3 * errors[best - 1, 1] and held > 1.5 * training:
        cure = remedies[0] if remedies else None
        if experiment.model.penalty == "never":
            cure = _ridge(experiment)
        return banner("zigzagging", "Overfitting", numbers, cure, degree)
    return banner("note", f"Degree {experiment.settings.degree}", numbers, *remedies[:1])


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    slow = ["degree", "edits"]
    if not experiment.fit.problem.is_summarized:
        slow += ["strength", *experiment.loss_settings]
    errors = gesture.hold("errors", slow, lambda: _errors(experiment))
    highest = highest_degree(experiment.split.whole)
    legend = [key("line", "data", "training"), key("line", "held", "held out")]
    slowly = "Descent nears a high-degree optimum only slowly."
    panels = [
        fit_panel(experiment, gesture, exact=True),
        panel(
            "chart",
            "Error of the exact fit by degree",
            part(figures.errors_by_degree(errors, error_name(experiment), highest)),
            sets="degree",
            legend=legend[: 1 + bool(experiment.split.held_out)],
            hint="Click to set the degree.",
            caption=f"Where {experiment.model.loss.no_optimum}, there is no exact fit."
            if np.isnan(errors[:, 0]).any()
            else "",
        ),
        cost.cost_panel(
            experiment, gap=False, caption=slowly if experiment.fit.reference.exists else ""
        ),
    ]
    remedies: list[Remedy] = []
    if experiment.model.penalty == "never":
        panels[0]["tall"] = True
    else:
        chart, remedies = gesture.hold(
            "validation",
            ["degree", "edits", *experiment.loss_settings],
            lambda: validation_panel(experiment),
        )
        panels.append(chart)
    return {
        "runs": [{"trace": cost.run(experiment)}],
        "banner": _banner(experiment, errors, remedies),
        **cost.instead_of_an_optimum(experiment),
        "sliders": [*sliders.degree(experiment), *sliders.strength(experiment)],
        "panels": panels,
    }
