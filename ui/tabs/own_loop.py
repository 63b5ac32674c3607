"""Why is my gradient descent wrong? Only numbers are pasted; no code of the user's runs."""

import streamlit as st

from core.errors import InputError
from core.settings import DECLARED
from core.wording import figure, quoted
from data.iterates import MOST_CHARACTERS
from ui.compute.experiment import Experiment
from ui.panels.own_loop import finding_for, pasted_ghost
from ui.scene.wire import Json
from ui.state.visitor import Visitor
from ui.widgets import session, text
from ui.widgets.controls import change_button

_NOTHING_PASTED = "", 0.01


def _key(experiment: Experiment) -> str:
    """Each table and model keeps its own pasted θs and α."""
    settings = experiment.settings
    return f"loop {settings.model} {settings.sample} {settings.file}"


def ghosts(visitor: Visitor, experiment: Experiment) -> list[Json]:
    printed, rate = visitor.typed.get(_key(experiment), _NOTHING_PASTED)
    try:
        return [pasted_ghost(experiment, printed, rate)] if printed.strip() else []
    except InputError:  # the tab says what is wrong
        return []


def show(experiment: Experiment) -> None:
    visitor, fit, name = session.visitor(), experiment.fit, _key(experiment)
    printed, rate = visitor.typed.get(name, _NOTHING_PASTED)
    strength, terms = fit.problem.penalty.strength, quoted(fit.design.names)
    penalty = f" with λ = {figure(strength, 6)}" if strength else ""
    task = f"Run your own gradient descent on this table{penalty}"
    text.fine_print([f"{task}, print θ at every step ({terms}), and paste it here."])

    def keep() -> None:
        visitor.typed[name] = st.session_state[f"{name} θ"], st.session_state[f"{name} α"]

    with st.form("loop", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        example = "[0. 0.]\n[0.058391 0.653288]\n[0.062892 0.77001]"
        st.text_area(
            "Your θs", printed, max_chars=MOST_CHARACTERS, key=f"{name} θ", placeholder=example
        )
        low, high = DECLARED["learning_rate"].bounds
        st.number_input("Your α", low, high, rate, format="%g", key=f"{name} α", width=160)
        st.form_submit_button("Check my loop", on_click=keep, type="primary")
    if not printed.strip():
        return
    finding = finding_for(experiment, printed, rate)
    is_sound = finding.name in ("correct", "no-half", "standardized")
    text.notice(finding.message, "info" if is_sound else "warning")
    copied = ("solver", "standardize", "learning_rate", "start", "strength", "schedule", "view")
    changes = {setting: getattr(finding.settings, setting) for setting in copied}
    change_button("Play the correct run beside yours", changes)
