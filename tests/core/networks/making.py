import numpy as np

from core.design.dataset import Dataset, Source
from core.fitting.descent import Descent
from core.fitting.fit import Fit, Split
from core.settings import Settings


def dataset_of(x, y, classes=0):
    sources = tuple(Source(f"x{j}") for j in range(x.shape[1]))
    return Dataset(x, y * 1.0, sources, "y", np.arange(len(y)) + 2, tuple(map(str, range(classes))))


def noise(classes=0, rows=40, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3)) * [1, 50, 0.01] + [0, 300, 0]
    y = np.arange(rows) % classes if classes else 1000 + 20 * random.normal(size=rows)
    return dataset_of(x, y, classes)


def fit_of(dataset, **changes):
    settings = Settings(model="network", solver="adam").changed(changes)
    split = Split.of(dataset, settings)
    return Fit.of(split.design, settings, split.held_out), settings


def trained(dataset, **changes):
    fit, settings = fit_of(dataset, **changes)
    return fit, Descent.of(fit, settings)
