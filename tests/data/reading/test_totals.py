"""Totals in the ways that reports lay them out, among words that only look like their labels."""

import numpy as np
import pytest

from data.table import Ambiguous
from tests.data.reading.helpers import read, ways_out

LAYOUTS = ["below", "below and grand", "above", "grand", "apart", "with averages", "statistics"]


def report(layout, seed, name_of=lambda row: "shop", comment_of=lambda row: "fine"):
    """The file, and the lines that hold its data."""
    random = np.random.default_rng(seed)
    groups = [random.uniform(100, 300, (random.integers(4, 30), 2)).round(2) for _ in range(4)]
    lines, data, every = ["shop,comment,ads,sales"], [], np.vstack(groups)

    def summary(label, values):
        lines.append(f"{label},,{values[0]:.2f},{values[1]:.2f}")

    for letter, group in zip("ABCD", groups, strict=True):
        if layout == "above":
            summary(f"Total {letter}", group.sum(axis=0))
        for ads, sales in group:
            lines.append(f"{name_of(len(data))},{comment_of(len(data))},{ads},{sales}")
            data.append(len(lines))
        if layout in ("below", "below and grand", "with averages"):
            summary(f"{letter} subtotal", group.sum(axis=0))
        if layout == "with averages":
            summary("Average", group.mean(axis=0))
    if layout == "apart":
        for letter, group in zip("ABCD", groups, strict=True):
            summary(f"Total {letter}", group.sum(axis=0))
    if layout.endswith("grand"):
        summary("Grand Total", every.sum(axis=0))
    if layout == "statistics":
        for label in "min", "max", "median", "mean":
            summary(label.title(), getattr(np, label)(every, axis=0))
    return "\n".join(lines), data


@pytest.mark.parametrize("layout", [*LAYOUTS, "none"])
@pytest.mark.parametrize(
    "words",
    [
        {},
        {"comment_of": lambda row: ("paid in total", "about average", *["fine"] * 5)[row % 7]},
        {"comment_of": lambda row: ("all", "some", "few")[row % 3]},
        {"name_of": lambda row: {1: "Total Wine", 9: "All Saints"}.get(row, "shop")},
    ],
    ids=["plain", "comments", "a category", "names"],
)
def test_exactly_the_data_are_kept(layout, words):
    for seed in range(5):
        text, data = report(layout, seed, **words)
        assert read(text).lines.tolist() == data


def test_totals_that_do_not_add_up_are_asked_about():
    text = "shop,a,b\nx,10,131\ny,20,158\nz,36,211\nw,5,9\nTotal N,90,700\nTotal S,85,650\n"
    text += "".join(f"shop {letter},11,140\n" for letter in "abc")
    with pytest.raises(Ambiguous, match=r"look like totals \(lines 6, 7\)") as asked:
        read(text)
    assert [len(read(text, **options).lines) for options in ways_out(asked.value)] == [9]


def test_a_subtotal_that_is_out_of_date_is_asked_about_though_others_add_up():
    text, _ = report("below", 0)
    with pytest.raises(Ambiguous, match="look like totals"):
        read(
            text.replace("B subtotal,,", "B subtotal,,1").replace(
                "\nC sub", "\nshop,,150,150\nC sub"
            )
        )


@pytest.mark.parametrize("closing", ["", "Sum,990,99\n"])
def test_the_largest_firm_may_be_called_total(closing):
    table = read(f"firm,a,b\nEni,20,2\nTotal,900,90\nOMV,30,3\nMOL,25,1\nINA,15,3\n{closing}")
    assert table.lines.tolist() == [2, 3, 4, 5, 6]


def test_a_category_called_total_may_have_the_largest_values():
    rows = "".join(
        f"{kind},{n + 50 * (kind == 'total')},{n * (9 if kind == 'total' else 1)}\n"
        for n in range(10, 30)
        for kind in ("partial", "total")
    )
    assert len(read(f"replacement,days,cost\n{rows}").lines) == 40


def test_max_above_an_average_is_a_name_unless_he_is_the_greatest():
    rows = "".join(f"pupil,{row % 7},{row % 5}\n" for row in range(3500))
    assert len(read(f"name,a,b\n{rows}Max,4,1\nAverage,3,2\n").lines) == 3501
    assert len(read(f"name,a,b\n{rows}Max,6,4\nAverage,3,2\n").lines) == 3500
