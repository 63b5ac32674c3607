"""A second table, taken in and handed back with its predictions."""

from functools import partial
from pathlib import PurePath

import pyarrow as pa
import streamlit as st

from core.errors import InputError
from core.wording import count, quote, quoted
from data.predicting.answers import Answers
from data.table import Ambiguous, Answer
from ui.compute.experiment import Experiment
from ui.export import answered
from ui.state.second_table import SecondTable
from ui.state.visitor import Visitor
from ui.tabs import downloads
from ui.widgets import files, session, text

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 100, 60


def _receive(name: str, content: bytes) -> None:
    visitor = session.visitor()
    try:
        visitor.second = SecondTable.of(name, content)
    except InputError as refusal:
        visitor.notices = [f"{quote(name)} was not loaded. {refusal}"]


def _settle(answer: Answer) -> None:
    if second := session.visitor().second:
        second.answers = answer.added_to(second.answers)


def _forget() -> None:
    session.visitor().second = None


def _with_predictions(visitor: Visitor, experiment: Experiment) -> bytes:
    if visitor.second is None:
        raise InputError("The table to predict from has been removed.")
    table, rows = visitor.second.matched(visitor.table(), experiment)
    answers = Answers.of(experiment.fit, rows, threshold=experiment.settings.threshold)
    return answered.as_csv(table, rows, answers)


def _preview(second: SecondTable, experiment: Experiment) -> None:
    """Only the rows on show are predicted, so that a long file holds up no control."""
    with st.spinner("Reading the file…", show_time=True):
        table, rows = second.matched(session.visitor().table(), experiment)
    first = rows.first(_PREVIEW_ROWS)
    answers = Answers.of(experiment.fit, first, threshold=experiment.settings.threshold)
    own, added = answered.side_by_side(table, first, answers)
    with st.container(horizontal=True):
        name = f"{PurePath(second.name).stem}-predicted.csv"
        downloads.button(
            "Download with predictions",
            name,
            partial(_with_predictions, session.visitor()),
            type="primary",
        )
        st.button("Remove the file", on_click=_forget)
    size = f"{len(rows.usable):,} of {count(len(rows.lines), 'row')} predicted"
    cut = f" The first {_PREVIEW_ROWS} are shown." * (len(rows.lines) > _PREVIEW_ROWS)
    text.fine_print([f"{quote(second.name)}: {size}.{cut}", *answers.notes])
    # The answers come first here, where a wide table would push them out of sight.
    columns = sorted([*added, *own[:_PREVIEW_COLUMNS]], key=lambda c: c[1] is answers.row_notes)
    frame = pa.table(dict(columns)).to_pandas().set_axis(first.lines).rename_axis("line")
    st.dataframe(frame, placeholder="", alt="The first rows with their predictions")


def show(experiment: Experiment) -> None:
    files.uploader("Rows to predict", _receive, width=260)
    if (second := session.visitor().second) is None:
        names = quoted(experiment.fit.dataset.column_names)
        text.fine_print(
            [f"It needs {names}, in any order, and comes back with a prediction for each row."]
        )
        return
    try:
        _preview(second, experiment)
    except InputError as refusal:
        text.notice(f"Cannot predict from {quote(second.name)}. {refusal}")
        with st.container(horizontal=True):
            for label, answer in refusal.choices.items() if isinstance(refusal, Ambiguous) else ():
                st.button(text.inert(label), on_click=_settle, args=(answer,), type="primary")
            st.button("Remove the file", on_click=_forget)
