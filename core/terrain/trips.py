"""Runs on a terrain, and where each has got to."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from core import progress
from core.diagnosis.motion import turns_back
from core.errors import InputError
from core.fitting.descent import tuned_solver
from core.lazy import cached_property
from core.numerics.arrays import Matrix, Vector
from core.progress import Growing
from core.settings import Settings
from core.solvers import SOLVERS, driver
from core.solvers.base import RateSolver, Solver
from core.solvers.driver import Stopping, Trace
from core.terrain.terrain import Terrain

_SIDES = (6, 4)  # the cells of the map, each of which gets one start
_AS_GOOD_AS_LEVEL = 1e-5
ROWLESS = {name: kind for name, kind in SOLVERS.items() if not hasattr(kind, "batch_size")}

Fate = Literal[
    "running",
    "lowest",
    "local",
    "saddle",
    "peak",
    "flat",
    "left",
    "undefined",
    "bouncing",
    "on its way",
]


def solver_on(terrain: Terrain, settings: Settings) -> Solver:
    if settings.solver not in ROWLESS:
        raise InputError(
            f"A surface has no rows for '{settings.solver}'. Choose another optimizer."
        )
    return tuned_solver(terrain.as_problem, terrain.curvatures, settings)


def starts_on(terrain: Terrain, settings: Settings) -> Matrix:
    if settings.many_starts:
        cells = np.indices(_SIDES).reshape(2, -1).T
        shares = (
            cells + np.random.default_rng(settings.seed).uniform(0.1, 0.9, cells.shape)
        ) / _SIDES
        starts = terrain.window.low + shares * terrain.width
    else:
        starts = np.array([settings.start or terrain.usual_start])
    is_defined = np.isfinite(terrain.cost(starts)) & (np.abs(starts) < 1e100).all(axis=1)
    if is_defined.any():
        return starts[is_defined]
    places = terrain.places[np.isfinite(terrain.heights)]  # the nearest where it is
    return places[[np.abs(places - starts[0].clip(*terrain.window)).sum(axis=1).argmin()]]


@dataclass(frozen=True, eq=False)
class Trip:
    terrain: Terrain
    solver: Solver
    trace: Trace

    @property
    def end(self) -> Vector:
        return np.asarray(self.trace.thetas[-1])

    @cached_property
    @np.errstate(all="ignore")
    def fate(self) -> Fate:
        terrain, trace, end = self.terrain, self.trace, self.end
        if trace.status == "running":
            return "running"
        if not terrain.is_on_map(end, 1e-9):
            return "left"
        if trace.status == "diverged":
            return "undefined"
        if terrain.steepness(end) > _AS_GOOD_AS_LEVEL:
            return "bouncing" if turns_back(trace.thetas[-20:]) else "on its way"
        if terrain.is_lowest(trace.costs[-1]):
            return "lowest"
        # By looking around, since curvature says nothing where it is zero.
        angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
        ring = end + 0.01 * terrain.width * np.column_stack([np.cos(angles), np.sin(angles)])
        rises = (terrain.cost(ring) - trace.costs[-1]) / terrain.relief
        is_up, is_down = rises > 1e-9, rises < -1e-9
        if is_up.all() or is_down.all():
            return "local" if is_up.all() else "peak"
        if np.abs(rises).max() < 1e-6:
            return "flat"
        return "saddle" if is_up.any() and is_down.any() else "local" if is_up.any() else "peak"


def trips(terrain: Terrain, settings: Settings) -> Growing[list[Trip]]:
    """One from each start."""
    solver, starts = solver_on(terrain, settings), starts_on(terrain, settings)
    problem, stopping = terrain.as_problem, Stopping(settings.steps)
    if isinstance(solver, RateSolver) and len(starts) > 1:
        together = driver.run_together(problem, solver, starts, stopping)
        return (
            yield from progress.mapped(
                together, lambda traces: [Trip(terrain, solver, t) for t in traces]
            )
        )
    done: list[Trip] = []
    for start in starts:
        run = driver.run(problem, solver, start, stopping)
        done = yield from progress.mapped(run, partial(_after, done, terrain, solver))
    return done


def _after(done: list[Trip], terrain: Terrain, solver: Solver, trace: Trace) -> list[Trip]:
    return [*done, Trip(terrain, solver, trace)]


def destinations(all_trips: list[Trip]) -> list[list[Trip]]:
    """Those that came to rest, or all but, grouped by where: the lowest place first."""
    groups: list[list[Trip]] = []
    for trip in sorted(all_trips, key=lambda trip: trip.trace.costs[-1]):
        if trip.fate in ("lowest", "local", "saddle", "peak"):
            near = (
                g for g in groups if np.abs((g[0].end - trip.end) / trip.terrain.width).max() < 0.02
            )
            if (group := next(near, None)) is None:
                groups.append(group := [])
            group.append(trip)
    return groups
