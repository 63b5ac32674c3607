"""How the columns become a model."""

import streamlit as st

from core.design.dataset import Dataset
from core.objective.models import MODELS
from data.table import Table
from ui.sidebar import terms
from ui.state.visitor import Visitor
from ui.widgets.controls import control


def controls(visitor: Visitor, table: Table, dataset: Dataset | None) -> None:
    settings = visitor.settings
    control(
        st.toggle,
        "standardize",
        help="Centre each term and divide by its deviation. Results stay in your own units.",
    )
    with st.expander("Model options"):
        control(st.number_input, "degree")
        terms.controls(settings, dataset)
        control(st.toggle, "intercept")
        if MODELS[settings.model].penalty == "optional":
            names = {0.0: "L2", 0.5: "Both", 1.0: "L1"}
            shown = settings.l1_ratio or 0.0
            control(
                st.segmented_control,
                "l1_ratio",
                shown if shown in names else 0.5,
                label="Penalty",
                options=list(names),
                format_func=names.get,
                required=True,
            )
        control(st.slider, "holdout", step=0.05)
        control(
            st.number_input,
            "split_seed",
        )
        numbers = [
            c.name for c in table.columns if c.kind != "text" or c.name in settings.categorical
        ]
        control(
            st.multiselect,
            "categorical",
            list(settings.categorical),
            options=numbers,
        )
