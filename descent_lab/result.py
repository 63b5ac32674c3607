"""What `fit` and `watch` return, and what the command prints."""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import pyarrow as pa

from core.diagnosis.remedies import uncached
from core.errors import InputError
from core.fitting.report import Report
from core.lazy import cached_property
from core.numerics.arrays import Vector
from data.predicting.answers import Answers
from data.predicting.matching import NewRows
from data.table import Table
from descent_lab.printing import outcome, readable
from ui.compute.experiment import Experiment
from ui.export.repeating import GivenAs

if TYPE_CHECKING:  # the command must not wait for it
    import pandas as pd

_NAMES_A_LINE = re.compile(r"\blines? \d")
_FIRST_ROW = {
    "frame": "Lines count as in a CSV file: line 2 is the DataFrame's first row.",
    "arrays": "Lines count from 1, which is the first row of X.",
}


class Reader(Protocol):
    """Reads rows to predict in the way that the fitted ones were read."""

    @property
    def given_as(self) -> GivenAs: ...
    @property
    def classes(self) -> Mapping[str, Any]:
        """The user's own value for each label of the target, such as True for '1'."""

    def table_of(self, X: Any, names: Sequence[str]) -> Table: ...


class Result:
    """A fit. Print it for its table of coefficients. docs/python.md lists its members."""

    def __init__(
        self, experiment: Experiment, reader: Reader, first_notes: list[str], last_notes: list[str]
    ) -> None:
        self._experiment, self._reader = experiment, reader
        self._first_notes, self._last_notes = first_notes, last_notes
        self._fit, self._descent = experiment.fit, None
        if experiment.settings.solver != "exact":
            self._descent = experiment.descent

    @property
    def names(self) -> list[str]:
        return list(self._fit.coefficient_names)

    @property
    def coefficients(self) -> Vector:
        """Where the run ended, or else the exact solution. A term that was left out has 0."""
        optimum = self._fit.reference
        if self._descent:
            with np.errstate(all="ignore"):
                return self._fit.spread_out(self._descent.coefficients(), 0.0)
        values = self._fit.spread_out(optimum.coefficients, 0.0)
        return values if optimum.exists else np.full_like(values, np.nan)

    @cached_property
    def trace(self) -> "pd.DataFrame | None":
        """The coefficients and the cost at each stored step of the run, if there was one."""
        import pandas as pd

        if not (descent := self._descent):
            return None
        with np.errstate(all="ignore"):
            values = self._fit.spread_out(descent.coefficients(slice(None)), 0.0)
        cells = np.column_stack([values, descent.trace.costs])
        return pd.DataFrame(
            cells, pd.Index(descent.trace.steps, name="step"), [*self.names, "cost"]
        )

    @cached_property
    def verdict(self) -> str:
        if not self._descent:
            return outcome(self._fit.model.name, self._fit.reference.status)
        from ui.panels.cost import judged  # here, so that an exact fit need not load the panels

        return judged(self._experiment, self._descent, uncached)[0].sentence

    @property
    def exact(self) -> Report:
        """The exact solution, as `descent-lab fit --json` gives it."""
        if self._fit.network:
            raise InputError(
                "A network has no exact solution. `to_dict()` gives the end of its run."
            )
        return self._with_notes(deepcopy(self._experiment.exact))

    def to_dict(self) -> Report:
        """What is printed: the end of the run, or else the exact solution."""
        if not self._descent:
            return self.exact
        return self._with_notes(deepcopy(self._experiment.at_the_end)) | {"verdict": self.verdict}

    def _with_notes(self, result: Report) -> Report:
        notes = [*self._first_notes, *result["notes"], *self._last_notes]
        first_row = _FIRST_ROW.get(self._reader.given_as)
        if first_row and any(map(_NAMES_A_LINE.search, (*notes, *result["warnings"]))):
            notes.append(first_row)
        return result | {"notes": notes}

    def answers(self, table: Table, exact: bool) -> tuple[Answers, NewRows]:
        rows = NewRows.of(table, self._fit)
        descent = None if exact and not self._fit.network else self._descent
        return Answers.of(self._fit, rows, descent, self._experiment.settings.threshold), rows

    def predict(self, X: Any, exact: bool = True) -> "pd.DataFrame":
        """A row for each of X, from the exact solution or else from where the run ended."""
        import pandas as pd

        names = self._fit.dataset.column_names
        if isinstance(X, pd.Series) and X.name not in names and names[0] in map(str, X.index):
            # It is one row of a frame, and not one column.
            X = X.to_frame().T
        answers, _ = self.answers(self._reader.table_of(X, names), exact)
        frame: pd.DataFrame = pa.table(answers.columns).to_pandas()
        if self._fit.model.classifies and (own := self._reader.classes):
            frame["prediction"] = frame["prediction"].map(lambda label: own.get(label, label))
        frame.attrs["notes"] = answers.notes
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame | pd.Series) else frame

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report: one HTML page to print or hand on."""
        from ui.export.report import Document

        file = report_file(path)
        page = Document(self._experiment, self.to_dict(), self._descent, self._reader.given_as)
        try:
            file.write_text(page.html(), encoding="utf-8", errors="replace")
        except OSError as error:
            raise InputError(f"Cannot write '{path}': {error.strerror}.") from None

    def __repr__(self) -> str:
        return readable(self.to_dict())

    def _repr_html_(self) -> str:
        from descent_lab import notebook

        return notebook.of_a_fit(self.to_dict(), self._experiment if self._descent else None)


def report_file(path: str | PathLike[str]) -> Path:
    """The ending keeps a slip from writing over a table."""
    file = Path(path).expanduser()
    if file.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"The report is a web page, so '{path}' must end in .html. For a PDF, print that page."
        )
    if not file.parent.is_dir():
        raise InputError(f"Cannot write '{path}': there is no folder '{file.parent}'.")
    return file
