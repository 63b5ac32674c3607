import io
import re
import zipfile
from datetime import date, datetime

import numpy as np
import pytest

from core.errors import InputError
from tests.data.reading.helpers import cells, contents, read, workbook

TABLE = [["x", "y"], [1.234, 2], [3, 1e-7], [5, 6]]


def test_cells_keep_their_types():
    rows = [
        ["Title"],
        [],
        [None, "when", "ok", 2020, "size"],
        [None, date(1970, 1, 3), True, 0.1 + 0.7, "#DIV/0!"],
        [None, datetime(1970, 1, 1, 6), False, 1.234, " 2,5 "],
    ]
    table = read(workbook(Data=rows))
    assert contents(table) == {
        "when": [2, 0.25],
        "ok": ["TRUE", "FALSE"],
        "2020": [0.1 + 0.7, 1.234],
        "size": [None, 2.5],
    }
    assert table.lines.tolist() == [4, 5]
    assert not any(column.doubt for column in table.columns)


def test_stored_numbers_ignore_the_decimal_mark():
    assert contents(read(workbook(Data=TABLE), decimal=",")) == {
        "x": [1.234, 3, 5],
        "y": [2, 1e-7, 6],
    }


def formatted(values, forms):
    def edit(sheet):
        for row, form in enumerate(forms, 2):
            sheet.cell(row, 2).number_format = form

    return read(workbook(edit, Data=[["x", "y"], *enumerate(values, 10)])).column("y")


@pytest.mark.parametrize(
    ("values", "forms", "expected"),
    [
        ([0.07, 0.01234], ["0%", "0.0%", "0%"], [7, 1.234]),
        ([5, 6], ['0"%"', r"0\%"], [5, 6]),
        ([0.25, 0.5, 0.75], ["0%", "General", "0%"], [25, 50, 75]),
        ([0.25, 0.5, 0.75], ["0.00", "General", "0%"], [0.25, 0.5, 0.75]),
        ([12, 30, 41], ["General", "d-mmm", "0"], [12, 30, 41]),
        ([25_570, 25_571, 25_572], ["d/m/yy", "General", "d/m/yy"], [1, 2, 3]),
        ([26.5, 45_413, 47, 30, 31], ["0.0", "d-mmm", "0.0"], [26.5, None, 47, 30, 31]),
        ([0.25, 1.5, 0.75], ["[h]:mm", "[h]:mm", "h:mm AM/PM"], [6, 36, 18]),
        ([25_570, -1e12, 25_572], ["yyyy-mm-dd"] * 3, [1, None, 3]),
    ],
)
def test_a_column_has_one_scale_whatever_its_formats(values, forms, expected):
    assert cells(formatted(values, forms)) == expected


@pytest.mark.parametrize("target", ["../else/Where.xml", "/else/where.xml", "..\\else\\where.xml"])
def test_a_sheet_may_be_anywhere_in_the_zip(target):
    moved = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(Data=TABLE))) as old,
        zipfile.ZipFile(moved, "w") as new,
    ):
        for name in old.namelist():
            part = old.read(name).replace(b"/xl/worksheets/sheet1.xml", target.encode())
            new.writestr(name.replace("xl/worksheets/sheet1", "else/where"), part)
    assert contents(read(moved.getvalue()))["x"] == [1.234, 3, 5]


def test_a_label_merged_down_holds_for_each_row():
    rows = [["g", "y"], ["a", 1], [None, 2], ["b", 4]]
    assert contents(read(workbook(lambda s: s.merge_cells("A2:A3"), Data=rows)))["g"] == list("aab")


def test_the_first_sheet_with_a_table_is_read_unless_one_is_chosen():
    content = workbook(Empty=[], Cover=[["Report"], ["by us"]], Data=TABLE, More=[["z"], [1]])
    table = read(content)
    assert (table.understood.sheet, table.sheets) == ("Data", ("Empty", "Cover", "Data", "More"))
    assert "'Data'" in table.notes[0]
    assert contents(read(content, sheet="More")) == {"z": [1]}
    with pytest.raises(InputError, match="no sheet 'Other'"):
        read(content, sheet="Other")
    with pytest.raises(InputError, match="no rows"):
        read(content, sheet="Empty")


