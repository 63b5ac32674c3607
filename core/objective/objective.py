"""All that a solver, the driver and a verdict may ask of a cost."""

from typing import NamedTuple, Protocol

from core.numerics.arrays import EPSILON, Indices, Matrix, Vector
from core.objective.penalty import Penalty

_LARGE = 150_000  # multiplications in a gradient
EVERY_PERCENT = 80  # the usual `detail`


class Limit(NamedTuple):
    rate: float
    is_exact: bool  # otherwise it is a safe bound, and a larger rate may still work


class Objective(Protocol):
    """Methods take one θ or, except `hessian`, a stack of them. The defaults suit a plain
    function, which has no rows."""

    penalty: Penalty
    has_hessian: bool = True

    @property
    def size(self) -> int:
        return len(self.penalty.weights)

    @property
    def rows(self) -> int:
        return 0

    @property
    def rows_read(self) -> int:
        """How many rows one gradient reads. It is 0 where a summary stands in for them."""
        return 1

    @property
    def work(self) -> int:
        """The multiplications in one gradient, roughly."""

    @property
    def is_large(self) -> bool:
        """Whether a run takes long enough to be waited for."""
        return self.work > _LARGE

    @property
    def usual_batch(self) -> int:
        """The rows in a step, if the solvers that can are to run on batches."""
        return 0

    @property
    def detail(self) -> int:
        """How closely a run is recorded: near step t, its iterates are t / detail apart."""
        return EVERY_PERCENT

    @property
    def watched(self) -> "Objective":
        """Whose cost is recorded. Where steps are far cheaper than the cost, it is a sample's."""
        return self

    @property
    def cost_scale(self) -> float:
        """A typical cost, beside which a difference is large or small."""

    @property
    def limit(self) -> Limit | None:
        """1 / L, if the curvature is known never to exceed L."""
        return None

    @property
    def steepest_row(self) -> float:
        """The curvature of the one row that can throw a run furthest, if any can."""
        return 0.0

    def cost(self, theta: Vector) -> Vector: ...

    def gradient(self, theta: Vector) -> Vector:
        """The gradient of the smooth part of the cost. An L1 penalty is applied by `shrink`."""

    def batch_gradient(self, theta: Vector, rows: Indices) -> Vector:
        return self.gradient(theta)

    def hessian(self, theta: Vector) -> Matrix: ...

    def gauss_newton(self, theta: Vector) -> Matrix:
        """The Hessian that the cost would have if the predictions were linear in θ."""
        return self.hessian(theta)

    def remoteness(self, theta: Vector) -> Vector:
        """How far θ is from where a run should end, in no units. The driver stops near zero."""

    def least_curvature(self, gradient: Vector, hessian: Matrix) -> Vector:
        """For each axis, a curvature too small to change Newton's step unless there is no other."""

    def least_rate(self, gradient: Vector) -> float:
        """The smallest rate that is worth a line search's first try."""
        return 0.0

    def least_remoteness(
        self, thetas: Matrix, costs: Vector, optimum: Vector, least_cost: float
    ) -> Vector:
        """A bound from the costs alone, since `remoteness` takes as long as a step."""
        return 0 * costs

    def rounding(self, theta: Vector, cost: float) -> float:
        """How far arithmetic may have moved this cost."""
        return 8 * EPSILON * abs(cost)

    def shrink(self, theta: Vector, rate: Vector | float) -> Vector:
        return self.penalty.shrink(theta, rate)

    def centred(self, theta: Vector) -> Vector:
        """Where many θ make the same model, the one that is shown."""
        return theta

    def to_user(self, theta: Vector) -> Vector:
        """The same model in the user's units."""
        return theta

    def from_user(self, coefficients: Vector) -> Vector:
        return coefficients
