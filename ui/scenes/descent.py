"""The first screen: the fit, the surface, the contours and the cost, moving together."""

from ui.lab import Lab
from ui.scenes import runs, sliders
from ui.scenes.data_view import fit_panel
from ui.scenes.landscape import Landscape
from ui.scenes.scene import Gesture, Scene


def playing(lab: Lab) -> Scene:
    """What every view of a single run has."""
    mixing = sliders.mixing(lab) if lab.model.name == "elastic-net" else []
    return {
        "runs": [{"trace": runs.run(lab)}],
        "banner": runs.verdict(lab),
        "sliders": [*sliders.rate(lab), *sliders.strength(lab), *mixing],
    }


def compose(lab: Lab, gesture: Gesture) -> Scene:
    landscape = Landscape.of(lab, gesture, lab.descent.trace)
    panels = [
        fit_panel(lab, gesture),
        landscape.surface_panel(gesture),
        landscape.contour_panel(),
        runs.cost_panel(lab),
    ]
    return playing(lab) | {"panels": panels, "sweep": runs.sweep_name(lab)}
