from collections.abc import Callable
from typing import Any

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
    visit, key = session.visit(), f"control-{setting}"
    value = getattr(visit.settings, setting) if shown is ... else shown
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def apply() -> None:
        chosen = st.session_state[key]
        visit.change(to_changes(chosen) if to_changes else {setting: chosen})

    widget(label, key=key, on_change=apply, **options)


def change_button(label: str, changes: dict[str, Any], **options: Any) -> None:
    st.button(label, on_click=session.visit().change, args=(changes,), **options)
