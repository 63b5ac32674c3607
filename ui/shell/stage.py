"""Mounts the stage, and applies the changes that it sends."""

import streamlit as st

from core.errors import InputError
from ui.compute.experiment import Experiment
from ui.scene import wire
from ui.scene.pieces import Composer
from ui.stage.component import mount
from ui.state import actions
from ui.tabs import embed
from ui.widgets import session, text

_KEY = "stage"


def _receive() -> None:
    """A message repeats the requests that have not been answered yet, so each is numbered."""
    message, visitor = st.session_state[_KEY].get("message"), session.visitor()
    if not message or message["requests"][-1]["number"] <= visitor.stage.answered:
        return
    for request in message["requests"]:
        if request["number"] > visitor.stage.answered:
            visitor.stage.answered = request["number"]
            visitor.perform(actions.asked_by_the_stage(request["changes"]))
    visitor.stage.dragging, visitor.stage.has_webgl = message["dragging"], message["webgl"]


def show(compose: Composer, experiment: Experiment | None = None) -> None:
    """Pass the page's own experiment, so that the stage and the tabs show the same progress."""
    visitor = session.visitor()
    stage, answered = visitor.stage, visitor.stage.answered
    stage.compose = compose
    try:
        with session.patience():
            experiment = experiment or visitor.experiment("first")
            scene = stage.scene(experiment, stage.dragging)
    except InputError as refusal:
        text.notice(str(refusal))
        return
    stage.settings = experiment.settings
    data = {"visit": visitor.identity, "answered": answered, "scene": wire.dumps(scene)}
    mount(_KEY, "mount.js", data, on_message_change=_receive, on_embed_change=embed.ask)
    embed.show_if_asked(scene)
