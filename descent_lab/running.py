"""What the commands that read a table share: its settings, its file, and how they refuse."""

import os
import shlex
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from core.design.dataset import Dataset
from core.errors import InputError
from core.objective.models import MODELS
from core.settings import FIELDS, Settings
from core.settings.effects import models_that_take
from core.settings.fields import LOSS_SETTINGS, PERIODIC_SCHEDULES
from core.settings.reading import READING, ReadOptions
from core.wording import quote
from data.preparing.prepare import prepare
from data.preparing.targets import classifier_for, likely_classes
from data.reading import read_table
from data.reading.limits import check_size
from data.table import Ambiguous, Answer, Table
from descent_lab.options import flag_of
from descent_lab.printing import one_line, spell_out_on_narrow_consoles

REFUSED = 2


def settings_of(given: dict[str, Any]) -> Settings:
    values = {"schedule": "decay"} if "decay" in given else {}
    values |= {name: given[name] for name in given if name in FIELDS}
    settings = Settings(safeguards=True).changed(values)
    model = MODELS[settings.model]
    if (settings.strength or "rule" in given) and model.penalty == "never":
        raise InputError("--lambda needs a penalized model, such as --model ridge.")
    for name in ("l1_ratio", *LOSS_SETTINGS):
        models = models_that_take(name)
        if given.get(name) not in (None, getattr(model, name, None)) and model.name not in models:
            raise InputError(f"{flag_of(name)} needs --model {' or '.join(models)}.")
    if "period" in given and settings.schedule not in PERIODIC_SCHEDULES:
        raise InputError("--period needs --schedule step or cosine.")
    if settings.schedule == "search" and settings.solver != "gd":
        raise InputError("--schedule search needs --solver gd.")
    return settings


def _about_the_guess(table: Table, dataset: Dataset, settings: Settings) -> str:
    note = f"The target {quote(dataset.target_name)} is a guess. Choose one with --target"
    is_regression = not MODELS[settings.model].classifies
    if is_regression and (classes := likely_classes(table, dataset.target_name)):
        options = ["--model", str(classifier_for(classes)), "--target", classes.name]
        return f"{note}; to classify {quote(classes.name)}, pass {shlex.join(options)}."
    return f"{note}."


def content_of(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}.") from None


def read(given: dict[str, Any], settings: Settings) -> tuple[Table, Dataset, list[str]]:
    """The table, its prepared rows, and a note if the target is a guess."""
    options = ReadOptions(**{name: given[name] for name in READING if name in given})
    table = read_table(content_of(given["path"]), options)
    for name, _ in options.kinds:
        table.column(name)
    dataset = prepare(table, settings)
    if dataset.unheeded:
        raise InputError(dataset.unheeded[0])
    guess = [] if settings.target is not None else [_about_the_guess(table, dataset, settings)]
    return table, dataset, guess


def _as_option(answer: Answer) -> str:
    flag, value = flag_of(answer.option), answer.value
    if isinstance(value, bool):
        return flag if value else flag.replace("--", "--no-")
    if isinstance(value, tuple):
        return f"{flag} {shlex.join(value)}"
    if answer.option in ("missing", "real"):  # with =, or a minus sign could begin an option
        return f"{flag}={shlex.quote(value)}"
    return f"{flag} {value!r}"


def how_to_settle(answers: Iterable[Answer]) -> str:
    return f" Pass {' or '.join(map(_as_option, answers))}."


def run(output: Callable[[], Iterable[str]]) -> int:
    """Prints the output, or else its refusal, and returns the exit code."""
    spell_out_on_narrow_consoles()
    try:
        sys.stdout.writelines(output())
        sys.stdout.flush()
    except InputError as refusal:
        hint = how_to_settle(refusal.choices.values()) if isinstance(refusal, Ambiguous) else ""
        print(one_line(f"{refusal}{hint}"), file=sys.stderr)
        return REFUSED
    except BrokenPipeError:  # as after `| head`; Python would complain again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
