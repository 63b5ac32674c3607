"""Where a table ends, and the record of what was left out."""

import io

import numpy as np
import pandas as pd
import pytest

from data.table import Ambiguous
from tests.data.reading.helpers import contents, read, ways_out, workbook

ROWS = [[f"{1.5 * i + 2:g}", str(i * i % 17 + 3)] for i in range(12)]
XY = {"x": [float(x) for x, _ in ROWS], "y": [float(y) for _, y in ROWS]}
OTHER = [[str(100 + i), str(7 * i)] for i in range(6)]


def as_csv(rows):
    width = max(map(len, rows))
    return "".join(",".join([*row, *[""] * (width - len(row))]) + "\n" for row in rows)


def as_workbook(rows):
    def stored(cell):
        return float(cell) if cell[:1].isdigit() else cell or None

    return workbook(Data=[[stored(cell) for cell in row] for row in rows])


def beside(extra, gap):
    rows = [["x", "y"], *ROWS]
    return [row + [""] * gap + extra.get(i, []) for i, row in enumerate(rows)]


@pytest.mark.parametrize("save", [as_csv, as_workbook])
@pytest.mark.parametrize(
    "rows",
    [
        [["Spring"], ["x", "y"], *ROWS[:7], [], ["Autumn"], ["x", "y"], *ROWS[7:]],
        [
            ["x", "y"],
            *ROWS[:4],
            ["Page 2"],
            ["x", "y"],
            *ROWS[4:9],
            ["Dunes"],
            ["x", "y"],
            *ROWS[9:],
        ],
        [["Mode", "Gain", "Delay"], ["sweep", "5", "10"], ["filter", "1"], ["x", "y"], *ROWS],
        [["Spring"], ["x", "y"], *ROWS, ["Autumn"], ["a", "b"], *OTHER],
        [["x", "y"], *ROWS, [], [], ["Costs"], [], ["a", "b", "c"], *[[*r, "5"] for r in OTHER]],
        [["x", "y"], *ROWS, [], ["Summary by site"], *OTHER[:2]],
        [["x", "y"], *ROWS, [], ["Totals by site"], ["x", "y"], *OTHER[:3]],
        [["x", "y"], [], ["m", "kg"], *ROWS],
        [["x", "y"], *ROWS, ["123", "134"], ["10.25", "11.17"]],
        [["x", "y"], *ROWS, ["10.25", "134"]],
        [["x", "y"], ["123", "134"], *ROWS],
        beside({1: ["mean", "9.5"], 2: ["slope", "0.25"]}, gap=1),
        beside({0: ["Summary"], 1: ["n", "12"], 5: ["check"]}, gap=2),
        [["x", "y"], ["How far?", "How many?"], ['{"id":"Q1"}', '{"id":"Q2"}'], *ROWS],
        [["x", "y"], ["Response", "Open-Ended Response"], *ROWS],
    ],
)
def test_only_the_table_is_read_and_the_rest_is_on_record(rows, save):
    table = read(save(rows))
    assert contents(table) == XY
    recorded = {int(line) for group in table.left_out for line in group.lines}
    unread = {line for line, row in enumerate(rows, 1) if any(row)} - set(table.lines.tolist())
    assert len(unread - recorded) <= 1  # the names


def test_a_short_table_above_a_long_one_is_asked_about():
    text = as_csv([["a", "b"], *OTHER[:3], [], ["Readings"], ["x", "y"], *ROWS])
    with pytest.raises(Ambiguous) as asked:
        read(text)
    first, second = (read(text, **options) for options in ways_out(asked.value))
    assert (first.names, len(first.lines), contents(second)) == (("a", "b"), 3, XY)


def test_subtotals_that_bear_no_label_are_asked_about():
    with pytest.raises(Ambiguous, match="twice"):
        read("item,n\nEast,5\nnuts,2\nfigs,3\nWest,11\nnuts,7\nfigs,4\nGrand Total,16\n")


def test_an_empty_column_may_part_one_table():
    rows = [["x", "", "y"], *([x, "", y] for x, y in ROWS)]
    assert contents(read(as_csv(rows))) == XY


@pytest.mark.parametrize(
    ("levels", "names"),
    [
        ([["mass", "span"], ["min", "max"]], ("mass min", "mass max", "span min", "span max")),
        ([["Open", "Close", "Low"], ["ACME"]], ("Open", "Close", "Low")),
    ],
)
def test_two_levels_of_names_as_pandas_writes_them(levels, names):
    values = np.random.default_rng(0).normal(size=(5, len(names)))
    frame = pd.DataFrame(
        values, pd.Index([*"abcde"], name="site"), pd.MultiIndex.from_product(levels)
    )
    saved = io.BytesIO()
    frame.to_excel(saved)
    for content in (frame.to_csv(), saved.getvalue()):
        table = read(content)
        assert table.names == ("site", *names)
        np.testing.assert_allclose(table.columns[-1].values, values[:, -1])


