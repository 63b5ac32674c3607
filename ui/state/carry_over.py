"""What passes from one upload to the next: the choice of columns, and answers about the file."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from core.errors import InputError
from core.settings import DECLARED, UPLOAD, Settings
from core.settings.fields import BY_COLUMN
from core.settings.reading import READING, Corrections
from core.wording import listing
from data.table import Table
from ui.state import changes, guesses
from ui.state.uploads import PASTED, Upload

_ROWS_COMPARED = 200


def _share_names(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """Whether at least half of the old column names are still there."""
    return 2 * len({*old} & {*new}) >= len(old)


def _share_values(old: Table, new: Table) -> bool:
    pairs = ((column, new.find(column.name)) for column in old.columns)
    shares = [np.isin(a.values[:_ROWS_COMPARED], b.values).mean() for a, b in pairs if b]
    return bool(np.mean(shares) > 0.75)


def reset(settings: Settings) -> Settings:
    """The settings for an unrelated upload. All that belongs to a table is at its default."""
    blank = changes.reset(guesses.without_solver(settings), *DECLARED["sample"].outdates)
    return guesses.for_a_new_table(replace(blank, sample=UPLOAD))


def settings_for(
    table: Table, settings: Settings, old_names: tuple[str, ...]
) -> tuple[Settings, list[str]]:
    """The settings that carry over to a new table, and notices of those that do not."""
    chosen = guesses.without_target(settings)
    has_the_target = chosen.target is not None and table.find(chosen.target) is not None
    if not (has_the_target or _share_names(old_names, table.names)):
        return reset(settings), changes.fit_to_table(chosen, table)[1]
    kept, notices = changes.fit_to_table(settings, table)
    # The coefficients keep their places if the features do.
    is_in_place = old_names == table.names or (kept.features is not None and not notices)
    kept = changes.reset(kept, *(("edits", "probe") if is_in_place else BY_COLUMN))
    if lost := changes.lost_work(settings, kept):
        notices.append(f"These belonged to the earlier table, and are off: {lost}.")
    return replace(kept, safeguards=True), notices


def corrections_for(upload: Upload, earlier: Upload) -> tuple[Corrections, list[str]]:
    """Answers about a column follow its name. Those about the file pass to its later versions."""
    given = earlier.corrections
    if not given:
        return (), []
    old, kept = earlier.table(given), applicable(given, upload)
    try:
        new = upload.table(kept)
    except InputError:
        return (), []
    if not _share_names(old.names, new.names):
        return (), []
    if not (upload.name == earlier.name != PASTED or _share_values(old, new)):
        kept = _about_columns(kept)
    lost = [READING[name].label for name, value in given if (name, value) not in kept]
    notice = f"Your answers about the earlier file do not apply here ({listing(lost).lower()})."
    return kept, [notice] if lost else []


def applicable(corrections: Corrections, upload: Upload) -> Corrections:
    """Drops the corrections that this file cannot take, or that its own cells contradict."""
    if not corrections:
        return ()
    others = tuple(item for item in corrections if item[0] not in ("decimal", "date_order"))
    with suppress(InputError):
        detected = upload.table(others).understood
        return tuple(
            (option, value)
            for option, value in corrections
            if (option, value) in others or getattr(detected, option) in (None, value)
        )
    with suppress(InputError):
        upload.table(corrections)
        return corrections
    return ()


def _about_columns(corrections: Corrections) -> Corrections:
    given = dict(corrections)
    kept = {name: [c for c in given.get(name, ()) if "=" in c] for name in ("missing", "real")}
    kept["kinds"] = given.get("kinds", ())
    return tuple(sorted((option, tuple(items)) for option, items in kept.items() if items))


def is_linked_file(settings: Settings, upload: Upload, table: Table) -> bool:
    """Whether a link was made for this file, which a browser may have saved as `data (1).csv`."""
    if settings.target is not None:
        return table.find(settings.target) is not None
    return PurePath(settings.file or "").stem.casefold() in upload.name.casefold()
