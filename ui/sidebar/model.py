"""How the columns become a model."""

import streamlit as st

from core.design.dataset import Dataset
from core.fitting.fit import held_share
from core.objective.models import MODELS
from core.settings import Settings
from data.table import Table
from ui.compute.experiment import Experiment
from ui.scene.glossary import define
from ui.sidebar import curve, network, terms
from ui.state.visitor import Visitor
from ui.widgets.controls import control


def _of_a_curve(settings: Settings, dataset: Dataset | None) -> None:
    hint = "Scales each parameter so that a step in any of them moves the curve about as far."
    control(st.toggle, "standardize", label="Standardize parameters", help=hint)
    with st.expander("Model options"):
        curve.loss_control()
        terms.logarithms(settings, dataset)
        _holding_out(settings, dataset)


def _holding_out(settings: Settings, dataset: Dataset | None) -> None:
    share = held_share(dataset, settings) if dataset else settings.holdout or 0.0
    control(st.slider, "holdout", share, step=0.05, help=define("held out"))
    control(st.number_input, "split_seed")


def controls(visitor: Visitor, table: Table, experiment: Experiment | None) -> None:
    settings, dataset = visitor.settings, experiment.split.whole if experiment else None
    is_network = MODELS[settings.model].is_network
    if MODELS[settings.model].is_curve:
        _of_a_curve(settings, dataset)
        return
    hint = f"{define('standardize')} Results stay in your own units."
    with st.container():
        if MODELS[settings.model].is_linear:
            control(st.toggle, "standardize", help=hint)
        elif is_network:
            network.activation_control(experiment)
    with st.expander("Model options"):
        if is_network:
            network.layers_control(visitor, experiment)
            control(st.toggle, "standardize", help=hint)
        control(st.number_input, "degree", help=define("polynomial degree"))
        terms.controls(settings, dataset)
        if not is_network:
            control(st.toggle, "intercept")
        if MODELS[settings.model].penalty == "optional":
            names = {0.0: "L2", 0.5: "Both", 1.0: "L1"}
            ratio = settings.l1_ratio or 0.0
            shown = ratio if ratio in names else 0.5
            control(
                st.segmented_control,
                "l1_ratio",
                shown,
                label="Penalty",
                options=names,
                required=True,
                help="L2 (Ridge) shrinks all the weights. L1 (Lasso) sets some to zero.",
            )
        _holding_out(settings, dataset)
        chosen = list(settings.categorical)
        numbers = [c.name for c in table.columns if c.kind != "text" or c.name in chosen]
        control(st.multiselect, "categorical", chosen, options=numbers)
