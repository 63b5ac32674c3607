"""What predicting a million rows costs, beside reading them and beside statsmodels."""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from benchmarks.measure import Row, check_agreement, timed
from benchmarks.tables import CENSUS_LEVELS, as_csv, make_rows, with_categories
from core.fitting.fit import Fit, Split
from core.settings import Settings
from data.predicting.answers import Answers
from data.predicting.matching import NewRows
from data.predicting.original import Original
from data.predicting.reading import read_like
from data.preparing.prepare import prepare
from data.reading import read_table
from data.table import Table
from descent_lab.predictions import as_json
from ui.export import answered

_ROWS, _FITTED_ROWS = 1_000_000, 50_000
_TERMS = Settings(target="y", log=("x1", "x2"), interactions=(("x1", "x7"), ("x9", "x12")))
_FORMULA = "y ~ np.log(x1) * x7 + np.log(x2) + x9 * x12 + " + " + ".join(
    f"x{j}" for j in (3, 4, 5, 6, 8, 10, 11, 13, 14)
)


def _head(content: bytes) -> bytes:
    return b"\n".join(content.split(b"\n", _FITTED_ROWS + 1)[:-1])


def _fit(table: Table, settings: Settings) -> Fit:
    return Fit.of(Split.of(prepare(table, settings), settings).design, settings)


def _million(title: str, content: bytes, settings: Settings) -> Iterator[Row]:
    fitted = read_table(_head(content))
    fit = _fit(fitted, settings)
    names = fit.dataset.column_names
    reading, table = timed(partial(read_like, content, fitted, names), 3)
    matching, rows = timed(partial(NewRows.of, table, fit), 3)
    predicting, answers = timed(partial(Answers.of, fit, rows), 3)
    seconds = {
        f"Predictions with intervals, {title}": matching + predicting,
        "… writing them as JSON": timed(lambda: list(as_json(answers)), 3).seconds,
        "… writing the table back as CSV": timed(
            lambda: answered.as_csv(Original.of(table), table.understood, rows, answers), 2
        ).seconds,
    }
    for work, ours in seconds.items():
        yield Row(work, "reading the file", ours, reading, 1.5, at_most=True)


def predictions() -> Iterator[Row]:
    yield from _million("1M × 20", as_csv(*make_rows(_ROWS, 20)), Settings(target="y"))
    census = with_categories(_ROWS, CENSUS_LEVELS)
    yield from _million("1M × 124 with categories", census, _TERMS)

    table, frame = read_table(_head(census)), pd.read_csv(io.BytesIO(_head(census)))

    def ours() -> object:
        fit = _fit(table, _TERMS)
        return Answers.of(fit, NewRows.of(table, fit)).figures["upper"].to_numpy()

    def theirs() -> object:
        return smf.ols(_FORMULA, frame).fit().get_prediction(frame).conf_int(obs=True)[:, 1]

    work, own, peer = (
        "Logarithms, interactions and intervals, 50k × 124",
        timed(ours),
        timed(theirs, 2),
    )
    check_agreement(work, np.asarray(own.answer), np.asarray(peer.answer), 1e-8)
    yield Row(work, "statsmodels, by formula", own.seconds, peer.seconds, 2)
