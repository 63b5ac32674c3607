"""The text of a lesson, as the sections that are shown."""

import re
from dataclasses import dataclass

TRY, TRY_IN_THE_APP, WHY = "try", "try in the app", "why"  # the kinds of section with a role
_STANDARD_ORDER = ("Predict", "Try", "Try in the app", "Why")
_STANDARD_HEADING = re.compile(rf"## +({'|'.join(_STANDARD_ORDER)}) *")
_ANY_HEADING = re.compile(r" {0,3}##(?!#)\s*+(.+)")
_FENCE = re.compile(r"\s*+(?:(?:[-*+]|\d++[.)]) ++)?(`{3,}+(?!.*`)|~{3,}+)(.*)")


@dataclass(frozen=True)
class Section:
    title: str  # empty for the text above the first heading
    text: str

    @property
    def kind(self) -> str:
        """The title's words alone, so that "Why?" and "3. why" are folded as "Why" is."""
        return " ".join(re.findall(r"[^\W\d_]+", self.title)).casefold()


def _fenced(lines: list[str]) -> set[int]:
    """The lines in code blocks. None if a block is left open, lest it swallow and show a Why."""
    inside, fence = set(), ""
    for number, line in enumerate(lines):
        found = _FENCE.fullmatch(line)
        if not fence:
            fence = found[1] if found else ""
        elif not (found and found[1].startswith(fence)):
            inside.add(number)
        elif found[2].strip():  # it names a language, so it opens the next block
            return set()
        else:
            fence = ""
    return set() if fence else inside


def _split(body: str, heading: re.Pattern[str]) -> list[Section]:
    """The first section is the text above any heading."""
    lines = body.split("\n")
    code = _fenced(lines)
    parts: list[tuple[str, list[str]]] = [("", [])]
    for number, line in enumerate(lines):
        if number not in code and (found := heading.fullmatch(line)):
            parts.append((re.sub(r"\s#++$", "", found[1].rstrip()).rstrip(), []))
        else:
            parts[-1][1].append(line)
    return [Section(title, "\n".join(text).strip()) for title, text in parts]


def standard_layout(body: str) -> tuple[list[Section], list[Section]] | None:
    """The shown and unshown sections of a lesson with Predict, Try and Why.

    Stored lessons rely on it: they may keep notes above the first, or more answers below Why.
    """
    written = _split(body, _STANDARD_HEADING)
    last = {section.title: section for section in written}
    if not {"Predict", "Try", "Why"} <= last.keys():
        return None
    shown = [last[title] for title in _STANDARD_ORDER if title in last]
    return shown, [section for section in written if section not in shown]


def as_written(body: str, title: str) -> list[Section]:
    above, *sections = _split(body, _ANY_HEADING)
    first_line, _, rest = above.text.partition("\n")
    if first_line.casefold().split() == ["#", *title.casefold().split()]:  # the page shows it
        above = Section("", rest.strip())
    return [above, *sections] if above.text else sections
