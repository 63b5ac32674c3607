"""Runs as the browser plays them."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import TypeVar

import numpy as np

from core.diagnosis.early_stopping import HeldOutCosts, with_early_stopping
from core.diagnosis.judge import verdicts
from core.diagnosis.network_verdicts import network_verdicts
from core.diagnosis.remedies import Cached
from core.diagnosis.verdict import Verdict
from core.fitting.descent import Descent
from core.numerics.arrays import Indices
from core.objective.objective import EVERY_PERCENT
from core.solvers.base import RateSolver
from ui.compute.experiment import Experiment
from ui.panels.axes import axis, plot_2d
from ui.panels.fit import drawn_rows
from ui.scene.pieces import Scene, banner, key, panel, toggle, verdict_banner
from ui.scene.wire import Json, part

T = TypeVar("T")
_MOST_NUMBERS = 60_000
_NUMBERS_IN_A_FIRST_LOOK = 12_000
_MOST_LIT = 32
_LEAST = {"best found": "least cost found", "earlier": "cost of the earlier optimum"}
_MOST_OF_A_LARGE_NETWORK = 500_000


def frames(descent: Descent, most: int | None = None) -> Indices:
    """The recorded iterates to send: the first ones, then an odd stride, which keeps a zigzag."""
    size = descent.problem.size
    most = most or max(_MOST_NUMBERS // size, min(_MOST_OF_A_LARGE_NETWORK // size, 60))
    if (count := len(descent.trace.steps)) <= most:
        return np.arange(count)
    first = most // 4
    stride = -((first - count) // (most - first)) | 1
    return np.unique(np.r_[:first, first:count:stride, count - 1])


def held_out_costs(
    experiment: Experiment, descent: Descent, chosen: Indices
) -> HeldOutCosts | None:
    if not (held_out := experiment.held_out):
        return None
    trace, fit = descent.trace, experiment.fit
    # A run that is still growing comes here again, with mostly the same steps.
    known = experiment.cached(("held", descent.rate), "run", dict[int, float])
    if new := [frame for frame in chosen.tolist() if trace.steps[frame] not in known]:
        losses = fit.problem.mean_loss_on(trace.thetas[new], held_out)
        known.update(zip(trace.steps[new].tolist(), losses.tolist(), strict=True))

    def at_optimum() -> float | None:
        best = fit.reference
        return (
            float(fit.problem.mean_loss_on(best.theta[None], held_out)[0]) if best.exists else None
        )

    costs = np.array([known[step] for step in trace.steps[chosen].tolist()])
    final, negligible = experiment.cached("held", "fit", at_optimum), 1e-6 * fit.problem.cost_scale
    return HeldOutCosts(trace.steps[chosen], costs, final, negligible)


def iterates(descent: Descent, chosen: Indices) -> Json:
    trace = descent.trace
    run: Json = {
        "steps": trace.steps[chosen].astype(np.float32),
        "thetas": descent.problem.centred(trace.thetas[chosen]),
        "costs": trace.costs[chosen],
    }
    if descent.problem.detail < EVERY_PERCENT:  # a large network
        run["thetas"] = run["thetas"].clip(-1e38, 1e38).astype(np.float32)
    if descent.is_running:
        run["budget"] = descent.stopping.budget
    return run


def played(experiment: Experiment, descent: Descent, chosen: Indices) -> Json:
    trace, solver, run = descent.trace, descent.solver, iterates(descent, chosen)
    if held := held_out_costs(experiment, descent, chosen):
        run["held"] = held.costs
        # A network mostly ends there, and its verdict names the best of all the recorded steps.
        is_telling = held.best + 1 < len(chosen) == len(trace.steps)
        if is_telling or not experiment.fit.network:
            run["leastHeld"] = held.steps[held.best]
    if isinstance(solver, RateSolver) and solver.is_scheduled:
        run["rates"] = solver.rate_at(trace.steps[chosen])
    return run


def run(experiment: Experiment) -> Json:
    def build() -> Json:
        descent = experiment.descent
        is_first_look = descent.is_running and experiment.scheduler.pace == "first"
        few = max(_NUMBERS_IN_A_FIRST_LOOK // descent.problem.size, 12)
        chosen = frames(descent, few if is_first_look else None)
        run = played(experiment, descent, chosen) | {"passes": descent.trace.passes[chosen]}
        if descent.solver.batch_size and _lights_batches(descent):
            run["batches"] = _batches(experiment, chosen)
        return part(run)

    return experiment.cached("run", "run", build)


def _lights_batches(descent: Descent) -> bool:
    """A network's usual batch is so many rows that marking them would hide the fit."""
    return (
        not descent.problem.usual_batch
        or descent.solver.batch_size <= _MOST_LIT < descent.problem.rows
    )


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


def judged(
    experiment: Experiment, descent: Descent, cached: Cached | None
) -> tuple[Verdict, Verdict]:
    """The verdict and its forecast, with what the held-out rows have to say."""
    found = verdicts(experiment.subject, experiment.settings, descent, cached)
    if experiment.has_network:  # whose verdict has heard them already
        return found
    held = held_out_costs(experiment, descent, frames(descent))
    return with_early_stopping(found, descent, held) if held else found


def verdict(experiment: Experiment) -> Json:
    def of_the_fit(name: Hashable, build: Callable[[], T]) -> T:
        return experiment.cached(name, "fit", build)

    def build() -> Json:
        descent = experiment.descent
        if not experiment.has_network or descent.is_running:
            return verdict_banner(*judged(experiment, descent, of_the_fit))
        trials = partial(network_verdicts, experiment.fit, experiment.settings, descent)
        return verdict_banner(*experiment.grow("trials", "run", trials))

    return experiment.cached(("verdict", experiment.settings.solver_is_guessed), "run", build)


def reference(experiment: Experiment) -> Json:
    shown = experiment.reference
    return {"theta": shown.theta, "cost": shown.cost, "exists": shown.exists}


def instead_of_an_optimum(experiment: Experiment) -> Scene:
    """If there is no optimum, a second banner says what a view of it shows instead."""
    if experiment.fit.reference.exists:
        return {}
    descent = experiment.descent
    place = "its start" if descent.trace.status == "diverged" else f"step {descent.trace.length:,}"
    reason = f"{experiment.model.loss.no_optimum}, so this shows the run at {place}"
    return {"aside": banner("no optimum", "No optimum", reason)}


_BLANK = part(plot_2d(axis("step", (0, 1)), axis("cost", (0, 1))))


def cost_panel(
    experiment: Experiment, gap: bool | None = None, across: str = "steps", **details: object
) -> Json:
    """The browser sets its axes, since the run can change without Python."""
    exists, legend = experiment.fit.reference.exists, []
    least = _LEAST.get(experiment.fit.reference.kind, "least cost")
    toggles = [toggle("log_gap", experiment.settings.log_gap)] if gap is None and exists else []
    gap = exists and (experiment.settings.log_gap if gap is None else gap)
    if experiment.split.held_out and not gap:
        legend = [key("line", "path", "training rows"), key("line", "held", "held out")]
    elif exists and not gap:
        legend = [key("dash", "optimum", least)]
    caption, problem = "", experiment.fit.problem
    if problem.watched is not problem:
        caption = f"Measured on {problem.watched.rows:,} of the {problem.rows:,} fitted rows."
    shared = {
        "caption": caption,
        "gap": gap,
        "across": across,
        "toggles": toggles,
        "legend": legend,
    }
    return panel(
        "cost", f"How far above the {least}" if gap else "Cost", _BLANK, **(shared | details)
    )
