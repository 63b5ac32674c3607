"""Read a table to predict from. A few rows may not show how they are written, so anything
ambiguous is read as it was in the fitted table."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.errors import InputError
from core.settings.reading import Corrections, ReadOptions
from core.wording import quote, quoted
from data.predicting.empty_rows import empty_rows
from data.preparing.odd_values import about_codes
from data.reading import read_table
from data.reading.grid import RowForRow
from data.reading.spellings import MISSING
from data.reading.units import is_currency
from data.table import NO_UNIT, Ambiguous, Answer, Column, Table

Reader = Callable[[Any, ReadOptions, RowForRow], Table]


def read_like(
    content: object,
    fitted: Table,
    names: Sequence[str],
    answers: Corrections = (),
    read: Reader = read_table,
) -> Table:
    """Read the columns `names` with the kinds that they have in `fitted`. `answers` holds the
    user's answers to questions about this file. `content` is whatever `read` takes."""
    columns = [fitted.column(name) for name in names]
    defaults = _Defaults(fitted.understood, columns, dict(answers))
    labels = frozenset(label for column in columns for label in column.labels)
    known = RowForRow(labels, {column.name.casefold(): column.unit for column in columns})
    corrections = defaults.initial()
    while True:
        try:
            table = _ignoring_case(read(content, ReadOptions(**dict(corrections)), known), fitted)
        except Ambiguous as question:
            settled = [defaults.answer(question)]
        else:
            settled = list(defaults.for_file(table)) or list(defaults.for_columns(table))
        if not settled:
            notes = (*table.notes, *defaults.notes(corrections))
            skipped = [empty_rows(table)] if table.written else []
            return replace(table, notes=notes, left_out=(*table.left_out, *skipped))
        before = corrections
        for answer in settled:
            corrections = answer.added_to(corrections)
        if corrections == before:
            raise InputError("It cannot be read as the fitted table was. Save the two alike.")


def outline(fitted: Table, names: Sequence[str]) -> Callable[[], Table]:
    """All that `read_like` needs of the fitted table, so that its rows can be let go. Most fits
    predict nothing, so the table is made on request."""
    used, understood = set(names), fitted.understood
    kinds = {column.name: column.kind for column in fitted.columns}
    details = {c.name: (c.span, c.labels, c.unit) for c in fitted.columns if c.name in used}

    def column(name: str) -> Column:
        span, labels, unit = details.get(name, ((), (), NO_UNIT))
        return Column(name, kinds[name], np.array(span), labels, unit=unit)

    return lambda: Table(tuple(map(column, kinds)), np.zeros(0, int), understood)


def _ignoring_case(table: Table, fitted: Table) -> Table:
    """Let column `TV` match `tv`, unless either table has both."""
    spellings = Counter(name.casefold() for name in (*table.names, *fitted.names))
    lacking = {name.casefold(): name for name in fitted.names if not table.find(name)}
    aliases = {folded: name for folded, name in lacking.items() if spellings[folded] == 2}
    columns = (
        replace(c, short_name=aliases.get(c.name.casefold(), c.short_name)) for c in table.columns
    )
    return replace(table, columns=tuple(columns))


def columns_named(table: Table, names: Sequence[str]) -> list[Column]:
    if lacking := [name for name in names if not table.find(name)]:
        raise InputError(
            f"It has no column {quoted(lacking)}, which the fit needs. "
            f"Its columns are {quoted(table.names, 12)}."
        )
    return [table.column(name) for name in names]


