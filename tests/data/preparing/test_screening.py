"""The guess at the target, and the features that nobody chose."""

import numpy as np
import pandas as pd
import pytest

from core.settings import UPLOAD, Settings
from data.preparing.prepare import chosen_columns, prepare
from data.preparing.targets import likely_classes
from data.table import Ambiguous
from tests.data.reading.helpers import read, ways_out, workbook

ROWS = 80
RANDOM = np.random.default_rng(11)
A, B, C = RANDOM.uniform(20, 90, (3, ROWS)).round(2)
PAY = (30 * A + RANDOM.normal(0, 300, ROWS) + 900).round()
FLAG, YEAR = RANDOM.integers(0, 2, ROWS), RANDOM.integers(1990, 2020, ROWS)


def table_of(**columns):
    return read(pd.DataFrame(columns).to_csv(index=False))


def new(**changes):
    return Settings(sample=UPLOAD, safeguards=True, **changes)


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"Y": A, "price": B, "c": C}, "Y"),
        ({"SalePrice": A, "price per room": B, "c": C}, "SalePrice"),
        ({"Preis (€)": A, "Fläche": B}, "Preis (€)"),
        ({"wage": A, "b": B, "log wage": C}, "wage"),
        ({"sales": A, "price": B, "c": C}, "sales"),
        ({"x": A, "y": B, "z": C}, "z"),
        ({"default": FLAG, "y2": A, "balance": B}, "balance"),
        ({"a": A, "b": B, "built": YEAR, "garage": FLAG, "visit": np.arange(ROWS) + 7}, "b"),
        ({"a": A, "month": np.arange(ROWS) % 12 + 1}, "a"),
        ({"a": A, "share": B / 100}, "share"),
        ({"garage": FLAG, "built": YEAR}, "built"),
        ({"a": A, "b": B, "c": C}, "c"),
    ],
)
def test_the_guess_goes_by_names_and_kinds_and_an_old_link_by_place(columns, target):
    table = table_of(**columns)
    assert chosen_columns(table, new()).target == target
    assert chosen_columns(table, Settings(sample=UPLOAD)).target == list(columns)[-1]


@pytest.mark.parametrize(
    ("columns", "name"),
    [
        ({"finding": np.where(FLAG, "M", "B"), "a": A, "b": B}, "finding"),
        ({"a": A, "b": B, "kind": np.array([*"pqr"])[YEAR % 3]}, "kind"),
        ({"a": A, "b": B, "admitted": FLAG}, "admitted"),
        ({"class": YEAR % 3, "a": A, "b": B}, "class"),
        ({"garage": FLAG, "a": A, "b": B, "rooms": YEAR % 3}, None),
    ],
)
def test_a_column_of_classes_is_noticed(columns, name):
    found = likely_classes(table_of(**columns), "b")
    assert (found and found.name) == name


@pytest.mark.parametrize(
    "copy",
    [
        PAY,
        (PAY / 7.46).round(),
        (PAY / 1000).round(2),
        (1.8 * PAY + 32).round(1),
        np.log(PAY).round(3),
        np.log10(PAY),
        np.log1p(PAY),
        5000 - PAY,
        [float(f"{pay / 2.3:.3g}") for pay in PAY],
    ],
)
def test_the_target_in_another_form_is_left_out_unless_it_is_all_there_is(copy):
    table = table_of(a=A, other=copy, pay=PAY)
    for target, twin in ("pay", "other"), ("other", "pay"):
        choice = chosen_columns(table, new(target=target))
        assert (choice.features, choice.unused) == (("a",), (twin,))
        assert f"'{twin}'" in choice.notes[0]
    assert chosen_columns(table, new(target="pay", kept_features=("other",))).unused == ()
    assert chosen_columns(table_of(other=copy, pay=PAY), new()).features == ("other",)