def test_a_column_still_answers_to_its_lowest_name():
    table = read("id,mass,,span,\n,min,max,min,max\na,1,2,3,4\nb,5,6,7,8\n")
    assert table.column("max (2)").name == "span max"


def test_bars_inside_a_cell_do_not_cut_it():
    rows = "".join(f"{i}.5,Drama|Crime|War,{i % 4}\n" for i in range(20))
    assert read(f"score,genres,awards\n{rows}").names == ("score", "genres", "awards")


def test_a_two_line_cell_and_a_row_of_words_end_nothing():
    rows = [f"{i},fine,{2 * i}" for i in range(20)]
    rows[7:9] = ['7,"first\nsecond",14', "unknown,lost,pending"]
    assert len(read("\n".join(["x,remark,y", *rows])).lines) == 20


def test_every_skipped_line_is_on_record():
    text = "x,y\n" + "".join(f"{i},{i % 7}\n# remark {i}\n{i}.5,1\n" for i in range(30))
    [comments] = read(text).left_out
    assert comments.lines.tolist() == list(range(3, 92, 3))
    assert comments.texts[-1] == "# remark 29"


@pytest.mark.parametrize(
    ("first", "second", "rows"),
    [
        (range(202301, 202307), range(2015, 2021), 6),
        ([f"2023-0{m}" for m in range(1, 7)], [f"{2015 + i} Q1" for i in range(6)], 6),
        (["Jan", "Feb", "Mar", "Apr", "May", "Jun"], range(2015, 2021), 6),
        (range(2001, 2007), range(2015, 2021), 12),
        ([f"{d} May 2024" for d in range(1, 7)], [f"{d} June 2024" for d in range(11, 17)], 12),
    ],
)
def test_the_same_names_go_on_with_the_table_only_over_the_same_kinds(first, second, rows):
    blocks = [[["when", "level"], *([str(w), "1.5"] for w in own)] for own in (first, second)]
    assert len(read(as_csv([*blocks[0], [], ["Later"], *blocks[1]])).lines) == rows


@pytest.mark.parametrize(
    ("comments", "names"),
    [
        ("# depth flow\n", ("depth", "flow")),
        ("# depth flow\n#\n", ("depth", "flow")),
        ("# Gauge readings\n# taken at the weir each morning\n", ("column 1", "column 2")),
        ("# Provisional values.\n", ("column 1", "column 2")),
    ],
)
def test_a_comment_holds_the_names_only_directly_above_the_data(comments, names):
    assert read(comments + "".join(f"{x} {y}\n" for x, y in ROWS)).names == names


@pytest.mark.parametrize("save", [as_csv, as_workbook])
def test_a_few_names_above_many_columns_are_kept(save):
    table = read(save([["x", "y"], *([*row, "1.5", "2.5", "7", "8", "9"] for row in ROWS)]))
    assert table.names[:3] == ("x", "y", "column 3")
    assert [column.is_unnamed for column in table.columns] == [False] * 2 + [True] * 5


@pytest.mark.parametrize("top", ["# Years of service,pay\n", "# from,to\n# run 1\n"])
def test_commented_names_between_commas_are_no_sentence(top):
    assert read(top + as_csv(ROWS)).names == tuple(top[2:].split("\n")[0].split(","))


@pytest.mark.parametrize(("mean", "rows"), [(["10.25", "11.17"], 12), (["4", "30"], 15)])
def test_rows_below_a_true_closing_average_go_with_it_whatever_they_are_called(mean, rows):
    pupils = [[name, *row] for name, row in zip("ABCDEFGHIJKL", ROWS, strict=True)]
    foot = [["Class average", *mean], ["Spread", "5.4", "5.3"], ["Best", "18.5", "19"]]
    assert len(read(as_csv([["who", "x", "y"], *pupils, *foot])).lines) == rows


def test_a_row_below_a_closing_average_goes_with_it_though_it_has_an_empty_cell():
    pupils = [[name, "am", *row] for name, row in zip("ABCDEFGHIJKL", ROWS, strict=True)]
    foot = [["Class average", "", "10.25", "11.17"], ["Highest", "", "18.5", "19"]]
    assert len(read(as_csv([["who", "group", "x", "y"], *pupils, *foot])).lines) == 12
