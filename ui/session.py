"""The visit as Streamlit holds it, its address, and the waiting."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core import progress
from core.settings import Settings
from ui import housekeeping, links
from ui.visit import Visit

_SHOW_PROGRESS_AFTER = 0.6  # seconds
_LOOK_UP_EVERY = 0.1


def session_id() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    current: Visit = st.session_state["visit"]
    return current


def enter(name: str, opening: Settings, follow: bool = True) -> Visit:
    current = visit()
    housekeeping.watch(session_id(), current)
    current.enter(name, opening, st.query_params.to_dict(), follow)
    return current


def write_address(**extra: str) -> None:
    place = visit().place
    untouched = place.settings == place.opening and not place.query.get("v")
    query = extra if untouched else extra | links.to_query(place.settings)
    if query != st.query_params.to_dict():
        st.query_params.from_dict(query)
    place.query, place.addressed = query, place.settings


@contextmanager
def patience() -> Iterator[None]:
    """Long work inside shows a progress bar, and is dropped as soon as a control changes."""
    bar = st.empty()
    started = last = time.monotonic()

    def listen(task: str, done: float) -> None:
        nonlocal last
        if (now := time.monotonic()) - last > _LOOK_UP_EVERY:
            last = now
            # Either call lets Streamlit end this run if a newer one has been asked for.
            if now - started > _SHOW_PROGRESS_AFTER:
                bar.progress(min(done, 1.0), text=f"{task}…")
            else:
                st.session_state.get("visit")

    with progress.listening(listen):
        yield
    bar.empty()
