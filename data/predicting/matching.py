"""Another table's rows in the terms of a fit, and why some cannot be put in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.design.codes import joint_levels
from core.design.dataset import Dataset, Source
from core.fitting.fit import Posed
from core.numerics.arrays import Indices, Mask, Matrix, Vector, new_matrix
from core.wording import count, quote, quoted
from data.predicting.reading import columns_named
from data.preparing.gaps import gaps_in, why_and_where
from data.preparing.levels import levels_of
from data.reading.labels import identity_of
from data.table import Column, LeftOut, Table, spell_number


@dataclass(frozen=True, eq=False)
class NewRows:
    lines: Indices  # of every row, in order
    usable: Dataset  # those that can be predicted; its target means nothing
    faults: Sequence[LeftOut]  # the others, each under its first
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, table: Table, fit: Posed) -> "NewRows":
        fitted = fit.dataset
        columns = columns_named(table, [source.name for source in fitted.sources])
        match = _Match(table.lines, np.ones(len(table.lines), dtype=bool), [])
        cells = new_matrix(len(columns), len(table.lines))
        for line, column, source, known in zip(
            cells, columns, fitted.sources, fitted.cells.T, strict=True
        ):
            gaps = gaps_in(column, match.lose(np.isnan(column.values)), table.lines)
            match.faults.append(gaps)
            if source.categories:
                line[:] = match.levels(column, source, known)
            else:
                line[:] = match.logarithms(column) if source.is_logged else column.values
        if not fit.problem.penalty.strength:  # a penalty settles the weight of a pair at zero
            for pair in fitted.interactions:
                match.pairs(cells, fitted, pair)

        kept = slice(None) if match.is_usable.all() else match.is_usable
        lines, unread = table.lines[kept], [group for group in table.left_out if group.is_rows]
        usable = replace(
            fitted.take(slice(0)), cells=cells[:, kept].T, target=lines * 0.0, lines=lines
        )
        faults = [fault for fault in (*unread, *match.faults) if len(fault.lines)]
        notes = [
            *table.notes,
            *(
                f"No prediction for {count(len(f.lines), 'row')}: {why_and_where(f)}"
                for f in faults
            ),
            *_extrapolations(usable, fitted),
        ]
        every = np.sort(
            np.concatenate([table.lines, *(group.lines for group in unread)]), kind="stable"
        )
        return cls(every, usable, faults, notes)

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
        """Those that were not lost already."""
        rows = np.flatnonzero(is_faulty & self.is_usable)
        self.is_usable[rows] = False
        return rows

    def levels(self, column: Column, source: Source, known: Vector) -> Vector:
        """A label that only held-out rows have is as new to the fit as any."""
        seen = np.flatnonzero(np.bincount(known.astype(int))).tolist()
        exact = {source.categories[level]: level for level in seen}
        alike = {identity_of(label): level for label, level in exact.items()}
        values = np.nan_to_num(column.values)
        if column.kind == "text":
            codes, labels = values.astype(int), column.labels or ("",)
        else:
            codes, labels = levels_of(column, values)
        levels = np.array([exact.get(x, alike.get(identity_of(x), -1)) for x in labels])[codes]
        rows = self.lose(levels < 0)
        why = f"a label in column {quote(column.name)} that no fitted row has"
        self.faults.append(
            LeftOut(why, self.lines[rows], [labels[c] for c in codes[rows].tolist()])
        )
        return np.asarray(levels.clip(0), dtype=float)

    def logarithms(self, column: Column) -> Vector:
        rows = self.lose(column.values <= 0)
        why = f"a value in column {quote(column.name)} that has no logarithm"
        texts = list(map(spell_number, column.values[rows].tolist()))
        self.faults.append(LeftOut(why, self.lines[rows], texts))
        return np.log(np.where(self.is_usable, column.values, 1))

    def pairs(self, cells: Matrix, fitted: Dataset, pair: tuple[int, int]) -> None:
        """For two labels that never met, the answer would depend on the baselines."""
        a, b = (fitted.sources[place] for place in pair)
        if not all(shape := (len(a.categories), len(b.categories))):
            return
        joint = joint_levels(cells, pair, shape).astype(int)
        rows = self.lose(~np.isin(joint, joint_levels(fitted.cells.T, pair, shape).astype(int)))
        met = zip(*(side.tolist() for side in np.unravel_index(joint[rows], shape)), strict=True)
        why = f"labels in {quote(a.name)} and {quote(b.name)} that no fitted row has together"
        texts = [f"{a.categories[i]}, {b.categories[j]}" for i, j in met]
        self.faults.append(LeftOut(why, self.lines[rows], texts))


def _extrapolations(rows: Dataset, fitted: Dataset) -> Iterator[str]:
    names, is_outside = [], np.zeros(len(rows), dtype=bool)
    for source, own, known in zip(fitted.sources, rows.cells.T, fitted.cells.T, strict=True):
        if not source.categories and (beyond := (own < known.min()) | (own > known.max())).any():
            names.append(source.name)
            is_outside |= beyond
    if names:
        share = f" for {count(int(is_outside.sum()), 'row')}" * (len(rows) > 1)
        yield f"This is an extrapolation{share}: no fitted row has such a value of {quoted(names)}."
