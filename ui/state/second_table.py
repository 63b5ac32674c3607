"""A visitor's table to predict from. It owns what is cached of its rows."""

from dataclasses import dataclass, field
from uuid import uuid4

from core.memory import BUDGET
from core.settings.reading import Corrections
from data import arrow
from data.predicting.matching import NewRows
from data.predicting.original import Original
from data.predicting.reading import read_like
from data.table import Table
from ui.compute.cache import Pin
from ui.compute.experiment import Experiment
from ui.compute.tables import read
from ui.export.csv_file import formulas


@dataclass(eq=False)
class SecondTable:
    name: str
    content: bytes
    identity: str = field(default_factory=lambda: uuid4().hex)
    answers: Corrections = ()  # to questions about how it is written
    _table: Pin = field(default_factory=Pin)
    _rows: Pin = field(default_factory=Pin)
    _original: Pin = field(default_factory=Pin)

    @classmethod
    def of(cls, name: str, content: bytes) -> "SecondTable":
        return BUDGET.made(len(content), lambda: cls(name, content), lasts=True)

    def matched(self, fitted: Table, experiment: Experiment) -> tuple[Table, NewRows]:
        """Neither is worked out again while only λ or the run changes."""
        formulation, prepared = experiment.formulation, experiment.prepared
        names = formulation.dataset.column_names
        reading = experiment.settings.key("table"), prepared.source, names, self.answers
        table = self._table.get(
            self, reading, lambda: read_like(self.content, fitted, names, self.answers, read)
        )
        matching = prepared.identity, bool(formulation.problem.penalty.strength)
        return table, self._rows.get(table, matching, lambda: NewRows.of(table, formulation))

    def original(self, table: Table) -> tuple[Original, int]:
        """Its own cells, and how many of them a download must guard."""

        def build() -> tuple[Original, int]:
            original = Original.of(table)
            guarded = arrow.in_parallel(lambda cells: int(formulas(cells).sum()), original.texts)
            return original, sum(guarded)

        return self._original.get(table, "original", build)

    def forget_table(self) -> None:
        for pin in self._table, self._rows, self._original:
            pin.release()
