"""The command and the Python call that give a fit again."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from core.settings import DECLARED, FIELDS, Settings
from core.settings.effects import why_idle
from core.settings.spelling import FLAGS, KEYWORDS, OPTIONS, USUAL, shell_word, suits_any_shell
from data import classroom
from ui.compute.experiment import Experiment

GivenAs = Literal["file", "frame", "arrays"]
_LONGEST_ON_ONE_LINE = 55


def file_name(settings: Settings) -> str | None:
    """There is none for a sample."""
    if settings.sample.startswith(classroom.PREFIX):
        return settings.sample.removeprefix(classroom.PREFIX)
    return settings.file if settings.has_own_table else None


def _options(experiment: Experiment, is_a_run: bool) -> dict[str, Any]:
    """Only what had an effect. The page keeps more, which the command would refuse."""
    settings, dataset = experiment.settings, experiment.prepared.unedited
    sources = dataset.sources
    phases = ("dataset", "design", "fit", "run") if is_a_run else ("dataset", "design", "fit")
    logged = [source.name for source in sources if source.is_logged]
    values = {name: getattr(settings, name) for name in FIELDS if DECLARED[name].phase in phases}
    values |= {
        "target": dataset.target_name,
        "log": (*logged, dataset.target_name) if dataset.target_is_logged else tuple(logged),
        "interactions": tuple((sources[a].name, sources[b].name) for a, b in dataset.interactions),
        "baselines": tuple(
            (source.name, source.categories[0])
            for source in sources
            if source.categories and source.name in dict(settings.baselines)
        ),
        "guess": Settings.guess,
        "many_starts": False,
    }
    if dataset.formula:  # the start chooses among equally good fits
        features = tuple(name for name in settings.features or () if name in dataset.column_names)
        values |= {"start": settings.start, "features": features or None}
    if settings.has_hidden_layers:
        values["random_start"] = False
    else:  # none held out is the default
        values["holdout"] = settings.holdout or None
    if settings.features is not None:
        values |= {"kept_features": (), "dropped_features": ()}
    alone = replace(settings, entrants=())  # the report is of one run, even beside a race
    return {
        name: value
        for name, value in values.items()
        if value != getattr(USUAL, name) and not why_idle(name, alone)
    } | dict(settings.reading)


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _texts_in(item)


def command(experiment: Experiment, file: str, is_a_run: bool) -> str | None:
    """There is none if it lacks an option, or if some shell would take a name for code."""
    options = _options(experiment, is_a_run)
    if not all(OPTIONS[name].option for name in options):
        return None
    texts = _texts_in([file, *(value for name, value in options.items() if name != "separator")])
    if not all(map(suits_any_shell, texts)):
        return None
    pairs = [options.get(name, ()) for name in ("interactions", "baselines", "kinds")]
    # Here no = can keep a leading minus sign from passing for an option.
    if any(text.startswith("-") for text in _texts_in([file, pairs])):
        return None
    return f"descent-lab fit {shell_word(file)} {FLAGS.of(options)}"


def call(experiment: Experiment, given_as: GivenAs, file: str | None, is_a_run: bool) -> str:
    options = _options(experiment, is_a_run)
    function, arguments = "fit", [repr(file) if given_as == "file" else "table"]
    if given_as == "arrays":
        function, arguments = "watch", ["X", "y"]
        del options["target"], options["safeguards"]
    arguments += [KEYWORDS.of({name: value}) for name, value in options.items()]
    listed = ", ".join(arguments)
    if len(listed) > _LONGEST_ON_ONE_LINE:
        listed = "\n" + "".join(f"    {argument},\n" for argument in arguments)
    return f"import descent_lab\n\nresult = descent_lab.{function}({listed})\nprint(result)"
