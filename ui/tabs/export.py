"""Taking the run away: its link, a page, pictures, numbers and code."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import urlencode
from uuid import uuid4

import streamlit as st

from core.settings import UPLOAD
from ui import links, scenes, session, text
from ui.export import gif, scripts, spreadsheets, standalone
from ui.lab import Lab
from ui.scenes.scene import Gesture
from ui.stage import assets
from ui.stage.component import component


def _link(lab: Lab) -> None:
    st.subheader("Link", anchor=False)
    st.code(
        f"{st.context.url}?{urlencode(links.to_query(lab.settings))}",
        language=None,
        wrap_lines=True,
    )
    if lab.settings.sample == UPLOAD:
        text.fine_print(
            [
                "The link holds your settings and column names, not your rows or edits. It "
                "asks for the file."
            ]
        )


def _pictures(lab: Lab, views: Sequence[str]) -> None:
    st.subheader("Pictures", anchor=False)
    has_webgl = session.visit().gesture.has_webgl
    scene = scenes.compose(lab, Gesture(has_webgl=has_webgl), views)
    charts = [
        (index, panel["title"])
        for index, panel in enumerate(scene["panels"])
        if panel["figure"] and (has_webgl or '"scene"' not in panel["figure"]["json"])
    ]
    data = {"folder": assets.folder_url(), "charts": charts, "plays": bool(scene["runs"])}
    if film := st.session_state.get("pictures", {}).get("film"):
        data["gif"] = {"name": uuid4().hex, "url": gif.assemble(film["background"], film["frames"])}
    component("descent_pictures", "pictures.js")(
        key="pictures", data=data, on_film_change=lambda: None
    )


def _code(lab: Lab) -> None:
    st.subheader("Reproduce this", anchor=False)
    made = scripts.Scripts(lab)
    if made.reads_file:
        text.fine_print(
            [f"The table is too large to write into a script. Save {scripts.DATA_FILE} beside it."]
        )
    else:
        text.fine_print(["The scripts contain the fitted rows."])
    files = {
        "numpy script": ("descent.py", made.numpy, "text/x-python"),
        "scikit-learn script": ("optimum.py", made.sklearn, "text/x-python"),
        "Notebook with both": ("descent-lab.ipynb", made.notebook, "application/x-ipynb+json"),
    }
    with st.container(horizontal=True):
        for label, (name, write, mime) in files.items():
            st.download_button(label, write, name, mime, on_click="ignore")
        if made.reads_file:
            spreadsheets.button("The fitted rows", "data", partial(spreadsheets.fitted_rows, lab))
    with st.expander("Read the code"):
        st.code("\n\n".join([made.numpy_body(), made.sklearn_body()]))


def show(lab: Lab, views: Sequence[str]) -> None:
    _link(lab)
    st.subheader("The run", anchor=False)
    text.fine_print(
        [
            "The HTML file plays and scrubs offline. It contains the plotted data and the "
            "column names."
        ]
    )
    with st.container(horizontal=True):
        page = partial(standalone.page, lab, views[0])
        st.download_button("HTML file", page, "descent-lab.html", "text/html", on_click="ignore")
        spreadsheets.button("Trace as CSV", "trace", partial(spreadsheets.trace, lab))
    _pictures(lab, views)
    if "race" not in views:
        _code(lab)
