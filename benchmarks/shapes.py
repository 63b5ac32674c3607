"""Tables like those that people bring, against the fastest peer that is as accurate.

Everyone gets one thread. Peers get each layout that could be their fastest, made beforehand.
"""

import io
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from glum import GeneralizedLinearRegressor
from scipy import sparse
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from threadpoolctl import threadpool_limits

from benchmarks.measure import Row, Timed, timed
from benchmarks.tables import SHAPES, as_dataset
from core import progress
from core.design.dataset import Dataset
from core.fitting.fit import Fit, Formulation, Split
from core.fitting.selection import Selection, folds, select
from core.numerics.arrays import Matrix
from core.settings import Settings
from data.preparing.prepare import prepare
from data.reading import read_table

_DIGITS_STRENGTH = 1e-3  # they are separable without one
_AS_A_SCRIPT = """
import sys, pandas
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.preprocessing import scale
table = pandas.read_csv(sys.argv[1])
features = scale(pandas.get_dummies(table.drop(columns="y"), drop_first=True))
strength, model = float(sys.argv[2]), sys.argv[3]
inverse = 1 / (2 * len(table) * strength) if strength else float("inf")
peer = LogisticRegression(C=inverse, solver="newton-cholesky", tol=1e-8)
(Lasso(strength, tol=1e-8) if model == "lasso" else peer).fit(features, table.y)
"""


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
    yield Row(work, peer, ours.seconds, seconds, 1)


def exact_fits() -> Iterator[Row]:
    with threadpool_limits(1):
        for name, target in {
            "census": 2,
            "claims": 2,
            "fraud": 2,
            "letters": 1.5,
            "digits": 1.5,
        }.items():
            yield from _exact_fits(name, target)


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
    with threadpool_limits(1):
        yield from map(_validation, ("census", "fraud", "letters", "digits"))


def command() -> Iterator[Row]:
    lab = Path(sys.executable).with_name("descent-lab")
    for name, shape in SHAPES.items():
        strength = str(_case(name)[1].strength or 0)
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "table.csv")).write_bytes(shape.content())
            options = ["--model", shape.model, "--target", "y", "--lambda", strength]
            ours, theirs = (
                timed(partial(subprocess.run, line, check=True, capture_output=True), repeats=2)
                for line in (
                    [str(lab), "fit", str(file), *options],
                    [sys.executable, "-c", _AS_A_SCRIPT, str(file), strength, shape.model],
                )
            )
        work = f"The command, {shape.title}"
        yield Row(work, "a pandas and scikit-learn script", ours.seconds, theirs.seconds, 2)
