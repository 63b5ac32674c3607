"""A curve's formula, its loss, and where its parameters start."""

from contextlib import suppress
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.curves.usual import usual_curves
from core.errors import InputError, Mendable
from core.formulas.tree import FUNCTIONS
from core.settings import Settings
from data.preparing.curves import column_called
from data.samples import SAMPLES
from data.table import Ambiguous
from ui.compute.experiment import Experiment
from ui.state.actions import Changes
from ui.state.visitor import Visitor
from ui.widgets import drafts, text
from ui.widgets.controls import control

_OWN = "Your own formula"
_HELP = (
    "Names of columns are data, and any other names are fitted. x stands for the chosen column. "
    f"Put a name with blanks in quotes. It may have ^, brackets, pi and {', '.join(FUNCTIONS)}."
)
_STILL_THE_SAMPLES = "This sine is the sample's formula. Choose a curve on the left, or type yours."
_NEAR, _ONES, _RANDOM, _CHOSEN = "Near the best found", "All ones", "Random", "Chosen"


def _retype(visitor: Visitor, formula: str, has_picture: bool) -> Changes:
    changes: Changes = {"formula": formula}
    if visitor.settings.target_is_guessed:  # the formula may show that the guess was wrong
        changes["target"] = None

    def check() -> None:
        with suppress(Mendable, Ambiguous):  # the page asks these, with buttons to answer them
            _ = visitor.experiment_after(changes).formulation

    return changes if not has_picture or drafts.accepted(visitor, formula, check) else {}


def formula_controls(visitor: Visitor, has_picture: bool, above_stage: DeltaGenerator) -> None:
    formula, menu = drafts.shown(visitor, above_stage), usual_curves(lambda name: False)
    with suppress(InputError):
        table = visitor.table()
        menu = usual_curves(lambda name: column_called(table, name) is not None)
    retype = partial(_retype, has_picture=has_picture)

    def choose(visitor: Visitor, title: str | None) -> Changes:
        return retype(visitor, menu[title]) if title else {}

    if has_picture and visitor.settings.has_own_table and formula == SAMPLES["wave"].formula:
        with above_stage:
            text.notice(_STILL_THE_SAMPLES, "info")

    title = next((title for title, own in menu.items() if own == formula), None)
    control(st.selectbox, "usual-curve", title, choose, "Curve", options=[*menu], placeholder=_OWN)
    typed = "" if formula == Settings.formula else formula
    control(st.text_input, "formula", typed, retype, "Formula", help=_HELP)


def loss_control() -> None:
    hint = "Under Huber's loss, a wild point pulls no harder than one that is δ off."
    titles = {"squared": "Squared", "huber": "Huber"}
    control(st.segmented_control, "loss", options=titles, required=True, help=hint)


def _start(experiment: Experiment) -> list[float]:
    """In the user's units."""
    fit, settings = experiment.fit, experiment.settings
    values = settings.start or fit.problem.to_user(fit.starts(settings)[0]).tolist()
    return [float(f"{value:.12g}") for value in values]


def _choose_start(visitor: Visitor, kind: str) -> Changes:
    start = _start(visitor.experiment())
    chosen = {_ONES: [1.0] * len(start), _CHOSEN: start}
    return {"start": chosen.get(kind), "random_start": kind == _RANDOM}


def _move_start(visitor: Visitor, typed: str, name: str) -> Changes:
    experiment = visitor.experiment()
    start = dict(zip(experiment.fit.parameter_names, _start(experiment), strict=True))
    try:
        start[name] = float(typed.replace("−", "-"))
    except ValueError:
        visitor.notices = [f"The start of {name} must be a number, such as 0.5 or 2e-9."]
        return {}
    return {"start": list(start.values())}


def start_controls(experiment: Experiment) -> None:
    settings, start = experiment.settings, _start(experiment)
    kind = _RANDOM if settings.random_start else _NEAR
    if settings.start:
        kind = _ONES if set(start) == {1} else _CHOSEN
    hint = "All ones is where SciPy's curve_fit starts, unless it is told otherwise."
    kinds = [_NEAR, _ONES, _RANDOM, _CHOSEN]
    control(st.selectbox, "start-kind", kind, _choose_start, "Start from", options=kinds, help=hint)
    for name, value in zip(experiment.fit.parameter_names, start, strict=True):
        move, label = partial(_move_start, name=name), f"Start of {text.verbatim(name)}"
        control(st.text_input, f"start-of-{name}", f"{value:.12g}", move, label)
