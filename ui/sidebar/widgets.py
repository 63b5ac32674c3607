from collections.abc import Callable
from typing import Any
from uuid import uuid4

import streamlit as st

from ui import session

ToChanges = Callable[[Any], dict[str, Any]]


def control(
    widget: Callable[..., Any],
    label: str,
    setting: str,
    shown: Any = ...,
    to_changes: ToChanges | None = None,
    **options: Any,
) -> None:
    """A widget that shows a setting and changes it. The settings, not the widget, hold the truth.

    `shown` replaces the setting's own value; with `to_changes`, `setting` only names the widget.
    """
    visit = session.visit()
    value = getattr(visit.settings, setting) if shown is ... else shown
    labels = list(map(options.get("format_func", str), options.get("options", ())))
    mounted = st.session_state.setdefault("controls", {})
    key, known_labels = mounted.get(setting, ("", None))
    # A value changed from elsewhere gets a new widget. The old one could still report its old
    # value in a message already on its way, and so undo the change.
    if labels != known_labels or st.session_state.get(key, ...) != value:
        key = f"control-{uuid4().hex}"
        mounted[setting] = key, labels
        st.session_state[key] = value

    def apply() -> None:
        chosen = st.session_state[key]
        visit.change(to_changes(chosen) if to_changes else {setting: chosen})

    widget(label, key=key, on_change=apply, **options)


def change_button(label: str, changes: dict[str, Any], **options: Any) -> None:
    st.button(label, on_click=session.visit().change, args=(changes,), **options)
