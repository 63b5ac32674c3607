"""One name for each column, from one or more rows of names."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from data.reading.grid import Row, as_written, filled, has_repeats

_UNIT = re.compile(
    r"[(\[].*[)\]]|\W{1,2}[CF]?|[kcmμµnMG]?[a-zA-Z]{1,2}[23²³]?|[A-Z]{3}|min|\S[^\s/]*+/\S+"
)


def is_unit(cell: str) -> bool:
    """Whether a cell below a name is short enough to be its unit."""
    return bool(_UNIT.fullmatch(cell)) and not re.fullmatch(r"[a-fi-kn-ruw-z]|sd|se|id", cell)


def merged(levels: Sequence[Row]) -> Row:
    """Merge the header rows. Group names are added only if the last row's names repeat."""
    # Ignore a row that is the same above every column, such as the ticker of a price list.
    useful = [level for level in levels if len(level) < 3 or len(set(level[1:])) > 1]
    *uppers, lowest = useful or levels
    if not uppers:
        return lowest
    # Survey tools put "Response" below a question that has no parts.
    lowest = tuple("" if name.endswith("Response") else name for name in lowest)
    groups = [_fill_forward(level) for level in uppers] if has_repeats(lowest) else []
    return tuple(
        " ".join(filled([level[i] for level in (groups if name else uppers)] + [name]))
        for i, name in enumerate(lowest)
    )


def _fill_forward(level: Row) -> Row:
    """Copy each group's name rightwards, since it is written only above its first column."""
    return tuple(accumulate(level[1:], lambda left, own: own or left, initial=level[0]))


def numbered(names: Sequence[str]) -> list[str]:
    """Make the names unique. A repeat becomes `name (2)`, and an empty one `column 3`."""
    wanted = [as_written(name) or f"column {i}" for i, name in enumerate(names, 1)]
    taken, copies, result = set(wanted), Counter[str](), []
    if len(taken) == len(wanted):
        return wanted
    for name in wanted:
        copies[name] += 1
        unique = name
        if copies[name] > 1:
            while (unique := f"{name} ({copies[name]})") in taken:
                copies[name] += 1
            taken.add(unique)
        result.append(unique)
    return result
