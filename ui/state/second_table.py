"""A visitor's table to predict from. Its rows stay out of the caches that visitors share."""

from dataclasses import dataclass, field

from core.memory import BUDGET
from core.settings.reading import Corrections
from data.predicting.matching import NewRows
from data.predicting.reading import read_like
from data.table import Table
from ui.compute.cache import Cache, yielding
from ui.compute.experiment import Experiment
from ui.compute.tables import read


@dataclass(eq=False)
class SecondTable:
    name: str
    content: bytes
    answers: Corrections = ()  # to questions about how it is written
    _tables: Cache = field(default_factory=lambda: yielding(Cache(1)))
    _rows: Cache = field(default_factory=lambda: yielding(Cache(1)))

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
