"""The cost over a plane, from above and in 3D."""

import numpy as np

from core.numerics.arrays import Matrix, Vector
from ui.panels.axes import axis, flat, solid
from ui.scene.wire import Json


def contours(
    across: Vector, up: Vector, costs: Matrix, names: tuple[str, str], equal_axes: bool
) -> Json:
    # The root spaces the rings of a bowl evenly, where plain levels would crowd at its rim.
    depth = np.sqrt(costs - np.nanmin(costs))
    trace = {
        "type": "contour",
        "x": across,
        "y": up,
        "z": (depth / (np.nanmax(depth) or 1)).astype(np.float32),
        "autocontour": False,
        "contours": {"start": 0.045, "end": 0.99, "size": 0.085},
        "colorscale": [[0, "@low"], [1, "@high"]],
        "line": {"color": "@contour", "width": 0.8, "smoothing": 0.6},
        "showscale": False,
    }
    lock = {"scaleanchor": "x", "constrain": "domain"} if equal_axes else {}
    return flat(
        axis(names[0], across[[0, -1]], showgrid=False, constrain="domain"),
        axis(names[1], up[[0, -1]], False, showgrid=False, **lock),
        [trace],
    )


def surface(
    across: Vector, up: Vector, costs: Matrix, names: tuple[str, str], title: str = "cost"
) -> Json:
    """The whole sheet, seen the same way up as the contours and shaded by the same depth."""
    low, height = float(np.nanmin(costs)), float(np.nanmax(costs) - np.nanmin(costs)) or 1.0
    depth = np.sqrt((costs - low) / height)
    rings = {"show": True, "color": "@solidContour", "width": 1, "highlight": False}
    lines = {
        name: rings | {"start": side[0], "end": side[-1], "size": np.ptp(side) / 14}
        for name, side in (("x", across), ("y", up))
    }
    trace = {
        "type": "surface",
        "x": across,
        "y": up,
        "z": costs,
        "surfacecolor": depth.astype(np.float32),
        "colorscale": [[0, "@floor"], [0.4, "@slope"], [1, "@rim"]],
        "contours": lines,
        "lighting": {"ambient": 0.78, "diffuse": 0.38, "specular": 0.08, "roughness": 0.7},
        "showscale": False,
        "hoverinfo": "skip",
    }
    axes = [
        axis(names[0], across[[0, -1]]),
        axis(names[1], up[[0, -1]]),
        axis(title, (low - height / 200, low + 1.005 * height)),
    ]
    # Turned so that the higher of the two near corners stands aside.
    turn = np.radians(-90 + (10 if depth[0, 0] > depth[0, -1] else -10))
    return solid(axes, [trace], eye=(np.cos(turn), np.sin(turn), 1.35), has_grid=False)
