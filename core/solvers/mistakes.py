"""Update rules that tutorials and students get wrong. Lessons race them, and a student's own
iterates are compared with them. They appear in no menu."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Objective
from core.objective.problem import Problem
from core.solvers.base import Solver, Step
from core.solvers.gradient_descent import GradientDescent


class Mistake(GradientDescent):
    """This base is the right rule. Most mistakes apply it to another problem or at another rate."""

    is_mistake = True

    def restated(self, problem: Problem, rate: float) -> tuple[Problem, float]:
        return problem, rate

    def move(self, problem: Problem, theta: Vector, rate: float) -> Vector:
        """The next θ, or stack of them, on the restated problem. It ignores any L1 penalty."""
        return theta - rate * problem.gradient(theta)

    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        assert isinstance(problem, Problem)
        for wanted in self.rates():
            solved, rate = self.restated(problem, wanted)
            theta = self.move(solved, theta, rate)
            yield Step(theta)

    def searching(self) -> Solver:
        return self  # a search would mend it

    def fastest_rate(self, problem: Objective, curvatures: Curvatures) -> None:
        return None

    @classmethod
    def objection(cls, problem: Objective) -> str | None:
        if isinstance(problem, Problem):
            return None
        return f"A surface has no rows for '{cls.name}'. Choose another optimizer."


@dataclass(frozen=True)
class Rescaled(Mistake):
    """The loss's gradient is multiplied by `constant` × m to the `power`, and so is the penalty's
    unless it is spared."""

    constant = 1
    power = 0

    spares_penalty: bool = False

    def restated(self, problem: Problem, rate: float) -> tuple[Problem, float]:
        factor = self.constant * problem.rows**self.power
        if self.spares_penalty:
            problem = problem.at_strength(problem.penalty.strength / factor)
        return problem, rate * factor


class DividedTwice(Rescaled):
    name = "bug-mean"
    title = "Divided by m twice"
    power = -1


class SumNotMean(Rescaled):
    name = "bug-sum"
    title = "Not divided by m"
    power = 1


@dataclass(frozen=True)
class WrongSign(Mistake):
    name = "bug-sign"
    title = "Uphill"

    spares_penalty: bool = False

    def move(self, problem: Problem, theta: Vector, rate: float) -> Vector:
        spared = 2 * problem.penalty.curvature * theta if self.spares_penalty else 0
        return np.asarray(theta + rate * (problem.gradient(theta) - spared))


class NoHalf(Rescaled):
    """The cost without its ½ is a convention, not a mistake."""

    constant = 2


class PenaltyWithoutRate(Mistake):
    name = "bug-ridge"
    title = "Penalty without α"

    def restated(self, problem: Problem, rate: float) -> tuple[Problem, float]:
        return problem.at_strength(problem.penalty.strength / rate), rate


class InterceptPenalized(Mistake):
    name = "bug-intercept"
    title = "Intercept penalized"

    def restated(self, problem: Problem, rate: float) -> tuple[Problem, float]:
        penalty = replace(problem.penalty, weights=np.ones(problem.size))
        return replace(problem, penalty=penalty), rate


class OneAtATime(Mistake):
    name = "bug-in-place"
    title = "One θ at a time"

    def move(self, problem: Problem, theta: Vector, rate: float) -> Vector:
        theta = theta.copy()
        for j in range(problem.size):
            theta[..., j] -= rate * problem.gradient(theta)[..., j]
        return theta


class OneSlopeForAll(Mistake):
    name = "bug-one-slope"
    title = "One slope for all"

    def move(self, problem: Problem, theta: Vector, rate: float) -> Vector:
        return np.asarray(theta - rate * problem.gradient(theta).sum(axis=-1, keepdims=True))


@dataclass(frozen=True)
class Perceptron(Mistake):
    name = "bug-perceptron"
    title = "0/1 for probabilities"

    tie_is_positive: bool = True
    is_penalized: bool = False

    def move(self, problem: Problem, theta: Vector, rate: float) -> Vector:
        matrix, target = problem.data
        scores = problem.predictor.scores(theta, matrix)
        guesses = scores >= 0 if self.tie_is_positive else scores > 0
        gradient = problem.predictor.gradient(theta, matrix, guesses - target) / problem.rows
        ridge = problem.penalty.curvature * theta if self.is_penalized else 0
        return np.asarray(theta - rate * (gradient + ridge))

    @classmethod
    def objection(cls, problem: Objective) -> str | None:
        is_binary = isinstance(problem, Problem) and problem.loss.task == "two classes"
        return None if is_binary else "The perceptron needs two classes."
