"""Mounts the stage and answers it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from core.errors import InputError
from ui import session, text
from ui.lab import Lab
from ui.scenes.scene import Gesture, Scene
from ui.stage import assets, wire

_KEY = "line"
_FRAGMENT = "stage-alone"
_LOADER = """
export default async (component) =>
  (await import(location.origin + component.data.folder + "{module}")).default(component);
"""


def component(name: str, module: str) -> Callable[..., Any]:
    """A component whose code is one of the stage's modules."""
    script = _LOADER.replace("{module}", module)
    return st.components.v2.component(name, js=script, isolate_styles=False)


@dataclass
class _Conversation:
    answered: int = 0  # the number of the last message
    gesture: Gesture = field(default_factory=Gesture)


def _conversation() -> _Conversation:
    conversation: _Conversation = st.session_state.setdefault("conversation", _Conversation())
    return conversation


def gesture() -> Gesture:
    return _conversation().gesture


def _receive() -> None:
    message, conversation = st.session_state[_KEY].get("message"), _conversation()
    if not message or message["number"] == conversation.answered:
        return
    if message["changes"]:
        session.visit().change(message["changes"])
    conversation.answered = message["number"]
    conversation.gesture = Gesture(
        message["dragging"], message["wantsSweep"], message["webgl"], conversation.gesture.memory
    )
    # The rest of the page can wait until the hand lets go.
    if not message["settles"] and session.visit().page_is_whole:
        st.rerun(_FRAGMENT)


def show(compose: Callable[[Lab, Gesture], Scene]) -> None:
    @st.fragment(key=_FRAGMENT)
    def stage() -> None:
        visit, conversation = session.visit(), _conversation()
        try:
            with session.patience():
                scene = compose(visit.lab(), conversation.gesture)
        except InputError as refusal:
            text.notice(str(refusal))
            return
        conversation.gesture = replace(conversation.gesture, wants_sweep=False)
        data = {
            "folder": assets.folder_url(),
            "visit": visit.identity,
            "answered": conversation.answered,
            "scene": wire.dumps(scene),
        }
        component("descent_stage", "mount.js")(key="stage", data=data)

    # Messages come in through a component outside the fragment. From inside it they could not
    # interrupt work in progress.
    folder = {"folder": assets.folder_url()}
    component("descent_line", "channel.js")(key=_KEY, data=folder, on_message_change=_receive)
    stage()
