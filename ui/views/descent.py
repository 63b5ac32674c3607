"""The first screen: the fit, the surface, the contours and the cost, moving together."""

from ui.compute.experiment import Experiment
from ui.panels import cost, pins, sliders
from ui.panels.landscape import Landscape
from ui.panels.parameters import reference_keys
from ui.panels.weights import fit_or_weights
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, toggle
from ui.scene.wire import Json
from ui.views import many_starts, network

TITLE = "Descent"


def playing(experiment: Experiment) -> Scene:
    """What every view of a single run has."""
    mixing = sliders.mixing(experiment) if experiment.model.penalty == "always" else []
    return {
        "runs": [{"trace": cost.run(experiment)}],
        "banner": cost.verdict(experiment),
        "sliders": [*sliders.of_the_solver(experiment), *sliders.of_the_cost(experiment), *mixing],
    }


def _from_many_starts(experiment: Experiment, gesture: Gesture) -> Scene:
    scene, landscape = many_starts.of_a_curve(experiment), many_starts.landscape_of(experiment)
    contours = landscape.contour_panel(
        caption=many_starts.about_the_colours(scene["runs"], "fit equally well"),
        legend=reference_keys(experiment.fit.reference),
    )
    panels = [
        fit_or_weights(experiment, gesture, tools=[]),
        landscape.surface_panel() | {"hasManyStarts": True},
        _with_many_starts(experiment, contours) | {"hasManyStarts": True},
        cost.cost_panel(experiment, False),
    ]
    return scene | {"panels": panels}


def _with_many_starts(experiment: Experiment, contours: Json) -> Json:
    """A curve's contours have a switch for them, where a line's have one for equal axes."""
    if not experiment.model.is_curve:
        return contours
    switch = toggle("many_starts", experiment.settings.many_starts)
    return contours | {"toggles": [*contours["toggles"], switch], "showsTools": True}


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    if experiment.fit.network and experiment.settings.many_starts:
        return network.from_many_starts(experiment, gesture)
    if experiment.model.is_network:
        traces = [
            experiment.descent.trace,
            *(pins.traces(experiment) if experiment.fit.network else ()),
        ]
        return playing(experiment) | {"panels": network.panels(experiment, gesture, traces)}
    if many_starts.is_on_for_a_curve(experiment):
        return _from_many_starts(experiment, gesture)
    landscape = Landscape.of(experiment, gesture, experiment.descent.trace)
    panels = [
        fit_or_weights(experiment, gesture),
        landscape.surface_panel(),
        _with_many_starts(experiment, landscape.contour_panel()),
        cost.cost_panel(experiment),
    ]
    return playing(experiment) | {"panels": panels}
