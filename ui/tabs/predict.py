"""The exact fit's prediction for values typed in."""

from datetime import datetime, timedelta
from typing import Any

import numpy as np
import streamlit as st

from core.design.dataset import Dataset, Source
from core.numerics.arrays import Matrix, Vector
from core.wording import quoted
from data.table import spell_date
from ui.compute.experiment import Experiment
from ui.panels.wire import digest
from ui.tabs.results import shown
from ui.widgets import session, text

_MOST_INPUTS = 60
_EPOCH = datetime(1970, 1, 1)


def _ask(source: Source, typical: Vector, table: object) -> list[float]:
    """The features that one column of the table gives. What is typed outlasts the tab."""
    name = digest(repr((table, source)))
    typed: dict[str, Any] = session.visitor().typed
    st.text(source.name)

    def keep() -> None:
        typed[name] = st.session_state[key]

    # The key follows the typical value, which is shown until something is typed.
    key = f"predict-{name}-{digest(repr(typical.tolist()))}"
    label, shared = text.inert(source.name), dict[str, Any](key=key, on_change=keep)
    shared["label_visibility"] = "collapsed"
    if source.categories:
        index = source.categories.index(typed.get(name, source.categories[0]))
        chosen = st.selectbox(label, source.categories, index, **shared)
        return [float(chosen == category) for category in source.categories[1:]]
    if source.is_date:
        usual = _EPOCH + timedelta(days=round(typical[0]))
        bounds = datetime(1000, 1, 1), datetime(9999, 1, 1)
        moment = st.datetime_input(label, typed.get(name, usual), *bounds, **shared)
        return [(moment - _EPOCH) / timedelta(days=1)]
    return [st.number_input(label, value=typed.get(name, float(typical[0])), format="%g", **shared)]


def _extent(dataset: Dataset) -> Matrix:
    """The least, a middling and the greatest value of each feature."""
    some, is_number = dataset.take(slice(2000)).features, ~np.array(dataset.is_indicator)
    extent = np.array([0 * some[0], np.sort(some, axis=0)[len(some) // 2], 0 * some[0] + 1])
    own = [not source.categories for source in dataset.sources]
    extent[::2, is_number] = dataset.cells.min(axis=0)[own], dataset.cells.max(axis=0)[own]
    return extent


def show(experiment: Experiment) -> None:
    fit, dataset = experiment.fit, experiment.fit.dataset
    if not fit.optimum.exists:
        text.notice("The classes are separable, so no one fit is best. Add a penalty to predict.")
        return
    lowest, row, highest = experiment.keep("typical row", "design", lambda: _extent(dataset))
    row, first = row.copy(), 0
    with st.container(horizontal=True):
        for source in dataset.sources[:_MOST_INPUTS]:
            own = slice(first, first := first + len(source.feature_names))
            with st.container(width=200, gap=None):
                row[own] = _ask(
                    source, row[own], (experiment.settings.sample, experiment.settings.file)
                )

    with np.errstate(over="ignore", invalid="ignore"):
        scores = fit.scores(fit.optimum.theta, row[None])
        spell = spell_date if dataset.target_is_date else shown
        rows = [[f"Predicted {dataset.target_name}", spell(float(scores.flat[0]))]]
        if fit.model.classifies:
            shares = fit.problem.loss.predict(
                scores if scores.ndim > 1 else np.append(-scores, scores)
            )
            rows = [
                [f"Probability of {name}", shown(float(p), 4)]
                for name, p in zip(dataset.classes, shares.ravel(), strict=True)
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
