"""The loops that a student may have written, each as a rule from one θ to the next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from core.design.design import Basis
from core.losses.squared import Squared
from core.numerics.arrays import Matrix
from core.objective.problem import Problem
from core.solvers import mistakes
from core.solvers.mistakes import Mistake

# What the loop does, and which line to change.
ADVICE = {
    "sum-not-mean": "Your gradient is the sum over the rows, not their mean, so every step is "
    "{rows:,} times too long. Divide it by m: gradient = X.T @ errors / m.",
    "divided-twice": "Your loop divides by m twice, so every step is {rows:,} times too short. The "
    "gradient is already a mean, so the update is just: theta = theta - alpha * gradient.",
    "no-half": "Your loop is right. Its cost is the mean squared error without the ½, so its "
    "gradient is twice the one here, as if α were {twice}. That is a convention; to match, drop "
    "the 2: gradient = X.T @ errors / m.",
    "standardized": "Your loop is right, on standardized features, so its steps differ from those "
    "on X as it is. To match, leave out: X = (X - X.mean(axis=0)) / X.std(axis=0).",
    "wrong-sign": "Your loop climbs the cost. Either the update adds the gradient, or the errors "
    "are y - predictions. Use errors = predictions - y, with "
    "theta = theta - alpha * gradient.",
    "one-at-a-time": "Your loop updates each θⱼ from the others as already updated. Compute the "
    "whole gradient first, and then change them together: theta = theta - alpha * gradient.",
    "one-slope-for-all": "Your loop subtracts one number, the sum of the gradient's entries, from "
    "every θⱼ. Remove the np.sum, so that each has its own slope: gradient = X.T @ errors / m.",
    "intercept-penalized": "Your loop penalizes the intercept θ₀ along with the weights. Leave it "
    "out: penalty = 2 * lam * theta; penalty[0] = 0.",
    "penalty-without-rate": "Your loop leaves α off the penalty's term, so it heads for the fit at "
    "λ / α = {stronger}. Bring that term inside the bracket: "
    "theta = theta - alpha * (gradient + 2 * lam * theta).",
    "perceptron": "Your loop takes its errors from 0/1 predictions, which is the perceptron and "
    "does not minimize log-loss. Use the probabilities: errors = sigmoid(X @ theta) - y.",
}


@dataclass(frozen=True, eq=False)
class Suspect:
    name: str
    rule: Mistake
    problem: Problem
    rate: float
    shrinks: bool  # under L1; otherwise it steps along the sign of θ, which is also right
    is_converted: bool = False  # its θ was printed in the table's units, but stepped in others

    def __call__(self, thetas: Matrix) -> Matrix:
        problem, own = self.problem, self.in_own_units(thetas)
        moved = self.rule.move(problem, own, self.rate)
        if self.shrinks:
            moved = problem.shrink(moved, self.rate)
        else:
            moved = moved - self.rate * problem.penalty.l1 * np.sign(own)
        return problem.to_user(moved) if self.is_converted else moved

    def in_own_units(self, thetas: Matrix) -> Matrix:
        return self.problem.from_user(thetas) if self.is_converted else thetas

    def in_table_units(self, thetas: Matrix) -> Matrix:
        return thetas if self.is_converted else self.problem.to_user(thetas)


def _rules(problem: Problem, rate: float) -> Iterator[tuple[str, Mistake]]:
    scalings: dict[str, type[mistakes.Rescaled | mistakes.WrongSign]] = {
        "sum-not-mean": mistakes.SumNotMean,
        "divided-twice": mistakes.DividedTwice,
        "wrong-sign": mistakes.WrongSign,
        **({"no-half": mistakes.NoHalf} if isinstance(problem.loss, Squared) else {}),
    }
    either = (False, True) if problem.penalty.strength else (False,)
    for (name, kind), spares_penalty in product(scalings.items(), either):
        yield name, kind(rate, spares_penalty=spares_penalty)
    yield "one-slope-for-all", mistakes.OneSlopeForAll(rate)
    yield "one-at-a-time", mistakes.OneAtATime(rate)
    if problem.penalty.strength:
        yield "intercept-penalized", mistakes.InterceptPenalized(rate)
        yield "penalty-without-rate", mistakes.PenaltyWithoutRate(rate)
    if not mistakes.Perceptron.objection(problem):
        for tie, is_penalized in product((True, False), either):
            yield "perceptron", mistakes.Perceptron(rate, 0.0, tie, is_penalized)


def suspects(problem: Problem, rate: float) -> Iterator[Suspect]:
    """The problem must be in the table's units and have every term. The right rule comes first."""
    design, right = problem.design, Mistake(rate)
    center, kept = design.summary.mean[:-1] * design.intercept, problem.basis.kept
    for shrinks in (True, False) if problem.penalty.has_l1 else (True,):
        yield Suspect("correct", right, problem, rate, shrinks)
        # numpy divides by m for a deviation, and pandas by m − 1.
        for divisor, is_converted in product((problem.rows, problem.rows - 1), (False, True)):
            deviation = design.summary.deviation[:-1] * (problem.rows / divisor) ** 0.5
            basis = Basis(design, kept, center, np.where(design.varies, deviation, 1), False)
            scaled = replace(problem, basis=basis)
            yield Suspect("standardized", right, scaled, rate, shrinks, is_converted)
        for name, rule in _rules(problem, rate):
            yield Suspect(name, rule, *rule.restated(problem, rate), shrinks)