@dataclass(frozen=True, eq=False)
class _Defaults:
    """Answers the reader's questions in the way that the fitted table was read."""

    understood: ReadOptions
    columns: Sequence[Column]
    given: dict[str, Any]

    def initial(self) -> Corrections:
        """The corrections to start with. Totals are kept, because every row gets a prediction."""
        answers = [Answer("keep_totals", True)]
        if self.understood.header:
            answers.append(Answer("header", True))
        for option in ("missing", "real"):
            answers += [Answer(option, code) for code in getattr(self.understood, option)]
        for column in self.columns:
            if column.kind == "text":
                answers.append(Answer("kinds", (column.name, "text")))
            answers += [Answer("real", f"{column.name}={x}") for x in MISSING & {*column.labels}]
        corrections = tuple(self.given.items())
        for answer in answers:
            corrections = answer.added_to(corrections)
        return corrections

    def answer(self, question: Ambiguous, column: Column | None = None) -> Answer:
        """Raise the question again if the fitted table does not answer it."""
        for answer in question.choices.values():
            if answer.option == "real" and column:  # 99 is real if the fitted values span it.
                low, high = np.nanmin(column.values), np.nanmax(column.values)
                is_known = bool(low <= float(answer.value) <= high)
                answer = Answer("real", f"{column.name}={answer.value}")
            elif answer.option == "separator" and len(self.columns) == 1:
                is_known = answer.value == ";"  # With a single column, 1,5 is one number.
            elif answer.option == "kinds" and column:
                kind = column.name, column.kind
                is_known = answer.value == kind and kind in self.understood.kinds
            else:
                is_known = getattr(self.understood, answer.option) == answer.value
            if is_known:
                return answer
        # Numbers cannot become categories once they have been fitted as numbers.
        choices = {
            k: a for k, a in question.choices.items() if a.option != "kinds" or a.value[1] != "text"
        }
        raise Ambiguous(str(question), choices)

    def for_file(self, table: Table) -> Iterator[Answer]:
        own, usual = table.understood, self.understood
        if usual.sheet in table.sheets and usual.sheet != own.sheet and "sheet" not in self.given:
            yield Answer("sheet", usual.sheet)
        if own.header and not usual.header and not all(table.find(c.name) for c in self.columns):
            yield Answer("header", False)
        guessed = {e for e in (own.encoding, usual.encoding) if e and not e.startswith("utf")}
        if len(guessed) == 2:  # The fitted file is usually longer, so its guess is better.
            yield Answer("encoding", usual.encoding)
        if not table.sheets and own.separator is None and usual.separator in (";", "\t", "|"):
            yield Answer("separator", usual.separator)  # One column shows no separator.

    def for_columns(self, table: Table) -> Iterator[Answer]:
        found = columns_named(table, [column.name for column in self.columns])
        for own, usual in zip(found, self.columns, strict=True):
            if own.kind != usual.kind or (own.kind == "text" and own.doubt):
                yield Answer("kinds", (own.name, usual.kind))
            elif doubt := own.doubt or about_codes(own, table) or self._other_unit(own, usual):
                # Another separator suggests another program, which may use another decimal mark.
                is_foreign = table.understood.separator != self.understood.separator
                if is_foreign and any(a.option == "decimal" for a in doubt.choices.values()):
                    raise doubt
                yield self._keep_kind(doubt, own) or self.answer(doubt, usual)

    def _keep_kind(self, doubt: Ambiguous, column: Column) -> Answer | None:
        """In a short file one typo raises a question. Keep the kind, and lose only that row."""
        either = [Answer("kinds", (column.name, kind)) for kind in (column.kind, "text")]
        return either[0] if column.unreadable and list(doubt.choices.values()) == either else None

    def _other_unit(self, own: Column, usual: Column) -> Ambiguous | None:
        accepted = (own.name, "number")
        chosen = self.given.get("kinds", ()) + self.understood.kinds
        if own.unit.spelling == usual.unit.spelling or accepted in chosen:
            return None
        if not own.unit.shown:
            if usual.unit.shown != "%" or not 0 < np.fmax.reduce(own.values) <= 1:
                return None
            return Ambiguous(
                f"Column {quote(own.name)} was fitted in %, and these may be fractions, such as "
                "0.1 for 10%. Write them with %, or say that they are percentages.",
                {"They are percentages": Answer("kinds", accepted)},
            )
        if not usual.unit.shown and (is_currency(own.unit.shown) or _names_its_unit(own)):
            return None
        there = f"in {quote(usual.unit.shown)}" if usual.unit.shown else "without a unit"
        return Ambiguous(
            f"Column {quote(own.name)} is in {quote(own.unit.shown)}, and was fitted {there}. "
            "Convert it, or say that the two are on one scale.",
            {"They are on one scale": Answer("kinds", accepted)},
        )

    def notes(self, corrections: Corrections) -> list[str]:
        taken = {"decimal": "decimal mark", "date_order": "order of day and month"}
        return [
            f"It does not show its {words}, so that of the fitted table is used."
            for option, words in taken.items()
            if option in dict(corrections) and option not in self.given
        ]


def _names_its_unit(column: Column) -> bool:
    """Whether the column's name includes its unit, as in `mass (kg)` or `Attendance %`."""
    name, unit = column.name, column.unit.shown
    return name.endswith(f" {unit}") or any(f"{a}{unit}{b}" in name for a, b in ("()", "[]"))
