import numpy as np
import pyarrow.compute as pc
import pytest

from data import arrow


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
