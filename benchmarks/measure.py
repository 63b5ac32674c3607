"""Timing, one row of results, and the table they are printed in."""

import gc
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar
from unittest.mock import patch

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    """The target is a least speed-up or, with `at_most`, a greatest multiple of the peer's."""

    work: str
    peer: str
    ours: float
    theirs: float
    target: float
    at_most: bool = False
    unit: str = "s"
    is_rate: bool = False  # more is better, as with frames a second

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs if self.at_most or self.is_rate else self.theirs / self.ours

    @property
    def met(self) -> bool:
        return self.ratio <= self.target if self.at_most else self.ratio >= self.target


class Spent(NamedTuple):
    seconds: float
    megabytes: float


class Timed(NamedTuple, Generic[T]):
    seconds: float
    answer: T


@contextmanager
def one_thread() -> Iterator[None]:
    """For BLAS, and for the lab's own threads."""
    with threadpool_limits(1), patch.dict(os.environ, OMP_NUM_THREADS="1"):
        yield


def timed(work: Callable[[], T], repeats: int = 5) -> Timed[T]:
    """The best of several, since whatever else the machine does can only add time."""
    runs = []
    for _ in range(repeats):
        gc.collect()
        started = time.perf_counter()
        answer = work()
        runs.append(time.perf_counter() - started)
    return Timed(min(runs), answer)


def quickest(work: Callable[[], T], seconds: float = 1.5) -> Timed[T]:
    """The best of as many runs as fit into about that time, and five at most."""
    first = timed(work, 1)
    repeats = min(int(seconds / first.seconds), 4)
    return min(first, timed(work, repeats), key=lambda run: run.seconds) if repeats else first


def check_agreement(work: str, ours: ArrayLike, theirs: ArrayLike, tolerance: float) -> None:
    """Relative to the largest of the peer's values."""
    error = np.abs(np.subtract(ours, theirs)).max() / np.abs(theirs).max()
    if not error <= tolerance:
        raise AssertionError(f"{work}: the answers differ by {error:.2g}, past {tolerance:g}.")


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_table(rows: Iterable[Row]) -> None:
    """Print Markdown, each row as soon as it is measured."""

    def show(*cells: str) -> None:
        widths = (52, 36, 9, 9, 7, 7, 3)
        print("| " + " | ".join(map(str.ljust, cells, widths)) + " |", flush=True)

    show("Work", "Against", "Ours", "Peer", "Ratio", "Target", "Met")
    show(*["---"] * 7)
    met = []
    for row in rows:
        show(
            row.work,
            row.peer,
            f"{_figure(row.ours)} {row.unit}",
            f"{_figure(row.theirs)} {row.unit}",
            f"{_figure(row.ratio)}×",
            f"{'≤' if row.at_most else '≥'} {row.target:g}×",
            "yes" if row.met else "no",
        )
        met.append(row.met)
    print(f"\n{sum(met)} of {len(met)} targets are met.")
