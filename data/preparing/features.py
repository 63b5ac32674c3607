"""The default features: every column but the target, except those that would harm the fit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from core.settings import Settings
from core.wording import quote, quoted
from data.preparing import naming
from data.preparing.columns import (
    ROW_NUMBERS,
    awaits_formulas,
    present,
    reason_to_distrust,
    reason_to_skip,
    varies,
)
from data.preparing.copies import copies_of
from data.preparing.leakage import parts_of, results_of
from data.table import Column, Table

_MOST_LOST = 0.2  # of the rows
Reasons = dict[str, str]  # by the column's name


class Choice(NamedTuple):
    """The columns to fit, with the defaults filled in."""

    target: str
    features: tuple[str, ...]
    notes: list[str]
    unused: tuple[str, ...] = ()  # the columns left out of the default features


def with_default_features(table: Table, target: Column, settings: Settings) -> Choice:
    candidates = [column for column in table.columns if column is not target]
    if not candidates:
        raise InputError(
            f"The table has only one column, {quote(target.name)}; a fit needs a target and a "
            "feature. If it should have more, check the separator."
        )
    skipped = _unusable(table, candidates, settings.safeguards)
    harmful: Reasons = {}
    if settings.screens_features:
        harmful = _harmful(table, target, [c for c in candidates if c.name not in skipped])
    unused = harmful | skipped if settings.safeguards else skipped
    unused = {name: why for name, why in unused.items() if name not in settings.kept_features}
    unused |= {c.name: "your choice" for c in candidates if c.name in settings.dropped_features}
    notes = _notes("Not used as a feature", unused)
    if not settings.safeguards:
        notes += _notes("This link or lesson uses a doubtful feature", harmful)
    features = tuple(column.name for column in candidates if column.name not in unused)
    return Choice(target.name, features, notes, tuple(unused))


def _notes(opening: str, reasons: Reasons) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        by_reason.setdefault(reason, []).append(name)
    return [f"{opening} ({why}): {quoted(names)}." for why, names in by_reason.items()]


def _unusable(table: Table, candidates: Sequence[Column], safeguards: bool) -> Reasons:
    reasons = {
        column.name: reason
        for column in candidates
        if (reason := reason_to_skip(column, table))
        if not (safeguards and _only_looks_unusable(column, reason))
    }
    if len(reasons) == len(candidates):  # A poor feature is better than none.
        del reasons[max(candidates, key=lambda c: (c.kind != "text", len(present(c)))).name]
    return reasons


def _only_looks_unusable(column: Column, reason: str) -> bool:
    """Voltage (V) may well run 1, 2, 3, and so may x. Row numbers have no unit."""
    is_a_variable = column.name.endswith((")", "]")) or naming.names_an_input(column)
    return awaits_formulas(column) or (is_a_variable and reason == ROW_NUMBERS)


@np.errstate(all="ignore")  # A value such as 1e300 is asked about later.
def _harmful(table: Table, target: Column, columns: list[Column]) -> Reasons:
    """Apply each rule in turn, but skip one that would leave no feature that varies."""
    reasons: Reasons = {}

    def leave_out(found: Reasons) -> None:
        nonlocal columns
        rest = [column for column in columns if column.name not in found]
        if any(map(varies, rest)):
            columns = rest
            reasons.update(found)

    name = quote(target.name)
    # Hidden columns go first, so that they go even if the other distrusted columns must stay.
    leave_out(_distrusted(table, [column for column in columns if column.is_hidden]))
    leave_out(_distrusted(table, columns))
    leave_out({c.name: f"it matches {name} as a copy would" for c in copies_of(target, columns)})
    leave_out({c.name: f"it looks worked out from {name}" for c in results_of(target, columns)})
    if not naming.names_a_target(target, table):  # In y = a + b, a and b are real causes.
        parts = parts_of(target, columns)
        leave_out({c.name: f"part of a sum or mean that gives {name}" for c in parts})
    leave_out(_with_most_gaps(target, columns))
    return reasons


def _distrusted(table: Table, columns: list[Column]) -> Reasons:
    return {column.name: why for column in columns if (why := reason_to_distrust(column, table))}


def _with_most_gaps(target: Column, columns: list[Column]) -> Reasons:
    if not any(column.gaps for column in columns):
        return {}
    has_target = ~np.isnan(target.values)
    # A column in doubt is asked about, and its gaps may then be gone.
    gaps = {c.name: np.flatnonzero(np.isnan(c.values) & has_target) for c in columns if not c.doubt}
    gaps_in_row = np.bincount(np.concatenate([*gaps.values(), np.zeros(0, int)]))
    # If every column has many gaps, leaving out those with the same ones would gain nothing.
    allowed = max(_MOST_LOST * has_target.sum(), min(map(len, gaps.values()), default=0))
    reasons = {}
    for name in sorted(gaps, key=lambda name: len(gaps[name]))[::-1]:
        if np.count_nonzero(gaps_in_row) <= allowed:
            break
        gaps_in_row[gaps[name]] -= 1
        reasons[name] = "gaps would cost over a fifth of the rows"
    return reasons
