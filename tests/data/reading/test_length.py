"""Length may change how fast a table is understood, never how."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from data.reading import columns, encoding, text
from tests.data.reading.helpers import read

WRITERS = {
    "plain": lambda i: f"{i * 1.25:.2f}",
    "whole": lambda i: str(i * 7 % 23),
    "comma": lambda i: f"{i},5",
    "either mark": lambda i: f"{i + 1},250",
    "money": lambda i: f"${i * 173.5:,.2f}",
    "multiplied": lambda i: f"{i + 1}.5{'KM'[i % 2]}",
    "flagged": lambda i: f"{i}.5" + " p" * (i % 5 == 0),
    "refused": lambda i: "Refused" if i % 3 else str(20 + i),
    "slip": lambda i: "about 9" if i == 11 else f"{i}.5",
    "gaps": lambda i: "NA" if i % 6 == 1 else f"{i}.5",
    "coded": lambda i: "-999" if i == 13 else f"{i}.5",
    "iso": lambda i: f"2024-03-{i + 1:02}",
    "old": lambda i: f"13/05/{58 + i}",
    "clock": lambda i: f"{i}:30",
    "label": lambda i: ("año", "mes", "día")[i % 3],
    "height": lambda i: f"{5 + i % 2}'{i % 12}",
}
PERIOD = 24


@st.composite
def messy_tables(draw):
    """A function from the number of times that the rows repeat to a file."""
    kinds = draw(st.lists(st.sampled_from(sorted(WRITERS)), min_size=1, max_size=4, unique=True))
    mark, saved_as = draw(st.sampled_from(";\t")), draw(st.sampled_from(["utf-8", "cp1252"]))
    above = draw(st.sampled_from([[], ["Stock list", ""], ["# by hand"]]))
    total = draw(st.sampled_from([None, "", "Total"]))
    below = draw(
        st.sampled_from([[], ["", "Source: our own"], ["", "Later", f"a{mark}b", f"1{mark}2"]])
    )

    def save(repeats):
        rows = [["item", "n", "cost", *kinds]]
        block = [[f"item {'abc'[i % 3]}", str(i + 2), str(3 * i + 1)] for i in range(PERIOD)]
        rows += [
            [*row, *(WRITERS[kind](i) for kind in kinds)] for i, row in enumerate(block)
        ] * repeats
        if total is not None:
            sums = (str(repeats * sum(int(row[i]) for row in block)) for i in (1, 2))
            rows.append([total, *sums, *[""] * len(kinds)])
        return "\n".join([*above, *map(mark.join, rows), *below]).encode(saved_as)

    return save


def assert_alike(short, long, repeats):
    assert (long.names, long.understood) == (short.names, short.understood)
    assert [group.why for group in long.left_out] == [group.why for group in short.left_out]
    for few, many in zip(short.columns, long.columns, strict=True):
        assert (many.kind, many.labels, bool(many.doubt)) == (few.kind, few.labels, bool(few.doubt))
        np.testing.assert_array_equal(many.values, np.tile(few.values, repeats))


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(messy_tables())
def test_a_table_is_understood_the_same_at_any_length(save):
    with pytest.MonkeyPatch.context() as patch:
        # Blocks shrink so that a few thousand rows pass every threshold.
        patch.setattr(text, "_BLOCK_BYTES", 2**15)
        patch.setattr(text, "_SAMPLE_BYTES", 2**13)
        patch.setattr(encoding, "_BLOCK", 2**12)
        short, long = read(save(1)), read(save(100))
        assert len(short.lines) == PERIOD
        assert_alike(short, long, 100)
        patch.setattr(columns, "_read_plain", lambda cells, context: None)
        assert_alike(short, read(save(1)), 1)


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("a\r\n", max_size=20), st.integers(1, 5))
def test_line_ends_are_counted_wherever_the_blocks_end(written, block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "_COUNTED_AT_ONCE", block)
        lone_returns = written.count("\r") - written.count("\r\n")
        assert text._count_line_ends(written.encode()) == (written.count("\n"), lone_returns)


@pytest.mark.parametrize("faulty", [b"\xe9", b"\xc3", b"\xed\xa0\x80", b"\xc0\xaf"])
def test_a_late_byte_that_is_not_utf_8_is_noticed(faulty):
    with pytest.raises(InputError, match="not utf-8 text"):
        encoding.to_utf8("é,b\n".encode() * 100_000 + faulty, "utf-8")


def test_nul_bytes_after_a_long_file_are_padding():
    table = read(b"x,y\n" + b"1.5,2\n" * 60_000 + b"\0" * 500)
    assert (len(table.lines), table.understood.encoding) == (60_000, "utf-8")


def test_an_unlabelled_total_is_found_below_400_000_rows():
    quantities = np.arange(400_000) % 9 + 1
    rows = "".join(f"{i},{n},{3 * n}\n" for i, n in enumerate(quantities.tolist(), 5000))
    table = read(f"invoice,quantity,amount\n{rows},{quantities.sum()},{3 * quantities.sum()}\n")
    assert len(table.lines) == 400_000
