from dataclasses import dataclass
from typing import Literal

from core.numerics.arrays import Matrix, Vector

Status = Literal["converged", "stopped", "diverged", "separable", "running"]


@dataclass(frozen=True, eq=False)
class Reference:
    """What a run is judged against. With none, θ is only a point for pictures to pass through."""

    # An earlier one is the optimum at another λ, which stands in while this one's is found.
    kind: Literal["exact", "best found", "earlier", "none"]
    theta: Vector  # in the problem's coordinates
    coefficients: Vector  # in the user's units
    cost: float
    status: Status  # "separable" means that the cost falls for ever
    hessian: Matrix | None = None  # standardized, if the search had to measure it there

    @property
    def exists(self) -> bool:
        return self.kind != "none"

    @property
    def is_certain(self) -> bool:
        """Whether it is the optimum, or there is known to be none."""
        return self.kind == "exact" or self.status == "separable"

    @property
    def name(self) -> str:
        if self.kind == "earlier":
            return "earlier optimum"
        return "optimum" if self.is_certain else "best found"
