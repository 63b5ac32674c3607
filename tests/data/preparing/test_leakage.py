"""Default features that give the target away, and causes that only look as if they did."""

import numpy as np
import pandas as pd
import pytest

from core.settings import UPLOAD, Settings
from data.preparing.prepare import chosen_columns
from tests.data.reading.helpers import read

ROWS = 60
RANDOM = np.random.default_rng(5)
AREA, AGE, OTHER = RANDOM.uniform(30, 160, (3, ROWS)).round(1)
RENT = (11 * AREA - 2 * AGE + RANDOM.normal(400, 90, ROWS)).round()
FITTED = np.polyval(np.polyfit(AREA, RENT, 1), AREA)


def choose(columns, target="rent", **changes):
    table = read(pd.DataFrame(columns).to_csv(index=False))
    return chosen_columns(table, Settings(UPLOAD, target=target, safeguards=True).changed(changes))


@pytest.mark.parametrize(
    "results",
    [
        {"rent per m²": (RENT / AREA).round(2)},
        {"rent²": RENT**2},
        {"Rank": pd.Series(RENT).rank(ascending=False, method="first")},
        {"percentile": (100 * pd.Series(RENT).rank(pct=True)).round()},
        {"band": pd.cut(RENT, 4, labels=[*"DCBA"])},
        {"RentGroup": RENT // 500},
        {"Predicted": FITTED.round(1)},
        {"fitted": FITTED.round(2), "residual": (RENT - FITTED).round(2)},
        {".fitted": FITTED, ".resid": RENT - FITTED},
    ],
    ids=lambda results: " ".join(results),
)
def test_what_was_worked_out_from_the_target_is_left_out_and_can_come_back(results):
    columns = {"area": AREA, "age": AGE, "rent": RENT, **results}
    choice = choose(columns)
    assert (choice.features, choice.unused) == (("area", "age"), tuple(results))
    assert choice.notes[0].startswith("Not used as a feature (it looks worked out from 'rent')")
    assert choose(columns, kept_features=tuple(results))[2:] == ([], ())
    assert choose(columns, safeguards=False).features == ("area", "age", *results)


@pytest.mark.parametrize(
    "name", ["rent per m²", "rank", "grade", "residual sugar", "predicted grade", "change"]
)
def test_a_name_alone_leaves_nothing_out(name):
    close = (RENT * RANDOM.normal(1, 0.02, ROWS)).round()
    assert choose({"area": AREA, name: close, "rent": RENT})[2:] == ([], ())


@pytest.mark.parametrize("change", ["change", "delta"])
def test_the_value_before_stays_beside_its_change(change):
    before = (RENT + RANDOM.normal(0, 60, ROWS)).round()
    choice = choose({"area": AREA, "rent 2019": before, change: RENT - before, "rent": RENT})
    assert "rent 2019" in choice.features
    assert f"'{change}'" in choice.notes[0]


def test_any_column_keeps_the_order_of_two_values_so_that_shows_no_rank():
    columns = {"area": AREA, "rank": RANDOM.permutation(ROWS), "admitted": RENT % 2}
    assert choose(columns, "admitted").unused == ()


def test_groups_that_lie_apart_are_a_cause_whatever_their_name():
    grade = np.arange(ROWS) % 3
    strength = (235 + 120 * grade + RANDOM.normal(0, 8, ROWS)).round()
    columns = {"grade": np.array([*"ABC"])[grade], "age": AGE, "strength": strength}
    assert choose(columns, "strength").unused == ()


def test_a_table_sorted_by_grade_does_not_make_it_a_band_of_a_coarse_target():
    columns = {"grade": np.repeat([7, 8], 200), "age": RANDOM.normal(size=400)}
    assert choose(columns | {"words": RANDOM.poisson(9, 400)}, "words").unused == ()


@pytest.mark.parametrize("rows", [6, ROWS])
def test_the_trials_of_an_average_are_left_out(rows):
    length = np.linspace(0.2, 1.2, rows).round(2)
    times = 20 * np.sqrt(length) + RANDOM.normal(0, 0.1, (3, rows))
    trials = pd.DataFrame(times.T.round(2), columns=["first", "second", "third"])
    trials.loc[2, "third"] = np.nan
    choice = choose({"length": length, **trials, "T": trials.mean(axis=1).round(2)}, "T")
    assert (choice.features, choice.unused) == (("length",), tuple(trials))


def test_the_parts_of_a_total_are_left_out_unless_they_are_all_there_is_or_it_is_called_y():
    parts = {"casual": AREA.round(), "members": RENT}
    total = sum(parts.values())
    assert choose({"age": AGE, **parts, "rides": total}, "rides").features == ("age",)
    assert choose({**parts, "rides": total}, "rides")[2:] == ([], ())
    assert choose({"age": AGE, **parts, "y": total}, "y").unused == ()


@pytest.mark.parametrize(
    "result", [(AREA * AGE).round(1), (AREA / AGE**2).round(6), (4 + 0.3 * AREA - AGE).round(2)]
)
def test_an_exact_formula_that_may_be_a_law_is_kept_and_named(result):
    choice = choose({"mass": AREA, "other": OTHER, "pull": AGE, "force": result}, "force")
    assert choice.unused == ()
    assert choice.notes[0].startswith("'force' follows from 'mass', 'pull' alone")


def test_a_formula_that_fails_in_a_rare_row_is_not_stated():
    a, b, c = RANDOM.uniform(1, 9, (3, 5000)).round(2)
    total = a + b + 50 * (np.arange(5000) == 1234)
    assert choose({"a": a, "b": b, "c": c, "total": total}, "total")[2:] == ([], ())


@pytest.mark.parametrize("seed", range(40))
def test_no_formula_is_found_in_noisy_tables_of_any_shape(seed):
    random = np.random.default_rng(seed)
    rows, width = random.choice([6, 9, 14, 40]), random.choice([2, 5, 30])
    x = random.uniform(1, 9, (width, rows)).round(random.choice([0, 2]))
    rent = (3 * x[0] + x[1] + random.normal(0, 2, rows)).round(1)
    columns = {f"rent rank {place}": values for place, values in enumerate(x)}
    assert choose(columns | {"rent": rent})[2:] == ([], ())


@pytest.mark.parametrize("slip", [1.01, 0.1, 100])
def test_a_copy_with_a_typo_is_still_a_copy(slip):
    euros = (RENT * 0.92).round(2)
    euros[7] *= slip
    columns = {"area": AREA, "euros": euros, "rent": RENT}
    assert (choose(columns).unused, choose(columns, "euros").unused) == (("euros",), ("rent",))


def test_two_rare_flags_that_mostly_agree_are_no_copies():
    row = np.arange(2000)
    columns = {"a": RANDOM.normal(size=2000), "hurt": row % 20 == 0}
    columns["died"] = columns["hurt"] & (row > 200)
    assert choose(pd.DataFrame(columns).astype(float), "died").unused == ()
