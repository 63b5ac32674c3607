"""From a score to a probability to a decision."""

import numpy as np

from core.fitting.metrics import Roc
from core.losses.log_loss import sigmoid
from ui.compute.experiment import Experiment
from ui.panels import cost, sliders
from ui.panels.axes import axis, flat, line
from ui.panels.fit import class_keys, fit_panel, probability_axis, score_span
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, banner, key, panel
from ui.scene.wire import Json, part

TITLE = "Probability"
_MOST_CORNERS = 600


def _decision_panels(experiment: Experiment) -> list[Json]:
    """On the held-out rows where there are some of both classes."""
    fit, held = experiment.fit, experiment.split.held_out
    design = held if held and np.ptp(held.dataset.target) else fit.design
    judged = design.dataset
    rows = f"{len(judged):,} {'training' if judged is fit.dataset else 'held-out'} rows"
    roc = Roc.of(fit.problem.scores_on(experiment.reference.theta, design.columns), judged.target)
    curve = roc.curve[
        np.linspace(0, len(roc.curve) - 1, min(len(roc.curve), _MOST_CORNERS)).astype(int)
    ]
    chance = np.array([0.0, 1.0])
    drawn = flat(
        axis("false-positive rate", (-0.03, 1.03)),
        axis("true-positive rate", (-0.04, 1.04)),
        [line(chance, chance, "@rule", 1.5, "dot"), line(curve[:, 0], curve[:, 1], "@accent")],
    )
    counts: Json = {"truePositives": roc.true_positives, "falsePositives": roc.false_positives}
    return [
        panel("confusion", f"Confusion matrix, {rows}", **counts),
        panel("roc", f"ROC curve, area {roc.area:.3f}", part(drawn), **counts),
    ]


def _sigmoid_panel(experiment: Experiment) -> Json:
    span = score_span(experiment)
    scores = np.linspace(*span, 201)
    drawn = flat(
        axis("log-odds z", span),
        probability_axis(experiment.fit.dataset),
        [line(scores, sigmoid(scores), "@accent")],
    )
    return panel(
        "sigmoid",
        "Sigmoid and step",
        part(drawn),
        legend=[
            *class_keys(experiment.fit.dataset),
            key("line", "accent", "sigmoid"),
            key("dash", "ink", "step"),
        ],
        caption="The step has no slope to descend; the sigmoid has one everywhere.",
    )


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    features = experiment.fit.dataset.take(slice(1)).features
    name = "sigmoid", experiment.settings.probe
    panels = [
        experiment.cached(name, experiment.reference_phase, lambda: _sigmoid_panel(experiment))
    ]
    if features.shape[1] <= 2:
        hint = "Click anywhere to ask about that point."
        panels.insert(
            0, fit_panel(experiment, gesture, exact=True, probes=True, tools=[], hint=hint)
        )
    else:
        panels[0] = panels[0] | {"tall": True, "hint": "Click a row to ask about it."}
    return {
        "banner": banner("probe", "", ""),
        **cost.instead_of_an_optimum(experiment),
        "probe": np.array(experiment.settings.probe or features[0]),
        "featureNames": experiment.fit.dataset.feature_names[:3],
        "sliders": [*sliders.threshold(experiment), *sliders.strength(experiment)],
        "panels": [
            *panels,
            *experiment.cached(
                "decisions", experiment.reference_phase, lambda: _decision_panels(experiment)
            ),
        ],
    }
