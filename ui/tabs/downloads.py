from collections.abc import Callable
from mimetypes import guess_type
from typing import Any

import streamlit as st

from core import progress
from ui.compute import priority
from ui.compute.experiment import Experiment
from ui.widgets import session


def button(
    label: str,
    file_name: str,
    write: Callable[[Experiment], bytes | str],
    waits: bool = False,
    **style: Any,
) -> None:
    """The file is written when the button is pressed. It is disabled while it `waits`.

    Streamlit keeps the callback after the visitor has gone, so it must not hold their data.
    """
    visitor, session_id = session.visitor(), session.session_id()

    def stop_if_gone(task: str, done: float) -> None:
        priority.give_way()
        if not session.is_open(session_id):
            raise ConnectionAbortedError("The tab that asked for this download has closed.")

    def content() -> bytes | str:
        with progress.listening(stop_if_gone):
            return write(visitor.experiment().runnable)

    kind = guess_type(file_name)[0] or "application/octet-stream"
    st.download_button(label, content, file_name, kind, on_click="ignore", disabled=waits, **style)
