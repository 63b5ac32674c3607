from dataclasses import replace
from functools import partial

from core.settings import Settings
from ui import page, session
from ui.sidebar import optimizer
from ui.tabs import data, export, predict, results

_COMMON_VIEWS = ("descent", "step", "diagnostics")


def model_page(opening: Settings, extra_views: tuple[str, ...]) -> None:
    visit = session.enter(opening.model, opening)
    visit.place.settings = replace(visit.settings, model=opening.model)  # whatever a link says
    views = (*_COMMON_VIEWS, *extra_views)
    tabs: page.Tabs = {
        "Results": results.show,
        "Predict": predict.show,
        "Data": lambda lab: data.show(visit, visit.table(), lab),
        "Export": partial(export.show, views=views),
    }
    page.show(visit, views, optimizer.controls, tabs)
