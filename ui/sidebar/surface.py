"""Which function, and which optimizers run on it."""

from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import InputError
from core.formulas.tree import FUNCTIONS
from core.settings.fields import MAX_ENTRANTS
from core.solvers import SOLVERS
from core.surfaces.named import NAMED
from core.surfaces.surface import Surface
from ui.compute.experiment import Experiment
from ui.sidebar import optimizer
from ui.state.visitor import Visitor
from ui.widgets import text
from ui.widgets.controls import control

_TITLES = {name: named.title for name, named in NAMED.items()} | {"typed": "Your own formula"}
_SOLVERS = {name: kind.title for name, kind in SOLVERS.items()}


def _racing(visitor: Visitor, names: list[str]) -> dict[str, Any]:
    """A race begins with the optimizer that was running alone."""
    settings = visitor.settings
    names = names if settings.entrants else [*dict.fromkeys([settings.solver, *names])]
    return {"entrants": [{"solver": name} for name in names], "many_starts": False}


def _choose(visitor: Visitor, name: str) -> dict[str, Any]:
    is_plain = name in NAMED and visitor.settings.solver in ("gd", "sgd")
    return {"surface": name, "learning_rate": NAMED[name].rate if is_plain else None}


class _Draft(NamedTuple):
    """A formula that cannot be drawn. It stays in its box, and the last good one on the stage."""

    formula: str
    fault: str
    replaces: str


def _draft(visitor: Visitor) -> _Draft | None:
    draft: _Draft | None = visitor.typed.get("formula")
    settings = visitor.settings
    is_current = draft and (settings.surface, settings.formula) == ("typed", draft.replaces)
    return draft if is_current else None


def _retype(visitor: Visitor, formula: str, **others: Any) -> dict[str, Any]:
    visitor.typed.pop("formula", None)
    try:
        Surface.of(visitor.settings.changed({"formula": formula, **others}))
    except InputError as fault:
        visitor.typed["formula"] = _Draft(formula, str(fault), visitor.settings.formula)
        return others
    return {"formula": formula, **others}


def _rescale(visitor: Visitor, reach: float) -> dict[str, Any]:
    """Another map may be all that the draft needed."""
    draft = _draft(visitor)
    return _retype(visitor, draft.formula, reach=reach) if draft else {"reach": reach}


def controls(visitor: Visitor, experiment: Experiment | None, above_stage: DeltaGenerator) -> None:
    settings = visitor.settings
    if draft := _draft(visitor):
        with above_stage:
            text.notice(f"{draft.fault} The picture is still of the earlier formula.")
    control(st.selectbox, "surface", to_changes=_choose, options=_TITLES)
    with st.container():
        if settings.surface == "typed":
            known = "A formula in x, or in x and y. It may have ^, brackets, pi, e and "
            known += f"{', '.join(FUNCTIONS)}."
            control(st.text_input, "formula", draft.formula if draft else ..., _retype, help=known)
            control(st.number_input, "reach", to_changes=_rescale, format="%g", step=1.0)
    with st.container():
        if not settings.entrants:
            control(st.selectbox, "solver", options=_SOLVERS)
    entered = dict.fromkeys(dict(entrant)["solver"] for entrant in settings.entrants)
    racing = [name for name in entered if name in _SOLVERS]
    looks: dict[str, Any] = {"max_selections": MAX_ENTRANTS, "placeholder": "Choose optimizers"}
    control(st.multiselect, "racing", racing, _racing, "Race", options=_SOLVERS, **looks)
    with st.expander("Optimizer options"):
        if experiment and not settings.entrants:
            optimizer.schedule(experiment.runnable, control)
        control(st.number_input, "steps", step=500)
        if settings.many_starts or "sgd" in (racing or [settings.solver]):
            control(st.number_input, "seed")
