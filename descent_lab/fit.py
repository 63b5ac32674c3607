"""`descent-lab fit`: the app's reading and fitting, without the app."""

import json
from collections.abc import Iterator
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
from core.settings import FIELDS
from core.settings.effects import is_unused_by
from data.predicting.answers import Answers
from data.predicting.matching import NewRows
from data.predicting.reading import read_like
from data.table import Ambiguous, Table
from descent_lab import predictions
from descent_lab.options import flag_of, parse_fit
from descent_lab.printing import readable
from descent_lab.running import content_of, how_to_settle, read, run, settings_of


def _idle_options(given: dict[str, Any], solver: str) -> list[str]:
    """Without this note, a learning rate that was never used could be blamed for the result."""
    flags = [flag_of(name) for name in FIELDS if name in given and is_unused_by(solver, name)]
    return [f"No effect with --solver {solver}: {', '.join(flags)}."] if flags else []


def _second_table(path: Path, fitted: Table, dataset: Dataset) -> Table:
    content = content_of(path)
    try:
        return read_like(content, fitted, dataset.column_names)
    except InputError as refusal:
        hint = ""
        if isinstance(refusal, Ambiguous):
            # An option holds for both files, so it must not overrule what the first has shown.
            choices, shown = refusal.choices.values(), fitted.understood
            free = [a for a in choices if isinstance(getattr(shown, a.option), tuple | None)]
            hint = how_to_settle(free) if free else " Save it as the fitted table is saved."
        raise InputError(f"Cannot predict from '{path}'. {refusal}{hint}") from None


def _fit(given: dict[str, Any]) -> Iterator[str]:
    """Every refusal comes before the first text."""
    settings = settings_of(given)
    table, dataset, guess = read(given, settings)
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


def main(arguments: list[str]) -> int:
    return run(lambda: _fit(parse_fit(arguments)))
