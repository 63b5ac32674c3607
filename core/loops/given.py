"""What the student says of their loop, and the known ways in which its α and λ differ from that."""

from dataclasses import dataclass
from typing import NamedTuple

from core.objective.problem import Problem


class Factor(NamedTuple):
    """The steps are those of `value` × α."""

    value: float
    mistake: str = ""  # its name, if it is one
    doubles: bool = False


class Convention(NamedTuple):
    """The student's λ, as the strengths of this cost's squared and absolute penalties."""

    name: str
    l2: float
    l1: float


@dataclass(frozen=True)
class Given:
    rate: float | None
    strength: float | None  # None if it is to be found, and 0 for a model that has no penalty
    l1_ratio: float

    @property
    def penalties(self) -> list[str]:
        """The names of the strengths to be found."""
        shares = {"l2": 1 - self.l1_ratio, "l1": self.l1_ratio}
        return [name for name, share in shares.items() if share and self.strength != 0]

    def right_rates(self, problem: Problem) -> list[float]:
        """α in this cost, for a loop whose own cost may lack the ½."""
        if not self.rate:
            return []
        return [self.rate, 2 * self.rate] if problem.loss.is_quadratic else [self.rate]

    def conventions(self, rows: int) -> list[Convention]:
        if not self.strength:
            return []
        l2, l1 = self.strength * (1 - self.l1_ratio), self.strength * self.l1_ratio
        inverse = 1 / rows / self.strength  # scikit-learn's C stands for 1 / λ
        return [
            Convention("this cost's convention", l2, l1),
            Convention(
                "the convention of the course and of scikit-learn's Ridge",
                l2 / (2 * rows),
                l1 / rows,
            ),
            Convention("the convention ½ λ Σθ²", l2 / 2, l1),
            Convention("the convention that divides it by m", l2 / rows, l1 / rows),
            Convention("the convention that divides it by 2m", l2 / (2 * rows), l1 / (2 * rows)),
            Convention(
                "the convention of scikit-learn's C",
                (1 - self.l1_ratio) * inverse / 2,
                self.l1_ratio * inverse,
            ),
        ]

    def likely_strengths(self, rows: int) -> list[tuple[float, float]]:
        """(l2, l1) in the common conventions, and beside a loss with no ½."""
        known = [(one.l2, one.l1) for one in self.conventions(rows)[:3]]
        known += [(l2 / 2, l1 / 2) for l2, l1 in known[:2]]
        return list(dict.fromkeys(known)) or [(0.0, 0.0)]


def factors(problem: Problem, rows: int) -> list[Factor]:
    """The right ones come first. `rows` is the number in a batch."""
    terms = problem.size // problem.loss.outputs
    single = [Factor(1)]
    if rows > 1:
        single += [Factor(rows, "sum-not-mean"), Factor(1 / rows, "divided-twice")]
        widths = {terms, terms - problem.design.intercept} - {0, 1}
        single += [Factor(rows / width, "divided-by-features") for width in sorted(widths)]
    if not problem.loss.is_quadratic:
        return single
    doubled = [Factor(2 * value, name, True) for value, name, _ in single]
    return [single[0], doubled[0], *single[1:], *doubled[1:]]
