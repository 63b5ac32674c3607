"""A rare cell is read like the rest, or is a gap, or raises a question. The rest never change."""

import numpy as np
import pytest

from tests.data.reading.helpers import cells, column_of, days, read, ways_out

SIZES = np.random.default_rng(3).integers(110, 990, 60).tolist()


@pytest.mark.parametrize(
    ("form", "rare", "expected"),
    [
        ("{}m", "5k", None),
        ("{}m", "730M", 730),
        ("{}m", "14h 5m", 845),
        ("{}K", "1.2M", 1200),
        ("{}", "1.2K", 1200),
        ("{} days", "1 day", 1),
        ("{} days", "36 hours", 1.5),
        ("{} kg", "300 lbs", None),
        ("{},50 €", "-   €", 0),
    ],
)
def test_a_rare_cell_leaves_the_rest_as_they_were(form, rare, expected):
    usual = [form.format(size) for size in SIZES]
    found = column_of(*usual, rare)
    assert (cells(found), found.doubt) == ([*cells(column_of(*usual)), expected], None)


def test_a_rare_bare_number_is_put_in_the_thousands_of_the_rest():
    found = column_of(*(f"{size / 100}k" for size in SIZES), "950")
    assert cells(found) == pytest.approx([*(size / 100 for size in SIZES), 0.95])


def test_one_time_past_the_hour_does_not_turn_minutes_into_hours():
    laps = [f"{40 + size % 20}:{size % 60:02}" for size in SIZES]
    assert cells(column_of(*laps, "1:02:30")) == [*cells(column_of(*laps)), pytest.approx(62.5)]


def test_one_day_that_never_was_is_a_gap():
    found = column_of(*(f"202401{day:02}" for day in range(1, 32)), "20240230")
    assert (found.kind, cells(found)[-2:]) == ("date", [days(2024, 1, 31), None])


@pytest.mark.parametrize("unit", ["day", "hour", "min", "week", "ton", "person"])
def test_one_unit_throughout_stays_that_unit(unit):
    assert cells(column_of(f"1 {unit}", f"2 {unit}s", f"14 {unit}s")) == [1, 2, 14]


@pytest.mark.parametrize("rare", ["LYON", "Lyon.", "Ｌｙｏｎ", "lyon", "Lyón"])
def test_a_rare_spelling_is_the_common_label_with_a_note(rare):
    text = "town,y\n" + f"{rare},1\n" + "Lyon,2\nMetz,3\n" * 5
    table = read(text)
    assert cells(table.column("town"))[:3] == ["Lyon", "Lyon", "Metz"]
    assert table.notes == (f"In column 'town', '{rare}' is read as 'Lyon'.",)
    assert len(read(text, real=(f"town={rare}",)).column("town").labels) == 3


@pytest.mark.parametrize("uses", [(30, 25, 2), (30, 5, 0), (180, 17, 3)])
def test_spellings_that_are_both_common_stay_apart(uses):
    texts = np.repeat(["BB", "Bb", "bb"], uses).tolist()
    assert cells(column_of(*texts)) == texts


@pytest.mark.parametrize(
    "labels",
    [
        ("1Story", "1.5Fin", "2Story", "SFoyer"),
        ("1 bed", "2 bed", "3 bed", "Loft"),
        ("2WD", "4WD", "AWD"),
    ],
)
def test_a_few_repeated_values_with_different_words_are_labels(labels):
    texts = [*labels[:-1] * 15, *labels[-1:] * 3]
    found = column_of(*texts)
    assert (cells(found), found.doubt) == (texts, None)


@pytest.mark.parametrize(
    ("texts", "named", "first"),
    [
        (["01:30:500", "02:07:020", "02:59:990"], "02:59:990", 90.5 / 3600),
        (["47.123.456", "46.998.001", "0.35", "48.004.512"], "0.35", 47_123_456),
    ],
)
def test_cells_that_contradict_the_reading_are_asked_about(texts, named, first):
    doubt = column_of(*texts).doubt
    assert named in str(doubt)
    answered = column_of(*texts, **ways_out(doubt)[0])
    assert (cells(answered)[0], answered.doubt) == (pytest.approx(first), None)


@pytest.mark.parametrize(
    ("usual", "rare"),
    [
        ([f"{size % 3 + 1}BR" for size in SIZES], "Studio"),
        ([f"{size // 3} K" for size in SIZES], "77"),
    ],
)
def test_a_rare_cell_that_could_go_either_way_is_asked_about(usual, rare):
    assert column_of(*usual, rare, rare).doubt


def test_unpadded_seconds_are_no_stopwatch():
    assert cells(column_of("10:51:36", "9:12:0", "9:30:0", "8:15:0")) == [10.86, 9.2, 9.5, 8.25]


@pytest.mark.parametrize("texts", ["Y|Yes|yes|No|N", "Sí|Si|sí|No|NO"])
def test_every_spelling_of_an_answer_is_one_label(texts):
    assert column_of(*texts.split("|")).values.tolist() == [1, 1, 1, 0, 0]
