"""A second table, which is uploaded and handed back with its predictions."""

from functools import partial
from pathlib import PurePath

import pyarrow as pa
import streamlit as st

from core.errors import InputError
from core.wording import count, quote, quoted
from data.predicting.answers import Answers
from data.predicting.matching import NewRows
from data.reading.names import numbered
from data.table import Ambiguous, Answer
from ui.compute.experiment import Experiment
from ui.export import answered
from ui.state import intake
from ui.state.second_table import SecondTable
from ui.state.uploads import number_to_keep
from ui.state.visitor import Visitor
from ui.tabs import downloads
from ui.widgets import files, session, text

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 100, 60


def answers_for(experiment: Experiment, rows: NewRows) -> Answers:
    threshold = experiment.settings.threshold
    return Answers.of(experiment.fit, rows, experiment.predicting_run, threshold)


def _show_first(second: SecondTable) -> None:
    """The earlier tables stay in the list, without what was worked out from them."""
    visitor = session.visitor()
    others = [other for other in visitor.second_tables if other.content != second.content]
    for other in others:
        other.release()
    visitor.second_tables = [second, *others[: number_to_keep(others)]]


def _receive(visitor: Visitor, name: str, content: bytes) -> None:
    try:
        _show_first(SecondTable.of(name, content))
    except InputError as refusal:
        intake.refuse(visitor, name, refusal)


def _answer(answer: Answer) -> None:
    for second in session.visitor().second_tables[:1]:
        second.corrections = answer.added_to(second.corrections)


def _remove() -> None:
    del session.visitor().second_tables[:1]


def _with_predictions(visitor: Visitor, experiment: Experiment) -> bytes:
    if not visitor.second_tables:
        raise InputError("The table to predict from has been removed.")
    second = visitor.second_tables[0]
    table, rows = second.matched(visitor.table(), experiment)
    answers = answers_for(experiment, rows)
    return answered.as_csv(second.original(table)[0], table.understood, rows, answers)


def _table_menu(tables: list[SecondTable]) -> None:
    names, key = numbered([second.name for second in tables]), f"second-{tables[0].identity}"

    def switch() -> None:
        _show_first(session.visitor().second_tables[names.index(st.session_state[key])])

    st.selectbox("Table to predict from", names, key=key, on_change=switch, width=260)


def _preview(second: SecondTable, experiment: Experiment) -> None:
    """Only the rows that are shown are predicted, so that a long file holds up no control."""
    with st.spinner("Reading the file…", show_time=True):
        table, rows = second.matched(session.visitor().table(), experiment)
        original, guarded = second.original(table)
    first = rows.first(_PREVIEW_ROWS)
    answers = answers_for(experiment, first)
    own, added = answered.side_by_side(original, first, answers)
    with st.container(horizontal=True):
        name = f"{PurePath(second.name).stem}-predicted.csv"
        write = partial(_with_predictions, session.visitor())
        downloads.button("Download with predictions", name, write, type="primary")
        st.button("Remove the file", on_click=_remove)
    size = f"{len(rows.usable):,} of {count(len(rows.lines), 'row')} predicted"
    cut = f" The first {_PREVIEW_ROWS} are shown." if len(rows.lines) > _PREVIEW_ROWS else ""
    notes = [f"{quote(second.name)}: {size}.{cut}", *answers.notes]
    if guarded:
        notes.append(
            f"The download puts an apostrophe before {count(guarded, 'cell')} that a spreadsheet "
            "would run as a formula, such as those that begin with =, +, - or @."
        )
    text.fine_print(notes)
    # The answers come first here, where a wide table would push them out of sight.
    columns = sorted([*added, *own[:_PREVIEW_COLUMNS]], key=lambda c: c[1] is answers.row_notes)
    frame = pa.table(dict(columns)).to_pandas().set_axis(first.lines).rename_axis("line")
    st.dataframe(frame, placeholder="", alt="The first rows with their predictions")


def show(experiment: Experiment) -> None:
    tables = session.visitor().second_tables
    with st.container(horizontal=True, vertical_alignment="bottom"):
        files.uploader("Rows to predict", _receive, width=260)
        if len(tables) > 1:
            _table_menu(tables)
    if not tables:
        names = quoted(experiment.fit.dataset.column_names)
        text.fine_print(
            [f"Upload a table with {names}, in any order, to get a prediction for each row."]
        )
        return
    second = tables[0]
    try:
        _preview(second, experiment)
    except InputError as refusal:
        text.notice(f"Cannot predict from {quote(second.name)}. {refusal}")
        with st.container(horizontal=True):
            for label, answer in refusal.choices.items() if isinstance(refusal, Ambiguous) else ():
                st.button(text.verbatim(label), on_click=_answer, args=(answer,), type="primary")
            st.button("Remove the file", on_click=_remove)
