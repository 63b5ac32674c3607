"""Taking the run away: its link, a page, pictures, numbers and code."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core.settings import UPLOAD
from ui import links, scenes, session, text
from ui.export import spreadsheets, standalone
from ui.export.scripts import DATA_FILE, Scripts
from ui.lab import Lab
from ui.scenes.scene import Gesture
from ui.stage import assets
from ui.tabs import downloads


def _link(lab: Lab) -> None:
    st.subheader("Link", anchor=False)
    st.code(
        f"{st.context.url}?{links.address(lab.settings)}",
        language=None,
        wrap_lines=True,
    )
    if lab.settings.sample == UPLOAD:
        text.fine_print(
            [
                "The link holds your settings and the names of the file and its columns, but no "
                "rows. It asks for the file."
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
    data = {"visit": session.visit().identity, "charts": charts, "plays": bool(scene["runs"])}
    assets.mount("pictures", "pictures.js", data)


def _code(lab: Lab) -> None:
    st.subheader("Reproduce this", anchor=False)
    made = Scripts(lab)
    if made.reads_file:
        text.fine_print(
            [f"The table is too large to write into a script. Save {DATA_FILE} beside it."]
        )
    else:
        text.fine_print(["The scripts contain the fitted rows."])
    with st.container(horizontal=True):
        downloads.button("numpy script", "descent.py", lambda lab: Scripts(lab).numpy())
        downloads.button("scikit-learn script", "optimum.py", lambda lab: Scripts(lab).sklearn())
        downloads.button("Notebook with both", "descent.ipynb", lambda lab: Scripts(lab).notebook())
        if made.reads_file:
            downloads.button("The fitted rows", DATA_FILE, spreadsheets.fitted_rows)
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
        downloads.button("HTML file", "descent-lab.html", partial(standalone.page, view=views[0]))
        downloads.button("Trace as CSV", "trace.csv", spreadsheets.trace)
    _pictures(lab, views)
    if "race" not in views:
        _code(lab)
