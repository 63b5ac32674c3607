"""Default features that give the target away, and causes that only look as if they did."""

import numpy as np
import pandas as pd
import pytest

from core.settings import UPLOAD, Settings
from data.preparing.prepare import prepare
from tests.data.reading.helpers import read

ROWS = 60
RANDOM = np.random.default_rng(5)
AREA, AGE, OTHER = RANDOM.uniform(30, 160, (3, ROWS)).round(1)
RENT = (11 * AREA - 2 * AGE + RANDOM.normal(400, 90, ROWS)).round()
FITTED = np.polyval(np.polyfit(AREA, RENT, 1), AREA)


@pytest.fixture
def random():
    return np.random.default_rng(8)


def fit(columns, target="rent", **changes):
    table = read(pd.DataFrame(columns).to_csv(index=False))
    return prepare(table, Settings(UPLOAD, target=target, safeguards=True).changed(changes))


@pytest.mark.parametrize(
    "results",
    [
        {"rent per m²": (RENT / AREA).round(1)},
        {"rent/area": RENT / AREA},
        {"rent²": RENT**2},
        {"Rank": pd.Series(RENT).rank(ascending=False, method="first")},
        {"percentile": (100 * pd.Series(RENT).rank(pct=True)).round()},
        {"Predicted": FITTED.round(1)},
        {"fitted": FITTED.round(2), "residual": (RENT - FITTED).round(2)},
        {".fitted": FITTED, ".resid": RENT - FITTED},
    ],
    ids=lambda results: " ".join(results),
)
def test_what_was_worked_out_from_the_target_is_left_out_and_can_come_back(results):
    columns = {"area": AREA, "age": AGE, "rent": RENT, **results}
    dataset = fit(columns)
    assert (dataset.column_names, dataset.unused) == (("area", "age"), tuple(results))
    assert dataset.notes[0].startswith("Not used as a feature (it looks worked out from 'rent')")
    for changes in {"kept_features": tuple(results)}, {"safeguards": False}:
        assert fit(columns, **changes).column_names == ("area", "age", *results)


def test_a_ratio_is_found_among_gappy_columns_and_many_of_like_name(random):
    years = random.normal(1500, 300, (14, ROWS)).round()
    years[random.random(years.shape) < 0.15] = np.nan
    columns = {f"rent {2000 + year}": values for year, values in enumerate(years)}
    assert "rent/m" in fit(columns | {"area": AREA, "rent/m": RENT / AREA, "rent": RENT}).unused


@pytest.mark.parametrize(
    "name", ["rent per m²", "rank", "grade", "residual sugar", "predicted grade", "change"]
)
def test_a_name_alone_leaves_nothing_out(name, random):
    close = (RENT * random.normal(1, 0.02, ROWS)).round()
    assert fit({"area": AREA, name: close, "rent": RENT}).notes == ()


