"""A lesson beside the live stage."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from core.errors import InputError
from core.settings import UPLOAD, Settings
from core.wording import quote, quoted
from data.lessons import Lesson, lesson_files, read_lesson, unreadable
from ui.compute.experiment import Experiment
from ui.compute.tables import public_table, public_titles
from ui.panels.scene import Gesture, Scene
from ui.shell import stage
from ui.state.visitor import Visitor
from ui.views.lesson import compose_lesson
from ui.widgets import session, text


def _title(path: Path) -> str:
    try:
        return read_lesson(path).title
    except InputError:
        return path.name


def _open(name: str) -> None:
    st.session_state["lesson"] = name


def _chosen(files: dict[str, Path]) -> str:
    by_address = session.arrival("lessons") == "address"
    name: str = (st.query_params if by_address else st.session_state).get("lesson", "")
    if name and name not in files:
        text.notice("The link names a lesson that is not here; this is the first one.")
        st.query_params.clear()
    name = name if name in files else next(iter(files))
    st.session_state["lesson"] = st.session_state["lesson-menu"] = name
    return name


def _check_tables(lesson: Lesson, path: Path) -> None:
    """The teacher is told, where a link would only fall back."""
    for settings in (lesson.opening, *lesson.tries.values()):
        if settings.sample == UPLOAD:
            continue
        if settings.sample not in (known := public_titles()):
            fault = f"'sample' is {quote(settings.sample)}, and the tables are {quoted(known)}."
            raise unreadable(path, fault)
        table = public_table(settings)[0]
        for key, names in settings.named_columns.items():
            if lacking := [name for name in names if not table.find(name)]:
                fault = f"'{key}' names {quoted(lacking)}; the columns are {quoted(table.names)}."
                raise unreadable(path, fault)


def _try(visitor: Visitor, settings: Settings) -> None:
    visitor.page.settings = replace(settings, present=visitor.settings.present)
    st.session_state["takes"] = st.session_state.get("takes", 0) + 1


def _text(visitor: Visitor, name: str, lesson: Lesson) -> None:
    st.markdown(f"#### Predict\n{lesson.predict}\n#### Try\n{lesson.instructions}", anchors=False)
    with st.container(horizontal=True, gap="xsmall"):
        for label, settings in lesson.tries.items():
            st.button(label, on_click=_try, args=(visitor, settings), type="primary")
        st.button("Start over", on_click=_try, args=(visitor, lesson.opening))
    with st.expander("**Why**", key=f"why-{name}"):
        st.markdown(lesson.explanation, anchors=False)


def _stage(visitor: Visitor, lesson: Lesson) -> None:
    takes = st.session_state.get("takes", 0)

    def compose(experiment: Experiment, gesture: Gesture) -> Scene:
        scene = compose_lesson(lesson, experiment, gesture)
        # Each press of a button plays from the start.
        return scene | {"story": f"{scene['story']} {lesson.title} {takes}"}

    with st.container():
        for notice in visitor.notices:
            text.notice(notice)
    stage.show(compose)


def lessons_page() -> None:
    files = lesson_files()
    left, right = st.columns([1, 3])
    words, beside = left.container(key="lesson"), right.container(key="show")
    with words:
        with st.container():
            name = _chosen(files)
        titles = {name: f"{n}. {_title(path)}" for n, (name, path) in enumerate(files.items(), 1)}
        st.selectbox(
            "Lesson",
            list(titles),
            format_func=titles.__getitem__,
            key="lesson-menu",
            on_change=lambda: _open(st.session_state["lesson-menu"]),
        )
        try:
            lesson = read_lesson(files[name])
            _check_tables(lesson, files[name])
        except InputError as fault:
            text.notice(str(fault))
            session.enter("lessons", Settings(), f"unreadable {name}")
            session.write_address(lesson=name)
            return
        visitor = session.enter("lessons", lesson.opening, name)
        if lesson.warning:
            text.notice(f"Part of {quote(files[name].name)} has no effect: {lesson.warning}.")
        _text(visitor, name, lesson)
        if later := list(files)[list(files).index(name) + 1 :]:
            st.button(
                "Next lesson",
                on_click=_open,
                args=(later[0],),
                type="tertiary",
                icon=":material/arrow_forward:",
            )
    with beside:
        _stage(visitor, lesson)
    session.write_address(lesson=name)
