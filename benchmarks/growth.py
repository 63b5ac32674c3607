"""How time and peak memory grow with the rows, from a file's bytes to the reported fit.

Each measurement has a process of its own, since a process's peak memory never falls.
"""

import multiprocessing
import resource
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.measure import Row, Spent, timed
from benchmarks.tables import as_csv, make_rows
from core.fitting.fit import Fit, Split
from core.fitting.report import Report, report
from core.settings import Settings
from data.preparing.prepare import prepare
from data.reading import read_table

_WIDTH = 20


def _from_bytes(content: bytes, model: str) -> Report:
    """The bytes and the table stay alive to the end, as they do in the app."""
    settings, table = Settings(model=model), read_table(content)
    return report(Fit.of(Split.of(prepare(table, settings), settings).design, settings))


def _peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # Linux's getrusage would start from the parent's peak
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def _spend(file: Path, model: str, rows: int) -> Spent:
    _from_bytes(as_csv(*make_rows(500, _WIDTH, model == "logistic")), model)  # the idle app
    idle = _peak_megabytes()
    content = file.read_bytes()
    result = _from_bytes(content, model)
    megabytes = _peak_megabytes() - idle
    if (result["status"], result["rows_used"]) != ("converged", rows):
        raise AssertionError(f"The {model} fit did not converge on all {rows:,} rows.")
    return Spent(timed(lambda: _from_bytes(content, model), repeats=3).seconds, megabytes)


def _measure(model: str, rows: int) -> Spent:
    fresh = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, fresh) as process:
        file = Path(folder, "table.csv")
        file.write_bytes(as_csv(*make_rows(rows, _WIDTH, model == "logistic")))
        return process.submit(_spend, file, model, rows).result()


def rows() -> Iterator[Row]:
    table = 1_000_000 * (_WIDTH + 1) * 8 / 1e6
    for model in ("linear", "logistic"):
        small, large = _measure(model, 100_000), _measure(model, 1_000_000)
        work = f"from bytes to {model} fit, 1M × {_WIDTH}"
        yield Row(f"Time {work}", "100k rows", large.seconds, small.seconds, 12, at_most=True)
        for peer, size, most in ("100k rows", small.megabytes, 12), ("the numeric table", table, 5):
            yield Row(
                f"Peak memory {work}", peer, large.megabytes, size, most, at_most=True, unit="MB"
            )
