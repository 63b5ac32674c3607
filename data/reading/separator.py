"""Detect the character that separates the cells, from the first lines."""

import csv
import re
from collections import Counter

from core.wording import quote
from data.reading.spellings import cell_type, is_comment, is_value
from data.table import Ambiguous, Answer

BLANKS = " "
ONE_COLUMN = "\n"
_CANDIDATES = ("\t", ";", "|", ",", BLANKS)  # a tie goes to the first
_NAMES = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}
QUOTED, UNQUOTED = r'"(?:[^"]|"")*"', r"[^ \t]+"


def split(lines: list[str], separator: str) -> list[list[str]]:
    if separator == BLANKS:
        return [re.findall(rf"{QUOTED}(?!\S)|{UNQUOTED}", line) for line in lines]
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # A stray quote can make a cell too long for the csv module.
        return [line.split(separator) for line in lines]


def usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells, leaving lone titles aside."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def find_separator(lines: list[str]) -> str:
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not is_comment(line)] or lines
    if _is_one_column_of_values(lines):
        return ONE_COLUMN
    scores = {separator: _score(lines, separator) for separator in _CANDIDATES}
    best, second, *_ = sorted(scores, key=lambda separator: -scores[separator])
    if "\t" not in (best, second) and _are_tied(lines, best, second):
        raise Ambiguous(
            f"{quote(lines[0])} could be cut at {best} or at {second}. "
            "Say what separates the cells.",
            {f"Cut at each {_NAMES[mark]}": Answer("separator", mark) for mark in (best, second)},
        )
    return best if scores[best] > 0 else ONE_COLUMN


def _is_one_column_of_values(lines: list[str]) -> bool:
    """Whether one name heads values like 1,5 or 3 Jan 2024, which only seem to be several cells."""
    types = {cell_type(line.strip()) for line in lines[1:]}
    if not types or "word" in types or re.search("[\t;|,]", lines[0]):
        return False
    if all(re.fullmatch(r"-?\d+,\d+", line.strip()) for line in lines[1:]):
        raise Ambiguous(
            f"{quote(lines[1].strip())} could be one number or two cells. "
            "Say what separates the cells.",
            {
                "Two columns, under a title": Answer("separator", ","),
                "One column of numbers": Answer("separator", ";"),
            },
        )
    return types.isdisjoint(("number", "measure")) or " " not in lines[0].strip()


def _leaves_cells_joined(rows: list[list[str]]) -> bool:
    """Whether most rows have a cell such as `72.9,242,flat`. Prose puts a blank after its marks."""
    joined = (
        any(cell_type(c.strip()) == "word" and re.search(r"\t|[,;|]\S", c) for c in row[:100])
        for row in rows[-30:]
    )
    return sum(joined) > 0.9 * len(rows[-30:])


def _are_tied(lines: list[str], *separators: str) -> bool:
    """Whether each separator splits the lines evenly into values, with no header to decide by."""
    cuts = (split(lines, separator) for separator in separators)
    return BLANKS not in separators and all(
        len(set(map(len, rows))) == 1 and any(map(is_value, rows[0])) and _leaves_cells_joined(rows)
        for rows in cuts
    )


def _score(lines: list[str], separator: str) -> float:
    """Higher when rows are equally wide, cells are values, and the first row is names."""
    rows = split(lines, separator)
    width = usual_width(rows)
    regular = [row for row in rows if len(row) == width]
    if width == 1 or sum(len(row) > 1 for row in rows) < len(rows) / 5:
        return 0
    cells = [cell.strip(' "') for row in regular[-30:] for cell in row[:100] if cell.strip()]
    values = sum(map(is_value, cells)) / max(len(cells), 1)
    named = not any(is_value(cell.strip()) for cell in regular[0])
    score = len(regular) / len(rows) + values + (0.3 if named else 0)
    if separator != BLANKS:
        return score - 0.5 if _leaves_cells_joined(regular) else score
    # Blanks also occur inside cells, so they win only by finding values that others do not.
    return score - 0.6 + values / 2 if values else 0
