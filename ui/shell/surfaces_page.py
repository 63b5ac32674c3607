from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from core.errors import InputError
from core.fitting.descent import choose_solver
from core.formulas.expression import FUNCTIONS
from core.settings import Settings
from core.settings.effects import without_a_table
from core.settings.fields import MAX_ENTRANTS
from core.solvers import SOLVERS
from core.surfaces.surface import NAMED, Surface
from core.wording import figure
from ui.compute.experiment import Experiment
from ui.export import spreadsheets, standalone
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene
from ui.shell import stage
from ui.shell.page import show_tabs
from ui.state.visitor import Visitor
from ui.tabs import downloads, export
from ui.views import compose_scene
from ui.views.map import outcomes
from ui.widgets import session, text
from ui.widgets.controls import control

_TITLES = {name: named.title for name, named in NAMED.items()} | {"typed": "Your own formula"}
_SOLVERS = {name: kind.title for name, kind in SOLVERS.items() if not kind.batch_size}


def _racing(visitor: Visitor, names: list[str]) -> dict[str, Any]:
    """A race begins with the optimizer that was running alone."""
    settings = visitor.settings
    names = names if settings.entrants else [*dict.fromkeys([settings.solver, *names])]
    return {"entrants": [{"solver": name} for name in names], "many_starts": False}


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


def _controls(experiment: Experiment) -> None:
    settings = experiment.settings
    control(st.selectbox, "surface", options=list(_TITLES), format_func=_TITLES.get)
    with st.container():
        if settings.surface == "typed":
            known = f"With ^, brackets, pi, e and {', '.join(FUNCTIONS)}."
            draft = _draft(session.visitor())
            control(st.text_input, "formula", draft.formula if draft else ..., _retype, help=known)
            control(st.number_input, "reach", to_changes=_rescale, format="%g", step=1.0)
    with st.container():
        if not settings.entrants:
            control(st.selectbox, "solver", options=list(_SOLVERS), format_func=_SOLVERS.get)
    control(
        st.multiselect,
        "racing",
        list(
            dict.fromkeys(
                n for each in settings.entrants if (n := dict(each)["solver"]) in _SOLVERS
            )
        ),
        _racing,
        label="Race",
        options=list(_SOLVERS),
        format_func=_SOLVERS.get,
        max_selections=MAX_ENTRANTS,
        placeholder="Choose optimizers",
    )
    with st.expander("Optimizer options"):
        with suppress(InputError):  # the stage says why
            beta = choose_solver(experiment.subject, settings).momentum(experiment.subject.problem)
            if beta is not None and not settings.entrants:
                control(st.slider, "beta", beta, step=0.01)
        control(st.number_input, "steps", step=500)
        if settings.many_starts:
            control(st.number_input, "seed")


def _results(experiment: Experiment) -> None:
    rows = []
    for one in outcomes(experiment):
        run, start = one.run, one.place(one.run.trace.thetas[0])
        end = ["…"] * 3 if run.is_running else [one.place(), one.height, f"{run.trace.length:,}"]
        rows.append(
            [run.solver.title, figure(run.rate) if run.rate else "–", start, one.ending.brief, *end]
        )
    text.table(
        "Where each run ends", ["Optimizer", "α", "From", "Outcome", "To", "f", "Steps"], rows
    )


def _export(experiment: Experiment) -> None:
    export.link(experiment)
    st.subheader("The run", anchor=False)
    waits = experiment.is_unfinished
    with st.container(horizontal=True):
        downloads.button(
            "HTML file", "descent-lab.html", partial(standalone.page, view="descent"), waits
        )
        downloads.button("Trace as CSV", "trace.csv", spreadsheets.trace_on_a_surface, waits)
    export.pictures(experiment, ())


def surfaces_page(opening: Settings, hint: str) -> None:
    visitor = session.enter("surfaces", opening, follow=False)
    surface = visitor.settings.surface or opening.surface
    visitor.page.settings = without_a_table(replace(visitor.settings, surface=surface))

    def compose(experiment: Experiment, gesture: Gesture) -> Scene:
        is_apt = (
            experiment.settings.surface == opening.surface and not experiment.settings.many_starts
        )
        return compose_scene(experiment, gesture, ()) | {"hint": hint if is_apt else None}

    with st.container(key="show"):
        experiment = visitor.experiment("first")
        with st.container():
            for notice in visitor.notices:
                text.notice(notice)
            if draft := _draft(visitor):
                text.notice(f"{draft.fault} The picture is still of the earlier formula.")
        session.write_address()
        with st.sidebar:
            _controls(experiment)
        with st.container():
            stage.show(compose, experiment)
    with st.container(key="below"), suppress(InputError):
        show_tabs(experiment, {"Results": _results, "Export": _export})
