"""Which columns are worth fitting when the user has not said."""

import re

import numpy as np

from core.errors import InputError
from core.numerics.arrays import Vector
from core.objective.models import MODELS, Model
from core.settings import Settings
from core.wording import quote, quoted
from data.preparing.identifiers import is_identifier
from data.table import Column, Table

MAX_CLASSES = 50
_MOST_DEFAULT_CATEGORIES = 60
_TIME = re.compile(r"(?i)(t|time|zeit|(second|minute|hour|day|week|month|year)s?)($|[\W_])")
_OUTCOME = re.compile(
    r"(?i)(y|target|label|class|outcome|result|response|churn(ed)?|survived|default|fraud|diagnosis)"
)
_UNREAD = "codes, or digits that cannot be read as numbers"


def _present(column: Column) -> Vector:
    return column.values[~np.isnan(column.values)]


def reason_to_skip(column: Column, is_first: bool) -> str | None:
    values = column.values
    filled = len(values) - np.count_nonzero(np.isnan(values))
    if 2 * filled < len(values):
        return "mostly empty"
    if filled < len(values) and np.fmin.reduce(values) == np.fmax.reduce(values):
        return "one value, and gaps"
    if column.is_row_names:
        return "row names"
    if column.kind == "text":
        labels = len(column.labels)
        if labels == filled > 2 or (labels > 10 and 2 * labels > filled):
            return _UNREAD if column.doubt else "identifiers or free text"
        if labels > _MOST_DEFAULT_CATEGORIES:
            return _UNREAD if column.doubt else f"{labels:,} categories"
    elif filled > 2:
        counts_up = is_first and values[0] in (0, 1) and (np.diff(values) == 1).all()
        if counts_up and not _TIME.match(column.name):
            return "row numbers"
        if is_identifier(column, values if filled == len(values) else _present(column), is_first):
            return "identifiers"
    return None


def skipped_columns(table: Table) -> dict[str, str]:
    reasons = {c.name: reason_to_skip(c, c is table.columns[0]) for c in table.columns}
    return {name: reason for name, reason in reasons.items() if reason}


def could_be_classes(column: Column) -> bool:
    if column.kind == "text":
        return len(column.labels) <= MAX_CLASSES
    if len(np.unique(column.values[:5000])) > MAX_CLASSES + 1:  # settles most long columns
        return False
    levels = np.unique(_present(column))
    whole = (levels % 1 == 0).all() and len(levels) <= MAX_CLASSES
    return len(levels) <= 2 or bool(whole and len(levels) < len(column.values))


def suits(column: Column, model: Model) -> bool:
    return could_be_classes(column) if model.classifies else column.kind == "number"


def _has_two_values(column: Column) -> bool:
    return could_be_classes(column) and len(np.unique(_present(column))) == 2


def default_target(table: Table, settings: Settings) -> str:
    """The last usable column that is not already a feature; for two classes, one of two values."""
    model, features = MODELS[settings.model], settings.features or ()
    others = [column for column in reversed(table.columns) if column.name not in features]
    if not others:
        raise InputError("Every column is a feature; leave one out to be the target.")
    suitable = [column for column in others if suits(column, model)]

    def is_usable(column: Column) -> bool:
        if reason_to_skip(column, column is table.columns[0]):
            return False
        # With two columns, passing over a constant would only make it the feature.
        return len(table.columns) == 2 or bool(np.ptp(_present(column)))

    def has_positive(column: Column) -> bool:
        return settings.positive in column.labels

    def likelihood(column: Column) -> tuple[bool, ...]:
        is_flag = column.kind == "number" or column.labels[-1].lower() in ("yes", "true")
        return bool(_OUTCOME.fullmatch(column.name)), column is others[0], is_flag

    preferred: list[Column] = []
    if model.task == "two classes" and settings.guess == "best":
        two_valued = sorted(filter(_has_two_values, suitable), key=likelihood, reverse=True)
        preferred = [*filter(has_positive, suitable), *two_valued]
    # If the one that is left will not do, the refusal names it and says why.
    return next(filter(is_usable, preferred + suitable), (suitable or others)[0]).name


def default_features(table: Table, target: str) -> tuple[tuple[str, ...], list[str]]:
    """The names, and a note of what was left out."""
    candidates = [column for column in table.columns if column.name != target]
    if not candidates:
        raise InputError(
            f"The table has only one column, {quote(target)}; a fit needs a target and a feature. "
            "If it should have more, check the separator."
        )
    skipped = {name: why for name, why in skipped_columns(table).items() if name != target}
    if len(skipped) == len(candidates):  # a poor feature is better than none
        del skipped[max(candidates, key=lambda c: (c.kind != "text", len(_present(c)))).name]
    by_reason: dict[str, list[str]] = {}
    for name, reason in skipped.items():
        by_reason.setdefault(reason, []).append(name)
    notes = [f"Not used as a feature ({why}): {quoted(names)}." for why, names in by_reason.items()]
    return tuple(column.name for column in candidates if column.name not in skipped), notes
