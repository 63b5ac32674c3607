"""Tables like those that people bring, against the fastest peer that is as accurate.

Everyone gets one thread. Peers get each layout that could be their fastest, made beforehand.
"""

import io
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from glum import GeneralizedLinearRegressor
from scipy import sparse
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV

from benchmarks.measure import Row, Timed, one_thread, timed
from benchmarks.tables import SHAPES, as_dataset, make_rows
from core import progress
from core.design.dataset import Dataset
from core.fitting.fit import Fit, Formulation, Split
from core.fitting.selection import Selection, folds, select
from core.numerics.arrays import Matrix
from core.settings import Settings
from data.preparing.prepare import prepare
from data.reading import read_table

_DIGITS_STRENGTH = 1e-3  # they are separable without one


@cache
def _case(name: str) -> tuple[Dataset, Settings]:
    strength = {"digits": _DIGITS_STRENGTH, "wide": 0.5}.get(name)
    settings = Settings(model=SHAPES[name].model, target="y", strength=strength)
    return prepare(read_table(SHAPES[name].content()), settings), settings


def _fastest(
    peers: dict[str, Callable[[float], Matrix]],
    exact: Matrix,
    allowed: float,
    tolerances: list[float],
) -> tuple[str, float]:
    """Each at the loosest of the tolerances that brings it near enough to the exact answer."""
    found = []
    for name, peer in peers.items():
        for tolerance in tolerances:
            with warnings.catch_warnings(action="ignore"):
                run: Timed[Matrix] = timed(partial(peer, tolerance), repeats=1)
                if run.seconds < 1:
                    run = timed(partial(peer, tolerance), repeats=3)
            if np.abs(run.answer - exact).max() <= allowed * np.abs(exact).max():
                found.append((run.seconds, name))
                break
            if found and run.seconds > min(found)[0]:
                break
    seconds, name = min(found)
    return name, seconds


def _exact_fits(name: str, target: float) -> Iterator[Row]:
    """They agree when their scores do, to six digits."""
    dataset, settings = _case(name)
    ours = timed(lambda: Fit.of(Split.of(dataset, settings).design, settings))
    scores = ours.answer.problem.scores_on(ours.answer.reference.theta, ours.answer.design.columns)
    features = dataset.features
    scaled = features / np.where(np.ptp(features, axis=0), features.std(axis=0), 1)
    layouts = {"dense": np.ascontiguousarray(scaled - scaled.mean(axis=0))}
    has_categories = any(dataset.is_indicator)
    if has_categories:
        layouts["sparse"] = sparse.csr_array(scaled)
    inverse = 1 / (2 * len(dataset) * settings.strength) if settings.strength else np.inf

    def sklearn(solver: str, cells: Any, tolerance: float) -> Matrix:
        peer = LogisticRegression(C=inverse, solver=solver, tol=tolerance, max_iter=5000)
        theirs = peer.fit(cells, dataset.target).decision_function(cells).T
        return np.asarray(theirs - theirs.mean(axis=0) * (theirs.ndim > 1))

    peers: dict[str, Callable[[float], Matrix]] = {
        f"scikit-learn, {solver}, {layout}": partial(sklearn, solver, cells)
        for solver in ("newton-cholesky", "newton-cg", "lbfgs")
        for layout, cells in reversed(layouts.items())
    }
    work, tolerances = f"Exact {settings.model}, {SHAPES[name].title}", [1e-6, 1e-8, 1e-10]
    peer, seconds = _fastest(peers, scores, 1e-6, tolerances)
    yield Row(work, peer, ours.seconds, seconds, target)
    if not has_categories:
        return
    frame = pd.read_csv(io.BytesIO(SHAPES[name].content())).drop(columns="y")
    frame = frame.astype({s.name: "category" for s in dataset.sources if s.categories})

    def glum(tolerance: float) -> Matrix:
        peer = GeneralizedLinearRegressor(
            family="binomial", drop_first=True, gradient_tol=tolerance
        )
        return np.asarray(peer.fit(frame, dataset.target).linear_predictor(frame))

    peer, seconds = _fastest({"glum": glum}, scores, 1e-6, [1e-4, *tolerances])
    yield Row(work, peer, ours.seconds, seconds, 1.5)


