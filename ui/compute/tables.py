"""Where a visitor's table comes from, unless it is their own: a sample or the class folder."""

from core.errors import InputError
from core.memory import BUDGET
from core.settings import Settings
from core.settings.reading import ReadOptions
from data import classroom
from data.reading import read_table
from data.reading.grid import RowForRow
from data.reading.limits import check_size
from data.samples import SAMPLES
from data.table import Table
from ui.compute.cache import Pin
from ui.compute.weighing import weigh


def read(content: bytes, options: ReadOptions, row_for_row: RowForRow | None = None) -> Table:
    """Within the budget of memory."""
    # A generous guess. A workbook is a zip archive, and unpacks into Python objects.
    with BUDGET.room_for(len(content) * (30 if content.startswith(b"PK") else 6)):
        table = read_table(content, options, row_for_row)
    return BUDGET.made(weigh(table) + 2 * len(content) * bool(row_for_row), lambda: table)


def public_titles() -> dict[str, str]:
    own = {name: name.removeprefix(classroom.PREFIX) for name in classroom.tables()}
    return own | {name: sample.title for name, sample in SAMPLES.items()}


def public_table(settings: Settings, pin: Pin | None = None) -> tuple[Table, object]:
    """The table, and a mark that changes when a teacher replaces the file."""
    key, pin = settings.key("table"), pin or Pin()
    if sample := SAMPLES.get(settings.sample):
        return pin.get(None, key, lambda: sample.table(settings)), None
    try:
        path = classroom.tables()[settings.sample]
        status = path.stat()
        check_size(status.st_size)
        options, mark = ReadOptions(**dict(settings.reading)), (status.st_mtime_ns, status.st_size)
        return pin.get(None, (key, mark), lambda: read(path.read_bytes(), options)), mark
    except (KeyError, OSError):
        raise InputError("That class table cannot be opened. Choose other data.") from None
