"""What is said of a setting besides its name, type and default."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, TypeVar

from core.settings.checks import Check, Number, Whole

T = TypeVar("T")

# Each phase is computed from its own settings and those of the phases before it.
Phase = Literal["table", "dataset", "design", "fit", "run", "view"]


class Option(NamedTuple):
    """How `descent-lab fit` takes a setting."""

    metavar: str | tuple[str, ...] | None = None
    help: str | None = None
    flag: str | None = None  # if it is not the setting's name


@dataclass(frozen=True)
class Declaration:
    phase: Phase
    check: Check[Any]
    label: str
    option: Option | None
    outdates: tuple[str, ...]  # the settings that mean something else once this one has changed

    @property
    def bounds(self) -> tuple[Any, Any]:
        assert isinstance(self.check, Number | Whole)
        return self.check.low, self.check.high


def setting(
    phase: Phase,
    default: T,
    check: Check[Any],
    label: str = "",
    option: Option | None = None,
    outdates: tuple[str, ...] = (),
) -> T:
    declaration = Declaration(phase, check, label, option, outdates)
    return field(default=default, metadata={"declaration": declaration})


def declarations(owner: type) -> dict[str, Declaration]:
    return {item.name: item.metadata["declaration"] for item in fields(owner)}
