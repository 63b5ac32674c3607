"""Mounts the stage, and takes the changes that it settles on."""

from dataclasses import replace

import streamlit as st

from core.errors import InputError
from ui import session, text
from ui.scenes.scene import Composer
from ui.stage import assets, wire

_KEY = "stage"


def _receive() -> None:
    message, visit = st.session_state[_KEY].get("message"), session.visit()
    if not message or message["number"] == visit.answered:
        return
    if message["changes"]:
        visit.change(message["changes"])
    visit.answered = message["number"]
    visit.gesture = replace(visit.gesture, dragging=message["dragging"], has_webgl=message["webgl"])


def show(compose: Composer) -> None:
    visit = session.visit()
    visit.compose = compose
    try:
        with session.patience():
            scene = compose(visit.lab(), visit.gesture)
    except InputError as refusal:
        text.notice(str(refusal))
        return
    data = {"visit": visit.identity, "answered": visit.answered, "scene": wire.dumps(scene)}
    assets.mount(_KEY, "mount.js", data, on_message_change=_receive)
