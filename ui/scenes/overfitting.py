"""The degree and λ against error on rows that the fit has not seen."""

from dataclasses import replace

import numpy as np

from core.arrays import Matrix
from core.selection import errors_by_degree, split_errors
from core.settings import UPLOAD
from core.trials import Remedy
from core.wording import figure
from ui.figures import selection as figures
from ui.lab import Lab
from ui.scenes import runs, sliders
from ui.scenes.data_view import fit_panel
from ui.scenes.penalty import error_name, validation_panel
from ui.scenes.scene import Gesture, Scene, banner, key, panel
from ui.stage.wire import Json, part

_EXAMPLES = {
    "number": {"sample": "curve", "size": 30, "noise": 0.25, "degree": 13},
    "classes": {"sample": "moons", "size": 100, "noise": 0.3, "degree": 8},
}


def _errors(lab: Lab) -> Matrix:
    penalty = lab.fit.problem.penalty
    settings = replace(lab.settings, degree=1, strength=penalty.strength)
    name = ("errors by degree", penalty.strength)
    return lab.keep(name, "fit", lambda: errors_by_degree(lab.split.whole, settings))


def _ridge(lab: Lab) -> Remedy:
    ridge = lab.but(model="ridge", strength=None)
    recommended = validation_panel(ridge)[1]
    strength = (
        recommended[0].changes["strength"] if recommended else ridge.fit.problem.penalty.strength
    )
    changes = {"model": "ridge", "strength": strength, "edits": lab.settings.edits}
    return Remedy(f"Add a penalty: Ridge, λ = {figure(strength)}", changes)


def _banner(lab: Lab, errors: Matrix, remedies: list[Remedy]) -> Json:
    if not lab.split.held_out:
        example = _EXAMPLES["classes" if lab.model.classifies else "number"]
        faint = {"holdout": 0.3, "split_seed": 4, "strength": 1e-6 if lab.model.classifies else 0.0}
        return banner(
            "note",
            "Training error only falls as the degree rises",
            "to see overfitting, keep some rows out of the fit",
            Remedy("Hold out 30%", {"holdout": 0.3}),
            None if lab.settings.sample == UPLOAD else Remedy("Show an example", example | faint),
        )
    training, held = split_errors(lab.fit, lab.split)
    numbers = (
        f"{error_name(lab)} is {figure(training)} on the training rows and {figure(held)} on the "
        "held-out ones"
    )
    best = int(np.nanargmin(errors[:, 1])) + 1
    degree = Remedy(f"Use degree {best}", {"degree": best}) if best != lab.settings.degree else None
    if held > 1.3 * errors[best - 1, 1] and best > lab.settings.degree:
        return banner("crawling", "Underfitting", numbers, degree)
    if held > 1.3 * errors[best - 1, 1] and held > 1.5 * training:
        cure = remedies[0] if remedies else None
        if lab.model.penalty == "never":
            cure = _ridge(lab)
        return banner("zigzagging", "Overfitting", numbers, cure, degree)
    return banner("note", f"Degree {lab.settings.degree}", numbers, *remedies[:1])


def compose(lab: Lab, gesture: Gesture) -> Scene:
    slow = ["degree", "edits", *["strength"] * lab.model.classifies]
    errors = gesture.hold("errors", slow, lambda: _errors(lab))
    legend = [key("line", "data", "training"), key("line", "held", "held out")]
    panels = [
        fit_panel(lab, gesture, exact=True),
        panel(
            "chart",
            "Error of the exact fit by degree",
            part(figures.errors_by_degree(errors, error_name(lab))),
            sets="degree",
            legend=legend[: 1 + bool(lab.split.held_out)],
            caption="Click to set the degree.",
        ),
        runs.cost_panel(lab, gap=False, caption="Descent nears a high-degree optimum only slowly."),
    ]
    remedies: list[Remedy] = []
    if lab.model.penalty == "never":
        panels[0]["tall"] = True
    else:
        chart, remedies = gesture.hold(
            "validation", ["degree", "edits"], lambda: validation_panel(lab)
        )
        panels.append(chart)
    return {
        "runs": [{"trace": runs.run(lab)}],
        "banner": _banner(lab, errors, remedies),
        "sliders": [*sliders.degree(lab), *sliders.strength(lab)],
        "panels": panels,
    }
