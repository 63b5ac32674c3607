"""Lessons: Markdown files that open with their settings. docs/teaching.md gives the format."""

import re
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

from core.errors import InputError
from core.settings import Settings
from core.wording import quoted
from data import classroom

_KEYS = ("title", "paused", "concealed", "settings", "try")
_SECTIONS = ("Predict", "Try", "Why")


@dataclass(frozen=True)
class Lesson:
    title: str
    opening: Settings
    tries: dict[str, Settings]  # by the label of the button
    predict: str
    instructions: str
    explanation: str
    opens_paused: bool
    opens_concealed: bool  # on the data alone, until the student has made a prediction
    warning: str  # of a key that has no effect; the lesson opens all the same

    def views(self, settings: Settings) -> tuple[str, ...]:
        if settings.entrants:
            return ("race",)
        alone = [each for each in (self.opening, *self.tries.values()) if not each.entrants]
        return tuple(dict.fromkeys(each.view for each in alone or [settings]))

    def is_untouched(self, settings: Settings) -> bool:
        """A line that is being fitted by hand is part of the prediction."""
        is_opening = replace(settings, start=self.opening.start, present=False) == self.opening
        return is_opening and (settings == self.opening or settings not in self.tries.values())


def lesson_files() -> dict[str, Path]:
    """By the name that a link uses. The number that orders a built-in file is no part of it."""
    own = {path.stem.partition("-")[2]: path for path in sorted(Path(__file__).parent.glob("*.md"))}
    return own | classroom.lessons()


def read_lesson(path: Path) -> Lesson:
    try:
        return _parse(path.read_text(encoding="utf-8-sig"))
    except (InputError, OSError, ValueError) as fault:
        raise unreadable(path, str(fault)) from None


def unreadable(path: Path, fault: str) -> InputError:
    return InputError(f"The lesson '{path.name}' cannot be read. {fault}")


def _parse(text: str) -> Lesson:
    parts = re.split(r"^\+\+\+ *$", text, maxsplit=2, flags=re.MULTILINE)
    if len(parts) < 3:
        raise InputError("It must open with its settings between two lines of +++.")
    head = tomllib.loads(parts[1])
    title, settings, tries = head.get("title"), head.get("settings", {}), head.get("try", {})
    tables = [settings, *tries.values()] if isinstance(tries, dict) else [tries]
    if not isinstance(title, str) or not all(isinstance(table, dict) for table in tables):
        raise InputError('It needs a title, and settings under [settings] and [try."a label"].')
    # Streamlit sets a formula apart only if its $$ stand on lines of their own.
    body = re.sub(r"^\$\$(.+)\$\$ *$", r"$$\n\1\n$$", parts[2], flags=re.MULTILINE)
    _, *pieces = re.split(rf"^## +({'|'.join(_SECTIONS)}) *$", body, flags=re.MULTILINE)
    sections = dict(zip(pieces[::2], pieces[1::2], strict=True))
    if missing := [name for name in _SECTIONS if name not in sections]:
        raise InputError(f"It has no section '## {missing[0]}'.")
    opening = Settings().changed(settings)
    attempts = {label: opening.changed(changes).from_format_1() for label, changes in tries.items()}
    opening = opening.from_format_1()
    predict, instructions, explanation = (sections[name].strip() for name in _SECTIONS)
    for each in (opening, *attempts.values()):
        if each.view_fault:
            raise InputError(each.view_fault)
    unknown = quoted(key for key in head if key not in _KEYS)
    warning = unknown and f"it has {unknown} where only {quoted(_KEYS)} are known"
    opens = head.get("paused") is True, head.get("concealed") is True
    return Lesson(title, opening, attempts, predict, instructions, explanation, *opens, warning)
