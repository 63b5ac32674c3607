"""The mistakes that change the direction of a step. Those that only scale it are in given.py."""

from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np

from core.loops.cost import Fault, Guesses, LoopCost, Slopes
from core.losses.base import Loss
from core.numerics.arrays import Vector
from core.objective.problem import Problem
from core.solvers import mistakes

_MOST_FOR_WRONG_INDICES = 6  # parameters; there is a suspect for each pair of them


class WrongSign(Fault):
    name = "wrong-sign"
    rarity = 1
    advice = (
        "Your loop climbs the cost. Either the update adds the gradient, or the errors are "
        "y - predictions. Use errors = predictions - y, with theta = theta - alpha * gradient."
    )

    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        return cost.with_penalty(-cost.loss_gradient(theta), theta)


@dataclass(frozen=True)
class OneAtATime(Fault):
    name = "one-at-a-time"
    rarity = 2
    advice = (
        "Your loop updates each θⱼ from the others as already updated. Compute the whole gradient "
        "first, and then change them together: theta = theta - alpha * gradient."
    )

    turns: tuple[tuple[int, ...], ...]  # the parameters that are updated together, in order

    @property
    def passes(self) -> int:
        return 2 * len(self.turns)

    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        def honest(at: Vector) -> Vector:
            return Fault.gradient(self, cost, at)

        return mistakes.in_turn(honest, theta, cost.numbers["rate"], self.turns)


class OneSlopeForAll(Fault):
    name = "one-slope-for-all"
    moves_evenly = is_screened = True
    rarity = 2
    advice = (
        "Your loop subtracts one number, the sum or mean of the gradient's entries, from every θⱼ. "
        "Remove the np.sum, so that each has its own slope: gradient = X.T @ errors / m."
    )

    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        return mistakes.one_slope(super().gradient(cost, theta))


class OneLossSlopeForAll(OneSlopeForAll):
    """The penalty is added after the sum."""

    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        return cost.with_penalty(mistakes.one_slope(cost.loss_gradient(theta)), theta)


@dataclass(frozen=True)
class OneSlopeForWeights(Fault):
    """The intercept is kept apart, and is right."""

    name = OneSlopeForAll.name
    is_screened = True
    rarity = 2.5
    advice = (
        "Your loop subtracts one number, the sum or mean of their slopes, from every weight. Sum "
        "over the rows alone, so that each has its own: dw = X.T @ errors / m."
    )

    averages: bool

    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        gradient, is_weight = cost.loss_gradient(theta), cost.problem.penalty.weights > 0
        shared = mistakes.one_slope(gradient[..., is_weight])
        gradient[..., is_weight] = shared / is_weight.sum() if self.averages else shared
        return cost.with_penalty(gradient, theta)


class InterceptsSlopeForAll(OneSlopeForAll):
    advice = (
        "Your loop gives every θⱼ the intercept's gradient, the mean error. Each weight needs the "
        "errors times its own feature: gradient = X.T @ errors / m."
    )

    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        return cost.with_penalty(0 * theta + cost.loss_gradient(theta)[..., :1], theta)


class Swapped(Fault):
    name = "unknown"
    is_screened = True
    rarity = 3.5
    advice = (
        "Your two parameters each follow the other's gradient. See that they are returned and "
        "unpacked in the same order."
    )

    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        return cost.with_penalty(cost.loss_gradient(theta)[..., ::-1], theta)


@dataclass(frozen=True)
class InterceptMisused(Fault):
    name = "unknown"
    rarity = 3.5

    sign: int  # with which it enters a prediction

    @property
    def advice(self) -> str:  # type: ignore[override]
        if self.sign:
            return "Your predictions subtract the intercept. Bracket them: y - (w * x + b)."
        return "Your predictions leave out the intercept. Add it: predictions = X @ w + b."

    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        used = np.where(cost.problem.penalty.weights, theta, self.sign * theta)
        return cost.with_penalty(cost.loss_gradient(used), theta)


class InterceptPenalized(Fault):
    name = "intercept-penalized"
    rarity = 1
    penalizes_intercept = True
    advice = (
        "Your loop penalizes the intercept θ₀ along with the weights. Leave it out: "
        "penalty = 2 * lam * theta; penalty[0] = 0."
    )


