"""Headers, and the lines around and among the rows."""

import pytest

from data.table import Ambiguous
from tests.data.reading.helpers import contents, read, ways_out

ROWS = "1.5,2\n3,4\n5,7.5\n"


@pytest.mark.parametrize(
    ("text", "noted"),
    [
        (f"Results\n\nx,y\n{ROWS}", "line 1"),
        (f"Results,\n,\nx,y\n{ROWS}", "line 1"),
        (f"Sales, by region\n\nx,y\n{ROWS}", "line 1"),
        (f"Exported,2024-01-01\nRows,3\n\nx,y\n{ROWS}", "lines 1, 2"),
        (f"Rows:,3\nx,y\n{ROWS}", "line 1"),
        (f"# one, two, three\n# four\nx,y\n{ROWS}", "lines 1, 2"),
        (f"Size,\nx,y\n{ROWS}", "line 1"),
        (f"x,y\n(m),kg\n{ROWS}", "line 2"),
        (f"x,y\n-,-\n{ROWS}", "line 2"),
        ("x,y\n1.5,2\nx,y\n3,4\n5,7.5", "line 3"),
        ("x,y\n1.5,2\n# checked\n3,4\n5,7.5", "line 3"),
        (f"x,y\n{ROWS}\nSource: a survey\n(3 rows)", "lines 6, 7"),
        (f"x,y\n{ROWS}Rows:,3", "line 5"),
        (f"x,y\n{ROWS}Total,13.5", "line 5"),
        (f"x,y\n{ROWS}\na,b\n8,9\n9,9", "lines 6 to 8"),
    ],
)
def test_what_is_not_a_row_is_skipped_and_noted(text, noted):
    table = read(text)
    assert contents(table) == {"x": [1.5, 3, 5], "y": [2, 4, 7.5]}
    assert noted in " ".join(table.notes)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (ROWS, ("column 1", "column 2"), 3),
        ("Title\n1.5,\n3,4\n5,6", ("column 1", "column 2"), 3),
        ("1,2,3\n2,4,6", ("column 1", "column 2", "column 3"), 2),
        ("0,1\n0.5,1.65", ("column 1", "column 2"), 2),
        ("1990,2000\n1991,2003", ("column 1", "column 2"), 2),
        ("Ann,3\nBob,4", ("column 1", "column 2"), 2),
        ("a,b\nx,y\nz,w", ("a", "b"), 2),
        ("Country,1990,2000\nA,1.5,2\nB,2,3", ("Country", "1990", "2000"), 2),
        ("Country,2020\nA,15\nB,30", ("Country", "2020"), 2),
        ("Place,1/22/20,1/23/20\nA,1,2", ("Place", "1/22/20", "1/23/20"), 1),
        (",0,1\n0,1.5,2.5\n1,3.5,4.5", ("column 1", "0", "1"), 2),
        (" a ,a,,a (2)\n1,2,3,4", ("a", "a (3)", "column 3", "a (2)"), 1),
        ("name,Size,\n,w,h\nA,1,2\nB,3,4", ("name", "w", "h"), 2),
        (",a,b\n" + "".join(f"{i},up,on\n" for i in range(9)), ("column 1", "a", "b"), 9),
        (",0,1,2\n0,27,29,10\n1,59,53,14\n2,28,32,14", ("column 1", "0", "1", "2"), 3),
        ("#,x\n1,2.5\n2,3.5", ("#", "x"), 2),
        ("colour,y\n#ff0000,1\n#00ff00,2\nnone,3", ("colour", "y"), 3),
        ("n,y\nBob,about 9\nAnn,3\nCy,4\nDi,", ("n", "y"), 4),
    ],
)
def test_names_and_rows(text, names, rows):
    table = read(text)
    assert (table.names, len(table.lines)) == (names, rows)


@pytest.mark.parametrize(
    "text",
    ['"","x","y"\n"a",1.5,2\n"b",3,4', '"x","y"\n"a",1.5,2\n"b",3,4', "x y\n1 1.5 2\n2 3 4"],
)
def test_row_names(text):
    table = read(text)
    assert [column.is_row_names for column in table.columns] == [True, False, False]
    assert contents(table)["x"] == [1.5, 3]


@pytest.mark.parametrize("text", ["about 9,5.5\n1.5,2\n3,4", "Country,2020\nA,1500\nB,3000"])
def test_an_unclear_first_line_is_asked_about(text):
    with pytest.raises(Ambiguous) as asked:
        read(text)
    assert [len(read(text, **options).lines) for options in ways_out(asked.value)] == [2, 3]


def test_lines_can_be_skipped_by_hand():
    table = read(f"9,9\n8,8\nx,y\n{ROWS}", skip_lines=2)
    assert (table.names, table.lines.tolist()) == (("x", "y"), [4, 5, 6])


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("a,1\nb,2\nc,4\nTotal,7", [1, 2, 4]),
        ("a,1\nb,2\nc,4\n,7", [1, 2, 4]),
        ("Total,7\na,1\nb,2\nc,4", [1, 2, 4]),
        ("a,10.4\nb,20.4\nSumme,31", [10.4, 20.4]),
        ("a,1\nb,2\nc,6\nAverage,3\nMax,6\n\nSource: us,", [1, 2, 6]),
        ("a,1\nb,2\nA total,3\nc,4\nd,5\nB total,9\nGrand Total,12", [1, 2, 4, 5]),
        ("Shell,1\nBP,2\nTotal,3\nEni,4", [1, 2, 3, 4]),
        ("Shell,1\nBP,2\nEni,4\nTotal,5", [1, 2, 4, 5]),
        ("a,1\nb,2\nc,4\nd,7", [1, 2, 4, 7]),
        ("Ann,1\nBob,2\nMax,2", [1, 2, 2]),
    ],
)
def test_a_total_must_look_like_one_and_add_up(rows, kept):
    assert contents(read(f"name,y\n{rows}"))["y"] == kept


def test_totals_can_be_kept():
    assert contents(read("n,y\na,1\nb,2\nTotal,3", keep_totals=True))["y"] == [1, 2, 3]
