from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.curves.usual import USUAL_CURVES
from core.objective.models import MODELS, Model
from core.settings import Entrant, Settings
from data.samples import SAMPLES
from ui.shell import page
from ui.sidebar import entrants
from ui.state import guesses
from ui.state.visitor import Visitor
from ui.tabs import standings
from ui.widgets import session
from ui.widgets.controls import control

_FOR_A_NETWORK: tuple[Entrant, ...] = tuple(
    (("solver", name),) for name in ("gd", "momentum", "adam", "lbfgs")
)


def _entrants_for(visitor: Visitor, model: Model) -> dict[str, Any]:
    """Unless the user has chosen them, a network has entrants of its own."""
    opening, settings = visitor.page.opening, visitor.settings
    if model.is_network:
        is_as_usual = settings.entrants in (opening.entrants, guesses.untuned(opening.entrants))
        return {"entrants": _FOR_A_NETWORK, "standardize": True} if is_as_usual else {}
    if settings.entrants != _FOR_A_NETWORK:
        return {}
    standardize = (opening if settings.sample == opening.sample else settings).standardize
    return {"entrants": opening.entrants, "standardize": standardize}


def switch_model(visitor: Visitor, name: str) -> dict[str, Any]:
    """A sample that the new model cannot fit is replaced by one that it can."""
    old, new = MODELS[visitor.settings.model], MODELS[name]
    is_unsuited = new.loss.targets != old.loss.targets or new.is_curve != old.is_curve
    sample = SAMPLES.get(visitor.settings.sample)
    if new.is_network or old.is_network:
        is_unsuited = not (sample and sample.suits(new))
    entrants = _entrants_for(visitor, new)
    if sample and is_unsuited:
        return {"model": name, "sample": new.sample, "target": None, "features": None, **entrants}
    if new.is_curve and visitor.settings.formula == Settings.formula:
        own_page = visitor.pages.get(name)
        if own_page and own_page.settings.sample == visitor.settings.sample:
            return {"model": name, "formula": own_page.settings.formula, **entrants}
        return {"model": name, "formula": next(iter(USUAL_CURVES.values())), **entrants}
    return {"model": name, **entrants}


def race_page(opening: Settings, hint: str) -> None:
    visitor = session.enter("race", opening)
    entered = visitor.settings.entrants or opening.entrants
    visitor.page.settings = replace(visitor.settings, entrants=entered, surface=None)
    with st.sidebar:
        titles = {name: model.title for name, model in MODELS.items()}
        control(st.selectbox, "model", to_changes=switch_model, options=titles)
    sidebar = partial(page.table_controls, entrants.controls)
    page.show(visitor, ("race",), sidebar, {"Finishing table": standings.show}, hint)
