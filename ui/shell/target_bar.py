"""Above the stage: what is predicted from what. On an own table that begins as a question."""

from dataclasses import replace
from typing import NamedTuple

import streamlit as st

from core.objective.models import MODELS
from core.settings import Settings
from core.wording import count, shortened
from data.preparing.targets import classifier_for, is_a_measure, likely_classes, likely_targets
from data.table import Table
from ui.compute.experiment import Experiment
from ui.sidebar.data import ColumnChoice
from ui.state import actions
from ui.state.visitor import Visitor
from ui.widgets import text
from ui.widgets.controls import change_button

_MOST_OFFERS = 3
_MOST_CHARACTERS = 44  # for all the offers, so that the question stays on one line


class Offer(NamedTuple):
    """Another target, with the model that it calls for if this one does not suit."""

    label: str
    target: str
    model: str | None = None

    def accept(self, visitor: Visitor) -> actions.Changes:
        changes = actions.retarget(visitor, self.target)
        return changes | {"model": self.model} if self.model else changes


def to_classify(table: Table, settings: Settings, target: str) -> list[Offer]:
    """On a regression page, offer the classifier if a column calls for one."""
    model = MODELS[settings.model]
    if model.classifies or not model.is_linear or not (column := likely_classes(table, target)):
        return []
    if column.name != target and not settings.target_is_guessed:
        return []
    return [Offer(f"Classify {shortened(column.name)}", column.name, classifier_for(column))]


def _other_targets(choice: ColumnChoice) -> list[str]:
    """The first measure comes early: a target that is not last is most often first."""
    likely = likely_targets(choice.table, replace(choice.settings, features=None))
    first = next((c for c in choice.table.columns if c in likely and is_a_measure(c)), likely[0])
    columns = [likely[0], first, *likely[1 : _MOST_OFFERS + 1]]
    return list(dict.fromkeys(column.name for column in columns if column.name != choice.target))


def _offers(choice: ColumnChoice) -> list[Offer]:
    offers = to_classify(choice.table, choice.settings, choice.target)
    for name in _other_targets(choice) if choice.settings.target_is_guessed else ():
        more = [*offers, Offer(shortened(name), name)]
        length = sum(len(offer.label) + 4 for offer in more)
        fits = len(more) <= _MOST_OFFERS and length <= _MOST_CHARACTERS
        if (len(more) <= 2 or fits) and all(o.target != name for o in offers):
            offers = more
    return offers


def _confirm(visitor: Visitor) -> actions.Changes:
    return {"target": visitor.settings.target, "target_is_guessed": False}


def show(choice: ColumnChoice, experiment: Experiment | None) -> None:
    is_guess = choice.settings.target_is_guessed
    offers = []  # a refusal has its own buttons
    if experiment:  # cached, since a moved slider must not wait for a look at every column
        offers = experiment.cached(("other targets", is_guess), "dataset", lambda: _offers(choice))
    with st.container(key="predicting", horizontal=True, vertical_alignment="center", gap="xsmall"):
        if is_guess:
            st.markdown("**What do you want to predict?**", width="content")
        else:
            st.text("Predicting the logarithm of" if choice.target_is_logged else "Predicting")
        width = min(max(9 * len(choice.target) + 60, 130), 200 if is_guess else 320)
        choice.target_control(label_visibility="collapsed", width=width)
        if not MODELS[choice.settings.model].is_curve:
            st.text("from")
            with st.popover(count(len(choice.features), "column"), key="columns"):
                choice.features_control(width=440)
        elif choice.choices_of_x:
            st.text("where x is")
            choice.x_control(label_visibility="collapsed", width=180, placeholder="Choose")
        if is_guess:
            change_button("Confirm", _confirm, type="primary")
        if offers:
            st.text("or" if offers[0].model else "or predict")
            for place, offer in enumerate(offers):
                change_button(text.verbatim(offer.label), offer.accept, key=f"other-target-{place}")
