"""A lesson beside the live stage."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from core.errors import InputError
from core.settings import Settings
from data.lessons import Lesson, lesson_files, read_lesson
from ui import scenes, session, text
from ui.lab import Lab
from ui.scenes.scene import Gesture, Scene
from ui.stage import component
from ui.visit import Visit


def _title(path: Path) -> str:
    try:
        return read_lesson(path).title
    except InputError:
        return path.name


def _open(name: str) -> None:
    st.session_state["lesson"] = name
    st.query_params.from_dict({"lesson": name})


def _chosen(files: dict[str, Path]) -> str:
    name: str = st.query_params.get("lesson") or st.session_state.get("lesson", "")
    if name and name not in files:
        text.notice("The link names a lesson that is not here; this is the first one.")
        st.query_params.clear()
    name = name if name in files else next(iter(files))
    st.session_state["lesson"] = st.session_state["lesson-menu"] = name
    return name


def _try(visit: Visit, settings: Settings) -> None:
    visit.place.settings = replace(settings, present=visit.settings.present)
    st.session_state["takes"] = st.session_state.get("takes", 0) + 1


def _text(visit: Visit, name: str, lesson: Lesson) -> None:
    st.markdown(f"#### Predict\n{lesson.predict}\n#### Try\n{lesson.instructions}", anchors=False)
    with st.container(horizontal=True, gap="xsmall"):
        for label, settings in lesson.tries.items():
            st.button(label, on_click=_try, args=(visit, settings), type="primary")
        st.button("Start over", on_click=_try, args=(visit, lesson.opening))
    with st.expander("**Why**", key=f"why-{name}"):
        st.markdown(lesson.explanation, anchors=False)


def _stage(visit: Visit, lesson: Lesson) -> None:
    takes = st.session_state.get("takes", 0)

    def compose(lab: Lab, gesture: Gesture) -> Scene:
        scene = scenes.compose(lab, gesture, lesson.views)
        # Each press of a button plays from the start.
        waits = lesson.opens_paused and lab.settings == lesson.opening
        return scene | {"story": f"{scene['story']} {takes}", "waits": waits}

    with st.container():
        for notice in visit.notices:
            text.notice(notice)
    component.show(compose)


def lessons_page() -> None:
    files = lesson_files()
    left, right = st.columns([1, 3])
    words, stage = left.container(key="lesson"), right.container(key="show")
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
        except InputError as fault:
            text.notice(str(fault))
            return
        visit = session.enter(f"lesson {name}", lesson.opening, follow=False)
        _text(visit, name, lesson)
        if later := list(files)[list(files).index(name) + 1 :]:
            st.button(
                "Next lesson",
                on_click=_open,
                args=(later[0],),
                type="tertiary",
                icon=":material/arrow_forward:",
            )
    with stage:
        _stage(visit, lesson)
    session.write_address(lesson=name)
