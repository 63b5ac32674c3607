"""The words that label a row as a total or another summary, in a few languages."""

import numpy as np

from core.numerics.arrays import Mask
from data import arrow
from data.reading.reading import Reading
from data.table import ManyLabels

_SUM = (
    r"(?i)(?:.*[^\pL])?(?:(?:sub|grand)?total(?:s|e|es)?|totaal|totalt|sum|summe|summa|suma|somme"
    r"|(?:ins)?gesamt\pL*|zwischensumme|all|overall|razem|toplam|итого|всего|合计|总计|小计|合計|小計"
    r"|總計|합계)(?:[^\pL].*)?"
)
_MEAN = (
    r"(?i)(?:\pL+ )?(?:average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|среднее|平均)[.:]?"
)
_STATISTIC = (
    r"(?i)(?:median|min(?:imum)?|max(?:imum)?|count|n|sd|st(?:an)?d\.? ?\pL*( deviation)?)[.:]?"
)
# It matches more than those do, but Arrow takes far longer over \pL than over a small table.
_ANY_SUMMARY = f"{_SUM}|{_MEAN}|{_STATISTIC}".replace(r"[^\pL]", "[^a-z]").replace(r"\pL", ".")


def labelled_rows(column: Reading) -> Mask:
    """The rows labelled as a sum, as a mean and as another statistic."""
    found = np.zeros((3, len(column.values)), bool)
    if isinstance(column.labels, ManyLabels):
        texts = column.labels.texts
    else:
        texts = arrow.strings(column.labels or list(column.unreadable.values()))
    if not len(texts) or not arrow.matches(texts, _ANY_SUMMARY).any():
        return found
    for rows, pattern in zip(found, (_SUM, _MEAN, _STATISTIC), strict=True):
        places = np.flatnonzero(arrow.matches(texts, pattern))
        if len(places) and column.labels:
            rows |= np.isin(column.values, places)
        elif len(places):
            rows[np.array(list(column.unreadable))[places]] = True
    return found
