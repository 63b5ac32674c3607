"""Remove other tables above or below the one that is read, and calculations beside it."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from core.numerics.arrays import Indices, Mask
from core.wording import count
from data import arrow
from data.reading.grid import Grid, Row, filled, has_repeats
from data.reading.header import YEAR
from data.reading.separator import BLANKS
from data.reading.spellings import SUMMARY, VALUE, cell_type, is_comment, is_value
from data.table import Ambiguous, Answer

_TITLE_ROWS = 4
_ROWS_COMPARED = 20
_PERIOD = re.compile(r"(19|20)\d\d(\d\d){0,2}")


class _Heading(NamedTuple):
    title: int  # the row where the table's title begins, or its names if it has none
    names: int
    is_new: bool  # whether one table seems to end here and another to begin
    is_repeat: bool  # whether it repeats the names of an earlier table


def keep_one_table(grid: Grid, start_is_chosen: bool) -> None:
    """Keep the first table, unless it only holds metadata about the export."""
    counts, start, names = grid.filled_counts(), 0, None
    headings = list(_headings(grid, counts))
    ends = [heading.title for heading in headings if heading.is_new] + [len(grid)]
    titles = [grid.lines[o.title : o.names] for o in headings if o.is_repeat and not o.is_new]
    for heading in headings:
        if not heading.is_new:
            names = heading.names if names is None else names
            continue
        rows = np.arange(start if names is None else names + 1, heading.title)
        rows = rows[counts[rows] > 1]
        following = ends[ends.index(heading.title) + 1] - heading.names - 1
        sample = [row for row in grid.rows(rows[:200]) if not is_comment(row[0])]
        if not sample:
            names = heading.names
            continue
        is_wider = counts[heading.names] > counts[rows].max()
        if start_is_chosen or not _are_metadata(sample, names is not None, is_wider, following):
            line = int(grid.lines[heading.names])
            if not start_is_chosen and len(rows) <= 8 and following >= 3 * len(rows):
                first = int(grid.lines[rows[0] if names is None else names])
                raise _which_table({first: len(rows), line: following})
            grid.drop(np.arange(len(grid)) >= heading.title, "a second table")
            grid.notes.append(f"To read that table instead, skip {count(line - 1, 'line')}.")
            break
        start, names = heading.title, heading.names
    grid.drop(np.arange(len(grid)) < start, "the details above the table")
    if titles:
        what = "the titles of later blocks, whose rows are fitted together with the first"
        grid.drop(np.isin(grid.lines, np.concatenate(titles)), what)


def _which_table(sizes: dict[int, int]) -> Ambiguous:
    first, second = sizes
    finding = f"One table begins on line {first} and a longer one on line {second}."
    choices = {
        f"The {count(rows, 'row')} from line {line}": Answer("skip_lines", line - 1)
        for line, rows in sizes.items()
    }
    return Ambiguous(f"{finding} Say which to read.", choices)


def _are_metadata(rows: list[Row], are_named: bool, next_is_wider: bool, next_rows: int) -> bool:
    """Whether the rows are keys with their values, or are too few to be the data."""
    if len(rows) < 2 or (next_is_wider and len(rows) <= 5 < next_rows):
        return True
    if len(rows) > next_rows or any(cell_type(filled(row)[0]) != "word" for row in rows):
        return False
    types = [tuple(map(is_value, row)) for row in rows]
    is_regular = max(map(types.count, set(types))) > 0.7 * len(rows)
    are_pairs = all(len(filled(row)) == 2 for row in rows)
    return not is_regular or (are_pairs and (next_is_wider or not are_named))


def _without_values(grid: Grid, rows: Indices) -> Indices:
    first = 0
    while len(rows) and first < len(grid.columns):
        # Each call compiles its pattern, so when few rows are left, test many columns at once.
        columns = grid.columns[first : first + max(2000 // len(rows), 1)]
        first += len(columns)
        picked = arrow.picked(columns, rows)
        is_name = ~arrow.matches(picked, VALUE) | arrow.matches(picked, YEAR.pattern)
        rows = rows[is_name.reshape(len(columns), -1).all(axis=0)]
    return rows


def _headings(grid: Grid, counts: Indices) -> Iterator[_Heading]:
    """The rows that could be column names, each judged by what stands above and below it."""
    apart, alone = grid.after_blank, counts == 1
    near: Mask = np.r_[True, alone[:-1]] | apart
    for _ in range(_TITLE_ROWS):
        near[1:] |= near[:-1]
    rows = _without_values(grid, np.flatnonzero((near & (counts > 1))[:-1]))
    if len(rows) > 1:
        rows = _unlike_the_data(grid, rows)
    seen: set[Row] = set()
    for i in rows[:1000].tolist():
        first = max(i - _TITLE_ROWS, 0)
        *above, row, below = grid.rows(range(first, i + 2))
        top = i
        while top > first and _is_title(above[top - first - 1], below, grid):
            top -= 1
        if len(starts := np.flatnonzero(apart[top : i + 1])):  # A footnote may come before.
            top += int(starts[0])
        titles = [t for t in above[top - first :] if t not in seen]
        is_set_off = apart[top] and bool(titles)
        named = [
            cell
            for cell, value in zip(row, below, strict=True)
            if cell_type(value) not in ("word", "gap") and not YEAR.fullmatch(value)
            if cell_type(cell) == "word" or (is_set_off and YEAR.fullmatch(cell))
        ]
        shares_a_name = any(a == b != "" for old in seen for a, b in zip(old, row, strict=True))
        signs = int(apart[top]) + bool(titles) + min(len(set(named)) + shares_a_name, 2)
        if named or row in seen or not seen:
            is_new = bool(titles) and _is_another_kind(grid, top, i) if row in seen else signs >= 3
            yield _Heading(top, i, is_new, row in seen)
            seen |= {row, *above[top - first :]}


def _is_another_kind(grid: Grid, title: int, names: int) -> bool:
    """Whether repeated names begin a summary or another kind of row, such as years after months."""
    if any(SUMMARY.fullmatch(filled(row)[0]) for row in grid.rows(range(title, names))):
        return True
    above = grid.rows(range(max(title - _ROWS_COMPARED, 0), title))
    below = grid.rows(range(names + 1, min(names + _ROWS_COMPARED, len(grid))))
    old, new = ([filled(r)[0] for r in rows if any(map(is_value, r))] for rows in (above, below))
    are_periods = all(cell_type(cell) == "date" or _PERIOD.fullmatch(cell) for cell in old + new)
    kind = _date_shape if are_periods else cell_type
    return bool(old and new) and set(map(kind, old)).isdisjoint(map(kind, new))


def _date_shape(period: str) -> str:
    """3 May 2024 and 12 June 2024 have the same shape, but 2024 and 202406 do not."""
    return re.sub(r"\d\d?", "0", re.sub(r"[^\W\d]+", "a", period))


def _is_title(row: Row, data: Row, grid: Grid) -> bool:
    cells = filled(row)
    if len(cells) == 1 or (grid.separator == BLANKS and len(cells) != len(filled(data))):
        return cell_type(cells[0]) in ("word", "measure")
    return any(map(is_value, data)) and all(cell_type(cell) == "word" for cell in cells)


def _unlike_the_data(grid: Grid, rows: Indices) -> Indices:
    """Those rows that have no word in common with the other rows of their columns."""
    others, is_new = np.ones(len(grid), bool), np.ones(len(rows), bool)
    others[rows] = False
    for cells in grid.columns:
        picked = cells.take(rows)
        words = picked.filter(arrow.matches(picked, r".*\pL.*")).unique().to_pylist()
        common = cells.filter(arrow.among(cells, words) & others).unique().to_pylist()
        is_new &= ~arrow.among(picked, common)
    return rows[is_new]


def clear_beside(grid: Grid) -> bool:
    """Clear any calculations beyond an empty column, and return whether there were some."""
    is_used = [len(arrow.bytes_of(cells)) > 0 for cells in grid.columns]
    blocks = [list(g) for used, g in groupby(range(len(is_used)), is_used.__getitem__) if used]
    if len(blocks) < 2:
        return False
    counts = [grid.filled_counts(block) for block in blocks]
    # Calculations may have more cells than a short table, but the table's rows are evenly filled.
    sizes = [(n == np.median(n[n > 0])).sum() if n.max() > 1 else 0 for n in counts]
    main = next(i for i, size in enumerate(sizes) if size >= 0.8 * max(sizes))
    in_table = counts[main] >= np.median(counts[main][counts[main] > 0])
    beside: list[int] = []
    for block, used in zip(blocks, counts, strict=True):
        rows = np.flatnonzero(used)
        cells = grid.rows(rows[:200])
        is_full = (used > 0)[in_table].mean() >= 0.9
        is_named = rows[0] <= in_table.argmax() and not any(is_value(cells[0][i]) for i in block)
        keys = filled(row[block[0]] for row in cells)
        is_list = len(block) > 1 and not has_repeats(keys) and not any(map(is_value, keys))
        breaks_off = rows[-1] - rows[0] < len(rows) and (used > 0)[in_table].mean() < 0.5
        if block != blocks[main] and int(is_full) + is_named + (not (is_list or breaks_off)) < 2:
            beside += block
    if beside:
        grid.clear(beside, "the cells beside the table")
        last = max(i for block in blocks for i in block if i not in beside)
        grid.widths = np.minimum(grid.widths, last + 1)
    return bool(beside)
