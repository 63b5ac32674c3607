"""A network's cost over the plane that best holds its path."""

from collections.abc import Sequence

import numpy as np

from core import progress
from core.landscape.grids import Plane
from core.landscape.window import Window
from core.networks.problem import NetworkProblem
from core.numerics.arrays import Matrix
from core.solvers.driver import Trace
from ui.compute.experiment import Experiment
from ui.panels.heights import contours, is_behind_a_wall, surface
from ui.scene.gesture import Gesture
from ui.scene.pieces import panel
from ui.scene.wire import Json, part

_NAMES = "along the path", "across it"
_ITERATES = 40  # of each run, from which the plane is found
_CELLS, _SKETCH_CELLS = 29, 13
_WORK, _FEWEST_ROWS = 800_000, 60  # multiplications for each cell; a sketch has a tenth
_FROM_ABOVE = 0.17, -1.0, 6.0
_HIGHEST_WALL = 3  # times the cost at the start


def _some_iterates(trace: Trace) -> Matrix:
    """One that is thrown far uphill is left to leave the picture."""
    is_shown = trace.costs <= _HIGHEST_WALL * trace.costs[0]
    is_shown[0] = True
    thetas = trace.thetas[is_shown]
    return np.asarray(thetas[np.unique(np.linspace(0, len(thetas) - 1, _ITERATES).astype(int))])


def _window(places: Matrix) -> Window:
    """It reaches well past the path, so that the ground on both sides shows."""
    low, high = places.min(axis=0), places.max(axis=0)
    half = 0.8 * np.maximum(high - low, 0.6 * (high - low).max() or 1.0)
    return Window(low, high).resized(half)


def _heights(problem: NetworkProblem, plane: Plane, mesh: Matrix) -> Matrix:
    """A line at a time, since every cell has its own copy of all the weights."""
    lines = []
    for done, places in enumerate(mesh):
        progress.update("Drawing the cost surface", done / len(mesh))
        lines.append(problem.cost(plane.origin + places @ plane.axes))
    return np.array(lines)


@np.errstate(all="ignore")
def _slice(
    problem: NetworkProblem, traces: Sequence[Trace], is_sketch: bool, is_solid: bool
) -> Json:
    paths = [_some_iterates(trace) for trace in traces]
    end, path = paths[0][-1], np.vstack(paths)
    plane = Plane.holding(end, path)
    places = plane.locate(path)
    window = _window(places)
    rows = _WORK * problem.rows // problem.work // (10 if is_sketch else 1)
    few = problem.sample(max(rows, _FEWEST_ROWS))
    cells = _SKETCH_CELLS if is_sketch else _CELLS
    ceiling = _HIGHEST_WALL * max(float(np.fmin(traces[0].costs[0], 1e300)), problem.constant_cost)
    costs = _heights(few, plane, window.mesh(cells))
    grid = *window.grid(cells), np.fmin(costs, ceiling)

    end_place = places[len(paths[0]) - 1]
    whole, held = ((path - end) ** 2).sum(), ((places - end_place) ** 2).sum()
    share = f", on the plane that best holds its path ({held / whole:.0%})" if whole > 1e-20 else ""
    notes = [f"A slice through the run's end{share}."]
    if is_sketch:
        notes.append("A first sketch.")
    elif few is not problem:
        notes.append(f"Heights are from {few.rows:,} rows.")
    if (costs > ceiling).any():
        notes.append("High walls are cut off.")
    is_hidden = is_behind_a_wall(grid[2], (end_place - window.low) / (window.high - window.low))
    eye = _FROM_ABOVE if is_hidden else None
    figure = surface(grid, _NAMES, eye=eye) if is_solid else contours(grid, _NAMES)
    details = {"caption": " ".join(notes), "axes": plane.axes, "isSlice": True, "eye": eye}
    return panel("surface" if is_solid else "contours", "Cost surface", part(figure), **details)


def slice_panel(experiment: Experiment, gesture: Gesture, traces: Sequence[Trace]) -> Json:
    """The plane passes through the end of the first of the `traces`."""
    problem = experiment.fit.network
    assert problem
    name = "path slice", gesture.has_webgl, *(trace.thetas[-1].tobytes() for trace in traces)
    is_running = any(trace.status == "running" for trace in traces)
    if is_running or experiment.defers(name, "run"):
        return _slice(problem, traces, True, gesture.has_webgl)
    return experiment.cached(name, "run", lambda: _slice(problem, traces, False, gesture.has_webgl))
