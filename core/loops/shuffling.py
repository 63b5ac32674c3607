"""Shuffled batches cannot be retraced. A run behaves like them if it is noisy, and stays within its
own noise of the path that descent on the whole table takes."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.loops.frames import Frame
from core.loops.given import Given
from core.loops.loop import Loop
from core.loops.noise import FEWEST_ROWS, differences, later_half
from core.loops.printout import Printout
from core.numerics.arrays import Matrix, Vector
from core.objective.linear import LinearProblem

_ROWS_OF_THE_TABLE = 5000
_LEAPS = 80
_POINTS_IN_A_LEAP = 8
_PACES = 400  # at which the path is walked, to find the run's own
# Steps that are not tiny leave the path by a small share of the way.
_LEAST_BIAS = 0.001
_MOST_BIAS = 0.02
_MOST_PARAMETERS = 200
# How far the weights may be from the path, or else from its end, as a share of the way there.
_WEIGHTS_OFF_THE_PATH = 0.15
_WEIGHTS_OFF_THE_END = 0.3


@dataclass(frozen=True, eq=False)
class Scatter:
    """How the later half of a run lies about the path."""

    loop: Loop  # plain descent in the same frame
    stray: float  # its distance from the path, as a share of what noise would explain
    own_mean: Vector
    path_mean: Vector

    @property
    def follows_the_path(self) -> bool:
        return self.stray <= 1


def _path(problem: LinearProblem, start: Vector) -> tuple[Vector, Matrix]:
    """Descent by tiny steps, as times (α × steps) and θs. Each leap is exact in a true bowl."""
    grid = np.geomspace(1e-3, 1e9, _LEAPS * _POINTS_IN_A_LEAP) / problem.steepest
    times, thetas = [0.0], [start]
    for points in np.split(grid, _LEAPS):
        theta, spans = thetas[-1], points[:, None] - times[-1]
        slope = problem.penalty.least_subgradient(theta, problem.gradient(theta))
        is_free = (theta != 0) | (slope != 0)
        curvatures, axes = np.linalg.eigh(problem.hessian(theta) * np.outer(is_free, is_free))
        curvatures = curvatures.clip(1e-14 * problem.steepest)
        landings = theta + (np.expm1(-spans * curvatures) / curvatures * (slope @ axes)) @ axes.T
        crosses_zero = (problem.penalty.l1 > 0) & (landings * theta < 0)
        times.extend(points)
        thetas.extend(np.where(crosses_zero, 0, landings))
    return np.array(times), np.array(thetas)


def _size(gaps: Matrix, metric: Matrix) -> Vector:
    """The root mean square length of some differences in θ, by how much they change the cost."""
    squares = ((gaps @ metric) * gaps).sum(axis=-1)
    return np.asarray(np.sqrt(np.abs(np.atleast_1d(squares).mean(axis=-1))))


def _noise(own: Matrix, metric: Matrix) -> float:
    return min(float(_size(later_half(each), metric)) for each in differences(own))


def _weights_stray(
    problem: LinearProblem, own: Matrix, mean: Vector, expected: Vector, end: Vector
) -> float:
    """The intercept's way may be so long that weights which learn nothing hide in it. So they are
    measured alone, by the part of the cost that no intercept makes up for."""
    hessian, free = problem.hessian(mean), problem.penalty.weights == 0
    metric = hessian - hessian[:, free] @ np.linalg.pinv(hessian[free][:, free]) @ hessian[free]
    size, noise = partial(_size, metric=metric), _noise(own, metric)
    off_the_path = size(mean - expected) / (_WEIGHTS_OFF_THE_PATH * size(expected - own[0]))
    off_the_end = size(mean - end) / max(_WEIGHTS_OFF_THE_END * float(size(end)), noise)
    return float(np.fmin(off_the_path, off_the_end))


def _scatter(printout: Printout, frame: Frame, problem: LinearProblem) -> Scatter:
    rows = printout.some_rows
    own = frame.for_raw_target(frame.own(printout.thetas[rows]))
    steps = rows if printout.counters is None else printout.counters[rows] - printout.counters[0]
    times, path = _path(problem, own[0])
    metric = problem.hessian(own[-1])
    size, noise = partial(_size, metric=metric), _noise(own, metric)

    some = slice(1, None, len(own) // 40 + 1)
    paces = np.geomspace(times[1], times[-1], _PACES)
    for _ in ("roughly", "closely"):
        wanted = np.outer(paces, steps[some] / steps[-1])
        paced = np.stack([np.interp(wanted, times, column) for column in path.T], axis=-1)
        distances = size(own[some] - paced)
        paces = paces[distances.argmin()] * (paces[1] / paces[0]) ** np.linspace(-1, 1, _PACES)
    distance, expected = distances.min(), later_half(paced[distances.argmin()]).mean(axis=0)
    mean, path_mean = later_half(own[some]).mean(axis=0), expected
    # Momentum and Adam take another way, but come to the same end.
    if (from_the_end := size(later_half(own) - path[-1])) < distance:
        distance, expected = from_the_end, path[-1]

    def length(theta: Vector) -> float:
        return float(size(theta))

    zero = frame.for_raw_target(0 * own[0])
    has_gained = problem.cost(mean) < problem.cost(zero)
    way = max(length(expected - own[0]), length(expected - zero) if has_gained else 0)
    # Between close rows, noise adds up as in a random walk. But it must not be all that there is.
    most = max(0.4 * length(expected - own[0]), length(expected - zero) if has_gained else 0)
    bias = min(max(50 * noise, _LEAST_BIAS * way), _MOST_BIAS * way)
    allowed = min(noise * (3 + len(own) ** 0.5) + bias, most)
    stray = max(distance / allowed, length(mean - expected) / (0.25 * way)) if allowed else np.inf
    stray = max(stray, _weights_stray(problem, own, mean, expected, path[-1]))
    return Scatter(Loop(printout, frame), float(np.nan_to_num(stray, nan=np.inf)), mean, path_mean)


def scatter_about_descent(printout: Printout, frames: list[Frame], given: Given) -> Scatter | None:
    """In a frame in which it follows the path, or else in the nearest common one."""
    nearest = None
    for frame in frames:
        if frame.problem.size > _MOST_PARAMETERS or len(printout.some_rows) < FEWEST_ROWS:
            return None
        for l2, l1 in given.likely_strengths(frame.problem.rows):
            penalty = replace(
                frame.problem.penalty, strength=l2 + l1, l1_ratio=l1 and l1 / (l2 + l1)
            )
            problem = replace(frame.problem, penalty=penalty).sample(_ROWS_OF_THE_TABLE)
            try:
                scatter = _scatter(printout, frame, problem)
            except np.linalg.LinAlgError:
                continue
            if scatter.follows_the_path:
                return scatter
            if frame.is_common and (not nearest or scatter.stray < nearest.stray):
                nearest = scatter
    return nearest
