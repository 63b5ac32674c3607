"""Several solvers from one start on one surface."""

from dataclasses import dataclass, replace

from core.errors import InputError
from core.fitting.descent import Descent
from core.fitting.rates import frame_within_one_percent
from core.settings import Entrant
from core.solvers import ENTRANTS
from core.wording import count, figure, listing
from ui.compute.experiment import Experiment
from ui.panels import cost, sliders
from ui.panels.labels import described
from ui.panels.landscape import Landscape
from ui.panels.weights import fit_or_weights
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, banner, toggle
from ui.scene.wire import Json

TITLE = "Race"


@dataclass(frozen=True, eq=False)
class Racer:
    experiment: Experiment
    label: str
    color: str
    objection: str | None

    @property
    def descent(self) -> Descent:
        return self.experiment.descent

    @property
    def arrival(self) -> tuple[int, float] | None:
        """Steps and passes to come within 1% of the least cost for good."""
        frame, trace = frame_within_one_percent(self.descent), self.descent.trace
        if self.descent.is_running:
            return None
        return None if frame is None else (int(trace.steps[frame]), float(trace.passes[frame]))


def _label(entrant: Entrant, entrants: tuple[Entrant, ...]) -> str:
    """With its settings where the method's name would not tell it apart."""
    has_twin = sum(other[0] == entrant[0] for other in entrants) > 1
    (_, solver), *given = entrant
    title = ENTRANTS[solver].title
    return f"{title} ({described(dict(given))})" if given and has_twin else title


def racers(experiment: Experiment) -> list[Racer]:
    experiments = [
        replace(experiment, settings=experiment.settings.of_entrant(entrant))
        for entrant in experiment.settings.entrants
    ]
    return [
        Racer(own, _label(entrant, experiment.settings.entrants), f"series{index}", own.objection)
        for index, (own, entrant) in enumerate(
            zip(experiments, experiment.settings.entrants, strict=True)
        )
    ]


def _result(experiment: Experiment, running: list[Racer]) -> Json:
    if not experiment.fit.optimum.exists or len(running) == 1:
        return cost.verdict(running[0].experiment)
    if under_way := [racer.label for racer in running if racer.descent.is_running]:
        return banner("running", "Still running", listing(under_way))
    arrived = [(racer.label, *arrival) for racer in running if (arrival := racer.arrival)]
    behind = listing(racer.label for racer in running if not racer.arrival)
    if not arrived:
        return banner("crawling", "No finisher", "none came within 1% of the least cost")
    quickest, steps, _ = min(arrived, key=lambda entry: entry[1])
    cheapest, _, passes = min(arrived, key=lambda entry: entry[2])
    if len(arrived) == 1:
        reason = f"{quickest}, in {count(steps, 'step')}. Not within 1% by the end: {behind}"
        return banner("crawling", "Only one comes within 1% of the least cost", reason)
    reason = (
        f"{quickest}, in {count(steps, 'step')}. Fewest passes over the data: {cheapest}, "
        f"{figure(passes)}"
    )
    reason += f". Not within 1% by the end: {behind}" * bool(behind)
    forecast = {
        "kind": "running",
        "headline": "The race is on",
        "reason": "to come within 1% of the least cost",
    }
    return banner("converged", "First to within 1% of the least cost", reason) | {
        "forecast": forecast
    }


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    entered = racers(experiment)
    running = [racer for racer in entered if not racer.objection]
    absent = [
        banner("stopped", f"{racer.label} did not start", racer.objection.removesuffix("."))
        for racer in entered
        if racer.objection
    ]
    if not running:
        raise InputError(
            "No entrant can run on this model. Add one that can, such as gradient descent."
        )
    leader = running[0].experiment  # whose end is shown where there is no optimum
    landscape = Landscape.of(leader, gesture, *(racer.descent.trace for racer in running))
    by_passes = "A pass is one gradient over all rows; a Hessian counts one for each parameter."
    counts_passes = experiment.settings.by_passes
    by_steps = cost.cost_panel(experiment, True, "log steps", legend=[])
    by_steps |= {"title": "By steps", "toggles": [toggle("by_passes", counts_passes)]}
    if counts_passes:
        passes = cost.cost_panel(experiment, True, "passes", legend=[], caption=by_passes)
        first, *lower = landscape.contour_panel(), by_steps, passes | {"title": "By passes"}
    else:
        first, *lower = (
            fit_or_weights(leader, gesture, tools=[]),
            landscape.contour_panel(),
            by_steps,
        )
    return {
        "optimum": cost.outcome(leader),
        "title": f"Race: {experiment.model.title}",
        "runs": [
            {"trace": cost.run(r.experiment), "label": r.label, "color": r.color} for r in running
        ],
        "banner": _result(experiment, running),
        **({"aside": absent[0]} if absent else {}),
        "sliders": [*sliders.delta(experiment), *sliders.strength(experiment)],
        "panels": [first, landscape.surface_panel(), *lower],
    }
