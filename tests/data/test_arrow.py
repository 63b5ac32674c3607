import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data import arrow

seeded = settings(derandomize=True, database=None, deadline=None)
words = st.lists(st.text("aé,", max_size=3))


@pytest.mark.parametrize("last", [0x7F, 0x27F, 0x4FF])
@pytest.mark.parametrize("pattern", [r"\pL", r"[^\pL\d]", r"(?i:\[?\pL\]?)", r"[-\]\pL]"])
def test_a_letter_is_what_unicode_calls_one(pattern, last):
    characters = arrow.strings(map(chr, range(1, last + 1)))
    expected = pc.match_substring_regex(characters, f"^(?:{pattern})$").to_pylist()
    assert arrow.matches(characters, pattern).tolist() == expected


@pytest.mark.parametrize(
    ("rows", "different", "expected"),
    [
        (100_000, 100_000, True),
        (100_000, 90_000, True),
        (100_000, 50_000, False),
        (900, 900, False),
    ],
)
def test_cells_mostly_differ_if_they_are_many_and_seldom_repeat(rows, different, expected):
    cells = arrow.strings(map(str, np.arange(rows) % different))
    assert arrow.mostly_differ(cells) == expected


@seeded
@given(words, words, st.integers(0, 3))
def test_among(cells, wanted, first):
    found = arrow.among(arrow.strings(cells)[first:], wanted)
    assert found.tolist() == [cell in wanted for cell in cells[first:]]


@seeded
@given(words, st.integers(0, 3))
def test_translated(cells, first):
    found = arrow.translated(arrow.strings(cells)[first:], b"a,", b"b.")
    assert found.to_pylist() == [cell.replace("a", "b").replace(",", ".") for cell in cells[first:]]


@seeded
@given(st.lists(st.sampled_from(["", "1.5", "-2e3", "0"])), st.integers(0, 11))
def test_a_cast_makes_gaps_of_empty_cells(cells, first):
    found = arrow.cast(arrow.strings(cells)[first:], pa.float64())
    np.testing.assert_array_equal(found, [float(cell or "nan") for cell in cells[first:]])


def test_a_cast_refuses_other_text():
    with pytest.raises(pa.ArrowInvalid):
        arrow.cast(arrow.strings(["1", "", "NA"]), pa.float64())
