"""The cost over a plane, from above and in 3D."""

from collections.abc import Sequence

import numpy as np

from core.landscape.window import Window
from core.numerics.arrays import Matrix, Vector
from ui.panels.axes import axis, plot_2d, plot_3d
from ui.scene.pieces import action, key
from ui.scene.wire import Json

Grid = tuple[Vector, Vector, Matrix]  # the places along each axis, and the cost at each pair
Names = tuple[str, str]  # of the two axes
Eye = tuple[float, float, float]  # the direction from which a surface is seen

_HEIGHT_OF_EYE = 1.35  # high, since the path is drawn over the surface and no wall hides it
_SLOPE_OF_SIGHT = _HEIGHT_OF_EYE / 0.75  # the stage draws the box that much lower than deep
_LOW_RIM = 0.2  # of the box's height; a ball behind one is still seen to be in its valley
_SLIGHT = 0.05  # of the window
_SCALE = [[0, "@low"], [0.45, "@middle"], [1, "@high"]]
SCALE_KEY = key("scale", "middle", "low to high")
_SHADED = {
    "contours": {"start": 0.045, "end": 0.99, "size": 0.085},
    "colorscale": _SCALE,
    "line": {"color": "@contour", "width": 0.8, "smoothing": 0.6},
    "showscale": False,
}
_UNSHADED = {
    "contours": {"start": 0.03, "end": 1, "size": 0.08, "coloring": "none"},
    "line": {"color": "@contour", "width": 0.9},
}


def contours(grid: Grid, names: Names, equal_axes: bool = False, shaded: bool = True) -> Json:
    """Unshaded contours are a backdrop for the penalty's shape, so they mark where zero is."""
    across, up, costs = grid
    # The root spaces the rings of a bowl evenly, where plain levels would crowd at its rim.
    depth = np.sqrt(costs - np.nanmin(costs))
    depth = (depth / (np.nanmax(depth) or 1)).astype(np.float32)
    trace = {"type": "contour", "x": across, "y": up, "z": depth, "autocontour": False}
    zero: Json = {} if shaded else {"zeroline": True, "zerolinecolor": "@muted"}
    lock: Json = {"scaleanchor": "x", "constrain": "domain"} if equal_axes else {}
    return plot_2d(
        axis(names[0], across[[0, -1]], showgrid=False, constrain="domain", **zero),
        axis(names[1], up[[0, -1]], showgrid=False, **zero, **lock),
        [trace | (_SHADED if shaded else _UNSHADED)],
    )


@np.errstate(all="ignore")
def quarter_turns(move: Vector, window: Window) -> int:
    """How to turn the surface, since a ball that rolls away from the eye seems to climb.

    It stays the same way up as the contours, unless the ball's whole `move` is away. Then it is
    seen from the side from which the ball still goes left or right as it does on the contours.
    """
    rightward, away = move / (window.high - window.low)
    if away < _SLIGHT:
        return 0
    return 1 if rightward > 0 else -1


def is_behind_a_wall(costs: Matrix, place: Vector) -> bool:
    """Whether a `place` in the unit square is hidden from the usual eye."""
    column, row = np.rint(place * (len(costs) - 1)).astype(int)
    rises = (costs[:row, column] - costs[row, column]) / (np.ptp(costs) or 1.0)
    distances = (row - np.arange(row)) / (len(costs) - 1)
    return bool((rises > _SLOPE_OF_SIGHT * distances + _LOW_RIM).any())


def _eye(costs: Matrix, turns: int) -> Eye:
    """It is turned a little more, so that the higher of the two near corners stands aside."""
    left, right = np.rot90(costs, turns)[0, [0, -1]]
    angle = np.radians(90 * (turns - 1) + (10 if left > right else -10))
    return np.cos(angle), np.sin(angle), _HEIGHT_OF_EYE


def surface(
    grid: Grid, names: Names, title: str = "cost", turns: int = 0, eye: Eye | None = None
) -> Json:
    """It is shaded by the same depth as the contours."""
    across, up, costs = grid
    low, height = float(np.nanmin(costs)), float(np.nanmax(costs) - np.nanmin(costs)) or 1.0
    depth = np.sqrt((costs - low) / height)
    rings = {"show": True, "color": "@contour", "width": 1, "highlight": False}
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
        "colorscale": _SCALE,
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
    return plot_3d(axes, [trace], eye or _eye(costs, turns), has_grid=False)


def zoomed(window: Window, zoom: Sequence[float] | None) -> Window:
    return Window(np.array(zoom[::2]), np.array(zoom[1::2])) if zoom else window


def zoom_out(zoom: Sequence[float] | None) -> list[Json]:
    return [action("Zoom out", {"zoom": None})] if zoom else []
