"""Networks against scikit-learn's, with the same layers, batches and steps, and both in float64."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.measure import Row, one_thread, timed
from core.design.dataset import Dataset, Source
from core.fitting.descent import Descent
from core.fitting.fit import Fit, Split
from core.numerics.arrays import Matrix, Vector
from core.settings import Settings
from data.samples.generators import spiral

_NEW_ROWS = 10_000  # on which the accuracies are compared
_LEAST_EQUAL = 0.01  # by which ours may be lower


class _Work(NamedTuple):
    title: str
    rows: int
    hidden: tuple[int, ...]
    activation: str
    batch: int
    passes: int
    target: float


def _spiral(rows: int, seed: int) -> tuple[Matrix, Vector]:
    *features, classes = spiral(np.random.default_rng(seed), rows, 0.3).values()
    return np.column_stack(features), classes * 1.0


def _wide(rows: int, seed: int) -> tuple[Matrix, Vector]:
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 20))
    score = x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + x[:, 3] ** 2 - 1
    return x, (score + 0.3 * random.normal(size=rows) > 0) * 1.0


def _compared(work: _Work, fitted: tuple[Matrix, Vector], new: tuple[Matrix, Vector]) -> Row:
    x, y = fitted
    sources = tuple(Source(f"x{j}") for j in range(x.shape[1]))
    settings = Settings(
        model="network",
        solver="adam",
        hidden=work.hidden,
        activation=work.activation,
        batch_size=work.batch,
        steps=work.passes * work.rows // work.batch,
        holdout=0.0,
    )

    def ours() -> tuple[Fit, Descent]:
        dataset = Dataset(x, y, sources, "y", np.arange(len(y)) + 1, ("0", "1"))
        fit = Fit.of(Split.of(dataset, settings).design, settings)
        return fit, Descent.of(fit, settings)

    network = MLPClassifier(
        work.hidden,
        work.activation,
        batch_size=work.batch,
        learning_rate_init=0.01,
        max_iter=work.passes,
        n_iter_no_change=work.passes,
        random_state=0,
    )
    own, peer = timed(ours), timed(lambda: make_pipeline(StandardScaler(), network).fit(x, y))
    fit, run = own.answer
    accuracy = np.mean((fit.scores(run.trace.thetas[-1], new[0]) >= 0) == new[1])
    if accuracy < (theirs := peer.answer.score(*new)) - _LEAST_EQUAL:
        raise AssertionError(f"{work.title}: an accuracy of {accuracy:.3f}, against {theirs:.3f}.")
    title = f"{work.title}, accuracy {accuracy:.3f}"
    return Row(title, f"MLPClassifier, {theirs:.3f}", own.seconds, peer.seconds, work.target)


def training() -> Iterator[Row]:
    works = (
        (_Work("Network, spiral of 400", 400, (8, 8), "tanh", 400, 1500, 3), _spiral),
        (_Work("Network, 50,000 × 20", 50_000, (32, 32), "relu", 200, 20, 2), _wide),
    )
    with one_thread(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for work, table in works:
            yield _compared(work, table(work.rows, 0), table(_NEW_ROWS, 1))
