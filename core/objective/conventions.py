"""What other tools call the penalty. The slider, its note and the exported script all read this."""

from dataclasses import dataclass

import numpy as np

from core.objective.predictor import Linear
from core.objective.problem import Problem

CONVENTIONS = ("lambda", "scikit-learn", "course")


@dataclass(frozen=True)
class Convention:
    """factor · λ, or factor / λ."""

    symbol: str
    factor: float = 1.0
    is_inverse: bool = False

    def from_strength(self, strength: float) -> float:
        if self.is_inverse:
            return self.factor / strength if strength else np.inf
        return self.factor * strength

    def to_strength(self, value: float) -> float:
        return self.factor / value if self.is_inverse else value / self.factor


@dataclass(frozen=True)
class Estimator:
    """The class of scikit-learn that has the same optimum."""

    name: str
    unit: Convention
    l1_ratio: float | None = None  # where it must be given

    @classmethod
    def of(cls, problem: Problem) -> "Estimator | None":
        rows, mix = problem.rows, problem.penalty.l1_ratio
        # scikit-learn halves the squares. For two softmax classes it fits the difference of the
        # two weight vectors, whose squares are twice theirs.
        share = 1.0 if problem.loss.outputs == 2 else 2 - mix
        if problem.loss.in_sklearn is None or not isinstance(problem.predictor, Linear):
            return None
        if problem.loss.in_sklearn == "logistic":
            unit = Convention("C", 1 / (rows * share), is_inverse=True)
            return cls("LogisticRegression", unit, mix / share or None)
        if problem.loss.in_sklearn != "least squares":  # these have only a squared penalty
            is_possible = not problem.penalty.has_l1
            return cls(problem.loss.in_sklearn, Convention("alpha", 2)) if is_possible else None
        if not mix:
            return cls("Ridge", Convention("alpha", 2 * rows))
        unit = Convention("alpha", share)
        return cls("Lasso", unit) if mix == 1 else cls("ElasticNet", unit, mix / share)


def mix_from_sklearn(l1_ratio: float, problem: Problem) -> float:
    """ρ from scikit-learn's `l1_ratio`: the inverse of what `Estimator.of` gives."""
    return l1_ratio if problem.loss.outputs == 2 else 2 * l1_ratio / (1 + l1_ratio)


def conventions(problem: Problem) -> dict[str, Convention]:
    """The conventions that can describe this problem's penalty."""
    known = {"lambda": Convention("λ")}
    if estimator := Estimator.of(problem):
        known["scikit-learn"] = estimator.unit
    if not problem.penalty.l1_ratio:
        known["course"] = Convention("course λ", 2 * problem.rows)
    return known


def convention(name: str, problem: Problem) -> Convention:
    known = conventions(problem)
    return known.get(name, known["lambda"])
