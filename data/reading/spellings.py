"""Guess the type of a single cell, so that the table can be found before its columns are read."""

import re
from typing import Literal

from data.reading.dates import DATE
from data.reading.numbers import MEASURE, NUMBER
from data.reading.times import TIME

# A measure such as "5 mA" is a value only among others, since "2019 sales" may be a name.
CellType = Literal["gap", "number", "measure", "date", "word"]

# These are gaps in any column.
MISSING = frozenset(
    {"", "NA", "N/A", "n/a", "N/a", "N.A.", "n.a.", "#N/A", "#NA", "<NA>", "NaN", "nan", "NAN"}
    | {"NaT", "NULL", "null", "Null", "(null)", r"\N", "missing", "Missing", "MISSING"}
    | {"?", ".", "..", "...", "…", "-", "--", "---", "–", "—"}
)
# Among numbers or dates these are gaps too, in upper or lower case. In text they may be labels.
MISSING_VALUE = frozenset(
    {spelling.lower() for spelling in MISSING}
    | {"none", "nil", "unknown", "n.a", "n.d.", "n/d", "nd", "k.a.", "-nan", "#nv", ":", "*"}
    | {"no data", "not available", "(blank)"}
)
# Non-answers and failed calculations are reported as gaps, but do not make a column text.
NO_VALUE = (
    r"(?i:[-+−]?(?:inf|infinity|∞)|#[a-z/0]+[!?]|#{3,}|: [a-z]{1,3}"
    r"|refus\w*|declined?\b.*|dk|tb[acd]"
    r"|(?:prefer|rather) not .*|do(?:n.?t| not) know.*|unsure|skipped|withheld|suppressed|pending"
    r"|no (?:answer|response|reply|opinion)|not (?:applicable|sure|known|[a-z]+ed)|keine angabe)"
)
VALUE = f"{NUMBER}|{TIME}|{DATE}"
SUMMARY = re.compile(r"(?i)(?>[^|]*?\b(summary|totals|statistics|zusammenfassung|resumen)\b)[^|]*")

_PATTERNS: dict[CellType, re.Pattern[str]] = {
    "gap": re.compile(NO_VALUE),
    "number": re.compile(f"{NUMBER}|{TIME}"),
    "date": re.compile(DATE),
    "measure": re.compile(MEASURE),
}
_BARE_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_LONGEST_VALUE = 60


def cell_type(cell: str) -> CellType:
    if len(cell) > _LONGEST_VALUE:
        return "word"
    if _BARE_NUMBER.fullmatch(cell):  # the commonest by far, and the full patterns are slow
        return "number"
    if cell.lower() in MISSING_VALUE:
        return "gap"
    return next((name for name, pattern in _PATTERNS.items() if pattern.fullmatch(cell)), "word")


def is_value(cell: str) -> bool:
    return cell_type(cell) in ("number", "date")


def is_comment(cell: str) -> bool:
    return cell.startswith(("#", "//", "```")) and cell_type(cell) == "word"
