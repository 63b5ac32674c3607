"""Encodings, separators, quotes and line numbers."""

import pytest

from core.errors import InputError
from core.settings.reading import ReadOptions
from data.reading import ENCODINGS
from data.table import Ambiguous
from tests.data.reading.helpers import contents, read, ways_out

XY = {"x": [1.5, 3], "y": [2, 4.25]}


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,2\n3,4.25",
        "x,y\r\n1.5,2\r\n3,4.25\r\n",
        "x,y\r1.5,2\r3,4.25\r",
        "x,y\r\r\n1.5,2\r\r\n3,4.25\n\n\n",
        "\ufeffx;y\n1,5;2\n3;4,25",
        "x\ty\n1.5\t2\n3\t4.25",
        "x|y\n1.5|2\n3|4.25",
        "sep=:\nx:y\n1.5:2\n3:4.25",
        '"x","y"\n"1,5","2"\n"3","4,25"',
        '\ufeff"x","y"\r\n1.5,2\r\n3,4.25\r\n',
        ' x , y \n 1.5, "2"\n3 , 4.25',
        "  x     y\n1.5     2\n  3  4.25",
        "x y\n1,5 2\n3 \t4,25",
        "# x y\n1.5 2\n3 4.25",
        "x,y,\n1.5,2,\n3,4.25,\n,,",
        "x,y\n1.5,2,\n3,4.25,",
        ",,\n,x,y\n,1.5,2\n,3,4.25",
        "```\n| x | y |\n|---|--:|\n| 1.5 | 2 |\n| 3 | 4.25 |\n```",
    ],
)
def test_spellings_of_one_table(text):
    assert contents(read(text)) == XY


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("utf-8", ["Zürich", "東京"]),
        ("utf-16", ["Zürich", "東京"]),
        ("utf-16-le", ["Zürich", "Genève"]),
        ("cp1252", ["Crème brûlée à la française", "Café très sucré"]),
        ("cp1251", ["Москва столица", "Нижний Новгород"]),
        ("gbk", ["北京市的天气很好", "上海市的经济发展"]),
        ("cp932", ["東京都のてんき", "大阪府のたべもの"]),
    ],
)
def test_encodings_are_detected(encoding, labels):
    text = f"city,y\n{labels[0]},1\n{labels[1]},2\n"
    assert contents(read(text.encode(encoding)))["city"] == labels


def test_one_accent_is_not_drowned_by_digits():
    text = "año,ventas\n" + "".join(f"{1900 + i},{i * 37 % 101}.5\n" for i in range(300))
    assert read(text.encode("cp1252")).names == ("año", "ventas")


def test_quotes_glued_to_commas_are_not_cells_between_blanks():
    text = '"","class","fare"\n' + "".join(f'"{i}","1st class",{i}.5\n' for i in range(9))
    assert read(text).names[1:] == ("class", "fare")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_of_the_menu_can_be_chosen(encoding):
    table = read("x,y\n1.5,2\n3,4.25".encode(encoding), encoding=encoding)
    assert (contents(table), table.understood.encoding) == (XY, encoding)


def test_pound_signs_from_windows():
    text = "town,price\nLondon,£2.50\nNorth Wales,£30\n"
    assert contents(read(text.encode("cp1252")))["price"] == [2.5, 30]


def test_an_accent_far_down_is_seen_and_the_guess_noted():
    table = read(("c,y\n" + "plain,1\n" * 80_000 + "crème brûlée,2\n").encode("cp1252"))
    assert len(table.column("c").labels) == 2
    assert table.understood.encoding in table.notes[0]


def test_understood_holds_what_was_used():
    table = read("Title\n\nd;y\n13/02/2024;1,5\n14/02/2024;2\n")
    assert table.understood == ReadOptions(None, "utf-8", ";", ",", True, 2, "day-first")


@pytest.mark.parametrize("separator", ["~", "§"])
def test_a_chosen_separator(separator):
    assert contents(read("x,y\n1.5,2\n3,4.25".replace(",", separator), separator=separator)) == XY


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "city         pop\nNew York     8.4\nLos Angeles  3.9\nChicago      2.7",
            {"city": ["New York", "Los Angeles", "Chicago"], "pop": [8.4, 3.9, 2.7]},
        ),
        ("a   b   c\n1   2   3\n4       6", {"a": [1, 4], "b": [2, None], "c": [3, 6]}),
        ("body mass  age\n1.5  2\n22.5  3", {"body mass": [1.5, 22.5], "age": [2, 3]}),
        ('y car\n1 "ford pinto"\n2\t"vw"', {"y": [1, 2], "car": ["ford pinto", "vw"]}),
        ("t y\n1970-01-01 12:00 5\n1970-01-02 06:00 6", {"t": [0.5, 1.25], "y": [5, 6]}),
        ("1,5 2,5\n3,5 4,25", {"column 1": [1.5, 3.5], "column 2": [2.5, 4.25]}),
        ("name\nAnn Lee\nBob Ray", {"name": ["Ann Lee", "Bob Ray"]}),
    ],
)
def test_blanks(text, expected):
    assert contents(read(text)) == expected


