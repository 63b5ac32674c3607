"""`descent_lab.fit` on a DataFrame, with its reading and checks, beside the usual libraries."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

import descent_lab
from benchmarks.measure import Row, check_agreement, one_thread, timed
from benchmarks.tables import make_rows
from core.numerics.arrays import Vector

_SHAPES = {"500 × 8": (500, 8), "1M × 20": (1_000_000, 20), "300k × 100": (300_000, 100)}


def _rows(title: str, rows: int, width: int) -> Iterator[Row]:
    cells, target = make_rows(rows, width)
    features = pd.DataFrame(cells).add_prefix("x")
    table = features.assign(y=target)

    def sklearn() -> Vector:
        peer = LinearRegression().fit(features, target)
        return np.append(peer.intercept_, peer.coef_)

    def with_inference() -> list[float]:
        return [term["standard_error"] for term in descent_lab.fit(table, "y").exact["terms"]]

    def statsmodels() -> Any:
        peer = sm.OLS(target, sm.add_constant(features)).fit()
        peer.summary()
        return peer.bse

    ours, theirs = timed(lambda: descent_lab.fit(table, "y").coefficients, 3), timed(sklearn, 3)
    check_agreement(title, ours.answer, theirs.answer, 1e-8)
    yield Row(f"`fit` on a DataFrame, {title}", "LinearRegression", ours.seconds, theirs.seconds, 2)
    errors, peer = timed(with_inference, 3), timed(statsmodels, 2)
    check_agreement(title, errors.answer, peer.answer, 1e-8)
    yield Row(
        "… with intervals and warnings", "statsmodels' summary", errors.seconds, peer.seconds, 2
    )


def frames() -> Iterator[Row]:
    with one_thread():
        for title, shape in _SHAPES.items():
            yield from _rows(title, *shape)
