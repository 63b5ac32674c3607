"""Reading and typing a CSV file as people save it, beside pandas, which is told its dialect."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import Row, check_agreement, timed
from benchmarks.tables import as_csv, make_rows
from data.reading import read_table

_ROWS = 1_000_000


def _beside_pandas(work: str, content: bytes, target: float, **dialect: Any) -> Row:
    ours = timed(lambda: read_table(content))
    theirs = timed(lambda: pd.read_csv(io.BytesIO(content), **dialect))
    for column in ours.answer.columns:
        if column.kind == "number":
            pair = np.nan_to_num([column.values, theirs.answer[column.name]])
            check_agreement(work, pair[0], pair[1], 1e-15)
    return Row(work, "pandas.read_csv", ours.seconds, theirs.seconds, target, at_most=True)


def _mixed(rows: int) -> bytes:
    """Dates, labels of which one needs quotes, and numbers with a few gaps."""
    random = np.random.default_rng(0)
    cells = random.normal(size=(rows, 8)).round(5)
    table = pd.DataFrame(np.where(random.random(cells.shape) < 0.01, np.nan, cells)).add_prefix("x")
    table["day"] = np.datetime64("2020-01-01") + random.integers(1000, size=rows)
    table["city"] = random.choice(["Oslo", "São Paulo", "Albany, NY", "Lima"], rows)
    return table.to_csv(index=False).encode()


def _prices() -> Row:
    amounts = np.random.default_rng(0).uniform(1, 1e5, _ROWS).tolist()
    content = "\n".join(["price,n", *(f'"${amount:,.2f}",1' for amount in amounts)]).encode()

    def with_pandas() -> "pd.Series[float]":
        texts = pd.read_csv(io.BytesIO(content))["price"]
        return texts.str.replace("[$,]", "", regex=True).astype(float)

    work = "A million different prices"
    ours, theirs = timed(lambda: read_table(content), 3), timed(with_pandas, 3)
    check_agreement(work, ours.answer.columns[0].values, theirs.answer, 1e-15)
    return Row(work, "pandas, told what to strip", ours.seconds, theirs.seconds, 1, at_most=True)


def reading() -> Iterator[Row]:
    content = as_csv(*make_rows(_ROWS, 20))
    yield _beside_pandas("A clean CSV read and typed, 1M × 21", content, 0.79)
    content = "\ufeff".encode() + content.replace(b"\n", b"\r\n")
    yield _beside_pandas("… as Excel saves it in UTF-8", content, 1)
    content = content.translate(bytes.maketrans(b",.", b";,"))
    yield _beside_pandas("… with decimal commas too", content, 1, sep=";", decimal=",")
    work = "Dates, quoted labels and gaps, 500k × 10"
    yield _beside_pandas(work, _mixed(_ROWS // 2), 1, parse_dates=["day"])
    yield _prices()
