"""One row's way forward through a small network, and its gradient's way back."""

import numpy as np

from core.networks.problem import NetworkProblem
from core.numerics.arrays import Matrix, Vector
from core.wording import figure, quote, shortened
from ui.compute.experiment import Experiment
from ui.panels import cost
from ui.panels.diagram import diagram_panel
from ui.panels.parameters import units
from ui.scene.pieces import action, panel
from ui.scene.wire import Json, part

MOST_WEIGHTS = 500
_SLOPES = {
    "tanh": "1 − value²",
    "relu": "1 if the value is above 0, and otherwise 0",
    "sigmoid": "value × (1 − value)",
    "linear": "1",
}


@np.errstate(all="ignore")
def numbers_at(problem: NetworkProblem, theta: Vector, row: int) -> dict[str, list[Vector]]:
    """Layer by layer. The values begin with the inputs, and end with the predictions."""
    network, loss, (x, y) = problem.predictor, problem.loss, problem.batch(np.array([row]))
    inputs, slopes = network.passes(theta, x, lambda scores: loss.slope(scores, y))
    sums: list[Matrix] = [
        layer @ values for layer, values in zip(network.layers(theta), inputs, strict=True)
    ]
    values = [*(own[1:] for own in inputs), loss.predict(sums[-1])]
    bends = [network.function.slope(own) * 1.0 for own in values[1:-1]]
    found: dict[str, list[Matrix]] = {
        "sums": sums,
        "values": values,
        "slopes": slopes,
        "bends": bends,
    }
    return {name: [column[:, 0] for column in layers] for name, layers in found.items()}


def _frames(experiment: Experiment, problem: NetworkProblem, row: int) -> Json:
    def build() -> Json:
        thetas = experiment.descent.trace.thetas[cost.frames(experiment.descent)]
        frames = [numbers_at(problem, theta, row) for theta in thetas]
        return part(
            {
                name: np.array([np.concatenate(frame[name]) for frame in frames])
                for name in frames[0]
            }
        )

    return experiment.cached(("walk", row), "run", build)


def walk_panels(experiment: Experiment) -> list[Json]:
    fit, problem = experiment.fit, experiment.fit.network
    assert problem
    network, dataset, row = problem.predictor, fit.dataset, experiment.settings.row % problem.rows
    target = float(problem.batch(np.array([row]))[1][0])
    truth = quote(shortened(dataset.classes[int(target)])) if dataset.classes else figure(target, 4)
    which = f"Line {dataset.lines[row]}" if dataset.lines[row] else "An added row"
    targets = (np.arange(network.outputs) == target) * 1.0 if network.outputs > 1 else [target]
    shared: Json = {
        "walk": _frames(experiment, problem, row),
        "shapes": network.shapes,
        "names": [list(map(shortened, own)) for own in network.unit_names(fit.design)],
        "targets": targets,
    }
    link = {"number": "the sum itself", "two classes": "sigmoid(sum)"}.get(
        fit.model.task, "the softmax of the sums"
    )
    forward = f"A unit's value is {network.function.title}(sum), and the output's is {link}."
    if network.activation == "linear":
        forward = f"A unit's value is its sum, and the output's is {link}."
    back = (
        "δ is the slope of this row's loss in a unit's sum. The activation's slope is "
        f"{_SLOPES[network.activation]}. A weight's slope is δ × its input; the gradient is the "
        "mean of those over the rows."
    )
    caption = (
        f"{which}, whose target is {truth}. In each unit: its value, and below it δ. {units(fit)}"
    )
    another = action("Another row", {"row": (row + 1) % problem.rows})
    return [
        diagram_panel(experiment, walk=shared["walk"], caption=caption, toggles=[another]),
        panel("forward", "Forward: from the row to a prediction", caption=forward, **shared),
        panel("backward", "Back: from the miss to each weight's slope", caption=back, **shared),
    ]
