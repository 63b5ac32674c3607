"""A network's activation and start. Its layers are edited on the diagram, or typed here."""

import re
from typing import Any

import streamlit as st

from core.objective.passes import ACTIVATIONS
from ui.compute.experiment import Experiment
from ui.scene.glossary import define
from ui.state import actions
from ui.state.visitor import Visitor
from ui.widgets.controls import control

_STARTS = {
    "scaled": "Scaled random",
    "small": "Too small",
    "large": "Too large",
    "zero": "All zero",
}
_TASKS = {"number": "Predict a number", "classes": "Predict classes"}


def activation_control(experiment: Experiment | None) -> None:
    if experiment and (network := experiment.fit.network):
        titles = {name: activation.title for name, activation in ACTIVATIONS.items()}
        shown = network.predictor.activation
        control(st.selectbox, "activation", shown, options=titles, help=define("activation"))


def start_control() -> None:
    control(st.selectbox, "init", options=_STARTS)


def _typed_layers(visitor: Visitor, typed: str) -> dict[str, Any]:
    parts = re.findall(r"[^\s,;()\[\]]+", typed)
    # What is not a number is refused with a notice.
    hidden = [int(part) if part.isdecimal() and len(part) < 9 else part for part in parts]
    return actions.set_layers(visitor, [] if hidden == [0] else hidden)


def layers_control(visitor: Visitor, experiment: Experiment | None) -> None:
    hidden = visitor.settings.hidden
    if experiment and experiment.fit.network:
        hidden = experiment.fit.network.predictor.hidden
    typed = ", ".join(map(str, hidden or ()))
    control(st.text_input, "hidden", typed, _typed_layers, placeholder="None")


def task_control(has_classes: bool) -> None:
    control(st.selectbox, "task", "classes" if has_classes else "number", options=_TASKS)
