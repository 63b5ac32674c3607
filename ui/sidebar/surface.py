"""Which function, and which optimizers run on it."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.formulas.tree import FUNCTIONS
from core.solvers import SOLVERS
from core.surfaces.named import NAMED
from core.surfaces.surface import Surface
from ui.compute.experiment import Experiment
from ui.sidebar import optimizer
from ui.state.visitor import Visitor
from ui.widgets import drafts
from ui.widgets.controls import control

_TITLES = {name: named.title for name, named in NAMED.items()} | {"typed": "Your own formula"}
_SOLVERS = {name: kind.title for name, kind in SOLVERS.items() if not kind.needs_rows}


def _choose(visitor: Visitor, name: str) -> dict[str, Any]:
    is_plain = name in NAMED and visitor.settings.solver in ("gd", "sgd")
    return {"surface": name, "learning_rate": NAMED[name].rate if is_plain else None}


def _retype(visitor: Visitor, formula: str, **others: Any) -> dict[str, Any]:
    changes = {"formula": formula, **others}
    is_good = drafts.accepted(
        visitor, formula, lambda: Surface.of(visitor.settings.changed(changes))
    )
    return changes if is_good else others


def _rescale(visitor: Visitor, reach: float) -> dict[str, Any]:
    """Another map may be all that the draft needed."""
    draft = drafts.current(visitor)
    return _retype(visitor, draft.formula, reach=reach) if draft else {"reach": reach}


def controls(visitor: Visitor, experiment: Experiment | None, above_stage: DeltaGenerator) -> None:
    settings = visitor.settings
    formula = drafts.shown(visitor, above_stage)
    control(st.selectbox, "surface", to_changes=_choose, options=_TITLES)
    with st.container():
        if settings.surface == "typed":
            known = "A formula in x, or in x and y. It may have ^, brackets, pi, e and "
            known += f"{', '.join(FUNCTIONS)}."
            control(st.text_input, "formula", formula, _retype, help=known)
            control(st.number_input, "reach", to_changes=_rescale, format="%g", step=1.0)
    with st.container():
        if not settings.entrants:
            control(st.selectbox, "solver", options=_SOLVERS)
    optimizer.race_menu(settings, _SOLVERS)
    racing = [dict(entrant)["solver"] for entrant in settings.entrants]
    with st.expander("Optimizer options"):
        if experiment and not settings.entrants:
            optimizer.schedule(experiment.runnable, control)
        control(st.number_input, "steps", step=500)
        if settings.many_starts or "sgd" in (racing or [settings.solver]):
            control(st.number_input, "seed")
