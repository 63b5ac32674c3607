import pytest

from core.errors import InputError
from data.reading import limits
from tests.data.reading.helpers import read, workbook

TABLE = [["x", "y"], [1, 2], [3, 4]]


def test_size():
    limits.check_size(limits.MAX_BYTES)
    with pytest.raises(InputError, match="250 MB"):
        limits.check_size(limits.MAX_BYTES + 1)


@pytest.mark.parametrize(
    ("content", "what"),
    [
        (lambda: b"x,y\n" + b"1,2\n" * (limits.MAX_ROWS + 1), "rows"),
        (lambda: (b"1," * limits.MAX_COLUMNS + b"1\n") * 3, "columns"),
        (lambda: b"x,y\n" + b"1,2\n" * 20_000 + b"1," * 6_000, "cells"),
    ],
)
def test_shape(content, what):
    with pytest.raises(InputError, match=f"{what} and the limit"):
        read(content())


def test_too_many_columns_are_counted_in_full():
    with pytest.raises(InputError, match="has 150,001 columns"):
        read((b"1.25," * 150_000 + b"1\n") * 3)


def test_too_many_cells_are_refused_before_they_are_read(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 5)
    monkeypatch.setattr("data.reading.workbook.scan_sheet", None)
    with pytest.raises(InputError, match="limit of 5 cells"):
        read(workbook(Data=TABLE))


def test_a_far_away_cell_is_refused_but_a_far_away_format_is_not():
    with pytest.raises(InputError, match="stray cells"):
        read(workbook(lambda sheet: sheet.cell(1_000_000, 16_000, "x"), Data=TABLE))

    def format_only(sheet):
        sheet.cell(5_000, 5_000).number_format = "0.0"

    assert read(workbook(format_only, Data=TABLE)).names == ("x", "y")


def test_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_000)
    with pytest.raises(InputError, match="unpacks"):
        read(workbook(Data=TABLE))


def test_a_long_text_counts_for_every_cell_that_shows_it(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 200_000)
    with pytest.raises(InputError, match="unpacks"):
        read(workbook(Data=[["x", "y"], *[[1, "a" * 10_000]] * 50]))


@pytest.mark.parametrize("unit", [b'"', b"1,"])
def test_an_endless_line_is_refused_before_it_is_cut_into_cells(unit, monkeypatch):
    monkeypatch.delattr("data.reading.text.find_separator")
    with pytest.raises(InputError, match="Line 2 is longer than the limit of 1 MB"):
        read(b"x,y\n" + unit * 2_000_000)
