"""This step: the rule, its numbers, and the code that applies it."""

import numpy as np

from core.fitting.descent import Descent
from core.numerics.arrays import Matrix
from core.solvers.driver import Move
from core.wording import listing
from ui.compute.experiment import Experiment
from ui.panels import cost
from ui.panels import text as formulas
from ui.panels.fit import fit_panel
from ui.panels.landscape import Landscape
from ui.panels.scene import Gesture, Scene, key, panel
from ui.panels.source import source_of
from ui.panels.wire import Json, part
from ui.views.descent import playing

TITLE = "This step"


def _moves(descent: Descent) -> list[Move | None]:
    """The step that leaves each frame; none leaves the last."""
    trace = descent.trace
    steps = trace.steps[cost.frames(descent)].tolist()
    return [trace.moves.get(step) if step < trace.length else None for step in steps]


def _workings(descent: Descent) -> Json:
    fit = descent.fit
    workings: list[Json | None] = []
    for move in _moves(descent):
        if move is None:
            workings.append(None)
            continue
        latex, shown = formulas.worked(descent, move)
        names = listing(fit.parameter_names[index] for index in shown)
        some = "" if len(shown) == fit.problem.size else f" (the {len(shown)} that move most)"
        workings.append({"latex": latex, "rows": f"Rows: {names}{some}."})
    return part(workings)


def _arrows(descent: Descent, axes: Matrix) -> Json:
    """In the plane: the gradient, the landing point and, for Newton, the bowl it aims at."""
    arrows: list[Json | None] = []
    axes = descent.fit.problem.centred(axes)  # the same as centring each point
    for move in _moves(descent):
        if move is None:
            arrows.append(None)
            continue
        values, here = move.step.values, move.before.theta
        gradient = next((v for name, v in values.items() if "gradient" in name), 0 * here)
        arrow = {
            "gradient": axes @ gradient,
            "measuredAt": axes @ values.get("ahead", here),
            "landing": axes @ move.step.theta,
        }
        if "hessian" in values:
            curvature = (axes @ values["hessian"] @ axes.T).ravel()
            arrow["bowl"] = np.append(axes @ (here + values["direction"]), curvature)
        arrows.append(arrow)
    return part(arrows)


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    descent = experiment.descent
    landscape = Landscape.of(experiment, gesture, descent.trace)
    legend = [key("line", "ink", "gradient"), key("line", "current", "step")]
    if descent.solver.name == "newton":
        legend.append(key("dash", "held", "Newton's bowl"))
    rule = panel(
        "rule",
        "The rule, with this step's numbers",
        rule=formulas.rule(descent),
        glossary=formulas.glossary(descent),
        workings=experiment.keep("workings", "run", lambda: _workings(experiment.descent)),
        # A rule of several lines needs the fit's room as well.
        tall=len(descent.solver.rule(experiment.fit.problem)) > 1,
    )
    panels = [
        landscape.contour_panel(arrows=_arrows(descent, landscape.plane.axes), legend=legend),
        rule,
        *([] if rule["tall"] else [fit_panel(experiment, gesture)]),
        panel(
            "source",
            f"The code that is running: {descent.solver.title}",
            source=source_of(descent.solver),
        ),
    ]
    return playing(experiment) | {"panels": panels}
