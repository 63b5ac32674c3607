import numpy as np
import pytest

from core.errors import InputError
from core.settings import Settings
from data.preparing.prepare import chosen_columns
from data.table import Column
from tests.data.preparing.tables import table_of

X, Y = np.random.default_rng(0).normal(size=(2, 24))


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("n", range(1, 25), "row numbers"),
        ("PassengerId", range(900, 924), "identifiers"),
        ("customer_id", [7 * (row // 2) for row in range(24)], "identifiers"),
        ("StaffNumber", [row + row // 3 + 2 for row in range(24)], "identifiers"),
        ("工号", [70_210 + 13 * row for row in range(24)], "identifiers"),
        ("Kundennummer", [400_100 + row // 2 for row in range(24)], "identifiers"),
        ("matrikel", [8_800_000 + 3 * row for row in range(24)], "identifiers"),
        ("No.", [row + row // 5 + 1 for row in range(24)], "identifiers"),
        ("Subject", range(101, 125), "identifiers"),
        ("ticked", ["Bus"] * 14 + [None] * 10, "one value, and gaps"),
        ("comment", [f"remark {row}" for row in range(24)], "identifiers or free text"),
        ("cabin", [1.5, 2.5] + [None] * 22, "mostly empty"),
        ("car", Column("car", "number", X, is_row_names=True), "row names"),
    ],
)
def test_columns_that_are_not_measurements_are_left_out_with_a_note(name, cells, reason):
    target, features, notes, _ = chosen_columns(table_of(**{name: cells}, x=X, y=Y), Settings())
    assert (target, features) == ("y", ("x",))
    assert notes == [f"Not used as a feature ({reason}): '{name}'."]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("year", range(1990, 2014)),
        ("time (s)", range(24)),
        ("humid", range(40, 64)),
        ("index", X),
        ("Index", range(100, 172, 3)),
        ("NO", [row * 37 % 101 for row in range(24)]),
        ("egg number", [row % 12 for row in range(24)]),
        ("seconds", range(1_700_000_000, 1_700_000_024)),
        ("kind", [*"ab"] * 12),
    ],
)
def test_measurements_that_resemble_identifiers_stay(name, cells):
    assert chosen_columns(table_of(**{name: cells}, x=X, y=Y), Settings())[1] == (name, "x")


def test_the_only_candidate_is_never_left_out():
    table = table_of(day=range(1, 25), note=[f"n{row}" for row in range(24)], y=Y)
    assert chosen_columns(table, Settings())[1] == ("day",)


@pytest.mark.parametrize(
    ("changes", "target"),
    [({}, "y"), ({"model": "logistic"}, "kind"), ({"features": ("y", "id")}, "x")],
)
def test_the_target_is_the_last_column_that_suits_the_model(changes, target):
    table = table_of(x=X, y=Y, kind=[*"ab"] * 12, id=range(100, 124))
    assert chosen_columns(table, Settings(**changes))[0] == target


@pytest.mark.parametrize(
    ("changes", "target"),
    [({}, "lived"), ({"positive": "c"}, "port"), ({"guess": "last"}, "deck")],
)
def test_logistic_regression_prefers_two_values_wherever_they_stand(changes, target):
    table = table_of(
        lived=[0, 1] * 12, sex=[*"fm"] * 12, x=X, port=[*"abc"] * 8, deck=[1, 2, 3] * 8
    )
    assert chosen_columns(table, Settings(model="logistic", **changes))[0] == target


def test_chosen_features_keep_their_order_without_repeats():
    settings = Settings(features=("b", "a", "b"))
    assert chosen_columns(table_of(a=X, b=X, y=Y), settings) == ("y", ("b", "a"), [], ())


def test_one_column_is_not_enough():
    with pytest.raises(InputError, match=r"only one column.*separator"):
        chosen_columns(table_of(y=Y), Settings())


def test_a_constant_last_column_is_not_taken_for_the_target():
    table = table_of(x=X, y=Y, batch=[7] * len(X))
    assert chosen_columns(table, Settings())[0] == "y"
