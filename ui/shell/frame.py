"""What every page has around it."""

from pathlib import Path

import streamlit as st

_FOLDER = Path(__file__).parent
_STYLE = f"<style>{(_FOLDER / 'frame.css').read_text(encoding='utf-8')}</style>"
_ICON = (_FOLDER / "icon.svg").read_text(encoding="utf-8")
_SIDEBAR_WIDTH = 288


def dress(title: str) -> None:
    st.set_page_config(
        f"{title} · Descent Lab",
        _ICON,
        layout="wide",
        initial_sidebar_state="collapsed" if st.context.is_embedded else _SIDEBAR_WIDTH,
    )
    st.html(_STYLE)
