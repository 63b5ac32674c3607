"""Still charts of a fit, for Results and the report."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from core import wording
from core.design.dataset import Dataset
from core.design.design import Design
from core.design.logarithms import relogged
from core.fitting.descent import Descent
from core.fitting.fit import Fit, Split
from core.fitting.predictions import Predictions
from core.fitting.report import Report, has_robust_errors, term_name
from core.numerics.arrays import Indices, Matrix, Vector
from ui.compute.experiment import Experiment
from ui.panels.axes import area, band, dots, label, line
from ui.panels.fit import date_ticks, drawn_rows, log_span, sampling_note
from ui.scene.wire import Json

# These must be seen in both themes, since Streamlit draws the charts.
_DATA, _HELD, _FIT = "#6f86a8", "#b765ab", "#009469"
_CONFIDENCE, _PREDICTION = "rgba(0,148,105,0.35)", "rgba(0,148,105,0.16)"
_QUANTILES, _TAIL = 400, 50
_MOST_LABELS = 60
_MOST_WEIGHTS = 25


class Chart(NamedTuple):
    figure: Json
    caption: str


def _figure(title: str, across: str, up: str, traces: list[Json]) -> Json:
    layout = {
        "title": {"text": title, "font": {"size": 15}, "y": 0.97},
        "xaxis": {"title": {"text": label(across)}, "zeroline": False},
        "yaxis": {"title": {"text": label(up)}, "zeroline": False},
        "legend": {"orientation": "h", "x": 1, "y": 1, "xanchor": "right", "yanchor": "bottom"},
        "height": 380,
        "margin": {"t": 45, "b": 10, "r": 10},
    }
    data = [{"showlegend": "name" in trace, "hoverinfo": "skip"} | trace for trace in traces]
    return {"data": data, "layout": layout}


def _points(x: Vector, y: Vector, lines: Indices, color: str = _DATA, **marker: str) -> Json:
    """Hovering over one names its line of the file."""
    hover = {"hoverinfo": "all", "hovertemplate": "line %{customdata}: %{y:.4g}<extra></extra>"}
    size = 6 if len(x) < 300 else 4
    return dots(x, y, color, size, opacity=0.8, **marker) | hover | {"customdata": lines}


def _row_traces(experiment: Experiment, x: Vector, y: Vector) -> list[Json]:
    """`x` and `y` have a value for each drawn row. Held-out rows get a trace of their own."""
    rows = drawn_rows(experiment)
    lines, is_held = experiment.split.whole.lines[rows], np.isin(rows, experiment.split.held_rows)
    fitted = _points(x[~is_held], y[~is_held], lines[~is_held])
    held = _points(x[is_held], y[is_held], lines[is_held], _HELD, symbol="circle-open")
    return [fitted, held | {"name": "held out"}] if is_held.any() else [fitted]


def _sampled(experiment: Experiment) -> str:
    is_sampled = len(drawn_rows(experiment)) < len(experiment.split.whole)
    return sampling_note(experiment) if is_sampled else ""


def _theta(experiment: Experiment, descent: Descent | None) -> Vector:
    return descent.trace.thetas[-1] if descent else experiment.reference.theta


def residual_chart(experiment: Experiment, descent: Descent | None = None) -> Chart:
    fit, drawn = experiment.fit, experiment.split.whole.take(drawn_rows(experiment))
    scores, target = fit.scores(_theta(experiment, descent), drawn.features), drawn.target
    loss, fitted = fit.problem.loss, f"fitted {drawn.target_label}"
    residuals, kind = target - loss.predict(scores), "residual"
    if loss.inference == "likelihood":
        sizes = np.sqrt(2 * loss.value(scores, target).clip(0))
        residuals, kind = np.where(residuals < 0, -sizes, sizes), "deviance residual"
    reading = "If the model suits the data, they scatter around zero with no pattern."
    if fit.model.classifies:
        fitted = "fitted log-odds"
        reading = "Each class forms a curve. Rows far from zero are those that surprise the fit."
    else:
        scores = loss.predict(scores)
    level = line(np.array([scores.min(), scores.max()]), np.zeros(2), _FIT, 2)
    return Chart(
        _figure("Residuals", fitted, kind, [*_row_traces(experiment, scores, residuals), level]),
        f"A residual is how far the fit misses a row. {reading} {_sampled(experiment)}",
    )


def normal_quantiles(ranks: Indices, rows: int) -> Vector:
    """They are at the positions that R's `qqnorm` uses."""
    offset = 3 / 8 if rows <= 10 else 1 / 2
    shares = (ranks + 1 - offset) / (rows + 1 - 2 * offset)
    return np.array([NormalDist().inv_cdf(share) for share in shares.tolist()])


