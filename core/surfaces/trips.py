"""Runs on a surface, and where each has got to."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from core import progress
from core.errors import InputError
from core.fitting.descent import tuned_solver
from core.lazy import cached_property
from core.numerics.arrays import Matrix, Vector
from core.progress import Growing
from core.settings import Settings
from core.solvers import SOLVERS, driver
from core.solvers.base import RateSolver, Solver
from core.solvers.coordinate import Coordinate
from core.solvers.driver import Stopping, Trace
from core.surfaces.surface import SAME_PLACE, Surface

_SIDES = (6, 4)  # the cells of the map, each of which gets one start
_BRISK = 0.01  # a step that covers this share of the way that is left
_ANY_CHANGE = 5e-324  # the least float above zero
ROWLESS = {name: kind for name, kind in SOLVERS.items() if not hasattr(kind, "batch_size")}

Fate = Literal[
    "running",
    # At rest:
    "lowest",
    "local",
    "saddle",
    "maximum",
    "pit",
    # Ended early:
    "ran off",
    "thrown off",
    "climbed off",
    "bounced off",
    "undefined",
    "stuck",
    # Still moving, if at all, when the steps ran out:
    "plateau",
    "bouncing",
    "crawling",
    "unfinished",
]
_AT_REST = ("lowest", "local", "saddle", "maximum")


def solver_on(surface: Surface, settings: Settings) -> Solver:
    if settings.solver not in ROWLESS:
        raise InputError(
            f"A surface has no rows for '{settings.solver}'. Choose another optimizer."
        )
    return tuned_solver(surface.as_problem, surface.curvatures, settings)


def starts_on(surface: Surface, settings: Settings) -> Matrix:
    if settings.many_starts:
        cells = np.indices(_SIDES).reshape(2, -1).T
        shares = (
            cells + np.random.default_rng(settings.seed).uniform(0.1, 0.9, cells.shape)
        ) / _SIDES
        starts = surface.window.low + shares * surface.width
    else:
        starts = np.array([settings.start or surface.usual_start])
    is_defined = np.isfinite(surface.cost(starts)) & (np.abs(starts) < 1e100).all(axis=1)
    if is_defined.any():
        return starts[is_defined]
    places = surface.places[np.isfinite(surface.heights)]  # the nearest where it is
    return places[[np.abs(places - starts[0].clip(*surface.window)).sum(axis=1).argmin()]]


@dataclass(frozen=True, eq=False)
class Trip:
    surface: Surface
    solver: Solver
    trace: Trace

    @property
    def end(self) -> Vector:
        return np.asarray(self.trace.thetas[-1])

    @cached_property
    def rest_radius(self) -> float | None:
        return self.surface.around.rest_radius(self.end)

    @cached_property
    @np.errstate(all="ignore")
    def fate(self) -> Fate:
        """Judged by the ground around its end, and by its own last steps."""
        surface, trace = self.surface, self.trace
        if trace.status == "running":
            return "running"
        is_a_number = np.isfinite(trace.tail[-1]).all()
        if is_a_number and not np.isfinite(surface.cost(trace.tail[-1])):
            return "undefined"
        if self.rest_radius and not (is_a_number and trace.status == "diverged"):
            return self._place_of_rest(self.rest_radius)
        if not is_a_number:
            return "stuck" if np.isfinite(surface.hessian(trace.tail[-2])).all() else "undefined"
        if trace.status == "diverged" or not surface.is_fenced_in(self.end):
            return self._way_off()
        return self._way_of_moving()

    def _way_off(self) -> Fate:
        last_two = self.trace.tail[-2:]
        before, after = self.surface.cost(last_two[[0, -1]])
        if self.surface.is_on_a_plateau(last_two).all():
            return "plateau"
        if after <= before:
            return "ran off" if after <= self.trace.costs[0] else "bounced off"
        set_off_downhill = self.surface.gradient(last_two[0]) @ (last_two[1] - last_two[0]) < 0
        return "thrown off" if set_off_downhill else "climbed off"

    def _place_of_rest(self, radius: float) -> Fate:
        shape = self.surface.around.shape(self.end, radius)
        if shape not in ("minimum", "flat"):
            return shape
        if self.surface.is_lowest(self.end, radius):
            return "lowest"
        return "local" if shape == "minimum" else "plateau"

    def _way_of_moving(self) -> Fate:
        surface, tail = self.surface, self.trace.tail / self.surface.width
        lengths = np.linalg.norm(np.diff(tail, axis=0), axis=1)
        has_stopped = self.trace.ending == "small change"
        if surface.is_on_a_plateau(self.end) and (has_stopped or lengths.sum() < SAME_PLACE):
            return "plateau"
        if has_stopped:
            return "stuck"
        late = len(lengths) // 2
        if late > 1 and np.linalg.norm(tail[-1] - tail[late]) < lengths[late:].sum() / 2:
            return "bouncing"
        is_brisk = lengths[-2:].mean() >= _BRISK * surface.around.way_to_go(self.end)
        return "unfinished" if is_brisk else "crawling"

    @property
    def steps_on_a_plateau(self) -> int:
        """From its start."""
        is_on = self.surface.is_on_a_plateau(self.trace.thetas)
        return self.trace.length if is_on.all() else int(self.trace.steps[is_on.argmin()])


def trips(surface: Surface, settings: Settings) -> Growing[list[Trip]]:
    """One from each start."""
    solver, starts = solver_on(surface, settings), starts_on(surface, settings)
    # A line search that no longer changes f at all would try the same steps for ever.
    searches = not isinstance(solver, RateSolver | Coordinate)
    stopping = Stopping(settings.steps, _ANY_CHANGE if searches else None)
    problem = surface.as_problem
    if isinstance(solver, RateSolver) and len(starts) > 1:
        together = driver.run_together(problem, solver, starts, stopping)
        return (
            yield from progress.mapped(
                together, lambda traces: [Trip(surface, solver, t) for t in traces]
            )
        )
    done: list[Trip] = []
    for start in starts:
        run = driver.run(problem, solver, start, stopping)
        done = yield from progress.mapped(run, partial(_after, done, surface, solver))
    return done


def _after(done: list[Trip], surface: Surface, solver: Solver, trace: Trace) -> list[Trip]:
    return [*done, Trip(surface, solver, trace)]


def destinations(all_trips: list[Trip]) -> list[list[Trip]]:
    """Those that came to rest, or all but, grouped by where: the lowest place first."""
    groups: list[list[Trip]] = []
    for trip in sorted(all_trips, key=lambda trip: trip.trace.costs[-1]):
        if trip.fate in _AT_REST:
            near = (g for g in groups if trip.surface.is_same_place(g[0].end, trip.end))
            if (group := next(near, None)) is None:
                groups.append(group := [])
            group.append(trip)
    return groups
