"""The order of a page: read a file, draw the sidebar, then the stage and what lies below it."""

import contextlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import InputError, Mendable, UnsuitedTarget
from core.objective.models import MODELS
from core.settings import Settings
from core.wording import quote
from data.preparing.columns import suits
from data.preparing.prepare import chosen_target
from data.preparing.targets import default_target
from data.samples import SAMPLES, with_sample_columns
from data.table import Ambiguous, Table
from ui.compute.experiment import Experiment
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene
from ui.shell import stage, target_bar
from ui.sidebar import curve, data, model
from ui.state import actions, intake
from ui.state.visitor import Visitor
from ui.tabs import data as data_tab
from ui.tabs import export, own_loop
from ui.views import compose_scene, prefetch
from ui.widgets import session, text
from ui.widgets.controls import change_button

Tabs = dict[str, Callable[[Experiment], None]]
# It is given the experiment, unless that was refused, and a place above the stage.
Sidebar = Callable[[Visitor, Experiment | None, DeltaGenerator], None]
_HINT_ASSUMES = ("model", "sample", "view", "surface", "many_starts")


def _experiment(visitor: Visitor) -> Experiment | InputError:
    try:
        with session.patience(), ExitStack() as waiting:
            if visitor.inbox.unread:  # the old table stays on show until the new one is fitted
                waiting.enter_context(st.spinner("Reading the file…", show_time=True))
                intake.read_queued(visitor)
            experiment = visitor.experiment("first")
            # Computed here, where it shows progress or is refused.
            _ = experiment.subject.curvatures
    except InputError as refusal:
        return refusal
    return experiment


def table_controls(
    own_controls: Callable[[Experiment], None],
    visitor: Visitor,
    experiment: Experiment | None,
    bar: DeltaGenerator,
) -> None:
    """Even after a refusal, show every control that can be shown, so that it can be put right."""
    data.source(visitor)
    is_curve = MODELS[visitor.settings.model].is_curve
    with st.container():
        if is_curve:
            curve.formula_controls(visitor, bool(experiment), bar)
    with st.container():
        if is_curve and experiment:
            with st.expander("Start"):
                curve.start_controls(experiment)
    with contextlib.suppress(InputError):
        table = visitor.table()
        dataset = experiment.split.whole if experiment else None
        choice = data.ColumnChoice.of(visitor, table, dataset)
        with st.container():
            if experiment:
                data.summary(experiment)
        with st.container():
            if visitor.settings.sample in SAMPLES:
                data.sample_options(choice)
            else:
                choice.positive_control()
                with bar:
                    target_bar.show(choice, experiment)
        model.controls(visitor, table, experiment)
        if experiment:
            own_controls(experiment)


def _question(visitor: Visitor) -> None:
    if visitor.inbox.question:
        upload, answers, doubt = visitor.inbox.question
        text.notice(f"{quote(upload.name)} can be read in more than one way. {doubt}")
        with st.container(horizontal=True, key="answers"):
            for label, answer in doubt.choices.items():
                again = visitor, upload, answer.added_to(answers)
                st.button(text.verbatim(label), on_click=intake.queue, args=again, type="primary")
            st.button("Cancel", on_click=intake.cancel_question, args=(visitor,))


def _refusal(visitor: Visitor, refusal: InputError) -> None:
    """The message, and the ways out that take one click."""
    settings = visitor.settings
    st.title(MODELS[settings.model].title, anchor=False)
    text.notice(str(refusal), "info" if visitor.awaits_file else "warning")
    with st.container(horizontal=True), contextlib.suppress(InputError):
        opening = visitor.page.opening
        sample = (
            opening.sample if opening.model == settings.model else MODELS[settings.model].sample
        )
        if settings.sample != sample:
            change_button("Show a sample instead", {"sample": sample})
        if isinstance(refusal, Ambiguous):
            for label, answer in refusal.choices.items():
                give = partial(actions.answer, given=answer)
                change_button(text.verbatim(label), give, type="primary")
        if isinstance(refusal, Mendable):
            change_button(text.verbatim(refusal.label), refusal.changes, type="primary")
        if isinstance(refusal, UnsuitedTarget):
            _other_targets(visitor.table(), settings)
    with contextlib.suppress(InputError):
        data_tab.show(visitor, None)


def _other_targets(table: Table, settings: Settings) -> None:
    refused = chosen_target(table, with_sample_columns(settings)).name
    for offer in target_bar.to_classify(table, settings, refused):
        change_button(text.verbatim(offer.label), offer.accept, type="primary")
    target = default_target(table, replace(settings, features=None))
    if target != refused and suits(table.column(target), MODELS[settings.model]):
        change_button("Use a target that suits", partial(actions.retarget, target=target))


def show(visitor: Visitor, views: Sequence[str], sidebar: Sidebar, tabs: Tabs, hint: str) -> None:
    """Export follows the page's own `tabs`, and so does Data if there is a table."""
    opening = visitor.page.opening

    def compose(experiment: Experiment, gesture: Gesture) -> Scene:
        scene, settings = compose_scene(experiment, gesture, views), experiment.settings
        is_as_opened = all(getattr(settings, n) == getattr(opening, n) for n in _HINT_ASSUMES)
        scene["hint"] = hint if is_as_opened else None
        if len(scene["runs"]) == 1 and "Your loop" in tabs:
            scene["pins"] += own_loop.ghosts(visitor, experiment)
        return prefetch.depending_on(scene, visitor.typed)

    with st.container(key="show"):
        # These containers are always there, so that the stage keeps its place, and so its state.
        with st.container():
            result = _experiment(visitor)
            for notice in visitor.notices:
                text.notice(notice)
            _question(visitor)
        session.write_address()
        bar = st.container()
        experiment = result if isinstance(result, Experiment) else None
        with st.sidebar:  # before the stage, so that a long run can be called off
            sidebar(visitor, experiment, bar)
        with st.container():
            if experiment:
                stage.show(compose, experiment)
    with st.container(key="below"):
        if isinstance(result, Experiment):
            data_tabs: Tabs = {"Data": partial(data_tab.show, visitor)} if result.has_table else {}
            show_export = partial(export.show, views=views)
            _show_tabs(result.runnable, {**tabs, **data_tabs, "Export": show_export})
        elif visitor.settings.surface:
            text.notice(str(result))
        else:
            _refusal(visitor, result)


def _show_tabs(experiment: Experiment, tabs: Tabs) -> None:
    """Only the open tab is computed."""
    containers = st.tabs(list(tabs), key="tab", on_change="rerun")
    for tab, fill in zip(containers, tabs.values(), strict=True):
        if tab.open:
            with tab, session.patience():
                try:
                    fill(experiment)
                except InputError as refusal:
                    text.notice(str(refusal))
