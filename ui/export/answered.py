"""A table to predict from, handed back with the predictions beside its own cells."""

import numpy as np
import pyarrow as pa

from core.settings.reading import ReadOptions
from data.predicting.answers import Answers, spread
from data.predicting.matching import NewRows
from data.predicting.original import Original
from data.reading.names import numbered
from ui.export.csv_file import Columns, csv_of

_SEPARATORS = (",", ";", "\t", "|")


def _added_names(original: Original, answers: Answers) -> list[str]:
    """A name that the table has already is given a number."""
    return numbered([*original.names, *answers.columns])[len(original.names) :]


def side_by_side(original: Original, rows: NewRows, answers: Answers) -> tuple[Columns, Columns]:
    """The table's columns and the added ones, for these rows, under names that all differ."""
    place = np.searchsorted(original.lines, rows.lines)
    own = zip(numbered(original.names), original.below, strict=True)
    added = zip(_added_names(original, answers), answers.columns.values(), strict=True)
    return [(name, cells.take(place)) for name, cells in own], list(added)


def as_csv(original: Original, understood: ReadOptions, rows: NewRows, answers: Answers) -> bytes:
    """It keeps the file's own separator and decimal mark, so that it opens as the file did."""
    separator, decimal = understood.separator, understood.decimal
    if understood.sheet:  # a workbook's numbers have a point
        decimal = "."
    elif decimal is None and separator == ";":
        decimal = ","
    if separator not in _SEPARATORS:
        separator = ";" if decimal == "," else ","
    place = spread(rows.lines, original.lines)
    added = [values.take(place) for values in answers.columns.values()]
    names = [*original.names, *_added_names(original, answers)]
    columns = list(zip(names, [*original.below, *added], strict=True))
    above = [*original.above, *[pa.nulls(len(original.above[0]), pa.string())] * len(added)]
    return csv_of(columns, separator, decimal or ".", above)
