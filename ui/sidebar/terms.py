"""Logarithms, interactions and baselines, for the columns that can have them."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core.design.dataset import Dataset
from core.settings import Settings
from ui.widgets.controls import ToChanges, control

_selectbox = partial(control, st.selectbox)
_multiselect = partial(control, st.multiselect, select_all=False)


def _adding_pair(setting: str, first: str) -> ToChanges:
    """The chosen value joins `first` as a new pair in this setting. An emptied box adds none."""
    return lambda visitor, second: (
        {} if second is None else {setting: [*getattr(visitor.settings, setting), (first, second)]}
    )


def logarithms(settings: Settings, dataset: Dataset | None) -> None:
    names = []
    if dataset:
        names = [] if dataset.classes or dataset.target_is_date else [dataset.target_name]
        sources = () if dataset.formula else dataset.sources  # a formula takes its own
        names += [s.name for s in sources if not s.categories and not s.is_date]
    if options := list(dict.fromkeys([*names, *settings.log])):
        hint = "For a column with a long tail. Predictions stay in the target's own units."
        _multiselect("log", list(settings.log), options=options, help=hint, placeholder="Nothing")


def _interactions(settings: Settings, features: Sequence[str]) -> None:
    pairs = list(settings.interactions)
    if len(features) > 1:
        label, key = "Add an interaction of", f"times-{len(pairs)}"
        hint = "Adds their product, so that the effect of one may depend on the other."
        first = st.selectbox(label, features, None, placeholder="One feature", help=hint, key=key)
        if first is not None:
            taken = {name for pair in pairs if first in pair for name in pair}
            others = [name for name in features if name != first and name not in taken]
            add = _adding_pair("interactions", first)
            _selectbox("times", None, add, "Multiplied by", options=others, placeholder="Another")
    if pairs:
        _multiselect("interactions", pairs, options=pairs, format_func=" × ".join)


def _baselines(dataset: Dataset) -> None:
    labels = {source.name: source.categories for source in dataset.sources if source.categories}
    if not labels:
        return
    hint = "The label that the column's others are compared with."
    name = st.selectbox("Choose the baseline of", list(labels), help=hint)
    add = _adding_pair("baselines", name)
    _selectbox("baselines", labels[name][0], add, "Its baseline", options=labels[name])


def controls(settings: Settings, dataset: Dataset | None) -> None:
    """If the choice was refused there is no dataset, but the choice can still be undone."""
    with st.container():
        logarithms(settings, dataset)
    with st.container():
        _interactions(settings, dataset.column_names if dataset else [])
    with st.container():
        if dataset:
            _baselines(dataset)
