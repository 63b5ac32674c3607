"""A large file reads the same whether or not it takes the shortcut."""

import pytest

from data.reading import shortcut
from data.table import ReadOptions
from tests.reading.helpers import contents, read


@pytest.fixture
def small_is_large(monkeypatch):
    monkeypatch.setattr(shortcut, "WORTHWHILE_BYTES", 4_000)
    monkeypatch.setattr(shortcut, "_LINES_AT_EACH_END", 20)
    monkeypatch.setattr(shortcut, "_PIECE_BYTES", 3_000)


def large(middle="a,1.5,2024-01-01,3", end=""):
    half = "".join(f"{'ab'[i % 2]},{i / 7},2024-02-{i % 28 + 1:02},{i}\n" for i in range(150))
    return f"Title\nc,x,d,n\n{half}{middle}\n{half}{end}"


@pytest.mark.usefixtures("small_is_large")
@pytest.mark.parametrize("text", [large(), large(end="\n\n"), large(" c ,NA,,4")])
def test_a_clean_file_takes_it(text):
    assert shortcut.read_if_clean(text.encode(), ReadOptions())


@pytest.mark.parametrize(
    "text",
    [
        *map(large, ["a,1.5,2024-01-01,3", " c ,NA,,4", "", ",,,", "c,x,d,n", "# note,,,", "a,1"]),
        *map(large, ["a,inf,2024-01-01,3", "a,oops,2024-01-01,3", '"a\nb",1,2024-01-01,3']),
        large("Subtotal,1596.43,,11175", end="Subtotal,1596.43,,11175"),
        large(end="Source: us"),
        large().replace("\n", "\r\n"),
        large().replace(",", ";").replace(".", ","),
    ],
    ids=range(14),
)
def test_both_ways_agree(text, request):
    long_way = read(text)
    request.getfixturevalue("small_is_large")
    table = read(text)
    assert contents(table) == contents(long_way)
    assert table.lines.tolist() == long_way.lines.tolist()
    assert (table.notes, table.understood) == (long_way.notes, long_way.understood)
