"""A network as columns of units, with the buttons that add and remove them."""

import numpy as np

from core.networks.units import Units
from core.numerics.arrays import Indices
from core.objective.network import MAX_LAYERS, MAX_UNITS, Network
from core.wording import count, quote, shortened
from ui.compute.experiment import Experiment
from ui.panels import cost, parameters
from ui.panels.axes import axis, plot_2d, span_of
from ui.panels.fit import drawn_rows
from ui.scene.pieces import action, key, named_action, panel
from ui.scene.wire import Json, part

_MOST_UNITS, _MOST_NAMED = 8, 6  # that are drawn in a column; a name takes room
_BLANK = part(plot_2d(axis("", (0, 1), visible=False), axis("", (0, 1), visible=False)))


def _as_a_network(experiment: Experiment) -> Network:
    """With no hidden layer the fit is a linear one, whose θ is laid out in the same way."""
    fit = experiment.fit
    if fit.network:
        return fit.network.predictor
    terms = tuple(fit.problem.basis.kept.tolist())
    return Network(fit.problem.loss.outputs, terms=terms, hidden=(), activation="linear")


def _by_weight(experiment: Experiment, network: Network) -> Indices:
    """The inputs, from the one that the first layer ends up weighing most."""
    first = network.layers(experiment.reference.theta)[0]
    return np.argsort(-np.abs(first[:, 1:]).sum(axis=0), kind="stable")


def _maps(experiment: Experiment, network: Network, order: Indices) -> tuple[Json, str]:
    """The one or two features over which each unit is drawn, and a sentence on that."""
    rows = experiment.split.whole.take(drawn_rows(experiment))
    terms = [experiment.fit.design.terms[network.terms[place]] for place in order]
    used = dict.fromkeys(feature for term in terms for feature in term)
    features = sorted(sorted(used, key=rows.is_indicator.__getitem__)[:2])
    spans = [span_of(rows.features[:, feature]) for feature in features]
    names = " and ".join(quote(shortened(rows.feature_names[feature])) for feature in features)
    others = ", the rest at their means" if len(used) > 2 else ""
    sentence = f"Each square is a unit's value over {names}{others}."
    return {"features": features, "spans": spans, "means": rows.features.mean(axis=0)}, sentence


def _dead_by_frame(experiment: Experiment) -> Json | None:
    network = experiment.fit.network
    if not network or network.predictor.activation != "relu":
        return None

    def build() -> Json:
        thetas = experiment.descent.trace.thetas[cost.frames(experiment.descent)]
        dead = [np.concatenate(Units(network, theta).dead) for theta in thetas]
        return part(np.array(dead, dtype=np.float32))

    return experiment.cached("dead units", "run", build)


def _layer_buttons(hidden: tuple[int, ...]) -> list[Json]:
    return [
        action("− Layer", named_action("remove_layer"), disabled=not hidden),
        action("+ Layer", named_action("add_layer"), disabled=len(hidden) == MAX_LAYERS),
    ]


def _unit_buttons(hidden: tuple[int, ...]) -> list[list[Json]]:
    def resize(label: str, layer: int, sign: int, **details: bool) -> Json:
        return action(
            f"{label} layer {layer + 1}", named_action("resize_layer", layer, sign), **details
        )

    return [
        [
            resize("Fewer units in", layer, -1),
            resize("More units in", layer, 1, disabled=units == MAX_UNITS),
        ]
        for layer, units in enumerate(hidden)
    ]


def diagram_panel(experiment: Experiment, whose: str = "", **details: object) -> Json:
    """If several runs play, `whose` names the one that it shows, which is the first."""
    network = _as_a_network(experiment)
    order, names = _by_weight(experiment, network), network.unit_names(experiment.fit.design)
    inputs = sorted(order[:_MOST_NAMED].tolist())
    maps, caption = _maps(experiment, network, order)
    if len(order) > _MOST_NAMED:
        caption += " The inputs shown weigh most."
    drawn = [
        *(min(units, _MOST_UNITS) for units in network.hidden),
        min(network.outputs, _MOST_NAMED),
    ]
    columns = [inputs, *(list(range(width)) for width in drawn)]
    if network.outputs == 1:
        names[-1] = [experiment.fit.dataset.target_label]
    legend = [key("line", "positive", "w > 0"), key("line", "negative", "w < 0")]
    shared = {
        "shapes": network.shapes,
        "activation": network.activation,
        "columns": columns,
        "unitNames": [
            [own[place] for place in column] for own, column in zip(names, columns, strict=True)
        ],
        "undrawn": [len(own) - len(column) for own, column in zip(names, columns, strict=True)],
        "units": parameters.units(experiment.fit),
        "maps": maps,
        "dead": None if experiment.settings.many_starts else _dead_by_frame(experiment),
        "hasZeros": experiment.fit.problem.penalty.has_l1,
        "unitButtons": _unit_buttons(network.hidden),
        "toggles": _layer_buttons(network.hidden),
        "showsTools": True,
        "legend": legend,
        "caption": f"{caption} {count(network.size, 'weight')}{whose and f', of {whose}'}.",
        "tall": True,
    }
    return panel("diagram", "Network", _BLANK, **(shared | details))
