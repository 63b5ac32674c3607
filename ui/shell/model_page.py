from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from core.objective.models import MODELS
from core.settings import Settings
from ui.shell import page
from ui.sidebar import optimizer
from ui.tabs import own_loop, predict, results
from ui.widgets import session

_PAGES = Path(__file__).resolve().parents[2] / "pages"
_COMMON_VIEWS = ("descent", "step", "diagnostics")


def model_page(opening: Settings, extra_views: tuple[str, ...] = (), hint: str = "") -> None:
    # The stage asks for another model's page by changing the model.
    left = session.visitor().pages.get(opening.model)
    if left and (wanted := left.settings).model != opening.model:
        left.settings = left.history[next(reversed(left.history))]
        st.session_state["handed over"] = wanted
        st.switch_page(_PAGES / f"{MODELS[wanted.model].address.replace('-', '_')}.py")
    visitor = session.enter(opening.model, opening)
    settings = st.session_state.pop("handed over", visitor.settings)
    # The page decides the model, whatever a link says.
    visitor.page.settings = replace(settings, model=opening.model, surface=None)
    tabs: page.Tabs = {"Results": results.show, "Predict": predict.show}
    if MODELS[opening.model].is_linear:
        tabs["Your loop"] = own_loop.show
    sidebar = partial(page.table_controls, optimizer.controls)
    page.show(visitor, (*_COMMON_VIEWS, *extra_views), sidebar, tabs, hint)
