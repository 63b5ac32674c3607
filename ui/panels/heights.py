"""The cost over a plane, from above and in 3D."""

import numpy as np

from core.numerics.arrays import Matrix, Vector
from ui.panels.axes import axis, flat, solid
from ui.panels.wire import Json


def contours(
    across: Vector, up: Vector, costs: Matrix, names: tuple[str, str], equal_axes: bool
) -> Json:
    # The root spaces the rings of a bowl evenly, where plain levels would crowd at its rim.
    depth = np.sqrt(costs - costs.min())
    trace = {
        "type": "contour",
        "x": across,
        "y": up,
        "z": (depth / (depth.max() or 1)).astype(np.float32),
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


def _vantage(across: Vector, up: Vector, heights: Matrix) -> tuple[float, float, float]:
    """From over a low stretch of the rim, so that the bowl is seen from inside, and side-on to a
    path from zero."""
    angles = np.radians([-35, -60, -120, -145, 145, 120, 60, 35])
    sides = np.column_stack([np.cos(angles), np.sin(angles)])
    columns, rows = ((1 + 0.95 * sides.T) / 2 * (len(across) - 1)).round().astype(int)
    zero = np.array([-axis.mean() / np.ptp(axis) for axis in (across, up)])
    end_on = sides @ zero / (np.linalg.norm(zero) or 1)
    rims = heights[rows, columns]
    best = np.argmin(rims + 0.2 * np.abs(end_on + 0.3))
    tilt = np.radians(25 + 30 * min(rims[best], 0.6))  # higher, to see over a high rim
    x, y = 2.55 * np.cos(tilt) * sides[best]
    return float(x), float(y), float(2.55 * np.sin(tilt))


def surface(across: Vector, up: Vector, costs: Matrix, names: tuple[str, str], top: float) -> Json:
    """Cut off at `top`, above which the corners would dwarf the valley."""
    low = float(costs.min())
    height = top - low
    rings = {"show": True, "color": "@solidContour", "width": 1, "highlight": False}
    trace = {
        "type": "surface",
        "x": across,
        "y": up,
        "z": np.minimum(costs, top + 2 * height),
        "cmin": low,
        "cmax": top,
        "colorscale": [[0, "@floor"], [1, "@rim"]],
        "contours": {"z": rings | {"start": low + height / 50, "end": top, "size": height / 7}},
        "lighting": {"ambient": 0.85, "diffuse": 0.3, "specular": 0.05, "roughness": 0.9},
        "showscale": False,
        "hoverinfo": "skip",
    }
    axes = [
        axis(names[0], across[[0, -1]]),
        axis(names[1], up[[0, -1]]),
        axis("cost", (low - height / 40, top)),
    ]
    return solid(axes, [trace], eye=_vantage(across, up, np.minimum((costs - low) / height, 1)))
