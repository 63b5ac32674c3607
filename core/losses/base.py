"""What a loss says about itself. Scores have shape (…, rows), or (…, classes, rows) for softmax."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, Protocol, Self

import numpy as np

from core.numerics.arrays import Indices, Vector

Task = Literal["number", "two classes", "many classes"]
MEASURES = {
    "r_squared": "R²",
    "adjusted_r_squared": "Adjusted R²",
    "rmse": "RMSE",
    "accuracy": "Accuracy",
    "baseline_accuracy": "Guessing the commonest class",
    "log_loss": "Log-loss",
}
MEAN = r"\frac{1}{m}\sum_{i}"


class Predictions(Protocol):
    """Of some rows. Each figure is computed only if it is asked for."""

    def squared_error(self) -> float: ...
    def baseline_error(self) -> float: ...
    def adjustment(self) -> float: ...
    def scores_and_target(self) -> tuple[Vector, Vector]: ...
    def commonest_class(self) -> int: ...


@dataclass(frozen=True)
class Loss(ABC):
    """The loss of one row with score z and target y. The defaults suit a loss for numbers.

    The exported script holds the source of these methods, so they may use only numpy, the loss's
    own fields, and plain functions and numbers.
    """

    formula: ClassVar[str]  # the mean loss, in LaTeX
    legend: ClassVar[str] = ""  # follows the penalty, and defines the formula's symbols
    slope_in_words: ClassVar[str] = "the slope of the loss"
    task: ClassVar[Task] = "number"
    max_curvature: ClassVar[float] = 1.0
    is_quadratic: ClassVar[bool] = False  # a summary of the rows then stands in for them
    has_bounded_slope: ClassVar[bool] = False
    # Which standard errors hold: those of least squares, of a likelihood, or none.
    inference: ClassVar[Literal["least squares", "likelihood"] | None] = None
    in_sklearn: ClassVar[Literal["least squares", "logistic"] | None] = None
    error_name: ClassVar[str] = "mean loss"  # of what validation reports
    error_factor: ClassVar[float] = 1.0  # that, over the mean loss

    @classmethod
    def for_classes(cls, count: int) -> Self:
        return cls()

    @classmethod
    def classifies(cls) -> bool:
        return cls.task != "number"

    @property
    def outputs(self) -> int:
        """Scores a row."""
        return 1

    @abstractmethod
    def value(self, z: Vector, y: Vector) -> Vector: ...

    @abstractmethod
    def slope(self, z: Vector, y: Vector) -> Vector: ...

    @abstractmethod
    def curvature(self, z: Vector, y: Vector) -> Vector:
        """Shape (rows,), or (outputs, outputs, rows) if there are several scores."""

    def own_curvature(self, z: Vector, y: Vector) -> Vector:
        """In each score alone: the diagonal of `curvature`."""
        return self.curvature(z, y)

    def predict(self, z: Vector) -> Vector:
        return z

    def safe_curvature(self, z: Vector, y: Vector) -> Vector:
        """That of a bowl which touches the loss at z and nowhere dips below it."""
        weights = np.full(len(z), self.max_curvature)
        slope, distance = np.abs(self.slope(z, y)), np.abs(z - y)
        return np.asarray(np.divide(slope, distance, out=weights, where=distance > 0))

    def best_constant(self, y: Vector) -> Vector:
        """The scores that fit best if every row gets the same."""
        low, high = float(y.min()), float(y.max())
        for _ in range(60):
            middle = (low + high) / 2
            is_above = self.slope(np.full(len(y), middle), y).sum() > 0
            low, high = (low, middle) if is_above else (middle, high)
        return np.array([middle])

    def noise(self, mean_loss: float) -> float:
        """The variance of a row's slope, over its curvature and the mean loss."""
        return 2.0

    def scaled_to(self, residuals: Vector) -> Self:
        """With any field that is in the target's units chosen from a fit's residuals."""
        return self

    def measures(self, rows: Predictions) -> dict[str, float]:
        error, baseline = rows.squared_error(), rows.baseline_error()
        unexplained = error / baseline if baseline else np.nan
        return {
            "r_squared": 1 - unexplained,
            "adjusted_r_squared": 1 - unexplained * rows.adjustment(),
            "rmse": error**0.5,
        }


@dataclass(frozen=True)
class ClassLoss(Loss):
    """The negative log-likelihood of a class. `predict` gives probabilities."""

    has_bounded_slope = True
    inference = "likelihood"
    in_sklearn = "logistic"
    error_name = "log-loss"
    slope_in_words = "prediction − y"

    @abstractmethod
    def classes(self, z: Vector) -> Indices: ...

    def noise(self, mean_loss: float) -> float:
        return 1 / max(mean_loss, 1e-3)

    def measures(self, rows: Predictions) -> dict[str, float]:
        z, y = rows.scores_and_target()
        return {
            "accuracy": float(np.mean(self.classes(z) == y)),
            "baseline_accuracy": float(np.mean(y == rows.commonest_class())),
            "log_loss": float(self.value(z, y).mean()),
        }
