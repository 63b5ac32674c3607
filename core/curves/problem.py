"""A typed curve on some rows, with the best fit that was found for it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from core.curves.doubts import doubt_of_a_flaw, doubts_at
from core.curves.flaws import Cure, Flaw, Spread, cure_for, flaw_at
from core.curves.projection import Projection
from core.curves.search import polished
from core.design.matrix import DesignMatrix
from core.formulas.curve import CurveFormula
from core.lazy import cached_property
from core.numerics.arrays import Matrix, Vector, lengths_of
from core.objective.curve import Curve
from core.objective.problem import Problem
from core.objective.reference import Reference

_SAMPLE = 2000
_WORK_OF_A_PARAMETER = 30  # multiplications for each row
_ROOM = 1.5
_SAME_PLACE = 1e-5


@dataclass(frozen=True, eq=False)
class CurveProblem(Problem):
    predictor: Curve
    projection: Projection = field(kw_only=True)  # the same rows, in the user's units
    best: Vector = field(kw_only=True)  # in the user's units
    nearby: Callable[[], Vector] = field(kw_only=True)  # likewise: where a run usually starts
    is_scaled: bool = field(kw_only=True)

    @property
    def formula(self) -> CurveFormula:
        return self.predictor.typed

    @property
    def is_standardized(self) -> bool:
        return self.is_scaled

    @property
    def scales(self) -> Vector:
        return self.predictor.scales

    def to_user(self, theta: Vector) -> Vector:
        return theta * self.scales

    def from_user(self, coefficients: Vector) -> Vector:
        return coefficients / self.scales

    def from_start(self, start: Vector) -> Vector:
        return self.from_user(start)

    @cached_property
    def usual_start(self) -> Vector:
        return self.from_user(self.nearby())

    @cached_property
    def spread(self) -> Spread:
        return Spread.at(self.projection, self.best)

    @cached_property
    def flaw(self) -> Flaw | None:
        return flaw_at(self.projection, self.best, self.spread)

    @cached_property
    def cure(self) -> Cure | None:
        return cure_for(self.projection, self.best, self.flaw) if self.flaw else None

    @cached_property
    def doubts(self) -> list[str]:
        if self.flaw:
            return [doubt_of_a_flaw(self.formula, self.flaw, self.cure)]
        return doubts_at(self.projection, self.best, self.spread)

    @cached_property
    def reference(self) -> Reference:
        theta, runs_off = self.from_user(self.best), self.flaw and self.flaw.kind == "runaway"
        cost = float(self.projection.as_given(self.best[None]).costs[0])
        return Reference(
            "best found", theta, self.best, cost, "stopped" if runs_off else "converged"
        )

    @cached_property
    def _sample(self) -> tuple[Projection, Vector, float]:
        """Some rows, with their own best fit nearest to that of all, and its cost."""
        rows = self.projection.sample(_SAMPLE)
        (values,), (cost,) = rows.improved(self.best[None], 50, 1e-12)
        return rows, values, float(cost)

    def preferring(self, start: Vector) -> Self:
        """With the fit that is reached from this start as the best, if it is as good or better."""
        rows, usual, least = self._sample
        (values,), (cost,) = rows.improved(start[None], 200, 1e-12)
        is_same = np.allclose(values, usual, _SAME_PLACE, 0) and not self.flaw
        if is_same or not cost <= least + rows.slack(least, 1e-6):
            return self
        (values,), (cost,) = polished(self.projection, values[None])
        least = self.reference.cost
        return replace(self, best=values) if cost <= least + rows.slack(least, 1e-8) else self

    @np.errstate(all="ignore")
    def nearest_minimum(self, theta: Vector) -> Vector | None:
        """Where going on downhill from θ comes to rest, if every way out of there is uphill."""
        (values,), _ = self.projection.improved(self.to_user(theta)[None], 30, 1e-12)
        bottom = self.from_user(values)
        return bottom if self.remoteness(bottom) < 1e-3 and not self.curves_down(bottom) else None

    @np.errstate(all="ignore")
    def curves_down(self, theta: Vector) -> bool:
        """Whether the cost does so in some direction."""
        units = np.outer(self.term_sizes, self.term_sizes)
        curvatures = np.linalg.eigvalsh(np.nan_to_num(self.hessian(theta) / units))
        return bool(curvatures[0] < -1e-6 * max(curvatures[-1], 1))

    @property
    def work(self) -> int:
        return self.rows_read * _WORK_OF_A_PARAMETER * (self.size + 1)

    @np.errstate(all="ignore")
    def mean_loss(self, theta: Vector) -> Vector:
        return super().mean_loss(theta)

    @np.errstate(all="ignore")
    def gauss_newton(self, theta: Vector) -> Matrix:
        total = np.zeros((*theta.shape, self.size))
        for matrix, target in self._blocks:
            scores, jacobian = self.predictor.scores_and_jacobian(theta, matrix)
            weights = self.loss.safe_curvature(scores, target)
            total += (jacobian * weights[..., None, :]) @ jacobian.swapaxes(-1, -2)
        return total / self.rows

    @np.errstate(all="ignore")
    def loss_hessian(self, theta: Vector) -> Matrix:
        total, values = np.zeros((self.size, self.size)), self.to_user(theta)
        for matrix, target in self._blocks:
            scores, jacobian = self.predictor.scores_and_jacobian(theta, matrix)
            total += (jacobian * self.loss.curvature(scores, target)) @ jacobian.T
            columns, slopes = self.predictor.columns(matrix), self.loss.slope(scores, target)
            bends = self.formula.summed_bends(values, columns, slopes)
            total += bends * self.scales * self.scales[:, None]
        return np.nan_to_num(total / self.rows, posinf=1e300, neginf=-1e300)

    def spans(self, theta: Vector, axes: Matrix) -> Matrix:
        matrix = self.sample(_SAMPLE).data[0]
        jacobian = self.predictor.scores_and_jacobian(theta, matrix)[1]
        return np.asarray(axes @ np.nan_to_num(jacobian, posinf=0, neginf=0) / matrix.rows**0.5)

    def score_errors(self, theta: Vector, columns: DesignMatrix, root: Matrix) -> Vector:
        return lengths_of((root @ self.predictor.scores_and_jacobian(theta, columns)[1]).T)

    @cached_property
    def term_sizes(self) -> Vector:
        return effects(self._sample[0], self.best) * self.scales

    @cached_property
    def steepest(self) -> float:
        """Of the curvatures on the way from the usual start, with room for a path that strays."""
        way = np.linspace(self.usual_start, self.from_user(self.best), 4)
        few = self.sample(_SAMPLE)
        return _ROOM * max(float(np.linalg.norm(few.hessian(theta), 2)) for theta in way) or 1.0

    @cached_property
    def steepest_along_axes(self) -> Vector:
        at_the_start = np.nan_to_num(np.diag(self.gauss_newton(self.usual_start)))
        return np.asarray(np.maximum(self.term_sizes.clip(1e-150, 1e150) ** 2, at_the_start))

    def least_curvature(self, gradient: Vector, hessian: Matrix) -> Vector:
        """Far from the best fit, the curvature may be of any size."""
        return super().least_curvature(gradient, hessian) + 1e-13 * np.abs(np.diag(hessian))

    @np.errstate(all="ignore")
    def remoteness(self, theta: Vector) -> Vector:
        """How far a Gauss–Newton step would move the curve. A parameter whose effect has all but
        vanished, as on a plateau, counts for nothing."""
        gradient, curvature = self.gradient(theta), self.gauss_newton(theta)
        floor = 1e-14 * curvature + np.diag(1e-12 * self.term_sizes**2 + 1e-300)
        step = np.linalg.solve(curvature + floor * np.eye(self.size), gradient[..., None])[..., 0]
        return np.asarray(np.sqrt(np.abs((gradient * step).sum(axis=-1)) / self.cost_scale))


@np.errstate(all="ignore")
def effects(rows: Projection, values: Vector) -> Vector:
    """How far a unit of each parameter moves the curve. For one that does not, it is as if its
    whole value moved the curve by the target's spread."""
    slopes = rows.formula.heights_and_slopes(values, rows.columns)[1]
    sizes = lengths_of(slopes * np.sqrt(rows.shares))
    usual = (rows.target.std() or 1.0) / np.where(values == 0, 1, np.abs(values))
    return np.where(np.isfinite(sizes) & (sizes > 1e-12 * usual), sizes, usual).clip(1e-300, 1e300)
