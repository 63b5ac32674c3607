"""Read a table and prepare its rows. Where the page would ask, name the options that answer."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from core.design.dataset import Dataset
from core.errors import InputError
from core.objective.models import MODELS
from core.wording import quote
from data.preparing.targets import classifier_for, likely_classes
from data.reading import read_table
from data.reading.limits import check_size
from data.table import Ambiguous, Answer, Table
from descent_lab.request import Request
from ui.compute.experiment import Experiment, Prepared
from ui.compute.scheduler import Scheduler

if TYPE_CHECKING:  # the command must not wait for it
    import pandas as pd


def content_of(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}.") from None


def how_to_settle(answers: Iterable[Answer], request: Request) -> str:
    ways = []
    for answer in answers:
        corrections = dict(answer.added_to(request.settings.reading))
        ways.append(request.spelling.of({answer.option: corrections[answer.option]}))
    return f" Pass {' or '.join(ways)}." if ways else ""


@contextmanager
def _naming_the_answers(request: Request) -> Iterator[None]:
    try:
        yield
    except Ambiguous as question:
        raise InputError(f"{question}{how_to_settle(question.choices.values(), request)}") from None


def read(source: "Path | pd.DataFrame", request: Request, needed: Collection[str] = ()) -> Table:
    with _naming_the_answers(request):
        if isinstance(source, Path):
            return read_table(content_of(source), request.reading, needed=needed)
        from data.reading.frame import OF_A_FILE, read_frame

        if idle := [name for name, _ in request.settings.reading if name in OF_A_FILE]:
            raise InputError(f"{request.spelling.name(idle[0])} is for a file, not a DataFrame.")
        return read_frame(source, request.reading)


def prepare(table: Table, request: Request) -> tuple[Experiment, list[str]]:
    """With a note if the target is a guess. What the page would set aside is refused here."""
    settings = request.settings
    for name in (*dict(request.reading.kinds), *settings.kept_features, *settings.dropped_features):
        table.column(name)
    with _naming_the_answers(request):
        prepared = Prepared.of(table, settings)
    dataset = prepared.unedited
    if dataset.unheeded:
        raise InputError(dataset.unheeded[0])
    for name in settings.features or () if dataset.formula else ():
        if table.column(name).name not in dataset.column_names:
            raise InputError(f"The formula does not use the feature {quote(name)}.")
    notes = [_about_the_guess(table, dataset, request)] if settings.target is None else []
    # No later call could ask the cache for this work, and there it would keep the rows alive.
    return Experiment(prepared, settings, Scheduler(is_private=True)), notes


def _about_the_guess(table: Table, dataset: Dataset, request: Request) -> str:
    option = request.spelling.name("target")
    note = f"The target {quote(dataset.target_name)} is a guess. Choose one with {option}"
    is_regression = not (dataset.classes or MODELS[request.settings.model].is_network)
    if is_regression and (classes := likely_classes(table, dataset.target_name)):
        options = request.spelling.of({"model": classifier_for(classes), "target": classes.name})
        return f"{note}; to classify {quote(classes.name)}, pass {options}."
    return f"{note}."
