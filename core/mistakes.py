"""Update rules that tutorials get wrong, for lessons. They appear in no menu."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.arrays import Vector
from core.losses import LogLoss
from core.problem import Problem
from core.solvers import SOLVERS
from core.solvers.base import Solver, Step
from core.solvers.gradient_descent import GradientDescent


@dataclass(frozen=True)
class PenaltyWithoutRate(GradientDescent):
    name = "bug-ridge"
    title = "Penalty without α"

    def steps(self, problem: Problem, theta: Vector) -> Iterator[Step]:
        for rate in self.rates():
            theta = theta - rate * problem.loss_gradient(theta) - problem.penalty.curvature * theta
            yield Step(theta)


@dataclass(frozen=True)
class DividedTwice(GradientDescent):
    name = "bug-mean"
    title = "Divided by m twice"

    def steps(self, problem: Problem, theta: Vector) -> Iterator[Step]:
        for rate in self.rates():
            theta = theta - rate / problem.rows * problem.gradient(theta)
            yield Step(theta)


@dataclass(frozen=True)
class Perceptron(GradientDescent):
    name = "bug-perceptron"
    title = "0/1 for probabilities"

    def steps(self, problem: Problem, theta: Vector) -> Iterator[Step]:
        matrix, target = problem.data
        for rate in self.rates():
            guesses = theta @ matrix >= 0
            theta = theta - rate * matrix @ (guesses - target) / problem.rows
            yield Step(theta)

    @classmethod
    def objection(cls, problem: Problem) -> str | None:
        return None if isinstance(problem.loss, LogLoss) else "The perceptron needs two classes."


MISTAKES: dict[str, type[Solver]] = {
    mistake.name: mistake for mistake in (PenaltyWithoutRate, DividedTwice, Perceptron)
}
# Whatever may run in a race, which is the only place a lesson can enter a mistake.
ENTRANTS = SOLVERS | MISTAKES
