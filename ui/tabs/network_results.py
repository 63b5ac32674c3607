"""Where a network's run ended, beside the linear model on the same rows."""

import streamlit as st

from core.fitting.report import Report
from ui.compute.experiment import Experiment
from ui.export import spreadsheets
from ui.panels import result_tables
from ui.panels.result_tables import live_cell, live_heading
from ui.tabs import downloads
from ui.widgets import text

_MOST_WEIGHTS = 300


def _weights(result: Report) -> None:
    terms = result["terms"]
    with st.expander(f"Weights ({len(terms):,})"):
        rows = [
            [term["name"], live_cell(j, term["coefficient"])]
            for j, term in enumerate(terms[:_MOST_WEIGHTS])
        ]
        text.table("Weights", ["Unit: input", live_heading(result["steps"])], rows)
        notes = [result_tables.ABOUT_THE_WEIGHTS]
        if len(terms) > _MOST_WEIGHTS:
            notes.append(f"These are the first {_MOST_WEIGHTS}. The download has them all.")
        text.fine_print(notes)


def show(experiment: Experiment) -> bool:
    """Returns whether there are any results yet."""
    if experiment.descent.is_running:
        text.fine_print(["The results appear here when the run has ended."])
        return False
    result = experiment.at_the_end
    if result["status"] == "diverged":
        text.notice("The run diverged, so it has no results.")
        return False
    warnings, notes = result_tables.warnings(experiment, result)
    with st.container():  # always there, so that what follows keeps its place
        if experiment.settings.entrants or experiment.settings.many_starts:
            run = f"{experiment.descent.solver.title} from seed {experiment.settings.seed}"
            text.fine_print([f"These are of one run: {run}, at step {result['steps']:,}."])
        if warnings:
            st.html(warnings)
    comparison = result.get("linear_model", {}).get("comparison")
    if comparison:
        st.html(result_tables.as_warnings([comparison], "finding"))
    text.table("Quality of fit", *result_tables.beside_the_linear_model(experiment.fit, result))
    text.fine_print(notes)
    _weights(result)
    with st.container(horizontal=True):
        downloads.button("Download weights", "weights.csv", spreadsheets.coefficients)
        downloads.button("Download predictions", "predictions.csv", spreadsheets.predictions)
    return True
