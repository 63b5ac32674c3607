"""Where the table begins, and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

import numpy as np

from data.reading.grid import Grid, Row, as_written
from data.reading.numbers import UNIT
from data.reading.spellings import Look, is_comment, look
from data.table import Ambiguous, ReadOptions

_HEAD_ROWS = 300
_HEAD_CELLS = 30_000
_UNIT = re.compile(rf"[(\[].*[)\]]|{UNIT}|[$€£¥-]|[A-Z]{{3}}|\S+/\S+")
_YEAR = re.compile(r"(18|19|20|21)\d\d\b")
RULE = r"[-=_:+| ]*[-=_]{3}[-=_:+| ]*"


@dataclass(frozen=True)
class Outline:
    """What the rows of the table are like, against which any one row can be judged."""

    typed: dict[int, Look]  # the columns of numbers or dates
    first: int  # the first column in use
    extent: int  # one past the last column that a typical row fills

    def values(self, row: Row) -> list[str]:
        return [row[i] for i, usual in self.typed.items() if look(row[i]) == usual]

    def words(self, row: Row) -> list[str]:
        """The cells that stand where a value should, and are neither one nor a gap."""
        return [row[i] for i, usual in self.typed.items() if look(row[i]) not in (usual, "gap")]

    def is_wordy(self, row: Row) -> bool:
        return bool(self.words(row)) and not self.values(row)


@dataclass(frozen=True)
class Header:
    names: Row | None  # as they stand in the file
    line: int  # where the table begins
    width: int  # the cells that the line of names really had
    outline: Outline


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def extent(row: Row) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell), default=0)


def take_header(grid: Grid, options: ReadOptions) -> Header:
    """Remove the header from the grid, with whatever stands above it and any row of units."""
    count = min(len(grid), _HEAD_ROWS, max(_HEAD_CELLS // len(grid.columns), 20))
    rows = grid.rows(range(count))
    outline = _outline(rows)
    top = 0 if options.skip_lines is not None else _find_top(rows, grid, outline)
    named = options.header
    if named is None:
        one_short = grid.widths[top] < outline.extent and not outline.values(rows[top])
        named = bool(one_short) or _is_header(rows[top:], outline, int(grid.lines[top]))

    names, line, body = rows[top] if named else None, int(grid.lines[top]), top + named
    while names and body < count - 1 and _names_more(names, rows[body], outline):
        names = tuple(lower or upper for upper, lower in zip(names, rows[body], strict=True))
        body += 1
    header = Header(names, line, int(grid.widths[body - 1]), outline)
    units = body
    while names and units < min(count - 1, body + 3) and _is_units(rows[units], outline):
        units += 1

    grid.drop(np.arange(len(grid)) < top, "the text above the table")
    grid.drop(np.arange(len(grid)) < body - top)
    grid.drop(np.arange(len(grid)) < units - body, "units or descriptions below the names")
    if body - top > 1:
        grid.notes.append(f"Skipped the group names above the column names (line {line}).")
    return header


def column_names(names: Row, notes: list[str]) -> list[str]:
    """Names that are all different; an empty one becomes `column 3`."""
    wanted = [as_written(name) or f"column {i}" for i, name in enumerate(names, 1)]
    taken, copies, result = set(wanted), Counter[str](), []
    for name in wanted:
        copies[name] += 1
        unique = name
        if copies[name] > 1:
            while (unique := f"{name} ({copies[name]})") in taken:
                copies[name] += 1
            taken.add(unique)
        result.append(unique)
    if renamed := [new for old, new in zip(wanted, result, strict=True) if old != new]:
        more = ", …" if len(renamed) > 6 else ""
        notes.append(f"Numbered the repeated names: {', '.join(map(repr, renamed[:6]))}{more}.")
    return result


def _outline(rows: list[Row]) -> Outline:
    rows = [row for row in rows if not is_comment(row[0])] or rows
    with_values = [row for row in rows if any(look(cell) in ("number", "date") for cell in row)]
    # The later rows are the least likely to be a preamble.
    body = with_values if len(with_values) > len(rows) / 5 else rows
    body = body[len(body) // 3 :][-60:]
    typed: dict[int, Look] = {}
    for i, cells in enumerate(zip(*body, strict=True)):
        looks = Counter(map(look, cells))
        usual: Look = "date" if looks["date"] > looks["number"] else "number"
        if looks[usual] and looks[usual] >= looks["word"]:
            typed[i] = usual
    first = min(row.index(filled(row)[0]) for row in body)
    return Outline(typed, first, median_high(map(extent, body)))


def _find_top(rows: list[Row], grid: Grid, outline: Outline) -> int:
    """The first row of the table, below any titles, comments and details of the export."""
    span = outline.extent - outline.first

    def is_preamble(row: Row) -> bool:
        cells = filled(row)
        return (
            extent(row) < outline.extent
            or len(cells) == 1 < span
            or (is_comment(cells[0]) and cells[0] != "#" and not outline.values(row))
            or (len(cells) == 2 and cells[0].endswith(":") and not cells[1].endswith(":"))
        )

    top = next((i for i, row in enumerate(rows) if not is_preamble(row)), 0)
    # Pairs of key and value are as wide as a narrow table, but a blank line sets them apart.
    for i in range(top + 1, min(len(rows) - 1, 30)):
        if len(filled(rows[i - 1])) > 2:
            break
        apart = grid.lines[i] > grid.lines[i - 1] + 1 and grid.lines[i + 1] == grid.lines[i] + 1
        keys = all(look(filled(row)[0]) == "word" for row in rows[:i])
        like_rows = i > top + 2 and all(map(outline.values, rows[top + 1 : i]))
        new_names = outline.is_wordy(rows[i]) and rows[i] not in rows[:i]
        if apart and keys and new_names and not like_rows and not is_preamble(rows[i]):
            return i
    if top and not rows[top][outline.first] and grid.lines[top - 1] + 1 == grid.lines[top]:
        upper = rows[top - 1]
        if len(filled(upper)) > 1 and _names_more(upper, rows[top], outline):
            return top - 1
    if not outline.typed or outline.is_wordy(rows[top]) or _are_headings(rows[top:], outline):
        return top
    # The table may begin higher, with rows whose last cells are empty or with too few names.
    start = top
    while start and outline.values(rows[start - 1]) and not outline.words(rows[start - 1]):
        start -= 1
    for above in range(start - 1, -1, -1):
        cells = filled(rows[above])
        fits = len(cells) >= max(span / 2, 2) and extent(rows[above]) <= len(rows[top])
        if is_comment(cells[0]):
            fits = len(cells) == span
        elif span == 2 and len(cells) == 1:
            fits = 0 not in outline.typed or (rows[start][0] in ("0", "1") and " " not in cells[0])
            fits &= grid.lines[above] + 1 == grid.lines[start]
        if fits and not outline.values(rows[above]):
            return above
        if len(cells) > 1 and not is_comment(cells[0]):
            break
    return start


def _is_header(rows: list[Row], outline: Outline, line: int) -> bool:
    """Whether the first of the rows holds names."""
    words, values = outline.words(rows[0]), outline.values(rows[0])
    headings = _are_headings(rows, outline)
    if not outline.typed or len(words) > len(values) or headings:
        return True
    if not words and headings is not None:
        return False
    if words and all(map(str.isdigit, values)) and not re.search(r"\d", words[0]):
        return True
    cells = ", ".join(repr(as_written(cell)[:30]) for cell in filled(rows[0])[:3])
    raise Ambiguous(
        f"Line {line} ({cells}) could be column names or data. Say which it is.",
        "header",
        {"It holds the column names": True, "It is data": False},
    )


def _are_headings(rows: list[Row], outline: Outline) -> bool | None:
    """Whether the first row's numbers are names: years, wavelengths or 0, 1, 2. None if unsure."""
    places = [i for i, usual in outline.typed.items() if look(rows[0][i]) == usual]
    cells = [rows[0][i] for i in places]
    if not cells or not all(re.fullmatch(r"[0-9]{1,9}", cell) for cell in cells):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    below = [row[i] for row in rows[1:20] for i in places if row[i]]
    if all(map(_YEAR.fullmatch, cells)):
        ordered = all(step > 0 for step in steps) or all(step < 0 for step in steps)
        if not ordered or sum(map(bool, map(_YEAR.match, below))) >= len(below) / 2:
            return False
        alike = len(cells) == 1 and any(re.match(r"\d{4}\b", cell) for cell in below)
        return None if alike else True
    evenly_spaced = len(steps) == 1 and min(steps) > 0
    counted = cells[0] == "0" and (len(cells) > 2 or not rows[0][0])  # as pandas names columns
    fractions_below = bool(below) and not any(map(str.isdigit, below[: len(cells)]))
    return evenly_spaced and fractions_below and (counted or len(cells) > 3)


def _names_more(upper: Row, lower: Row, outline: Outline) -> bool:
    """Whether `upper` only names groups of the columns that `lower` names."""
    if not outline.is_wordy(lower) or all(map(_is_unit, filled(lower))):
        return False
    holes = any(lower[i] and not upper[i] for i in outline.typed if i > outline.first)
    repeats = len(set(filled(upper))) < len(filled(upper))
    return holes or (repeats and len(set(lower)) > len(set(upper)))


def _is_units(row: Row, outline: Outline) -> bool:
    """A lone bad cell in the first row is not enough."""
    if not outline.is_wordy(row):
        return set(filled(row)) == {"-"}
    words = outline.words(row)
    return len(words) > 1 or len(filled(row)) == 1 < outline.extent or _is_unit(words[0])


def _is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell))
