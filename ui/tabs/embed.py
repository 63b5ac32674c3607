"""The dialog that puts one chart on a slide: as a frame around the app, or as a file."""

from dataclasses import replace
from html import escape
from urllib.parse import urlencode

import streamlit as st

from core.settings import UPLOAD, Settings
from ui.export import standalone
from ui.scene.pieces import Scene
from ui.state import links
from ui.tabs import downloads
from ui.widgets import session, text

TITLE = "Embed this chart"
_IS_OPEN = "embedding"
_ABOUT_THE_FRAME = (
    "Paste this into a slide or a page. Whoever views it must be able to reach this app."
)
_ABOUT_AN_UPLOAD = (
    "Your table is not in this code, so viewers would be asked for it. To show them the chart, "
    "take the HTML file below."
)
_ABOUT_THE_FILE = (
    "Or take one file that needs no server. It holds the plotted data, and keeps up to two of the "
    "chart's sliders live unless the table or model is large."
)


def ask() -> None:
    st.session_state[_IS_OPEN] = True


def _close() -> None:
    st.session_state[_IS_OPEN] = False


def _frame(settings: Settings, title: str) -> str:
    lesson = {"lesson": st.session_state["lesson"]} if session.visitor().page.is_lesson else {}
    query = urlencode(lesson | links.to_query(settings) | {"embed": "true"})
    looks = 'width="800" height="450" style="border: 0"'
    address = f"{escape(st.context.url or '')}?{query}"
    return f'<iframe src="{address}" title="{escape(title)}" {looks}></iframe>'


@st.dialog(TITLE, width="medium", on_dismiss=_close)
def _dialog(titles: list[str], shown: int) -> None:
    visitor = session.visitor()
    names = {number: f"{number}. {title}" for number, title in enumerate(titles, 1)}
    number = st.selectbox("Chart", list(names), shown - 1, format_func=names.__getitem__)
    settings = replace(visitor.settings, figure=number, present=False)
    if settings.sample == UPLOAD:
        text.notice(_ABOUT_AN_UPLOAD)
    else:
        text.fine_print([_ABOUT_THE_FRAME])
    text.to_copy(_frame(settings, titles[number - 1]), "code")
    text.fine_print([_ABOUT_THE_FILE])
    downloads.button(
        "HTML file of this chart",
        "descent-lab-figure.html",
        lambda now: standalone.figure_page(now, visitor.stage.compose, number),
    )


def show_if_asked(scene: Scene) -> None:
    """It stays open through the page's reruns, until it is dismissed."""
    if st.session_state.get(_IS_OPEN):
        _dialog([panel["title"] for panel in scene["panels"]], scene["enlarged"] or 1)
