"""The choice of a table and its columns, which follows the user from page to page."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from core.objective.models import MODELS
from core.settings import Settings
from core.settings.fields import TERM_SETTINGS
from data.preparing.columns import present, suits
from data.preparing.targets import MOST_CODES
from data.table import Column, Table
from ui.state import guesses

_TABLE_SETTINGS = ("sample", "file", "reading", "safeguards")
SHARED_SETTINGS = (
    *_TABLE_SETTINGS,
    *("target", "features", "kept_features", "dropped_features", "categorical", "positive"),
    *TERM_SETTINGS,
)


def chosen_in(settings: Settings) -> dict[str, Any]:
    """A guessed target is left out, since another model may call for another guess."""
    chosen = guesses.without_target(settings)
    return {name: getattr(chosen, name) for name in SHARED_SETTINGS}


def suited(choice: Mapping[str, Any], table: Table, settings: Settings) -> Mapping[str, Any]:
    """The whole choice if its target suits the model of these settings, or else just the table."""
    target = choice["target"] and table.find(choice["target"])
    if not target or _suits_model(target, settings):  # `fit_to_table` reports a missing one
        return choice
    table_only = {name: choice[name] for name in _TABLE_SETTINGS}
    if choice["sample"] == settings.sample:
        return table_only
    return table_only | {"target": None, "features": None, "positive": None}


def _suits_model(target: Column, settings: Settings) -> bool:
    """Marks out of 100 could be classes, but someone who predicted them did not mean that."""
    model = MODELS[settings.model]
    if model.classifies and target.kind != "text" and len(np.unique(present(target))) > MOST_CODES:
        return False
    return suits(target, model)


def as_changes(choice: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    """A choice that names no target leaves the page's own target alone."""
    keeps_target = (
        choice.get("target") is None
        and choice["sample"] == settings.sample
        and settings.target not in (choice.get("features") or ())
    )
    if keeps_target:
        return {name: value for name, value in choice.items() if name != "target"}
    return {**choice, "target_is_guessed": False}
