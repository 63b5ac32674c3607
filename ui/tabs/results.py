"""The exact optimum and the run, side by side, in the user's units."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from core.fitting.metrics import measure
from core.fitting.report import Report, ratio_key, report
from core.wording import figure
from ui.compute.experiment import Experiment
from ui.export import spreadsheets
from ui.tabs import downloads, result_charts
from ui.tabs.result_charts import Chart
from ui.widgets import text
from ui.widgets.text import Markup


def shown(value: float | None, digits: int = 6) -> str:
    return "–" if value is None or np.isnan(value) else figure(value, digits)


def _distinct(value: float | None, other: float | None) -> str:
    """Shows enough digits to tell it from `other`: an odds ratio of 1.00002 is not 1."""
    if value is None or other is None or not 0 < abs(value - other) < abs(value):
        return shown(value, 4)
    return shown(value, int(np.clip(np.ceil(np.log10(abs(value / (value - other)))) + 2, 4, 15)))


def _interval(term: dict[str, Any], lower: str, upper: str) -> str:
    low, high = term[lower], term[upper]
    return "–" if low is None else f"{_distinct(low, high)} to {_distinct(high, low)}"


def _p_value(value: float | None) -> str:
    return "< 1e−300" if value is not None and value < 1e-300 else shown(value, 3)


def _coefficients(experiment: Experiment, exact: Report) -> None:
    descent, terms = experiment.descent, exact["terms"]
    with np.errstate(over="ignore", invalid="ignore"):
        run = experiment.fit.spread_out(descent.coefficients(), np.nan)
    optimum = [Markup(f"<b>{shown(term['coefficient'])}</b>") for term in terms]
    # The stage keeps the marked cells at its playhead.
    heading = Markup(f"<span data-run-step>Run at step {descent.trace.length:,}</span>")
    marked = [Markup(f'<span data-coefficient="{j}">{shown(x)}</span>') for j, x in enumerate(run)]
    columns: dict[str, Sequence[str]] = {
        "Term": [f"{t['class']}: {t['name']}" if "class" in t else t["name"] for t in terms],
        experiment.fit.reference.name.capitalize(): optimum,
        heading: ["–" if np.isnan(x) else cell for x, cell in zip(run, marked, strict=True)],
    }
    has_inference = any(term["standard_error"] is not None for term in terms)
    if has_inference:
        columns["Std. error"] = [shown(term["standard_error"], 4) for term in terms]
        columns["95% interval"] = [_interval(term, "ci_lower", "ci_upper") for term in terms]
        columns["p-value"] = [_p_value(term["p_value"]) for term in terms]
    ratio = experiment.model.loss.ratio
    if ratio and (key := ratio_key(ratio)) in terms[0] and experiment.fit.reference.exists:
        columns[ratio.capitalize()] = [_distinct(term[key], 1) for term in terms]
        if has_inference:
            ends = f"{key}_lower", f"{key}_upper"
            columns["Its 95% interval"] = [_interval(term, *ends) for term in terms]
    text.table("Coefficients", list(columns), zip(*columns.values(), strict=True))


def _measures(experiment: Experiment, exact: Report) -> None:
    fit, trace, held = experiment.fit, experiment.descent.trace, experiment.split.held_out
    names = fit.problem.loss.measure_names

    def of(theta: Any) -> dict[str, float]:
        with np.errstate(over="ignore", invalid="ignore"):
            values = {names[name]: value for name, value in measure(fit, theta).items()}
            for name, value in (measure(fit, theta, held) if held else {}).items():
                values[f"{names[name]}, held out"] = value
        return values

    best = experiment.cached("measures", "fit", lambda: of(fit.reference.theta))
    run = {}
    if not experiment.descent.is_running:
        run = experiment.cached("run measures", "run", lambda: of(trace.thetas[-1]))
    rows = [["Cost J", shown(exact["cost"]), shown(trace.costs[-1]) if run else "…"]]
    for name, value in best.items():
        if not (name.startswith("Adjusted") and np.isnan(value)):
            at_best = shown(value if fit.reference.exists else None, 4)
            rows.append([name, at_best, shown(run[name], 4) if run else "…"])
    header = ["Measure", fit.reference.name.capitalize(), "End of the run"]
    text.table("Quality of fit", header, rows)


def _charts(experiment: Experiment) -> None:
    makers: dict[str, Callable[[Experiment], Chart]] = {}
    if result_charts.has_bands(experiment):
        makers["bands"] = result_charts.band_chart
    makers["residuals"] = result_charts.residual_chart
    if not experiment.fit.problem.loss.has_link:
        makers["Q-Q plot"] = result_charts.qq_chart
    section = st.expander(f"Charts: {', '.join(makers)}", key="charts", on_change="rerun")
    if not section.open:
        return
    charts = [
        experiment.cached(name, experiment.reference_phase, partial(make, experiment))
        for name, make in makers.items()
    ]
    # The bands, if there is a third chart, take a row of their own.
    places = [section.container()] if len(charts) > 2 else []
    places += section.columns(2)
    for column, chart in zip(places, charts, strict=False):
        with column:
            config = {"displayModeBar": False, "showSendToCloud": False}
            st.plotly_chart(chart.figure, config=config)
            text.fine_print([chart.caption])


def show(experiment: Experiment) -> None:
    fit = experiment.fit
    exact = experiment.cached("report", "fit", lambda: report(fit))
    notes = []
    if positive := exact.get("positive"):
        notes.append(f"Coefficients are log-odds of '{exact['target']}' being '{positive}'.")
    if fit.is_standardized:
        notes.append("These are in the table's units; the pictures above show standardized θ.")
    notes += exact["notes"]
    if fit.problem.penalty.strength:
        notes.append(
            "A penalty pulls the coefficients towards zero, so the usual standard errors and "
            "p-values do not apply."
        )
    elif not fit.problem.loss.inference:
        notes.append("The usual standard errors and p-values do not hold for this loss.")
    with st.container(horizontal=True, gap="medium"):
        with st.container(width="content"):
            _coefficients(experiment, exact)
        with st.container(width="content"):
            _measures(experiment, exact)
    text.fine_print(notes)
    with st.container(horizontal=True):
        waits = experiment.descent.is_running and not fit.reference.exists
        files = {"coefficients": spreadsheets.coefficients, "predictions": spreadsheets.predictions}
        for name, write in files.items():
            downloads.button(f"Download {name}", f"{name}.csv", write, waits)
    if fit.model.task != "many classes":
        _charts(experiment)
