"""The words that label a row as a total or another summary, in a few languages."""

from collections.abc import Iterable
from typing import NamedTuple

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


class Labels(NamedTuple):
    """The rows that are labelled as each kind of summary."""

    sums: Mask
    means: Mask
    statistics: Mask

    @classmethod
    def in_any(cls, several: Iterable["Labels"]) -> "Labels":
        return cls(*(np.any(masks, axis=0) for masks in zip(*several, strict=True)))

    @property
    def totals(self) -> Mask:
        return self.sums | self.means

    @property
    def of_any_kind(self) -> Mask:
        return self.totals | self.statistics

    def within(self, rows: Mask) -> "Labels":
        return Labels(*(mask & rows for mask in self))


def labels_in(column: Reading) -> Labels:
    found = np.zeros((3, len(column.values)), bool)
    if isinstance(column.labels, ManyLabels):
        texts = column.labels.texts
    else:
        texts = arrow.strings(column.labels or list(column.unreadable.values()))
    if not len(texts) or not arrow.matches(texts, _ANY_SUMMARY).any():
        return Labels(*found)
    for rows, pattern in zip(found, (_SUM, _MEAN, _STATISTIC), strict=True):
        places = np.flatnonzero(arrow.matches(texts, pattern))
        if len(places) and column.labels:
            rows |= np.isin(column.values, places)
        elif len(places):
            rows[np.array(list(column.unreadable))[places]] = True
    return Labels(*found)
