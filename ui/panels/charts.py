"""Charts for choosing λ, the degree and the learning rate."""

import numpy as np

from core.numerics.arrays import Indices, Matrix, Vector
from ui.panels.axes import Span, area, axis, flat, line, span_of
from ui.scene.wire import Json

MOST_NAMED = 6


def coefficient_path(
    strengths: Vector, path: Matrix, named: Indices, title: str, span: Span
) -> Json:
    """The `named` columns of `path` in colour, the others in grey."""
    others = np.delete(path, named, axis=1)[:, :60]
    gap = np.full((1, others.shape[1]), np.nan)
    grey = line(
        np.tile(np.append(strengths, np.nan), others.shape[1]),
        np.vstack([others, gap]).T.ravel(),
        "@rule",
        width=1.3,
    )
    coloured = [line(strengths, path[:, j], f"@weight{rank}", 2.2) for rank, j in enumerate(named)]
    heights = axis(title, span_of(np.append(path, 0)), zeroline=True, zerolinecolor="@muted")
    return flat(axis("λ", span, log=True), heights, [grey, *coloured])


def _error_axis(title: str, *curves: Vector) -> Json:
    """Logarithmic where the errors span decades, and never stretched by one wild fit."""
    values = np.concatenate(curves)
    values = values[np.isfinite(values) & (values > 0)]
    if not len(values):
        return axis(title, (0, 1))
    low, high = max(values.min(), values.max() * 1e-12), min(values.max(), 300 * np.median(values))
    if high > 30 * low:
        return axis(title, (low / 1.3, high * 1.3), log=True)
    return axis(title, span_of(np.array([low, high]), 0.12))


def validation(
    strengths: Vector, training: Vector, mean: Vector, error: Vector, title: str, span: Span
) -> Json:
    floor = np.maximum(mean - error, mean / 3)  # a log axis has no room for zero
    band = area(
        np.append(strengths, strengths[::-1]), np.append(mean + error, floor[::-1]), "@heldWash"
    )
    return flat(
        axis("λ", span, log=True),
        _error_axis(title, training, mean),
        [band, line(strengths, training, "@data"), line(strengths, mean, "@held")],
    )


def errors_by_degree(errors: Matrix, title: str, highest: int) -> Json:
    degrees = np.arange(1.0, len(errors) + 1)
    dots = {"mode": "lines+markers", "marker": {"size": 6}}
    return flat(
        axis("degree", (0.5, highest + 0.5), dtick=1),
        _error_axis(title, *errors.T),
        [line(degrees, errors[:, 0], "@data") | dots, line(degrees, errors[:, 1], "@held") | dots],
    )


def rate_map(
    rates: Vector, steps: Vector, diverged: Vector, budget: int, title: str, span: Span
) -> Json:
    """Runs that never arrived are marked along the top."""
    ceiling = 2.0 * max(budget, 10)
    failures = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": rates[chosen],
            "y": np.full(chosen.sum(), ceiling),
            "marker": {"color": color, "size": 5, "symbol": symbol},
        }
        for chosen, color, symbol in [
            (np.isnan(steps) & (diverged == 0), "@muted", "circle-open"),
            (diverged > 0, "@danger", "x"),
        ]
    ]
    curve = line(rates, np.maximum(steps, 1), "@path") | {
        "mode": "lines+markers",
        "marker": {"size": 4},
    }
    fewest = max(float(np.nanmin(np.append(steps, budget))), 1)
    heights = axis(title, (min(fewest / 3, ceiling / 40), ceiling * 1.6), log=True)
    return flat(axis("learning rate α", span, log=True), heights, [curve, *failures])


def geometry(
    across: Vector, up: Vector, losses: Matrix, names: tuple[str, str], equal: bool
) -> Json:
    """Contours of the loss. The stage draws the one through the solution."""
    depth = np.sqrt(losses - losses.min())
    rings = {
        "type": "contour",
        "x": across,
        "y": up,
        "z": (depth / (depth.max() or 1.0)).astype(np.float32),
        "autocontour": False,
        "contours": {"start": 0.03, "end": 1, "size": 0.08, "coloring": "none"},
        "line": {"color": "@contour", "width": 0.9},
    }
    through_zero = {"showgrid": False, "zeroline": True, "zerolinecolor": "@muted"}
    lock = {"scaleanchor": "x", "constrain": "domain"} if equal else {}
    return flat(
        axis(names[0], across[[0, -1]], False, constrain="domain", **through_zero),
        axis(names[1], up[[0, -1]], False, **through_zero, **lock),
        [rings],
    )
