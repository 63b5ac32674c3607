"""The options of `descent-lab fit`, made from the settings' own declarations."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn

from core.errors import InputError
from core.fitting.selection import RULES
from core.settings import DECLARED, FIELDS
from core.settings.checks import Number, OneOf, Whole, flag, text
from core.settings.reading import READING

_ALL = DECLARED | READING
_GROUPS = {"table": "reading (found from the file unless given)", "run": "optimizer"}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # argparse would take the start "-1,2" or the number "-1e-3" for an option.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        message = message.replace("invalid strength value", f"not a number, {' or '.join(RULES)}")
        raise InputError(f"{message[0].upper()}{message[1:]}. See descent-lab fit --help.")


def numbers(typed: str) -> list[float]:
    return [float(part) for part in typed.split(",")]


def strength(typed: str) -> float | str:
    return typed if typed in RULES else float(typed)


_TYPED_AS: dict[str, dict[str, Any]] = {
    "start": {"type": numbers, "action": "store", "nargs": None},
    **{name: {"action": "extend", "nargs": "+"} for name in ("features", "categorical")},
    "separator": {"type": lambda typed: "\t" if typed == r"\t" else typed},
    **{name: {"action": argparse.BooleanOptionalAction} for name in ("header", "hidden_rows")},
    "strength": {"type": strength},
    "solver": {"default": "exact"},
}


def flag_of(name: str) -> str:
    option = _ALL[name].option
    return f"--{(option and option.flag) or name.replace('_', '-')}"


def _add(group: Any, name: str) -> None:
    check, option, spelling = _ALL[name].check, _ALL[name].option, flag_of(name)
    assert option
    how: dict[str, Any] = {"metavar": option.metavar}
    if check is flag:
        is_on = name in FIELDS and FIELDS[name].default
        how = {"action": "store_false" if is_on else "store_true"}
        spelling = spelling.replace("--", "--no-") if is_on else spelling
    elif isinstance(check, OneOf):
        how["choices"] = list(check.choices)
    elif isinstance(check, Number | Whole):
        how["type"] = int if isinstance(check, Whole) else float
    elif check is not text:
        how |= {"action": "append", "nargs": 2 if isinstance(option.metavar, tuple) else None}
    how = {"dest": name, "help": option.help, "default": None} | how | _TYPED_AS.get(name, {})
    group.add_argument(spelling, **how)


def parse(arguments: list[str]) -> dict[str, Any]:
    """Return the options that were given, after checking their values."""
    parser = _Parser(prog="descent-lab fit", description="Fit a model to a table.")
    parser.add_argument("path", metavar="file", type=Path, help="CSV, TSV, aligned text or xlsx")
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")
    parser.add_argument(
        "--predict", metavar="FILE", type=Path, help="predict each row of a second table"
    )
    groups = {t: parser.add_argument_group(t) for t in ("model", *reversed(_GROUPS.values()))}
    for name, declared in _ALL.items():
        if declared.option:
            _add(groups[_GROUPS.get(declared.phase, "model")], name)
    parsed = vars(parser.parse_args(arguments))
    given = {name: value for name, value in parsed.items() if value is not None}
    if given.get("strength") in RULES:
        given["rule"] = given.pop("strength")
    for name in (name for name in given if name in _ALL):
        try:
            given[name] = _ALL[name].check(given[name])
        except ValueError as expected:
            raise InputError(f"{flag_of(name)} must be {expected}.") from None
    return given
