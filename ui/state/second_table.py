"""A visitor's table to predict from. Its rows stay out of the caches that visitors share."""

from dataclasses import dataclass, field
from uuid import uuid4

from core.memory import BUDGET
from core.settings.reading import Corrections
from data import arrow
from data.predicting.matching import NewRows
from data.predicting.original import Original
from data.predicting.reading import read_like
from data.table import Table
from ui.compute.cache import Cache, yielding
from ui.compute.experiment import Experiment
from ui.compute.tables import read
from ui.export.csv_file import formulas


@dataclass(eq=False)
class SecondTable:
    name: str
    content: bytes
    identity: str = field(default_factory=lambda: uuid4().hex)
    answers: Corrections = ()  # to questions about how it is written
    _tables: Cache = field(default_factory=lambda: yielding(Cache(1)))
    _rows: Cache = field(default_factory=lambda: yielding(Cache(1)))
    _originals: Cache = field(default_factory=lambda: yielding(Cache(1)))

    @classmethod
    def of(cls, name: str, content: bytes) -> "SecondTable":
        return BUDGET.made(len(content), lambda: cls(name, content), lasts=True)

    def matched(self, fitted: Table, experiment: Experiment) -> tuple[Table, NewRows]:
        """Neither is worked out again while only λ or the run changes."""
        posed, prepared = experiment.posed, experiment.prepared
        names = posed.dataset.column_names
        reading = experiment.settings.key("table"), prepared.source, names, self.answers
        table = self._tables.get(
            reading, lambda: read_like(self.content, fitted, names, self.answers, read)
        )
        matching = reading, prepared.identity, bool(posed.problem.penalty.strength)
        return table, self._rows.get(matching, lambda: NewRows.of(table, posed))

    def original(self, table: Table) -> tuple[Original, int]:
        """Its own cells, and how many of them a download must guard."""

        def build() -> tuple[Original, int]:
            original = Original.of(table)
            guarded = arrow.in_parallel(lambda cells: int(formulas(cells).sum()), original.texts)
            return original, sum(guarded)

        return self._originals.get(table.understood, build)

    def forget_table(self) -> None:
        for cache in self._tables, self._rows, self._originals:
            cache.clear()
