"""Layouts. Figures are plain dicts, since validating graph objects takes longer than a frame."""

from collections.abc import Sequence

import numpy as np

from core.numerics.arrays import Vector
from ui.panels.wire import Json

Span = tuple[float, float]
_ENTITIES = {ord(character): f"&#{ord(character)};" for character in "&<>@$%"} | {10: " ", 13: " "}


def label(text: str, longest: int = 44) -> str:
    """Plotly reads tags in text; entities keep a user's name as it is."""
    return (text if len(text) <= longest else text[: longest - 1] + "…").translate(_ENTITIES)


def span_of(values: Vector, padding: float = 0.07) -> Span:
    low, high = float(values.min()), float(values.max())
    margin = padding * (high - low) or 0.1 * abs(high) or 1.0
    return low - margin, high + margin


def axis(title: str, span: Sequence[float] | Vector, log: bool = False, **more: object) -> Json:
    if not log and abs(span[0]) > 1e4 * (span[1] - span[0]):  # such as timestamps
        more = {"tickformat": ",.12~g", "nticks": 4, "automargin": True} | more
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
        **(
            {"dtick": int(np.log10(span[1] / span[0]) // 7) + 1}
            if log and span[1] > 30 * span[0]
            else {}
        ),
        **more,
    }


def flat(across: Json, up: Json, traces: Sequence[Json] = ()) -> Json:
    return {"data": list(traces), "layout": {"xaxis": across, "yaxis": up}}


def solid(axes: Sequence[Json], traces: Sequence[Json], eye: Sequence[float]) -> Json:
    quiet = {"showspikes": False, "showbackground": False, "nticks": 5, "gridcolor": "@solidRule"}
    scene: Json = {
        f"{name}axis": {key: given[key] for key in ("range", "exponentformat", "minexponent")}
        | {key: given[key] for key in ("tickvals", "ticktext") if key in given}
        | {"title": {"text": ""}, "zeroline": False, "tickangle": 0, **quiet}
        for name, given in zip("xyz", axes, strict=True)
    }
    scene |= {
        "aspectmode": "manual",
        "aspectratio": {"x": 1.75, "y": 1.75, "z": 0.85},
        "camera": {
            "eye": dict(zip("xyz", eye, strict=True)),
            "center": {"x": 0, "y": 0, "z": -0.4},
        },
        "dragmode": "turntable",
        "hovermode": False,
    }
    # Plotly slants 3D titles and lets them run off the edge, so the stage writes them itself.
    titles = [given["title"]["text"] for given in axes]
    return {"data": list(traces), "layout": {"scene": scene}, "titles": titles}


def line(x: Vector, y: Vector, color: str, width: float = 2.5, dash: str = "solid") -> Json:
    style = {"color": color, "width": width, "dash": dash}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": style}


def area(x: Vector, y: Vector, color: str) -> Json:
    return line(x, y, color, width=0) | {"fill": "toself", "fillcolor": color}
