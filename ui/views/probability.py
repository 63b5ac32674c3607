"""From a score to a probability to a decision."""

import numpy as np

from core.fitting.metrics import Roc
from core.losses.log_loss import sigmoid
from ui.compute.experiment import Experiment
from ui.panels import cost, sliders
from ui.panels.axes import axis, line, plot_2d
from ui.panels.fit import class_keys, fit_panel, probability_axis, score_span
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, banner, key, panel
from ui.scene.wire import Json, part

TITLE = "Probability"
_CONFUSION = "Accuracy, precision and recall are all worked out from these four counts."
_ROC = "Each point of the curve is one threshold. The nearer the top left corner, the better."
_STORY = (
    "The model turns each row's score into a probability; drag the threshold to move the point "
    "at which it says yes."
)
_MOST_CORNERS = 600


def _decision_panels(experiment: Experiment) -> list[Json]:
    """They judge the held-out rows if both classes are among them, and else the training rows."""
    fit, held = experiment.fit, experiment.split.held_out
    design = held if held and np.ptp(held.dataset.target) else fit.design
    judged = design.dataset
    rows = f"{len(judged):,} {'training' if judged is fit.dataset else 'held-out'} rows"
    roc = Roc.of(fit.problem.scores_on(experiment.reference.theta, design.columns), judged.target)
    corners = np.linspace(0, len(roc.curve) - 1, min(len(roc.curve), _MOST_CORNERS))
    curve = roc.curve[corners.astype(int)]
    chance = np.array([0.0, 1.0])
    drawn = plot_2d(
        axis("false-positive rate", (-0.03, 1.03)),
        axis("true-positive rate", (-0.04, 1.04)),
        [line(chance, chance, "@rule", 1.5, "dot"), line(curve[:, 0], curve[:, 1], "@accent")],
    )
    counts: Json = {"truePositives": roc.true_positives, "falsePositives": roc.false_positives}
    return [
        panel("confusion", f"Confusion matrix, {rows}", caption=_CONFUSION, **counts),
        panel("roc", f"ROC curve, area {roc.area:.3f}", part(drawn), caption=_ROC, **counts),
    ]


def _sigmoid_panel(experiment: Experiment) -> Json:
    dataset, span = experiment.fit.dataset, score_span(experiment)
    scores = np.linspace(*span, 201)
    curve = line(scores, sigmoid(scores), "@accent")
    drawn = plot_2d(axis("log-odds z", span), probability_axis(dataset), [curve])
    legend = [
        *class_keys(dataset),
        key("line", "accent", "sigmoid"),
        key("dash", "ink", "step function"),
    ]
    caption = (
        "The step function is flat, so it has no gradient to follow. The sigmoid always slopes."
    )
    return panel(
        "sigmoid", "Sigmoid and step function", part(drawn), legend=legend, caption=caption
    )


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    dataset, probe = experiment.fit.dataset, experiment.settings.probe
    phase = experiment.reference_phase
    curve = experiment.cached(("sigmoid", probe), phase, lambda: _sigmoid_panel(experiment))
    decisions = experiment.cached("decisions", phase, lambda: _decision_panels(experiment))
    if dataset.width <= 2:
        hint = "Click anywhere to see the probability there."
        fit = fit_panel(experiment, gesture, exact=True, probes=True, tools=[], hint=hint)
        panels = [fit, curve]
    else:
        panels = [curve | {"tall": True, "hint": "Click a point to see its probability."}]
    return {
        "story": _STORY,
        "banner": banner("probe", "", ""),
        **cost.instead_of_an_optimum(experiment),
        "probe": np.array(probe or dataset.take(slice(1)).features[0]),
        "featureNames": dataset.feature_names[:3],
        "sliders": [*sliders.threshold(experiment), *sliders.strength(experiment)],
        "panels": [*panels, *decisions],
    }
