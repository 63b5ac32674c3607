"""Update rules that tutorials get wrong, for lessons. They appear in no menu."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.numerics.arrays import Vector
from core.objective.problem import Problem
from core.solvers.base import Solver, Step
from core.solvers.gradient_descent import GradientDescent


class Mistake(GradientDescent):
    is_mistake = True

    def searching(self) -> Solver:
        return self  # a search would mend it


@dataclass(frozen=True)
class PenaltyWithoutRate(Mistake):
    name = "bug-ridge"
    title = "Penalty without α"

    def steps(self, problem: Problem, theta: Vector) -> Iterator[Step]:
        for rate in self.rates():
            theta = theta - rate * problem.loss_gradient(theta) - problem.penalty.curvature * theta
            yield Step(theta)


@dataclass(frozen=True)
class DividedTwice(Mistake):
    name = "bug-mean"
    title = "Divided by m twice"

    def steps(self, problem: Problem, theta: Vector) -> Iterator[Step]:
        for rate in self.rates():
            theta = theta - rate / problem.rows * problem.gradient(theta)
            yield Step(theta)


@dataclass(frozen=True)
class Perceptron(Mistake):
    name = "bug-perceptron"
    title = "0/1 for probabilities"

    def steps(self, problem: Problem, theta: Vector) -> Iterator[Step]:
        matrix, target = problem.data
        for rate in self.rates():
            guesses = theta @ matrix >= 0
            theta = theta - rate * ((guesses - target) @ matrix.T) / problem.rows
            yield Step(theta)

    @classmethod
    def objection(cls, problem: Problem) -> str | None:
        return None if problem.loss.task == "two classes" else "The perceptron needs two classes."