def _sparse_logistic() -> Row:
    """They agree when their weights do, to three digits, which is as far as liblinear gets."""
    features, target = make_rows(200, 1000, classes=True)
    dataset = as_dataset(features, target, classes=True)
    settings = Settings(model="logistic", strength=0.02, l1_ratio=1.0)
    ours = timed(lambda: Fit.of(Split.of(dataset, settings).design, settings))

    def sklearn(tolerance: float) -> Matrix:
        peer = LogisticRegression(C=1 / (200 * 0.02), l1_ratio=1, solver="liblinear", tol=tolerance)
        peer.set_params(intercept_scaling=1000, max_iter=5000, random_state=0)
        return np.asarray(peer.fit(features, target).coef_[0])

    weights = ours.answer.reference.coefficients[1:]
    peer, seconds = _fastest(
        {"scikit-learn, liblinear": sklearn}, weights, 1e-3, [1e-4, 1e-5, 1e-6, 1e-8]
    )
    return Row("Exact L1 logistic, 200 × 1,000", peer, ours.seconds, seconds, 1)


def exact_fits() -> Iterator[Row]:
    with one_thread():
        for name, target in {
            "census": 2,
            "claims": 2,
            "fraud": 2.5,
            "letters": 2,
            "digits": 2,
        }.items():
            yield from _exact_fits(name, target)
        yield _sparse_logistic()


def _validation(name: str) -> Row:
    """The peer cannot rescale each fold, so both get the features standardized beforehand."""
    dataset, settings = _case(name)
    features = dataset.features[:, np.ptp(dataset.features, axis=0) > 0]
    is_number = ~np.array(dataset.is_indicator)[np.ptp(dataset.features, axis=0) > 0]
    features = np.ascontiguousarray(features)
    numbers = features[:, is_number]
    features[:, is_number] = (numbers - numbers.mean(axis=0)) / numbers.std(axis=0)
    if is_number.all():
        dataset = replace(as_dataset(features, dataset.target), classes=dataset.classes)
    else:  # the numbers come first
        dataset = replace(
            dataset, cells=np.hstack([features[:, is_number], dataset.cells[:, is_number.sum() :]])
        )
    settings = replace(settings, standardize=False)

    def validate() -> Selection:
        return progress.finish(
            select(Formulation.of(Split.of(dataset, settings).design, settings), 0)
        )

    ours, tests = timed(validate, repeats=2), folds(dataset, 0)
    splits = [(np.delete(np.arange(len(dataset)), test), test) for test in tests]

    def sklearn(cells: Any, tolerance: float) -> Matrix:
        peer = LogisticRegressionCV(
            Cs=1 / (2 * len(splits[0][0]) * ours.answer.strengths),
            cv=splits,
            tol=tolerance,
            max_iter=5000,
            scoring="neg_log_loss",
            l1_ratios=(0,),
            use_legacy_attributes=False,
        )
        return np.asarray(-peer.fit(cells, dataset.target).scores_.reshape(len(tests), -1))

    cells = features if is_number.all() else sparse.csr_array(features)
    peers: dict[str, Callable[[float], Matrix]] = {"LogisticRegressionCV": partial(sklearn, cells)}
    peer, seconds = _fastest(peers, ours.answer.errors, 1e-3, [1e-4, 1e-5, 1e-6])
    return Row(f"40 λ with 5 folds, {SHAPES[name].title}", peer, ours.seconds, seconds, 3)


def validation() -> Iterator[Row]:
    with one_thread():
        yield from map(_validation, ("census", "fraud", "letters", "digits"))
