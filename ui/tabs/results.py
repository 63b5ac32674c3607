"""The exact optimum and the run, side by side, in the user's units."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import streamlit as st

from core.fitting.report import Report, measures_at, term_name
from ui.compute.experiment import Experiment
from ui.export import spreadsheets
from ui.panels import result_charts, result_tables
from ui.panels.markup import Markup
from ui.panels.result_tables import live_cell, live_heading, shown
from ui.tabs import downloads, network_results
from ui.widgets import text


def _coefficients(experiment: Experiment, exact: Report) -> None:
    descent, terms = experiment.descent, exact["terms"]
    with np.errstate(over="ignore", invalid="ignore"):
        run = experiment.fit.spread_out(descent.coefficients(), np.nan)
    optimum = [Markup(f"<b>{shown(term['coefficient'])}</b>") for term in terms]
    heading = live_heading(descent.trace.length)
    columns: dict[str, Sequence[str]] = {
        "Parameter" if experiment.fit.curve else "Term": list(map(term_name, terms)),
        experiment.fit.reference.name.capitalize(): optimum,
        heading: ["–" if np.isnan(x) else live_cell(j, x) for j, x in enumerate(run)],
        **result_tables.statistics(experiment.fit, exact),
    }
    text.table("Coefficients", list(columns), zip(*columns.values(), strict=True))


def _measures(experiment: Experiment, exact: Report) -> None:
    fit, descent, run = experiment.fit, experiment.descent, None
    if not descent.is_running:
        at_the_end = partial(measures_at, fit, descent, experiment.held_out)
        run = experiment.cached("run measures", "run", at_the_end)

    def row(name: str, key: str, best: Report, run: Report | None, digits: int = 4) -> list[str]:
        at_best = shown(best[key] if fit.reference.exists else None, digits)
        return [name, at_best, shown(run[key], digits) if run else "…"]

    rows = [row("Cost J", "cost", exact, run, 6)]
    for key, name in result_tables.measure_names(fit, exact).items():
        rows.append(row(name, key, exact, run))
    if held := exact.get("held_out"):
        for key, name in result_tables.measure_names(fit, held).items():
            rows.append(row(f"{name}, held out", key, held, run and run["held_out"]))
    header = ["Measure", fit.reference.name.capitalize(), "End of the run"]
    text.table("Quality of fit", header, rows)


def _charts(experiment: Experiment) -> None:
    if not (makers := result_charts.makers(experiment)):
        return
    section = st.expander(f"Charts: {', '.join(makers)}", key="charts", on_change="rerun")
    if not section.open:
        return
    charts = [
        experiment.cached(name, experiment.reference_phase, make) for name, make in makers.items()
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
    if experiment.fit.network:
        if network_results.show(experiment):
            _charts(experiment)
        return
    fit, exact = experiment.fit, experiment.exact
    notes = result_tables.about_the_coefficients(fit, exact)
    if fit.is_standardized and not fit.curve:
        notes.insert(0, "These are in the table's units; the pictures above show standardized θ.")
    warnings, other_notes = result_tables.warnings(experiment, exact)
    with st.container():  # always there, so that what follows keeps its place
        if warnings:
            st.html(warnings)
    with st.container(horizontal=True, gap="medium"):
        with st.container(width="content"):
            _coefficients(experiment, exact)
        with st.container(width="content"):
            _measures(experiment, exact)
    text.fine_print([*notes, *other_notes])
    with st.container(horizontal=True):
        waits = experiment.descent.is_running and not fit.reference.exists
        files = {"coefficients": spreadsheets.coefficients, "predictions": spreadsheets.predictions}
        for name, write in files.items():
            downloads.button(f"Download {name}", f"{name}.csv", write, waits)
    _charts(experiment)
