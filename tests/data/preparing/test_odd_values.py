"""Values that may be codes are asked about, and honest long tails are not."""

import numpy as np
import pytest

from core.settings import Settings
from data.preparing.prepare import prepare
from data.table import Ambiguous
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
