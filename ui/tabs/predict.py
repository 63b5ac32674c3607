"""The fit's predictions: for values typed in, and for a second table."""

from datetime import datetime, timedelta
from typing import Any

import numpy as np
import streamlit as st

from core.design.dataset import Dataset, Source
from core.design.logarithms import relogged
from core.fitting.report import has_robust_errors
from core.numerics.arrays import Vector
from data.predicting.matching import NewRows
from data.table import Column, Table
from ui.compute.experiment import Experiment
from ui.panels.result_tables import shown
from ui.scene.wire import digest
from ui.tabs import predict_file
from ui.widgets import session, text

_MOST_INPUTS = 60
_EPOCH = datetime(1970, 1, 1)


def _ask(source: Source, typical: float, table: object) -> float:
    """Returns a number in the column's units, or a label's index. Typed values outlast the tab."""
    name = digest(repr((table, source.name, sorted(source.categories), source.is_date)))
    typed = session.visitor().typed
    st.text(source.name)

    def keep() -> None:
        typed[name] = st.session_state[key]

    # The key follows the typical value, which is shown until something is typed.
    key = f"predict-{name}-{digest(repr((typical, source.categories)))}"
    label = text.without_markup(source.name)
    shared: dict[str, Any] = {"key": key, "on_change": keep, "label_visibility": "collapsed"}
    if labels := source.categories:
        index = labels.index(typed[name]) if name in typed else int(typical)
        return labels.index(st.selectbox(label, labels, index, **shared))
    if source.is_date:
        usual = _EPOCH + timedelta(days=round(typical))
        bounds = datetime(1000, 1, 1), datetime(9999, 1, 1)
        moment = st.datetime_input(label, typed.get(name, usual), *bounds, **shared)
        return float((moment - _EPOCH) / timedelta(days=1))
    value: float = st.number_input(label, value=typed.get(name, typical), format="%g", **shared)
    return value


def _typical(dataset: Dataset) -> Vector:
    """The median of each quantity, and the commonest of each column's labels."""
    cells = relogged(dataset.take(slice(2000))).cells
    row: Vector = np.sort(cells, axis=0)[len(cells) // 2]
    for place, source in enumerate(dataset.sources):
        if source.categories:
            row[place] = np.bincount(cells[:, place].astype(int)).argmax()
    return row


def _typed_row(experiment: Experiment) -> Table:
    dataset, settings = experiment.fit.dataset, experiment.settings
    row = experiment.cached("typical row", "design", lambda: _typical(dataset)).tolist()
    with st.container(horizontal=True):
        for place, source in enumerate(dataset.sources[:_MOST_INPUTS]):
            with st.container(width=200, gap=None):
                row[place] = _ask(source, row[place], (settings.sample, settings.file))
    columns = (
        Column(s.name, "text" if s.categories else "number", np.full(1, value * 1.0), s.categories)
        for s, value in zip(dataset.sources, row, strict=True)
    )
    return Table(tuple(columns), np.ones(1, dtype=int))


def _answer(experiment: Experiment, typed: Table) -> None:
    fit, dataset = experiment.fit, experiment.fit.dataset
    run = experiment.predicting_run
    answers = predict_file.answers_for(experiment, NewRows.of(typed, fit))
    if refusal := answers.row_notes[0].as_py():
        text.notice(refusal)
        return
    values = (figure[0].as_py() for figure in answers.figures.values())
    prediction, *ends = (v if isinstance(v, str) else shown(v) for v in values)
    rows = [[f"Predicted {dataset.target_name}", prediction]]
    if ends:
        rows.append(["95% prediction interval", " to ".join(ends)])
    for label, probabilities in answers.probabilities.items():
        rows.append([f"Probability of {label}", shown(probabilities[0].as_py(), 4)])
    source = "exact optimum" if fit.reference.kind == "exact" else fit.reference.name
    source = f"network at step {run.trace.length:,}" if run else source
    text.table("Prediction", [f"From the {source}", "Value"], rows)
    notes = list(answers.notes)
    if ends and has_robust_errors(experiment.exact):
        notes.append("The interval assumes that all rows scatter equally, and here they do not.")
    if len(dataset.sources) > _MOST_INPUTS:
        notes.append(f"Features after the first {_MOST_INPUTS} are held at typical values.")
    text.fine_print(notes)


def show(experiment: Experiment) -> None:
    run = experiment.predicting_run
    if run and run.is_running:
        text.fine_print(["Predictions appear here when the run has ended."])
        return
    if not (run or experiment.fit.reference.exists):
        why = experiment.model.loss.no_optimum.capitalize()
        text.notice(f"{why}, so no one fit is best. Add a penalty to predict.")
        return
    _answer(experiment, _typed_row(experiment))
    st.subheader("A whole table", anchor=False)
    predict_file.show(experiment)
