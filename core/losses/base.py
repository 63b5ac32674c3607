"""What a loss says about itself. Scores have shape (…, rows), or (…, classes, rows) for softmax."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal, Protocol, Self

import numpy as np

from core.numerics.arrays import Indices, Mask, Vector

Task = Literal["number", "two classes", "many classes"]
MEAN = r"\frac{1}{m}\sum_{i}"
LINEAR_SCORE = r"\theta^{\top}x"  # in a formula, any other predictor puts z in its place


class Fitted(Protocol):
    """A fit on some rows. Each figure is computed only if it is asked for."""

    def squared_error(self) -> float: ...
    def baseline_error(self) -> float: ...
    def adjustment(self) -> float: ...
    def spare_rows(self) -> int: ...
    def scores_and_target(self) -> tuple[Vector, Vector]: ...
    def training_target(self) -> Vector: ...


@dataclass(frozen=True)
class Loss(ABC):
    """The loss of one row with score z and target y. The defaults suit a loss for numbers.

    Exported scripts hold the source of `value`, `slope`, `curvature` and `predict`, so those may
    use only numpy, the loss's own members, and plain functions and numbers.
    """

    formula: ClassVar[str]  # the mean loss, in LaTeX
    legend: ClassVar[str] = ""  # follows the penalty, and defines the formula's symbols
    slope_in_words: ClassVar[str] = "the slope of the loss"
    task: ClassVar[Task] = "number"
    targets: ClassVar[str] = "numbers"  # those that it `accepts`, in words
    settings: ClassVar[tuple[str, ...]] = ()  # the fields that are settings of the same name
    max_curvature: ClassVar[float] = 1.0  # infinity if there is no greatest
    is_quadratic: ClassVar[bool] = False  # a summary of the rows then stands in for them
    has_bounded_slope: ClassVar[bool] = False
    # Which standard errors hold: those of least squares, of a likelihood, or none.
    inference: ClassVar[Literal["least squares", "likelihood"] | None] = None
    # "least squares", "logistic", or a class of sklearn.linear_model such as "GammaRegressor".
    in_sklearn: ClassVar[str | None] = None
    ratio: ClassVar[str | None] = None  # what e to a coefficient is called, if it means something
    no_optimum: ClassVar[str] = "some rows can be fitted ever more closely"  # if that can happen
    culprit: ClassVar[str] = "the feature that allows it"
    measure_names: ClassVar[dict[str, str]] = {
        "r_squared": "R²",
        "adjusted_r_squared": "Adjusted R²",
        "rmse": "RMSE",
    }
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
        """How many scores each row has."""
        return 1

    @property
    def has_link(self) -> bool:
        """Whether a prediction is anything but the score itself."""
        return type(self).predict is not Loss.predict

    @property
    def has_bounded_curvature(self) -> bool:
        return self.max_curvature < np.inf

    @property
    def is_robust(self) -> bool:
        """Whether a number that is far off pulls no harder than one that is less so."""
        return self.has_bounded_slope and not self.has_link

    def accepts(self, y: Vector) -> Mask:
        """Which targets are in its domain. A table with any other target is refused."""
        return np.isfinite(y)

    def expects(self, y: Vector) -> Mask:
        """The targets that it is meant for, which guide the guess at a table's target."""
        return self.accepts(y)

    @abstractmethod
    def value(self, z: Vector, y: Vector) -> Vector: ...

    @abstractmethod
    def slope(self, z: Vector, y: Vector) -> Vector: ...

    def slope_on(self, y: Vector) -> Callable[[Vector], Vector]:
        """For a few rows that a run asks about at every step. A loss may prepare their targets."""
        return lambda z: self.slope(z, y)

    @abstractmethod
    def curvature(self, z: Vector, y: Vector) -> Vector:
        """Shape (rows,), or (outputs, outputs, rows) if there are several scores."""

    def own_curvature(self, z: Vector, y: Vector) -> Vector:
        """The curvature in each score alone, which is the diagonal of `curvature`."""
        return self.curvature(z, y)

    def predict(self, z: Vector) -> Vector:
        """The expected target. The browser repeats it, so use only operators and numpy's ufuncs."""
        return z

    def link(self, expected: Vector) -> Vector:
        """The inverse of `predict`, for a loss on numbers."""
        return expected

    def safe_curvature(self, z: Vector, y: Vector) -> Vector:
        """The curvature of a bowl which touches the loss at z and nowhere dips below it."""
        weights = np.full(z.shape, self.max_curvature)
        slope, distance = np.abs(self.slope(z, y)), np.abs(z - y)
        return np.asarray(np.divide(slope, distance, out=weights, where=distance > 0))

    def best_constant(self, y: Vector) -> Vector:
        """The scores that fit best if every row gets the same."""
        low, high = float(y.min()), float(y.max())
        for _ in range(60):
            middle = (low + high) / 2
            is_above = self.slope(self.link(np.full(len(y), middle)), y).sum() > 0
            low, high = (low, middle) if is_above else (middle, high)
        return self.link(np.array([middle]))

    def noise(self, mean_loss: float) -> float:
        """The variance of a row's slope, over its curvature and the mean loss."""
        return 2.0

    def scaled_to(self, residuals: Vector) -> Self:
        """The loss with any field that is in the target's units chosen from a fit's residuals."""
        return self

    def measures(self, rows: Fitted) -> dict[str, float]:
        error, baseline = rows.squared_error(), rows.baseline_error()
        unexplained = error / baseline if baseline else np.nan
        return {
            "r_squared": 1 - unexplained,
            "adjusted_r_squared": 1 - unexplained * rows.adjustment(),
            "rmse": error**0.5,
        }

    def overdispersion(self, rows: Fitted) -> float:
        """How many times as much the rows vary around the fit as its standard errors assume."""
        return 1.0

    def notes(self, rows: Fitted) -> list[str]:
        """What the user should know of how well this loss suits an unpenalized fit's rows."""
        return []


@dataclass(frozen=True)
class ClassLoss(Loss):
    """The negative log-likelihood of a class. `predict` gives probabilities."""

    has_bounded_slope = True
    inference = "likelihood"
    in_sklearn = "logistic"
    error_name = "log-loss"
    slope_in_words = "prediction − y"
    no_optimum = "the classes are separable"
    culprit = "the feature that separates them"
    measure_names: ClassVar[dict[str, str]] = {
        "accuracy": "Accuracy",
        "baseline_accuracy": "Guessing the commonest class",
        "log_loss": "Log-loss",
    }

    @abstractmethod
    def classes(self, z: Vector) -> Indices: ...

    def noise(self, mean_loss: float) -> float:
        return 1 / max(mean_loss, 1e-3)

    def measures(self, rows: Fitted) -> dict[str, float]:
        z, y = rows.scores_and_target()
        commonest = np.bincount(rows.training_target().astype(int)).argmax()
        return {
            "accuracy": float(np.mean(self.classes(z) == y)),
            "baseline_accuracy": float(np.mean(y == commonest)),
            "log_loss": float(self.value(z, y).mean()),
        }
