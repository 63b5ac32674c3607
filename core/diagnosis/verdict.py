"""What became of a run, why, and what would help."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Kind = Literal[
    "converged", "crawling", "zigzagging", "noisy", "diverged", "no optimum", "stopped", "running"
]


class Remedy(NamedTuple):
    label: str
    changes: dict[str, Any]  # to Settings
    # Where the changes depend on settings that may move before the click, what the click does.
    action: tuple[str, ...] = ()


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
