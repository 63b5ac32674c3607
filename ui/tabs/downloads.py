from collections.abc import Callable
from mimetypes import guess_type

import streamlit as st

from ui import session
from ui.lab import Lab


def button(label: str, file_name: str, write: Callable[[Lab], bytes | str]) -> None:
    """The file is written when the button is pressed.

    Streamlit keeps the callback after the visitor has gone, so it must not hold their data.
    """
    visit = session.visit()
    kind = guess_type(file_name)[0] or "application/octet-stream"
    st.download_button(
        label, lambda: write(visit.lab().runnable), file_name, kind, on_click="ignore"
    )
