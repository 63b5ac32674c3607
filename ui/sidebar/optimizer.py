"""Which solver, and how it starts and stops. Only what the solver uses is shown."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.descent import choose_solver, options_of
from core.settings import MAX_BATCH, MAX_STEPS
from core.solvers import SOLVERS
from ui.lab import Lab
from ui.sidebar.widgets import control

_SCHEDULES = {"constant": "Constant", "decay": "Decaying", "search": "Line search"}
Control = Callable[..., None]


def controls(lab: Lab) -> None:
    solver_menu(lab, control)
    with st.expander("Optimizer options"):
        solver_options(lab.runnable, control)
        start_and_stop(lab)


def solver_menu(lab: Lab, control: Control) -> None:
    name = lab.settings.solver if lab.settings.solver in SOLVERS else "gd"
    titles = {name: solver.title for name, solver in SOLVERS.items()}
    control(st.selectbox, "Optimizer", "solver", name, options=list(titles), format_func=titles.get)


def solver_options(lab: Lab, control: Control) -> None:
    solver = choose_solver(lab.fit, lab.settings)
    options, values = options_of(type(solver)), vars(solver)
    if "decay" in options:
        decays = values["decay"] or (
            lab.settings.decay == 0 and lab.settings.schedule != "constant"
        )
        offered = [name for name in _SCHEDULES if name != "search" or "line_search" in options]
        current = "search" if values.get("line_search") else "decay" if decays else "constant"
        control(
            st.selectbox,
            "Rate over time",
            "schedule",
            current,
            options=offered,
            format_func=_SCHEDULES.get,
        )
        if current == "decay":
            limits = {"min_value": 0.0, "max_value": 1000.0, "format": "%g"}
            control(
                st.number_input,
                "Decay",
                "decay",
                values["decay"],
                help="α / (1 + decay × step)",
                **limits,
            )
    is_fista = solver.name == "nesterov" and lab.fit.problem.penalty.has_l1
    if "beta" in options and not is_fista:
        control(
            st.slider,
            "Momentum β",
            "beta",
            values["beta"],
            min_value=0.0,
            max_value=0.999,
            step=0.01,
        )
    if "batch_size" in options:
        control(
            st.number_input,
            "Batch size",
            "batch_size",
            values["batch_size"],
            min_value=1,
            max_value=MAX_BATCH,
        )


def _start_changes(choice: str) -> dict[str, Any]:
    return {} if choice == "Chosen" else {"random_start": choice == "Random", "start": None}


def _typed_start(typed: str) -> dict[str, Any]:
    try:
        return {"start": [float(part) for part in typed.replace("−", "-").split(",")]}
    except ValueError:
        return {"start": typed}  # refused with a notice


def start_and_stop(lab: Lab) -> None:
    settings = lab.settings
    start = "Chosen" if settings.start else "Random" if settings.random_start else "Zero"
    zeros = [0.0] * lab.fit.coefficient_count
    control(
        st.selectbox,
        "Start",
        "start-kind",
        start,
        lambda choice: _start_changes(choice) or {"start": zeros},
        options=["Zero", "Random", "Chosen"],
    )
    if settings.start:
        typed = ", ".join(f"{value:.12g}" for value in settings.start)
        control(st.text_input, "Starting parameters, intercept first", "start", typed, _typed_start)
    if start == "Random" or "sgd" in (
        settings.solver,
        *(dict(e)["solver"] for e in settings.entrants),
    ):
        control(st.number_input, "Seed", "seed", min_value=0, max_value=2**32)
    control(st.number_input, "Most steps", "steps", min_value=1, max_value=MAX_STEPS, step=500)
    control(
        st.number_input,
        "Stop when the cost changes by less than",
        "min_change",
        to_changes=lambda change: {"min_change": change or None},
        min_value=0.0,
        format="%g",
        placeholder="never",
    )
