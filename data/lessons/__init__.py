"""Lessons: Markdown files that open with their settings. docs/teaching.md gives the format."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from core.errors import BadSetting, InputError
from core.settings import FIELDS, Settings
from core.settings.effects import without_a_table
from core.wording import quote
from data import classroom
from data.lessons.sections import Section, as_written, standard_layout
from data.reading.encoding import to_utf8

KEYS = ("title", "paused", "concealed", "settings", "try")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)


@dataclass(frozen=True)
class Lesson:
    path: Path
    title: str
    opening: Settings
    tries: dict[str, Settings]  # by the label of the button
    sections: tuple[Section, ...]  # in the order shown
    unshown: tuple[Section, ...]  # what the standard layout leaves out
    is_standard: bool  # whether it has Predict, Try and Why
    opens_paused: bool
    opens_concealed: bool  # on the data alone, until the student has made a prediction
    written: dict[str | None, dict[str, Any]]  # under [settings], and under each try
    unknown_keys: tuple[str, ...]

    def views(self, settings: Settings) -> tuple[str, ...]:
        if settings.entrants:
            return ("race",)
        alone = [each for each in (self.opening, *self.tries.values()) if not each.entrants]
        return tuple(dict.fromkeys(each.view for each in alone or [settings]))

    def waits(self, settings: Settings) -> bool:
        """Whether the stage opens paused: on the opening run, in any view that shows it."""
        is_same_run = settings.key("run") == self.opening.key("run")
        return self.opens_paused and is_same_run and settings.entrants == self.opening.entrants

    def is_untouched(self, settings: Settings) -> bool:
        """A line that is being fitted by hand is part of the prediction."""
        is_opening = replace(settings, start=self.opening.start, present=False) == self.opening
        return is_opening and (settings == self.opening or settings not in self.tries.values())


def lesson_files() -> dict[str, Path]:
    """Each is under the name that a link uses, which omits a built-in file's leading number."""
    own = {path.stem.partition("-")[2]: path for path in sorted(Path(__file__).parent.glob("*.md"))}
    return classroom.lessons() | own


def by_heading(names: Iterable[str]) -> dict[str, list[str]]:
    """The class's lessons and the built-in ones. A heading with no lessons is left out."""
    groups: dict[str, list[str]] = {}
    for name in names:
        heading = "Your class" if name.startswith(classroom.PREFIX) else "Built-in lessons"
        groups.setdefault(heading, []).append(name)
    return groups


def read_lesson(path: Path) -> Lesson:
    try:
        text = to_utf8(path.read_bytes(), None)[0].decode("utf-8-sig")
    except OSError as fault:
        raise unreadable(path, f"{fault.strerror}.") from None
    except InputError:
        raise unreadable(path, "It is not plain text. Save it as UTF-8.") from None
    try:
        return _parse(path, "\n".join(text.splitlines()))
    except (InputError, ValueError, RecursionError) as fault:
        raise unreadable(path, str(fault)) from None


def unreadable(path: Path, fault: str) -> InputError:
    return InputError(f"The lesson '{path.name}' cannot be read. {fault}")


def heading_of(label: str | None) -> str:
    """The heading as it is written in the file."""
    return "[settings]" if label is None else f'[try."{label}"]'


def _changed(settings: Settings, label: str | None, written: dict[str, Any]) -> Settings:
    try:
        changed = settings.changed(written)
    except BadSetting as bad:
        fault = f"{quote(bad.name)} must be {bad.expected}{_hint(bad, written[bad.name])}."
        raise InputError(f"Under {heading_of(label)}, {fault}") from None
    if changed.view_fault:
        raise InputError(f"Under {heading_of(label)}, {changed.view_fault}")
    return changed


def _hint(bad: BadSetting, value: object) -> str:
    if bad.name not in FIELDS:
        return "".join(f", such as '{name}'" for name in get_close_matches(bad.name, FIELDS, 1))
    wants_a_number = bad.expected.startswith(("a number", "a whole number"))
    return ", without quotation marks" if wants_a_number and isinstance(value, str) else ""


def _parse(path: Path, text: str) -> Lesson:
    parts = re.split(r"^\+\+\+ *$", text, maxsplit=2, flags=re.MULTILINE)
    if len(parts) < 3:
        raise InputError("It must open with its settings between two lines of +++.")
    head = tomllib.loads(parts[1])
    title, settings, tries = head.get("title"), head.get("settings", {}), head.get("try", {})
    tables = [settings, *tries.values()] if isinstance(tries, dict) else [tries]
    if not isinstance(title, str) or not all(isinstance(table, dict) for table in tables):
        raise InputError('It needs a title, and settings under [settings] and [try."a label"].')
    body = _COMMENT.sub("", parts[2])
    standard = standard_layout(body)
    sections, unshown = standard or (as_written(body, title), [])
    opening = _changed(Settings(), None, settings)
    return Lesson(
        path=path,
        title=title,
        opening=without_a_table(opening).from_format_1(),
        tries={
            label: without_a_table(_changed(opening, label, own)).from_format_1()
            for label, own in tries.items()
        },
        sections=tuple(sections),
        unshown=tuple(unshown),
        is_standard=standard is not None,
        opens_paused=head.get("paused") is True,
        opens_concealed=head.get("concealed") is True,
        written={None: settings} | tries,
        unknown_keys=tuple(key for key in head if key not in KEYS),
    )
