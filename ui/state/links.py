"""Settings as the query of an address. docs/sharing.md gives the format."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from core.settings import FIELDS, UPLOAD, Settings, checked
from core.settings.fields import GUESSED
from core.wording import quoted
from ui.state import changes

VERSION = "2"
_HOLD_DATA = ("edits", "probe")
_WRITTEN_AS_TEXT = {name for name, item in FIELDS.items() if item.type in (str, str | None)}


def to_query(settings: Settings) -> dict[str, str]:
    """Names what differs from Settings' defaults, so that a link outlasts a page's opening."""
    query = {"v": VERSION}
    left_out = (*GUESSED, *_HOLD_DATA) if settings.sample == UPLOAD else GUESSED
    for name, item in FIELDS.items():
        value = getattr(settings, name)
        if value != item.default and name not in left_out:
            as_json = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
            query[name] = value if name in _WRITTEN_AS_TEXT else as_json
    return query


def address(settings: Settings) -> str:
    return urlencode(to_query(settings))


def from_query(query: Mapping[str, str], opening: Settings) -> tuple[Settings, list[str]]:
    """The settings, and notices of what could not be used.

    A link typed by hand, without a version, changes only what it names on the page's `opening`.
    """
    notices = []
    if query.get("v", VERSION) not in ("1", VERSION):
        notices.append(
            "This link is in a format this version does not know; it may show another run."
        )
    accepted: dict[str, Any] = {}
    for name, text in query.items():
        if name not in FIELDS:
            continue
        try:
            accepted[name] = checked(name, text if name in _WRITTEN_AS_TEXT else _parsed(text))
        except ValueError as expected:
            notices.append(f"The link's '{name}' should be {expected}, so the default is used.")
    # Mail and chat programs add their own keys, which are no cause for alarm.
    known = (*FIELDS, "v", "lesson")
    if unknown := [name for name in query if name not in known and "utm_" not in name]:
        notices.append(f"The link has settings that this version does not know: {quoted(unknown)}.")
    base = Settings()
    if "v" not in query:  # the opening's own start or columns mean nothing for another table
        base = replace(changes.apply(opening, accepted), standardize=opening.standardize)
    settings = replace(base, **accepted)
    return settings.from_format_1() if query.get("v") == "1" else settings, notices


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text  # the setting's own check then says what it wanted
