"""Seeded data to measure on."""

import io

import numpy as np
import pyarrow as pa
import pyarrow.csv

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


def as_csv(features: Matrix, target: Vector) -> bytes:
    """With four decimals, as measurements are usually saved."""
    columns = {f"x{j + 1}": column for j, column in enumerate(features.T)} | {"y": target}
    file = io.BytesIO()
    pyarrow.csv.write_csv(pa.table({name: v.round(4) for name, v in columns.items()}), file)
    return file.getvalue()
