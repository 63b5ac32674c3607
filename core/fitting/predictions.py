"""What a fit says of any rows, in the target's own units."""

from dataclasses import dataclass

import numpy as np

from core import progress
from core.design.dataset import Dataset
from core.design.matrix import DesignMatrix
from core.fitting.fit import Fit
from core.fitting.inference import Uncertainty
from core.lazy import cached_property
from core.numerics.arrays import Indices, Matrix, Vector, new_matrix, row_blocks

_FEWEST_ROWS_AT_ONCE = 4096  # each block pays for its own codes


@dataclass(frozen=True, eq=False)
class Predictions:
    fit: Fit
    scores: Vector  # (rows,), or (classes, rows) for softmax
    uncertainty: Uncertainty | None
    errors: Vector  # the standard error of each score; NaN without `uncertainty`

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")
    def of(
        cls, fit: Fit, theta: Vector, rows: Dataset, uncertainty: Uncertainty | None = None
    ) -> "Predictions":
        """`rows` have the fit's own sources; their target is not read."""
        outputs, size = fit.problem.loss.outputs, fit.problem.size
        scores, errors = new_matrix(outputs, len(rows)), np.full(len(rows), np.nan)
        for block in row_blocks(len(rows), size // outputs // 64, _FEWEST_ROWS_AT_ONCE):
            progress.update("Predicting", block.start / len(rows))
            columns = DesignMatrix.of(rows.take(block), fit.design.terms)
            scores[:, block] = fit.problem.scores_on(theta, columns)
            if uncertainty and outputs == 1:
                errors[block] = fit.problem.score_errors(theta, columns, uncertainty.root)
        return cls(fit, scores if outputs > 1 else scores[0], uncertainty, errors)

    @np.errstate(over="ignore", invalid="ignore")
    def _in_own_units(self, scores: Vector) -> Vector:
        values = self.fit.problem.loss.predict(scores)
        return np.exp(values) if self.fit.dataset.target_is_logged else values

    @cached_property
    def values(self) -> Vector:
        """Numbers; the probability of the positive class; or those of all classes."""
        return self._in_own_units(self.scores)

    @property
    def probabilities(self) -> Matrix:
        """(classes, rows). The negative class has its own, since 1 − p would lose a small one."""
        if self.scores.ndim > 1:
            return self.values
        return np.array([self._in_own_units(-self.scores), self.values])

    def classes(self, threshold: float) -> Indices:
        if self.scores.ndim == 1:
            return (self.values >= threshold).astype(int)
        return np.asarray(self.scores.argmax(axis=0))

    def _band(self, errors: Vector) -> Matrix:
        reach = self.uncertainty.reach if self.uncertainty else np.nan
        with np.errstate(over="ignore", invalid="ignore"):
            return self._in_own_units(self.scores + np.outer([-reach, reach], errors))

    @property
    def confidence(self) -> Matrix:
        """Lower and upper: where the true fit lies."""
        return self._band(self.errors)

    @property
    def interval(self) -> Matrix:
        """Lower and upper: where a new row's target lies. Only least squares has one."""
        noise = self.uncertainty.noise if self.uncertainty else None
        return self._band(np.hypot(self.errors, np.nan if noise is None else noise))


def has_interval(fit: Fit) -> bool:
    is_least_squares = fit.problem.loss.inference == "least squares"
    return (
        is_least_squares and bool(fit.is_linear or fit.curve) and not fit.problem.penalty.strength
    )
