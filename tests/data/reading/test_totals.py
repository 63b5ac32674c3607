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


@pytest.mark.parametrize("comment", ["fine", "paid in total"])
def test_a_subtotal_that_is_out_of_date_is_asked_about_if_others_add_up(comment):
    text, data = report("below", 0, comment_of=lambda row: "fine" if row % 3 else comment)
    with pytest.raises(Ambiguous, match=r"some do not add up \(line \d+\)") as asked:
        read(text.replace("\nC sub", "\nshop,fine,150,150\nC sub"))
    (all_are_data,) = ways_out(asked.value)
    assert len(read(text, **all_are_data).lines) == len(data) + 4


@pytest.mark.parametrize(
    "text",
    [
        "op,a/none,4/total,3/total,4/none,3/total,1/total,3/total,3/partial,3",
        "q1,q2,a/none,all,1/total,good,1/total,average,1/partial,all,0",
        "op,a,b/none,1,0/none,0,1/total,1,1/total,1,0/total,1,1/none,0,0/none,0,1/none,1,0/none,1,0",
        "op,a/none,20/partial,31/partial,12/none,40/total,61/total,42",
        "q1,q2,age/some,poor,31/all,good,42/some,all,31/most,good,27/none,poor,55",
        "site,measure,rain,sun/A,mean,5.2,4/A,min,1.1,2/A,max,9.4,7/A,total,62.4,48"
        "/B,mean,6.1,5/B,min,0.7,1/B,max,11.3,8/B,total,73.2,60",
        "firm,a,b/Total,176,107/Total,120,105/OMV,26,20/OMV,19,25/MOL,18,26/MOL,13,25"
        "/INA,3,11/INA,2,10",
        "f,a,b/x,1.7e308,1/Total Wine,1e308,2/y,1.5e308,3/z,1,4/w,2,5",
    ],
)
def test_such_words_as_answers_and_names_cost_no_row(text):
    assert len(read(text.replace("/", "\n")).lines) == text.count("/")


@pytest.mark.parametrize("closing", ["", "Sum,990,99\n", "Sum,990,99\nAverage,198,19.8\n"])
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


@pytest.mark.parametrize("rows", [30, 100, 500])
def test_a_survey_whose_answers_include_average_keeps_its_rows(rows):
    for seed in range(15):
        random = np.random.default_rng(seed)
        answers = random.choice(["poor", "average", "good"], (rows, 3), p=[0.45, 0.1, 0.45])
        lines = [f"{','.join(own)},{random.integers(1, 6)}" for own in answers]
        assert len(read("\n".join(["q1,q2,q3,score", *lines])).lines) == rows


def with_subtotals(sizes, regions=None, has_a_grand_total=False):
    """The file, and the lines that hold its data. The subtotals have no label."""
    random = np.random.default_rng(len(sizes))
    groups = [random.uniform(1, 300, (size, 3)).round(2) for size in sizes]
    lines, data = ["region,units,ads,sales" if regions else "units,ads,sales"], []

    def write(region, values):
        lines.append(",".join([*([region] if regions else []), *(f"{v:.2f}" for v in values)]))

    for group in groups:
        for values in group:
            write(regions and regions[len(data) % len(regions)], values)
            data.append(len(lines))
        write("", group.sum(axis=0))
    if has_a_grand_total:
        write("", np.vstack(groups).sum(axis=0))
    return "\n".join(lines), data


@pytest.mark.parametrize("last", ["N", "SD", "Max", "North"])
def test_a_name_that_could_be_a_statistic_does_not_hide_the_last_subtotal(last):
    text, data = with_subtotals([20, 20, 20], regions=["S", "E", "W", last])
    assert read(text).lines.tolist() == data


@pytest.mark.parametrize("sizes", [[4, 7], [50] * 40, [1, 9, 1, 30], [1500, 3, 6000]])
@pytest.mark.parametrize("has_a_grand_total", [False, True])
def test_subtotals_are_found_in_a_table_of_numbers_alone(sizes, has_a_grand_total):
    text, data = with_subtotals(sizes, has_a_grand_total=has_a_grand_total)
    assert read(text).lines.tolist() == data


@pytest.mark.parametrize(
    "rows",
    [
        "1,0 0,1 1,1 0,1 1,0 1,1",  # flags
        "1,2 2,4 3,6 10,20 20,40 30,60",  # a law
        "1,5 2,10 3,15 4,20 10,50 1,5 2,10 3,15 4,20 10,50",  # replicates
        "0,0 5,.5 10,1 25,2.5 40,4 0,0 10,1 20,2 50,5 80,8",  # doses, and their volumes
        "3,5 3,5 4,9 4,9 7,2 7,2 8,1 8,1",  # each row twice
        "1,2 2,3 3,5 5,8 8,13 13,21 21,34 34,55 55,89 89,144",  # Fibonacci's numbers
    ],
)
def test_rows_that_add_up_for_another_reason_are_kept(rows):
    assert len(read("\n".join(["a,b", *rows.split()])).lines) == len(rows.split())


def test_the_unlabelled_subtotal_of_one_row_goes_with_the_others():
    text, data = with_subtotals([5, 1, 8, 3, 1, 6], regions=["S", "E"])
    assert read(text).lines.tolist() == data


@pytest.mark.parametrize("order", [1, -1])
def test_the_end_of_a_doubling_series_is_no_total(order):
    rows = [f"{2**n},{8 * 2**n},{n % 5}.5" for n in range(24)][::order]
    assert len(read("\n".join(["items,bytes,seconds", *rows])).lines) == 24


@pytest.mark.parametrize("own", ["payment", "2024-05-31", "1041"])
def test_a_payment_that_settles_the_rows_above_is_data(own):
    text, data = with_subtotals([5, 6, 4])
    usual = {"payment": "invoice", "2024-05-31": "2024-05-02", "1041": "1007"}[own]
    names, *rows = text.split("\n")
    rows = [f"{usual if line in data else own},{row}" for line, row in enumerate(rows, 2)]
    assert len(read("\n".join([f"entry,{names}", *rows])).lines) == len(rows)
