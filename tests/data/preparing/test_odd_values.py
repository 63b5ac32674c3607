"""Values that may be codes are asked about, and honest long tails are not."""

import re

import numpy as np
import pytest

from core.settings import Settings
from data.preparing import odd_values
from data.preparing.prepare import prepare
from data.table import Ambiguous, Column, Table, measure_together
from tests.data.reading.helpers import cells, read, ways_out

NEW = Settings(safeguards=True, target="y", features=("v",))


def text_of(values):
    return "v,y\n" + "".join(f"{value},{i % 7}.5\n" for i, value in enumerate(values))


def question(values, settings=NEW, **options):
    try:
        prepare(read(text_of(values), **options), settings)
    except Ambiguous as asked:
        return asked
    return None


@pytest.mark.parametrize("code", ["-999", "9999", "-9999.0", "999.9", "-99", "731500", "-4e7"])
def test_a_likely_code_or_an_absurd_value_is_asked_about(code):
    values = [12.5, 17, code, *range(14, 25)]
    asked = question(values)
    assert f"has {float(code):.10g} in 1 row" in str(asked)
    missing, real = ways_out(asked)
    assert (question(values, **missing), question(values, **real)) == (None, None)
    assert cells(read(text_of(values), **missing).column("v"))[2] is None
    assert cells(read(text_of(values), **real).column("v"))[2] == float(code)


@pytest.mark.parametrize("texts", ["450|999|1200", "299|499|999", "40|75|99", "-120|-99|35"])
def test_nines_among_their_like_are_asked_nothing(texts):
    assert question(texts.split("|")) is None


def test_codes_that_come_together_are_asked_about_in_turn():
    assert "99" in str(question([1, 98, 3, 99, 5, 2]))
    assert "98" in str(question([1, 98, 3, 99, 5, 2], missing=("99",)))
    ages = [*range(20, 70), 555_551, 555_552]
    assert "555551" in str(question(ages))
    assert "555552" in str(question(ages, missing=("555551",)))


def test_an_answer_about_one_column_spares_the_same_value_in_another():
    text = "age,price\n31,999\n999,1200\n45,450\n52,700\n"
    with pytest.raises(Ambiguous) as asked:
        prepare(read(text), Settings())
    table = read(text, **ways_out(asked.value)[0])
    assert (cells(table.column("age"))[1], cells(table.column("price"))[0]) == (None, 999)


@pytest.mark.parametrize("rows", [30, 300, 3000])
@pytest.mark.parametrize("seed", range(5))
def test_honest_long_tails_are_asked_nothing(seed, rows):
    random = np.random.default_rng(seed)
    claims = random.lognormal(7, 1.5, rows) * (random.random(rows) < 0.1)
    for values in random.lognormal(10, 2.5, rows), 1e4 * (1 + random.pareto(1, rows)), claims:
        assert question(values.round(1)) is None


def test_a_lesson_about_a_wild_point_asks_nothing_new():
    assert question([*range(20, 70), 555_551], Settings(target="y")) is None


@pytest.mark.parametrize("code", ["-999", "9999", "-9999.0", "999.9", "-99"])
def test_a_likely_code_is_asked_about_in_five_rows_and_under_a_stored_link(code):
    values, stored = [12.5, 17, code, 14.25, 21], Settings(target="y")
    asked = question(values, stored)
    assert code.removesuffix(".0") in str(asked)
    assert [question(values, stored, **way) for way in ways_out(asked)] == [None, None]


def drawn_table(rows):
    """Columns of several kinds, some with gaps, zeros, codes and far values."""
    random = np.random.default_rng(rows)
    odd = [0, np.nan, -9.9, 99.9, -999.25, 997.99, 99999999999999.9, 9.96921e36, -77, 4321.5, 1e7]
    columns = []
    for place in range(300):
        values = random.lognormal(0, random.choice([0.1, 2]), rows).round(random.choice([0, 3]))
        values *= random.random(rows) < random.choice([0, 0.3, 1, 1, 1])
        values[random.integers(rows, size=random.integers(3))] = random.choice(odd)
        columns.append(Column(f"x{place}", "number", values))
    columns.append(Column("empty", "number", np.full(rows, np.nan)))
    return Table(tuple(columns), np.arange(rows), read("a\n1\n2\n").understood)


@pytest.mark.parametrize("rows", [2, 9, 40, 6000])
def test_screening_many_columns_at_once_passes_over_no_odd_value(rows):
    table = drawn_table(rows)
    for screen, ask in [
        (odd_values.with_code_like_ends, odd_values.about_codes),
        (odd_values.with_long_tails, odd_values.about_far_values),
    ]:
        asked = {column for column in table.columns if ask(column, table)}
        assert asked <= screen(table.columns)
        assert rows == 2 or (asked and len(screen(table.columns)) < 290)


@pytest.mark.parametrize("rows", [1, 40])
def test_columns_measure_the_same_together_as_alone(rows):
    together, alone = drawn_table(rows).columns, drawn_table(rows).columns
    measure_together(together)
    np.testing.assert_equal(*([(c.gaps, c.span) for c in some] for some in (together, alone)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("code", ["1e+300", "-1.7e+308"])
def test_a_value_that_overflows_is_asked_about_like_any_other(code):
    random = np.random.default_rng(0)
    rows = [[f"{cell:.2f}" for cell in row] for row in random.normal(50, 10, (30, 3))]
    for row in rows:
        row[0] = f"{float(row[2]) + 100:.2f}"  # so that it is looked at as a copy of the target
    rows[3][0] = rows[9][0] = code
    table = read("\n".join(["height,rain,crop", *map(",".join, rows)]))
    with pytest.raises(Ambiguous, match=re.escape(f"has {code} in 2 rows")):
        prepare(table, Settings(safeguards=True, target="crop"))
