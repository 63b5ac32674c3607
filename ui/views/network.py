"""A network's first screen: its diagram, its fit, a slice of the cost, and the cost by step."""

from collections.abc import Sequence

from core.diagnosis.on_networks import NetworkOutcome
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
            surface = surface | {"toggles": [toggle("many_starts", False)], "showsTools": True}
    else:
        landscape = Landscape.of(experiment, gesture, *traces)
        surface = landscape.surface_panel() if gesture.has_webgl else landscape.contour_panel()
    fit, by_step = fit_panel(experiment, gesture, tall=True), cost.cost_panel(experiment, False)
    if whose:
        fit, by_step = fit | {"tools": []}, by_step | {"legend": []}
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


def _of_many_seeds(experiment: Experiment) -> Scene:
    network, runs = experiment.fit.network, runs_from_many_seeds(experiment)
    assert network
    ends = {seed: NetworkOutcome(run, network) for seed, run in runs.items()}
    verdict, worse = banner("running", "Still running", "some have yet to end"), []
    if not any(run.is_running for run in runs.values()):
        best = min(ends, key=lambda seed: ends[seed].loss)
        worse = [seed for seed in ends if ends[best].clearly_beats(ends[seed])]
        alike = [one for seed, one in ends.items() if seed not in worse]
        reason = f"they end with a loss of {_losses(alike)}, and none is clearly worse"
        if worse:
            seeds = f"seed{'s' if len(worse) > 1 else ''} {joined(list(map(str, worse)))}"
            behind = _losses([ends[seed] for seed in worse])
            reason = f"{len(alike)} end with a loss of {_losses(alike)}, and {seeds} with {behind}"
        keep = Remedy(f"Use seed {best}", {"seed": best, "many_starts": False})
        verdict = banner("note", f"{_STARTS} starts", reason, keep)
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
    caption = "Runs that end clearly worse than the best are orange."
    return scene | {
        "story": "Each run starts from other random weights, to show how much the start matters.",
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
