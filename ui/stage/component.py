"""Mounts the stage, and takes the changes that it settles on."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from core.errors import InputError
from ui import session, text
from ui.scenes.scene import Composer
from ui.stage import assets, previews, wire

_KEY = "stage"
_LOADER = """
export default async (component) =>
  (await import(location.origin + component.data.folder + "{module}")).default(component);
"""


def component(name: str, module: str) -> Callable[..., Any]:
    """A component whose code is one of the stage's modules."""
    script = _LOADER.replace("{module}", module)
    return st.components.v2.component(name, js=script, isolate_styles=False)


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
    data = {
        "folder": assets.folder_url(),
        "previews": previews.url(),
        "visit": visit.identity,
        "answered": visit.answered,
        "scene": wire.dumps(scene),
    }
    component("descent_stage", "mount.js")(key=_KEY, data=data, on_message_change=_receive)
