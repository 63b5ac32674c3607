"""Where the table begins, and which of its first rows hold names."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

import numpy as np

from core.settings.reading import ReadOptions
from core.wording import name_lines, quoted
from data import arrow
from data.reading.grid import Grid, Row, as_written, extent, filled, has_repeats
from data.reading.names import is_unit
from data.reading.separator import BLANKS
from data.reading.spellings import CellType, cell_type, is_comment
from data.table import Ambiguous, Answer

_HEAD_ROWS = 300
_HEAD_CELLS = 30_000
YEAR = re.compile(r"(18|19|20|21)\d\d\b")
_SENTENCE = re.compile(
    r"(?=(\S+ ){3})(?>.*? (the|of|by|for|with|and|is|are|was|were|on|at) ).*"
    r"|[A-Z][^ \n]*+ .*\w{4}[.!]"
)


@dataclass(frozen=True)
class Profile:
    """What the table's typical rows are like, so that any one row can be compared with them."""

    typed: dict[int, set[CellType]]  # the columns of numbers or dates, with their cell types
    labels: dict[int, Counter[str]]  # the columns of recurring labels
    first: int  # the first column in use
    extent: int  # one past the last column that a typical row fills

    def places_of_values(self, row: Row) -> list[int]:
        return [i for i, usual in self.typed.items() if i < len(row) and cell_type(row[i]) in usual]

    def values(self, row: Row) -> list[str]:
        return [row[i] for i in self.places_of_values(row)]

    def words(self, row: Row) -> list[str]:
        """The cells that stand where a value should, and are neither one nor a gap."""
        return [row[i] for i in self.typed if cell_type(row[i]) not in {*self.typed[i], "gap"}]

    def has_own_labels(self, row: Row) -> bool:
        """Whether no other row shares any of its labels, like a survey's row of "Response"."""
        uses = [labels[row[i]] for i, labels in self.labels.items() if row[i]]
        return len(uses) > (1 if row[self.first] else 0) and max(uses) == 1

    def is_data(self, row: Row) -> bool:
        return bool(self.values(row)) and not self.words(row) and extent(row) <= self.extent

    def is_text(self, row: Row) -> bool:
        return (bool(self.words(row)) or self.has_own_labels(row)) and not self.values(row)


@dataclass(frozen=True)
class Header:
    levels: list[Row]  # the rows of names, as they stand in the file
    line: int  # where the table begins
    width: int  # the cells that the line of names really had
    profile: Profile
    index: Row = ()  # pandas writes the names of its index on a separate row.


