import contextlib
import csv
import io
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from data.reading import read_table
from tests.data.reading.helpers import cells, column_of, contents, read

quick = settings(derandomize=True, database=None, deadline=None, max_examples=30)
finite = st.floats(allow_nan=False, allow_infinity=False)
labels = st.sampled_from(["red", "dark blue", "a,b", "c;d", 'say "hi"', "Zoë", "=1+1", "<b>"])
rows = st.lists(st.tuples(labels, finite, st.integers(-999, 999)), min_size=3, max_size=12)


@quick
@given(
    rows,
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_how_a_table_is_saved_does_not_matter(rows, separator, mark, end, encoding, quoting, title):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([["Survey results"], []] * title + [["label", "x", "n"]])
    writer.writerows((label, f"{x:.17e}".replace(".", mark), n) for label, x, n in rows)
    content = text.getvalue().encode(encoding)

    table = read(content)
    assert table.names == ("label", "x", "n")
    assert list(zip(*contents(table).values(), strict=True)) == rows
    assert table.lines[0] == 2 + 2 * title
    assert contents(read_table(content, table.understood)) == contents(table)


@quick
@given(st.lists(st.builds("{}.{:04}".format, st.integers(), st.integers(0, 10**30)), min_size=1))
def test_numbers_round_like_float(texts):
    expected = [float(text) for text in texts]
    assert cells(column_of(*texts)) == expected
    assert cells(column_of(*(text.replace(".", ",") + " €" for text in texts))) == expected


@quick
@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1),
    st.sampled_from([",.", ".,", " ,", "\u202f,", "'."]),
)
def test_thousands_marks(cents, marks):
    texts = [f"{c / 100:,.2f}".translate(str.maketrans(",.", marks)) for c in cents]
    assert cells(column_of(*texts)) == [c / 100 for c in cents]


@quick
@given(
    st.lists(st.dates(date(1900, 1, 1), date(2100, 1, 1)), min_size=1),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
)
def test_a_date_is_right_or_doubted(dates, form):
    column = column_of(*(day.strftime(form) for day in dates))
    assert column.doubt or cells(column) == [(day - date(1970, 1, 1)).days for day in dates]


scraps = st.sampled_from(
    [*',;\t |"\n\n\r#-.%(é', "1", "2.5", "x", "Total", "NA", "1/2/2024", "2020"]
)


@settings(quick, max_examples=120)
@given(st.binary() | st.lists(scraps, max_size=40).map(lambda parts: "".join(parts).encode()))
def test_anything_gives_a_table_or_a_message(content):
    with contextlib.suppress(InputError):
        table = read(content)
        assert len(set(table.names)) == len(table.columns) > 0
        assert {len(column.values) for column in table.columns} == {len(table.lines)}
