"""How the columns become a model."""

import streamlit as st

from core.models import MODELS
from core.settings import MAX_DEGREE
from data.table import Table
from ui.sidebar.widgets import control
from ui.visit import Visit


def controls(visit: Visit, table: Table) -> None:
    settings = visit.settings
    control(
        st.toggle,
        "Standardize features",
        "standardize",
        help="Centre each term and divide by its deviation. Results stay in your own units.",
    )
    with st.expander("Model options"):
        control(st.number_input, "Polynomial degree", "degree", min_value=1, max_value=MAX_DEGREE)
        control(st.toggle, "Intercept", "intercept")
        if MODELS[settings.model].classifies:
            names = {0.0: "L2", 0.5: "Both", 1.0: "L1"}
            shown = settings.l1_ratio or 0.0
            control(
                st.segmented_control,
                "Penalty",
                "l1_ratio",
                shown if shown in names else 0.5,
                options=list(names),
                format_func=names.get,
                required=True,
            )
        control(st.slider, "Held-out share", "holdout", min_value=0.0, max_value=0.8, step=0.05)
        control(
            st.number_input,
            "Seed of the split and folds",
            "split_seed",
            min_value=0,
            max_value=2**32,
        )
        numbers = [
            c.name for c in table.columns if c.kind != "text" or c.name in settings.categorical
        ]
        control(
            st.multiselect,
            "Treat as categories",
            "categorical",
            list(settings.categorical),
            options=numbers,
        )
