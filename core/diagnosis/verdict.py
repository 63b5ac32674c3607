"""What became of a run, why, and what would help."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from core.wording import figure

Kind = Literal[
    "converged", "crawling", "zigzagging", "noisy", "diverged", "no optimum", "stopped", "running"
]


class Remedy(NamedTuple):
    label: str
    changes: dict[str, Any]  # to Settings
    # Where the changes depend on settings that may move before the click, what the click does.
    action: tuple[str, ...] = ()


def set_rate(rate: float) -> Remedy:
    return Remedy(f"Set the learning rate to {figure(rate)}", {"learning_rate": rate})


def allow_steps(steps: int) -> Remedy:
    return Remedy(f"Allow {steps:,} steps", {"steps": steps})


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    headline: str
    reason: str  # continues the headline's sentence
    remedy: Remedy | None = None
    alternative: Remedy | None = None
    contrast: Remedy | None = None  # shows what the lab's own choice of solver avoided

    @property
    def sentence(self) -> str:
        return f"{self.headline}: {self.reason}."
