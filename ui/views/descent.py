"""The first screen: the fit, the surface, the contours and the cost, moving together."""

from ui.compute.experiment import Experiment
from ui.panels import cost, sliders
from ui.panels.landscape import Landscape
from ui.panels.weights import fit_or_weights
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene

TITLE = "Descent"


def playing(experiment: Experiment) -> Scene:
    """What every view of a single run has."""
    mixing = sliders.mixing(experiment) if experiment.model.penalty == "always" else []
    return {
        "runs": [{"trace": cost.run(experiment)}],
        "banner": cost.verdict(experiment),
        "sliders": [*sliders.of_the_solver(experiment), *sliders.of_the_cost(experiment), *mixing],
    }


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    landscape = Landscape.of(experiment, gesture, experiment.descent.trace)
    panels = [
        fit_or_weights(experiment, gesture),
        landscape.surface_panel(),
        landscape.contour_panel(),
        cost.cost_panel(experiment),
    ]
    return playing(experiment) | {"panels": panels}
