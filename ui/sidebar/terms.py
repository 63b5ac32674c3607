"""Logarithms, interactions and baselines, for the columns that can have them."""

from collections.abc import Sequence

import streamlit as st

from core.design.dataset import Dataset
from core.settings import Settings
from ui.state import actions
from ui.state.visitor import Visitor
from ui.widgets.controls import control


def _logarithms(settings: Settings, dataset: Dataset | None) -> None:
    names = []
    if dataset:
        names = [dataset.target_name] * (not dataset.classes and not dataset.target_is_date)
        names += [s.name for s in dataset.sources if not s.categories and not s.is_date]
    if options := list(dict.fromkeys([*names, *settings.log])):
        words = "For a column with a long tail. Predictions stay in the target's own units."
        control(
            st.multiselect,
            "log",
            list(settings.log),
            options=options,
            help=words,
            placeholder="Nothing",
            select_all=False,
        )


def _interactions(settings: Settings, features: Sequence[str]) -> None:
    pairs = list(settings.interactions)
    if len(features) > 1:
        words = "Adds their product, so that the effect of one may depend on the other."
        first = st.selectbox(
            "Add an interaction of",
            features,
            None,
            placeholder="One feature",
            help=words,
            key=f"times-{len(pairs)}",
        )
        if first is not None:
            taken = {name for pair in pairs if first in pair for name in pair}

            def added(visitor: Visitor, second: str | None) -> actions.Changes:
                if second is None:
                    return {}
                return actions.append(visitor, "interactions", (first, second))

            others = [name for name in features if name != first and name not in taken]
            control(
                st.selectbox,
                "times",
                None,
                added,
                "Multiplied by",
                options=others,
                placeholder="Another",
            )
    if pairs:
        control(
            st.multiselect,
            "interactions",
            pairs,
            options=pairs,
            format_func=" × ".join,
            select_all=False,
        )


def _baselines(dataset: Dataset) -> None:
    labels = {source.name: source.categories for source in dataset.sources if source.categories}
    if not labels:
        return
    words = "The label that the column's others are compared with."
    name = st.selectbox("Choose the baseline of", list(labels), help=words)
    control(
        st.selectbox,
        "baselines",
        labels[name][0],
        lambda visitor, label: actions.append(visitor, "baselines", (name, label)),
        "Its baseline",
        options=labels[name],
    )


def controls(settings: Settings, dataset: Dataset | None) -> None:
    """Without a dataset, because the choice was refused, what was chosen can still be undone."""
    with st.container():
        _logarithms(settings, dataset)
    with st.container():
        _interactions(settings, dataset.column_names if dataset else [])
    with st.container():
        if dataset:
            _baselines(dataset)
