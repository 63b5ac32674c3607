"""The features that nobody chose: all the other columns, but those that would do harm."""

from collections.abc import Sequence

import numpy as np

from core.errors import InputError
from core.settings import Settings
from core.wording import quote, quoted
from data.preparing.columns import awaits_formulas, present, reason_to_distrust, reason_to_skip
from data.preparing.copies import copies_of
from data.table import Column, Table

_MOST_LOST = 0.2  # of the rows
Reasons = dict[str, str]  # by the column's name


def default_features(
    table: Table, target: Column, settings: Settings
) -> tuple[tuple[str, ...], Reasons, list[str]]:
    """The names, why the others were left out, and notes that say so."""
    candidates = [column for column in table.columns if column is not target]
    if not candidates:
        raise InputError(
            f"The table has only one column, {quote(target.name)}; a fit needs a target and a "
            "feature. If it should have more, check the separator."
        )
    skipped = _unfit(table, candidates, settings.screen_columns)
    harmful: Reasons = {}
    if settings.screen_columns or settings.has_own_table:
        harmful = _harmful(target, [c for c in candidates if c.name not in skipped])
    unused = harmful | skipped if settings.screen_columns else skipped
    unused = {name: why for name, why in unused.items() if name not in settings.kept_features}
    notes = _notes("Not used as a feature", unused)
    if not settings.screen_columns:
        notes += _notes("Used because the link or lesson does so, but doubtful", harmful)
    return tuple(c.name for c in candidates if c.name not in unused), unused, notes


def _notes(opening: str, reasons: Reasons) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        by_reason.setdefault(reason, []).append(name)
    return [f"{opening} ({why}): {quoted(names)}." for why, names in by_reason.items()]


def _unfit(table: Table, candidates: Sequence[Column], screens: bool) -> Reasons:
    reasons = {
        column.name: reason
        for column in candidates
        if not (screens and awaits_formulas(column))
        if (reason := reason_to_skip(column, column is table.columns[0]))
    }
    if len(reasons) == len(candidates):  # a poor feature is better than none
        del reasons[max(candidates, key=lambda c: (c.kind != "text", len(present(c)))).name]
    return reasons


def _harmful(target: Column, columns: list[Column]) -> Reasons:
    """Each rule in turn, unless it would leave no feature."""
    reasons: Reasons = {}
    for rule in _hidden, _distrusted, _copies, _gappiest:
        found = rule(target, columns)
        if len(found) < len(columns):
            reasons |= found
            columns = [column for column in columns if column.name not in found]
    return reasons


def _hidden(target: Column, columns: list[Column]) -> Reasons:
    return _distrusted(target, [column for column in columns if column.is_hidden])


def _distrusted(target: Column, columns: list[Column]) -> Reasons:
    return {column.name: why for column in columns if (why := reason_to_distrust(column))}


def _copies(target: Column, columns: list[Column]) -> Reasons:
    why = f"it is {quote(target.name)} again, in another form"
    return {column.name: why for column in copies_of(target, columns)}


def _gappiest(target: Column, columns: list[Column]) -> Reasons:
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
