"""Mounts the stage, and takes the changes that it settles on."""

from dataclasses import replace

import streamlit as st

from core.errors import InputError
from ui.panels import wire
from ui.panels.scene import Composer
from ui.stage.component import mount
from ui.widgets import session, text

_KEY = "stage"


def _receive() -> None:
    message, visitor = st.session_state[_KEY].get("message"), session.visitor()
    if not message or message["number"] == visitor.answered:
        return
    if message["changes"]:
        visitor.change(message["changes"])
    visitor.answered = message["number"]
    visitor.gesture = replace(
        visitor.gesture, dragging=message["dragging"], has_webgl=message["webgl"]
    )


def show(compose: Composer) -> None:
    visitor = session.visitor()
    visitor.compose = compose
    try:
        with session.patience():
            scene = compose(visitor.experiment(), visitor.gesture)
    except InputError as refusal:
        text.notice(str(refusal))
        return
    data = {"visit": visitor.identity, "answered": visitor.answered, "scene": wire.dumps(scene)}
    mount(_KEY, "mount.js", data, on_message_change=_receive)
