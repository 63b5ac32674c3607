"""The order of a page: take in a file, draw the sidebar, then the stage and what lies below it."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import InputError
from core.models import MODELS
from core.wording import quote
from data.columns import default_target, suits
from data.prepare import BadFeature, chosen_columns
from data.samples import SAMPLES
from data.table import Ambiguous
from ui import changes, scenes, session, target_bar, text
from ui.lab import Lab, with_sample_columns
from ui.sidebar import data, model
from ui.sidebar.widgets import change_button
from ui.stage import component
from ui.tabs import data as data_tab
from ui.visit import Visit

Tabs = dict[str, Callable[[Lab], None]]


def _prepared(visit: Visit) -> Lab | InputError:
    try:
        with session.patience():
            if visit.arriving:
                with st.spinner("Reading the file…", show_time=True):
                    visit.take_in()
            lab = visit.lab()
            _ = lab.fit
    except InputError as refusal:
        return refusal
    return lab


def _controls(
    visit: Visit, lab: Lab | InputError, own_controls: Callable[[Lab], None], bar: DeltaGenerator
) -> None:
    """Whatever can be shown is, so that the cause of a refusal can be put right."""
    data.source(visit)
    with contextlib.suppress(InputError):
        table = visit.table()
        choice = data.ColumnChoice.of(
            visit, table, lab.split.whole if isinstance(lab, Lab) else None
        )
        is_sample = visit.settings.sample in SAMPLES
        with st.container():
            if is_sample:
                choice.target_control()
            choice.positive_control()
            if is_sample:
                choice.features_control()
            else:
                with bar:
                    target_bar.show(choice)
        with st.container():
            if isinstance(lab, Lab):
                data.summary(visit)
        model.controls(visit, table)
        if isinstance(lab, Lab):
            own_controls(lab)


def _question(visit: Visit) -> None:
    if question := visit.question:
        text.notice(
            f"{quote(question.upload.name)} can be read in more than one way. {question.doubt}"
        )
        with st.container(horizontal=True, key="answers"):
            for label, answer in question.doubt.choices.items():
                again = question.upload, answer.added_to(question.corrections)
                st.button(text.inert(label), on_click=visit.offer, args=again, type="primary")
            st.button("Cancel", on_click=visit.dismiss_question)


def _refusal(visit: Visit, refusal: InputError) -> None:
    """The message, and the ways out that take one click."""
    settings = visit.settings
    st.title(MODELS[settings.model].title, anchor=False)
    text.notice(str(refusal), "info" if visit.awaits_file else "warning")
    with st.container(horizontal=True), contextlib.suppress(InputError):
        if settings.sample != visit.place.opening.sample:
            change_button("Show a sample instead", {"sample": visit.place.opening.sample})
        if isinstance(refusal, Ambiguous):
            for label, answer in refusal.choices.items():
                reading = answer.added_to(settings.reading)
                change_button(text.inert(label), {"reading": reading}, type="primary")
        table, kind = visit.table(), MODELS[settings.model]
        if isinstance(refusal, BadFeature):
            target, features, _ = chosen_columns(table, with_sample_columns(settings))
            without = settings.choosing(target, [f for f in features if f != refusal.name])
            change_button(text.inert(f"Leave out {refusal.name}"), without, type="primary")
        target = default_target(table, replace(settings, features=None))
        if settings.target not in (None, target) and suits(table.column(target), kind):
            change_button("Use a target that suits", changes.retargeted(settings, target))
    with contextlib.suppress(InputError):
        data_tab.show(visit, visit.table(), None)


def show(
    visit: Visit,
    views: Sequence[str],
    own_controls: Callable[[Lab], None],
    tabs: Tabs,
) -> None:
    with st.container(key="show"):
        # These containers are always there, so that the stage keeps its place, and so its state.
        with st.container():
            lab = _prepared(visit)
            for notice in visit.notices:
                text.notice(notice)
            _question(visit)
        session.write_address()
        bar = st.container()
        with st.sidebar:  # before the stage, so that a long run can be called off
            _controls(visit, lab, own_controls, bar)
        with st.container():
            if isinstance(lab, Lab):
                component.show(lambda lab, gesture: scenes.compose(lab, gesture, views))
    with st.container(key="below"):
        if isinstance(lab, Lab):
            _tabs(lab.runnable, tabs)
        else:
            _refusal(visit, lab)


def _tabs(lab: Lab, tabs: Tabs) -> None:
    """Only the open tab is computed."""
    containers = st.tabs(list(tabs), key="tab", on_change="rerun")
    for tab, fill in zip(containers, tabs.values(), strict=True):
        if tab.open:
            with tab, session.patience():
                try:
                    fill(lab)
                except InputError as refusal:
                    text.notice(str(refusal))
