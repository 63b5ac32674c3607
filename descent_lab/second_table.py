"""A table to predict, from a file or a DataFrame, read as the one that `fit` was given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.design.dataset import Dataset
from core.errors import InputError
from data.predicting.reading import outline, read_like
from data.table import Ambiguous, Table
from descent_lab.loading import content_of, how_to_settle
from descent_lab.request import Request
from ui.export.repeating import GivenAs

if TYPE_CHECKING:  # the command must not wait for it
    import pandas as pd


def path_or_frame(argument: str, given: Any) -> "Path | pd.DataFrame":
    if isinstance(given, str | PathLike):
        return Path(given).expanduser()
    import pandas as pd

    if isinstance(given, pd.DataFrame):
        return given
    if isinstance(given, pd.Series):
        return given.to_frame()
    if isinstance(given, Mapping):
        try:
            is_one_row = all(map(pd.api.types.is_scalar, given.values()))
            return pd.DataFrame([given] if is_one_row else dict(given))
        except ValueError:
            raise InputError(f"The columns of '{argument}' must all be of one length.") from None
    raise InputError(
        f"'{argument}' must be a path, a pandas DataFrame or a dict of columns, "
        f"and it is of type {type(given).__name__}."
    )


@dataclass(frozen=True, eq=False)
class SecondTableReader:
    given_as: GivenAs
    fitted: Callable[[], Table]  # without its rows
    request: Request
    classes: Mapping[str, Any]  # empty for a file, whose values are its labels

    @classmethod
    def of(
        cls, source: "Path | pd.DataFrame", table: Table, dataset: Dataset, request: Request
    ) -> "SecondTableReader":
        fitted = outline(table, dataset.column_names)
        if isinstance(source, Path):
            return cls("file", fitted, request, {})
        from data.reading.frame import label_of

        values: list[Any] = []
        if dataset.classes:
            values = source.iloc[:, table.names.index(dataset.target_name)].factorize()[1].tolist()
        return cls("frame", fitted, request, {label_of(value): value for value in values})

    def table_of(self, X: Any, names: Sequence[str]) -> Table:
        source = path_or_frame("X", X)
        content = content_of(source) if isinstance(source, Path) else None
        try:
            if content is None:
                from data.reading.frame import read_frame

                return read_like(source, self.fitted(), names, read=read_frame)
            return read_like(content, self.fitted(), names)
        except InputError as refusal:
            name = "X" if content is None else source
            raise InputError(
                f"Cannot predict from '{name}'. {refusal}{self._hint(refusal)}"
            ) from None

    def _hint(self, refusal: InputError) -> str:
        if not isinstance(refusal, Ambiguous):
            return ""
        # An option holds for both tables, so it must not overrule what the first has shown.
        choices, shown = refusal.choices.values(), self.fitted().understood
        free = [a for a in choices if isinstance(getattr(shown, a.option), tuple | None)]
        return how_to_settle(free, self.request) or " Save it as the fitted table is saved."
