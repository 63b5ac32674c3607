"""Runs as the browser plays them."""

import numpy as np

from core import progress
from core.diagnosis.verdict import Diagnosis, so_far
from core.fitting.descent import Descent, choose_solver, rate_of
from core.fitting.rates import can_sweep, rate_stops
from core.numerics.arrays import Indices
from ui.compute.experiment import Experiment
from ui.panels.axes import axis, flat
from ui.panels.fit import drawn_rows
from ui.panels.scene import Scene, banner, key, panel, toggle, verdict_banner
from ui.panels.wire import Json, digest, dumps, part

_MOST_NUMBERS = 60_000
_MOST_SWEEP_NUMBERS = 1500  # for each stop of the slider
_LARGEST_SINGLE = 1e37


def frames(descent: Descent, most: int | None = None) -> Indices:
    """The recorded iterates to send."""
    most = most or max(_MOST_NUMBERS // descent.fit.problem.size, 60)
    return some_frames(len(descent.trace.steps), most)


def some_frames(count: int, most: int) -> Indices:
    """The first ones, then an odd stride, which keeps a zigzag."""
    if count <= most:
        return np.arange(count)
    first = most // 4
    stride = -((first - count) // (most - first)) | 1
    return np.unique(np.r_[:first, first:count:stride, count - 1])


def played(experiment: Experiment, descent: Descent, chosen: Indices) -> Json:
    trace = descent.trace
    run = {
        "steps": trace.steps[chosen].astype(np.float32),
        "thetas": descent.fit.problem.centred(trace.thetas[chosen]),
        "costs": trace.costs[chosen],
    }
    if experiment.split.held_out:
        # A run that is still growing comes here again, with mostly the same steps.
        known = experiment.keep(("held", descent.rate), "run", dict[int, float])
        new = [frame for frame in chosen.tolist() if trace.steps[frame] not in known]
        if new:
            losses = descent.fit.problem.mean_loss_on(trace.thetas[new], experiment.split.held_out)
            known.update(zip(trace.steps[new].tolist(), losses.tolist(), strict=True))
        run["held"] = np.array([known[step] for step in trace.steps[chosen].tolist()])
    return run


def run(experiment: Experiment) -> Json:
    def build() -> Json:
        descent, chosen = experiment.descent, frames(experiment.descent)
        run = played(experiment, descent, chosen) | {"passes": descent.trace.passes[chosen]}
        if descent.is_running:
            run["budget"] = descent.stopping.budget
        if hasattr(descent.solver, "batch_size"):
            run["batches"] = _batches(experiment, chosen)
        return part(run)

    return experiment.keep("run", "run", build)


def _batches(experiment: Experiment, chosen: Indices) -> list[list[int]]:
    """For each frame, the drawn points that the next step looks at."""
    trace, split = experiment.descent.trace, experiment.split
    point_of_row = np.full(len(split.whole), -1)
    drawn = drawn_rows(experiment)
    point_of_row[drawn] = np.arange(len(drawn))
    point_of_row = np.delete(point_of_row, split.held_rows)
    moves = [trace.moves.get(step) for step in trace.steps[chosen].tolist()]
    batches = [point_of_row[move.step.values["batch"] if move else []] for move in moves]
    return [batch[batch >= 0].tolist() for batch in batches]


def verdict(experiment: Experiment) -> Json:
    if experiment.descent.is_running:
        return verdict_banner(so_far(experiment.descent))

    def build() -> Json:
        judge, descent = Diagnosis(experiment.fit, experiment.settings), experiment.descent
        return verdict_banner(judge(descent), judge.foresee(descent))

    return experiment.keep(("verdict", experiment.settings.solver_is_guessed), "run", build)


def outcome(experiment: Experiment) -> Json:
    shown = experiment.outcome
    return {"theta": shown.theta, "cost": shown.cost, "exists": shown.exists}


def instead_of_an_optimum(experiment: Experiment) -> Scene:
    """For a view of the optimum, a second banner that says what it shows when there is none."""
    if experiment.fit.optimum.exists:
        return {}
    descent = experiment.descent
    place = "its start" if descent.trace.status == "diverged" else f"step {descent.trace.length:,}"
    reason = f"the classes are separable, so this shows the run at {place}"
    return {"aside": banner("no optimum", "No optimum", reason)}


def sweep_name(experiment: Experiment) -> str | None:
    solver = choose_solver(experiment.fit, experiment.settings)
    if rate_of(solver) is None or not can_sweep(experiment.fit, experiment.settings):
        return None
    return digest(
        repr((experiment.prepared.identity, experiment.but(learning_rate=None).settings.key("run")))
    )


def sweep(experiment: Experiment) -> str:
    """The run at every stop of the rate slider, as JSON."""
    name, experiment = sweep_name(experiment), experiment.but(learning_rate=None)

    def stop(descent: Descent, judge: Diagnosis) -> Json:
        most = min(max(_MOST_SWEEP_NUMBERS // experiment.fit.problem.size, 40), 130)
        run = played(experiment, descent, frames(descent, most))
        run["thetas"] = run["thetas"].clip(-_LARGEST_SINGLE, _LARGEST_SINGLE).astype("f4")
        return {
            "rate": descent.rate,
            "run": run,
            "banner": verdict_banner(judge.at_a_glance(descent), judge.foresee(descent)),
        }

    def build() -> str:
        rates = rate_stops(experiment.fit, experiment.settings)
        descents = progress.finish(Descent.at_rates(experiment.fit, experiment.settings, rates))
        judge = Diagnosis(experiment.fit, experiment.settings)
        return dumps({"name": name, "stops": [stop(descent, judge) for descent in descents]})

    return experiment.keep("sweep", "run", build) if name else dumps(None)


_BLANK = part(flat(axis("step", (0, 1)), axis("cost", (0, 1))))


def cost_panel(
    experiment: Experiment, gap: bool | None = None, across: str = "steps", **details: object
) -> Json:
    """The browser sets its axes, since the run can change without Python."""
    exists, legend = experiment.fit.optimum.exists, []
    toggles = [toggle("log_gap", experiment.settings.log_gap)] if gap is None and exists else []
    gap = exists and (experiment.settings.log_gap if gap is None else gap)
    if experiment.split.held_out and not gap:
        legend = [key("line", "path", "training"), key("line", "held", "held-out loss")]
    elif exists and not gap:
        legend = [key("dash", "optimum", "least cost")]
    shared = {"gap": gap, "across": across, "toggles": toggles, "legend": legend}
    return panel("cost", "Gap to the least cost" if gap else "Cost", _BLANK, **(shared | details))
