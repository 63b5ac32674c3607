"""Ties a Visitor to Streamlit's session: arriving on a page, the address, and the progress bar."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core import progress
from core.settings import Settings
from ui.compute import priority
from ui.scene.glossary import GLOSSARY
from ui.stage.component import mount
from ui.state import links, registry
from ui.state.visitor import Arrival, Visitor

_SHOW_PROGRESS_AFTER = 0.6  # seconds
_CHECK_EVERY = 0.1


def session_id() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""


def is_open(identity: str) -> bool:
    return Runtime.instance().is_active_session(identity)


def visitor() -> Visitor:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visitor()
    current: Visitor = st.session_state["visit"]
    return current


def arrival(page: str) -> Arrival:
    """The address is read only on a first run and after Back, since otherwise it may lag behind."""
    context = get_script_run_ctx()
    went_back = st.session_state.get("went back") or (context and context.is_history_navigation)
    if went_back or "page" not in st.session_state:
        return "address"
    return "staying" if st.session_state["page"] == page else "menu"


def enter(page: str, opening: Settings, lesson: str | None = None, follow: bool = True) -> Visitor:
    current, how = visitor(), arrival(page)
    registry.watch(session_id(), current)
    place = f"lesson {lesson}" if lesson else page
    current.enter(place, opening, st.query_params.to_dict(), how, follow and not lesson)
    current.page.is_lesson = bool(lesson)
    st.session_state.update({"page": page, "went back": False})
    if how != "staying":
        st.session_state["arrived"] = how
    # A link waits for this before it is followed, so that Back finds the page as it was left.
    leaving = st.session_state.get("leaving")
    if how == "staying" and leaving != st.session_state.get("left"):
        write_address(lesson)
    st.session_state["left"] = leaving
    mount(
        "shell",
        "shell.js",
        {"visit": current.identity, "leaving": leaving, "glossary": GLOSSARY},
        on_earlier_change=_take_over,
        on_back_change=_go_back,
        on_cut_change=renew_uploaders,
        on_leave_change=_leave,
    )
    return current


def write_address(lesson: str | None = None) -> None:
    """An address that the user came by stays as it is, until they change something."""
    page, state = visitor().page, st.session_state
    page.remember()
    query = {"lesson": lesson} if lesson else {}
    if page.settings != page.opening:
        query |= links.to_query(page.settings)
    arrived = state.pop("arrived", None)
    if arrived == "menu" or (not arrived and query != state["addressed"]):
        st.query_params.from_dict(query)
    state["addressed"] = query


def renew_uploaders() -> None:
    """A new key empties a widget, so that it is ready for the next file."""
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1


def _go_back() -> None:
    """Streamlit forgets that Back was pressed if any other message follows at once."""
    st.session_state["went back"] = True


def _leave() -> None:
    st.session_state["leaving"] = st.session_state["shell"].get("leave")


def _take_over() -> None:
    with suppress(LookupError, TypeError):
        visitor().take_over(registry.find(st.session_state["shell"]["earlier"]))


@contextmanager
def patience() -> Iterator[None]:
    """Long work inside shows a progress bar, and is dropped as soon as a control changes."""
    bar = st.empty()
    started = last = time.monotonic()

    def listen(task: str, done: float) -> None:
        nonlocal last
        priority.give_way()
        if (now := time.monotonic()) - last > _CHECK_EVERY:
            last = now
            # Either call lets Streamlit end this run if a newer one has been asked for.
            if now - started > _SHOW_PROGRESS_AFTER:
                bar.progress(min(done, 1.0), text=f"{task}…")
            else:
                st.session_state.get("visit")

    with progress.listening(listen):
        yield
    bar.empty()
