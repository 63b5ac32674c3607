"""Runs as the browser plays them."""

import numpy as np

from core.arrays import Indices
from core.descent import Descent
from core.metrics import mean_losses
from core.optimum import centred
from core.rates import can_sweep, rate_stops
from core.solvers.stochastic import Stochastic
from core.verdict import Diagnosis
from ui.figures.axes import axis, flat
from ui.lab import Lab
from ui.scenes.data_view import drawn_rows
from ui.scenes.scene import key, panel, toggle, verdict_banner
from ui.stage.wire import Json, digest, dumps, part

_MOST_NUMBERS = 60_000
_MOST_SWEEP_NUMBERS = 1500  # for each stop of the slider
_LARGEST_SINGLE = 1e37


def frames(descent: Descent, most: int | None = None) -> Indices:
    """Recorded iterates to send: the first ones, then an odd stride, which keeps a zigzag."""
    count = len(descent.trace.steps)
    most = most or max(_MOST_NUMBERS // descent.fit.problem.size, 60)
    if count <= most:
        return np.arange(count)
    first = most // 4
    stride = -((first - count) // (most - first)) | 1
    return np.unique(np.r_[:first, first:count:stride, count - 1])


def _played(lab: Lab, descent: Descent, chosen: Indices) -> Json:
    trace = descent.trace
    run = {
        "steps": trace.steps[chosen].astype(np.float32),
        "thetas": centred(descent.fit.problem, trace.thetas[chosen]),
        "costs": trace.costs[chosen],
    }
    if lab.split.held_out:
        run["held"] = mean_losses(descent.fit.problem, trace.thetas[chosen], lab.split.held_out)
    return run


def run(lab: Lab) -> Json:
    def build() -> Json:
        descent, chosen = lab.descent, frames(lab.descent)
        played = _played(lab, descent, chosen) | {"passes": descent.trace.passes[chosen]}
        if isinstance(descent.solver, Stochastic):
            played["batches"] = _batches(lab, chosen)
        return part(played)

    return lab.keep("run", "run", build)


def _batches(lab: Lab, chosen: Indices) -> list[list[int]]:
    """For each frame, the drawn points that the next step looks at."""
    trace, split = lab.descent.trace, lab.split
    point_of_row = np.full(len(split.whole), -1)
    drawn = drawn_rows(lab)
    point_of_row[drawn] = np.arange(len(drawn))
    point_of_row = np.delete(point_of_row, split.held_rows)
    moves = [trace.moves.get(step) for step in trace.steps[chosen].tolist()]
    batches = [point_of_row[move.step.values["batch"] if move else []] for move in moves]
    return [batch[batch >= 0].tolist() for batch in batches]


def verdict(lab: Lab) -> Json:
    return lab.keep(
        "verdict", "run", lambda: verdict_banner(Diagnosis(lab.fit, lab.settings)(lab.descent))
    )


def sweep_name(lab: Lab) -> str | None:
    if lab.descent.rate is None or not can_sweep(lab.fit, lab.settings):
        return None
    return digest(repr((lab.bench.identity, lab.but(learning_rate=None).settings.key("run"))))


def sweep(lab: Lab) -> str:
    """The run at every stop of the rate slider, as JSON."""
    name, lab = sweep_name(lab), lab.but(learning_rate=None)

    def stop(descent: Descent, judge: Diagnosis) -> Json:
        most = min(max(_MOST_SWEEP_NUMBERS // lab.fit.problem.size, 40), 130)
        played = _played(lab, descent, frames(descent, most))
        played["thetas"] = played["thetas"].clip(-_LARGEST_SINGLE, _LARGEST_SINGLE).astype("f4")
        return {
            "rate": descent.rate,
            "run": played,
            "banner": verdict_banner(judge.at_a_glance(descent)),
        }

    def build() -> str:
        descents = Descent.at_rates(lab.fit, lab.settings, rate_stops(lab.fit, lab.settings))
        judge = Diagnosis(lab.fit, lab.settings)
        return dumps({"name": name, "stops": [stop(descent, judge) for descent in descents]})

    return lab.keep("sweep", "run", build) if name else dumps(None)


_BLANK = part(flat(axis("step", (0, 1)), axis("cost", (0, 1))))


def cost_panel(lab: Lab, gap: bool | None = None, across: str = "steps", **details: object) -> Json:
    """The browser sets its axes, since the run can change without Python."""
    exists, legend = lab.fit.optimum.exists, []
    toggles = (
        [toggle("Gap, log scale", "log_gap", lab.settings.log_gap)]
        if gap is None and exists
        else []
    )
    gap = exists and (lab.settings.log_gap if gap is None else gap)
    if lab.split.held_out and not gap:
        legend = [key("line", "path", "training"), key("line", "held", "held-out loss")]
    elif exists and not gap:
        legend = [key("dash", "optimum", "least cost")]
    shared = {"gap": gap, "across": across, "toggles": toggles, "legend": legend}
    return panel("cost", "Gap to the least cost" if gap else "Cost", _BLANK, **(shared | details))
