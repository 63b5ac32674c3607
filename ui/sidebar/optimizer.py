"""Which solver, and how it starts and stops. Only what the solver uses is shown."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from core.fitting.descent import choose_solver
from core.solvers import ENTRANTS, SOLVERS
from core.solvers.base import RateSolver
from ui.compute.experiment import Experiment
from ui.panels.parameters import units
from ui.state.visitor import Visitor
from ui.widgets.controls import control

_SCHEDULES = {"constant": "Constant", "decay": "Decaying", "search": "Line search"}
Control = Callable[..., None]


def controls(experiment: Experiment) -> None:
    solver_menu(experiment, control)
    with st.expander("Optimizer options"):
        solver_options(experiment.runnable, control)
        start_and_stop(experiment)


def solver_menu(experiment: Experiment, control: Control) -> None:
    name = experiment.settings.solver if experiment.settings.solver in SOLVERS else "gd"
    titles = {name: solver.title for name, solver in SOLVERS.items()}
    control(st.selectbox, "solver", name, options=titles)


def solver_options(experiment: Experiment, control: Control) -> None:
    settings = experiment.settings
    searches = settings.schedule == "search"
    without_search = replace(settings, schedule=None) if searches else settings
    solver = choose_solver(experiment.fit, without_search)
    if isinstance(solver, RateSolver):
        offered = [name for name in _SCHEDULES if name != "search" or solver.searching()]
        decays = solver.decay or (settings.decay == 0 and settings.schedule != "constant")
        current = "search" if searches and solver.searching() else "decay" if decays else "constant"
        control(st.selectbox, "schedule", current, options=offered, format_func=_SCHEDULES.get)
        if current == "decay":
            formula = "α / (1 + decay × step)"
            control(st.number_input, "decay", solver.decay, help=formula, format="%g")
    if (beta := solver.momentum(experiment.fit.problem)) is not None:
        control(st.slider, "beta", beta, step=0.01)
    if solver.batch_size:
        control(st.number_input, "batch_size", solver.batch_size)


def _stop_at(_: Visitor, change: float | None) -> dict[str, Any]:
    return {"min_change": change or None}  # zero means never


def _typed_start(_: Visitor, typed: str) -> dict[str, Any]:
    try:
        return {"start": [float(part) for part in typed.replace("−", "-").split(",")]}
    except ValueError:
        return {"start": typed}  # refused with a notice


def start_and_stop(experiment: Experiment) -> None:
    settings = experiment.settings
    usual = "Level with the data" if experiment.fit.problem.usual_start.any() else "Zero"
    start = "Chosen" if settings.start else "Random" if settings.random_start else usual
    zeros = [0.0] * len(experiment.fit.coefficient_names)

    def choose(_: Visitor, kind: str) -> dict[str, Any]:
        if kind == "Chosen":
            return {"start": zeros}
        return {"random_start": kind == "Random", "start": None}

    control(st.selectbox, "start-kind", start, choose, "Start", options=[usual, "Random", "Chosen"])
    if settings.start:
        typed = ", ".join(f"{value:.12g}" for value in settings.start)
        control(st.text_input, "start", typed, _typed_start, help=units(settings.standardize))
    running = {settings.solver, *(dict(entrant)["solver"] for entrant in settings.entrants)}
    if start == "Random" or any("seed" in ENTRANTS[n].settings for n in running & {*ENTRANTS}):
        control(st.number_input, "seed")
    control(st.number_input, "steps", step=500)
    control(st.number_input, "min_change", to_changes=_stop_at, format="%g", placeholder="never")
