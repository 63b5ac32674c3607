"""Why is my gradient descent wrong? Only numbers are pasted; no code of the user's runs."""

import streamlit as st

from core.errors import InputError
from core.settings import DECLARED
from core.wording import count, figure, listing, quote
from data.printouts import MOST_CHARACTERS
from ui.compute.experiment import Experiment
from ui.export import spreadsheets
from ui.panels.own_loop import finding_for, pasted_ghost
from ui.scene.wire import Json
from ui.state.visitor import Visitor
from ui.tabs import downloads
from ui.widgets import session, text
from ui.widgets.controls import change_button

_NOTHING_PASTED = "", None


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


def _task(experiment: Experiment) -> list[str]:
    design, penalty = experiment.fit.design, experiment.fit.problem.penalty
    task = "Run your own loop on this table, print θ as it goes, and paste what it printed."
    weights = count(len(design.terms), "weight")
    theta = f"an intercept and {weights}" if design.intercept else weights
    each = " for each class" if experiment.fit.problem.loss.outputs > 1 else ""
    uses = []
    if penalty.strength:
        uses.append(f"λ = {figure(penalty.strength, 6)}")
    if penalty.strength and 0 < penalty.l1_ratio < 1:
        uses.append(f"the mix ρ = {figure(penalty.l1_ratio, 6)}")
    if (delta := experiment.loss_settings.get("delta")) is not None:
        uses.append(f"δ = {figure(delta, 6)}")
    details = [f"θ is {theta}{each}."]
    if uses:
        details.append(f"Use {' and '.join(uses)}.")
    if classes := design.dataset.classes:
        codes = listing(f"{code} for {quote(label)}" for code, label in enumerate(classes))
        if list(classes) != list(map(str, range(len(classes)))):
            details.append(f"The last column has {codes}.")
    return [task, " ".join(details)]


def show(experiment: Experiment) -> None:
    visitor, name = session.visitor(), _key(experiment)
    printed, rate = visitor.typed.get(name, _NOTHING_PASTED)
    with st.container(horizontal=True, vertical_alignment="center"):
        text.fine_print(_task(experiment))
        downloads.button("The table as CSV", "table.csv", spreadsheets.terms)

    def keep() -> None:
        visitor.typed[name] = st.session_state[f"{name} θ"], st.session_state[f"{name} α"]

    with st.form("loop", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        example = (
            "Epoch 1: w = 0.6533, b = 0.0584, cost = 6.737\nEpoch 2: w = 0.7700, b = 0.0629, …"
        )
        st.text_area(
            "Your θs", printed, max_chars=MOST_CHARACTERS, key=f"{name} θ", placeholder=example
        )
        low, high = DECLARED["learning_rate"].bounds
        # A box that was given a value of its own could not be emptied.
        st.session_state.setdefault(f"{name} α", rate)
        st.number_input(
            "Your α",
            low,
            high,
            None,
            format="%g",
            key=f"{name} α",
            placeholder="optional",
            width=160,
        )
        st.form_submit_button("Check my loop", on_click=keep, type="primary")
    if not printed.strip():
        return
    finding = finding_for(experiment, printed, rate)
    first, *details = finding.paragraphs
    text.notice(first, "info" if finding.is_right else "warning")
    text.fine_print(details)
    changes = finding.right_run | {"view": finding.settings.view}
    change_button("Play the correct run beside yours", changes, key="play-right-run")
