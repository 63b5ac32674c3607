"""The update rule with each step's numbers, and the arrows that go with it."""

import numpy as np

from core.fitting.descent import Descent
from core.numerics.arrays import Matrix, Vector
from core.solvers.base import CURVATURES
from core.solvers.driver import Move
from core.wording import listing
from ui.compute.experiment import Experiment
from ui.panels import cost
from ui.panels import text as formulas
from ui.panels.parameters import units
from ui.scene.pieces import panel
from ui.scene.wire import Json, part


def gradient_of(move: Move) -> Vector | None:
    """The gradient that the solver used: of all rows, of a batch, or at a point ahead."""
    return next((value for name, value in move.step.values.items() if "gradient" in name), None)


def moves(descent: Descent) -> list[Move | None]:
    """The step that leaves each frame; none leaves the last."""
    trace = descent.trace
    steps = trace.steps[cost.frames(descent)].tolist()
    return [trace.moves.get(step) if step < trace.length else None for step in steps]


def _worked_step(experiment: Experiment, move: Move, derived: int) -> Json:
    fit = experiment.fit
    latex, shown = formulas.worked(experiment.descent, move, derived)
    names = listing(fit.parameter_names[index] for index in shown)
    some = "" if len(shown) == fit.problem.size else f" ({len(shown)} of {fit.problem.size:,})"
    return {"latex": latex, "rows": f"Top to bottom: {names}{some}."}


def arrows_of(descent: Descent, plane: Matrix, stretch: Vector) -> Json:
    """Projects each step onto the plane: its gradient, its landing point and Newton's bowl."""
    plane = descent.problem.centred(plane)  # the same as centring each point
    axes, shifts = plane * stretch[:, None], plane / stretch[:, None]

    def arrows(move: Move) -> Json:
        values, here = move.step.values, move.before.theta
        gradient = gradient_of(move)
        arrow = {
            "gradient": axes @ (0 * here if gradient is None else gradient),
            "measuredAt": axes @ values.get("ahead", here),
            "landing": axes @ move.step.theta,
        }
        if name := next((name for name in CURVATURES if name in values), None):
            curvature = (shifts @ values[name] @ shifts.T).ravel()
            arrow["bowl"] = np.append(axes @ (here + values["direction"]), curvature)
        return arrow

    return part([move and arrows(move) for move in moves(descent)])


def rule_panel(experiment: Experiment, derived: int) -> Json:
    def build() -> Json:
        steps = moves(experiment.descent)
        return part([move and _worked_step(experiment, move, derived) for move in steps])

    return panel(
        "rule",
        "The rule, with this step's numbers",
        rule=formulas.rule(experiment.descent),
        glossary=formulas.glossary(experiment.descent),
        workings=experiment.cached(("workings", derived), "run", build),
        caption=units(experiment.fit),
    )
