"""A table to predict from, handed back with the predictions beside its own cells."""

import pyarrow.compute as pc

from data.predicting.answers import Answers, spread
from data.predicting.matching import NewRows
from data.reading.grid import STORED
from data.reading.names import numbered
from data.table import Table
from ui.export.csv_file import Columns, csv_of

_SEPARATORS = (",", ";", "\t", "|")


def side_by_side(table: Table, rows: NewRows, answers: Answers) -> tuple[Columns, Columns]:
    """The table's columns and the added ones, which are numbered if it has their names already."""
    lines = table.lines[table.lines <= rows.lines[-1]]
    place, own = spread(lines, rows.lines), []
    for column in table.columns:
        cells = column.written.take(place)
        own.append(
            (column.name, pc.replace_substring(cells, STORED, "") if table.sheets else cells)
        )
    names = numbered([*table.names, *answers.columns])[len(own) :]
    return own, list(zip(names, answers.columns.values(), strict=True))


def as_csv(table: Table, rows: NewRows, answers: Answers) -> bytes:
    """With the file's own separator and decimal mark, so that it opens as the file did."""
    own, added = side_by_side(table, rows, answers)
    separator, decimal = table.understood.separator, table.understood.decimal
    if table.sheets:  # a workbook's numbers have a point
        decimal = "."
    elif decimal is None and separator == ";":
        decimal = ","
    if separator not in _SEPARATORS:
        separator = ";" if decimal == "," else ","
    return csv_of([*own, *added], separator, decimal or ".")
