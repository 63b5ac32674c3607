"""The exact fit's prediction for values typed in."""

from datetime import datetime, timedelta

import numpy as np
import streamlit as st

from core.arrays import Vector
from core.dataset import Source
from core.losses import sigmoid, softmax
from core.wording import quoted
from ui import text
from ui.lab import Lab
from ui.stage.wire import digest
from ui.tabs.results import shown

_MOST_INPUTS = 60
_EPOCH = datetime(1970, 1, 1)


def _ask(source: Source, typical: Vector) -> list[float]:
    """The features that one column of the table gives."""
    key = f"predict-{digest(repr((source, typical.tolist())))}"
    label = text.inert(source.name)
    st.text(source.name)
    if source.categories:
        chosen = st.selectbox(label, source.categories, key=key, label_visibility="collapsed")
        return [float(chosen == category) for category in source.categories[1:]]
    if source.is_date:
        moment = st.datetime_input(
            label,
            _EPOCH + timedelta(days=round(typical[0])),
            min_value=datetime(1000, 1, 1),
            max_value=datetime(9999, 1, 1),
            key=key,
            label_visibility="collapsed",
        )
        return [(moment - _EPOCH) / timedelta(days=1)]
    return [
        st.number_input(
            label, value=float(typical[0]), format="%g", key=key, label_visibility="collapsed"
        )
    ]


def show(lab: Lab) -> None:
    fit, dataset = lab.fit, lab.fit.dataset
    if not fit.optimum.exists:
        text.notice("The classes are separable, so no one fit is best. Add a penalty to predict.")
        return
    features = dataset.features
    lowest, row, highest = lab.keep(
        "typical row",
        "design",
        lambda: (
            features.min(axis=0),
            np.sort(features[:5000], axis=0)[min(len(features), 5000) // 2],
            features.max(axis=0),
        ),
    )
    row, first = row.copy(), 0
    with st.container(horizontal=True):
        for source in dataset.sources[:_MOST_INPUTS]:
            own = slice(first, first := first + len(source.feature_names))
            with st.container(width=200, gap=None):
                row[own] = _ask(source, row[own])

    with np.errstate(over="ignore", invalid="ignore"):
        scores = fit.scores(fit.optimum.theta, row[None])
        rows = [[f"Predicted {dataset.target_name}", shown(float(scores.flat[0]))]]
        if fit.model.classifies:
            shares = (
                softmax(scores)[:, 0] if scores.ndim > 1 else sigmoid(np.append(-scores, scores))
            )
            rows = [
                [f"Probability of {name}", shown(p, 4)]
                for name, p in zip(dataset.classes, shares, strict=True)
            ]
    text.table("Prediction", ["From the exact optimum", "Value"], rows)
    notes = []
    if outside := list(np.array(dataset.feature_names)[(row < lowest) | (row > highest)]):
        notes.append(
            f"This is an extrapolation: no fitted row has such a value of {quoted(outside)}."
        )
    if len(dataset.sources) > _MOST_INPUTS:
        notes.append(f"Features after the first {_MOST_INPUTS} are held at their medians.")
    text.fine_print(notes)
