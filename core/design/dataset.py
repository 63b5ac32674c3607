"""The rows to be fitted, as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from core.formulas.curve import CurveFormula
from core.lazy import cached_property
from core.memory import BUDGET
from core.numerics.arrays import Indices, Matrix, Vector, new_matrix
from core.wording import count


class Source(NamedTuple):
    """A column of the user's table. One with categories yields a feature for all but the first."""

    name: str
    categories: tuple[str, ...] = ()  # the baseline, and then the others in order
    is_date: bool = False
    is_logged: bool = False
    is_positive: bool = False  # a quantity above zero in every row, so it could be logged

    @property
    def feature_names(self) -> list[str]:
        if self.categories:
            return [f"{self.name} = {category}" for category in self.categories[1:]]
        return [logarithm_of(self.name) if self.is_logged else self.name]


def logarithm_of(name: str) -> str:
    return f"log({name})"


class Factor(NamedTuple):
    """Where a feature comes from. A number has level 0, since no baseline is a feature."""

    source: int
    level: int


class Edit(NamedTuple):
    """Put `values` (features, then target) in `row`. One past the end adds; no values removes."""

    row: int
    values: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Dataset:
    cells: Matrix  # (rows, sources): a number, or the position in the source's categories
    target: Vector  # for classes, the position in `classes`
    sources: tuple[Source, ...]
    target_name: str
    lines: Indices  # where each row stands in the file; 0 for a row added by hand
    classes: tuple[str, ...] = ()  # for logistic regression: (negative, positive)
    notes: tuple[str, ...] = ()
    target_is_date: bool = False
    target_is_logged: bool = False
    interactions: tuple[tuple[int, int], ...] = ()  # pairs of sources
    unheeded: tuple[str, ...] = ()  # why some chosen terms could not be made from these columns
    unused: tuple[str, ...] = ()  # the columns that the default features left out
    suspects: tuple[str, ...] = ()  # the features that may have been worked out from the target
    formula: CurveFormula | None = None  # of a curve; its inputs are the sources
    # After edits: the rows before them, and each row's place there, or −1 if it was added.
    unedited: "Dataset | None" = None
    origins: Indices | None = None

    def __len__(self) -> int:
        return len(self.target)

    @property
    def column_names(self) -> tuple[str, ...]:
        return tuple(source.name for source in self.sources)

    @cached_property
    def levels_seen(self) -> list[list[int]]:
        """For each source, the places of the labels that these rows have."""
        return [
            np.flatnonzero(np.bincount(cells.astype(int))).tolist() if source.categories else []
            for source, cells in zip(self.sources, self.cells.T, strict=True)
        ]

    @cached_property
    def extent(self) -> Matrix:
        """(sources, 2): the least and the greatest cell."""
        return np.column_stack([self.cells.min(axis=0), self.cells.max(axis=0)])

    @property
    def feature_names(self) -> list[str]:
        return [name for source in self.sources for name in source.feature_names]

    @property
    def target_label(self) -> str:
        """What is fitted, where `target_name` is the table's column."""
        return logarithm_of(self.target_name) if self.target_is_logged else self.target_name

    @cached_property
    def factors(self) -> list[Factor]:
        """Where each feature comes from."""
        return [
            Factor(place, level)
            for place, source in enumerate(self.sources)
            for level in range(1, len(source.categories)) or [0]
        ]

    @cached_property
    def is_indicator(self) -> list[bool]:
        return [factor.level > 0 for factor in self.factors]

    def feature(self, index: int) -> Vector:
        source, level = self.factors[index]
        return (self.cells[:, source] == level) * 1.0 if level else self.cells[:, source]

    @cached_property
    def width(self) -> int:
        """The number of features."""
        return sum(max(len(source.categories) - 1, 1) for source in self.sources)

    @property
    def features(self) -> Matrix:
        """(rows, features), with every indicator written out: `take` a few rows of a long table."""
        if self.width == len(self.sources):
            return self.cells
        parts = [
            cells == np.arange(1, len(source.categories))[:, None] if source.categories else cells
            for source, cells in zip(self.sources, self.cells.T, strict=True)
        ]
        lines = new_matrix(self.width, len(self))
        return np.concatenate([np.atleast_2d(part) for part in parts], out=lines).T

    @cached_property
    def giveaway(self) -> str | None:
        """A column, among several, from which every row's class can be read off."""
        if not self.classes or len(self.sources) < 2:
            return None
        for source, cells in zip(self.sources, self.cells.T, strict=True):
            groups = [cells[self.target == label] for label in np.unique(self.target)]
            if source.categories:
                is_apart = sum(len(np.unique(group)) for group in groups) == len(np.unique(cells))
            else:
                spans = sorted((group.min(), group.max()) for group in groups)
                is_apart = all(below[1] < above[0] for below, above in pairwise(spans))
            if is_apart:
                return source.name
        return None

    def take(self, rows: Indices | slice) -> "Dataset":
        size = 0 if isinstance(rows, slice) else 8 * len(rows) * len(self.sources)
        cells = BUDGET.made(size, lambda: self.cells[rows])
        target, lines = self.target[rows], self.lines[rows]
        return replace(self, cells=cells, target=target, lines=lines, unedited=None, origins=None)

    def edited(self, edits: Sequence[Edit]) -> "Dataset":
        if not edits:
            return self
        cells, origins = np.column_stack([self.cells, self.target]), np.arange(len(self))
        for row, values in edits:
            fits = len(values) == cells.shape[1] == self.width + 1 and (
                not self.classes or values[-1] in range(len(self.classes))
            )
            if row >= len(cells) + bool(values) or (values and not fits):
                raise InputError("The edits to the points do not belong to this table.")
            if not values:
                cells, origins = np.delete(cells, row, axis=0), np.delete(origins, row)
            elif row == len(cells):
                cells, origins = np.vstack([cells, values]), np.append(origins, -1)
            else:
                cells[row] = values
        if len(cells) < 2 or len(np.unique(cells[:, -1])) < len(self.classes):
            raise InputError("That edit would leave too few points to fit.")
        note = f"The data was edited by hand ({count(len(edits), 'change')} to its points)."
        return replace(
            self,
            cells=cells[:, :-1],
            target=cells[:, -1],
            lines=np.where(origins < 0, 0, self.lines[origins]),
            notes=(note, *self.notes),
            unedited=self,
            origins=origins,
        )

    def relabelled(self, edits: Sequence[Edit], other: "Dataset") -> tuple[Edit, ...]:
        """The same edits for the same rows with another positive class."""
        origins, result = list(range(len(self))), []
        for row, values in edits:
            if row == len(origins):
                origins.append(-1)
            origin = origins[row] if values else origins.pop(row)
            if values:
                label = self.classes[int(values[-1])]
                kept_its_class = origin >= 0 and values[-1] == self.target[origin]
                outcome = other.target[origin] if kept_its_class else label == other.classes[1]
                values = (*values[:-1], float(outcome))
            result.append(Edit(row, values))
        return tuple(result)

    def shuffled(self, seed: int) -> Indices:
        """Rows in seeded order, class by class, so that dealing them out is stratified."""
        order = np.random.default_rng(seed).permutation(len(self))
        return order[np.argsort(self.target[order], kind="stable")] if self.classes else order

    def held_out_rows(self, share: float, seed: int) -> Indices:
        """An even share of every class, spread through the shuffled rows."""
        if self.unedited and self.origins is not None:  # an edit moves no other row across
            is_held = np.isin(self.origins, self.unedited.held_out_rows(share, seed))
            trained = self.target[~is_held]
            if len(trained) >= 2 and len(np.unique(trained)) >= len(self.classes):
                return np.flatnonzero(is_held)
        held = min(round(share * len(self)), len(self) - 2)
        if held < 1:
            return np.zeros(0, dtype=int)
        order = self.shuffled(seed)
        rows = order[((np.arange(held) + 0.5) * len(self) / held).astype(int)]
        if self.classes:  # a class keeps at least one row to learn from
            _, first = np.unique(self.target[order], return_index=True)
            rows = np.setdiff1d(rows, order[first])
        return np.sort(rows)
