"""Scenes that the browser may fetch ahead of the hand."""

from dataclasses import replace

from core import progress
from core.diagnosis.judge import verdicts
from core.fitting.descent import Descent, choose_solver
from core.fitting.rates import can_sweep, rate_stops
from core.solvers import ENTRANTS
from ui.compute.experiment import Experiment
from ui.panels.cost import frames, played
from ui.scene.gesture import Gesture
from ui.scene.pieces import verdict_banner
from ui.scene.wire import Json, digest, dumps

_MOST_SWEEP_NUMBERS = 1500  # for each stop of the slider
_LARGEST_SINGLE = 1e37


def sweep_name(experiment: Experiment) -> str | None:
    solver = choose_solver(experiment.fit, experiment.settings)
    if solver.rate is None or not can_sweep(experiment.fit, experiment.settings):
        return None
    return digest(
        repr((experiment.prepared.identity, experiment.but(learning_rate=None).settings.key("run")))
    )


def sweep(experiment: Experiment) -> str:
    """The run at every stop of the rate slider, as JSON."""
    name, experiment = sweep_name(experiment), experiment.but(learning_rate=None)

    def stop(descent: Descent) -> Json:
        most = min(max(_MOST_SWEEP_NUMBERS // experiment.fit.problem.size, 40), 130)
        run = played(experiment, descent, frames(descent, most))
        run["thetas"] = run["thetas"].clip(-_LARGEST_SINGLE, _LARGEST_SINGLE).astype("f4")
        return {
            "rate": descent.rate,
            "run": run,
            "banner": verdict_banner(*verdicts(experiment.fit, experiment.settings, descent, None)),
        }

    def build() -> str:
        rates = rate_stops(experiment.fit, experiment.settings)
        descents = progress.finish(Descent.at_rates(experiment.fit, experiment.settings, rates))
        return dumps({"name": name, "stops": [stop(descent) for descent in descents]})

    return experiment.cached("sweep", "run", build) if name else dumps(None)


def _rehearsal(experiment: Experiment, gesture: Gesture) -> str | None:
    """Names the scenes at all the stops of λ, where they are cheap enough to fetch ahead."""
    is_cheap = can_sweep(experiment.fit, experiment.settings) and not experiment.settings.entrants
    if (
        experiment.model.penalty == "never"
        or not is_cheap
        or ENTRANTS[experiment.settings.solver].is_noisy
    ):
        return None
    # What is held still during the drag belongs to the λ that it starts from.
    settings = experiment.settings
    settings = settings if "strength" in gesture.holds_during else replace(settings, strength=None)
    return digest(repr((experiment.prepared.identity, settings, gesture.has_webgl)))


def offered(experiment: Experiment, gesture: Gesture, view: str) -> Json:
    """The scene's keys that say what can be fetched ahead."""
    if not experiment.has_table:
        return {}
    name = sweep_name(experiment) if view in ("descent", "diagnostics") else None
    return {"sweep": name, "rehearsal": _rehearsal(experiment, gesture)}
