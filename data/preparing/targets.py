"""A guess at the column to predict. No rule can know it, so the user is told that it is a guess."""

import re

import numpy as np

from core.errors import InputError
from core.objective.models import MODELS
from core.settings import Settings
from data.preparing.columns import (
    TIME_NAME,
    awaits_formulas,
    could_be_classes,
    present,
    reason_to_distrust,
    reason_to_skip,
    suits,
)
from data.table import Column, Table

_OUTCOME = re.compile(
    r"(?i)(y|target|label|class|outcome|result|response|churn(ed)?|survived|default|fraud|diagnosis)"
)
_OTHER_OUTCOMES = (
    "ziel zielwert objetivo cible clase classe klasse resultado species 目标 标签 цель"
)
# What people most often predict. A price is as often a feature of the first kind.
_RESULTS = "sales revenue profit umsatz gewinn ventas ventes vendas 销量 销售额 売上 выручка"
_PRICES = (
    "price salary wage rent charges preis gehalt lohn miete precio salario prix salaire loyer "
    "preço preco salário prezzo prijs pris cena fiyat harga цена зарплата 价格 房价 価格 가격"
)


def default_target(table: Table, settings: Settings) -> str:
    return likely_targets(table, settings)[0].name


def likely_targets(table: Table, settings: Settings) -> list[Column]:
    """The likeliest first. With no sign of any other, that is the last column that suits."""
    model, features = MODELS[settings.model], settings.features or ()
    others = [column for column in reversed(table.columns) if column.name not in features]
    if not others:
        raise InputError("Every column is a feature; leave one out to be the target.")
    suitable = [column for column in others if suits(column, model)]

    def is_usable(column: Column) -> bool:
        if settings.screen_columns and awaits_formulas(column):
            return True
        if reason_to_skip(column, column is table.columns[0]):
            return False
        # With two columns, passing over a constant would only make it the feature.
        return len(table.columns) == 2 or bool(np.ptp(present(column)))

    def as_two_classes(column: Column) -> tuple[bool, ...]:
        has_positive = settings.positive in column.labels
        if has_positive or not has_two_values(column):
            return (has_positive,)
        is_flag = column.kind == "number" or column.labels[-1].lower() in ("yes", "true")
        return False, bool(_OUTCOME.fullmatch(column.name)), column is others[0], is_flag

    # Each sort keeps the order of the one before among equals.
    likely = list(filter(is_usable, suitable))
    if settings.screen_columns:
        if model.classifies:
            likely.sort(key=lambda column: not _is_named_outcome(column, table))
        else:
            likely.sort(key=lambda c: (_weight_of_name(c, table), is_a_measure(c)), reverse=True)
    if model.task == "two classes" and settings.guess == "best":
        likely.sort(key=as_two_classes, reverse=True)
    if settings.screen_columns:
        likely = [column for column in likely if not reason_to_distrust(column)] or likely
    # If the one that is left will not do, the refusal names it and says why.
    return likely or (suitable or others)[:1]


def has_two_values(column: Column) -> bool:
    return could_be_classes(column) and len(np.unique(present(column))) == 2


def classifier_for(column: Column) -> str | None:
    """The model for a column of labels, or of two values."""
    if has_two_values(column):
        return "logistic"
    are_labels = 2 < len(column.labels) <= len(column.values) / 2 and could_be_classes(column)
    return "softmax" if are_labels else None


def likely_classes(table: Table, target: str) -> Column | None:
    """A column that the user of a regression page may well have come to classify."""
    candidates = [table.column(target)]
    candidates += [column for column in table.columns[::-1] if _is_named_outcome(column, table)]
    if not any(_weight_of_name(table.column(target), table)):
        texts = [c for c in table.columns if c.kind == "text" and not reason_to_skip(c, False)]
        candidates += [c for c in texts if len(texts) == 1 and len(c.labels) == 2]
        candidates += [table.columns[-1]]
    return next((c for c in candidates if classifier_for(c) and not reason_to_distrust(c)), None)


def _words(name: str) -> list[str]:
    """Of SalePrice or sale_price (USD), without the unit."""
    bare = re.sub(r"[(\[].*", "", name)
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).lower())


def _is_named_outcome(column: Column, table: Table) -> bool:
    name = " ".join(_words(column.name))
    if name == "y" and any(other.name.lower() == "z" for other in table.columns):
        return False  # a coordinate
    return bool(_OUTCOME.fullmatch(name)) or name in _OTHER_OUTCOMES.split()


def _weight_of_name(column: Column, table: Table) -> tuple[bool, ...]:
    """A bare `price` comes before `list price`, and that before `price per room`."""
    words = _words(column.name)
    results, prices = _RESULTS.split(), _PRICES.split()
    is_amount = any(word in results or word in prices for word in words) and is_a_measure(column)
    return (
        _is_named_outcome(column, table),
        is_amount,
        is_amount and words[-1] in results,
        is_amount and words[-1] in prices,
        is_amount and column.name.lower() == words[0],
    )


def is_a_measure(column: Column) -> bool:
    """Not a year, a part of a date, a counter or a flag."""
    values = present(column)[:5000]
    if not len(values) or (values % 1).any():
        return True
    low, high = values.min(), values.max()
    is_counter = len(values) > 5 and (np.diff(values) == 1).all()
    is_year = low >= 1800 and high <= 2100
    is_of_a_date = TIME_NAME.match(column.name) and low in (0, 1) and high in (7, 12, 23, 24, 31)
    return not (is_counter or is_year or is_of_a_date or (low == 0 and high == 1))
