"""Which names in a typed curve are columns of the table, and which are parameters."""

import re
from contextlib import suppress
from difflib import get_close_matches
from typing import NamedTuple

from core.errors import InputError, Mendable
from core.formulas.curve import MOST_PARAMETERS, CurveFormula, Typed, alphabetical, renamed
from core.formulas.tokens import NAME
from core.formulas.tree import variables_of
from core.settings import Settings
from core.wording import listing, quote, quoted, shortened, without_unit
from data.table import Column, Table

_ANY_TARGET = ("y", "Y")


def column_called(table: Table, name: str) -> Column | None:
    """A formula may call the column "time (s)" just time, unless another is "time (min)"."""
    alike = [column for column in table.columns if name and without_unit(column.name) == name]
    return table.find(name) or (alike[0] if len(alike) == 1 else None)


class _Reading(NamedTuple):
    typed: Typed
    columns: dict[str, str]  # by the names that the formula has for them, apart from `x`
    x: str | None  # the name that stands for the chosen feature

    @classmethod
    def of(cls, table: Table, settings: Settings) -> "_Reading":
        if settings.formula == Settings.formula or not settings.formula.strip():
            raise InputError("Curve fitting needs a formula, such as a*exp(-k*x) + c.")
        typed = Typed.of(settings.formula, lambda name: column_called(table, name) is not None)
        found = {name: column_called(table, name) for name in variables_of(typed.tree)}
        x = "x" if "x" in found else "X" if "X" in found and not found["X"] else None
        return cls(typed, {name: own.name for name, own in found.items() if own and name != x}, x)


def sides_of(table: Table, settings: Settings) -> tuple[Column | None, list[str]]:
    """The column to the left of an equals sign, and those to the right. They guide the guess at
    the target, so a formula that cannot be read names none."""
    with suppress(InputError):
        typed, columns, x = _Reading.of(table, settings)
        called_x = [own.name] if x and (own := column_called(table, x)) else []
        return column_called(table, typed.head), [*columns.values(), *called_x]
    return None, []


def choices_of_x(table: Table, settings: Settings, target: str) -> list[str]:
    """The columns that x could stand for. There are none if the formula has no x."""
    with suppress(InputError):
        _, columns, x = _Reading.of(table, settings)
        others = [c for c in table.columns if x and c.name not in (target, *columns.values())]
        return [column.name for column in [c for c in others if c.kind != "text"] or others[:1]]
    return []


def meaning_of_x(table: Table, settings: Settings, target: str) -> str | None:
    """The one chosen feature; else the column called x; else the only one that it can be."""
    possible = choices_of_x(table, settings, target)
    chosen = [table.find(name) for name in settings.features or ()]
    for columns in chosen, [column_called(table, "x")], table.columns:
        if len(names := {own.name for own in columns if own and own.name in possible}) == 1:
            return names.pop()
    return None


def _meanings(table: Table, settings: Settings, target: str) -> dict[str, str]:
    """The column that each name stands for. Any other name is a parameter."""
    typed, columns, x = _Reading.of(table, settings)
    if x and (meaning := meaning_of_x(table, settings, target)):
        columns[x] = meaning
    return {name: columns[name] for name in variables_of(typed.tree) if name in columns}


def features_of(table: Table, settings: Settings, target: str) -> tuple[str, ...]:
    """`formula_on` says what is wrong, if there are none."""
    with suppress(InputError):
        return tuple(dict.fromkeys(_meanings(table, settings, target).values()))
    return ()


def formula_on(table: Table, settings: Settings, target: str) -> tuple[CurveFormula, list[str]]:
    """With notes on parameters that may have been meant as columns."""
    typed, meanings = _Reading.of(table, settings).typed, _meanings(table, settings, target)
    _check_sides(table, settings, typed, target, list(meanings.values()))
    parameters = sorted(set(variables_of(typed.tree)) - set(meanings), key=alphabetical)
    others = [name for name in table.names if name != target and name not in meanings.values()]
    if not meanings:
        hints = [f"{hint} " for name in parameters if (hint := _hint(name, others))]
        raise InputError(
            f"The formula names no column, so {quoted(parameters)} would be fitted, and every row "
            f"would get the same value. {''.join(hints[:1])}For a column, write x, or its name: "
            f"{listing(_as_typed(table, name) for name in others)}."
        )
    if not parameters:
        raise InputError(
            f"The formula has no parameter to fit, since {quoted(meanings)} "
            f"{'is a column' if len(meanings) == 1 else 'are columns'}. Put a letter such as a "
            "for each number that is to be found."
        )
    if len(parameters) > MOST_PARAMETERS:
        raise InputError(
            f"The formula has {len(parameters)} parameters ({quoted(parameters, 20)}); "
            f"the limit is {MOST_PARAMETERS}."
        )
    inputs = tuple(dict.fromkeys(meanings.values()))
    for column in map(table.column, inputs):
        if column.kind == "text":
            raise column.doubt or InputError(
                f"Column {quote(column.name)} holds text ({quoted(column.labels[:3])}), and a "
                "formula needs numbers. If you meant a parameter, give it another name."
            )
    notes = [
        f"{quote(name)} is fitted as a parameter. {hint}"
        for name in parameters
        if len(name) > 1 and (hint := _hint(name, [*others, *inputs]))
    ]
    tree = renamed(typed.tree, meanings)
    return CurveFormula(settings.formula, typed.words, tree, tuple(parameters), meanings), notes


def _check_sides(
    table: Table, settings: Settings, typed: Typed, target: str, inputs: list[str]
) -> None:
    left = column_called(table, typed.head)
    if left and left.name != target and typed.head not in _ANY_TARGET:
        raise Mendable(
            f"The formula is for {quote(left.name)}, and the target is {quote(target)}. "
            "Change one of them.",
            f"Predict {shortened(left.name)}",
            {"target": left.name},
        )
    if not left and len(typed.head) > 1 and (alike := _alike(typed.head, list(table.names))):
        raise InputError(f"There is no column {quote(typed.head)}. Did you mean {quote(alike)}?")
    if target in inputs:
        raise InputError(
            f"Column {quote(target)} is the target, so the formula cannot also use it. Choose "
            "another target or, if you meant a parameter, give that another name."
        )
    possible = choices_of_x(table, settings, target)
    if possible and not meaning_of_x(table, settings, target):
        raise Mendable(
            f"The formula's x could be any of {quoted(possible)}. Choose one as the feature, or "
            "write its name in place of x.",
            f"x is {shortened(possible[0])}",
            {"features": possible[:1]},
        )
    if not possible and "x" in variables_of(typed.tree):
        raise InputError(
            "No column is left for the formula's x to stand for: the table has only "
            f"{quoted(table.names)}. If you meant a parameter, give it another name."
        )


def _alike(name: str, columns: list[str]) -> str | None:
    by_name = {without_unit(own).casefold(): own for own in columns}
    return next((by_name[own] for own in get_close_matches(name.casefold(), by_name, 1, 0.8)), None)


def _hint(name: str, columns: list[str]) -> str:
    """For a parameter that looks like a column, or like a product with one."""
    if alike := _alike(name, columns):
        return f"Did you mean the column {quote(alike)} for {quote(name)}?"
    if name[1:] in ("x", *map(without_unit, columns)):
        return f"For a product, write {name[0]}*{name[1:]}."
    return ""


def _as_typed(table: Table, name: str) -> str:
    bare = without_unit(name)
    return bare if re.fullmatch(NAME, bare) and column_called(table, bare) else quote(name)
