"""Several solvers from one start on one surface."""

from dataclasses import dataclass

from core.descent import Descent
from core.errors import InputError
from core.mistakes import ENTRANTS
from core.rates import frame_within_one_percent
from core.settings import Entrant
from core.wording import count, figure, listing
from ui.lab import Lab
from ui.scenes import runs, sliders
from ui.scenes.landscape import Landscape
from ui.scenes.scene import Gesture, Scene, banner
from ui.stage.wire import Json


@dataclass(frozen=True, eq=False)
class Racer:
    lab: Lab
    label: str
    color: str
    objection: str | None

    @property
    def descent(self) -> Descent:
        return self.lab.descent

    @property
    def arrival(self) -> tuple[int, float] | None:
        """Steps and passes to come within 1% of the least cost for good."""
        frame, trace = frame_within_one_percent(self.descent), self.descent.trace
        return None if frame is None else (int(trace.steps[frame]), float(trace.passes[frame]))


def _label(entrant: Entrant) -> str:
    symbols = {"learning_rate": "α", "beta": "β", "batch_size": "batch", "decay": "decay"}
    schedules = {"constant": "constant rate", "decay": "decaying", "search": "line search"}
    (_, solver), *given = entrant
    details = [
        schedules[v] if name == "schedule" else f"{symbols[name]} {figure(v, 4)}"
        for name, v in given
    ]
    return ENTRANTS[solver].title + f" ({', '.join(details)})" * bool(details)


def racers(lab: Lab) -> list[Racer]:
    labs = [Lab(lab.bench, lab.settings.of_entrant(entrant)) for entrant in lab.settings.entrants]
    return [
        Racer(own, _label(entrant), f"series{index}", own.objection)
        for index, (own, entrant) in enumerate(zip(labs, lab.settings.entrants, strict=True))
    ]


def _result(lab: Lab, running: list[Racer]) -> Json:
    if not lab.fit.optimum.exists or len(running) == 1:
        return runs.verdict(running[0].lab)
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
    return banner("converged", "First to within 1% of the least cost", reason)


def compose(lab: Lab, gesture: Gesture) -> Scene:
    entered = racers(lab)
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
    landscape = Landscape.of(lab, gesture, running[0].descent.trace)
    by_passes = "A pass is one gradient over all rows; a Hessian counts one for each parameter."
    return {
        "title": f"Race: {lab.model.title}",
        "runs": [{"trace": runs.run(r.lab), "label": r.label, "color": r.color} for r in running],
        "banner": _result(lab, running),
        **({"aside": absent[0]} if absent else {}),
        "sliders": sliders.strength(lab),
        "panels": [
            landscape.contour_panel(),
            landscape.surface_panel(gesture),
            runs.cost_panel(lab, True, "log steps", legend=[]) | {"title": "By steps"},
            runs.cost_panel(lab, True, "passes", legend=[], caption=by_passes)
            | {"title": "By passes over the data"},
        ],
    }
