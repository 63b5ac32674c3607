"""The line-up of a race."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core.fitting.descent import choose_solver
from core.settings import Entrant
from core.settings.fields import MAX_ENTRANTS
from ui.compute.experiment import Experiment
from ui.sidebar import optimizer
from ui.state import actions
from ui.state.visitor import Visitor
from ui.views.race import racers
from ui.widgets import text
from ui.widgets.controls import change_button, control


def _control_for(entrants: tuple[Entrant, ...], index: int) -> optimizer.Control:
    def own(widget: Callable[..., Any], setting: str, shown: Any, **options: Any) -> None:
        def tune(visitor: Visitor, value: Any) -> actions.Changes:
            return actions.tune_entrant(visitor, entrants, index, setting, value)

        control(widget, setting, shown, tune, within=f"entrant-{index}-", **options)

    return own


def controls(experiment: Experiment) -> None:
    entrants = experiment.settings.entrants
    for index, racer in enumerate(racers(experiment)):
        name = f"{index}-of-{len(entrants)}"
        with st.expander(f"{index + 1}\\. {racer.label}", key=f"entrant-{name}"):
            own = _control_for(entrants, index)
            optimizer.solver_menu(racer.experiment, own)
            if racer.objection:
                text.notice(racer.objection)
            else:
                if rate := choose_solver(experiment.fit, racer.experiment.settings).rate:
                    own(st.number_input, "learning_rate", rate, format="%g", step=rate / 4)
                optimizer.solver_options(racer.experiment, own)
            withdraw = partial(actions.withdraw, shown=entrants, index=index)
            change_button("Withdraw", withdraw, key=f"withdraw-{name}", disabled=len(entrants) == 1)
    if len(entrants) < MAX_ENTRANTS:
        change_button("Add an entrant", actions.add_entrant)
    with st.expander("Start and stop"):
        optimizer.start_and_stop(experiment)
