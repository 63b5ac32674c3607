"""Runs from many starts, coloured by where they end."""

from collections.abc import Sequence
from functools import partial

from core.diagnosis import on_curves
from core.diagnosis.outcome import Outcome
from core.fitting.descent import Descent
from ui.compute.experiment import Experiment
from ui.panels import cost, sliders
from ui.panels.landscape import Landscape
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, banner
from ui.scene.wire import Json, part

FRAMES = 120
_COLORS = 6
_MOST_WORK = 2e9  # for all the runs on a curve


def scene_of(
    experiment: Experiment,
    ends: Sequence[Outcome],
    groups: Sequence[Sequence[Outcome]],
    summary: str,
) -> Scene:
    """`groups` holds the runs that end alike."""
    colors = {one: f"series{n}" for n, group in enumerate(groups[:_COLORS]) for one in group}
    runs = []
    for one in ends:
        trace = cost.played(experiment, one.run, cost.frames(one.run, FRAMES))
        runs.append({"trace": part(trace), "color": colors.get(one, "muted")})
    verdict = banner("note", f"{len(ends)} starts", summary)
    if any(one.run.is_running for one in ends):
        verdict = banner("running", "Still running", "some have yet to end")
    return {
        "runs": runs,
        "banner": verdict,
        "story": "Each ball starts somewhere else, to show how the start decides the end.",
        "sliders": [*sliders.of_the_solver(experiment), *sliders.of_the_cost(experiment)],
    }


def about_the_colours(runs: list[Json], alike: str = "end in one place") -> str:
    colours = {run["color"] for run in runs}
    if "muted" not in colours:
        return f"Runs of one colour {alike}."
    return f"Runs of one colour, other than grey, {alike}." if len(colours) > 1 else ""


def is_on_for_a_curve(experiment: Experiment) -> bool:
    return experiment.settings.many_starts and experiment.has_table and experiment.model.is_curve


def landscape_of(experiment: Experiment) -> Landscape:
    """It must not depend on the runs, since their starts are spread over it."""
    return Landscape.of(experiment, Gesture(), zooms=True)


def on_a_curve(experiment: Experiment) -> list[Descent]:
    fit, settings, landscape = experiment.fit, experiment.settings, landscape_of(experiment)
    starts = (
        landscape.plane.origin + landscape.window.scattered(settings.seed) @ landscape.plane.axes
    )
    starts = starts[fit.problem.cost(starts) < 1e300]
    steps = min(settings.steps, max(int(_MOST_WORK / (len(starts) * fit.problem.work or 1)), 30))
    own = experiment.but(steps=steps).settings
    start = partial(Descent.from_every_start, fit, own, starts if len(starts) else fit.starts(own))
    return experiment.grow(("many starts", starts.tobytes()), "run", start)


def of_a_curve(experiment: Experiment) -> Scene:
    def build() -> Scene:
        problem = experiment.fit.curve
        assert problem
        ends = [on_curves.CurveOutcome(run, problem) for run in on_a_curve(experiment)]
        return scene_of(experiment, ends, on_curves.destinations(ends), on_curves.of_many(ends))

    landscape = landscape_of(experiment)
    return experiment.cached(("from many", landscape.place), "run", build)
