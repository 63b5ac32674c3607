"""Axes and traces. They are plain dicts, since Plotly's validation takes longer than a frame."""

from collections.abc import Sequence

import numpy as np

from core.numerics.arrays import Vector
from core.wording import shortened
from ui.scene.wire import Json

Span = tuple[float, float]
_ENTITIES = {ord(character): f"&#{ord(character)};" for character in "&<>@$%"} | {10: " ", 13: " "}


def label(text: str, longest: int = 44) -> str:
    """Plotly reads tags in text; entities keep a user's name as it is."""
    return shortened(text, longest).translate(_ENTITIES)


def span_of(values: Vector, padding: float = 0.07) -> Span:
    low, high = float(values.min()), float(values.max())
    margin = padding * (high - low) or 0.1 * abs(high) or 1.0
    return low - margin, high + margin


def axis(title: str, span: Sequence[float] | Vector, log: bool = False, **more: object) -> Json:
    if not log and abs(span[0]) > 1e4 * (span[1] - span[0]):  # such as timestamps
        more = {"tickformat": ",.12~g", "nticks": 4, "automargin": True} | more
    if log and span[1] > 30 * span[0]:  # ticks at whole decades, and no more than seven
        more = {"dtick": int(np.log10(span[1] / span[0]) // 7) + 1} | more
    return {
        "title": {"text": label(title), "standoff": 6},
        "range": [float(np.log10(end) if log else end) for end in span],
        "type": "log" if log else "linear",
        "fixedrange": True,
        "zeroline": False,
        "gridcolor": "@grid",
        "linecolor": "@rule",
        "showline": True,
        "exponentformat": "power",
        "minexponent": 4,
        **more,
    }


def plot_2d(across: Json, up: Json, traces: Sequence[Json] = ()) -> Json:
    return {"data": list(traces), "layout": {"xaxis": across, "yaxis": up}}


def plot_3d(
    axes: Sequence[Json], traces: Sequence[Json], eye: Sequence[float], has_grid: bool = True
) -> Json:
    """The stage fits the camera to its panel, and writes the titles and ticks itself, since
    Plotly slants the first and lets the second run together."""
    quiet = {"showspikes": False, "showbackground": False, "showticklabels": False}
    looks = quiet | {"visible": has_grid, "nticks": 5, "gridcolor": "@solidRule", "zeroline": False}
    scene: Json = {
        f"{name}axis": {"range": given["range"], "title": {"text": ""}, **looks}
        for name, given in zip("xyz", axes, strict=True)
    }
    camera = {"eye": dict(zip("xyz", map(float, eye), strict=True))}
    scene |= {"aspectmode": "manual", "camera": camera, "dragmode": "turntable", "hovermode": False}
    labels = [
        {"title": one["title"]["text"], "at": one.get("tickvals"), "texts": one.get("ticktext")}
        for one in axes
    ]
    return {"data": list(traces), "layout": {"scene": scene}, "labels": labels}


def line(x: Vector, y: Vector, color: str, width: float = 2.5, dash: str = "solid") -> Json:
    style = {"color": color, "width": width, "dash": dash}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": style}


def dots(x: Vector, y: Vector, color: str, size: float, **marker: object) -> Json:
    style = {"color": color, "size": size, **marker}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": style}


def area(x: Vector, y: Vector, color: str) -> Json:
    return line(x, y, color, width=0) | {"fill": "toself", "fillcolor": color}


def band(x: Vector, one_edge: Vector, other_edge: Vector, color: str) -> Json:
    return area(np.append(x, x[::-1]), np.append(one_edge, other_edge[::-1]), color)
