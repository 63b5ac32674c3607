"""A parsed file: named, typed columns, with a record of how they were read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from core.errors import InputError
from core.lazy import cached_property
from core.numerics.arrays import ALL, Indices, Matrix, Vector, row_blocks
from core.settings.reading import Corrections, Kind, ReadOptions
from core.wording import quote, quoted
from data.arrow import Strings

_UNIT, _HUMP, _WORD = map(re.compile, (r"[(\[].*", r"(?<=[a-z])(?=[A-Z])", r"[^\W_²³]+|[²³]"))
_SHORT = 1000  # rows


class Answer(NamedTuple):
    """An answer to an Ambiguous question. It sets a field of ReadOptions, or adds to a list."""

    option: str
    value: Any

    def added_to(self, corrections: Corrections) -> Corrections:
        given, value = dict(corrections), self.value
        if getattr(ReadOptions, self.option) == ():
            value = (*(item for item in given.get(self.option, ()) if item != value), value)
        return tuple(sorted((given | {self.option: value}).items()))


class Ambiguous(InputError):
    """The file can be read in more than one way, and only the user knows which."""

    def __init__(self, message: str, choices: Mapping[str, Answer]) -> None:
        super().__init__(message)
        self.choices = choices  # keyed by the text that the user sees


class Unit(NamedTuple):
    shown: str
    spelling: tuple[str, str]  # prefix and suffix, normalized so that `year` equals `Years`
    affixes: tuple[Any, ...] = ()  # every reading.units.Affix that the column's numbers had


NO_UNIT = Unit("", ("", ""))


class ManyLabels(Sequence[str]):
    """Names or free text, in the order of the file. They are seldom fitted, so they stay in Arrow,
    and a few may repeat. `levels.with_sorted_labels` makes categories of them."""

    def __init__(self, texts: Strings) -> None:
        self.texts, self.nbytes = texts, texts.nbytes

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, place: Any) -> Any:
        found = self.texts[place]
        return tuple(found.to_pylist()) if isinstance(place, slice) else found.as_py()

    def __iter__(self) -> Iterator[str]:
        yield from self.texts.to_pylist()


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    # Numbers; days since 1970-01-01 for dates; positions in `labels` for text. NaN is a gap.
    values: Vector
    labels: Sequence[str] = ()  # sorted, unless they are many or a DataFrame gave their order
    # Gaps that held something other than a usual spelling of "missing": row -> text.
    unreadable: Mapping[int, str] = field(default_factory=dict)
    # Set when the values rest on a guess. It is raised only if the column is used.
    doubt: Ambiguous | None = None
    is_row_names: bool = False
    short_name: str | None = None  # from the last header row only; format 1 links use this name
    unit: Unit = NO_UNIT  # what was stripped from its numbers
    is_unnamed: bool = False  # True only if other columns have names
    is_hidden: bool = False  # hidden in its workbook

    @cached_property
    def words(self) -> list[str]:
        """The words of a name such as SalePrice or sale_price (USD), without the unit."""
        return _WORD.findall(_HUMP.sub(" ", _UNIT.sub("", self.name)).lower())

    @cached_property
    def gaps(self) -> int:
        return int(np.count_nonzero(np.isnan(self.values)))

    @cached_property
    def span(self) -> tuple[float, float]:
        """The least and the greatest value, which are NaN if there is none."""
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    def spell(self, value: float) -> str:
        if self.kind == "text":
            return self.labels[int(value)]
        return spell_date(value) if self.kind == "date" else spell_number(value)


def lines_of(columns: Sequence[Column], rows: Indices | slice = ALL) -> Matrix:
    """A copy of the values in these rows, with a line for each column."""
    return np.concatenate([column.values[rows] for column in columns]).reshape(len(columns), -1)


def measure_together(columns: Sequence[Column]) -> None:
    """Fill in `gaps` and `span` of short columns, on which numpy takes longer to start than to
    finish. A wide table has thousands."""
    short = [c for c in columns if 0 < len(c.values) < _SHORT and "span" not in vars(c)]
    for block in row_blocks(len(short), _SHORT):
        lines = lines_of(short[block])
        gaps = np.count_nonzero(np.isnan(lines), axis=1).tolist()
        lows, highs = (end.reduce(lines, axis=1).tolist() for end in (np.fmin, np.fmax))
        for column, count, low, high in zip(short[block], gaps, lows, highs, strict=True):
            vars(column).update(gaps=count, span=(low, high))


def spell_number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def spell_date(days: float) -> str:
    if not abs(days) < 1e9:
        return "beyond any calendar"
    return str(np.datetime64(round(days * 86_400), "s")).replace("T", " ").removesuffix(" 00:00:00")


class LeftOut(NamedTuple):
    """Lines of the file that were left out for one reason."""

    why: str
    lines: Indices
    texts: Sequence[str]  # the content of each line
    is_rows: bool = False  # True for rows of data, False for a title or a footer


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    lines: Indices  # each row's line in the file, or row in the sheet, counted from 1
    understood: ReadOptions = field(default_factory=ReadOptions)  # given or detected
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what was skipped, renamed or converted
    left_out: tuple[LeftOut, ...] = ()
    hidden_lines: tuple[int, ...] = ()  # those of `lines` that the workbook hides
    written: Any = None  # the untouched Grid of the whole file, kept only for predictions

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def is_from_a_file(self) -> bool:
        return self.understood.header is not None

    def find(self, name: str) -> Column | None:
        return self._by_name.get(name)

    @cached_property
    def _by_name(self) -> dict[str | None, Column]:
        """A full name goes before a short one."""
        short = {column.short_name: column for column in reversed(self.columns)}
        return short | {column.name: column for column in reversed(self.columns)}

    def column(self, name: str) -> Column:
        if found := self.find(name):
            return found
        known = quoted(self.names, 12)
        raise InputError(f"There is no column {quote(name)}. The columns are {known}.")
