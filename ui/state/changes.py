"""What else must give way when a setting changes, or no longer fits the table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from core.settings import DECLARED, FIELDS, Settings
from core.settings.effects import misfits
from core.settings.fields import SHARED_WITH_PINS, TERM_SETTINGS
from core.wording import listing, quote
from data.table import Table

_USES = {
    "target": "target",
    "features": "feature",
    "categorical": "categories",
    "log": "logarithm",
    "interactions": "interaction",
    "baselines": "baseline",
}
_WORK = {"edits": "your edits to the points", "start": "the start", "pins": "the pinned runs"}


def apply(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    changed = settings.changed(changes)
    moved = [name for name in changes if getattr(changed, name) != getattr(settings, name)]
    outdated = {stale for name in moved for stale in DECLARED[name].outdates} - set(changes)
    earlier = {name: getattr(settings, name) for name in SHARED_WITH_PINS if name in moved}
    if earlier and "pins" not in changes:
        changed = changed.changed({"pins": [earlier | dict(pin) for pin in changed.pins]})
    return reset(changed, *outdated)


def lost_work(before: Settings, after: Settings, names: Iterable[str] = _WORK) -> str:
    """In words, what the user had made among these settings and has no longer."""
    return listing(
        _WORK[name] for name in names if getattr(before, name) and not getattr(after, name)
    )


def displaced_pin(before: Settings, after: Settings) -> str | None:
    """The letter that has passed from one pinned run to another."""
    old, new = before.lettered_pins, after.lettered_pins
    return next((letter for letter in old if new.get(letter, old[letter]) != old[letter]), None)


def adds_terms(before: Settings, after: Settings) -> bool:
    """These can be refused, which should leave the stage as it was."""
    return any({*getattr(after, name)} - {*getattr(before, name)} for name in TERM_SETTINGS)


def only_logarithms_differ(before: Settings, after: Settings) -> bool:
    """Of what decides which rows and columns there are."""
    alike = replace(after, log=before.log, interactions=before.interactions, edits=before.edits)
    return after.log != before.log and alike.key("dataset") == before.key("dataset")


def reset(settings: Settings, *names: str) -> Settings:
    defaults: dict[str, Any] = {name: FIELDS[name].default for name in names}
    return replace(settings, **defaults)


def fit_to_table(settings: Settings, table: Table) -> tuple[Settings, list[str]]:
    """Without the columns that the table does not have."""
    found = {name: table.find(name) for names in settings.named_columns.values() for name in names}
    known = {name: column.name for name, column in found.items() if column}
    missing = [name for name in found if name not in known]
    features = settings.features and tuple(known[n] for n in settings.features if n in known)
    mended = replace(
        settings,
        target=known.get(settings.target or ""),
        features=(features or None) if missing else features,
        target_is_guessed=settings.target_is_guessed and settings.target in known,
        kept_features=tuple(known[name] for name in settings.kept_features if name in known),
        dropped_features=tuple(known[name] for name in settings.dropped_features if name in known),
        categorical=tuple(known[name] for name in settings.categorical if name in known),
        log=tuple(known[name] for name in settings.log if name in known),
        interactions=tuple(
            (known[a], known[b]) for a, b in settings.interactions if a in known and b in known
        ),
        baselines=tuple(
            (known[name], label) for name, label in settings.baselines if name in known
        ),
    )
    if not missing:
        return mended, []
    named = settings.named_columns | ({"target": ()} if settings.target_is_guessed else {})
    uses = {name: [use for own, use in _USES.items() if name in named[own]] for name in missing}
    lost = listing(f"{quote(name)} ({listing(own)})" for name, own in uses.items() if own)
    notice = f"This table has no column {lost}, so those choices no longer apply."
    mended = reset(mended, "start", "pair", "along", "pins", "edits", "probe")
    return mended, [notice] if lost else []


def fit_to_model(
    settings: Settings, coefficients: int, features: int
) -> tuple[Settings, list[str]]:
    """Without a start, a pair of axes or a chosen point that belongs to another model."""
    names = misfits(settings, coefficients, features)
    notices = [
        f"The '{name}' setting does not fit this model, so the default is used." for name in names
    ]
    return reset(settings, *names), notices