def test_a_good_predictor_is_no_copy():
    close = (PAY * RANDOM.normal(1, 0.01, ROWS)).round()
    table = table_of(a=A, last_year=close, band=PAY // 1000, pay=PAY)
    assert chosen_columns(table, new()).unused == ()


@pytest.mark.parametrize(
    ("cause", "effect"),
    [
        (A, 7 + 2 * A),
        (A, 4.7 * A + RANDOM.normal(0, 0.05, ROWS)),
        (np.arange(5, 5 + ROWS) / 2, 900 * np.exp(-np.arange(ROWS) / 30)),
    ],
)
def test_the_cause_in_a_clean_experiment_is_no_copy(cause, effect):
    assert chosen_columns(table_of(a=cause, b=B, y=effect.round(2)), new()).unused == ()


def test_a_constant_is_no_reason_to_do_without_the_only_feature():
    assert "c" in chosen_columns(table_of(c=A, unit="F", y=1.8 * A + 32), new()).features


def test_a_table_sorted_by_a_long_measure_keeps_it():
    worth = np.sort(RANDOM.integers(11 * 10**5, 95 * 10**5, ROWS))
    for columns in {"price": worth, "a": A}, {"a": worth / 1e5 + A / 5, "worth": worth}:
        assert chosen_columns(table_of(b=B, **columns), new()).target in ("price", "worth")


def test_the_classes_under_other_labels_are_left_out():
    table = table_of(a=A, alive=np.where(FLAG, "yes", "no"), survived=FLAG)
    assert chosen_columns(table, new(model="logistic"))[:2] == ("survived", ("a",))


def test_an_old_link_keeps_its_features_and_is_told_of_the_doubtful_one():
    choice = chosen_columns(table_of(a=A, twice=2 * PAY, pay=PAY), Settings(sample=UPLOAD))
    assert choice.features == ("a", "twice")
    assert "doubtful" in choice.notes[0]


def test_unnamed_columns_beside_named_ones_are_neither_target_nor_feature():
    text = "a,b,,\n" + "".join(
        f"{a},{b},{c},{p}\n" for a, b, c, p in zip(A, B, C, PAY, strict=True)
    )
    assert chosen_columns(read(text), new())[:2] == ("b", ("a",))
    assert len(chosen_columns(read(text.partition("\n")[2]), new()).features) == 3


@pytest.mark.parametrize(
    ("values", "is_key"),
    [
        (np.sort(RANDOM.integers(10**11, 4 * 10**11, ROWS)), True),
        (np.repeat(np.sort(RANDOM.integers(10**7, 10**8, ROWS // 2)), 2)[::-1], True),
        (np.sort(RANDOM.integers(16 * 10**11, 17 * 10**11, ROWS)), False),  # milliseconds
        ((2.1e7 * 1.013 ** np.arange(ROWS)).astype(int), False),  # a growing population
        (np.sort(RANDOM.integers(1000, 9000, ROWS)) * 1000, False),  # prices
        (np.geomspace(1.1e6, 1.4e9, ROWS).astype(int) + YEAR, False),  # countries by size
    ],
)
def test_long_sorted_keys_are_left_out_under_any_name(values, is_key):
    assert bool(chosen_columns(table_of(CLAVE=values, a=A, pay=PAY), new()).unused) == is_key


def with_gaps(values, rows):
    return np.where(np.isin(np.arange(ROWS), rows), np.nan, values)


def test_the_gappiest_go_until_a_fifth_at_most_is_lost():
    table = table_of(
        a=with_gaps(A, range(10)), b=with_gaps(B, range(10, 25)), c=with_gaps(C, [40, 41]), pay=PAY
    )
    dataset = prepare(table, new())
    assert (dataset.column_names, dataset.unused, len(dataset)) == (("a", "c"), ("b",), 68)


def test_whoever_chose_the_features_the_loss_is_totalled_and_lost_labels_are_named():
    town = np.where(np.arange(ROWS) < 10, "Ayr", np.where(FLAG, "Ely", "Rye"))
    table = table_of(a=with_gaps(A, range(10)), b=with_gaps(B, range(10, 40)), town=town, pay=PAY)
    assert prepare(table, new(features=("a", "b", "town"))).notes[:2] == (
        "In all, 40 rows of 80 left out, since values are missing.",
        "Gaps leave no row where 'town' is 'Ayr'.",
    )


SHEET = [["a", "b", "c"], *np.column_stack([A, B, C]).tolist()]


def test_hidden_rows_are_asked_about():
    def hide(sheet):
        sheet.row_dimensions[3].hidden = sheet.row_dimensions[9].hidden = True

    content = workbook(hide, Data=SHEET)
    with pytest.raises(Ambiguous, match=r"2 hidden rows \(lines 3, 9\)") as asked:
        prepare(read(content), new())
    without, whole = (prepare(read(content, **way), new()) for way in ways_out(asked.value))
    assert set(whole.lines) - set(without.lines) == {3, 9}
    assert all("idden rows" in dataset.notes[0] for dataset in (without, whole))


def test_a_hidden_column_is_used_only_if_chosen_and_is_named_either_way():
    table = read(
        workbook(lambda sheet: sheet.column_dimensions.group("C", hidden=True), Data=SHEET)
    )
    default, chosen = (prepare(table, new(features=names)) for names in (None, ("c",)))
    assert (default.target_name, default.column_names) == ("b", ("a",))
    assert all("hidden" in d.notes[0] and "'c'" in d.notes[0] for d in (default, chosen))


@pytest.mark.parametrize("place", [0, 2])
def test_formulas_with_no_saved_value_say_how_to_get_one(place):
    rows = [SHEET[0], *([*row[:place], "=1+1", *row[place + 1 :]] for row in SHEET[1:])]
    with pytest.raises(Ambiguous, match=r"formulas with no saved value\. Open the file") as asked:
        prepare(read(workbook(Data=rows)), new())
    assert len(prepare(read(workbook(Data=rows), **ways_out(asked.value)[0]), new()).sources) == 1


@pytest.mark.parametrize(("name", "is_kept"), [("Load (N)", True), ("x", True), ("X", False)])
def test_a_setting_with_a_unit_or_named_x_is_no_row_number(name, is_kept):
    table = table_of(**{name: np.arange(ROWS) + 1}, b=B, pay=PAY)
    assert (name in chosen_columns(table, new()).features) == is_kept


def test_a_time_is_spared_as_a_clock_but_not_as_the_target_in_other_units():
    clock = np.sort(A)
    assert chosen_columns(table_of(time=clock, b=B, y=9.8 * clock), new()).unused == ()
    assert chosen_columns(table_of(time=60 * A, b=B, y=A), new()).unused == ("time",)


@pytest.mark.parametrize("settings", [new(), Settings(sample=UPLOAD)])
def test_calculations_right_beside_the_table_stay_out_of_the_fit(settings):
    rows = [[*row, "slope", 0.25] if i == 2 else row for i, row in enumerate(SHEET)]
    dataset = prepare(read(workbook(Data=rows)), settings)
    assert (dataset.target_name, dataset.column_names, len(dataset)) == ("c", ("a", "b"), ROWS)
    assert "'column 4', 'column 5'" in dataset.notes[0]


def test_a_stored_link_may_name_a_spelling_that_is_now_merged():
    town, sold = np.where(FLAG, "Lyon", "Metz").tolist(), np.where(YEAR % 2, "Yes", "No").tolist()
    table = table_of(a=A, town=["Metz.", *town[1:]], sold=["Y", *sold[1:]])
    stored = Settings(UPLOAD, model="logistic", positive="Y", baselines=(("town", "Metz."),))
    dataset = prepare(table, stored)
    assert (dataset.classes, dataset.feature_names) == (("No", "Yes"), ["a", "town = Lyon"])
