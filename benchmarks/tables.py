"""Seeded data to measure on."""

import io
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv
from sklearn.datasets import load_digits

from core.design.dataset import Dataset, Source
from core.numerics.arrays import Matrix, Vector


def make_rows(rows: int, width: int, classes: bool = False) -> tuple[Matrix, Vector]:
    """Standardized features with a correlation of 0.2; every other one has no effect."""
    random = np.random.default_rng(0)
    features = random.standard_normal((width, rows)).T
    features += 0.5 * random.standard_normal((rows, 1))
    features -= features.mean(axis=0)
    features /= features.std(axis=0)
    signal = 0.5 + features @ (random.normal(size=width) * (np.arange(width) % 2))
    if classes:
        return features, (signal + random.logistic(size=rows) > 0).astype(float)
    return features, signal + random.normal(size=rows)


def as_dataset(features: Matrix, target: Vector, classes: bool = False) -> Dataset:
    sources = tuple(Source(f"x{j + 1}") for j in range(features.shape[1]))
    labels = ("0", "1") if classes else ()
    return Dataset(features, target, sources, "y", np.arange(len(target)) + 2, labels)


def as_csv(cells: Matrix, target: Vector, levels: Sequence[int] = ()) -> bytes:
    """With four decimals, as measurements are usually saved. The last columns have `levels`."""
    columns = {f"x{j + 1}": column.round(4) for j, column in enumerate(cells.T)}
    for name, count in zip(list(columns)[len(columns) - len(levels) :], levels, strict=True):
        labels = np.array([f"kind {chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(count)])
        columns[name] = labels[columns[name].astype(int)]
    file = io.BytesIO()
    pyarrow.csv.write_csv(pa.table(columns | {"y": target.round(4)}), file)
    return file.getvalue()


def with_categories(rows: int, levels: Sequence[int]) -> bytes:
    """Like a census: six skewed numbers, and related categories of which most are rare."""
    random = np.random.default_rng(0)
    standing = random.standard_normal(rows)
    numbers = np.exp(0.5 * random.standard_normal((rows, 6)) + 0.3 * standing[:, None])
    signal, codes = (numbers - 1.2) @ random.normal(0, 0.6, 6) - 1, []
    for count in levels:
        shares = random.permutation(1 / np.arange(1, count + 1) ** 1.2)
        hidden = random.standard_normal(rows) + 0.7 * standing
        cuts = np.quantile(hidden, np.cumsum(shares)[:-1] / shares.sum())
        codes.append(np.searchsorted(cuts, hidden))
        signal += random.normal(0, 0.5, count)[codes[-1]]
    target = (signal + random.logistic(size=rows) > 0) * 1.0
    return as_csv(np.column_stack([numbers, *codes]), target, levels)


def _rare_events() -> bytes:
    """Like card fraud: heavy tails, and about one row in a hundred positive."""
    random = np.random.default_rng(0)
    features = random.standard_t(5, (285_000, 29))
    signal = features @ random.normal(0, 0.25, 29) - 6
    return as_csv(features, (signal + random.logistic(size=len(signal)) > 0) * 1.0)


def _letters() -> bytes:
    """Overlapping clouds on correlated features, of which about three rows in four can be told."""
    random = np.random.default_rng(0)
    target = random.integers(26, size=20_000)
    clouds = random.normal(0, 0.8, (26, 16))[target] + random.standard_normal((20_000, 16))
    return as_csv(clouds @ (np.eye(16) + random.normal(0, 0.15, (16, 16))), target * 1.0)


def _digits() -> bytes:
    features, target = load_digits(return_X_y=True)
    return as_csv(features, target * 1.0)


class Shape(NamedTuple):
    """A table like those that people bring, and the model they would fit to it."""

    title: str
    model: str
    content: Callable[[], bytes]


CENSUS_LEVELS = (7, 16, 7, 14, 6, 5, 2, 39)
SHAPES = {
    "census": Shape(
        "32k × 94 with categories", "logistic", lambda: with_categories(32_000, CENSUS_LEVELS)
    ),
    "claims": Shape(
        "300k × 136 with categories",
        "logistic",
        lambda: with_categories(300_000, (50, 30, 24, 12, 12, 7, 2)),
    ),
    "fraud": Shape("285k × 29", "logistic", _rare_events),
    "letters": Shape("20k × 16, 26 classes", "softmax", _letters),
    "digits": Shape("1,797 × 64, 10 classes", "softmax", _digits),
    "wide": Shape("200 × 1,000", "lasso", lambda: as_csv(*make_rows(200, 1000))),
}