def qq_chart(experiment: Experiment, descent: Descent | None = None) -> Chart:
    """It ranks all the fitted rows, since a sample would miss the tails."""
    fit, dataset, theta = experiment.fit, experiment.fit.dataset, _theta(experiment, descent)
    residuals = dataset.target - fit.problem.scores_on(theta, fit.design.columns)
    order, rows = np.argsort(residuals), len(dataset)
    ranks, thinned = np.arange(rows), ""
    if rows > _QUANTILES + 2 * _TAIL:
        lower = np.geomspace(_TAIL, rows / 2, _QUANTILES // 2).astype(int)
        ranks = np.unique(np.r_[:_TAIL, lower, rows - 1 - lower, rows - _TAIL : rows])
        thinned = f" {len(ranks):,} of {rows:,} are drawn, including the {_TAIL} at each end."
    normal, (low, high) = normal_quantiles(ranks, rows), np.quantile(residuals, [0.25, 0.75])
    ends = normal[[0, -1]]
    straight = (low + high) / 2 + ends * (high - low) / (2 * NormalDist().inv_cdf(0.75))
    points = _points(normal, residuals[order[ranks]], dataset.lines[order[ranks]])
    return Chart(
        _figure("Q-Q plot", "normal quantile", "residual", [points, line(ends, straight, _FIT, 2)]),
        "If the residuals are normally distributed, they follow the line through their quartiles. "
        f"Ends that bend away mean more, or fewer, extreme values than that predicts.{thinned}",
    )


def has_bands(experiment: Experiment) -> bool:
    fit, (source, *others) = experiment.fit, experiment.fit.dataset.sources
    is_drawable = not others and len(source.categories) <= _MOST_LABELS
    return is_drawable and fit.problem.loss.outputs == 1 and fit.uncertainty is not None


def _along(split: Split, is_log: bool) -> Dataset:
    """Rows that span the one feature, or have each of its fitted labels."""
    dataset, cells = split.design.dataset, split.whole.cells[:, 0]
    # A formula may have a narrow peak, or many waves.
    x = np.linspace(cells.min(), cells.max(), 600 if dataset.formula else 200)
    if is_log:
        x = np.geomspace(cells[cells > 0].min(), cells.max(), 300)
    if dataset.sources[0].categories:
        x = np.array(dataset.levels_seen[0], dtype=float)
    return replace(dataset.take(np.zeros(len(x), dtype=int)), cells=x[:, None])


def _bars(x: Vector, ends: Matrix, color: str) -> Json:
    corners = x[:, None] + 0.3 * np.array([-1, 1, 1, -1, np.nan])
    heights = np.column_stack([*ends[[0, 0, 1, 1]], x * np.nan])
    return area(corners.ravel(), heights.ravel(), color)


def _to_log_axis(chart: Json) -> None:
    """Done here and not by Plotly, so that the report draws it alike."""
    for trace in chart["data"]:
        trace["x"] = np.log10(np.where(trace["x"] > 0, trace["x"], np.nan))
    drawn = np.concatenate([trace["x"] for trace in chart["data"]])
    powers = range(int(np.ceil(np.nanmin(drawn))), int(np.floor(np.nanmax(drawn))) + 1)
    ticks = list(powers[:: len(powers) // 9 + 1])
    texts = [wording.figure(10.0**power) for power in ticks]
    chart["layout"]["xaxis"] |= {"tickvals": ticks, "ticktext": texts}


def band_chart(experiment: Experiment) -> Chart:
    """It is drawn in the table's own units, whatever was logged."""
    fit, source = experiment.fit, experiment.fit.dataset.sources[0]
    is_log = bool(log_span(experiment))
    along, uncertainty = _along(experiment.split, is_log), fit.uncertainty
    assert uncertainty
    predicted = Predictions.of(fit, fit.reference.theta, along, uncertainty)
    x = relogged(along).cells[:, 0]
    drawn = relogged(experiment.split.whole.take(drawn_rows(experiment)))
    bands = {"95% confidence": (predicted.confidence, _CONFIDENCE)}
    caption = "If the model suits the data, the true fit lies with 95% confidence in the"
    up = f"P({drawn.target_name} = {drawn.classes[-1]})" if drawn.classes else drawn.target_name
    if uncertainty.noise is not None:
        bands = {"95% prediction": (predicted.interval, _PREDICTION)} | bands
        caption += " narrow band. If rows also scatter evenly, 95% of new ones lie in the wide one."
    else:
        caption += " band."
    if has_robust_errors(experiment.exact):
        caption = (
            "These bands assume that all rows scatter equally, and here they do not. So the bands "
            "are too wide in some places and too narrow in others."
        )
    traces, fitted = [], line(x, predicted.values, _FIT)
    for name, (ends, color) in bands.items():
        shape = _bars(x, ends, color) if source.categories else band(x, ends[0], ends[1], color)
        traces.append(shape | {"name": name})
    across = drawn.cells[:, 0]
    if source.categories:
        across = across + np.random.default_rng(0).uniform(-0.2, 0.2, len(across))  # jitter
        level = np.repeat(predicted.values, 3)
        fitted = line((x[:, None] + np.array([-0.3, 0.3, np.nan])).ravel(), level, _FIT)
    traces += [*_row_traces(experiment, across, drawn.target), fitted]
    figure = _figure("Fit and bands", source.name, up, traces)
    if source.categories:
        names = [label(name, 20) for name in source.categories]
        if len(set(names)) < len(names):  # they differ in the part that was cut
            names = [label(name, 30) for name in source.categories]
        figure["layout"]["xaxis"] |= {"tickvals": list(range(len(names))), "ticktext": names}
    if is_log:
        _to_log_axis(figure)
        caption += "" if across.all() else " Rows at 0 have no place on this axis."
    if source.is_date:
        figure["layout"]["xaxis"] |= date_ticks((x.min(), x.max()))
    if drawn.target_is_date:
        figure["layout"]["yaxis"] |= date_ticks((drawn.target.min(), drawn.target.max()))
    return Chart(figure, f"{caption} {_sampled(experiment)}")


def makers(
    experiment: Experiment, descent: Descent | None = None
) -> dict[str, Callable[[], Chart]]:
    """The charts that suit the fit, by name. They are of its reference, or of a descent's end."""
    charts: dict[str, Callable[[], Chart]] = {}
    if experiment.model.task == "many classes":
        return charts
    if has_bands(experiment) and (not descent or descent.trace.status == "converged"):
        charts["bands"] = partial(band_chart, experiment)
    charts["residuals"] = partial(residual_chart, experiment, descent)
    if not experiment.fit.problem.loss.has_link:
        charts["Q-Q plot"] = partial(qq_chart, experiment, descent)
    return charts


def _usual_steps(design: Design) -> Vector:
    """For each coefficient: a standard deviation, or 1 for a label, and their product for both."""
    own = np.where(
        design.dataset.is_indicator, 1.0, design.summary.deviation[: design.dataset.width]
    )
    products = [1.0] * design.intercept + [own[list(term)].prod() for term in design.terms]
    return np.where(design.is_quantity, design.deviations, products)


def coefficient_chart(fit: Fit, result: Report) -> Chart | None:
    """Each number's weight is for one standard deviation, so that unlike units can be compared."""
    if not fit.is_linear:
        return None
    design, outputs, terms = fit.design, fit.problem.loss.outputs, result["terms"]
    steps = np.tile(_usual_steps(design), outputs)
    prefix = "robust_" if has_robust_errors(result) else ""
    keys = "coefficient", f"{prefix}ci_lower", f"{prefix}ci_upper"
    values, lows, highs = np.array([[term[key] for term in terms] for key in keys], float) * steps
    is_a_weight = np.tile(np.arange(len(design.names)) >= design.intercept, outputs)
    if not len(weights := np.flatnonzero(is_a_weight & np.isfinite(values))):
        return None
    drawn = weights[np.argsort(-np.abs(values[weights]), kind="stable")][:_MOST_WEIGHTS]
    heights, gaps = -np.arange(len(drawn), dtype=float), np.full(len(drawn), np.nan)
    ends = np.column_stack([lows[drawn], highs[drawn], gaps]).ravel()
    span = np.array([heights[-1] - 0.6, 0.6])
    traces = [
        line(np.zeros(2), span, _DATA, 1),
        line(ends, np.repeat(heights, 3), _FIT, 2),
        dots(values[drawn], heights, _FIT, 9),
    ]
    target = fit.dataset.target_label
    scale = f"log({target})" if fit.problem.loss.has_link else target
    if fit.model.classifies:
        scale = "the log-odds" if outputs == 1 else "the class's score"
    figure = _figure("The weights, compared", f"change in {scale}", "", traces)
    names = [label(term_name(terms[place]), 36) for place in drawn.tolist()]
    figure["layout"]["yaxis"] |= {"tickvals": heights, "ticktext": names, "range": span.tolist()}

    caption = []
    if not all(fit.dataset.is_indicator):
        caption.append("A number's weight is for a rise of one standard deviation.")
    if any(fit.dataset.is_indicator):
        caption.append("A label's weight is its difference from the baseline.")
    if len(design.terms) > design.dataset.width:
        caption.append("A feature with powers or products cannot be judged by one weight alone.")
    if np.isfinite(ends).any():
        caption.append(f"Lines are {'robust ' if prefix else ''}95% intervals.")
    if len(drawn) < len(weights):
        caption.append(f"These are the {len(drawn)} largest of {len(weights):,}.")
    return Chart(figure, " ".join(caption))
