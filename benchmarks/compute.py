"""Fitting, against scikit-learn and plain numpy.

Our side starts from a dataset and includes all set-up. Peers get the same numbers, already
standardized, with each setting that could be their fastest.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import (
    Lasso,
    LassoCV,
    LinearRegression,
    LogisticRegression,
    PoissonRegressor,
    Ridge,
)

from benchmarks.measure import Row, Timed, check_agreement, timed
from benchmarks.tables import as_dataset, make_rows
from core import progress
from core.design.dataset import Dataset
from core.fitting.descent import Descent
from core.fitting.fit import Fit, Split
from core.fitting.selection import Selection, folds, select
from core.landscape.grids import Plane, cost_grid
from core.landscape.window import Window
from core.losses.log_loss import softplus
from core.numerics.arrays import Matrix, Vector, row_blocks
from core.settings import Settings

MILLION = 1_000_000


def _fit(dataset: Dataset, settings: Settings) -> Fit:
    return Fit.of(Split.of(dataset, settings).design, settings)


def _fastest(peers: dict[str, Any], features: Matrix, target: Vector) -> tuple[str, Timed[Vector]]:
    def coefficients(peer: Any, cells: Matrix) -> Vector:
        peer.fit(cells, target)
        return np.append(peer.intercept_, peer.coef_)

    layouts = np.asfortranarray(features), np.ascontiguousarray(features)
    runs = [
        (name, timed(partial(coefficients, peer, cells), repeats=2))
        for name, peer in peers.items()
        for cells in layouts
    ]
    return min(runs, key=lambda run: run[1].seconds)


def _exact_fit(
    work: str, dataset: Dataset, settings: Settings, peers: dict[str, Any], target: float
) -> Row:
    ours = timed(lambda: _fit(dataset, settings).reference.coefficients)
    name, theirs = _fastest(peers, dataset.features, dataset.target)
    check_agreement(work, ours.answer, theirs.answer, 1e-6)
    return Row(work, name, ours.seconds, theirs.seconds, target)


def descent() -> Iterator[Row]:
    features, target = make_rows(MILLION, 20)
    dataset, settings = as_dataset(features, target), Settings(learning_rate=0.01, steps=1500)

    def textbook() -> Vector:
        matrix = np.asfortranarray(np.column_stack([np.ones(MILLION), features]))
        theta = np.zeros(21)
        for _ in range(1500):
            theta -= 0.01 * (matrix.T @ (matrix @ theta - target)) / MILLION
        return theta

    work = "1,500 descent steps, 1M × 20"
    ours = timed(lambda: Descent.of(_fit(dataset, settings), settings).trace)
    theirs = timed(textbook, repeats=1)
    check_agreement(work, ours.answer.length, 1500, 0)
    check_agreement(work, ours.answer.thetas[-1], theirs.answer, 1e-10)
    yield Row(work, "the textbook numpy loop", ours.seconds, theirs.seconds, 200)


def squared_loss() -> Iterator[Row]:
    dataset, strength = as_dataset(*make_rows(MILLION, 20)), 0.05
    peers: dict[str, Any] = {"LinearRegression": LinearRegression()}
    yield _exact_fit("Exact least squares, 1M × 20", dataset, Settings(), peers, 2)

    peers = {
        f"Ridge, {solver}": Ridge(2 * MILLION * strength, solver=solver, tol=1e-8)
        for solver in ("cholesky", "lsqr", "sparse_cg")
    }
    settings = Settings(model="ridge", strength=strength)
    yield _exact_fit("Ridge, 1M × 20", dataset, settings, peers, 3)

    peers = {
        f"Lasso, precompute={gram}": Lasso(strength, precompute=gram, tol=1e-8)
        for gram in (True, False)
    }
    settings = Settings(model="lasso", strength=strength)
    yield _exact_fit("Lasso, 1M × 20", dataset, settings, peers, 3)


def logistic() -> Iterator[Row]:
    dataset = as_dataset(*make_rows(MILLION, 20, classes=True), classes=True)
    peers = {
        f"LogisticRegression, {solver}": LogisticRegression(C=np.inf, solver=solver, tol=1e-8)
        for solver in ("lbfgs", "newton-cholesky", "newton-cg")
    }
    yield _exact_fit("Logistic, 1M × 20", dataset, Settings(model="logistic"), peers, 2)


def poisson() -> Iterator[Row]:
    features, signal = make_rows(MILLION, 20)
    counts = np.random.default_rng(0).poisson(np.exp(1 + 0.2 * signal)).astype(float)
    peers = {
        f"PoissonRegressor, {solver}": PoissonRegressor(alpha=0, solver=solver, tol=1e-8)
        for solver in ("lbfgs", "newton-cholesky")
    }
    dataset = as_dataset(features, counts)
    yield _exact_fit("Poisson, 1M × 20", dataset, Settings(model="poisson"), peers, 2)


def lasso_path() -> Iterator[Row]:
    features, target = make_rows(100_000, 50)
    dataset, settings = as_dataset(features, target), Settings(model="lasso", standardize=False)

    def validate() -> Selection:
        return progress.finish(select(_fit(dataset, settings), seed=0))

    work = "Lasso over 100 λ with 5 folds, 100k × 50"
    ours = timed(validate)
    splits = [(np.delete(np.arange(len(target)), test), test) for test in folds(dataset, seed=0)]
    peer = LassoCV(alphas=ours.answer.strengths, cv=splits)
    theirs = timed(lambda: peer.fit(features, target))
    # It is timed at its default tolerance, where it is quicker and up to 1% off.
    exact = peer.set_params(tol=1e-8).fit(features, target).mse_path_.T
    check_agreement(work, ours.answer.errors, exact, 1e-6)
    yield Row(work, "LassoCV", ours.seconds, theirs.seconds, 2)


def surface() -> Iterator[Row]:
    features, target = make_rows(100_000, 20, classes=True)
    fit = _fit(as_dataset(features, target, classes=True), Settings(model="logistic"))
    problem, best = fit.problem, fit.reference.theta
    plane = Plane.of_pair(best, 2, 4)
    across, up = Window.around(problem, plane, best).grid(60)

    def every_row() -> Matrix:
        matrix = np.vstack([np.ones(len(target)), features.T]) * (1 - 2 * target)
        scores = np.vstack([plane.origin, plane.axes]) @ matrix
        cells = np.array([(1, a, b) for b in up for a in across])
        blocks = row_blocks(len(cells), len(target), at_least=1)
        return np.array([softplus(cells[b] @ scores).mean(axis=1) for b in blocks]).reshape(60, 60)

    work = "Logistic surface, 60 × 60, 100k rows"
    ours, theirs = timed(lambda: cost_grid(problem, plane, across, up)), timed(every_row, repeats=1)
    floor = theirs.answer.min()
    check_agreement(work, ours.answer - floor, theirs.answer - floor, 0.005)
    yield Row(work, "every row at every cell", ours.seconds, theirs.seconds, 20)


GROUPS: dict[str, Callable[[], Iterator[Row]]] = {
    "descent": descent,
    "squared": squared_loss,
    "logistic": logistic,
    "poisson": poisson,
    "path": lasso_path,
    "surface": surface,
}
