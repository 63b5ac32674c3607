"""A guess at the column to predict. No rule can know it, so the user is told that it is a guess."""

import numpy as np

from core.errors import InputError
from core.objective.models import MODELS
from core.settings import Settings
from data.preparing import curves, naming
from data.preparing.columns import (
    NEARLY_ALL,
    awaits_formulas,
    could_be_classes,
    expected_share,
    present,
    reason_to_distrust,
    reason_to_skip,
    suits,
    varies,
)
from data.table import Column, Table

MOST_CODES = 10  # numbers with more different values are quantities


def default_target(table: Table, settings: Settings) -> str:
    return likely_targets(table, settings)[0].name


def likely_targets(table: Table, settings: Settings) -> list[Column]:
    """The likeliest first. With no sign of any other, that is the last column that suits."""
    model, features = MODELS[settings.model], settings.features or ()
    if model.is_curve:
        left, right = curves.sides_of(table, settings)
        if left or set(table.names) <= set(right):
            return [left or table.columns[-1]]
        features = (*features, *right)
    others = [column for column in reversed(table.columns) if column.name not in features]
    if not others:
        raise InputError("Every column is a feature; leave one out to be the target.")
    suitable = [column for column in others if suits(column, model)]

    def is_usable(column: Column) -> bool:
        if settings.safeguards and awaits_formulas(column):
            return True
        if reason_to_skip(column, table):
            return False
        # With two columns, passing over a constant would only make it the feature.
        return len(table.columns) == 2 or varies(column)

    # Each sort keeps the order of the one before among equals, so the last is the weightiest.
    likely = list(filter(is_usable, suitable))
    if settings.safeguards:
        likely = [column for column in likely if not reason_to_distrust(column, table)] or likely
        if model.classifies:
            likely.sort(key=lambda column: not naming.names_classes(column, table))
        elif model.is_network:
            likely.sort(
                key=lambda c: (
                    is_a_measure(c) or bool(classifier_for(c)),
                    naming.rank_as_amount(c),
                ),
                reverse=True,
            )
            likely.sort(key=lambda column: not naming.names_classes(column, table))
        else:
            shares = {column.name: expected_share(column, model) for column in likely}
            likely.sort(key=lambda c: (is_a_measure(c), naming.rank_as_amount(c)), reverse=True)
            likely.sort(key=lambda column: shares[column.name] < 1)
            likely.sort(key=lambda column: not naming.names_a_target(column, table))
            likely.sort(key=lambda column: shares[column.name] < NEARLY_ALL)
    if model.is_curve:  # a laboratory's table often ends with the error bars
        likely.sort(key=lambda column: naming.mentions(column, naming.UNCERTAINTIES))
    if model.task == "two classes" and settings.guess == "best":
        likely.sort(key=lambda column: _rank_as_two_classes(column, others[0]), reverse=True)
        likely.sort(key=lambda column: settings.positive not in column.labels)
    # If the one that is left will not do, the refusal names it and says why.
    return likely or (suitable or others)[:1]


def _rank_as_two_classes(column: Column, last: Column) -> tuple[bool, ...]:
    if classifier_for(column) != "logistic":
        return ()
    is_flag = column.kind != "text" or column.labels[-1].lower() in ("yes", "true")
    return bool(naming.OUTCOME.fullmatch(column.name)), column is last, is_flag


def classifier_for(column: Column) -> str | None:
    """The model for a column of labels, of two values, or of a few codes named as the outcome."""
    if not could_be_classes(column):
        return None
    levels = len(np.unique(present(column)))
    are_codes = naming.OUTCOME.fullmatch(column.name) and levels <= MOST_CODES
    if 2 < levels <= len(column.values) / 2 and (column.kind == "text" or are_codes):
        return "softmax"
    return "logistic" if levels == 2 else None


def likely_classes(table: Table, target: str) -> Column | None:
    """A column that the user of a regression page may well have come to classify."""
    own = table.column(target)
    candidates = [own, *(c for c in table.columns[::-1] if naming.names_classes(c, table))]
    if not (naming.names_a_target(own, table) or naming.rank_as_amount(own)):
        texts = [c for c in table.columns if c.kind == "text" and not reason_to_skip(c, table)]
        candidates += [c for c in texts if len(texts) == 1 and len(c.labels) == 2]
        candidates += [c for c in table.columns[-1:] if not reason_to_skip(c, table)]
    usable = (c for c in candidates if classifier_for(c) and not reason_to_distrust(c, table))
    return next(usable, None)


def is_a_measure(column: Column) -> bool:
    """Whether it is a quantity, and not a year, a part of a date, a counter or a flag."""
    values = column.values[:5000]
    values = values[~np.isnan(values)]
    if not len(values) or (values % 1).any():
        return True
    low, high = values.min(), values.max()
    is_counter = len(values) > 5 and (np.diff(values) == 1).all()
    is_year = low >= 1800 and high <= 2100
    is_of_a_date = naming.TIME.match(column.name) and low in (0, 1) and high in (7, 12, 23, 24, 31)
    return not (is_counter or is_year or is_of_a_date or (low == 0 and high == 1))
