"""The rows that a gap in a chosen column keeps out of a fit."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.errors import InputError
from core.numerics.arrays import Indices, Mask
from core.wording import count, listing, quote
from data.table import Column, LeftOut, Table

_LINES_IN_A_NOTE = 8


def _gaps(columns: Sequence[Column]) -> Iterator[tuple[Column, Indices, str]]:
    """A row with several gaps is counted under the first, so that the counts add up."""
    complete = np.ones(len(columns[0].values), dtype=bool)
    for column in columns:
        gaps = np.flatnonzero(np.isnan(column.values))
        if len(gaps) == len(complete):
            raise InputError(f"Column {quote(column.name)} has no values. Choose another column.")
        if len(new := gaps[complete[gaps]]):
            complete[new] = False
            lacking = "value" if column.kind == "text" else column.kind
            yield column, new, f"no {lacking} in column {quote(column.name)}"


def complete_rows(table: Table, columns: Sequence[Column]) -> tuple[Mask, list[str]]:
    complete, notes = np.ones(len(table.lines), dtype=bool), []
    for column, rows, why in _gaps(columns):
        complete[rows] = False
        lines = [
            f"{table.lines[row]}"
            + (f": {quote(cell)}" if (cell := column.unreadable.get(row)) else "")
            for row in rows[:_LINES_IN_A_NOTE]
        ]
        more = f" and {len(rows) - len(lines):,} more" if len(rows) > len(lines) else ""
        notes.append(
            f"{count(len(rows), 'row')} left out: {why} "
            f"({'line' if len(rows) == 1 else 'lines'} {listing(lines)}{more})"
        )
    return complete, notes


def left_out_for_gaps(table: Table, columns: Sequence[Column]) -> list[LeftOut]:
    return [
        LeftOut(why, table.lines[rows], [column.unreadable.get(row, "") for row in rows.tolist()])
        for column, rows, why in _gaps(columns)
    ]