def take_header(grid: Grid, options: ReadOptions) -> Header:
    """Remove the header from the grid, with whatever stands above it and any row of units."""
    first = 0  # Skip a long block of opening comments, but not its end, which may hold the names.
    if options.skip_lines is None and is_comment(str(grid.columns[0][0])):
        first = max(int(arrow.matches(grid.columns[0], r"#\s.*|#").argmin()) - 20, 0)
    count = min(len(grid) - first, _HEAD_ROWS, max(_HEAD_CELLS // len(grid.columns), 20))
    rows = grid.rows(range(first, first + count))
    profile = _profile(rows)
    top = 0 if options.skip_lines is not None else _find_top(rows, grid, first, profile)
    grid.drop(np.arange(len(grid)) < first + top, "the text above the table")
    rows, line = rows[top:], int(grid.lines[0])

    named, above_index = options.header, _levels_above_index(rows, profile)
    if named is None:
        one_short = grid.widths[0] < profile.extent and not profile.values(rows[0])
        is_sure = one_short or above_index or _has_row_names(rows, profile)
        named = bool(is_sure) or _is_header(rows, profile, line)
    if not named:
        return Header([], line, 0, profile)
    depth = above_index or 1
    for upper, lower in () if above_index else pairwise(rows[:-1]):
        if not _is_group_row(upper, lower, profile):
            break
        depth += 1
    index = rows[depth] if above_index else ()
    header = Header(rows[:depth], line, int(grid.widths[:depth].max()), profile, index)
    body = units = depth + 1 if index else depth
    while units < min(len(rows) - 1, body + 3) and _is_units(rows[units], profile, grid):
        units += 1
    if depth > 1:
        grid.notes.append(f"The column names come from {name_lines(grid.lines[:body])}.")
    grid.drop(np.arange(len(grid)) < body)
    grid.drop(np.arange(len(grid)) < units - body, "units or descriptions below the names")
    return header


def _profile(rows: list[Row]) -> Profile:
    rows = [row for row in rows if not is_comment(row[0])] or rows
    with_values = [row for row in rows if any(cell_type(c) not in ("word", "gap") for c in row)]
    # The later rows are the least likely to be a preamble.
    body = with_values if len(with_values) > len(rows) / 5 else rows
    body = body[len(body) // 3 :][-60:]
    typed: dict[int, set[CellType]] = {}
    labels = {}
    for i, cells in enumerate(zip(*body, strict=True)):
        types = Counter(map(cell_type, cells))
        has_measures = types["measure"] > min(types["number"], 1)
        usual: set[CellType] = {"number", "measure"} if has_measures else {"number"}
        found = sum(types[kind] for kind in usual)
        if types["date"] > found:
            usual, found = {"date"}, types["date"]
        if found and found >= types["word"]:
            typed[i] = usual
        elif 0 < 2 * len(set(filled(cells))) <= len(filled(cells)):
            labels[i] = Counter(row[i] for row in rows)
    first = min(row.index(filled(row)[0]) for row in body)
    return Profile(typed, labels, first, median_high(map(extent, body)))


def _find_top(rows: list[Row], grid: Grid, first: int, profile: Profile) -> int:
    """The first row of the table, below any titles, comments and details of the export."""
    if _has_row_names(rows, profile):
        return 0
    span, after_blank = profile.extent - profile.first, grid.after_blank[first:]

    def is_preamble(row: Row) -> bool:
        cells = filled(row)
        return (
            extent(row) < profile.extent
            or len(cells) == 1 < span
            or (is_comment(cells[0]) and cells[0] != "#" and not profile.values(row))
            or (len(cells) == 2 and cells[0].endswith(":") and not cells[1].endswith(":"))
        )

    top = next((i for i, row in enumerate(rows) if not is_preamble(row)), 0)
    # The names begin the last run of text rows above the data. Earlier runs are metadata.
    data = (i for i in range(top, len(rows) - 1) if all(map(profile.is_data, rows[i : i + 2])))
    textual = [i for i in range(next(data, top)) if profile.is_text(rows[i])]
    textual = [i for i in textual if not is_preamble(rows[i])]
    names = max((i for i in textual if after_blank[i] or i - 1 not in textual), default=top)
    is_apart = after_blank[names : names + 2].tolist() == [True, False]
    has_other_width = any(
        extent(row) > profile.extent or (is_preamble(row) and not profile.is_data(row))
        for row in rows[top:names]
    )
    are_units = names == top + 1 and all(map(is_unit, filled(rows[names])))
    are_new = not (are_units or has_repeats(rows[names])) and rows.count(rows[names]) == 1
    if are_new and (is_apart or (has_other_width and len(profile.words(rows[names])) > 1)):
        top = names
    if top and not after_blank[top] and (not rows[top][profile.first] or has_repeats(rows[top])):
        upper = rows[top - 1]
        if len(filled(upper)) > 1 and _is_group_row(upper, rows[top], profile):
            return top - 1
    if not profile.typed or profile.is_text(rows[top]) or _are_headings(rows[top:], profile):
        return top
    # The table may begin higher, with rows whose last cells are empty or with too few names.
    start = top
    while start and profile.values(rows[start - 1]) and not profile.words(rows[start - 1]):
        start -= 1
    is_remark = [is_comment(row[0]) and len(filled(row)) == 1 for row in rows[:start]]
    above = next((i for i in reversed(range(start)) if not is_remark[i]), None)
    if above is None or profile.values(rows[above]):
        return start
    cells, is_close = filled(rows[above]), not after_blank[start]
    if is_comment(cells[0]):
        texts = [" ".join(cells)] if grid.separator == BLANKS else cells
        fits = len(cells) == span and not any(_SENTENCE.fullmatch(t.lstrip("# ")) for t in texts)
    elif len(cells) == 1:
        is_name = 0 not in profile.typed or (rows[start][0] in ("0", "1") and " " not in cells[0])
        fits = span == 2 and is_close and is_name
    else:
        has_room = is_close and grid.widths[first + above] >= profile.extent and cells[0][-1] != ":"
        fits = has_room or len(cells) >= span / 2
    return above if fits else start


def _has_row_names(rows: list[Row], profile: Profile) -> bool:
    """Whether the first row names every column but one of row names, as R and pandas write it."""
    (corner, *names), labels = rows[0], [row[0] for row in rows[1:]]
    if corner or len(labels) < 2 or (profile.typed and profile.is_text(rows[1])):
        return False
    are_labels = not any(re.fullmatch(r"-?\d*[.,]\d+|", label) for label in labels)
    return are_labels and all(names) and not has_repeats(names) and not has_repeats(labels)


def _is_header(rows: list[Row], profile: Profile, line: int) -> bool:
    """Whether the first of the rows holds names."""
    words, values = profile.words(rows[0]), profile.values(rows[0])
    headings = _are_headings(rows, profile)
    if not profile.typed or len(words) > len(values) or headings or profile.is_text(rows[0]):
        return True
    if not words and headings is not None:
        return False
    if words and all(map(str.isdigit, values)) and not re.search(r"\d", words[0]):
        return True
    cells = quoted(map(as_written, filled(rows[0])[:3]))
    raise Ambiguous(
        f"Line {line} ({cells}) could be column names or data. Say which it is.",
        {
            "It holds the column names": Answer("header", True),
            "It is data": Answer("header", False),
        },
    )


def _are_headings(rows: list[Row], profile: Profile) -> bool | None:
    """Whether the first row's numbers are names: years, wavelengths or 0, 1, 2. None if unsure."""
    places = profile.places_of_values(rows[0])
    cells = [rows[0][i] for i in places]
    if not cells or not all(re.fullmatch(r"[0-9]{1,9}", cell) for cell in cells):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    below = [row[i] for row in rows[1:20] for i in places if row[i]]
    if all(map(YEAR.fullmatch, cells)):
        ordered = all(step > 0 for step in steps) or all(step < 0 for step in steps)
        if not ordered or sum(map(bool, map(YEAR.match, below))) >= len(below) / 2:
            return False
        alike = len(cells) == 1 and any(re.match(r"\d{4}\b", cell) for cell in below)
        return None if alike else True
    evenly_spaced = len(steps) == 1 and min(steps) > 0
    from_zero = cells[0] == "0" and (len(cells) > 2 or not rows[0][0])  # pandas' default names
    fractions_below = bool(below) and not any(map(str.isdigit, below[: len(cells)]))
    return evenly_spaced and fractions_below and (from_zero or len(cells) > 3)


def _is_group_row(upper: Row, lower: Row, profile: Profile) -> bool:
    """Whether `upper` names groups of the columns that `lower` names."""
    if not profile.is_text(lower):
        return False
    if any(lower[i] and not upper[i] for i in range(profile.first + 1, profile.extent)):
        return True
    tells_apart = len(set(zip(upper, lower, strict=True))) > len(set(upper))
    return has_repeats(upper) and tells_apart and not all(map(is_unit, filled(lower)))


def _levels_above_index(rows: list[Row], profile: Profile) -> int:
    """How many header rows stand above the row where pandas names its index, or 0 if none does."""
    has_groups = has_repeats(rows[0]) and not profile.values(rows[0])
    for depth in range(2, min(len(rows) - 1, 5)):
        width, last = extent(rows[depth]), rows[depth - 1]
        if not (profile.is_text(last) or (has_groups and len(filled(last)) > 1)):
            break
        are_names = all(cell_type(cell) == "word" for cell in rows[depth][:width])
        is_beside = not any(cell for row in rows[:depth] for cell in row[1:width])
        if are_names and is_beside and width < profile.extent and rows[0][width] and last[width]:
            return depth
    return 0


def _is_units(row: Row, profile: Profile, grid: Grid) -> bool:
    """Whether a row holds units or descriptions. One bad cell in a row of data is not enough."""
    words = profile.words(row)
    if grid.row_for_row:  # A row to predict must not be lost, so only clear units count.
        are_units = bool(words) and all(map(is_unit, words))
        return are_units and not is_row_to_predict(row, profile, grid)
    if not profile.is_text(row):
        return set(filled(row)) == {"-"}
    if profile.has_own_labels(row) or len(words) > 1:
        return True
    return len(filled(row)) == 1 < profile.extent or is_unit(words[0])


def is_row_to_predict(row: Row, profile: Profile, grid: Grid) -> bool:
    """In a table to predict from, any row with a value or a fitted label is data."""
    if not grid.row_for_row:
        return False
    return bool(profile.values(row)) or not grid.row_for_row.labels.isdisjoint(map(as_written, row))
