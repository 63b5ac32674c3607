"""The line-up of a race."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.fitting.descent import choose_solver, rate_of
from core.settings import Entrant
from core.settings.fields import MAX_ENTRANTS
from core.solvers import SOLVERS
from ui.compute.experiment import Experiment
from ui.sidebar import optimizer
from ui.views.race import racers
from ui.widgets import text
from ui.widgets.controls import change_button, control


def _control_for(entrants: tuple[Entrant, ...], index: int) -> optimizer.Control:
    def own(widget: Callable[..., Any], setting: str, shown: Any, **options: Any) -> None:
        def to_changes(value: Any) -> dict[str, Any]:
            # Another method starts from its own defaults.
            changed = ({} if setting == "solver" else dict(entrants[index])) | {setting: value}
            return {"entrants": [*entrants[:index], changed, *entrants[index + 1 :]]}

        control(widget, setting, shown, to_changes, within=f"entrant-{index}-", **options)

    return own


def controls(experiment: Experiment) -> None:
    entrants = experiment.settings.entrants
    for index, racer in enumerate(racers(experiment)):
        with st.expander(
            f"{index + 1}\\. {racer.label}", key=f"entrant-{index}-of-{len(entrants)}"
        ):
            own = _control_for(entrants, index)
            optimizer.solver_menu(racer.experiment, own)
            if racer.objection:
                text.notice(racer.objection)
            else:
                if rate := rate_of(choose_solver(experiment.fit, racer.experiment.settings)):
                    own(
                        st.number_input,
                        "learning_rate",
                        rate,
                        format="%g",
                        step=rate / 4,
                    )
                optimizer.solver_options(racer.experiment, own)
            others = [*entrants[:index], *entrants[index + 1 :]]
            change_button(
                "Withdraw",
                {"entrants": others},
                key=f"withdraw-{index}-of-{len(entrants)}",
                disabled=not others,
            )
    if len(entrants) < MAX_ENTRANTS:
        entered = {dict(entrant)["solver"] for entrant in entrants}
        newcomer = next(
            name
            for name, solver in SOLVERS.items()
            if name not in entered and not solver.objection(experiment.fit.problem)
        )
        change_button("Add an entrant", {"entrants": [*entrants, {"solver": newcomer}]})
    with st.expander("Start and stop"):
        optimizer.start_and_stop(experiment)
