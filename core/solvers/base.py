from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, repeat
from typing import Any, ClassVar, Self, cast

import numpy as np

from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.objective import Limit, Objective
from core.solvers.batches import OnBatches


class Step:
    """A new iterate, with the quantities that the solver's `rule` mentions."""

    __slots__ = ("passes", "theta", "values")

    def __init__(self, theta: Vector, passes: float = 1.0, **values: Any) -> None:
        self.theta = theta
        self.passes = passes  # its price, in gradients over all the rows
        self.values = values


@dataclass(frozen=True)
class Solver(ABC):
    """A generator of iterates. Budgets, stopping and recording belong to the driver."""

    name: ClassVar[str] = ""  # without one, it is reached only by way of another solver
    title: ClassVar[str]
    rank: ClassVar[int]  # place in menus
    is_mistake: ClassVar[bool] = False  # a wrong rule, for lessons
    is_noisy: ClassVar[bool] = False  # hovers around the optimum unless its rate decays
    is_adaptive: ClassVar[bool] = False  # its steps do not grow with the gradient
    uses_hessian: ClassVar[bool] = False
    searches: ClassVar[bool] = False  # it tries out the length of each step
    needs_rows: ClassVar[bool] = False  # so it cannot run on a surface
    takes_batches: ClassVar[bool] = False  # where the objective has a `usual_batch`
    # The fields that the user sets, each by the setting of the same name. No other field is set.
    settings: ClassVar[tuple[str, ...]] = ()

    # A method that has one of these makes it a field.
    decay = 0.0
    period = 0
    batch_size = 0
    gradient_noise = 0.0

    @classmethod
    def objection(cls, problem: Objective) -> str | None:
        """Why the method does not suit the problem, if it does not."""
        if cls.needs_rows and not problem.rows:
            return f"{cls.title} steers by the rows of a table, and a surface has none."
        if cls.uses_hessian and not problem.has_hessian:
            return (
                f"{cls.title} needs the curvature for every pair of weights, and a network has "
                "too many. L-BFGS estimates it instead."
            )
        return None

    @classmethod
    def tuned(cls, curvatures: Curvatures) -> Self:
        return cls()

    @classmethod
    def configured(cls, problem: Objective, curvatures: Curvatures, chosen: dict[str, Any]) -> Self:
        """Tuned, except for those of its `settings` that the user has chosen."""
        return replace(cls.tuned(curvatures), **chosen)

    @abstractmethod
    def steps(self, problem: Objective, theta: Vector) -> Iterator[Step]: ...

    def iterates(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        """What the driver runs."""
        return self.steps(problem, theta)

    def loop(self, problem: Objective) -> Callable[[Objective, Vector], Iterator[Step]]:
        """The generator that really runs, which is the one that students are shown."""
        return self.steps

    @property
    def rate(self) -> float | None:
        """The learning rate, if the user has one to choose."""
        return None

    def momentum(self, problem: Objective) -> float | None:
        """β, if the user has one to choose."""
        return None

    @property
    def is_scheduled(self) -> bool:
        """Whether the learning rate changes from step to step."""
        return False

    def stability(self, problem: Objective) -> float | None:
        """The value of α × curvature above which the steps grow, where the method has one."""
        return None

    def limit(self, problem: Objective) -> Limit | None:
        """The largest stable rate, where the method and the problem have one."""
        stability = self.stability(problem)
        if not (stability and (limit := problem.limit)):
            return None
        return Limit(stability * limit.rate, limit.is_exact and not self.is_scheduled)

    def fastest_rate(self, problem: Objective, curvatures: Curvatures) -> float | None:
        """The rate that takes the fewest steps, where that is known."""
        return None

    def searching(self) -> "Solver | None":
        """The same method, finding its own rate at each step."""
        return None

    def explain(self, step: Step) -> dict[str, Any]:
        """Quantities of the `rule` that the method itself never has to form."""
        return {}

    @abstractmethod
    def rule(self, problem: Objective) -> list[tuple[str, str]]:
        """The update as (quantity, LaTeX) lines.

        `<x>` is a value of this step or a field of the solver; `<old x>` is from the step before.
        """


@dataclass(frozen=True)
class RateSolver(Solver):
    """A method with a learning rate. Given a column of rates and of starts, it runs them all."""

    settings: ClassVar[tuple[str, ...]] = ("learning_rate", "schedule", "decay", "period")

    learning_rate: Any
    decay: float = 0.0
    schedule: str = field(default="decay", kw_only=True)  # with no decay, the rate is constant
    period: int = field(default=0, kw_only=True)  # in steps
    batch_size: int = field(default=0, kw_only=True)
    seed: int = field(default=0, kw_only=True)

    def is_on_batches(self, problem: Objective) -> bool:
        return self.takes_batches and 0 < self.batch_size < problem.rows

    def iterates(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        if self.is_on_batches(problem):
            return self._on_batches(problem, theta)
        return self.steps(problem, theta)

    def _on_batches(self, problem: Objective, theta: Vector) -> Iterator[Step]:
        batched = OnBatches(problem, self.batch_size, self.seed)
        share = self.batch_size / problem.rows
        for step in self.steps(cast(Objective, batched), theta):
            step.passes, step.values["batch"] = share, batched.batch
            yield step

    @property
    def rate(self) -> float:
        return float(self.learning_rate)

    @property
    def is_scheduled(self) -> bool:
        return bool(self.decay or self.period)

    def rate_at(self, t: Any) -> Any:
        """The learning rate of step t, counted from 0."""
        if self.schedule == "step":
            return self.learning_rate * 0.5 ** (t // self.period)
        if self.schedule == "cosine":  # it falls to zero, and then restarts
            return self.learning_rate * (1 + np.cos(np.pi * (t % self.period) / self.period)) / 2
        return self.learning_rate / (1 + self.decay * t)

    def rates(self) -> Iterator[Any]:
        if self.is_scheduled:
            return map(self.rate_at, count())
        return repeat(self.learning_rate)


# The names that a step may give to the curvature that it steers by. The first one found counts.
CURVATURES = ("damped", "normal", "hessian")


def update(problem: Objective, formula: str, rate: str = "<rate>") -> tuple[str, str]:
    """The last line of a rule, with the proximal step where there is one."""
    if problem.penalty.has_l1:
        formula = rf"\operatorname{{shrink}}\left({formula},\ {rate} \cdot <l1>\right)"
    return "theta", formula


def needs_smoothness(title: str, problem: Objective) -> str | None:
    if not problem.penalty.has_l1:
        return None
    return (
        f"{title} steers by curvature, and an L1 penalty has a corner at zero, where there is "
        "none. Use gradient descent, Nesterov or coordinate descent."
    )
