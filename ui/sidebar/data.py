"""Which table, and which of its columns."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from core.design.dataset import Dataset
from core.objective.models import MODELS
from core.settings import UPLOAD, Settings
from core.wording import count, shortened
from data.preparing import curves
from data.preparing.prepare import chosen_columns, class_labels
from data.preparing.tasks import could_be_either, model_for
from data.reading.names import numbered
from data.samples import SAMPLES, with_sample_columns
from data.table import Table
from ui.compute.experiment import Experiment
from ui.compute.tables import public_titles
from ui.sidebar import network
from ui.state import actions, intake
from ui.state.uploads import PASTED
from ui.state.visitor import Visitor
from ui.widgets import files, text
from ui.widgets.controls import change_button, control

_MOST_NOTES = 3
_MOST_BUTTONS = 4


def earlier_titles(visitor: Visitor) -> dict[str, str]:
    uploads = visitor.tables.earlier_uploads
    names = numbered([upload.name for upload in uploads.values()])
    return {key: f"Earlier: {name}" for key, name in zip(uploads, names, strict=True)}


def source(visitor: Visitor) -> None:
    settings = visitor.settings
    model = MODELS[settings.model]
    titles = {
        name: title
        for name, title in public_titles().items()
        if name == settings.sample or name not in SAMPLES or SAMPLES[name].suits(model)
    }
    if visitor.upload or settings.sample == UPLOAD:
        own = f"Yours: {visitor.upload.name}" if visitor.upload else "Your file"
        titles = {UPLOAD: own} | earlier_titles(visitor) | titles
    control(st.selectbox, "sample", options=titles)
    _upload(visitor)


def sample_options(choice: "ColumnChoice") -> None:
    """A sample opens on columns that suit it, so these are seldom needed."""
    with st.expander("Data options"):
        choice.target_control()
        choice.positive_control()
        choice.features_control()
        if SAMPLES[choice.settings.sample].generator:
            control(st.number_input, "size", step=10)
            control(st.slider, "noise", step=0.05)
            control(st.number_input, "sample_seed")


def _upload(visitor: Visitor) -> None:
    key = f"pasted-{visitor.inbox.pastes}"  # so cells that were refused stay in the box

    def paste() -> None:
        intake.receive(visitor, PASTED, st.session_state.get(key, "").encode(errors="replace"))

    files.uploader("Your own table", intake.receive)
    with st.expander("Paste cells", type="compact"), st.form("paste", border=False):
        st.text_area("Cells copied from a spreadsheet", key=key)
        st.form_submit_button("Use these cells", on_click=paste)


@dataclass(frozen=True)
class ColumnChoice:
    """The target and features in use, and the controls that change them."""

    settings: Settings
    table: Table
    target: str
    features: tuple[str, ...]
    positive: str | None = None
    target_is_logged: bool = False

    @classmethod
    def of(cls, visitor: Visitor, table: Table, dataset: Dataset | None) -> "ColumnChoice":
        """If the choice was refused there is no dataset, so the defaults are worked out here."""
        settings = with_sample_columns(visitor.settings)
        if dataset is None:
            return cls(settings, table, *chosen_columns(table, settings)[:2])
        target, features = dataset.target_name, settings.features or dataset.column_names
        positive = dataset.classes[1] if dataset.classes else None
        return cls(settings, table, target, features, positive, dataset.target_is_logged)

    def target_control(self, **style: Any) -> None:
        names = self.table.names
        control(st.selectbox, "target", self.target, actions.retarget, options=names, **style)

    def positive_control(self) -> None:
        target = self.table.column(self.target)
        model = model_for(target, self.table, self.settings)
        if model.is_network and (could_be_either(target) or self.settings.task):
            network.task_control(model.classifies)
        if model.task == "two classes" and len(labels := class_labels(target)) > 1:
            control(st.selectbox, "positive", self.positive, options=labels)

    @property
    def choices_of_x(self) -> list[str]:
        return curves.choices_of_x(self.table, self.settings, self.target)

    def x_control(self, **style: Any) -> None:
        """A curve has the columns that its formula names, and a choice only of what x is."""
        if names := self.choices_of_x:
            x, choose = (
                curves.meaning_of_x(self.table, self.settings, self.target),
                actions.choose_x,
            )
            control(st.selectbox, "x", x, choose, "x stands for", options=names, **style)

    def features_control(self, **style: Any) -> None:
        if MODELS[self.settings.model].is_curve:
            self.x_control(**style)
            return
        chosen = [name for name in self.features if name != self.target]
        names = [name for name in self.table.names if name != self.target]
        control(st.multiselect, "features", chosen, actions.choose_features, options=names, **style)


def summary(experiment: Experiment) -> None:
    """How many rows are fitted, and what was left out."""
    split, sample = experiment.split, SAMPLES.get(experiment.settings.sample)
    rows, whole = count(len(split.design.dataset), "row"), split.whole
    held = f", {len(split.held_rows):,} held out" if len(split.held_rows) else ""
    lines = [f"{rows} fitted{held}. {sample.credit if sample else ''}", *whole.notes[:_MOST_NOTES]]
    buttons = max(len(whole.suspects), len(whole.unused))
    if len(whole.notes) > _MOST_NOTES or buttons > _MOST_BUTTONS:
        lines.append("The Data tab has more.")
    text.fine_print(lines)
    column_buttons(experiment, "sidebar", _MOST_BUTTONS)


def column_buttons(experiment: Experiment, place: str, most: int) -> None:
    """Buttons that leave out a suspect feature, or bring back one that the defaults left out."""
    dataset = experiment.split.whole
    buttons = dict.fromkeys(dataset.suspects[:most], ("Leave out", actions.leave_out))
    buttons |= dict.fromkeys(dataset.unused[:most], ("Use", actions.bring_back))
    if buttons:
        with st.container(horizontal=True, gap="xxsmall", key=f"column-buttons-{place}"):
            for name, (verb, action) in buttons.items():
                label = text.verbatim(f"{verb} {shortened(name)}")
                change_button(label, partial(action, name=name), key=f"column-{place}-{name}")
