"""A visitor's own file, and whether it can be fitted."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from uuid import uuid4

import numpy as np

from core.errors import InputError
from core.memory import BUDGET
from core.settings import Settings
from core.settings.reading import Corrections, ReadOptions
from data.preparing.columns import reason_to_skip
from data.preparing.prepare import chosen_columns, raise_first_doubt
from data.table import Table
from ui.compute.cache import Pin
from ui.compute.tables import read

PASTED = "Pasted cells"


@dataclass(eq=False)
class Upload:
    """Held by one visitor. Its table may be evicted, and is then read again."""

    name: str
    content: bytes
    identity: str = field(default_factory=lambda: uuid4().hex)
    corrections: Corrections = ()  # with which it was last read
    column_names: tuple[str, ...] = ()
    pin: Pin = field(default_factory=Pin)

    @classmethod
    def of(cls, name: str, content: bytes) -> "Upload":
        return BUDGET.made(len(content), lambda: cls(name, content), lasts=True)

    def table(self, corrections: Corrections) -> Table:
        options = ReadOptions(**dict(corrections))
        table = self.pin.get(self, corrections, lambda: read(self.content, options))
        self.corrections, self.column_names = corrections, table.names
        return table

    def still_needed(self, corrections: Corrections) -> Corrections:
        """Without those that this file cannot take, or that its own cells contradict."""
        if not corrections:
            return ()
        guesses = ("decimal", "date_order")
        others = tuple(item for item in corrections if item[0] not in guesses)
        try:
            shown = self.table(others).understood
        except InputError:
            with suppress(InputError):
                self.table(corrections)
                return corrections
            return ()
        return tuple(
            (option, value)
            for option, value in corrections
            if option not in guesses or getattr(shown, option) in (None, value)
        )

    def named_in(self, settings: Settings) -> Settings:
        return replace(settings, file=self.name, reading=self.corrections)


def check_can_be_fitted(table: Table) -> None:
    """So that a letter, chosen by mistake, does not take the place of a good table."""
    if len(table.columns) < 2:
        raise InputError("It has only one column; a fit needs a target and a feature.")
    if len(table.lines) < 2:
        raise InputError(
            "It has only one row; a fit needs at least two. Each quantity goes in a column."
        )
    if all(column.kind == "text" or reason_to_skip(column, table) for column in table.columns):
        recurring = [
            column
            for column in table.columns
            if column.doubt or 0 < 2 * len(column.labels) <= np.isfinite(column.values).sum()
        ]
        if not recurring:
            raise InputError("It has no column of numbers, or of labels that recur, to predict.")


def ask_first(table: Table, settings: Settings) -> None:
    """Raises the first question that a fit with these settings would."""
    target, features, *_ = chosen_columns(table, settings)
    raise_first_doubt(table, table.column(target), list(map(table.column, features)), settings)
