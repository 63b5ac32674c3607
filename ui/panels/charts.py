"""Charts for choosing λ, the degree and the learning rate."""

import numpy as np

from core.fitting.rates import RateMap
from core.fitting.refits import EVENLY_SPACED_UP_TO, LearningCurve
from core.fitting.selection import Selection
from core.numerics.arrays import Indices, Matrix, Vector
from ui.panels.axes import Span, axis, band, dots, line, plot_2d, span_of
from ui.scene.pieces import panel
from ui.scene.wire import Json, part

_SPOKEN_NAMES = {"strength": "λ", "degree": "the degree", "learning_rate": "the rate"}


def chart_panel(title: str, figure: Json, setting: str, **details: object) -> Json:
    """A chart with a setting along its horizontal axis, which a click sets."""
    hint = f"Click to set {_SPOKEN_NAMES[setting]}."
    return panel("chart", title, part(figure), sets=setting, hint=hint, **details)


def strength_span(selection: Selection) -> Span:
    return float(selection.planned[-1]), float(selection.planned[0])


def coefficient_path(selection: Selection, weights: Indices, named: Indices, title: str) -> Json:
    """Each of the `weights` as λ changes. The `named` ones are in colour, the others in grey."""
    strengths, path = selection.strengths, selection.thetas[:, weights]
    others = np.delete(path, named, axis=1)[:, :60]
    gap = np.full((1, others.shape[1]), np.nan)
    across = np.tile(np.append(strengths, np.nan), others.shape[1])
    grey = line(across, np.vstack([others, gap]).T.ravel(), "@rule", width=1.3)
    coloured = [line(strengths, path[:, j], f"@weight{rank}", 2.2) for rank, j in enumerate(named)]
    heights = axis(title, span_of(np.append(path, 0)), zeroline=True, zerolinecolor="@muted")
    return plot_2d(axis("λ", strength_span(selection), log=True), heights, [grey, *coloured])


def _error_axis(title: str, *curves: Vector) -> Json:
    """It is logarithmic where the errors span decades. It holds the best of each curve, and wild
    fits do not stretch it far beyond that."""
    known = [own for curve in curves if len(own := curve[np.isfinite(curve) & (curve > 0)])]
    if not known:
        return axis(title, (0, 1))
    values, worst_best = np.concatenate(known), max(curve.min() for curve in known)
    usual = max(min(np.median(values), known[0].max()), worst_best)
    high = min(values.max(), 300 * usual)
    low = max(values.min(), high * 1e-12)
    if high > 30 * low:
        return axis(title, (low / 1.3, high * 1.3), log=True)
    return axis(title, span_of(np.array([low, high]), 0.12))


def validation(selection: Selection, title: str) -> Json:
    strengths, mean, error = selection.strengths, selection.mean, selection.standard_error
    floor = np.maximum(mean - error, mean / 3)  # a log axis has no room for zero
    traces = [
        band(strengths, mean + error, floor, "@heldWash"),
        line(strengths, selection.training, "@data"),
        line(strengths, mean, "@held"),
    ]
    across = axis("λ", strength_span(selection), log=True)
    return plot_2d(across, _error_axis(title, selection.training, mean), traces)


def errors_by_degree(
    errors: Matrix, title: str, highest: int, colors: tuple[str, str] = ("@data", "@held")
) -> Json:
    degrees, (training, held) = np.arange(1.0, len(errors) + 1), errors.T
    marked = {"mode": "lines+markers", "marker": {"size": 6}}
    traces = [line(degrees, training, colors[0]) | marked, line(degrees, held, colors[1]) | marked]
    across = axis("degree", (0.5, highest + 0.5), dtick=1)
    return plot_2d(across, _error_axis(title, training, held), traces)


def learning_curve(curve: LearningCurve, title: str) -> Json:
    """The axis suits the later errors, since a fit to very few rows can miss by any amount."""
    sizes, (own, unseen) = np.array(curve.planned[: len(curve.errors)], float), curve.errors.T
    known = unseen[np.isfinite(unseen)]
    later = np.append(own[np.isfinite(own)], known[-1:])
    top = min(3 * later.max(), 1.1 * np.append(later, known).max()) if len(later) else 0
    marked = {"mode": "lines+markers", "marker": {"size": 6}}
    traces = [
        line(sizes, own, "@data") | marked,
        line(sizes, unseen.clip(0, 50 * top), "@held") | marked,
    ]
    most = curve.planned[-1]
    is_log = most > EVENLY_SPACED_UP_TO
    across = axis("rows fitted", (1.7, 1.2 * most) if is_log else (0, 1.04 * most), log=is_log)
    return plot_2d(across, axis(title, (-0.03 * (top or 1), top or 1)), traces)


def rate_map(chart: RateMap, span: Span) -> Json:
    """Runs that never arrived are marked along the top."""
    rates, diverged = np.array(chart.rates), np.array(chart.diverged, dtype=bool)
    steps = np.array(chart.steps, dtype=float)  # None becomes NaN
    too_slow, ceiling = np.isnan(steps) & ~diverged, 2.0 * max(chart.budget, 10)
    top, marked = np.full(len(rates), ceiling), {"mode": "lines+markers", "marker": {"size": 4}}
    traces = [
        line(rates, np.maximum(steps, 1), "@path") | marked,
        dots(rates[too_slow], top[too_slow], "@muted", 5, symbol="circle-open"),
        dots(rates[diverged], top[diverged], "@danger", 5, symbol="x"),
    ]
    title = "steps to within 1%" if chart.within_one_percent else "steps to converge"
    fewest = max(float(np.nanmin(np.append(steps, chart.budget))), 1)
    heights = axis(title, (min(fewest / 3, ceiling / 40), ceiling * 1.6), log=True)
    return plot_2d(axis("learning rate α", span, log=True), heights, traces)