def test_a_damaged_workbook_and_a_plain_zip_are_refused():
    with pytest.raises(InputError, match="damaged"):
        read(workbook(Data=TABLE)[:-200])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("table.csv", "x,y\n1,2")
    with pytest.raises(InputError, match="not a table"):
        read(packed.getvalue())


def test_dates_before_the_leap_day_that_1900_never_had():
    dates = [date(1900, 1, 1), date(1900, 2, 28), date(1900, 3, 1), date(1899, 6, 1)]
    table = read(workbook(Data=[["when", "y"], *([day, i * i] for i, day in enumerate(dates))]))
    assert cells(table.column("when")) == [(day - date(1970, 1, 1)).days for day in dates]


def with_sheet(xml):
    """A workbook with this in its sheet, and with a percentage as its style 1."""

    def edit(sheet):
        sheet["A2"].number_format = "0%"

    made = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(edit, Data=TABLE))) as old,
        zipfile.ZipFile(made, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, xml if name.endswith("sheet1.xml") else old.read(name))
    return made.getvalue()


SHEET = (
    '<?xml version="1.0"?><worksheet><cols><col min="2" max="2" hidden="1"/></cols><sheetData>'
    '<row r="1"><c r="A1" t="inlineStr"><is><t>it\'s "a" > b</t></is></c>'
    '<c r="B1" t="inlineStr"><is><t>y</t></is></c></row>'
    + "".join(
        f'<row r="{n}" hidden="{int(n == 3)}"><c r="A{n}" s="1"><v>0.{n}</v></c>'
        f'<c r="B{n}"><f>IF(A1&lt;2,"a",1)</f><v>{n * n}</v></c></row>'
        for n in range(2, 7)
    )
    + "</sheetData></worksheet>"
)


@pytest.mark.parametrize(
    ("pattern", "spelling"),
    [
        ("^", ""),
        (r'="([^"]*)"', r"='\1'"),
        (r' r="\w+"', ""),
        (r'<c (r="\w+") (s="1")', r"<c\n\2  \1 "),
        (r"<(/?)(\w)", r"<\1x:\2"),
        ("<row ", '<!-- <row r="9" hidden="1"> --><row '),
    ],
)
@pytest.mark.parametrize("block", [1, 2**20])
def test_a_sheet_is_read_however_its_xml_is_spelt(pattern, spelling, block, monkeypatch):
    monkeypatch.setattr("data.reading.sheet_scan._BLOCK", block)
    table = read(with_sheet(re.sub(pattern, spelling, SHEET)))
    assert contents(table) == {'it\'s "a" > b': [20, 30, 40, 50, 60], "y": [4, 9, 16, 25, 36]}
    assert (table.hidden_lines, [c.is_hidden for c in table.columns]) == ((3,), [False, True])


@pytest.mark.parametrize("other", ["", 'x=">" ', 'x="\'" y="\'" ', 'x="<!--" '])
def test_a_far_cell_is_refused_whatever_stands_before_its_address(other):
    with pytest.raises(InputError, match=r"past the limit|damaged"):
        read(with_sheet(SHEET.replace('r="B6"', f'{other}r="XFD1048576"')))


def test_stored_numbers_of_any_size_keep_every_digit():
    random = np.random.default_rng(0)
    values = random.normal(size=400) * 10.0 ** random.integers(-12, 18, 400)
    values = [float(f"{value:.15g}") for value in (*values, *values.round(), 0, 1e-4, 1e9)]
    table = read(workbook(Data=[["x", "y"], *([value, 1] for value in values)]))
    assert contents(table)["x"] == values
