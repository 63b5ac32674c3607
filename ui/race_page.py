from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.models import MODELS
from core.settings import Settings
from data.samples import SAMPLES
from ui import page, session
from ui.sidebar import entrants
from ui.sidebar.widgets import control
from ui.tabs import data, export, standings

_SAMPLE_FOR = {"number": "teaching", "two classes": "challenger", "many classes": "penguins"}


def race_page(opening: Settings) -> None:
    visit = session.enter("race", opening)
    if not visit.settings.entrants:
        visit.place.settings = replace(visit.settings, entrants=opening.entrants)

    def switch(name: str) -> dict[str, Any]:
        """A sample that the new model cannot fit gives way to one that it can."""
        task = MODELS[name].task
        if visit.settings.sample in SAMPLES and task != MODELS[visit.settings.model].task:
            return {"model": name, "sample": _SAMPLE_FOR[task], "target": None, "features": None}
        return {"model": name}

    with st.sidebar:
        titles = {name: model.title for name, model in MODELS.items()}
        control(
            st.selectbox,
            "Model",
            "model",
            to_changes=switch,
            options=list(titles),
            format_func=titles.get,
        )
    tabs: page.Tabs = {
        "Finishing table": standings.show,
        "Data": lambda lab: data.show(visit, visit.table(), lab),
        "Export": partial(export.show, views=("race",)),
    }
    page.show(visit, ("race",), entrants.controls, tabs)
