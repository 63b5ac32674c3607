"""The line-up of a race."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.descent import choose_solver, rate_of
from core.settings import MAX_ENTRANTS, Entrant
from core.solvers import SOLVERS
from ui import text
from ui.lab import Lab
from ui.scenes.race import racers
from ui.sidebar import optimizer
from ui.sidebar.widgets import change_button, control


def _control_for(entrants: tuple[Entrant, ...], index: int) -> optimizer.Control:
    def own(
        widget: Callable[..., Any], label: str, setting: str, shown: Any, **options: Any
    ) -> None:
        def to_changes(value: Any) -> dict[str, Any]:
            # Another method starts from its own defaults.
            changed = ({} if setting == "solver" else dict(entrants[index])) | {setting: value}
            return {"entrants": [*entrants[:index], changed, *entrants[index + 1 :]]}

        control(widget, label, f"entrant-{index}-{setting}", shown, to_changes, **options)

    return own


def controls(lab: Lab) -> None:
    entrants = lab.settings.entrants
    for index, racer in enumerate(racers(lab)):
        with st.expander(
            f"{index + 1}\\. {racer.label}", key=f"entrant-{index}-of-{len(entrants)}"
        ):
            own = _control_for(entrants, index)
            optimizer.solver_menu(racer.lab, own)
            if racer.objection:
                text.notice(racer.objection)
            else:
                if rate := rate_of(choose_solver(lab.fit, racer.lab.settings)):
                    own(
                        st.number_input,
                        "Learning rate α",
                        "learning_rate",
                        rate,
                        format="%g",
                        step=rate / 4,
                    )
                optimizer.solver_options(racer.lab, own)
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
            if name not in entered and not solver.objection(lab.fit.problem)
        )
        change_button("Add an entrant", {"entrants": [*entrants, {"solver": newcomer}]})
    with st.expander("Start and stop"):
        optimizer.start_and_stop(lab)
