"""What a single cell looks like: enough to find a table's outline before it is typed."""

import re
from typing import Literal

from data.reading.dates import DATE
from data.reading.numbers import NUMBER

Look = Literal["gap", "number", "date", "word"]

# Gaps wherever they stand.
MISSING = frozenset(
    {"", "NA", "N/A", "n/a", "N/a", "N.A.", "n.a.", "#N/A", "#NA", "<NA>", "NaN", "nan", "NAN"}
    | {"NaT", "NULL", "null", "Null", "(null)", r"\N", "missing", "Missing", "MISSING"}
    | {"?", ".", "..", "...", "…", "-", "--", "---", "–", "—"}
)
# Among numbers or dates these are gaps too, in any case; among labels they may be categories.
MISSING_VALUE = frozenset(
    {spelling.lower() for spelling in MISSING}
    | {"none", "nil", "unknown", "n.a", "n.d.", "n/d", "nd", "k.a.", "-nan", "#nv", ":", "*"}
    | {"no data", "not available", "(blank)"}
)
# A calculation that failed: reported as unreadable, yet no sign that the column is text.
FAILED = r"(?i:[-+−]?(?:inf|infinity|∞)|#[a-z/0]+[!?]|#{3,})"

_NUMBER = re.compile(NUMBER)
_DATE = re.compile(DATE)
_FAILED = re.compile(FAILED)
_LONGEST_VALUE = 60


def look(cell: str) -> Look:
    if cell.lower() in MISSING_VALUE or _FAILED.fullmatch(cell):
        return "gap"
    if len(cell) > _LONGEST_VALUE:
        return "word"
    if _NUMBER.fullmatch(cell):
        return "number"
    return "date" if _DATE.fullmatch(cell) else "word"


def is_value(cell: str) -> bool:
    return look(cell) in ("number", "date")


def is_comment(cell: str) -> bool:
    return cell.startswith(("#", "//", "```")) and look(cell) == "word"
