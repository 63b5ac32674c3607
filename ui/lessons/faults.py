"""What is wrong with a lesson, in the words of its file. A link would only fall back."""

import json
from collections.abc import Iterator

from core.errors import InputError
from core.settings import FIELDS, UPLOAD, Settings
from core.settings.effects import misfits, why_idle
from core.surfaces.surface import Surface
from core.wording import quote, quoted
from data.lessons import KEYS, Lesson, heading_of, unreadable
from data.samples import SAMPLES
from data.table import Ambiguous
from ui.compute.experiment import public_experiment
from ui.compute.tables import public_table, public_titles
from ui.lessons.text import MOST_IMAGE_BYTES, missing_images

_OF_GENERATED_SAMPLES = ("size", "noise", "sample_seed")


def _situations(lesson: Lesson) -> dict[str | None, Settings]:
    """The settings of each button by its label, and those of the opening under None."""
    return dict([(None, lesson.opening), *lesson.tries.items()])


def check_names(lesson: Lesson) -> None:
    """Refuses a lesson whose table or columns do not exist."""
    for label, settings in _situations(lesson).items():
        if fault := _unknown_name(settings):
            raise unreadable(lesson.path, f"Under {heading_of(label)}, {fault}")


def _unknown_name(settings: Settings) -> str | None:
    if settings.sample == UPLOAD:
        return None
    if settings.sample not in (known := public_titles()):
        return f"'sample' is {quote(settings.sample)}, and the tables are {quoted(known)}."
    try:
        table = public_table(settings)[0]
    except InputError:  # `faults` says why
        return None
    for key, names in settings.named_columns.items():
        if lacking := [name for name in names if not table.find(name)]:
            return f"'{key}' names {quoted(lacking)}; the columns are {quoted(table.names)}."
    return None


def faults(lesson: Lesson) -> list[str]:
    """What keeps the opening or a button from running as it is written. Each is said once."""
    first: dict[str, str | None] = {}
    for label, settings in _situations(lesson).items():
        if settings.sample != UPLOAD and (fault := _fault(settings)):
            first.setdefault(fault, label)
    return [_placed(lesson, label, fault) for fault, label in first.items()]


def _placed(lesson: Lesson, label: str | None, words: str) -> str:
    return f"In the lesson {quote(lesson.path.name)}, under {heading_of(label)}, {words}"


def _fault(settings: Settings) -> str | None:
    try:
        sizes = _model_sizes(settings)
    except Ambiguous as doubt:
        lines = (_as_toml(answer.added_to(settings.reading)) for answer in doubt.choices.values())
        return (
            f"'sample' is {quote(settings.sample)}, which can be read in more than one way. "
            f"{doubt} Add {' or '.join(lines)}."
        )
    except InputError as refusal:
        if settings.surface:
            return f"'formula' is {quote(settings.formula)}. {refusal}"
        return f"the 'sample' {quote(settings.sample)} cannot be fitted as set. {refusal}"
    found = misfits(settings, *sizes).items()
    return next((f"'{key}' {why}." for key, why in found if _is_needed(key, settings)), None)


def _is_needed(key: str, settings: Settings) -> bool:
    """A pair of axes, say, can fall back to the default, but a run needs its start."""
    return key in ("start", "pins") or (key, settings.view) == ("probe", "probability")


def _harmless_misfits(settings: Settings) -> dict[str, str]:
    try:
        found = misfits(settings, *_model_sizes(settings))
    except InputError:  # `faults` says why
        return {}
    return {key: why for key, why in found.items() if not _is_needed(key, settings)}


def _model_sizes(settings: Settings) -> tuple[int, int]:
    """How many coefficients and features there are."""
    if settings.surface:
        return Surface.of(settings).start_length(settings), 0
    formulation = public_experiment(settings).formulation
    return len(formulation.coefficient_names), formulation.dataset.width


def _as_toml(reading: tuple[tuple[str, object], ...]) -> str:
    pairs = (f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in reading)
    return f"reading = {{{', '.join(pairs)}}}"


def warnings(lesson: Lesson) -> Iterator[str]:
    """They point out what has no effect. The lesson runs all the same."""
    name, situations = quote(lesson.path.name), _situations(lesson)
    if lesson.unknown_keys:
        unknown = quoted(lesson.unknown_keys)
        yield f"The lesson {name} has {unknown}, where only {quoted(KEYS)} have an effect."
    above = "".join(section.text for section in lesson.unshown if not section.title)
    if any(line and not line.startswith("#") for line in above.splitlines()):
        yield f"The lesson {name} has text above its first section, which is not shown."
    for label, written in lesson.written.items():
        for key, value in written.items():
            # What stands under [settings] may be meant for one of the buttons.
            users = situations.values() if label is None else [situations[label]]
            reasons = [_why_idle(key, settings) for settings in users]
            asks_for_nothing = value == FIELDS[key].default or (key, value) == ("strength", 0)
            if all(reasons) and not asks_for_nothing:
                yield _placed(lesson, label, f"'{key}' has no effect {reasons[0]}.")
        for key, why in _harmless_misfits(situations[label]).items():
            if key in written:
                yield _placed(lesson, label, f"'{key}' {why}, so the default is used.")
    for image in missing_images(lesson):
        yield (
            f"The lesson {name} shows {quote(image)}, which is not an image of up to "
            f"{MOST_IMAGE_BYTES >> 20} MB in the class folder."
        )


def repeats(lesson: Lesson) -> Iterator[str]:
    """For `publish` alone: in the app a notice would change how a stored lesson looks."""
    for title in dict.fromkeys(section.title for section in lesson.unshown if section.title):
        yield (
            f"The lesson {quote(lesson.path.name)} has '## {title}' more than once, and only the "
            f"last is shown. To show them all, number them, as in '## Predict 1' and '## Why 1'."
        )


def _why_idle(key: str, settings: Settings) -> str | None:
    sample = SAMPLES.get(settings.sample)
    if key in _OF_GENERATED_SAMPLES and not (sample and sample.generator):
        return f"on {quote(settings.sample)}, which is not a generated sample"
    return why_idle(key, settings)
