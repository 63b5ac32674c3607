"""What passes from one upload to the next: the choice of columns, and answers about the file."""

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


def _are_related(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """At least half of the old names live on."""
    return 2 * len({*old} & {*new}) >= len(old)


def afresh(settings: Settings) -> Settings:
    blank = changes.reset(guesses.without_solver(settings), *DECLARED["sample"].outdates)
    return guesses.for_a_new_table(replace(blank, sample=UPLOAD))


def carried(settings: Settings, old: tuple[str, ...], table: Table) -> tuple[Settings, list[str]]:
    """For a table that follows one with the `old` names; and what no longer applies."""
    chosen = guesses.without_target(settings)
    has_the_target = chosen.target is not None and table.find(chosen.target) is not None
    if not (has_the_target or _are_related(old, table.names)):
        return afresh(settings), changes.fit_to_table(chosen, table)[1]
    kept, notices = changes.fit_to_table(settings, table)
    # The coefficients keep their places if the features do.
    is_in_place = old == table.names or (kept.features is not None and not notices)
    kept = changes.reset(kept, *(("edits", "probe") if is_in_place else BY_COLUMN))
    if lost := changes.lost_work(settings, kept):
        notices.append(f"These belonged to the earlier table, and are off: {lost}.")
    return replace(kept, safeguards=True), notices


def inherited(upload: Upload, earlier: Upload) -> tuple[Corrections, list[str]]:
    """Answers about a column follow its name. Those about the file pass to its later versions."""
    given = earlier.corrections
    if not given:
        return (), []
    old, kept = earlier.table(given), upload.still_needed(given)
    try:
        new = upload.table(kept)
    except InputError:
        return (), []
    if not _are_related(old.names, new.names):
        return (), []
    if not (upload.name == earlier.name != PASTED or _share_values(old, new)):
        kept = _about_columns(kept)
    lost = [READING[name].label for name, value in given if (name, value) not in kept]
    notice = f"Your answers about the earlier file do not apply here ({listing(lost).lower()})."
    return kept, [notice] if lost else []


def _share_values(old: Table, new: Table) -> bool:
    pairs = ((column, new.find(column.name)) for column in old.columns)
    shares = [np.isin(a.values[:_ROWS_COMPARED], b.values).mean() for a, b in pairs if b]
    return bool(np.mean(shares) > 0.75)


def _about_columns(corrections: Corrections) -> Corrections:
    given = dict(corrections)
    own = {option: [c for c in given.get(option, ()) if "=" in c] for option in ("missing", "real")}
    own["kinds"] = given.get("kinds", ())
    return tuple(sorted((option, tuple(items)) for option, items in own.items() if items))


def is_the_linked_file(settings: Settings, upload: Upload, table: Table) -> bool:
    """A browser may have saved it as `data (1).csv`."""
    if settings.target is not None:
        return table.find(settings.target) is not None
    return PurePath(settings.file or "").stem.casefold() in upload.name.casefold()