@dataclass(frozen=True)
class Perceptron(Fault):
    name = "perceptron"
    rarity = 2
    is_jumpy = True
    advice = (
        "Your loop takes its errors from 0/1 predictions, which is the perceptron and does not "
        "minimize log-loss. Use the probabilities: errors = sigmoid(X @ theta) - y."
    )

    tie_is_positive: bool

    @property
    def slopes(self) -> Slopes:
        return lambda loss, z, y: mistakes.hard_errors(z, y, self.tie_is_positive)


class NoSigmoid(Fault):
    name = "no-sigmoid"
    rarity = 1.5
    advice = (
        "Your loop takes its errors from the scores X @ theta themselves, so it fits a straight "
        "line to the target. Apply the {link} first: errors = {link}(X @ theta) - y."
    )

    @property
    def slopes(self) -> Slopes:
        def slopes(loss: Loss, z: Vector, y: Vector) -> Vector:
            wanted = y if loss.outputs == 1 else np.arange(loss.outputs)[:, None] == y
            return z - wanted

        return slopes

    def is_affine(self, loss: Loss) -> bool:
        return True


@dataclass(frozen=True)
class Broadcast(Fault):
    """Summing an m × m matrix of errors puts a mean in place of y or of the predictions."""

    name = "broadcast"
    rarity = 2
    advice = (
        "Your loop subtracts arrays of shapes (m, 1) and (m,), which numpy turns into an m × m "
        "matrix of every prediction minus every y. Give both one shape: "
        "errors = predictions.ravel() - y.ravel()."
    )

    averages_target: bool

    @property
    def slopes(self) -> Slopes:
        if self.averages_target:
            return lambda loss, z, y: loss.predict(z) - y.mean()
        return lambda loss, z, y: loss.predict(z).mean(axis=-1, keepdims=True) - y


class StaleForever(Fault):
    name = "stale-gradient"
    rarity = 2
    has_memory = True
    advice = (
        "Your loop takes every step along the gradient at its start. Compute the predictions "
        "inside the loop, from the current θ: errors = X @ theta - y."
    )

    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        if cost.memory is None:
            cost.memory = cost.loss_gradient(theta)
        return cost.with_penalty(cost.memory, theta)


class PenaltyStaleToo(StaleForever):
    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        if cost.memory is None:
            cost.memory = Fault.gradient(self, cost, theta)
        return cost.memory


class StaleByOneStep(Fault):
    name = "stale-gradient"
    rarity = 3
    has_memory = True
    advice = (
        "Your loop takes each step along the gradient of the θ before. Compute the gradient from "
        "the current θ, just above the update: theta = theta - alpha * gradient."
    )

    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        earlier, cost.memory = cost.memory, super().gradient(cost, theta)
        return cost.memory if earlier is None else earlier


@dataclass(frozen=True)
class NotReset(Fault):
    name = "not-reset"
    rarity = 2
    has_memory = True
    advice = (
        "Your loop adds each gradient to what is left of the one before. Set the sum to zero at "
        "the top of every step, inside the loop: gradient = np.zeros(len(theta))."
    )

    divides_in_place: bool  # as in gradient /= m, which also divides what is carried over
    holds_penalty: bool = False

    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        gradient = (
            super().gradient(cost, theta) if self.holds_penalty else cost.loss_gradient(theta)
        )
        if cost.memory is not None:
            rows = cost.batches.size or cost.problem.rows
            gradient = gradient + cost.memory / (rows if self.divides_in_place else 1)
        cost.memory = gradient
        return gradient if self.holds_penalty else cost.with_penalty(gradient, theta)


@dataclass(frozen=True)
class OneParameter(Fault):
    """One parameter follows some multiple of its own slope, or of another's."""

    name = "one-parameter"
    numbers: ClassVar[Guesses] = {"gain": (1.0,)}

    wrong: int
    follows: int

    @property
    def rarity(self) -> float:  # type: ignore[override]
        return 2.5 if self.follows in (0, self.wrong) else 4

    @staticmethod
    def slips(rows: int) -> tuple[float, ...]:
        """The gains that a forgotten 2 or m gives."""
        return 2, 0.5, rows, 1 / rows

    @property
    def moves_evenly(self) -> bool:  # type: ignore[override]
        return self.follows != self.wrong

    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        gradient = cost.loss_gradient(theta)
        gradient[..., self.wrong] = cost.numbers["gain"][:, 0] * gradient[..., self.follows]
        return cost.with_penalty(gradient, theta)


