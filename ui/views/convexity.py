"""Why log-loss: the same model under it and under squared error."""

import numpy as np

from core.landscape.grids import MOST_EXACT_ROWS, Plane, loss_grid, squared_error_grid
from core.numerics.arrays import Vector
from ui.compute.experiment import Experiment
from ui.panels.axes import axis, line, plot_2d, span_of
from ui.panels.cost import instead_of_an_optimum
from ui.panels.heights import surface
from ui.panels.landscape import Landscape
from ui.panels.parameters import units
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, banner, key, panel, placeholder
from ui.scene.wire import Json, part

TITLE = "Why log-loss"
_STORY = "Nothing moves here: this is one model under two costs, to show which descent can rely on."
_ZOOM_OUT = 4
_GRIDS = {"Log-loss": loss_grid, "Squared error": squared_error_grid}
_REASON = "it is one bowl, so wherever the gradient is zero is the lowest point"


def worst_chord(costs: Vector) -> tuple[int, int, float]:
    """The two points whose chord lies furthest below the curve at its middle, and by how much."""
    left, right = np.triu_indices(len(costs), 2)
    left, right = left[(left + right) % 2 == 0], right[(left + right) % 2 == 0]
    excess = costs[(left + right) // 2] - (costs[left] + costs[right]) / 2
    worst = excess.argmax()
    return int(left[worst]), int(right[worst]), float(excess[worst])


def _scene(reason: str, panels: list[Json]) -> Scene:
    return {
        "story": _STORY,
        "banner": banner("note", "Log-loss is convex", reason),
        "panels": panels,
    }


def _compose(experiment: Experiment) -> Scene:
    problem, theta = experiment.fit.problem, experiment.reference.theta
    landscape = Landscape.of(experiment, Gesture(), holds_start=False)
    window = landscape.window
    across, up = window.resized(_ZOOM_OUT * (window.high - window.low) / 2).grid(51)

    direction = theta if theta.any() else np.ones_like(theta)
    ray, stretches = Plane(0 * theta, np.array([direction, 0 * theta])), np.linspace(-4, 5, 121)
    cuts = {name: grid(problem, ray, stretches, np.zeros(1))[0] for name, grid in _GRIDS.items()}
    left, right, excess = worst_chord(cuts["Squared error"])

    notes = f"{units(experiment.fit)} "
    if landscape.is_slice:
        through = "the optimum" if experiment.fit.reference.exists else "the run's end"
        notes += f"A slice through {through}. "
    if problem.rows > MOST_EXACT_ROWS:
        notes += "The surface is approximate. "
    multiples = axis("θ, as a multiple of the fitted θ", (-4, 5))
    surfaces, sections, legend = [], [], [key("dash", "ink", "straight line (chord)")]
    for name, grid in _GRIDS.items():
        costs, cut = grid(problem, landscape.plane, across, up), cuts[name]
        drawn = part(surface((across, up, costs), landscape.names))
        surfaces.append(panel("still", name, drawn, caption=notes, hint="Drag to turn it."))
        chord = line(stretches[[left, right]], cut[[left, right]], "@ink", 1.5, "dash")
        traces = [line(stretches, cut, "@accent"), chord | {"mode": "lines+markers"}]
        drawn = part(plot_2d(multiples, axis(name.lower(), span_of(cut)), traces))
        sections.append(panel("still", f"{name} along one line", drawn, legend=legend))

    reason = _REASON
    if excess > 0:
        reason += (
            ". Squared error on probabilities is not: it bulges above the dashed line, and has "
            "flat stretches where gradient descent stalls"
        )
    return _scene(reason, [*surfaces, *sections])


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    name = "convexity", experiment.settings.pair
    if experiment.defers(name, experiment.reference_phase):
        return _scene(_REASON, [placeholder(title, tall=True) for title in _GRIDS])
    plain = experiment.but(equal_axes=False)
    scene = experiment.cached(name, experiment.reference_phase, lambda: _compose(plain))
    return scene | instead_of_an_optimum(experiment)
