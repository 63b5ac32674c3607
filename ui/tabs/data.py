"""What was understood of the table, and the means to correct it."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import numpy as np
import pandas as pd
import streamlit as st

from core.settings.reading import DateOrder, Kind
from core.wording import count
from data.preparing.gaps import find_gaps
from data.preparing.prepare import chosen_columns
from data.reading import ENCODINGS
from data.samples import SAMPLES, with_sample_columns
from data.table import Table
from ui.compute.experiment import Experiment
from ui.sidebar.data import column_buttons
from ui.state import actions
from ui.state.visitor import Visitor
from ui.widgets import text
from ui.widgets.controls import change_button, control

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 100, 200
_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"}


def _corrections(visitor: Visitor, table: Table) -> None:
    understood = table.understood

    def correct(widget: Callable[..., Any], option: str, shown: Any, **more: Any) -> None:
        def to_changes(latest: Visitor, value: Any) -> actions.Changes:
            return actions.correct(latest, option, value)

        control(widget, option, shown, to_changes, **more)

    def choose(option: str, titles: dict[Any, str]) -> None:
        current = getattr(understood, option)
        if current is not None:
            titles = titles | {current: titles.get(current, str(current))}
            correct(
                st.selectbox,
                option,
                current,
                options=list(titles),
                format_func=titles.get,
                width=160,
            )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        choose("sheet", {name: name for name in table.sheets})
        choose("encoding", {name: name for name in ENCODINGS})
        choose("separator", _SEPARATORS)
        choose("decimal", {".": "point: 1.5", ",": "comma: 1,5"})
        choose("date_order", {o: o.replace("-", " ") for o in get_args(DateOrder)})
        choose("header", {True: "column names", False: "data"})
        choose("hidden_rows", {True: "fitted", False: "left out"})
        correct(
            st.number_input,
            "skip_lines",
            understood.skip_lines or 0,
            width=160,
        )
        correct(st.toggle, "keep_totals", understood.keep_totals)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Read the column", table.names, width=260)
        control(
            st.selectbox,
            "reading-kind",
            table.column(name).kind,
            lambda latest, kind: actions.read_as(latest, name, kind),
            label="as",
            options=get_args(Kind),
            width=160,
        )
        correct(
            st.multiselect,
            "missing",
            list(understood.missing),
            options=list(understood.missing),
            accept_new_options=True,
            placeholder="such as -999",
            help="In every column. Write COLUMN=CODE for one column alone.",
            width=260,
        )
        if visitor.settings.reading:
            change_button("Undo corrections", {"reading": ()})


def _preview(table: Table) -> None:
    rows = slice(_PREVIEW_ROWS)
    cells = {
        f"{column.name} ({column.kind})": [
            column.spell(value)
            if not np.isnan(value)
            else f"unreadable: {column.unreadable[row]}"
            if row in column.unreadable
            else ""
            for row, value in enumerate(column.values[rows].tolist())
        ]
        for column in table.columns[:_PREVIEW_COLUMNS]
    }
    st.dataframe(
        pd.DataFrame(cells, index=pd.Index(table.lines[rows], name="line")),
        alt="The first rows",
    )


def _left_out(table: Table, experiment: Experiment | None) -> None:
    groups = list(table.left_out)
    if experiment:
        choose = partial(chosen_columns, table, with_sample_columns(experiment.settings))
        target, features, *_ = experiment.cached("chosen columns", "dataset", choose)
        groups += find_gaps(table, [table.column(name) for name in (*features, target)])[1]
    if not (total := sum(len(group.lines) for group in groups)):
        return
    listing = st.expander(f"Left out: {count(total, 'line')}", key="left-out", on_change="rerun")
    if listing.open:
        frames = (pd.DataFrame({"line": g.lines, "why": g.why, "text": g.texts}) for g in groups)
        lines = pd.concat(frames).sort_values("line", kind="stable")
        listing.dataframe(lines, hide_index=True, alt="The lines that were left out")


def show(visitor: Visitor, table: Table, experiment: Experiment | None) -> None:
    sample = SAMPLES.get(visitor.settings.sample)
    if not sample:
        _corrections(visitor, table)
    size = f"{count(len(table.lines), 'row')} and {count(len(table.columns), 'column')}."
    cut = len(table.lines) > _PREVIEW_ROWS or len(table.columns) > _PREVIEW_COLUMNS
    notes = experiment.split.whole.notes if experiment else table.notes
    text.fine_print(
        [f"{size} {'The first are shown. ' * cut}{sample.credit if sample else ''}", *notes]
    )
    if experiment:
        column_buttons(experiment, "tab", _PREVIEW_COLUMNS)
    if visitor.settings.edits:
        change_button("Undo all edits", {"edits": ()})
    _left_out(table, experiment)
    _preview(table)
