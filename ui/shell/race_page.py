from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.curves.usual import USUAL_CURVES
from core.objective.models import MODELS
from core.settings import Settings
from data.samples import SAMPLES
from ui.shell import page
from ui.sidebar import entrants
from ui.state.visitor import Visitor
from ui.tabs import standings
from ui.widgets import session
from ui.widgets.controls import control


def _switch_model(visitor: Visitor, name: str) -> dict[str, Any]:
    """A sample that the new model cannot fit is replaced by one that it can."""
    old, new = MODELS[visitor.settings.model], MODELS[name]
    is_unsuited = new.loss.targets != old.loss.targets or new.is_curve != old.is_curve
    if visitor.settings.sample in SAMPLES and new.is_network:
        return {"model": name, "sample": new.sample, "size": 400, "hidden": (8, 8), "steps": 800}
    if visitor.settings.sample in SAMPLES and (is_unsuited or old.is_network):
        return {"model": name, "sample": new.sample, "target": None, "features": None}
    if new.is_curve and visitor.settings.formula == Settings.formula:
        own_page = visitor.pages.get(name)
        if own_page and own_page.settings.sample == visitor.settings.sample:
            return {"model": name, "formula": own_page.settings.formula}
        return {"model": name, "formula": next(iter(USUAL_CURVES.values()))}
    return {"model": name}


def race_page(opening: Settings, hint: str) -> None:
    visitor = session.enter("race", opening)
    entered = visitor.settings.entrants or opening.entrants
    visitor.page.settings = replace(visitor.settings, entrants=entered, surface=None)
    with st.sidebar:
        titles = {name: model.title for name, model in MODELS.items()}
        control(st.selectbox, "model", to_changes=_switch_model, options=titles)
    sidebar = partial(page.table_controls, entrants.controls)
    page.show(visitor, ("race",), sidebar, {"Finishing table": standings.show}, hint)
