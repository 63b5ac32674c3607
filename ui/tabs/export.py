"""Taking the run away: its link, a page, pictures, numbers and code."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from core.settings import UPLOAD
from ui.compute.experiment import Experiment
from ui.export import spreadsheets, standalone
from ui.export.report import Document
from ui.export.scripts import DATA_FILE, PREDICT, SCIPY, SKLEARN, Scripts
from ui.scene.gesture import Gesture
from ui.stage.component import mount
from ui.state import links
from ui.state.uploads import PASTED
from ui.tabs import downloads, embed
from ui.views import compose_scene
from ui.views.map import shown_runs
from ui.widgets import session, text

_ABOUT_AN_UPLOAD = (
    "The link holds your settings and the names of the file and its columns, but no rows. "
    "It asks for the file."
)
_ABOUT_THE_REPORT = (
    "One page to print or hand on: what was fitted, the coefficients, the scores and how to repeat "
    "it. Its charts show your rows as points."
)


def _link(experiment: Experiment) -> None:
    st.subheader("Link", anchor=False)
    address = f"{st.context.url}?{links.address(experiment.settings)}"
    text.to_copy(address, "link")
    if experiment.settings.sample == UPLOAD:
        text.fine_print([_ABOUT_AN_UPLOAD])


def _report(experiment: Experiment, address: str) -> None:
    def write(now: Experiment) -> str:
        link = f"{address}?{links.address(now.settings)}"
        return Document.of_a_page(now, link, is_pasted=now.settings.file == PASTED).html()

    st.subheader("The fit", anchor=False)
    text.fine_print([_ABOUT_THE_REPORT])
    waits = not experiment.fit.reference.exists and experiment.descent.is_running
    downloads.button("Report", "report.html", write, waits)


def _pictures(experiment: Experiment, views: Sequence[str]) -> None:
    st.subheader("Pictures", anchor=False)
    has_webgl = session.visitor().stage.has_webgl
    scene = compose_scene(experiment, Gesture(has_webgl=has_webgl), views)
    charts = [
        (index, panel["title"])
        for index, panel in enumerate(scene["panels"])
        if panel["figure"] and (has_webgl or not panel["solid"])
    ]
    data = {"visit": session.visitor().identity, "charts": charts, "plays": bool(scene["runs"])}
    mount("pictures", "pictures.js", data)


def _code(experiment: Experiment, waits: bool) -> None:
    def button(label: str, file: str, write: Callable[[Scripts], str], waits: bool = False) -> None:
        downloads.button(label, file, lambda now: write(Scripts(now)), waits)

    st.subheader("Reproduce this", anchor=False)
    made = Scripts(experiment)
    too_large = f"The table is too large to write into a script. Save {DATA_FILE} beside it."
    text.fine_print([too_large if made.reads_file else "The scripts contain the fitted rows."])
    with st.container(horizontal=True):
        button("numpy script", "descent.py", Scripts.numpy, waits)
        if SKLEARN in (bodies := made.bodies()):
            button("scikit-learn script", "optimum.py", Scripts.sklearn)
        if SCIPY in bodies:
            button("SciPy script", "best_fit.py", Scripts.scipy)
        if PREDICT in bodies:
            button(
                "Prediction script",
                "predict.py",
                Scripts.predictor,
                waits and bool(experiment.fit.network),
            )
        button("Notebook", "descent.ipynb", Scripts.notebook, waits)
        if made.reads_file:
            downloads.button("The fitted rows", DATA_FILE, spreadsheets.fitted_rows)
    with st.expander("Read the code"):
        if waits:
            text.fine_print(["It appears here when the run has ended."])
        else:
            st.code("\n\n".join(bodies.values()))


def show(experiment: Experiment, views: Sequence[str]) -> None:
    _link(experiment)
    if experiment.has_table:
        _report(experiment, str(st.context.url))
    waits = any(run.is_running for run in shown_runs(experiment))
    st.subheader("The run", anchor=False)
    if waits:
        text.fine_print(["It can be saved when it has ended."])
    if experiment.has_table:
        contents = "It contains the plotted data and the column names."
        live = "Up to two of its sliders stay live, unless the table or model is large."
        text.fine_print([f"The HTML file plays this view offline. {live} {contents}"])
    with st.container(horizontal=True):
        page = partial(standalone.page, compose=partial(compose_scene, views=views))
        downloads.button("HTML file", "descent-lab.html", page, waits)
        downloads.button("Trace as CSV", "trace.csv", spreadsheets.trace, waits)
        st.button(embed.TITLE, on_click=embed.ask)
    _pictures(experiment, views)
    if "descent" in views and (
        experiment.fit.is_linear or experiment.fit.curve or experiment.fit.network
    ):
        _code(experiment, waits)
