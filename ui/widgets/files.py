from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.uploaded_file_manager import UploadedFile

from data.reading.limits import MAX_BYTES
from ui.state.visitor import Visitor
from ui.widgets import session

_FORMATS = f"CSV, TSV, space-aligned text or xlsx, up to {MAX_BYTES >> 20} MB."


def uploader(label: str, on_upload: Callable[[Visitor, str, bytes], None], **options: Any) -> None:
    """Passes the file's name and bytes to `on_upload`, and has Streamlit forget them."""
    key = f"{label}-{st.session_state.get('uploads', 0)}"

    def receive() -> None:
        # A click while the file is being read calls this again, with a stub in its place.
        if isinstance(file := st.session_state[key], UploadedFile):
            on_upload(session.visitor(), file.name, file.getvalue())
            Runtime.instance().uploaded_file_mgr.remove_session_files(session.session_id())
            session.renew_uploaders()

    st.file_uploader(label, help=_FORMATS, key=key, on_change=receive, **options)
