from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from core.design.design import Design
from core.design.matrix import DesignMatrix
from core.formulas.curve import CurveFormula
from core.numerics.arrays import Matrix, Vector
from core.objective.predictor import Predictor


@dataclass(frozen=True, eq=False)
class Curve(Predictor):
    """A typed formula. Its parameters, in the user's units, are θ × `scales`."""

    typed: CurveFormula = field(kw_only=True)
    scales: Vector = field(kw_only=True)

    @classmethod
    def of(cls, design: Design, outputs: int = 1) -> Self:
        typed = design.dataset.formula
        assert typed
        return cls(typed=typed, scales=np.ones(len(typed.parameters)))

    def names(self, design: Design) -> list[str]:
        return list(self.typed.parameters)

    def columns(self, rows: DesignMatrix) -> Matrix:
        return rows.numbers[-len(self.typed.inputs) :]

    def scores(self, theta: Vector, rows: DesignMatrix) -> Vector:
        return self.typed.heights(theta * self.scales, self.columns(rows))

    def scores_and_jacobian(self, theta: Vector, rows: DesignMatrix) -> tuple[Vector, Matrix]:
        """The second is ∂score/∂θ, with shape (…, parameters, rows)."""
        scores, slopes = self.typed.heights_and_slopes(theta * self.scales, self.columns(rows))
        slopes *= self.scales[:, None]
        return scores, slopes

    def chained(
        self, theta: Vector, rows: DesignMatrix, slopes_at: Callable[[Vector], Vector]
    ) -> Vector:
        scores, jacobian = self.scores_and_jacobian(theta, rows)
        return np.asarray(jacobian @ slopes_at(scores)[..., None])[..., 0]

    def gradient(self, theta: Vector, rows: DesignMatrix, slopes: Vector) -> Vector:
        return self.chained(theta, rows, lambda _: slopes)
