"""`descent-lab fit`: the app's reading and fitting, without the app."""

import argparse
import io
import json
import re
import shlex
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn, get_args

from core.descent import Descent, options_of
from core.errors import InputError
from core.fit import Fit, Split
from core.models import MODELS
from core.report import Report, report
from core.settings import FIELDS, SCHEDULES, Settings, checked
from core.solvers import SOLVERS
from core.verdict import Diagnosis
from data.prepare import prepare
from data.reading import read_table
from data.reading.limits import check_size
from data.table import Ambiguous, Answer, DateOrder, Kind, ReadOptions
from descent_lab.printing import SPELT_OUT, one_line, readable

REFUSED = 2
_KINDS = "number, date or text"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # argparse would take the start "-1,2" or the number "-1e-3" for an option.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See descent-lab fit --help.")


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="descent-lab fit", description="Fit a model to a table.")
    parser.add_argument("path", metavar="file", type=Path, help="CSV, TSV, aligned text or xlsx")
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")

    add = parser.add_argument_group("model").add_argument
    add("--model", choices=MODELS, help="default: linear")
    add("--target", metavar="NAME", help="default: the last usable column")
    several: dict[str, Any] = {"action": "extend", "nargs": "+", "metavar": "NAME"}
    add("--feature", dest="features", **several, help="default: the other usable columns")
    add("--categorical", **several, help="treat a number column as categories")
    add("--positive", metavar="LABEL", help="default: the larger number, yes/true, or the last")
    add("--lambda", dest="strength", type=float, metavar="L", help="the penalty's strength")
    add("--l1-ratio", type=float, metavar="R", help="default: 0.5 for elastic net, otherwise 0")
    add("--degree", type=int, metavar="D", help="add polynomial terms")
    add("--no-standardize", dest="standardize", action="store_false")
    add("--no-intercept", dest="intercept", action="store_false")

    add = parser.add_argument_group("optimizer").add_argument
    add("--solver", choices=["exact", *SOLVERS], default="exact", help="default: exact")
    add("--learning-rate", type=float, metavar="A", help="default: chosen from the data")
    add("--steps", type=int, metavar="N", help="the budget; default: 10,000")
    add("--start", type=numbers, metavar="V,V,...", help="in the optimizer's coordinates")
    add("--random-start", action="store_true", help="start from a point drawn with --seed")
    add("--schedule", choices=SCHEDULES, help="a constant rate, decay, or line search (gd)")
    add("--decay", type=float, metavar="D", help="the rate at step t is A / (1 + D t)")
    add("--beta", type=float, metavar="B", help="momentum")
    add("--min-change", type=float, metavar="C", help="stop when the cost changes by less")
    add("--batch-size", type=int, metavar="B", help="rows in a step of sgd; default: 8")
    add("--seed", type=int, metavar="S", help="for batches and the random start; default: 0")

    add = parser.add_argument_group("reading (found from the file unless given)").add_argument
    add("--sheet", metavar="NAME")
    add("--encoding", metavar="NAME")
    add("--separator", metavar="CHARACTER", type=lambda text: "\t" if text == r"\t" else text)
    add("--decimal", choices=[".", ","], metavar="MARK")
    add("--header", action=argparse.BooleanOptionalAction)
    add("--skip-lines", type=int, metavar="N")
    add("--date-order", choices=get_args(DateOrder))
    add("--missing", action="append", metavar="CODE", help="stands for a gap; also COLUMN=CODE")
    add("--real", action="append", metavar="VALUE", help="only looks like a code for a gap")
    add("--read-as", dest="kinds", action="append", nargs=2, metavar=("NAME", "KIND"), help=_KINDS)
    add("--keep-totals", action="store_true", help="rows that look like totals are data")
    return parser


def _flag(name: str) -> str:
    return "--" + {"strength": "lambda", "kinds": "read-as"}.get(name, name.replace("_", "-"))


def _settings(given: dict[str, Any]) -> Settings:
    values = {"schedule": "decay"} if "decay" in given else {}
    for name in (name for name in given if name in FIELDS):
        try:
            values[name] = checked(name, given[name])
        except ValueError as expected:
            raise InputError(f"{_flag(name)} must be {expected}.") from None
    if any(kind not in get_args(Kind) for _, kind in given.get("kinds", ())):
        raise InputError(f"--read-as takes a column's name and then {_KINDS}.")
    settings = Settings().changed(values)
    model = MODELS[settings.model]
    if settings.strength and model.penalty == "never":
        raise InputError("--lambda needs a penalized model, such as --model ridge.")
    if settings.l1_ratio not in (None, model.l1_ratio) and not model.mixes:
        raise InputError("--l1-ratio needs --model elastic-net, logistic or softmax.")
    if settings.schedule == "search" and settings.solver != "gd":
        raise InputError("--schedule search needs --solver gd.")
    return settings


def _idle_options(given: dict[str, Any], solver: str) -> list[str]:
    """A note, lest a learning rate that was never used be taken for the cause of the result."""
    tuning = ["learning_rate", "decay", "beta", "batch_size"]
    if solver in SOLVERS:
        idle = [name for name in tuning if name not in options_of(SOLVERS[solver])]
    else:
        idle = [*tuning, "steps", "start", "min_change"]
    flags = [_flag(name) for name in idle if name in given]
    return [f"No effect with --solver {solver}: {', '.join(flags)}."] if flags else []


def _fit(given: dict[str, Any]) -> Report:
    settings = _settings(given)
    try:
        check_size(given["path"].stat().st_size)
        content = given["path"].read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read '{given['path']}': {error.strerror}.") from None
    options = {
        option.name: given[option.name] for option in fields(ReadOptions) if option.name in given
    }
    table = read_table(content, ReadOptions(**options))
    for name, _ in given.get("kinds", ()):
        table.column(name)
    dataset = prepare(table, settings)
    del content, table

    fit = Fit.of(Split.of(dataset, settings).design, settings)
    if settings.solver == "exact":
        result = report(fit)
    else:
        descent = Descent.of(fit, settings)
        result = report(fit, descent) | {"verdict": Diagnosis(fit, settings)(descent).sentence}
    result["notes"] += _idle_options(given, settings.solver)
    return result


def _as_option(answer: Answer) -> str:
    flag, value = _flag(answer.option), answer.value
    if isinstance(value, bool):
        return flag if value else flag.replace("--", "--no-")
    if isinstance(value, tuple):
        return f"{flag} {shlex.join(value)}"
    if answer.option in ("missing", "real"):  # with =, or a minus sign could begin an option
        return f"{flag}={shlex.quote(value)}"
    return f"{flag} {value!r}"


def _how_to_settle(question: Ambiguous) -> str:
    return f" Pass {' or '.join(map(_as_option, question.choices.values()))}."


def main(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a narrow console must not turn λ into a crash
            stream.reconfigure(errors=SPELT_OUT)
    try:
        given = vars(_parser().parse_args(arguments))
        result = _fit({name: value for name, value in given.items() if value is not None})
    except InputError as refusal:
        hint = _how_to_settle(refusal) if isinstance(refusal, Ambiguous) else ""
        print(one_line(f"{refusal}{hint}"), file=sys.stderr)
        return REFUSED
    print(json.dumps(result, allow_nan=False, indent=1) if given["json"] else readable(result))
    return 0
