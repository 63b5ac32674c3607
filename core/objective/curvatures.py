"""The curvatures of a cost near its reference: what step sizes are chosen from and judged by."""

from dataclasses import dataclass, replace

import numpy as np

from core.design.bound import FLAT
from core.numerics.arrays import Matrix, Vector
from core.objective.linear import LinearProblem
from core.objective.problem import Problem

_USUAL_SCORE = 3.0  # behind a link, as with log-odds


@dataclass(frozen=True, eq=False)
class Curvatures:
    steepest: float  # L, the greatest curvature anywhere, or else the greatest on the way
    along_axes: Vector  # likewise for each parameter alone
    gentlest: float  # μ, the least curvature at the reference
    condition: float  # greatest over least curvature at the reference
    reach: float  # how far a parameter has to travel
    row_curvature: float = 0.0  # that of a typical single row, at the reference
    noise: float = 0.0  # the share by which steps on single rows raise the cost, per unit of α

    @classmethod
    def around(cls, problem: Problem, theta: Vector, hessian: Matrix | None = None) -> "Curvatures":
        """`hessian`, if it is at hand, is that of the standardized problem at θ."""
        steepest, along_axes = problem.steepest, problem.steepest_along_axes
        if isinstance(problem, LinearProblem):
            spectrum, cost = _spectrum_and_cost(problem, theta, hessian)
        else:
            spectrum = np.linalg.svd(problem.hessian(theta), compute_uv=False).clip(FLAT * steepest)
            cost = float(problem.cost(theta))
        if not problem.limit:
            steepest = max(steepest, float(spectrum[0]))
            along_axes = np.fmax(along_axes, np.diag(problem.hessian(theta)))
        gentlest = max(float(spectrum[-1]), 1e-32 * float(spectrum[0]))
        row_curvature = float(spectrum.sum())
        return cls(
            steepest=steepest,
            along_axes=along_axes,
            gentlest=min(gentlest, steepest),
            condition=float(spectrum[0]) / gentlest,
            reach=_reach(problem, theta),
            row_curvature=row_curvature,
            noise=row_curvature * problem.loss.noise(cost) / 4,
        )

    def under_another_penalty(self, old: Problem, new: Problem) -> "Curvatures":
        """The greatest curvatures follow the penalty, and the rest are kept as estimates."""
        added = new.penalty.curvature - old.penalty.curvature
        steepest = new.steepest if new.limit else self.steepest + max(float(added.max()), 0)
        return replace(
            self,
            steepest=steepest,
            along_axes=np.maximum(self.along_axes + added, new.steepest_along_axes),
            gentlest=min(self.gentlest, steepest),
        )

    def watchable_rate(self, share_of_limit: float) -> float:
        """Fast where the valley is narrow, and some fifty steps where one would do."""
        return min(0.31 / self.gentlest, share_of_limit * 2 / self.steepest)


def _reach(problem: Problem, theta: Vector) -> float:
    """The largest parameter, but no more than would by itself give scores thrice their usual size.

    Terms that almost coincide get huge weights that cancel, and those say nothing about a step.
    """
    summary = problem.design.summary
    usual = float(np.hypot(summary.mean[-1], summary.deviation[-1]))
    furthest = 3 * (_USUAL_SCORE if problem.loss.has_link else usual) / problem.term_sizes
    return float(np.minimum(np.abs(theta - problem.origin), furthest).max()) or problem.target_scale


def _spectrum_and_cost(
    problem: LinearProblem, theta: Vector, hessian: Matrix | None
) -> tuple[Vector, float]:
    """The curvatures that are not nil, steepest first, and roughly the cost."""
    scaled, along_axes = problem.standardized, problem.standardized.steepest_along_axes
    # Without a limit, a sample could miss the one row that makes the cost steep.
    sample = scaled.sample(max(50_000, 100 * scaled.size)) if problem.limit else scaled
    theta = problem.to_standardized(theta)
    hessian = hessian if sample is scaled else None
    if scaled is problem and along_axes.max() < 100 * along_axes.min():
        values = sample.eigenvalues(theta) if hessian is None else np.linalg.eigvalsh(hessian)
        spectrum = values[values > FLAT * max(values[-1], 1e-3 * along_axes.max())][::-1]
    else:
        # Flat directions are found in standardized coordinates, where they stand out from
        # merely gentle ones, and the rest is carried back as a square root to keep its digits.
        units = np.sqrt(along_axes)
        hessian = sample.hessian(theta) if hessian is None else hessian
        values, directions = np.linalg.eigh(hessian / np.outer(units, units))
        curved = values > FLAT * max(values[-1], 1e-3)
        root = (directions[:, curved] * np.sqrt(values[curved])).T * units
        carried = problem.to_standardized(np.eye(problem.size)) @ root.T
        spectrum = np.linalg.svd(carried, compute_uv=False) ** 2
    return spectrum if len(spectrum) else np.ones(1), float(sample.cost(theta))
