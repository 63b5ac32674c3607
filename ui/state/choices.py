"""The choice of a table and its columns, which follows the user from page to page."""

from typing import Any

import numpy as np

from core.objective.models import MODELS
from core.settings import Settings
from core.settings.fields import TERM_SETTINGS
from data.preparing.columns import present, suits
from data.preparing.targets import MOST_CODES
from data.table import Column, Table
from ui.state import guesses

Choices = dict[str, Any]
_OF_THE_TABLE = ("sample", "file", "reading", "safeguards")
FOLLOW_THE_USER = (
    *_OF_THE_TABLE,
    *("target", "features", "kept_features", "dropped_features", "categorical", "positive"),
    *TERM_SETTINGS,
)
_NO_COLUMNS = {"target": None, "features": None, "positive": None}


def choices_of(settings: Settings) -> Choices:
    """Without a guessed target, since another model may call for another guess."""
    chosen = guesses.without_target(settings)
    return {name: getattr(chosen, name) for name in FOLLOW_THE_USER}


def suited(choices: Choices, table: Table, settings: Settings) -> Choices:
    """Without a choice of columns whose target is not one for the model of these settings."""
    if not choices["target"] or _is_natural(table.column(choices["target"]), settings):
        return choices
    table_alone = {name: choices[name] for name in _OF_THE_TABLE}
    return table_alone if choices["sample"] == settings.sample else table_alone | _NO_COLUMNS


def _is_natural(target: Column, settings: Settings) -> bool:
    """Marks out of 100 could be classes, but someone who predicted them did not mean that."""
    model = MODELS[settings.model]
    if model.classifies and target.kind != "text":
        return suits(target, model) and len(np.unique(present(target))) <= MOST_CODES
    return suits(target, model)
