"""The choice of a table and its columns, which follows the user from page to page."""

from typing import Any

from core.objective.models import MODELS
from core.settings import Settings
from core.settings.fields import TERM_SETTINGS
from data.preparing.columns import suits
from data.table import Table
from ui.state import guesses

Choices = dict[str, Any]
_OF_THE_TABLE = ("sample", "file", "reading", "safeguards")
FOLLOW_THE_USER = (
    *_OF_THE_TABLE,
    *("target", "features", "kept_features", "categorical", "positive", *TERM_SETTINGS),
)
_NO_COLUMNS = {"target": None, "features": None, "positive": None}


def choices_of(settings: Settings) -> Choices:
    """Without a guessed target, since another model may call for another guess."""
    chosen = guesses.without_target(settings)
    return {name: getattr(chosen, name) for name in FOLLOW_THE_USER}


def suited(choices: Choices, table: Table, settings: Settings) -> Choices:
    """Without a choice of columns whose target the model of these settings cannot predict."""
    if not choices["target"] or suits(table.column(choices["target"]), MODELS[settings.model]):
        return choices
    table_alone = {name: choices[name] for name in _OF_THE_TABLE}
    return table_alone if choices["sample"] == settings.sample else table_alone | _NO_COLUMNS
