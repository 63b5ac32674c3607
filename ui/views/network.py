"""A network's first screen: its diagram, its fit, a slice of the cost, and the cost by step."""

from collections.abc import Sequence

from core.diagnosis.on_networks import NetworkOutcome, is_clear_gain
from core.diagnosis.verdict import Remedy
from core.fitting.descent import Descent
from core.solvers.driver import Trace
from core.wording import figure, joined
from ui.compute.experiment import Experiment
from ui.panels import cost, sliders
from ui.panels.diagram import diagram_panel
from ui.panels.fit import fit_panel
from ui.panels.landscape import Landscape
from ui.panels.path_slice import slice_panel
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, banner, toggle
from ui.scene.wire import Json, part

_STARTS = 8
_FRAMES, _MOST_NUMBERS = 120, 120_000  # of each of those


def panels(
    experiment: Experiment, gesture: Gesture, traces: Sequence[Trace], whose: str = ""
) -> list[Json]:
    """The first of the `traces` is the experiment's own. If there is a race, `whose` names it."""
    if experiment.fit.network:
        surface = slice_panel(experiment, gesture, traces)
        if not whose:
            surface = surface | {"toggles": [toggle("many_starts", False)]}
    else:
        landscape = Landscape.of(experiment, gesture, *traces)
        surface = landscape.surface_panel() if gesture.has_webgl else landscape.contour_panel()
    fit, by_step = fit_panel(experiment, gesture, tall=True), cost.cost_panel(experiment, False)
    if whose:
        fit, by_step = fit | {"tools": []}, by_step | {"legend": []}
        if fit["kind"] == "predicted":  # each entrant's rows are all marked alike
            fit["legend"] = []
    return [diagram_panel(experiment, whose), fit, surface, by_step]


def runs_from_many_seeds(experiment: Experiment) -> dict[int, Descent]:
    """By seed, from the one that is set. Each waits for the one before to end."""
    runs = {}
    for more in range(_STARTS):
        seed = (experiment.settings.seed + more) % 2**32
        runs[seed] = experiment.but(seed=seed, start=None, many_starts=False).descent
        if runs[seed].is_running:
            break
    return runs


def _losses(outcomes: Sequence[NetworkOutcome]) -> str:
    losses = [outcome.loss for outcome in outcomes]
    return " to ".join(dict.fromkeys(figure(end, 2) for end in (min(losses), max(losses))))


def _compared(ends: dict[int, NetworkOutcome]) -> tuple[Json, list[int]]:
    """A banner on how the runs end, and the seeds of those that fit clearly worse than the best."""
    sound = {seed: one for seed, one in ends.items() if not one.is_thrown_uphill}
    if not sound:
        return banner("diverged", f"{_STARTS} starts", "all of them diverge"), list(ends)
    best = min(sound, key=lambda seed: sound[seed].loss)
    least = sound[best].unexplained
    behind = [seed for seed, one in sound.items() if is_clear_gain(least, one.unexplained)]
    alike = [one for seed, one in sound.items() if seed not in behind]
    groups = [
        f"{len(alike)} {'ends' if len(alike) == 1 else 'end'} with a loss of {_losses(alike)}"
    ]
    if behind:
        groups.append(f"{len(behind)} with {_losses([sound[seed] for seed in behind])}")
    if diverged := [seed for seed in ends if seed not in sound]:
        groups.append(f"{len(diverged)} thrown uphill")
    keep = Remedy(f"Use seed {best}", {"seed": best, "many_starts": False})
    return banner("note", f"{_STARTS} starts", joined(groups), keep), [*behind, *diverged]


def _of_many_seeds(experiment: Experiment) -> Scene:
    network, runs = experiment.fit.network, runs_from_many_seeds(experiment)
    assert network
    verdict, worse = banner("running", "Still running", "some have yet to end"), list[int]()
    if not any(run.is_running for run in runs.values()):
        verdict, worse = _compared(
            {seed: NetworkOutcome(run, network) for seed, run in runs.items()}
        )
    if experiment.settings.init == "zero":
        scaled = Remedy("Start from scaled random weights", {"init": "scaled"})
        verdict = banner(
            "stopped",
            "They all start alike",
            "every weight starts at zero, whatever the seed",
            scaled,
        )
    most = max(min(_FRAMES, _MOST_NUMBERS // network.size), 8)
    played = [
        {
            "trace": part(cost.iterates(run, cost.frames(run, most))),
            "color": "series0" if seed in worse else "series5",
        }
        for seed, run in runs.items()
    ]
    return {"runs": played, "banner": verdict}


def from_many_starts(experiment: Experiment, gesture: Gesture) -> Scene:
    """The runs lie in no one plane, so there is no slice."""
    first = experiment.but(start=None, many_starts=False)
    scene = experiment.cached("many seeds", "run", lambda: _of_many_seeds(experiment))
    caption = "Orange runs end with a loss at least a sixth above the best one's."
    return scene | {
        "story": "Each run has another seed, to show how much the start matters.",
        "sliders": [*sliders.of_the_solver(experiment), *sliders.of_the_cost(experiment)],
        "optimum": cost.reference(first),
        "panels": [
            diagram_panel(experiment, f"seed {experiment.settings.seed}"),
            fit_panel(first, gesture, tools=[], tall=True),
            cost.cost_panel(
                experiment,
                False,
                legend=[],
                caption=caption,
                tall=True,
                toggles=[toggle("many_starts", True)],
            ),
        ],
    }
