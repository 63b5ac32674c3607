from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.settings import FIELDS, UPLOAD, Settings
from core.settings.fields import GUESSED
from data.preparing.prepare import chosen_columns
from tests.data.preparing.tables import table_of
from tests.ui.making import experiment_at
from ui.state.links import from_query, to_query

EVERYTHING = Settings().changed(
    {
        "sample": "class:week 1/é&.csv", "size": 40, "noise": 0.1, "sample_seed": 3,
        "reading": {"decimal": ",", "kinds": [["zip", "text"]]}, "model": "elastic-net",
        "target": "2015", "features": ["a,b", '"q"'], "categorical": ["null"], "positive": "true",
        "edits": [[3, [0.1, 1 / 3]], [4, []]], "holdout": 0.25, "split_seed": 1, "degree": 3,
        "intercept": False, "standardize": False, "strength": 1e-5 / 3, "l1_ratio": 0.3,
        "solver": "adam", "learning_rate": 0.1 + 0.2, "schedule": "decay", "decay": 0.5,
        "beta": 0.8, "batch_size": 2, "steps": 77,
        "min_change": 1e-9, "start": [1, -2.5], "random_start": True,
        "seed": 9, "entrants": [{"solver": "sgd", "batch_size": 1}], "view": "penalty",
        "pair": [1, 0], "best_plane": True, "equal_axes": True, "log_gap": True, "threshold": 0.2,
        "probe": [1.5], "convention": "course", "present": True, "guess": "last", "file": "a b.csv",
        "loss": "huber", "task": "classes", "hidden": [], "activation": "relu", "init": "zero",
        "early_stopping": False, "row": 4,
        "delta": 0.5, "pins": [{"solver": "adam", "start": [1, 2]}, {"letter": "A"}],
        "topic": "code", "figure": 2, "zoom": [-1, 0.5, 2, 3], "period": 40, "gradient_noise": 0.3,
        "surface": "typed", "formula": "x+y & 1", "reach": 2, "many_starts": True,
        "along": 1, "table_units": True, "predictions": True, "by_passes": True,
        "log": ["a,b"], "interactions": [["a,b", "null"]], "baselines": {"null": "1 & 2"},
        "by_scaling": True, "safeguards": True, "kept_features": ["id"], "dropped_features": ["z"],
    }
)  # fmt: skip


def test_every_setting_survives_the_address():
    assert [
        name for name, item in FIELDS.items() if getattr(EVERYTHING, name) == item.default
    ] == list(GUESSED)
    query = dict(parse_qsl(urlencode(to_query(EVERYTHING))))
    assert from_query(query, Settings(sample="moons")) == (EVERYTHING, [])


def test_an_uploads_values_stay_out_of_the_link():
    assert not {"edits", "probe"} & set(to_query(replace(EVERYTHING, sample=UPLOAD)))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from(list(FIELDS)),
    st.text()
    | st.sampled_from(["NaN", "1e999", "[[1]]", '{"a":[]}', "[" * 5000, "9" * 5000, "[[[1],2]]"]),
)
def test_a_damaged_value_is_used_or_falls_back_with_a_notice(name, text):
    read, notices = from_query({"v": "1", name: text}, Settings())
    hash(read)
    assert not notices or (getattr(read, name) == FIELDS[name].default and name in notices[0])


def test_a_link_without_a_version_starts_from_the_page():
    assert from_query({"steps": "5"}, Settings(sample="moons"))[0] == Settings(
        sample="moons", steps=5
    )


def test_a_newer_format_is_announced():
    assert "format" in from_query({"v": "3"}, Settings())[1][0]


@pytest.mark.parametrize(("version", "target"), [("1", "grade"), ("2", "passed")])
def test_a_link_that_names_no_target_keeps_the_guess_of_its_format(version, target):
    read, _ = from_query({"v": version, "sample": "class:a.csv", "model": "logistic"}, Settings())
    assert from_query(to_query(read), Settings())[0] == read
    table = table_of(passed=[0, 1] * 3, hours=[1.5] * 6, grade=[*"abc"] * 2)
    assert chosen_columns(table, read)[0] == target


# Links in format 1, with where their runs end. These must open the same in every release.
FORMAT_1 = {
    "v=1&standardize=false&learning_rate=0.01&steps=1500": (1500, 4.48338826),
    "v=1&standardize=false&steps=100&edits=[[97,[20,-1]],[0,[]]]&start=[1,2]": (100, 6.28740571),
    "v=1&model=lasso&sample=sparse&solver=nesterov&random_start=true&seed=2&steps=6": (
        6,
        1.73015517,
    ),
    "v=1&model=logistic&sample=moons&degree=3&holdout=0.3&solver=sgd&steps=50": (50, 0.370728106),
    "v=1&model=softmax&sample=penguins&strength=0.001&solver=adam&steps=20": (20, 0.160923911),
    "v=1&model=ridge&sample=line&steps=4": (4, 2.33052292),
    "v=1&model=ridge&sample=curve&steps=4": (4, 0.156868182),
    "v=1&model=ridge&sample=correlated&steps=4": (4, 1.00986024),
    "v=1&model=ridge&sample=galton&steps=4": (4, 152.27571),
    "v=1&model=ridge&sample=longley&steps=4": (4, 110021598),
    "v=1&model=logistic&sample=blobs&steps=4": (4, 0.174145256),
    "v=1&model=logistic&sample=circles&steps=4": (4, 0.677352874),
    "v=1&model=logistic&sample=challenger&steps=4": (4, 0.446676138),
}


@pytest.mark.parametrize("link", FORMAT_1)
def test_links_of_format_1_still_show_their_run(link):
    read, notices = from_query(dict(parse_qsl(link)), Settings())
    trace = experiment_at(read).descent.trace
    assert (notices, trace.length, trace.costs[-1]) == ([], *map(pytest.approx, FORMAT_1[link]))


@pytest.mark.parametrize(
    ("link", "cost"),
    [
        ("sample=wave&formula=a*sin(w*x)&start=[0.5,2.2]&learning_rate=0.15", 0.52865077),
        ("sample=puromycin&formula=V*x/(K%2Bx)&start=[0.1,150]&solver=lm", 70.1140695),
    ],
)
def test_links_to_a_curve_still_show_their_run(link, cost):
    read, notices = from_query(dict(parse_qsl(f"v=2&model=curve&steps=2&{link}")), Settings())
    assert (notices, experiment_at(read).descent.trace.costs[-1]) == ([], pytest.approx(cost))


def test_a_typed_link_to_another_table_leaves_the_openings_own_choices_behind():
    opening = Settings(sample="penguins", target="sex", start=(1, 2, 3), standardize=False)
    settings, notices = from_query({"sample": "challenger", "degree": "2"}, opening)
    assert (settings, notices) == (Settings(sample="challenger", degree=2, standardize=False), [])
