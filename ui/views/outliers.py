"""How hard a wild row pulls: the fit beside least squares, and the two losses."""

import numpy as np

from core.losses.squared import Squared
from ui.compute.experiment import Experiment
from ui.panels.axes import area, axis, line, plot_2d
from ui.panels.cost import cost_panel
from ui.panels.fit import fit_panel
from ui.panels.landscape import Landscape
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, key, panel
from ui.scene.wire import Json, part
from ui.views.descent import playing

TITLE = "Wild points"


def _losses_panel(experiment: Experiment) -> Json:
    loss, prepared = experiment.fit.problem.loss, experiment.prepared
    delta = experiment.loss_settings.get("delta", 0.0)
    reach = max(1.5 * float(prepared.unedited.target.std()), 1.3 * delta) or 1.0
    misses, zeros = np.linspace(-reach, reach, 241), np.zeros(241)
    squared, top = Squared().value(misses, zeros), 0.3 * reach**2
    traces = [
        area(np.array([-delta, delta, delta, -delta]), np.array([0, 0, top, top]), "@grid"),
        line(misses, squared, "@held", dash="dot"),
        line(misses, loss.value(misses, zeros), "@current", width=3),
    ]
    return panel(
        "still",
        "What a miss costs",
        part(plot_2d(axis("miss", (-reach, reach)), axis("loss", (-0.03 * top, top)), traces)),
        legend=[key("line", "current", type(loss).__name__), key("dash", "held", "squared")],
        movedBy=["delta"],
        caption="The two agree for misses within ± δ (shaded). A larger miss pulls no harder.",
    )


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    fit = fit_panel(experiment, gesture, tall=True)
    if fit["kind"] == "curve" and "edit" in fit["tools"]:
        fit |= {"movesPoints": True, "hint": "Drag a point far away."}
    if experiment.fit.problem.size <= 2:
        path = Landscape.of(experiment, gesture, experiment.descent.trace).contour_panel()
    else:
        path = cost_panel(experiment)
    return playing(experiment) | {"panels": [fit, _losses_panel(experiment), path]}
