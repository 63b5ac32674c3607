"""With many features: each weight as a named bar, on its way to the optimum."""

from typing import Any

import numpy as np

from core.numerics.arrays import Vector
from core.wording import figure
from ui.compute.experiment import Experiment
from ui.panels.axes import axis, label, plot_2d, span_of
from ui.panels.fit import fit_panel
from ui.panels.parameters import at_default_penalty, by_influence, in_terms_of, reference_keys
from ui.scene.gesture import Gesture
from ui.scene.pieces import key, panel, toggle
from ui.scene.wire import Json, part

_MOST_ROWS = 9
_LONGEST_NAME = 30
_ROOM_FOR_VALUES = 0.2  # of the axis


def _unpenalized(experiment: Experiment) -> Vector | None:
    """The fit without the penalty, to compare with. It is None unless there is exactly one."""
    fit, free = experiment.fit, experiment.but(strength=0.0)
    has_penalty = fit.problem.penalty.strength or experiment.model.penalty == "always"
    has_enough_rows = fit.problem.size < len(fit.dataset) * fit.problem.loss.outputs
    if not (has_penalty and has_enough_rows) or free.defers("fit", "fit"):
        return None
    optimum = free.fit.reference
    return in_terms_of(fit, free.fit, optimum.theta) if optimum.status == "converged" else None


def weights_panel(experiment: Experiment) -> Json:
    fit, free = experiment.fit, _unpenalized(experiment)
    penalty = fit.problem.penalty
    weights = [j for j in by_influence(experiment) if penalty.weights[j]]
    if len(weights) <= _MOST_ROWS:
        named, others = sorted(weights), []
    else:
        named, others = weights[: _MOST_ROWS - 1], weights[_MOST_ROWS - 1 :]
    names = [label(fit.parameter_names[j], _LONGEST_NAME) for j in named]
    caption, usual = "", at_default_penalty(experiment)
    if others:
        names.append(f"{len(others):,} others")
        caption = f"The {len(named)} largest of {len(weights):,} weights"
        if (ranked_at := usual.fit.problem.penalty.strength) != penalty.strength:
            caption += f", as ranked at λ = {figure(ranked_at)}"  # so they keep their places
        caption += "; each tick is another."

    start = fit.problem.centred(fit.starts(experiment.settings)[0])
    ends = experiment.reference.theta, in_terms_of(fit, usual.fit, usual.reference.theta)
    reach = np.array([start, *ends])
    values = np.append(reach[:, weights], 0)
    if free is not None:  # a wild one must not flatten the rest
        bound = 6 * np.abs(values).max()
        values = np.append(values, free[weights].clip(-bound, bound))
    low, high = span_of(values, 0.04)
    title = "standardized weight" if fit.is_standardized else "weight, in the table's units"
    rows: Json = {"tickvals": list(range(len(names))), "ticktext": names, "automargin": True}
    span = low, high + _ROOM_FOR_VALUES * (high - low)
    across = axis(title, span, zeroline=True, zerolinecolor="@rule")
    up = axis("", (len(names) - 0.5, -0.5), showgrid=False, showline=False, **rows)
    legend = reference_keys(fit.reference)
    if free is not None:
        legend.append(key("box", "held", "without penalty"))
    bars = {"named": named, "others": np.array(others), "free": free, "hasZeros": penalty.has_l1}
    chart = part(plot_2d(across, up))
    return panel("weights", "Weights", chart, legend=legend, caption=caption, **bars)


def _with_unpenalized(experiment: Experiment, fit: Json) -> Json:
    """A curve shows what the penalty spares it."""
    is_penalized = experiment.model.penalty == "always" and fit["kind"] == "curve"
    if not is_penalized or (free := _unpenalized(experiment)) is None:
        return fit
    return fit | {"rival": free, "legend": [*fit["legend"], key("dash", "held", "without penalty")]}


def fit_or_weights(experiment: Experiment, gesture: Gesture, **details: Any) -> Json:
    """Three features cannot be drawn with their fit."""
    if experiment.fit.curve or experiment.fit.network:
        return fit_panel(experiment, gesture, **details)
    if not experiment.fit.is_linear:  # the browser cannot evaluate it
        return weights_panel(experiment)
    if experiment.fit.dataset.width < 3 or not experiment.fit.problem.penalty.weights.any():
        return _with_unpenalized(experiment, fit_panel(experiment, gesture, **details))
    is_on = experiment.settings.predictions
    shown = fit_panel(experiment, gesture) if is_on else weights_panel(experiment)
    return shown | {"toggles": [toggle("predictions", is_on)]} | details
