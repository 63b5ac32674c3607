from collections.abc import Callable
from mimetypes import guess_type

import streamlit as st

from ui.compute.experiment import Experiment
from ui.widgets import session


def button(label: str, file_name: str, write: Callable[[Experiment], bytes | str]) -> None:
    """The file is written when the button is pressed.

    Streamlit keeps the callback after the visitor has gone, so it must not hold their data.
    """
    visitor = session.visitor()
    kind = guess_type(file_name)[0] or "application/octet-stream"
    st.download_button(
        label, lambda: write(visitor.experiment().runnable), file_name, kind, on_click="ignore"
    )