def test_one_number_or_two_cells_is_asked():
    with pytest.raises(Ambiguous) as asked:
        read("price\n1,5\n2,25")
    answers = [contents(read("price\n1,5\n2,25", **options)) for options in ways_out(asked.value)]
    assert answers[0]["column 1"] == [1, 2]
    assert answers[1] == {"price": [1.5, 2.25]}


def test_lines_count_blank_lines_and_quoted_breaks():
    table = read('Title\n\nx,y\n1,"a\r\nb"\n\n2,c\n3\n4,"d\n\ne"\n5,f')
    assert table.lines.tolist() == [4, 7, 8, 9, 12]
    assert contents(table)["y"] == ["a b", "c", None, "d e", "f"]


def test_an_inch_mark_is_text():
    assert contents(read('x,y\n1,pipe 5"\n2,hose 6"'))["y"] == ['pipe 5"', 'hose 6"']


def test_ragged_rows_are_reported():
    table = read("x,y\n1,2\n3\n5,6\n7,8,9\n10,11")
    assert contents(table) == {"x": [1, 3, 5, 10], "y": [2, None, 6, 11]}
    assert "line 3" in table.notes[0]
    assert "line 5" in table.notes[1]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"", {}, "empty"),
        (b" \n\n", {}, "no rows"),
        (b"x,y\n", {}, "no rows"),
        (b"x,y\n1,2", {"skip_lines": 9}, "no rows"),
        (b'x,y\n1,"a\n2,b\n3,c\n', {}, "quote opens on line 2"),
        (b'x,y\n1,"a\n2,b\n3,"c"\n4,d', {}, "quote opens on line 2"),
        (b"x,y\n1,5,2,5\n3,5,4,5\n", {}, "Line 2 has 4 cells"),
        (b"body mass age\n1.5 2\n2.5 3\n", {}, "3 names for 2 columns"),
        (b"%PDF-1.4\n1 0 obj", {}, "not a table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", {}, "not a table"),
        (b"<!DOCTYPE html>\n<p>1,2</p>", {}, "not a table"),
        (b'[{"x": 1, "y": 2}]', {}, "not a table"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", {}, "xls"),
        (b"x,\xe9\n1,2", {"encoding": "utf-8"}, "not utf-8"),
        (b"x,y\n1,2", {"encoding": "zlib"}, "no text encoding"),
        (b"x,y\n1,2", {"separator": ";;"}, "one character"),
    ],
)
def test_refusals_name_the_cause(content, options, cause):
    with pytest.raises(InputError, match=cause):
        read(content, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("stray", ["1.5,2\n\x1a", "1.5\0,2\n", "1.5,2\n\0", "1.5,2\n" + "\0" * 500])
def test_a_stray_nul_changes_nothing(stray, encoding):
    table = read(f"größe,y\n3,4\n5,7\n6,9\n{stray}".encode(encoding))
    assert contents(table) == {"größe": [3, 5, 6, 1.5], "y": [4, 7, 9, 2]}


def test_padding_before_quotes_is_taken_off_outside_cells_alone():
    table = read('n, remark\n1, "said, ""no""\n ""never"", ""not"""\n2, "a, b"\n3, "c"\n')
    assert contents(table)["remark"] == ['said, "no"  "never", "not"', "a, b", "c"]


def test_a_quote_that_opens_among_the_names_of_a_long_file_is_refused():
    with pytest.raises(InputError, match="A quote opens on line 1"):
        read('x,"y\n' + "1.5,2.5\n" * 700_000)


def test_a_quote_that_opens_in_the_last_cell_is_refused():
    with pytest.raises(InputError, match="A quote opens on line 4"):
        read('x,y\n1,2\n3,4\n5,"6\n')


@pytest.mark.parametrize(("opening", "closing"), [('"urgent', 'pipe 3"'), ('"', '"')])
@pytest.mark.parametrize("layout", ["{n},{text},2.5", "{text};{n}"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_two_stray_quotes_do_not_swallow_the_rows_between(opening, closing, layout, ending):
    texts = ["ok"] * 30
    texts[10], texts[14] = opening, closing
    rows = [layout.format(n=n, text=text) for n, text in enumerate(texts)]
    with pytest.raises(InputError, match="opens on line 11 and closes on line 15"):
        read(ending.join(rows))


@pytest.mark.parametrize(
    "address", ["12 Main St\nApt 4, Springfield, IL", "a, b\nc, d", "Flat A\n12, High St, York"]
)
def test_an_address_of_several_lines_is_one_cell(address):
    table = read("n,size,address\n" + "".join(f'{n},{n}.5,"{address}"\n' for n in range(9)))
    assert len(table.lines) == 9


@pytest.mark.parametrize("between", ["", "\n", "7,Rome\n", "7,Rome,\n\n8,Oslo,no\n"])
def test_ditto_marks_are_refused_whatever_lies_between(between):
    with pytest.raises(InputError, match="opens on line 3"):
        read(f'n,town,kind\n1,Rome,yes\n,",no\n{between}9,",yes\n10,Oslo,no\n')


@pytest.mark.parametrize("address", ["Flat 4, Rose Court\n12, High Street", "1,2\n3,4"])
def test_two_lines_that_could_be_two_rows_are_one_cell(address):
    assert len(read(f'n,address,price\n1,York,5\n2,"{address}",6\n3,Hull,7\n').lines) == 3
