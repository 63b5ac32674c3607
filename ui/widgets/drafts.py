"""A formula that cannot be used stays in its box, and the last good one on the stage."""

from collections.abc import Callable
from typing import NamedTuple

from streamlit.delta_generator import DeltaGenerator

from core.errors import InputError
from core.settings import Settings
from ui.state.visitor import Visitor
from ui.widgets import text


class Draft(NamedTuple):
    formula: str
    fault: str
    replaces: tuple[object, ...]


def _situation(settings: Settings) -> tuple[object, ...]:
    return settings.surface, settings.formula, settings.sample, settings.file, settings.target


def current(visitor: Visitor) -> Draft | None:
    draft: Draft | None = visitor.typed.get("formula")
    return draft if draft and draft.replaces == _situation(visitor.settings) else None


def accepted(visitor: Visitor, formula: str, check: Callable[[], object]) -> bool:
    """If the check refuses it, the formula is kept as a draft."""
    visitor.typed.pop("formula", None)
    try:
        check()
    except InputError as fault:
        visitor.typed["formula"] = Draft(formula, str(fault), _situation(visitor.settings))
    return "formula" not in visitor.typed


def shown(visitor: Visitor, above_stage: DeltaGenerator) -> str:
    """What the box should hold. A draft's fault is said above the stage."""
    if not (draft := current(visitor)):
        return visitor.settings.formula
    with above_stage:
        text.notice(f"{draft.fault} The picture is still of the earlier formula.")
    return draft.formula
