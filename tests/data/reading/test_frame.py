import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from core.settings.reading import ReadOptions
from data.reading import read_table
from data.reading.frame import read_frame

DAYS = pd.Series(pd.to_datetime(["2024-01-31 06:00", None, "2023-05-01 00:00", "2024-02-29 00:00"]))


def column_of(cells, **options):
    return read_frame(pd.DataFrame({"c": cells}), ReadOptions(**options)).columns[0]


def spelt(column):
    return [None if np.isnan(value) else column.spell(value) for value in column.values]


@pytest.mark.parametrize(
    "cells",
    [
        [1.255, 100, np.nan, -np.inf],
        pd.array([1, None, 3, 7], "Int64"),
        pd.array([1.5, None, 3, 7], "float64[pyarrow]"),
        pd.arrays.SparseArray([0.0, 2.5, 0.0, 1.0]),
        np.array([-99.9, 0.2, 9999.9, 3], np.float32),
        [20240131, 20230501, 20240229, 20220101],
        [31012024, 1052023, 29022024, 15012022],
        [True, False, True, True],
        pd.array([True, None, False, True], "boolean"),
        ["$1,200", "$95", "?", "$7"],
        [" a ", "b", None, "a"],
        pd.array(["a", "b", None, "a"], "string"),
        [1.255, "n/a", 100, "7"],
        [Decimal("1.255"), Decimal(100), None, Decimal(2)],
        [datetime.date(2024, 1, day) for day in (1, 9, 3, 4)],
        DAYS,
        DAYS.dt.tz_localize("Asia/Tokyo"),
        DAYS.astype("datetime64[s]"),
        DAYS.astype("timestamp[us][pyarrow]"),
        DAYS.dt.to_period("D"),
        [[1], [2, 3], [1], None],
    ],
    ids=lambda cells: str(pd.Series(cells).dtype),
)
def test_a_column_is_read_as_in_the_csv_file_of_its_frame(cells):
    frame = pd.DataFrame({"c": cells, "y": [4.5, 1, 3, 2]})
    ours, saved = read_frame(frame, ReadOptions()), read_table(frame.to_csv(index=False).encode())
    assert ours.lines.tolist() == saved.lines.tolist()
    assert (ours.columns[0].kind, spelt(ours.columns[0])) == (
        saved.columns[0].kind,
        spelt(saved.columns[0]),
    )


def test_categories_are_labels_in_their_own_order():
    column = column_of(pd.Categorical([12, 4, None, 8, 4], categories=[4, 6, 8, 12]))
    assert (column.labels, spelt(column)) == (("4", "8", "12"), ["12", "4", None, "8", "4"])
    assert column_of(pd.cut([1, 15, 8], [0, 5, 10, 20])).labels == ("(0, 5]", "(5, 10]", "(10, 20]")


def test_no_category_is_merged_or_taken_for_a_gap_unless_it_is_declared_one():
    cells = pd.Categorical(["y"] * 9 + ["Y", "NA", "?"])
    assert column_of(cells).labels == ("?", "NA", "Y", "y")
    assert spelt(column_of(cells, missing=("c=?",)))[-2:] == ["NA", None]


@pytest.mark.parametrize("dtype", ["timedelta64[s]", "duration[ns][pyarrow]", object])
def test_durations_are_seconds(dtype):
    cells = pd.Series(pd.to_timedelta(["1h", "90s"])).astype(dtype)
    assert column_of(cells).values.tolist() == [3600, 90]


def test_corrections_apply_to_stored_numbers():
    assert spelt(column_of([1.0, -999, 3], missing=("-999",))) == ["1", None, "3"]
    assert column_of([2.5, np.nan, 1e12], kinds=(("c", "text"),)).labels == ("1000000000000", "2.5")
    assert spelt(column_of([2021, 2024], kinds=(("c", "date"),))) == ["2021-01-01", "2024-01-01"]


def test_long_whole_numbers_stay_apart_as_labels():
    assert len(column_of([2**60 + 1, 2**60 + 2], kinds=(("c", "text"),)).labels) == 2


def test_a_row_of_totals_is_skipped_unless_it_is_kept():
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 99, (9, 3)))
    frame.loc["All"] = frame.sum()
    table = read_frame(frame, ReadOptions())
    assert (len(table.columns[0].values), table.notes) == (9, ("Skipped totals (line 11).",))
    assert len(read_frame(frame, ReadOptions(keep_totals=True)).lines) == 10


def test_names_become_unique_texts():
    frame = pd.DataFrame(np.eye(3), columns=["a", "a", 7])
    assert read_frame(frame, ReadOptions()).names == ("a", "a (2)", "7")
    frame.columns = pd.MultiIndex.from_tuples([("size", "mean"), ("size", "max"), ("y", "")])
    assert read_frame(frame, ReadOptions()).names == ("size mean", "size max", "y")


@pytest.mark.parametrize("rows", [4, 60_000])
def test_neighbouring_columns_are_read_as_each_is_alone(rows):
    dtypes = ["f8", "Int64", "i8", "f4", "Float32", "float64[pyarrow]", "Sparse[float]", "u1", "O"]
    cells = pd.Series(np.resize([1, 7, 99, 3], rows))
    columns = [(cells + n).astype(dtype) for dtype in dtypes for n in range(3)]
    for column in columns[0], columns[4], columns[13], columns[16]:
        column[2] = None
    columns[10][1] = -99.9
    table = read_frame(pd.concat(columns, axis=1), ReadOptions(kinds=(("7", "text"),)))
    for read, column in zip(table.columns, columns, strict=True):
        alone = column_of(column, kinds=(("c", "text"),) if read.name == "7" else ())
        assert (read.kind, read.labels) == (alone.kind, alone.labels)
        np.testing.assert_array_equal(read.values, alone.values)
    assert table.columns[10].values[1] == -99.9


def test_big_endian_columns_are_read():
    frame = pd.DataFrame(
        {"a": np.array([1.5, 2], ">f8"), "n": [3, 4], "b": np.array([5, 6], ">f8")}
    )
    values = [column.values.tolist() for column in read_frame(frame, ReadOptions()).columns]
    assert values == [[1.5, 2], [3, 4], [5, 6]]
