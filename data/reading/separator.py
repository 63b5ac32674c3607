"""Which character parts the cells, judged from the first lines."""

import csv
import re
from collections import Counter

from data.reading.spellings import is_comment, is_value, look
from data.table import Ambiguous

BLANKS = " "
ONE_COLUMN = "\n"
_CANDIDATES = ("\t", ";", "|", ",", BLANKS)  # a tie goes to the first
BLANK_SEPARATED_CELL = r'"(?:[^"]|"")*"|[^ \t]+'


def split(lines: list[str], separator: str) -> list[list[str]]:
    if separator == BLANKS:
        return [re.findall(BLANK_SEPARATED_CELL, line) for line in lines]
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a huge cell, as after a stray quote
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
    best = max(scores, key=lambda separator: scores[separator])
    return best if scores[best] > 0 else ONE_COLUMN


def _is_one_column_of_values(lines: list[str]) -> bool:
    """One name above the likes of 1,5 or 3 Jan 2024, which only seem to be several cells."""
    looks = {look(line.strip()) for line in lines[1:]}
    if not looks or "word" in looks or re.search("[\t;|,]", lines[0]):
        return False
    if all(re.fullmatch(r"-?\d+,\d+", line.strip()) for line in lines[1:]):
        raise Ambiguous(
            f"{lines[1].strip()} could be one number or two cells. Say what separates the cells.",
            "separator",
            {"Two columns, under a title": ",", "One column of numbers": ";"},
        )
    return "number" not in looks or " " not in lines[0].strip()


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
    score = len(regular) / len(rows) + values + 0.3 * named
    if separator != BLANKS:
        return score
    # Blanks also occur inside cells, so they win only by finding values that others do not.
    return score - 0.6 + values / 2 if values else 0
