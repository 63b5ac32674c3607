"""Columns with more labels than could be fitted, which are judged from a sample."""

import numpy as np
import pytest

from core.errors import InputError
from core.settings import Settings
from data.preparing.prepare import prepare
from data.reading.labels import MANY
from tests.data.reading.helpers import cells, column_of, read

ROWS = MANY + 500


def table_with(texts, targets=range(ROWS)):
    sizes = np.random.default_rng(0).normal(size=len(texts)).round(3)
    rows = zip(texts, sizes, targets, strict=True)
    return read("note,size,y\n" + "".join(f"{note},{size},{y}\n" for note, size, y in rows))


@pytest.mark.parametrize("words", ["très bien", "заказ", "cafe\u0301"])
def test_free_text_keeps_its_cells_and_is_left_out(words):
    texts = [f"{words} {row:x}z came late" for row in range(ROWS)]
    table = table_with(["NA", f" {texts[1]} ", *texts[2:]])
    assert cells(table.column("note")) == [None, *(t.replace("e\u0301", "é") for t in texts[1:])]
    dataset = prepare(table, Settings(target="y"))
    assert (dataset.unused, len(dataset)) == (("note",), ROWS)


@pytest.mark.parametrize(("above", "sign"), [(ROWS, 1), (ROWS // 2, 1), (ROWS // 2, -1)])
def test_a_total_is_found_among_them(above, sign):
    """Also where many rows were added below it later."""
    lines = [f"shop {row:x}z,{sign * (row % 7)},{sign * (row % 5)}" for row in range(ROWS)]
    a, b = (sign * sum(row % base for row in range(above)) for base in (7, 5))
    lines.insert(above, f"Итого,{a},{b}")
    assert len(read("\n".join(["name,a,b", *lines])).lines) == ROWS


def test_the_average_of_each_group_is_found_among_them():
    lines = ["name,a,b"]
    for group, rows in enumerate(np.random.default_rng(0).integers(100, size=(11, 500, 2))):
        lines += [f"shop {group}z{place:x},{a},{b}" for place, (a, b) in enumerate(rows)]
        lines.append("Average,{},{}".format(*rows.mean(axis=0)))
    lines += [f"new shop {place:x}z,{place % 9},50" for place in range(300)]
    assert len(read("\n".join(lines)).lines) == 11 * 500 + 300


def test_the_few_that_gaps_leave_are_sorted():
    texts = ["pear", "apple", "fig"] * 4 + [f"item-{row:x}z" for row in range(ROWS)]
    table = table_with(texts, [*range(12), *[""] * ROWS])
    dataset = prepare(table, Settings(target="y", features=("note",)))
    assert dataset.sources[0].categories == ("apple", "fig", "pear")
    assert dataset.cells[:3, 0].tolist() == [2, 0, 1]


def test_labels_that_repeat_among_free_text_are_one_category_each():
    texts = ["pear", "apple", "fig"] * 4 + [f"item-{row:x}z" for row in range(25_000)]
    table = table_with(texts, [*range(12), *[""] * 25_000])
    dataset = prepare(table, Settings(target="y", features=("note",)))
    assert dataset.sources[0].categories == ("apple", "fig", "pear")
    assert dataset.cells[:, 0].tolist() == [2, 0, 1] * 4


def test_a_refusal_counts_each_label_once():
    table = table_with([f"item-{row % 24_000:x}z" for row in range(25_000)], range(25_000))
    with pytest.raises(InputError, match="has 24,000 different values"):
        prepare(table, Settings(model="softmax", target="note", features=("size",)))


def test_prices_that_hardly_repeat_keep_their_rows():
    amounts = np.random.default_rng(0).uniform(0, 1e4, 25_000).round(2).tolist()
    column = column_of("tbc", *(f"${amount:,.2f}" for amount in amounts), "1O0", "1O0")
    assert cells(column) == [None, *amounts, None, None]
    assert column.unreadable == {0: "tbc", 25_001: "1O0", 25_002: "1O0"}


@pytest.mark.parametrize("rows", [6000, 24_000])
def test_an_odd_cell_that_recurs_counts_once_at_any_length(rows):
    column = column_of(*("<0.5" if row % 40 == 0 else f"{row * 1.37:.2f}" for row in range(rows)))
    assert (column.kind, column.doubt, len(column.unreadable)) == ("number", None, rows // 40)


def test_many_numbers_are_not_taken_for_free_text():
    amounts = np.random.default_rng(0).uniform(0, 1e6, ROWS).round(2)
    column = column_of("ask for a quote", *(f"€ {amount:,.2f}" for amount in amounts))
    assert cells(column) == [None, *amounts.tolist()]


def test_many_digits_that_are_no_number_are_asked_about():
    assert column_of(*(f"{row // 90}x{row % 90}x4" for row in range(ROWS))).doubt


@pytest.mark.parametrize("period", [2, 5, 10])
def test_a_kind_of_cell_that_recurs_in_step_does_not_decide(period):
    texts = [f"Week {row}" if row % (2 * period) == 0 else f"w{row:x}z" for row in range(25_000)]
    assert not column_of(*texts).doubt
