"""The rows that a gap in a chosen column keeps out of a fit."""

from collections.abc import Collection, Sequence

import numpy as np

from core.errors import InputError, UnsuitedTarget
from core.numerics.arrays import Indices, Mask
from core.wording import count, listing, quote, quoted
from data.table import Column, LeftOut, Table

_LINES_IN_A_NOTE = 8


def gaps_in(column: Column, rows: Indices, lines: Indices) -> LeftOut:
    """Describe the column's gaps in `rows`."""
    lacking = "value" if column.kind == "text" else column.kind
    texts = [""] * len(rows)
    if column.unreadable:
        texts = [column.unreadable.get(row, "") for row in rows.tolist()]
    return LeftOut(f"no {lacking} in column {quote(column.name)}", lines[rows], texts)


def why_and_where(left_out: LeftOut) -> str:
    why, lines, texts, _ = left_out
    first = zip(lines[:_LINES_IN_A_NOTE], texts, strict=False)
    shown = [f"{line}: {quote(text)}" if text else f"{line}" for line, text in first]
    more = f" and {len(lines) - len(shown):,} more" if len(lines) > len(shown) else ""
    return f"{why} ({'line' if len(lines) == 1 else 'lines'} {listing(shown)}{more})"


def find_gaps(table: Table, columns: Sequence[Column]) -> tuple[Mask, list[LeftOut]]:
    """The complete rows, and the others grouped by their first gap so that none counts twice.

    The last column must be the target.
    """
    complete, left_out = np.ones(len(table.lines), dtype=bool), []
    for column in columns:
        if not column.gaps:
            continue
        gaps = np.flatnonzero(np.isnan(column.values))
        if len(gaps) == len(complete):
            kind = UnsuitedTarget if column is columns[-1] else InputError
            raise kind(f"Column {quote(column.name)} has no values. Choose another column.")
        if len(new := gaps[complete[gaps]]):
            complete[new] = False
            left_out.append(gaps_in(column, new, table.lines))
    return complete, left_out


def complete_rows(
    table: Table, columns: Sequence[Column], labelled: Collection[str]
) -> tuple[Mask, list[str]]:
    """The complete rows, with notes on the rows lost and on any label that loses all its rows."""
    complete, left_out = find_gaps(table, columns)
    notes = []
    if len(left_out) > 1:
        total = count(int(np.count_nonzero(~complete)), "row")
        notes.append(f"In all, {total} of {len(complete):,} left out, since values are missing.")
    for column in columns:
        if left_out and column.name in labelled:
            lost = np.setdiff1d(column.values[~complete], column.values[complete])
            if labels := [column.spell(value) for value in lost[~np.isnan(lost)].tolist()]:
                notes.append(f"Gaps leave no row where {quote(column.name)} is {quoted(labels)}.")
    notes += [f"{count(len(g.lines), 'row')} left out: {why_and_where(g)}" for g in left_out]
    return complete, notes
