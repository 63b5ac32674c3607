"""Take θ from the tables of a printout. Where it could be read in several ways, each is kept,
and the search finds the one that makes sense."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from core.loops.printout import Printout
from core.numerics.arrays import Indices, Vector
from data.printouts.lines import Field, Table, tables_of
from data.printouts.numbers import Numbers, split

MOST_CHARACTERS = 500_000
_MOST_READINGS = 6
_OPENING_AND_CLOSING_ROWS = 3
_AROUND = np.arange(1, 6)
_MOST_TABLES = 40  # of the longest, to look in


class _Column(NamedTuple):
    field: Field
    places: Indices


def _columns(tables: list[Table]) -> list[_Column]:
    return [
        _Column(*column)
        for table in tables
        for column in zip(table.fields, table.places.T, strict=True)
    ]


def _are_counts(values: Vector) -> bool:
    return bool(((values % 1 == 0) & (np.abs(values) < 1e9)).all())


def _counts_up(values: Vector) -> bool:
    """The start may be printed with the count of the first step."""
    return _are_counts(values) and bool((np.diff(values[len(values) > 2 :]) > 0).all())


def _are_paired(columns: list[_Column]) -> bool:
    """Whether each parameter comes with a second number, such as its next or its true value."""
    names = [column.field.label.rpartition(" ")[2] for column in columns]
    is_bare = not any(column.field.depth for column in columns[::2])
    return is_bare and len(set(names)) > 1 and names[::2] == names[1::2]


class _Reader:
    def __init__(self, numbers: Numbers, tables: list[Table], width: int, rows: int) -> None:
        self.numbers, self.width, self.rows = numbers, width, rows
        self.tables = tables
        repeated = [table for table in tables if len(table.places) > 1]
        self.repeated = sorted(repeated, key=lambda table: -len(table.places))[:_MOST_TABLES]
        firsts = [_Column(table.fields[0], table.places[:, 0]) for table in self.repeated]
        self.counters = [one.places for one in _columns(self.repeated) if self._is_counter(one)]
        self.counters += [column.places for column in firsts if self._may_count(column)]

    def _is_counter(self, column: _Column) -> bool:
        return column.field.role == "counter" and _are_counts(self.numbers.values[column.places])

    def _may_count(self, column: _Column) -> bool:
        values = self.numbers.values[column.places]
        is_steady = len(set(np.diff(values[1:-1]).tolist())) < 2
        is_like_a_count = is_steady or self.numbers.are_integers(column.places)
        return column.field.role == "unknown" and _counts_up(values) and is_like_a_count

    def readings(self) -> Iterator[Printout]:
        """Tables of one length may be the lines of one record."""
        by_length = defaultdict(list)
        for table in self.repeated:
            by_length[len(table.places)].append(table)
        for tables in by_length.values():
            columns = [column for column in _columns(tables) if not self._is_counter(column)]
            if len(columns) > self.width and self._may_count(columns[0]):
                columns = columns[1:]
            is_one_matrix = (
                len({column.field for column in columns}) == 1 and columns[0].field.depth > 1
            )
            if is_one_matrix and len(columns) == self.width * self.rows:
                yield self._widened(self._printout(_side_by_side(columns)))
            elif len(columns) >= self.width:
                yield from (self._printout(_side_by_side(some)) for some in self._choices(columns))
            elif (places := self._stacked(columns)) is not None:
                yield self._printout(places)

    def _decimal(self, columns: list[_Column]) -> list[_Column]:
        """Without those that are written as counters, totals and indices are."""
        are_integers = self.numbers.are_integers
        return [c for c in columns if c.field.role == "theta" or not are_integers(c.places)]

    def _are_constant(self, columns: list[_Column]) -> bool:
        return not np.ptp(self.numbers.values[_side_by_side(columns)], axis=0).any()

    def _choices(self, columns: list[_Column]) -> Iterator[list[_Column]]:
        """Ways to take θ from the columns, the likeliest first."""
        named = [column for column in columns if column.field.role == "theta"]
        decimal = self._decimal(columns)
        for some in (named, decimal, columns):
            if len(some) == self.width:
                yield some
                return
        if len(pairs := named or decimal) == 2 * self.width and _are_paired(pairs):
            yield from sorted([pairs[::2], pairs[1::2]], key=self._are_constant)
        vectors = [list(run) for _, run in groupby(columns, lambda column: column.field)]
        if whole := [vector for vector in vectors if len(vector) == self.width]:
            yield from whole
        elif len(decimal) <= 2 * self.width + 2 and all(
            len(vector) <= self.width or not (vector[0].field.depth or vector[0].field.label)
            for vector in vectors
        ):
            starts = range(len(decimal) - self.width + 1)
            yield from (decimal[first : first + self.width] for first in starts)

    def _stacked(self, columns: list[_Column]) -> Indices | None:
        """θ may take a line for each value, as a column vector does in Octave."""
        columns = [column for column in self._decimal(columns) if not column.field.depth]
        if len(columns) != 1 or len(places := columns[0].places) % self.width:
            return None
        has_own_counter = any(len(counter) == len(places) for counter in self.counters)
        if has_own_counter or len(places) < 2 * self.width:
            return None
        return places.reshape(-1, self.width)

    def _counted(self, places: Indices) -> tuple[Indices, Indices | None]:
        """The rows that have a counter, and their counts; or all the rows, if none suits."""
        for counter in sorted(self.counters, key=lambda own: abs(len(own) - len(places))):
            if counter[0] in places[0]:
                continue
            latest = np.searchsorted(counter, places[:, 0]) - 1
            if len(counter) == len(places):
                latest = np.arange(len(places))
            # An opening or closing line may look like the others, but have no counter.
            has_own = np.diff(latest, prepend=-1) > 0
            counts = self.numbers.values[counter[latest[has_own]]].astype(int)
            if not has_own[1:-1].all() or len(counts) < 2:
                continue
            first = int(counts[1] <= counts[0])
            rises = np.diff(counts[first:], append=0) > 0
            end = first + int(rises.argmin()) + 1
            # A counter that starts again begins another run, unless it counts within an epoch.
            is_one_run = end == len(counts) or (len(self.counters) == 1 and end > 2)
            if is_one_run and end > first + 1:
                return places[has_own][first:end], counts[first:end]
        return places, None

    def _printout(self, places: Indices) -> Printout:
        rows = len(places)
        places, counters = self._counted(places)
        rounding = np.column_stack([self.numbers.rounding(column) for column in places.T])
        around = [places[:, :1] - _AROUND, places[:, -1:] + _AROUND]
        beside = self.numbers.values.take(np.hstack(around), mode="clip")
        starts_again = rows > len(places) + _OPENING_AND_CLOSING_ROWS
        thetas = self.numbers.values[places]
        return Printout(thetas, rounding, counters, beside, starts_again=starts_again)

    def _widened(self, wide: Printout) -> Printout:
        shape = len(wide), self.width, self.rows
        thetas, rounding = wide.thetas.reshape(shape), wide.rounding.reshape(shape)
        return replace(wide, thetas=thetas.mean(2), rounding=rounding.max(2), is_widened=True)

    def by_parameter(self) -> Iterator[Printout]:
        """Each parameter's history may be a list of its own."""
        lists = [t for t in self.tables if len(t.fields) > self.width and t.fields[0].depth]
        # Short lines that are alike are more likely θs of another model.
        lists = [t for t in lists if len(t.places) == 1 or len(t.fields) > 2 * self.width + 2]
        lines = [line for table in lists for line in table.places]
        if len(lines) == self.width and len({len(line) for line in lines}) == 1:
            yield self._printout(np.column_stack(lines))

    def by_hand(self) -> Iterator[Printout]:
        """A few steps, where no two lines need be alike."""
        rows = []
        for table in self.tables:
            has_spare = len(table.fields) > self.width
            kept = [field.role != "counter" or not has_spare for field in table.fields]
            if sum(kept) == self.width:
                rows += table.places[:, kept].tolist()
        if 1 < len(rows) < 10:
            yield self._printout(np.array(sorted(rows)))

    def commonest_width(self) -> int:
        longest = [t for t in self.repeated if len(t.places) == len(self.repeated[0].places)]
        return len(self._decimal([c for c in _columns(longest) if not self._is_counter(c)]))


