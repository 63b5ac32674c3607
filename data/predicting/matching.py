"""Another table's rows in the terms of a fit, and why some cannot be put in them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.design.dataset import Dataset, Source
from core.design.design import Basis
from core.design.relations import breaches, left_out
from core.fitting.fit import Formulation
from core.numerics.arrays import Indices, Mask, Vector, new_matrix
from core.wording import count, quote, quoted
from data.predicting.reading import columns_named
from data.preparing.gaps import gaps_in, why_and_where
from data.preparing.levels import levels_of
from data.reading.labels import ANSWERS, folded
from data.table import Column, LeftOut, Table, spell_number


@dataclass(frozen=True, eq=False)
class NewRows:
    lines: Indices  # of every row, in order
    usable: Dataset  # those that can be predicted; its target means nothing
    faults: Sequence[LeftOut]  # the others, each under its first
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, table: Table, fit: Formulation) -> "NewRows":
        fitted = fit.dataset
        columns = columns_named(table, fitted.column_names)
        match = _Match(table.lines, np.ones(len(table.lines), dtype=bool), [])
        cells = new_matrix(len(columns), len(table.lines))
        matched = zip(cells, columns, fitted.sources, fitted.levels_seen, strict=True)
        for line, column, source, seen in matched:
            gaps = gaps_in(column, match.lose(np.isnan(column.values)), table.lines)
            match.faults.append(gaps)
            if source.categories:
                line[:] = match.levels(column, source, seen)
            else:
                line[:] = match.logarithms(column) if source.is_logged else column.values
        empty = fitted.take(slice(0))
        usable = replace(empty, cells=cells.T, target=table.lines * 0.0, lines=table.lines)
        # A penalty settles every weight.
        doubts = [] if fit.problem.penalty.strength else match.settled(usable, fit.problem.basis)
        if not match.is_usable.all():
            usable = usable.take(np.flatnonzero(match.is_usable))
        unread = [group for group in table.left_out if group.is_rows]
        faults = [fault for fault in (*unread, *match.faults) if len(fault.lines)]
        lost = [
            f"No prediction for {count(len(f.lines), 'row')}: {why_and_where(f)}" for f in faults
        ]
        notes = [*table.notes, *lost, *doubts, *_extrapolations(usable, fitted)]
        every = np.concatenate([table.lines, *(group.lines for group in unread)])
        return cls(np.sort(every, kind="stable"), usable, faults, notes)

    def first(self, rows: int) -> "NewRows":
        lines = self.lines[:rows]

        def within(some: Indices) -> slice:
            return slice(int(np.searchsorted(some, lines[-1], "right")))

        faults = [
            LeftOut(f.why, f.lines[(own := within(f.lines))], f.texts[own]) for f in self.faults
        ]
        return NewRows(lines, self.usable.take(within(self.usable.lines)), faults, self.notes)


@dataclass(eq=False)
class _Match:
    lines: Indices
    is_usable: Mask
    faults: list[LeftOut]

    def lose(self, is_faulty: Mask) -> Indices:
        """Marks the faulty rows as unusable, and returns those that were not lost already."""
        rows = np.flatnonzero(is_faulty & self.is_usable)
        self.is_usable[rows] = False
        return rows

    def levels(self, column: Column, source: Source, seen: list[int]) -> Vector:
        """A label that only held-out rows have is as new to the fit as any."""
        exact = {source.categories[level]: level for level in seen}
        alike = {folded(label): exact.get(label, -1) for label in in_any_spelling(source)}
        values = np.nan_to_num(column.values)
        if column.kind == "text":
            codes, labels = values.astype(int), column.labels or ("",)
        else:
            codes, labels = levels_of(column, values)
        levels = np.array([exact.get(x, alike.get(folded(x), -1)) for x in labels])[codes]
        rows = self.lose(levels < 0)
        why = f"a label in column {quote(column.name)} that no fitted row has"
        texts = [labels[code] for code in codes[rows].tolist()]
        self.faults.append(LeftOut(why, self.lines[rows], texts))
        return np.asarray(levels.clip(0), dtype=float)

    def logarithms(self, column: Column) -> Vector:
        rows = self.lose(column.values <= 0)
        why = f"a value in column {quote(column.name)} that has no logarithm"
        texts = list(map(spell_number, column.values[rows].tolist()))
        self.faults.append(LeftOut(why, self.lines[rows], texts))
        return np.log(np.where(self.is_usable, column.values, 1))

    def settled(self, rows: Dataset, basis: Basis) -> list[str]:
        """Loses the rows that rest on an unknown interaction, and gives a note of lesser doubts."""
        by_label, others = left_out(basis)
        if by_label:
            lost = self.lines[self.lose(breaches(basis, by_label, rows))]
            why = "an interaction that too few fitted rows with those labels can tell"
            self.faults.append(LeftOut(why, lost, [""] * len(lost)))
        unlike = int((breaches(basis, others, rows) & self.is_usable).sum()) if others else 0
        if not unlike:
            return []
        names = quoted(basis.design.names[basis.design.intercept + term] for term in others)
        return [
            f"The fit leaves out {names}, which other terms give away on every fitted row. "
            f"That does not hold on {count(unlike, 'row')} here, whose prediction ignores it."
        ]


def in_any_spelling(source: Source) -> list[str]:
    """The labels that OSLO or Oslo. can only mean. Case tells short codes apart, as in Aa."""
    uses = Counter(map(folded, source.categories))
    are_answers = uses.keys() <= ANSWERS
    return [x for x in source.categories if uses[folded(x)] == 1 and (len(x) > 2 or are_answers)]


def _extrapolations(rows: Dataset, fitted: Dataset) -> Iterator[str]:
    names, is_outside = [], np.zeros(len(rows), dtype=bool)
    for source, own, (low, high) in zip(fitted.sources, rows.cells.T, fitted.extent, strict=True):
        if not source.categories and (beyond := (own < low) | (own > high)).any():
            names.append(source.name)
            is_outside |= beyond
    if names:
        share = f" for {count(int(is_outside.sum()), 'row')}" if len(rows) > 1 else ""
        yield f"This is an extrapolation{share}: no fitted row has such a value of {quoted(names)}."
