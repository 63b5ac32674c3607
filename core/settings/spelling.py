"""Settings as their users write them: as options of the command, or as keywords in Python."""

import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any

from core.settings.fields import DECLARED, UPLOAD, Settings
from core.settings.reading import READING, ReadOptions

OPTIONS = DECLARED | READING
# What holds where no option is written: as for a new upload, but with no run unless one is named.
USUAL = Settings(sample=UPLOAD, safeguards=True, solver="exact")
AS_DICTS = ("baselines", "kinds")  # pairs of a column and a value
_NEEDS_NO_QUOTES = re.compile(r"-?\w(?:[\w./-]*\w)?", re.ASCII)
# What sh, PowerShell or cmd.exe would act on even within double quotes.
_ACTIVE = re.compile(r'["“”„`]|\$[^ )]|![^ ]|!$|%[A-Za-z_][^%]*%|\\(?:[\\$]|$)')


class Spelling(ABC):
    @abstractmethod
    def name(self, setting: str) -> str: ...

    @abstractmethod
    def of(self, values: Mapping[str, Any]) -> str:
        """What a user would type to give these settings."""


class _Keywords(Spelling):
    def name(self, setting: str) -> str:
        return f"'{setting}'"

    def of(self, values: Mapping[str, Any]) -> str:
        plain = {name: dict(v) if name in AS_DICTS else _as_lists(v) for name, v in values.items()}
        return ", ".join(f"{name}={value!r}" for name, value in plain.items())


def _as_lists(value: Any) -> Any:
    return [_as_lists(item) for item in value] if isinstance(value, tuple | list) else value


class _Flags(Spelling):
    def name(self, setting: str) -> str:
        option = OPTIONS[setting].option
        return f"--{(option and option.flag) or setting.replace('_', '-')}"

    def of(self, values: Mapping[str, Any]) -> str:
        return " ".join(part for item in values.items() for part in self._parts(*item))

    def _parts(self, setting: str, value: Any) -> Iterator[str]:
        flag = self.name(setting)
        if isinstance(value, bool):
            if value != getattr(Settings if setting in DECLARED else ReadOptions, setting):
                yield flag if value else flag.replace("--", "--no-")
        elif setting == "hidden":
            yield f"{flag} {shell_word(','.join(map(str, value)) or '0')}"
        elif setting == "start":
            yield f"{flag}={shell_word(','.join(map(repr, value)))}"
        else:
            for item in value if isinstance(value, tuple | list) else [value]:
                if isinstance(item, tuple | list):
                    yield " ".join([flag, *map(shell_word, item)])
                else:  # a minus sign could begin an option, unless it follows =
                    text = r"\t" if item == "\t" else str(item)
                    yield f"{flag}{'=' if text.startswith('-') else ' '}{shell_word(text)}"


KEYWORDS, FLAGS = _Keywords(), _Flags()


def suits_any_shell(text: str) -> bool:
    return text.isprintable() and not _ACTIVE.search(text)


def shell_word(text: str) -> str:
    """Double quotes work in every shell, and single ones fail in cmd.exe. Only they keep a text
    such as $x as it is in the others, though."""
    if _NEEDS_NO_QUOTES.fullmatch(text):
        return text
    return f'"{text}"' if suits_any_shell(text) else shlex.quote(text)
