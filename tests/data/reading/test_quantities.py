"""A column of quantities is read as such or asked about. It never silently becomes categories."""

import pytest

from tests.data.reading.helpers import cells, column_of, days, read, ways_out


def column(texts, **options):
    return column_of(*texts.split("|"), **options)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("1 year|3 years|12 Years", [1, 3, 12]),
        ("2 boxes|1 box|7 boxes", [2, 1, 7]),
        ("4.5 furlongs|7 furlongs", [4.5, 7]),
        ("12 km/h|30.5 km/h", [12, 30.5]),
        ("55 m²|61,5 m²", [55, 61.5]),
        ("7.1 L/100km|5.5 L/100km", [7.1, 5.5]),
        ("-3.5°C|21°C", [-3.5, 21]),
        ("120平方米|88平方米", [120, 88]),
        ("CHF 1'200.50|CHF 80", [1200.5, 80]),
        ("42.5K|1.25M|980|2B", [42_500, 1_250_000, 980, 2e9]),
        ("42.5K|3.5K|980", [42_500, 3500, 980]),
        ("$45k|$120k", [45_000, 120_000]),
        ("1.5 million|2 billion", [1.5e6, 2e9]),
        ("3.5万|1.25亿|8000", [35_000, 1.25e8, 8000]),
        ("4 K|77 K|295 K", [4, 77, 295]),
        ("0.5 M|0.25 M", [0.5, 0.25]),
        ("81.5|82.5 p|79.25 e|80 bp", [81.5, 82.5, 79.25, 80]),
        ("12.5*|13|14 (a)|15[1]", [12.5, 13, 14, 15]),
        ("$ 1,200.50|$ -|$ (30.25)", [1200.5, 0, -30.25]),
        ("12,50 €|- €", [12.5, 0]),
        ("2.5D+03|1.0d-01", [2500, 0.1]),
        ("1 child|3 children", [1, 3]),
        ("3-star|5-star", [3, 5]),
        ("7.50 / 10|10.00 / 10", [7.5, 10]),
        ("59,- €|12,50 €", [59, 12.5]),
        ("2 days, 11:00:00|2:00:00", [59, 2]),
        ("9:30|17:45", [9.5, 17.75]),
        ("9:30 AM|12:15 am|5 pm", [9.5, 0.25, 17]),
        ("1:30:00|45:00|26:15:00", [1.5, 0.75, 26.25]),
        ("1h 30m|45m|2h", [1.5, 0.75, 2]),
        ("1 days 06:00:00|0 days 00:30:00", [30, 0.5]),
        ("PT1H30M|PT15M", [1.5, 0.25]),
        ("1d 2h|30 seconds|3 hrs", [26, 1 / 120, 3]),
    ],
)
def test_text_around_a_number(texts, expected):
    found = column(texts)
    assert (found.kind, found.doubt) == ("number", None)
    assert cells(found) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("texts", "moments"),
    [
        ("Nov-18|Dec-18|Jan-19", [(2018, 11, 1), (2018, 12, 1), (2019, 1, 1)]),
        ("2023年9月|2023年10月", [(2023, 9, 1), (2023, 10, 1)]),
        ("20230704T063000|20230705T120000Z", [(2023, 7, 4, 6, 30), (2023, 7, 5, 12)]),
        ("20231231|20240101", [(2023, 12, 31), (2024, 1, 1)]),
        ("01032023|14032023", [(2023, 3, 1), (2023, 3, 14)]),
        ("2023. 1. 14.|2023/01/15 1:00:00 PM GMT+1", [(2023, 1, 14), (2023, 1, 15, 12)]),
        ("2023M12|2024M01", [(2023, 12, 1), (2024, 1, 1)]),
        ("2024-W01|2024-W02", [(2024, 1, 1), (2024, 1, 8)]),
        ("13/1/61|13/1/68|13/1/69", [(1961, 1, 13), (1968, 1, 13), (1969, 1, 13)]),
        ("5-Mar-97|5-Mar-03", [(1997, 3, 5), (2003, 3, 5)]),
    ],
)
def test_dates(texts, moments):
    found = column(texts)
    assert (found.kind, found.doubt) == ("date", None)
    assert cells(found) == [days(*moment) for moment in moments]


@pytest.mark.parametrize("word", ["Refused", "Don't know", "keine Angabe", "sin respuesta"])
def test_words_for_no_answer_are_gaps_however_many(word):
    found = column_of(*[text for age in range(20, 40) for text in (str(age), word, word)])
    assert (found.kind, found.doubt, len(found.unreadable)) == ("number", None, 40)


@pytest.mark.parametrize(
    "texts",
    [
        "5'11|6'2|5'4|5'7",
        "1/2|3/4|5/8",
        "3 kg|500 g|2.5 kg|750 g",
        "$5|€6|$7|€8",
        "12%|0.07|15%|0.2",
        "159|1.69m|171|180|1.75m",
        "26.10 DR|47.60|12.00 DR|3.10",
        "01-Mar|02-Mar|05-Mar",
        "10 mg|20 mg|40 mg|Placebo",
        "12.5 ± 0.3|11.1 ± 0.2",
        "120/80|135/85|110/70",
    ],
)
def test_digits_that_are_not_one_kind_of_number_are_asked_about(texts):
    doubt = column(texts).doubt
    assert "'v'" in str(doubt)
    assert not any(column(texts, **options).doubt for options in ways_out(doubt))


@pytest.mark.parametrize(
    "texts",
    [
        "18-24|25-34|65+",
        "<5 years|5-9 years|10 years",
        "Q1|Q2|Q3",
        "1st class|2nd class",
        "Group 1|Group 2",
        "B737|A320|E190",
    ],
)
def test_labels_that_hold_digits_are_asked_nothing(texts):
    found = column(texts)
    assert (found.kind, found.doubt) == ("text", None)


def test_a_rare_letter_is_no_unit():
    assert column_of(*map(str, range(100, 160)), "136A").unreadable == {60: "136A"}


def test_a_mark_is_not_proved_by_three_digits_beside_it():
    assert read("v;w\n2,375;1\n450;2\n").column("v").doubt


@pytest.mark.parametrize(
    ("texts", "is_gap"),
    [("SI|NA|NO", True), ("TX|NA|NY|WV", True), ("ZA|NA|BW", False), ("EU|NA|APAC", False)],
)
def test_na_is_a_label_only_among_places(texts, is_gap):
    assert (cells(column(texts))[1] is None) == is_gap


def test_the_last_day_of_9999_is_a_gap():
    assert column("2020-01-05|9999-12-31").unreadable == {1: "9999-12-31"}


def test_any_text_can_be_declared_missing():
    table = read("c,v\nred,1\nvoid,void\nblue,-1\nred,4\n", missing=("void", "-1"))
    assert cells(table.column("c")) == ["red", None, "blue", "red"]
    assert cells(table.column("v")) == [1, None, None, 4]
