"""`descent-lab fit`: the app's reading and fitting, without the app."""

import json
import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.design.dataset import Dataset
from core.diagnosis.judge import verdicts
from core.errors import InputError
from core.fitting.descent import Descent
from core.fitting.fit import Fit, Formulation, Split
from core.fitting.report import Report, report
from core.fitting.selection import chosen_by
from core.objective.models import MODELS
from core.settings import FIELDS, Settings
from core.settings.effects import is_unused_by, models_that_take
from core.settings.fields import LOSS_SETTINGS, PERIODIC_SCHEDULES
from core.settings.reading import READING, ReadOptions
from core.wording import quote
from data.predicting.answers import Answers
from data.predicting.matching import NewRows
from data.predicting.reading import read_like
from data.preparing.prepare import prepare
from data.preparing.targets import classifier_for, likely_classes
from data.reading import read_table
from data.reading.limits import check_size
from data.table import Ambiguous, Answer, Table
from descent_lab import predictions
from descent_lab.options import flag_of, parse
from descent_lab.printing import one_line, readable, spell_out_on_narrow_consoles

REFUSED = 2


def _settings(given: dict[str, Any]) -> Settings:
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


def _idle_options(given: dict[str, Any], solver: str) -> list[str]:
    """Without this note, a learning rate that was never used could be blamed for the result."""
    flags = [flag_of(name) for name in FIELDS if name in given and is_unused_by(solver, name)]
    return [f"No effect with --solver {solver}: {', '.join(flags)}."] if flags else []


def _about_the_guess(table: Table, dataset: Dataset, settings: Settings) -> str:
    note = f"The target {quote(dataset.target_name)} is a guess. Choose one with --target"
    is_regression = not MODELS[settings.model].classifies
    if is_regression and (classes := likely_classes(table, dataset.target_name)):
        options = ["--model", str(classifier_for(classes)), "--target", classes.name]
        return f"{note}; to classify {quote(classes.name)}, pass {shlex.join(options)}."
    return f"{note}."


def _content(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}.") from None


def _second_table(path: Path, fitted: Table, dataset: Dataset) -> Table:
    content = _content(path)
    try:
        return read_like(content, fitted, dataset.column_names)
    except InputError as refusal:
        hint = ""
        if isinstance(refusal, Ambiguous):
            # An option holds for both files, so it must not overrule what the first has shown.
            choices, shown = refusal.choices.values(), fitted.understood
            free = [a for a in choices if isinstance(getattr(shown, a.option), tuple | None)]
            hint = _how_to_settle(free) if free else " Save it as the fitted table is saved."
        raise InputError(f"Cannot predict from '{path}'. {refusal}{hint}") from None


def _fit(given: dict[str, Any]) -> Iterator[str]:
    """Every refusal comes before the first text."""
    settings = _settings(given)
    options = ReadOptions(**{name: given[name] for name in READING if name in given})
    table = read_table(_content(given["path"]), options)
    for name, _ in options.kinds:
        table.column(name)
    dataset = prepare(table, settings)
    if dataset.unheeded:
        raise InputError(dataset.unheeded[0])
    guess = [] if settings.target is not None else [_about_the_guess(table, dataset, settings)]
    second = _second_table(given["predict"], table, dataset) if "predict" in given else None
    del table

    design, notes = Split.of(dataset, settings).design, _idle_options(given, settings.solver)
    if "rule" in given:
        rule, seed = given["rule"], settings.split_seed
        strength, note = chosen_by(rule, Formulation.of(design, settings), seed)
        settings, notes = replace(settings, strength=strength), [note, *notes]
    fit = Fit.of(design, settings)
    descent = None if settings.solver == "exact" else Descent.of(fit, settings)
    result = report(fit, descent)
    result["notes"] = [*guess, *result["notes"], *notes]
    if descent:
        result["verdict"] = verdicts(fit, settings, descent)[0].sentence
    if second is None:
        yield f"{_json(result) if given['json'] else readable(result)}\n"
        return

    rows = NewRows.of(second, fit)
    answers = Answers.of(fit, rows, descent)
    result["notes"] += [f"{given['predict'].name}: {note}" for note in answers.notes]
    if given["json"]:
        yield _json(result).removesuffix("\n}") + ',\n "predictions": ['
        yield from predictions.as_json(answers)
        yield "\n ]\n}\n"
    else:
        yield f"{readable(result)}\n\n"
        yield from predictions.as_table(answers, rows.lines)


def _json(result: Report) -> str:
    return json.dumps(result, allow_nan=False, indent=1)


def _as_option(answer: Answer) -> str:
    flag, value = flag_of(answer.option), answer.value
    if isinstance(value, bool):
        return flag if value else flag.replace("--", "--no-")
    if isinstance(value, tuple):
        return f"{flag} {shlex.join(value)}"
    if answer.option in ("missing", "real"):  # with =, or a minus sign could begin an option
        return f"{flag}={shlex.quote(value)}"
    return f"{flag} {value!r}"


def _how_to_settle(answers: Iterable[Answer]) -> str:
    return f" Pass {' or '.join(map(_as_option, answers))}."


def main(arguments: list[str]) -> int:
    spell_out_on_narrow_consoles()
    try:
        sys.stdout.writelines(_fit(parse(arguments)))
        sys.stdout.flush()
    except InputError as refusal:
        hint = _how_to_settle(refusal.choices.values()) if isinstance(refusal, Ambiguous) else ""
        print(one_line(f"{refusal}{hint}"), file=sys.stderr)
        return REFUSED
    except BrokenPipeError:  # as after `| head`; Python would complain again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