@pytest.mark.parametrize(
    "causes",
    [
        {"pay per hour": AREA, "hours": AGE, "pay": (AREA * AGE).round(2)},
        {"price per litre": AREA, "litres": (RENT / AREA).round(2), "price": RENT},
        {"temperature change": AREA, "pressure": (101.3 + 0.37 * AREA).round(3)},
        {"predicted °C": AREA, "predicted °F": 1.8 * AREA + 32, "sales": RENT},
        {"glucose": AREA, "fructose": AGE, "residual sugar": AREA + AGE, "taste": RENT},
        {"rank": AREA // 10, "salary": 5000 * (AREA // 10) + 20 * AGE},
        {"x": np.arange(ROWS) + 1, "y": 2 * np.arange(ROWS) + 3},
    ],
    ids=lambda causes: next(iter(causes)),
)
def test_a_cause_stays_though_it_is_exact_and_named_like_a_result(causes):
    assert fit(causes | {"other": OTHER}, list(causes)[-1]).unused == ()


@pytest.mark.parametrize(("name", "is_left_out"), [("change", True), ("Δ", True), ("d", False)])
def test_the_value_before_stays_beside_its_change(name, is_left_out, random):
    before = (RENT + random.normal(0, 60, ROWS)).round()
    dataset = fit({"area": AREA, "rent 2019": before, name: RENT - before, "rent": RENT})
    assert "rent 2019" in dataset.column_names
    assert name in (dataset.unused if is_left_out else dataset.suspects)


def test_any_column_keeps_the_order_of_two_values_so_that_shows_no_rank(random):
    columns = {"area": AREA, "rank": random.permutation(ROWS), "admitted": RENT % 2}
    assert fit(columns, "admitted").notes == ()


@pytest.mark.parametrize(
    "bands", [pd.cut(RENT, 4, labels=[*"DCBA"]), RENT // 500, np.where(RENT > 1200, "ja", "nein")]
)
def test_bands_of_the_target_may_be_its_cause_so_they_are_kept_and_named(bands):
    dataset = fit({"area": AREA, "Stufe": bands, "rent": RENT})
    assert (dataset.unused, dataset.suspects) == ((), ("Stufe",))
    assert dataset.notes[0].startswith("Each value of 'Stufe' has its own range of 'rent'.")


def test_groups_that_lie_apart_or_share_a_value_are_no_bands(random):
    grade = np.repeat([7, 8], ROWS // 2)
    for target in (120 * grade + random.normal(0, 8, ROWS)).round(1), np.arange(ROWS) // 4:
        assert fit({"age": AGE, "grade": grade, "rent": target}).notes == ()


def test_a_flag_on_one_extreme_row_is_no_band():
    assert fit({"area": AREA, "villa": 1 * (RENT.max() == RENT), "rent": RENT}).notes == ()


def test_a_prediction_for_only_the_rows_without_a_target_is_just_a_gap():
    is_known = np.arange(ROWS) % 2 == 0
    columns = {"rent": np.where(is_known, RENT, np.nan), "pred": np.where(is_known, np.nan, FITTED)}
    assert fit({"area": AREA, **columns}).column_names == ("area",)


@pytest.mark.parametrize("rows", [6, ROWS])
def test_the_trials_of_an_average_are_left_out(rows, random):
    length = np.linspace(0.2, 1.2, rows).round(2)
    times = 20 * np.sqrt(length) + random.normal(0, 0.1, (3, rows))
    trials = pd.DataFrame(times.T.round(2), columns=["first", "second", "third"])
    trials.loc[2, "third"] = np.nan
    dataset = fit({"length": length, **trials, "T": trials.mean(axis=1).round(2)}, "T")
    assert (dataset.column_names, dataset.unused) == (("length",), tuple(trials))


def test_the_parts_of_a_total_are_left_out_unless_they_are_all_there_is_or_it_is_called_y():
    parts = {"casual": AREA.round(), "members": RENT}
    total = sum(parts.values())
    assert fit({"age": AGE, **parts, "rides": total}, "rides").column_names == ("age",)
    assert fit({**parts, "rides": total}, "rides").suspects == tuple(parts)
    assert fit({"age": AGE, **parts, "y": total}, "y").notes == ()


def test_round_set_points_excuse_no_noise(random):
    load = random.choice([100, 200, 500, 1000], ROWS)
    reading = (load + random.normal(0, 12, ROWS)).round(1)
    dataset = fit({"reading": reading, "room": AGE / 20, "other": OTHER, "load": load}, "load")
    assert ("room" in dataset.column_names, dataset.suspects) == (True, ())


@pytest.mark.parametrize("features", [None, ("mass", "pull")])
@pytest.mark.parametrize(
    "result", [(AREA * AGE).round(1), (AREA / AGE**2).round(6), (4 + 0.3 * AREA - AGE).round(2)]
)
def test_an_exact_formula_is_kept_and_named_whoever_chose_the_features(result, features):
    columns = {"mass": AREA, "other": OTHER, "pull": AGE, "force": result}
    dataset = fit(columns, "force", features=features)
    assert (dataset.unused, dataset.suspects) == ((), ("mass", "pull"))
    assert dataset.notes[0].startswith(
        "'force' can be calculated from 'mass', 'pull', to within rounding."
    )


def test_a_formula_that_fails_in_a_rare_row_is_not_stated(random):
    a, b, c = random.uniform(1, 9, (3, 5000)).round(2)
    is_rare = np.arange(5000) == 1234
    for total in a + b + 50 * is_rare, np.where(is_rare, -3, a * b), np.where(is_rare, 0, a * b):
        assert fit({"a": a, "b": b, "c": c, "total": total}, "total").notes == ()
    a[is_rare] = 0
    assert fit({"a": a, "b": b, "c": c, "total": a * b}, "total").suspects == ("a", "b")


@pytest.mark.parametrize("seed", range(40))
def test_no_formula_is_found_in_noisy_tables_of_any_shape(seed):
    random = np.random.default_rng(seed)
    rows, width = random.choice([6, 9, 14, 40]), random.choice([2, 5, 30])
    x = random.uniform(1, 9, (width, rows)).round(random.choice([0, 2]))
    rent = (3 * x[0] + x[1] + random.normal(0, 2, rows)).round(1)
    dataset = fit({f"rent rank {place}": values for place, values in enumerate(x)} | {"rent": rent})
    assert (dataset.unused, dataset.suspects) == ((), ())


@pytest.mark.parametrize("slip", [1.01, 0.1, 100])
def test_a_copy_with_a_typo_is_still_a_copy(slip):
    euros = (RENT * 0.92).round(2)
    euros[7] *= slip
    assert fit({"area": AREA, "euros": euros, "rent": RENT}).unused == ("euros",)


def test_a_copy_of_few_values_may_be_rounded_more_coarsely(random):
    visits = random.integers(1, 15, ROWS)
    assert fit({"area": AREA, "visits": visits, "rent": np.log(visits).round(1)}).unused == (
        "visits",
    )


def test_two_rare_flags_that_mostly_agree_are_no_copies(random):
    row = np.arange(2000)
    hurt = (row % 20 == 0).astype(int)
    columns = {"a": random.normal(size=2000), "hurt": hurt, "died": hurt * (row > 200)}
    assert fit(columns, "died").unused == ()


def test_an_evenly_stepped_cause_stays_though_the_target_is_named_like_a_clock(random):
    length = np.arange(2, 14) / 10
    squared = 4 * length + random.normal(0, 0.01, 12)
    assert fit({"length": length, "other": OTHER[:12], "T^2": squared}, "T^2").unused == ()


def test_the_residuals_of_a_short_worksheet_are_left_out(random):
    x = np.arange(1, 13)
    y = (3 + 2 * x + random.normal(size=12)).round(1)
    fitted = np.polyval(np.polyfit(x, y, 1), x).round(2)
    columns = {"x": x, "y": y, "xy": x * y, "y_hat": fitted, "residual": (y - fitted).round(2)}
    assert fit(columns, "y").unused == ("y_hat", "residual")
