"""A long file, of which only some columns are needed."""

import numpy as np
import pandas as pd
import pytest

import descent_lab
from data.reading import read_table
from data.reading.totals import COLUMNS_CHECKED

NEEDED = ("x20", "x29")


def frame_of(rows=6000):
    cells = np.random.default_rng(0).integers(1000, 9000, (rows, 30))
    return pd.DataFrame(cells).add_prefix("x")


def both(frame, **saving):
    content = frame.to_csv(index=False, **saving).encode()
    return read_table(content, needed=NEEDED), read_table(content)


def assert_alike(part, whole):
    assert (part.names, part.understood, part.notes) == (whole.names, whole.understood, whole.notes)
    np.testing.assert_array_equal(part.lines, whole.lines)
    for name in NEEDED:
        assert not part.column(name).doubt
        np.testing.assert_array_equal(part.column(name).values, whole.column(name).values)


def test_other_numbers_are_left_unread():
    part, whole = both(frame_of())
    assert_alike(part, whole)
    assert sum(not column.gaps for column in part.columns) == COLUMNS_CHECKED + len(NEEDED)


@pytest.mark.parametrize("telling_rows", [slice(None), [4321], [4322]])
def test_another_column_still_shows_the_decimal_mark(telling_rows):
    frame = frame_of().astype(str)
    frame["x20"] = frame["x20"].str.replace(r"^(\d)", r"\1,", regex=True)
    frame.loc[telling_rows, "x25"] = "0,5"
    part, whole = both(frame, sep=";")
    assert_alike(part, whole)
    assert part.column("x20").span[1] < 10


def test_a_total_of_other_columns_is_still_skipped():
    frame = frame_of()
    frame.insert(0, "region", np.resize(["north", "south"], len(frame)))
    frame.loc[len(frame)] = ["Total", *frame.iloc[:, 1:16].sum(), *[1] * 15]
    part, whole = both(frame)
    assert_alike(part, whole)
    assert len(part.lines) == 6000


def test_a_fit_that_names_its_columns_is_that_of_the_frame(tmp_path):
    (frame := frame_of()).to_csv(file := tmp_path / "long.csv", index=False)
    fits = [descent_lab.fit(table, "x29", features=["x20", "x3"]) for table in (file, frame)]
    assert fits[0].exact["terms"] == fits[1].exact["terms"]
    assert fits[0].predict(file).equals(fits[1].predict(frame))
    with pytest.raises(ValueError, match="no column 'x30'"):
        descent_lab.fit(file, "x29", features=["x30"])


def test_one_cell_of_another_column_still_gives_its_note_and_its_decimal_mark():
    frame = frame_of().astype(str)
    frame.loc[4321, "x25"] = "0,5"
    frame["x26"] = [f"{n % 24:02}:{n % 60:02}" for n in range(len(frame))]
    part, whole = both(frame, sep=";")
    assert_alike(part, whole)
    assert (part.understood.decimal, len(part.notes)) == (",", 1)


def test_the_advice_on_a_code_allows_for_the_other_columns(tmp_path):
    frame = frame_of()
    frame["x0"] %= 50
    frame["x25"] -= 500
    frame.loc[[7, 90], ["x0", "x25"]] = 999
    frame.to_csv(file := tmp_path / "long.csv", index=False)
    with pytest.raises(ValueError, match="x0=999"):
        descent_lab.fit(file, "x1", features=["x0"])


@pytest.mark.parametrize("label", ["Average", "Total"])
def test_a_summary_that_is_labelled_in_another_column_is_still_skipped(label):
    frame = frame_of().astype(object)
    frame.loc[len(frame)] = frame.mean() if label == "Average" else frame.sum()
    frame.loc[6000, "x25"] = label
    part, whole = both(frame)
    assert_alike(part, whole)
    assert len(part.lines) == 6000


@pytest.mark.parametrize("adds_up", [True, False])
def test_subtotals_that_are_labelled_in_a_late_column_are_skipped_if_they_add_up(adds_up):
    groups = []
    for _, group in frame_of(40).groupby(np.arange(40) // 10):
        groups += [
            group.assign(kind="sale"),
            (group.sum() if adds_up else group.max()).to_frame().T,
        ]
    frame = pd.concat(groups).fillna({"kind": "Subtotal"})
    assert len(both(frame)[1].lines) == (40 if adds_up else 44)


@pytest.mark.parametrize("answer", ["all", "average"])
def test_an_answer_in_a_late_column_is_no_total_of_rare_flags(answer):
    frame = (frame_of(60) > 8950).astype(int).assign(kind=np.resize(["a", "b", answer], 60))
    assert len(both(frame)[1].lines) == 60
