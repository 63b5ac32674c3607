"""The curvatures of a cost around its optimum: what step sizes are chosen from and judged by."""

from dataclasses import dataclass

import numpy as np

from core.numerics.arrays import Matrix, Vector
from core.objective.bound import FLAT
from core.objective.problem import Problem

_USUAL_LOG_ODDS = 3.0


@dataclass(frozen=True)
class Curvatures:
    steepest: float  # L, the greatest curvature anywhere
    gentlest: float  # μ, the least curvature at the optimum
    condition: float  # greatest over least curvature at the optimum
    reach: float  # how far a parameter has to travel
    row_curvature: float  # that of a typical single row, at the optimum
    unrest: float  # the share by which steps on single rows raise the cost, for each unit of α
    rows: int

    @classmethod
    def around(cls, problem: Problem, theta: Vector, hessian: Matrix | None = None) -> "Curvatures":
        """`hessian`, if it is at hand, is that of the standardized problem at θ."""
        twin = problem.standardized
        sample = twin if twin.loss.is_quadratic else twin.sample(max(50_000, 100 * twin.size))
        in_twin = problem.basis.convert(theta, twin.basis)
        if hessian is None or sample is not twin:
            hessian = sample.hessian(in_twin)
        spectrum = _spectrum(problem, hessian)
        gentlest = max(float(spectrum[-1]), 1e-32 * float(spectrum[0]))
        row_curvature = float(spectrum.sum())
        scatter = problem.loss.noise(float(sample.cost(in_twin)))
        return cls(
            steepest=problem.steepest,
            gentlest=min(gentlest, problem.steepest),
            condition=float(spectrum[0]) / gentlest,
            reach=_reach(problem, theta),
            row_curvature=row_curvature,
            unrest=row_curvature * scatter / 4,
            rows=problem.rows,
        )

    @property
    def fastest_rate(self) -> float:
        """Of plain descent on a quadratic: 2 / (L + μ)."""
        return 2 / (self.steepest + self.gentlest)

    def watchable_rate(self, share_of_limit: float) -> float:
        """Fast where the valley is narrow, and some fifty steps where one would do."""
        return min(0.31 / self.gentlest, share_of_limit * 2 / self.steepest)


def _reach(problem: Problem, theta: Vector) -> float:
    """The largest parameter, but no more than would by itself give scores thrice their usual size.

    Terms that almost coincide get huge weights that cancel, and those say nothing about a step.
    """
    summary = problem.basis.design.summary
    usual = float(np.hypot(summary.mean[-1], summary.deviation[-1]))
    if problem.loss.classifies():
        usual = _USUAL_LOG_ODDS
    term_sizes = np.tile(np.sqrt(np.diag(problem.basis.gram)), problem.loss.outputs)
    return float(np.minimum(np.abs(theta), 3 * usual / term_sizes).max()) or problem.target_scale


def _spectrum(problem: Problem, hessian: Matrix) -> Vector:
    """The curvatures that are not nil, steepest first."""
    twin, along_axes = problem.standardized, problem.standardized.steepest_along_axes
    if twin is problem and along_axes.max() < 100 * along_axes.min():
        values = problem.bound.spectrum if twin.loss.is_quadratic else np.linalg.eigvalsh(hessian)
        spectrum = values[values > FLAT * max(values[-1], 1e-3 * along_axes.max())][::-1]
    else:
        # Flat directions are found in standardized coordinates, where they stand out from
        # merely gentle ones, and the rest is carried back as a square root to keep its digits.
        units = np.sqrt(along_axes)
        values, directions = np.linalg.eigh(hessian / np.outer(units, units))
        curved = values > FLAT * max(values[-1], 1e-3)
        root = (directions[:, curved] * np.sqrt(values[curved])).T * units
        carried = problem.basis.convert(np.eye(problem.size), twin.basis) @ root.T
        spectrum = np.linalg.svd(carried, compute_uv=False) ** 2
    return spectrum if len(spectrum) else np.ones(1)
