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
from data.table import Column, Table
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
        control(widget, option, shown, lambda now, new: actions.correct(now, option, new), **more)

    def choose(option: str, titles: dict[Any, str]) -> None:
        if (current := getattr(understood, option)) is not None:
            titles = titles | {current: titles.get(current, str(current))}
            correct(st.selectbox, option, current, options=titles, width=160)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        choose("sheet", {name: name for name in table.sheets})
        choose("encoding", {name: name for name in ENCODINGS})
        choose("separator", _SEPARATORS)
        choose("decimal", {".": "point: 1.5", ",": "comma: 1,5"})
        choose("date_order", {o: o.replace("-", " ") for o in get_args(DateOrder)})
        choose("header", {True: "column names", False: "data"})
        choose("hidden_rows", {True: "fitted", False: "left out"})
        correct(st.number_input, "skip_lines", understood.skip_lines or 0, width=160)
        correct(st.toggle, "keep_totals", understood.keep_totals)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Read the column", table.names, width=260)
        control(
            st.selectbox,
            "reading-kind",
            table.column(name).kind,
            lambda now, kind: actions.read_as(now, name, kind),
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
            help="These count as missing in every column. For one column, write COLUMN=CODE.",
            width=260,
        )
        if visitor.settings.reading:
            change_button("Undo corrections", {"reading": ()})


def _cell(column: Column, row: int) -> str:
    if not np.isnan(value := column.values[row].item()):
        return column.spell(value)
    return f"unreadable: {column.unreadable[row]}" if row in column.unreadable else ""


def _preview(table: Table) -> None:
    lines = table.lines[:_PREVIEW_ROWS]
    cells = {
        f"{column.name} ({column.kind})": [_cell(column, row) for row in range(len(lines))]
        for column in table.columns[:_PREVIEW_COLUMNS]
    }
    st.dataframe(pd.DataFrame(cells, index=pd.Index(lines, name="line")), alt="The first rows")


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


def show(visitor: Visitor, experiment: Experiment | None) -> None:
    table, sample = visitor.table(), SAMPLES.get(visitor.settings.sample)
    if not sample:
        _corrections(visitor, table)
    size = f"{count(len(table.lines), 'row')} and {count(len(table.columns), 'column')}."
    if len(table.lines) > _PREVIEW_ROWS or len(table.columns) > _PREVIEW_COLUMNS:
        size += " Only the start of the table is shown."
    notes = experiment.split.whole.notes if experiment else table.notes
    text.fine_print([f"{size} {sample.credit if sample else ''}", *notes])
    if experiment:
        column_buttons(experiment, "tab", _PREVIEW_COLUMNS)
    if visitor.settings.edits:
        change_button("Undo all edits", {"edits": ()})
    _left_out(table, experiment)
    _preview(table)
