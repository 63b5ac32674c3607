"""Update rules that tutorials and students get wrong, for lessons to race. They appear in no menu.

The functions also serve core/loops, which looks for these mistakes under any method.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Objective
from core.objective.problem import Problem
from core.solvers.base import Solver, Step
from core.solvers.gradient_descent import GradientDescent


def in_turn(
    gradient: Callable[[Vector], Vector],
    theta: Vector,
    rate: Vector | float,
    turns: Iterable[Sequence[int]],
) -> Vector:
    """Each turn's slopes, taken after the parameters of the turns before it have moved."""
    slopes = np.zeros_like(theta)
    for turn in turns:
        slopes[..., turn] = gradient(theta - rate * slopes)[..., turn]
    return slopes


def one_slope(gradient: Vector) -> Vector:
    return np.repeat(gradient.sum(axis=-1, keepdims=True), gradient.shape[-1], axis=-1)


def hard_errors(scores: Vector, target: Vector, tie_is_positive: bool = True) -> Vector:
    return np.asarray((scores >= 0 if tie_is_positive else scores > 0) - target)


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


class DividedTwice(Mistake):
    name = "bug-mean"
    title = "Divided by m twice"

    def restated(self, problem: Problem, rate: float) -> tuple[Problem, float]:
        return problem, rate / problem.rows


class SumNotMean(Mistake):
    name = "bug-sum"
    title = "Not divided by m"

    def restated(self, problem: Problem, rate: float) -> tuple[Problem, float]:
        return problem, rate * problem.rows


class WrongSign(Mistake):
    name = "bug-sign"
    title = "Uphill"

    def restated(self, problem: Problem, rate: float) -> tuple[Problem, float]:
        return problem, -rate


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
        turns = [(j,) for j in range(problem.size)]
        return theta - rate * in_turn(problem.gradient, theta, rate, turns)


class OneSlopeForAll(Mistake):
    name = "bug-one-slope"
    title = "One slope for all"

    def move(self, problem: Problem, theta: Vector, rate: float) -> Vector:
        return theta - rate * one_slope(problem.gradient(theta))


class Perceptron(Mistake):
    name = "bug-perceptron"
    title = "0/1 for probabilities"

    def move(self, problem: Problem, theta: Vector, rate: float) -> Vector:
        matrix, target = problem.data
        errors = hard_errors(problem.predictor.scores(theta, matrix), target)
        return theta - rate * problem.predictor.gradient(theta, matrix, errors) / problem.rows

    @classmethod
    def objection(cls, problem: Objective) -> str | None:
        is_binary = isinstance(problem, Problem) and problem.loss.task == "two classes"
        return None if is_binary else "The perceptron needs two classes."
