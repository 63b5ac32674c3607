"""The methods that a right loop may use. Nearly all are the lab's own solvers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any

import numpy as np

from core.loops.cost import Guesses, LoopCost
from core.numerics.arrays import Matrix, Vector
from core.solvers.adagrad import AdaGrad
from core.solvers.adam import Adam
from core.solvers.base import RateSolver, Solver
from core.solvers.coordinate import Coordinate
from core.solvers.gradient_descent import GradientDescent
from core.solvers.momentum import Momentum
from core.solvers.nesterov import Nesterov
from core.solvers.newton import Newton, divide
from core.solvers.rmsprop import RMSProp

# From a stack of starts, the stack after each step.
Run = Callable[[LoopCost, Matrix], Iterator[Matrix]]


@dataclass(frozen=True, eq=False)
class Method:
    solver: type[Solver]  # the nearest that the lab offers
    title: str
    rarity: float
    run: Run = field(repr=False)
    numbers: Guesses = field(default_factory=dict)  # those that it has besides α
    has_memory: bool = True  # a step depends on more than the θ before it
    has_rate: bool = True  # otherwise its rate is the share that it takes of a full step
    effort: float = 1  # in steps of plain descent

    @property
    def name(self) -> str:
        return self.solver.name

    @property
    def is_adaptive(self) -> bool:
        return self.solver.is_adaptive


def _own(
    solver: type[RateSolver], title: str, rarity: float, effort: float, **numbers: tuple[float, ...]
) -> Method:
    """One of the lab's solvers, with each number in the field of the same name."""

    def run(cost: LoopCost, theta: Matrix) -> Iterator[Matrix]:
        fields: dict[str, Any] = {name: cost.numbers[name] for name in numbers}
        return (step.theta for step in solver(cost.numbers["rate"], **fields).steps(cost, theta))

    return Method(solver, title, rarity, run, numbers, solver is not GradientDescent, effort=effort)


def _scheduled(rule: str, share: Callable[[Any, int], Any], **numbers: tuple[float, ...]) -> Method:
    """The rate is α × share(decay, epoch)."""

    def run(cost: LoopCost, theta: Matrix) -> Iterator[Matrix]:
        updates = cost.batches.per_epoch(cost.problem.rows)
        for epoch in count():
            solver = GradientDescent(cost.numbers["rate"] * share(cost.numbers.get("decay"), epoch))
            for step in islice(solver.steps(cost, theta), updates):
                theta = step.theta
                yield theta

    return Method(
        GradientDescent, f"gradient descent at the rate {rule}", 4, run, numbers, effort=2
    )


def _nesterov_ahead(cost: LoopCost, theta: Matrix) -> Iterator[Matrix]:
    """PyTorch and Keras keep the point that Nesterov's method looks ahead to, and call that θ."""
    beta: Any = cost.numbers["beta"]
    for step in Nesterov(cost.numbers["rate"], beta=beta).steps(cost, theta):
        yield step.theta + step.values["beta"] * step.values["velocity"]


def _newton(cost: LoopCost, theta: Matrix) -> Iterator[Matrix]:
    """Unlike the lab's own, it is damped by a fixed share or not at all."""
    problem = cost.problem
    ridges = np.zeros_like(theta) + (0 if cost.ridge is None else cost.ridge)

    def direction(at: Vector, gradient: Vector, ridge: Vector) -> Vector:
        try:
            return divide(problem, gradient, problem.loss_hessian(at) + np.diag(ridge))
        except np.linalg.LinAlgError:
            return at * np.nan

    while True:
        directions = list(map(direction, theta, cost.gradient(theta), ridges))
        theta = theta - cost.numbers["rate"] * np.array(directions)
        yield theta


def _sweeps(cost: LoopCost, theta: Matrix) -> Iterator[Matrix]:
    ridges = np.zeros_like(theta) + (0 if cost.ridge is None else cost.ridge)
    curvatures = (cost.problem.steepest_along_axes + ridges) / cost.numbers["rate"]
    steps = Coordinate(tuple(np.moveaxis(curvatures, -1, 0))).steps(cost, theta)
    return (step.theta for step in islice(steps, cost.size - 1, None, cost.size))


PLAIN = _own(GradientDescent, "gradient descent", rarity=0, effort=1)
NEWTON = Method(Newton, "Newton's method", 2, _newton, has_memory=False, has_rate=False, effort=40)
COORDINATE = Method(
    Coordinate, "coordinate descent", 3, _sweeps, has_memory=False, has_rate=False, effort=6
)
_BETAS = (0.9, 0.8)
_DECAYS = (0.01, 0.1)
METHODS = (
    PLAIN,
    _own(Momentum, "momentum", rarity=1.5, effort=1.3, beta=_BETAS),
    _own(Nesterov, "Nesterov's momentum", rarity=2.5, effort=1.3, beta=_BETAS),
    Method(Nesterov, "Nesterov's momentum", 3, _nesterov_ahead, {"beta": _BETAS}, effort=1.5),
    _own(Adam, "Adam", rarity=1.5, effort=2),
    _own(Adam, "Adam", rarity=4, effort=2.5, beta=(0.9,), memory=(0.99,)),
    _own(RMSProp, "RMSProp", rarity=2.5, effort=1.7, memory=(0.9, 0.99)),
    _own(AdaGrad, "AdaGrad", rarity=2.5, effort=1.5),
    NEWTON,
    COORDINATE,
    _scheduled("α / (1 + decay × t)", lambda decay, t: 1 / (1 + decay * t), decay=_DECAYS),
    _scheduled("α × (1 − decay)^t", lambda decay, t: (1 - decay) ** t, decay=_DECAYS),
    _scheduled("α / √t", lambda _, t: (t + 1) ** -0.5),
)
