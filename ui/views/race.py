"""Several solvers from one start on one surface."""

import math
from dataclasses import dataclass, replace

from core.diagnosis.judge import outcome_of
from core.diagnosis.on_networks import NetworkOutcome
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
from ui.views import network

TITLE = "Race"


@dataclass(frozen=True, eq=False)
class Racer:
    experiment: Experiment
    label: str
    color: str

    @property
    def objection(self) -> str | None:
        return self.experiment.objection

    @property
    def descent(self) -> Descent:
        return self.experiment.descent

    @property
    def arrival(self) -> tuple[int, float] | None:
        """Steps and passes to come within 1% of the least cost for good."""
        frame, trace = frame_within_one_percent(self.descent), self.descent.trace
        if frame is None or self.descent.is_running:
            return None
        return int(trace.steps[frame]), float(trace.passes[frame])


def _label(entrant: Entrant, entrants: tuple[Entrant, ...]) -> str:
    """The settings are added where the method's name would not tell it apart."""
    has_twin = sum(other[0] == entrant[0] for other in entrants) > 1
    (_, solver), *given = entrant
    title = ENTRANTS[solver].title
    return f"{title} ({described(dict(given))})" if given and has_twin else title


def racers(experiment: Experiment) -> list[Racer]:
    """All take every step, so that their ends can be compared."""
    settings, entered = replace(experiment.settings, many_starts=False, early_stopping=False), []
    for index, entrant in enumerate(settings.entrants):
        own = replace(experiment, settings=settings.of_entrant(entrant))
        entered.append(Racer(own, _label(entrant, settings.entrants), f"series{index}"))
    return entered


def _by_last_cost(running: list[Racer]) -> Json:
    def last_cost(racer: Racer) -> float:
        trace = racer.descent.trace
        return math.inf if trace.status == "diverged" else float(trace.costs[-1])

    def end(racer: Racer) -> str:
        """The lowest cost may well predict worst, so the held-out score stands beside it."""
        problem, last = racer.experiment.fit.network, last_cost(racer)
        if last == math.inf:
            return f"{racer.label}, diverged"
        if not (problem and problem.held_rows):
            return f"{racer.label}, {figure(last)}"
        merit = NetworkOutcome(racer.descent, problem).merit_in_words
        held = problem.held_rows.dataset
        score = f"{merit} of {len(held):,} right" if held.classes else f"R² {merit}"
        return f"{racer.label}, {figure(last)} (held out: {score})"

    ends = map(end, sorted(running, key=last_cost))
    return banner("note", "The cost at the end", "; ".join(ends))


def _result(running: list[Racer]) -> Json:
    reference = running[0].descent.reference
    if reference.is_certain and (not reference.exists or len(running) == 1):
        return cost.verdict(running[0].experiment)
    if under_way := [racer.label for racer in running if racer.descent.is_running]:
        return banner("running", "Still running", listing(under_way))
    if running[0].experiment.has_network:
        return _by_last_cost(running)
    if not reference.is_certain:  # they need not be heading for one place
        ends = (f"{racer.label}, {outcome_of(racer.descent).ending.brief}" for racer in running)
        return banner("note", "Where they end", "; ".join(ends))
    arrived = [(racer.label, *arrival) for racer in running if (arrival := racer.arrival)]
    behind = listing(racer.label for racer in running if not racer.arrival)
    if not arrived:
        return banner("crawling", "None finished", "no optimizer came within 1% of the least cost")
    quickest, steps, _ = min(arrived, key=lambda entry: entry[1])
    cheapest, _, passes = min(arrived, key=lambda entry: entry[2])
    goal, reason = "within 1% of the least cost", f"{quickest}, in {count(steps, 'step')}"
    if len(arrived) > 1:
        reason += f". Fewest passes over the data: {cheapest}, {figure(passes)}"
    if behind:
        reason += f". Not within 1% by the end: {behind}"
    if len(arrived) == 1:
        return banner("crawling", f"Only one comes {goal}", reason)
    aim = f"the first to come {goal} wins"
    forecast = {"kind": "running", "headline": "The race is on", "reason": aim}
    return banner("converged", f"First to come {goal}", reason) | {"forecast": forecast}


def starters(experiment: Experiment) -> list[Racer]:
    if running := [racer for racer in racers(experiment) if not racer.objection]:
        return running
    raise InputError(
        "None of these optimizers can fit this model. Add one that can, such as gradient descent."
    )


def racing(experiment: Experiment) -> Scene:
    """What every view of a race has."""
    running = starters(experiment)
    runs = [{"trace": cost.run(r.experiment), "label": r.label, "color": r.color} for r in running]
    scene = {
        "optimum": cost.reference(running[0].experiment),
        "runs": runs,
        "banner": _result(running),
        "sliders": sliders.of_the_cost(experiment),
    }
    for racer in racers(experiment):
        if why := racer.objection:
            aside = banner("stopped", f"{racer.label} did not start", why.removesuffix("."))
            return scene | {"aside": aside}
    return scene


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    running, counts_passes = starters(experiment), experiment.settings.by_passes
    leader = running[0].experiment  # whose end is shown where there is no optimum
    traces, title = [racer.descent.trace for racer in running], f"Race: {experiment.model.title}"
    if experiment.model.is_network:
        panels = network.panels(leader, gesture, traces, whose=running[0].label)
        panels[-1] |= {
            "across": "passes" if counts_passes else "log steps",
            "toggles": [toggle("by_passes", counts_passes)],
        }
        return racing(experiment) | {"title": title, "panels": panels}
    landscape = Landscape.of(leader, gesture, *traces)
    surface, contours = landscape.surface_panel(), landscape.contour_panel()
    by_steps = cost.cost_panel(experiment, True, "log steps", legend=[])
    by_steps |= {"title": "By steps", "toggles": [toggle("by_passes", counts_passes)]}
    if counts_passes:
        caption = "A pass reads every row once. Newton's Hessian counts as one pass per parameter."
        by_passes = cost.cost_panel(experiment, True, "passes", legend=[], caption=caption)
        panels = [contours, surface, by_steps, by_passes | {"title": "By passes"}]
    else:
        panels = [fit_or_weights(leader, gesture, tools=[]), surface, contours, by_steps]
    return racing(experiment) | {"title": title, "panels": panels}