class Truncated(Fault):
    name = "never-moves"
    rarity = 0.5  # it is tried only where every number is whole
    is_jumpy = True
    advice = (
        "Your θ holds integers, so the fraction of every step is lost, and θ stops once its steps "
        "are under 1. Start from floats: theta = np.zeros(n), not np.array([0, 0])."
    )

    def is_affine(self, loss: Loss) -> bool:
        return False

    def gradient(self, cost: LoopCost, theta: Vector) -> Vector:
        rate = cost.numbers["rate"]
        return np.asarray(theta - np.trunc(theta - rate * super().gradient(cost, theta))) / rate


@dataclass(frozen=True)
class SomeRows(Fault):
    name = "unknown"
    rarity = 3.5

    first: int
    end: int | None

    @property
    def advice(self) -> str:  # type: ignore[override]
        if self.first < 0:
            return (
                "Only the last row of the table counts in your gradient. Add the rows up: "
                "gradient += error * x, not gradient = error * x."
            )
        return (
            f"Your gradient leaves out the {'first' if self.first else 'last'} row of the table. "
            "See that the sum runs over range(m), and that the file was read with all its rows."
        )

    @property
    def slopes(self) -> Slopes:
        def slopes(loss: Loss, z: Vector, y: Vector) -> Vector:
            counts = np.zeros(len(y))
            counts[self.first : self.end] = 1
            return loss.slope(z, y) * counts

        return slopes


class SquaredThroughSigmoid(Fault):
    name = "unknown"
    rarity = 3
    advice = (
        "Your errors are multiplied by p * (1 - p), so the loop minimizes squared error and not "
        "log-loss, in whose gradient that factor cancels: gradient = X.T @ (p - y) / m."
    )

    @property
    def slopes(self) -> Slopes:
        return lambda loss, z, y: loss.slope(z, y) * loss.curvature(z, y)


class MirroredSigmoid(Fault):
    name = "wrong-sign"
    rarity = 3
    advice = (
        "Your sigmoid falls where it should rise. It needs a minus: 1 / (1 + np.exp(-z)). If it "
        "has one, the update has the wrong sign and the classes are swapped, which looks the same."
    )

    @property
    def slopes(self) -> Slopes:
        return lambda loss, z, y: loss.slope(-z, y)


def faults_for(problem: Problem, is_penalized: bool, is_whole: bool) -> list[Fault]:
    loss, places = problem.loss, range(problem.size)
    intercepts = tuple(np.flatnonzero(problem.penalty.weights == 0).tolist())
    weights = tuple(place for place in places if place not in intercepts)
    singly = [(place,) for place in weights]
    turns = [(intercepts, *singly), (*singly, intercepts), (intercepts, weights)]
    faults = [WrongSign(), StaleForever(), StaleByOneStep(), NotReset(False), NotReset(True)]
    faults += [SomeRows(1, None), SomeRows(0, -1), SomeRows(-1, None)]
    if problem.size > 1:
        faults += map(OneAtATime, dict.fromkeys([*turns, (weights, intercepts)]))
        faults.append(OneSlopeForAll())
        is_small = problem.size <= _MOST_FOR_WRONG_INDICES
        pairs = product(places, places)
        faults += (OneParameter(j, k) for j, k in pairs if is_small or j == k or not k)
    if intercepts:
        faults += [InterceptMisused(0), InterceptMisused(-1)]
    if problem.size == 2:
        faults.append(Swapped())
    elif len(intercepts) == 1:  # of two parameters, this would be one that is wrong
        faults += [InterceptsSlopeForAll(), OneSlopeForWeights(False), OneSlopeForWeights(True)]
    if is_penalized:
        faults += [
            OneLossSlopeForAll(),
            PenaltyStaleToo(),
            NotReset(False, True),
            NotReset(True, True),
        ]
        faults += [*([InterceptPenalized()] if intercepts else [])]
    if loss.outputs == 1 and not loss.is_robust:
        faults += [Broadcast(True), Broadcast(False)]
    if loss.has_link:
        faults.append(NoSigmoid())
    if loss.task == "two classes":
        faults += [Perceptron(True), Perceptron(False), SquaredThroughSigmoid(), MirroredSigmoid()]
    if is_whole:
        faults.append(Truncated())
    return faults
