"""A lesson beside the live stage."""

from pathlib import Path

import streamlit as st

from core.errors import InputError
from core.settings import Settings
from data.lessons import Lesson, by_heading, lesson_files, read_lesson
from ui.compute.experiment import Experiment
from ui.lessons.faults import check_names, faults, warnings
from ui.lessons.stage import compose_lesson
from ui.lessons.text import article
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene
from ui.shell import stage
from ui.stage.component import mount
from ui.state.visitor import Visitor
from ui.views import prefetch
from ui.widgets import session, text

_ARTICLE = "article"


def _title(path: Path) -> str | None:
    try:
        return read_lesson(path).title
    except InputError:
        return None


def _open(name: str) -> None:
    st.session_state["lesson"] = name


def _chosen_lesson(files: dict[str, Path]) -> str:
    by_address = session.arrival("lessons") == "address"
    name: str = (st.query_params if by_address else st.session_state).get("lesson", "")
    if name and name not in files:
        text.notice("The link names a lesson that is not here; this is the first one.")
        st.query_params.clear()
    if name not in files:  # a stray file of notes in the class folder should not greet the class
        name = next(name for name, path in files.items() if _title(path) is not None)
    st.session_state["lesson"] = name
    return name


def _menu(label: str, key: str, files: dict[str, Path], chosen: str) -> None:
    titles = {
        name: f"{number}. {_title(path) or path.name}"
        for number, (name, path) in enumerate(files.items(), 1)
    }
    st.session_state[key] = chosen if chosen in files else None
    st.selectbox(
        label,
        list(titles),
        format_func=titles.__getitem__,
        key=key,
        placeholder="Choose a lesson",
        on_change=lambda: _open(st.session_state[key] or chosen),
    )


def _menus(files: dict[str, Path], chosen: str) -> None:
    """A selectbox has no option groups, so each heading labels a menu of its own."""
    groups = by_heading(files)
    if len(groups) == 1:
        _menu("Lesson", "lesson-menu", files, chosen)
        return
    for key, (heading, names) in zip(("class-menu", "lesson-menu"), groups.items(), strict=True):
        _menu(f"**{heading}**", key, {name: files[name] for name in names}, chosen)


def _article(visitor: Visitor, lesson: Lesson) -> None:
    def press() -> None:
        number = st.session_state[_ARTICLE]["pressed"]["number"]
        if number <= len(lesson.tries):  # the teacher may have changed the file since
            settings = [lesson.opening, *lesson.tries.values()][number]
            visitor.apply_lesson(settings, keeps_pins=number > 0)
            st.session_state["presses"] = st.session_state.get("presses", 0) + 1

    mount(_ARTICLE, "lesson.js", {"html": article(lesson, is_live=True)}, on_pressed_change=press)


def _stage(visitor: Visitor, lesson: Lesson) -> None:
    presses = st.session_state.get("presses", 0)

    def compose(experiment: Experiment, gesture: Gesture) -> Scene:
        scene = compose_lesson(lesson, experiment, gesture)
        # Each press of a button plays from the start.
        scene["playbackKey"] += f" {lesson.title} {presses}"
        return prefetch.depending_on(scene, scene["playbackKey"])

    with st.container():
        for notice in visitor.notices:
            text.notice(notice)
    stage.show(compose)


def lessons_page() -> None:
    files = lesson_files()
    left, right = st.columns([1, 3])
    lesson_column, stage_column = left.container(key="lesson"), right.container(key="show")
    with lesson_column:
        with st.container():
            name = _chosen_lesson(files)
        _menus(files, name)
        try:
            lesson = read_lesson(files[name])
            check_names(lesson)
        except InputError as fault:
            text.notice(str(fault))
            session.enter("lessons", Settings(), f"unreadable {name}")
            session.write_address(lesson=name)
            return
        visitor = session.enter("lessons", lesson.opening, name)
        with st.container():
            for finding in (*faults(lesson), *warnings(lesson)):
                text.notice(finding)
        _article(visitor, lesson)
        if later := list(files)[list(files).index(name) + 1 :]:
            st.button(
                "Next lesson",
                key="next-lesson",
                on_click=_open,
                args=(later[0],),
                type="tertiary",
                icon=":material/arrow_forward:",
            )
    with stage_column:
        _stage(visitor, lesson)
    session.write_address(lesson=name)
