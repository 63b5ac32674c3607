"""Numbers, dates, labels and gaps."""

import pytest

from data.reading import read_table
from tests.data.reading.helpers import cells, column_of, contents, days, read, ways_out


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(text, 1234.5) for text in ("1,234.5", "1.234,5", "1 234,5", "1\xa0234,5", "1’234.5")],
        *[(text, -5.5) for text in ("−5.5", "(5.5)", "5.5-", "-$5.50", "$-5.50", "($5.50)")],
        ("12,34,567", 1234567),
        ("1.234.567", 1234567),
        ("$16,084", 16084),
        ("12,50 €", 12.5),
        ("12%", 12),
        ("12 kg", 12),
        ("1,5E-3", 0.0015),
        ("0,125", 0.125),
        (".5", 0.5),
        ("１２.５", 12.5),
    ],
)
def test_numbers(text, value):
    column = column_of(text, "7")
    assert (cells(column), column.doubt) == ([value, 7], None)


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "NaN", "null", "None", "?", "-", "#N/A", ".."])
def test_gaps_among_numbers(gap):
    column = column_of("1", gap, "3")
    assert (cells(column), column.unreadable) == ([1, None, 3], {})


@pytest.mark.parametrize("bad", ["about 9", "inf", "-Infinity", "1e999", "#DIV/0!", "<5", "1.2.3"])
def test_a_bad_cell_leaves_a_number_column(bad):
    column = column_of("1.5", bad, "3", "4")
    assert (cells(column), column.unreadable) == ([1.5, None, 3, 4], {1: bad})


def test_another_currency_is_not_mixed_in():
    assert column_of("$1", "$2", "€3", "$4").unreadable == {2: "€3"}


@pytest.mark.parametrize("text", ["1,234", "1.234"])
def test_a_mark_that_could_be_either_is_doubted(text):
    doubt = column_of(text, "5").doubt
    assert text in str(doubt)
    answers = [column_of(text, "5", **options) for options in ways_out(doubt)]
    assert sorted(cells(column)[0] for column in answers) == [1.234, 1234]
    assert not any(column.doubt for column in answers)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("v,w\n1.234,5", 1.234),
        ("v;w\n1.234;5,5", 1234),
        ("v;w\n1,234;5,5", 1.234),
        ("v\tw\n1,234\t5.5", 1234),
        ("v;w\n1,234;5\n2,5;6", 1.234),
        ("v;w\n1.234;5,5\n2.5;6,5", 1.234),
        ('v,w\n"1,234",5\n987,6', 1234),
    ],
)
def test_the_rest_of_the_file_settles_a_mark(text, value):
    column = read(text).column("v")
    assert (column.values[0], column.doubt) == (value, None)


@pytest.mark.parametrize(
    "text",
    [
        *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "2024年1月31日"),
        *("31 Jan 2024", "31-JAN-24", "January 31st, 2024", "Wed, 31 Jan 2024", "31. Januar 2024"),
        *("2024-01-31T01:30:00+01:30", "1/31/2024 12:00 AM"),
    ],
)
def test_dates(text):
    column = column_of(text, "")
    assert (column.kind, cells(column), column.doubt) == ("date", [days(2024, 1, 31), None], None)


def test_times_and_periods():
    column = column_of("2024-01-31 18:00:01.5", "1/31/2024 6:00 PM", "2024-03", "2024 Q2")
    expected = [(2024, 1, 31, 18, 0, 1, 500_000), (2024, 1, 31, 18), (2024, 3, 1), (2024, 4, 1)]
    assert cells(column) == [days(*moment) for moment in expected]


def test_an_impossible_date_is_unreadable():
    assert column_of("2023-02-28", "2023-02-29", "2023-03-01").unreadable == {1: "2023-02-29"}


def test_day_or_month_first_is_doubted_until_told():
    assert {"date_order": "month-first"} in ways_out(column_of("01/02/2024").doubt)
    assert cells(column_of("01/02/2024", date_order="month-first")) == [days(2024, 1, 2)]
    assert contents(read("a,b\n01/02/2024,13/02/2024"))["a"] == [days(2024, 2, 1)]


@pytest.mark.parametrize(
    "labels",
    [
        ["true", "false"],
        ["None", "Some", "Heavy"],
        ["US", "NA", "DE"],
        ["+", "-"],
        ["4G", "5G"],
        ["10-20", "20-30"],
        ["0", "1", "2"] * 10 + ["3+"] * 5,
    ],
)
def test_labels_are_kept(labels):
    column = column_of(*labels)
    assert (cells(column), column.labels) == (labels, tuple(sorted(set(labels))))


def test_labels_are_tidied():
    column = column_of(" Zoë\xa0", "Zoe\u0308", "NA", "a\xa0b")
    assert cells(column) == ["Zoë", "Zoë", None, "a b"]


def test_labels_that_differ_only_in_case_are_pointed_out():
    assert "'OSLO' and 'Oslo'" in read("c,y\nOslo,1\nOSLO,2").notes[0]


@pytest.mark.parametrize(
    ("texts", "kind", "expected"),
    [
        (["007", "8"], "text", ["007", "8"]),
        (["a", "b", "3"], "number", [None, None, 3]),
        (["45322"], "date", [days(2024, 1, 31)]),
        (["20240131", ""], "date", [days(2024, 1, 31), None]),
    ],
)
def test_a_kind_can_be_chosen(texts, kind, expected):
    assert cells(column_of(*texts, header=True, kinds=(("v", kind),))) == expected


@pytest.mark.parametrize("sign", "£€¥")
def test_a_windows_file_of_nothing_but_prices_is_numbers(sign):
    prices = [100 + 37 * row % 900 for row in range(60)]
    text = "rooms,price\n" + "".join(f"{price % 6},{sign}{price}\n" for price in prices)
    assert read_table(text.encode("cp1252")).column("price").values.tolist() == prices


def test_answers_are_one_label_in_any_case_and_genotypes_are_not():
    table = read_table(b"passed,gene\nYes,Aa\nno,AA\nyes,aa\nNO,Aa\nNA,aa\n")
    assert table.column("passed").labels == ("Yes", "no")
    assert table.column("passed").values[:4].tolist() == [0, 1, 0, 1]
    assert table.column("gene").labels == ("AA", "Aa", "aa")
