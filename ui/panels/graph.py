"""A formula in one variable: its curve with the ball on it, and its slope."""

from typing import Any

import numpy as np

from core.numerics.arrays import Matrix, Vector
from core.surfaces.graph import Graph
from core.surfaces.surface import Surface
from ui.compute.experiment import Experiment
from ui.panels.axes import Span, axis, line, plot_2d, span_of
from ui.scene.pieces import key, panel
from ui.scene.wire import Json, part

_ROOM = 2  # beyond a range that matters, in its own lengths


def _span(graph: Graph, values: Vector) -> Span:
    """Neither a spike nor a steep end may flatten the dips and humps."""
    known = values[np.abs(values) < 1e200]
    if not len(known):
        return -1.0, 1.0
    least, low, high, most = np.quantile(known, [0, 0.05, 0.95, 1], method="nearest")
    rises = np.sign(np.diff(known))
    turns = known[1:-1][rises[1:] * rises[:-1] < 0].clip(*_widened(low, high))
    start = values[np.abs(graph.places - graph.surface.usual_start)[:, graph.axis].argmin()]
    if len(turns) > 1 and low <= start <= high:
        low, high = min(turns.min(), start), max(turns.max(), start)
    return span_of(np.array([least, most]).clip(*_widened(low, high)))


def _widened(low: float, high: float) -> Span:
    room = _ROOM * (high - low) or np.inf
    return low - room, high + room


def _figure(graph: Graph, values: Vector, title: str, **looks: Any) -> Json:
    """The line is broken where it leaps across the chart, as it does at a pole."""
    across, (low, high) = graph.places[:, graph.axis], _span(graph, values)
    shown = values.clip(low - (high - low), high + (high - low))
    shown[1:][np.abs(np.diff(shown)) > high - low] = np.nan
    x = axis(graph.surface.variables[0], across[[0, -1]])
    return part(plot_2d(x, axis(title, (low, high), **looks), [line(across, shown, "@data")]))


def graph_panels(
    experiment: Experiment, surface: Surface, paths: list[Matrix], details: Json
) -> list[Json]:
    """`paths` holds the iterates of each run, as the browser has them."""
    graph, (name,) = Graph(surface), surface.variables

    def draw() -> tuple[Json, Json]:
        level = {"zeroline": True, "zerolinecolor": "@muted"}
        slope = _figure(graph, graph.slopes(graph.places), "slope of f", **level)
        return _figure(graph, graph.heights, f"f({name})"), slope

    curve, slope = experiment.cached("graphs", "table", draw)
    slopes = part([graph.slopes(path) for path in paths])
    shared = {"axis": graph.axis, "name": name, "slopes": slopes}
    stars = np.column_stack([surface.bottoms[:, graph.axis], surface.cost(surface.bottoms)])
    if len(paths) == 1 and not experiment.settings.entrants:
        keys = [key("line", "ink", "tangent"), key("line", "path", "steps")]
        details = details | {"legend": [*details["legend"], *keys]}
    about_the_slope = {
        "caption": "The steeper the curve, the further this is from 0. Where it is 0, f is level.",
        "hasManyStarts": details["hasManyStarts"],
    }
    return [
        panel("graph", "Curve", curve, stars=stars.tolist(), **shared, **details),
        panel("graph", "Slope", slope, stars=[], isSlope=True, **shared, **about_the_slope),
    ]
