"""The options of `descent-lab fit` and `check`, made from the settings' own declarations."""

import argparse
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from core.errors import InputError
from core.fitting.selection import RULES
from core.settings import FIELDS
from core.settings.checks import Number, OneOf, Whole, flag, text
from core.settings.spelling import FLAGS, OPTIONS
from core.wording import capitalized
from descent_lab.request import Request

_KINDS_OF_FILE = "CSV, TSV, aligned text or xlsx"
_LISTS_OF_COLUMNS = ("features", "kept_features", "dropped_features", "categorical")
_NOT_FOR_LOOPS = ("standardize", "holdout", "split_seed")
_GROUPS = {"table": "reading (found from the file unless given)", "run": "optimizer"}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # argparse would take the start "-1,2" or the number "-1e-3" for an option.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        message = message.replace("invalid strength value", f"not a number, {' or '.join(RULES)}")
        message = message.replace("invalid layers value", "not a list of units, such as 8,8")
        if re.search("required: (file|table)", message):
            message += ", ahead of any option that takes a list of names"
        raise InputError(f"{capitalized(message)}. See {self.prog} --help.")


def numbers(typed: str) -> list[float]:
    return [float(part) for part in typed.split(",")]


def layers(typed: str) -> list[int]:
    if typed.strip().lower() == "none":
        return []
    return [int(part) for part in typed.replace(",", " ").split()]


def strength(typed: str) -> float | str:
    return typed if typed in RULES else float(typed)


_TYPED_AS: dict[str, dict[str, Any]] = {
    "start": {"type": numbers, "action": "store", "nargs": None},
    "hidden": {"type": layers, "action": "store", "nargs": None},
    **{name: {"action": "extend", "nargs": "+"} for name in _LISTS_OF_COLUMNS},
    "separator": {"type": lambda typed: "\t" if typed == r"\t" else typed},
    **{name: {"action": argparse.BooleanOptionalAction} for name in ("header", "hidden_rows")},
    "strength": {"type": strength},
}
_CHECKED_AS: dict[str, dict[str, Any]] = {
    "strength": {
        "type": float,
        "help": "the loops' penalty, in any usual convention; default: found",
    },
    "learning_rate": {"help": "the loops' rate; without it, a gradient's wrong scale is not seen"},
}


def _add(group: Any, name: str, typed_as: dict[str, dict[str, Any]]) -> None:
    check, option, spelling = OPTIONS[name].check, OPTIONS[name].option, FLAGS.name(name)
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
    how = {"dest": name, "help": option.help, "default": None} | how | typed_as.get(name, {})
    group.add_argument(spelling, **how)


def parse_fit(arguments: list[str]) -> dict[str, Any]:
    parser = _Parser(prog="descent-lab fit", description="Fit a model to a table.")
    parser.add_argument("path", metavar="file", type=Path, help=_KINDS_OF_FILE)
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")
    parser.add_argument(
        "--predict", metavar="FILE", type=Path, help="predict each row of a second table"
    )
    parser.add_argument(
        "--report", metavar="FILE.html", type=Path, help="also write a page to print or hand on"
    )
    return _parse(parser, arguments, OPTIONS, _TYPED_AS)


def parse_check(arguments: list[str]) -> dict[str, Any]:
    parser = _Parser(
        prog="descent-lab check",
        description="Say what each loop does, from the θs that it printed.",
    )
    parser.add_argument("path", metavar="table", type=Path, help=_KINDS_OF_FILE)
    parser.add_argument(
        "outputs", metavar="output", nargs="+", help="a loop's printed text, or a folder of them"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    # The rest of the optimizer's settings, and the scaling, are found from the steps.
    names = [
        name for name, one in OPTIONS.items() if one.phase != "run" and name not in _NOT_FOR_LOOPS
    ]
    return _parse(parser, arguments, [*names, "learning_rate"], _TYPED_AS | _CHECKED_AS)


def _parse(
    parser: _Parser, arguments: list[str], names: Iterable[str], typed_as: dict[str, dict[str, Any]]
) -> dict[str, Any]:
    """The options that were given. `Request` checks their values."""
    groups = {t: parser.add_argument_group(t) for t in ("model", *reversed(_GROUPS.values()))}
    for name in names:
        if OPTIONS[name].option:
            _add(groups[_GROUPS.get(OPTIONS[name].phase, "model")], name, typed_as)
    parsed = vars(parser.parse_intermixed_args(arguments))
    return {name: value for name, value in parsed.items() if value is not None}


def request_in(given: dict[str, Any]) -> Request:
    """The rest of what was given, such as the files, is the command's own."""
    return Request.of({name: value for name, value in given.items() if name in OPTIONS}, FLAGS)
