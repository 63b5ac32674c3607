"""Detect whole numbers that are identifiers and not measurements. The vaguer a column's name, the
more evidence its values must give: `NO` may be nitric oxide, and `Index` a price."""

import re

import numpy as np

from core.numerics.arrays import Vector
from data.preparing.naming import names_a_quantity
from data.table import Column, Table

_NAMES_AN_ID = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|zip|zip.?code|post(al)?.?code|phone)$|^id[\W_]"
    r"|^(idx|rownames?|unnamed: ?\d+|(row|serial|record)[\W_]*(no\.?|num|number))$)|[a-z](Id|ID)$"
)
_NUMBERS_A_THING = re.compile(
    r"(?i:\w[\W_]{0,9}(number|nummer|code|#|[号號]|번호|номер)|\w[\W_]{1,9}(no|nr|num)\.?"
    r"|^(n[uú]m[eé]ro|c[oó]digo|code|номер|번호)\b.*)$|[a-z](No|[Nn]r|Num)$"
    r"|(?i:^(subject|participant|patient|student|respondent|person|customer|employee|case|seqn)$)"
)
_MAY_COUNT_ROWS = re.compile(r"(?i)(index|rows?|obs|n[or]\.?|number|#|№)")
_NAMES_A_TIME = re.compile(r"(?i)time|epoch|date|zeit|ticks|(^|[\W_])(t|ts|[mun]s|jd)($|[\W_])")
_FEW = 10
_FIRST_SECOND, _LAST_SECOND = 9e8, 3e9  # the range of likely Unix timestamps


def is_identifier(column: Column, values: Vector, is_first: bool) -> bool:
    """`values` are those of the column, without its gaps."""
    if column.kind == "number" and values[0] % 1:  # This spares most columns the look at the name.
        return False
    is_named_id = _NAMES_AN_ID.search(column.name)
    is_numbered = _NUMBERS_A_THING.search(column.name)
    may_count = _MAY_COUNT_ROWS.fullmatch(column.name)
    low, high = column.span
    if column.kind == "date":  # The student number 20210307 only looks like a date.
        return bool(is_named_id or is_numbered) and len(np.unique(values)) > _FEW
    is_time = _FIRST_SECOND < low < _LAST_SECOND
    is_serial = low >= 1e5 and high - low < 20 * len(values) and not is_time
    if not (is_named_id or is_numbered or may_count or is_serial) or (values % 1).any():
        return False

    distinct = len(np.unique(values))
    all_differ, are_many = distinct == len(values), distinct > _FEW
    if is_named_id:
        return all_differ or are_many
    if all_differ and (high - low < distinct or (is_serial and are_many and high < 1.01 * low)):
        return bool(is_serial or is_numbered or low <= 1)
    if is_numbered:
        are_codes = low >= 1000 and int(np.log10(low)) == int(np.log10(high))
        if all_differ:
            return bool(are_codes or (are_many and high - low < 5 * distinct))
        return bool(are_codes and are_many and high < 1.1 * low)
    if not may_count or (np.diff(values) < 0).any():
        return False
    # Rising numbers are row numbers left after a filter, or subject numbers with several rows each.
    is_index = column.name.lower() == "index"
    return bool((all_differ and is_first and low <= _FEW) or (are_many and not is_index))


def is_long_key(column: Column, table: Table) -> bool:
    """Whether it holds long, sorted whole numbers that show no sign of measuring anything."""
    if column.span[1] < 1e6:
        return False
    top = column.values[:5000]
    values = top[~np.isnan(top)]
    if len(values) <= _FEW or values.min() < 1e6 or (values % 1).any():
        return False
    steps = np.diff(values) * np.sign(values[-1] - values[0])
    if (steps < 0).any() or np.count_nonzero(steps) < _FEW / 2:
        return False
    low, high = values.min(), values.max()
    is_time = any(_FIRST_SECOND * n < low and high < _LAST_SECOND * n for n in (1, 1e3, 1e6, 1e9))
    is_round = np.mean(values % 1000 == 0) > 0.5
    if is_time or is_round or _NAMES_A_TIME.search(column.name) or names_a_quantity(column):
        return False
    # Things ranked by size span several lengths. A key may have lost a leading zero.
    lengths = int(np.log10(high)) - int(np.log10(low))
    if not steps.all() or high < 1.01 * low:
        return lengths <= 1
    is_steady = np.median(np.abs(np.diff(steps))) < 0.3 * np.median(steps)
    if is_steady or lengths > (1 if low >= 1e8 else 0):
        return False
    others = (c.values[:5000] for c in table.columns if c.kind == "number" and c is not column)
    return not any(_are_correlated(top, other) for other in others)


def _are_correlated(values: Vector, others: Vector) -> bool:
    """Whether the two are correlated. Row numbers do not count: they follow any sorted column."""
    both = ~np.isnan(values + others)
    values, others = values[both], others[both]
    if len(others) <= _FEW or not np.ptp(np.diff(others)) or not np.ptp(values):
        return False
    return bool(abs(np.corrcoef(values, others)[0, 1]) > 0.7)