def _side_by_side(columns: list[_Column]) -> Indices:
    return np.column_stack([column.places for column in columns])


@np.errstate(all="ignore")
def read_printout(text: str, width: int, rows: int) -> list[Printout]:
    """The readings of the text, for a model of `width` parameters on a table of so many rows."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The output has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. "
            "Keep its first lines: a few dozen steps are enough."
        )
    written, skeleton = split(text)
    if not written:
        raise InputError("The output has no numbers. Print θ inside the loop.")
    numbers, tables = Numbers.of(written), tables_of(skeleton)
    reader = _Reader(numbers, tables, width, rows)
    readings = [*islice(reader.readings(), _MOST_READINGS), *reader.by_parameter()]
    readings = readings or list(reader.by_hand())
    if not readings:  # a label such as "t =" or "after update:" may have misled
        bracketed = [t for t in tables_of(skeleton, True) if any(one.depth for one in t.fields)]
        readings = list(islice(_Reader(numbers, bracketed, width, rows).readings(), 1))
    if not readings and re.search(r"[\d.\]][\s,]++\.\.\.", text):
        raise InputError("Some of θ was left out as '...'. Print θ inside the loop, at every step.")
    if not readings and (seen := reader.commonest_width()):
        # What is wrong with a θ of another width is for those who know the model to say.
        readings = list(islice(_Reader(numbers, tables, seen, rows).readings(), 1))
    if readings:
        return [replace(one, rarity=min(place, 1)) for place, one in enumerate(readings)]
    raise InputError(
        "The lab found fewer than two θs. Print θ inside the loop, and give what that printed."
    )
