"""Which solver, and how it starts and stops. Only what the solver uses is shown."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from core.fitting.descent import choose_solver
from core.settings import Settings
from core.settings.fields import MAX_ENTRANTS
from core.solvers import ENTRANTS, SOLVERS
from core.solvers.base import RateSolver
from ui.compute.experiment import Experiment
from ui.panels.parameters import units
from ui.scene.glossary import define
from ui.sidebar import network
from ui.state.visitor import Visitor
from ui.widgets.controls import control

_SCHEDULES = {
    "constant": "Constant",
    "decay": "Decaying",
    "step": "Halved in steps",
    "cosine": "Cosine",
    "search": "Line search",
}
_PERIODS = {"step": "Steps between halvings", "cosine": "Steps to fall to zero and restart"}
_ABOUT_STOPPING = "Ends the run at the step where the held-out rows are predicted best."
Control = Callable[..., None]


def controls(experiment: Experiment) -> None:
    settings = experiment.settings
    has_race = experiment.model.is_curve or experiment.model.is_network
    is_alone = not (has_race and settings.entrants)
    with st.container():
        if is_alone:
            solver_menu(experiment, control)
    with st.expander("Optimizer options"):
        with st.container():
            if is_alone:
                schedule(experiment.runnable, control)
                if experiment.fit.network:
                    _without_a_slider(experiment.runnable)
        if has_race:
            race_menu(settings, _titles(experiment))
        start_and_stop(experiment)


def _titles(experiment: Experiment) -> dict[str, str]:
    """Of the solvers on offer. One that is already chosen stays, and is told why it cannot run."""
    has_hessian = experiment.subject.problem.has_hessian
    return {
        name: solver.title
        for name, solver in SOLVERS.items()
        if has_hessian or not solver.uses_hessian or name == experiment.settings.solver
    }


def race_menu(settings: Settings, titles: dict[str, str]) -> None:
    entered = dict.fromkeys(dict(entrant)["solver"] for entrant in settings.entrants)
    racing = [name for name in entered if name in titles]
    looks: dict[str, Any] = {
        "max_selections": MAX_ENTRANTS,
        "placeholder": "Choose optimizers",
        "select_all": False,
    }
    control(st.multiselect, "racing", racing, _racing, "Race", options=titles, **looks)


def _racing(visitor: Visitor, names: list[str]) -> dict[str, Any]:
    """A race begins with the optimizer that was running alone."""
    settings = visitor.settings
    names = names if settings.entrants else [*dict.fromkeys([settings.solver, *names])]
    return {"entrants": [{"solver": name} for name in names[:MAX_ENTRANTS]], "many_starts": False}


def solver_menu(experiment: Experiment, control: Control) -> None:
    name = experiment.settings.solver if experiment.settings.solver in SOLVERS else "gd"
    control(st.selectbox, "solver", name, options=_titles(experiment))


def _schedule_of(solver: RateSolver, settings: Settings) -> str:
    if settings.schedule == "search" and solver.searching():
        return "search"
    if solver.period:
        return solver.schedule
    decays = solver.decay or (settings.decay == 0 and settings.schedule != "constant")
    return "decay" if decays else "constant"


def schedule(experiment: Experiment, control: Control) -> None:
    settings = experiment.settings
    without_search = replace(settings, schedule=None) if settings.schedule == "search" else settings
    solver = choose_solver(experiment.subject, without_search)
    if not isinstance(solver, RateSolver):
        return
    offered = [name for name in _SCHEDULES if name != "search" or solver.searching()]
    current = _schedule_of(solver, settings)
    control(st.selectbox, "schedule", current, options=offered, format_func=_SCHEDULES.get)
    if current == "decay":
        formula = "The rate at each step is α / (1 + decay × step)."
        control(st.number_input, "decay", solver.decay, help=formula, format="%g")
    if current in _PERIODS:
        control(st.number_input, "period", solver.period, label=_PERIODS[current], step=50)


def _momentum(experiment: Experiment, control: Control) -> None:
    solver = choose_solver(experiment.subject, experiment.settings)
    if (beta := solver.momentum(experiment.subject.problem)) is not None:
        control(st.slider, "beta", beta, step=0.01)


def _without_a_slider(experiment: Experiment) -> None:
    """What a network's stage has no room for."""
    solver = choose_solver(experiment.subject, experiment.settings)
    if solver.takes_batches:
        control(st.number_input, "batch_size", solver.batch_size, help=define("batch size"))
    if solver.is_adaptive:
        _momentum(experiment, control)


def solver_options(experiment: Experiment, control: Control) -> None:
    """For a racer. A run that is alone has all but its schedule as sliders on the stage."""
    schedule(experiment, control)
    solver = choose_solver(experiment.subject, experiment.settings)
    _momentum(experiment, control)
    if solver.batch_size:
        control(st.number_input, "batch_size", solver.batch_size)


def _stop_at(_: Visitor, change: float | None) -> dict[str, Any]:
    return {"min_change": change or None}  # zero means never


def _typed_start(_: Visitor, typed: str) -> dict[str, Any]:
    try:
        return {"start": [float(part) for part in typed.replace("−", "-").split(",")]}
    except ValueError:
        return {"start": typed}  # refused with a notice


def _start(experiment: Experiment) -> None:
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
        control(st.text_input, "start", typed, _typed_start, help=units(experiment.fit))


def start_and_stop(experiment: Experiment) -> None:
    settings = experiment.settings
    is_network = settings.has_hidden_layers
    if is_network:
        network.start_control()
    elif not experiment.model.is_curve:  # which has a place of its own for the start
        _start(experiment)
    is_drawn = (settings.random_start and not settings.start) or settings.many_starts or is_network
    running = {settings.solver, *(dict(entrant)["solver"] for entrant in settings.entrants)}
    if is_drawn or any("seed" in ENTRANTS[n].settings for n in running & {*ENTRANTS}):
        control(st.number_input, "seed")
    control(st.number_input, "steps", step=500)
    with st.container():
        if is_network and experiment.held_out and not settings.entrants:
            control(st.toggle, "early_stopping", help=_ABOUT_STOPPING)
    control(st.number_input, "min_change", to_changes=_stop_at, format="%g", placeholder="never")
