"""Takes in an uploaded file: reads it, asks about it or refuses it, and puts it to use."""

import numpy as np

from core.errors import InputError
from core.memory import NoRoom
from core.settings.reading import Corrections
from core.wording import quote
from data.preparing.columns import reason_to_skip
from data.preparing.prepare import chosen_columns, raise_first_doubt
from data.table import Ambiguous, Table
from ui.state import carry_over, guesses
from ui.state.uploads import PASTED, Upload
from ui.state.visitor import Visitor


def receive(visitor: Visitor, name: str, content: bytes) -> None:
    try:
        queue(visitor, Upload.of(name, content))
    except NoRoom as refusal:
        if keys := list(visitor.tables.earlier_uploads):
            del visitor.tables.records[keys[-1]]  # the oldest makes room
            receive(visitor, name, content)
        else:
            refuse(visitor, name, refusal)


def refuse(visitor: Visitor, name: str, refusal: InputError) -> None:
    visitor.notices = [f"{quote(name)} was not loaded. {refusal}"]


def queue(visitor: Visitor, upload: Upload, answers: Corrections | None = None) -> None:
    """Reading is left to `read_queued`, which runs where the page can show progress."""
    visitor.inbox.unread, visitor.inbox.question, visitor.notices = (upload, answers), None, []


def cancel_question(visitor: Visitor) -> None:
    visitor.inbox.question = None


def read_queued(visitor: Visitor) -> None:
    """If reading fails, the data and the settings stay as they were."""
    inbox = visitor.inbox
    with inbox.lock:  # a click meanwhile starts another run of the page, which waits here
        if unread := inbox.unread:
            if _load(visitor, *unread) and unread[0].name == PASTED:
                inbox.pastes += 1
            if inbox.unread is unread:
                inbox.unread = None


def _load(visitor: Visitor, upload: Upload, corrections: Corrections | None) -> bool:
    """Whether the file is now in use."""
    for key, earlier in visitor.tables.earlier_uploads.items():
        if earlier.content == upload.content:
            earlier.name = upload.name
            visitor.restore_upload(key)
            return True
    if corrections is None:
        corrections, visitor.notices = _first_corrections(visitor, upload)
    try:
        _check_can_be_fitted(table := upload.table(corrections))
        _raise_first_question(visitor, table)
    except Ambiguous as doubt:
        visitor.inbox.question = upload, corrections, doubt
        return False
    except InputError as refusal:
        refuse(visitor, upload.name, refusal)
        return False
    if visitor.awaits_file and not carry_over.is_linked_file(visitor.settings, upload, table):
        visitor.page.settings = guesses.for_a_new_table(guesses.without_solver(visitor.settings))
    lost = visitor.tables.add_upload(upload, table, visitor.pages.values(), visitor.page)
    if sentences := visitor.notices + lost:
        visitor.notices = [" ".join(sentences)]
    visitor.show_upload(upload)
    return True


def _first_corrections(visitor: Visitor, upload: Upload) -> tuple[Corrections, list[str]]:
    """Those of the previous upload or of a link that apply, and a notice of those that do not."""
    if visitor.upload:
        return carry_over.corrections_for(upload, visitor.upload)
    linked = visitor.settings.reading if visitor.awaits_file else ()
    is_for_this_file = visitor.settings.file in (None, upload.name)
    kept = carry_over.applicable(linked, upload) if is_for_this_file else ()
    notice = "The link's reading corrections are for another file; they are off."
    return kept, [notice] if kept != linked else []


def _check_can_be_fitted(table: Table) -> None:
    """A letter that was chosen by mistake must not take the place of a good table."""
    if len(table.columns) < 2:
        raise InputError("It has only one column; a fit needs a target and a feature.")
    if len(table.lines) < 2:
        raise InputError(
            "It has only one row; a fit needs at least two. Each quantity goes in a column."
        )
    if not any(
        (column.kind != "text" and not reason_to_skip(column, table))
        or column.doubt
        or 0 < 2 * len(column.labels) <= np.isfinite(column.values).sum()  # its labels recur
        for column in table.columns
    ):
        raise InputError("It has no column of numbers, or of labels that recur, to predict.")


def _raise_first_question(visitor: Visitor, table: Table) -> None:
    """Ask now what the fit would ask, while the stage still shows the previous upload."""
    if visitor.upload:
        by_page = visitor.tables.upload_settings(visitor.pages.values())
        before = by_page.get(visitor.page.name) or carry_over.reset(visitor.settings)
        settings, _ = carry_over.settings_for(table, before, visitor.upload.column_names)
        target, features, *_ = chosen_columns(table, settings)
        raise_first_doubt(table, table.column(target), list(map(table.column, features)), settings)
