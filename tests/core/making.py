"""Small datasets and fits for the tests."""

from functools import cache
from string import ascii_uppercase

import numpy as np

from core.design.dataset import Dataset, Source
from core.fitting.fit import Fit, Split
from core.objective.models import MODELS
from core.settings import Settings
from data.preparing.prepare import prepare
from data.samples import SAMPLES, with_sample_columns


def dataset_of(features, target, classes=0):
    features = np.asarray(features, dtype=float).reshape(len(target), -1)
    sources = tuple(Source(f"x{j + 1}") for j in range(features.shape[1]))
    lines = np.arange(len(target)) + 1
    labels = tuple(ascii_uppercase[:classes])
    return Dataset(features, np.asarray(target, dtype=float), sources, "y", lines, labels)


def fit_on(dataset, settings):
    return Fit.of(Split.of(dataset, settings).design, settings)


def fit_of(features, target, **changes):
    settings = Settings(**changes)
    classes = int(max(target)) + 1 if MODELS[settings.model].classifies else 0
    return fit_on(dataset_of(features, target, classes), settings)


def rows_for(model, rows=120, width=3, seed=0):
    """Mildly correlated features in unlike units, and a noisy target that suits the model."""
    random = np.random.default_rng(seed)
    standard = random.normal(size=(rows, width)) + 0.4 * random.normal(size=(rows, 1))
    features = standard * np.linspace(0.5, 3, width) + np.arange(width)
    signal = standard @ np.resize([1.2, -0.8, 0.0, 0.4], width)
    if model == "logistic":
        return features, (0.3 + signal + random.logistic(size=rows) > 0) * 1.0
    if model == "poisson":
        return features, random.poisson(np.exp(1 + 0.4 * signal)) * 1.0
    if model == "softmax":
        scores = np.column_stack([signal, standard[:, -1], -signal / 2])
        return features, (scores + random.gumbel(size=(rows, 3))).argmax(axis=1) * 1.0
    return features, 2 + signal + random.normal(size=rows)


@cache
def _sample_fit(settings):
    sample = SAMPLES[settings.sample]
    settings = with_sample_columns(settings)
    return fit_on(prepare(sample.table(settings), settings), settings)


def sample_fit(settings):
    """The fit that a page would show, shared between settings that differ only in the run."""
    shared = ("sample", "size", "noise", "model", "target", "features", "degree", "intercept")
    shared += ("standardize", "strength", "l1_ratio")
    return _sample_fit(Settings(**{name: getattr(settings, name) for name in shared}))


# Every model, with each kind of penalty that it takes.
VARIANTS = {
    "linear": {"model": "linear"},
    "ridge": {"model": "ridge"},
    "lasso": {"model": "lasso"},
    "elastic-net": {"model": "elastic-net"},
    "huber": {"model": "huber"},
    "huber-mixed": {"model": "huber", "strength": 0.02, "l1_ratio": 0.5},
    "poisson": {"model": "poisson"},
    "poisson-mixed": {"model": "poisson", "strength": 0.05, "l1_ratio": 0.5},
    "logistic": {"model": "logistic"},
    "logistic-l2": {"model": "logistic", "strength": 0.02},
    "logistic-l1": {"model": "logistic", "strength": 0.02, "l1_ratio": 1.0},
    "softmax": {"model": "softmax"},
    "softmax-l2": {"model": "softmax", "strength": 0.02},
    "softmax-l1": {"model": "softmax", "strength": 0.02, "l1_ratio": 1.0},
    "softmax-mixed": {"model": "softmax", "strength": 0.02, "l1_ratio": 0.5},
}


@cache
def variant_fit(variant, **changes):
    options = VARIANTS[variant] | changes
    return fit_of(*rows_for(options["model"]), **options)


def with_categories(model, rows=7000, levels=(30, 5, 2, 9), seed=0):
    """Two numbers among categories of uneven sizes: enough of them to be kept as codes."""
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(2, rows)) * [[1], [40]] + [[0], [500]]
    codes = [random.choice(n, rows, p=random.dirichlet(np.full(n, 8))) for n in levels]
    outputs = 3 if model == "softmax" else 1
    scores = np.outer(random.normal(size=outputs), numbers[0])
    for code, count in zip(codes, levels, strict=True):
        scores += random.normal(0, 0.4, (outputs, count))[:, code]
    target, classes = scores[0] + random.normal(size=rows), ()
    if model == "logistic":
        target, classes = (scores[0] + random.logistic(size=rows) > 0) * 1.0, ("A", "B")
    if model == "softmax":
        target, classes = (scores + random.gumbel(size=scores.shape)).argmax(0) * 1.0, tuple("ABC")
    kinds = [Source(f"c{j}", tuple(map(str, range(n)))) for j, n in enumerate(levels)]
    sources = (kinds[0], Source("a"), *kinds[1:], Source("b"))
    cells = np.column_stack([codes[0], numbers[0], *codes[1:], numbers[1]])
    return Dataset(cells, target, sources, "y", np.arange(rows) + 2, classes)
