from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from itertools import count, repeat
from typing import Any, ClassVar, NamedTuple, Self

from core.numerics.arrays import Vector
from core.objective.curvatures import Curvatures
from core.objective.problem import Problem


class Step:
    """A new iterate, with the quantities that the solver's `rule` mentions."""

    __slots__ = ("passes", "theta", "values")

    def __init__(self, theta: Vector, passes: float = 1.0, **values: Any) -> None:
        self.theta = theta
        self.passes = passes  # its price, in gradients over all the rows
        self.values = values


class Limit(NamedTuple):
    rate: float
    is_exact: bool  # otherwise it is a safe bound, and a larger rate may still work


@dataclass(frozen=True)
class Solver(ABC):
    """A generator of iterates. Budgets, stopping and recording belong to the driver."""

    name: ClassVar[str] = ""  # without one, it is reached only by way of another solver
    title: ClassVar[str]
    rank: ClassVar[int]  # place in menus
    is_mistake: ClassVar[bool] = False  # a wrong rule, for lessons
    is_noisy: ClassVar[bool] = False  # hovers around the optimum unless its rate decays
    is_adaptive: ClassVar[bool] = False  # its steps do not grow with the gradient

    @classmethod
    def objection(cls, problem: Problem) -> str | None:
        """Why the method does not suit the problem, if it does not."""
        return None

    @classmethod
    def tuned(cls, curvatures: Curvatures) -> Self:
        return cls()

    @abstractmethod
    def steps(self, problem: Problem, theta: Vector) -> Iterator[Step]: ...

    def loop(self, problem: Problem) -> Callable[[Problem, Vector], Iterator[Step]]:
        """The generator that really runs, which is the one that students are shown."""
        return self.steps

    def sets_own_momentum(self, problem: Problem) -> bool:
        return False

    def explain(self, step: Step) -> dict[str, Any]:
        """Quantities of the `rule` that the method itself never has to form."""
        return {}

    @abstractmethod
    def rule(self, problem: Problem) -> list[tuple[str, str]]:
        """The update as (quantity, LaTeX) lines.

        `<x>` is a value of this step or a field of the solver; `<old x>` is from the step before.
        """


@dataclass(frozen=True)
class RateSolver(Solver):
    """A method with a learning rate. Given a column of rates and of starts, it runs them all."""

    learning_rate: Any
    decay: float = 0.0

    def rates(self) -> Iterator[Any]:
        """α / (1 + decay · t)"""
        if not self.decay:
            return repeat(self.learning_rate)
        return (self.learning_rate / (1 + self.decay * t) for t in count())

    def searching(self) -> Solver | None:
        """The same method, finding its own rate at each step."""
        return None

    def limit(self, problem: Problem) -> Limit | None:
        """The largest stable rate, where the method has one."""
        return None

    def _limit(self, problem: Problem, times_curvature: float) -> Limit:
        quadratic = problem.loss.is_quadratic and not problem.penalty.has_l1
        return Limit(times_curvature / problem.steepest, quadratic and not self.decay)


def options_of(kind: type[Solver]) -> set[str]:
    return {option.name for option in fields(kind)}


def update(problem: Problem, formula: str, rate: str = "<rate>") -> tuple[str, str]:
    """The last line of a rule, with the proximal step where there is one."""
    if problem.penalty.has_l1:
        formula = rf"\operatorname{{shrink}}\left({formula},\ {rate} \cdot <l1>\right)"
    return "theta", formula


def needs_smoothness(title: str, problem: Problem) -> str | None:
    if not problem.penalty.has_l1:
        return None
    return (
        f"{title} steers by curvature, and an L1 penalty has a corner at zero, where there is "
        "none. Use gradient descent, Nesterov or coordinate descent."
    )
