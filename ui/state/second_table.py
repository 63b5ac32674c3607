"""A visitor's table to predict from. It owns what is cached of its rows."""

from dataclasses import dataclass, field

from data import arrow
from data.predicting.matching import NewRows
from data.predicting.original import Original
from data.predicting.reading import read_like
from data.table import Table
from ui.compute.cache import Pin
from ui.compute.experiment import Experiment
from ui.compute.tables import read
from ui.export.csv_file import formulas
from ui.state.uploads import File


@dataclass(eq=False)
class SecondTable(File):
    _rows: Pin = field(default_factory=Pin)
    _original: Pin = field(default_factory=Pin)

    def matched(self, fitted: Table, experiment: Experiment) -> tuple[Table, NewRows]:
        """Its table, and its rows matched to the fit. A change of λ or the run redoes neither."""
        formulation, prepared = experiment.formulation, experiment.prepared
        names = formulation.dataset.column_names
        reading = experiment.settings.key("table"), prepared.source, names, self.corrections
        table = self.pin.get(
            self, reading, lambda: read_like(self.content, fitted, names, self.corrections, read)
        )
        matching = prepared.identity, bool(formulation.problem.penalty.strength)
        return table, self._rows.get(table, matching, lambda: NewRows.of(table, formulation))

    def original(self, table: Table) -> tuple[Original, int]:
        """Its cells as written, and how many of them a spreadsheet would run as formulas."""

        def build() -> tuple[Original, int]:
            original = Original.of(table)
            guarded = arrow.in_parallel(lambda cells: int(formulas(cells).sum()), original.texts)
            return original, sum(guarded)

        return self._original.get(table, "original", build)

    def release(self) -> None:
        for pin in self.pin, self._rows, self._original:
            pin.release()
