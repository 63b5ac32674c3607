import tracemalloc

import numpy as np
import pytest

from core.design.dataset import Edit
from core.errors import InputError
from core.fitting.fit import Fit, Split
from core.settings import Settings
from data.preparing.prepare import class_labels, prepare
from data.samples import SAMPLES
from data.table import Ambiguous, Column
from tests.core.making import sample_fit
from tests.data.preparing.tables import table_of

X, Y = [0.5, 2, 1, 4, 3, 7], [1.5, 2, 4, 3, 6, 5]


def test_only_gaps_in_chosen_columns_cost_a_row_and_each_is_accounted_for():
    age = Column("age", "number", np.array([1, np.nan, 3, np.nan, 5, 6]), unreadable={3: "1O"})
    table = table_of(age=age, unused=[None, 1, 1, 1, 2, 2], y=[1, None, 2, 3, None, 4])
    dataset = prepare(table, Settings(features=("age",)))
    assert dataset.lines.tolist() == [2, 4, 7]
    assert (dataset.features.ravel().tolist(), dataset.target.tolist()) == ([1, 3, 6], [1, 2, 4])
    assert dataset.notes == (
        "In all, 3 rows of 6 left out, since values are missing.",
        "2 rows left out: no number in column 'age' (lines 3, 5: '1O')",
        "1 row left out: no number in column 'y' (line 6)",
    )


def test_a_long_list_of_gaps_is_cut_short():
    dataset = prepare(table_of(x=[None] * 10 + X * 2, y=range(22)), Settings())
    assert dataset.notes[0].endswith("(lines 2, 3, 4, 5, 6, 7, 8, 9 and 2 more)")


def test_categories_are_sorted_and_the_first_in_use_is_the_baseline():
    dataset = prepare(table_of(town=[*"cabdcb"], y=[1, None, 2, 3, 4, 5]), Settings())
    assert dataset.feature_names == ["town = c", "town = d"]
    assert dataset.features.tolist() == [[1, 0], [0, 0], [0, 1], [1, 0], [0, 0]]


def test_numbers_as_categories_sort_as_numbers_and_are_never_squared():
    settings = Settings(categorical=("size",), degree=2)
    dataset = prepare(table_of(size=[10, 2, 2.5, 10, 2, 2.5], x=X, y=Y), settings)
    names = Split.of(dataset, settings).design.names
    assert names == ["intercept", "size = 2.5", "size = 10", "x", "x²"]


def test_dates_and_a_single_category_are_noted():
    day = Column("day", "date", 19_000 + np.array(X))
    dataset = prepare(table_of(day=day, site=["a"] * 6, y=Y), Settings())
    assert [(source.name, source.is_date) for source in dataset.sources] == [("day", True)]
    assert "days since 1970-01-01" in dataset.notes[0]
    assert "constant" in dataset.notes[1]


@pytest.mark.parametrize(
    ("labels", "positive", "classes"),
    [
        ([2, 10], None, ("2", "10")),
        ([-1, 1], "-1.0", ("1", "-1")),
        (["Yes", "no"], None, ("no", "Yes")),
        (["TRUE", "false"], None, ("false", "TRUE")),
        (["benign", "malignant"], None, ("benign", "malignant")),
        (["benign", "malignant"], " Benign", ("malignant", "benign")),
        ([0.25, 0.75], None, ("0.25", "0.75")),
    ],
)
def test_any_two_labels_are_classes(labels, positive, classes):
    table = table_of(x=X, y=labels * 3)
    dataset = prepare(table, Settings(model="logistic", positive=positive))
    assert dataset.classes == classes
    assert [classes[int(code)] for code in dataset.target] == [str(label) for label in labels * 3]
    assert set(class_labels(table.column("y"))) == set(classes)


def test_more_labels_are_one_against_the_rest_or_softmax():
    table = table_of(x=X, y=[*"bcabca"])
    binary = prepare(table, Settings(model="logistic", positive="b"))
    assert (binary.classes, binary.target.tolist()) == (("not b", "b"), [1, 0, 0, 1, 0, 0])
    assert "against the other 2 labels" in binary.notes[0]
    many = prepare(table, Settings(model="softmax"))
    assert (many.classes, many.target.tolist()) == (("a", "b", "c"), [1, 2, 0, 1, 2, 0])


@pytest.mark.parametrize(
    ("columns", "changes", "message"),
    [
        ({}, {"target": "z"}, "no column 'z'.*'x', 'y'"),
        ({}, {"categorical": ("z",)}, "no column 'z'"),
        ({}, {"features": ()}, "at least one feature"),
        ({}, {"features": ("x", "y")}, "Every column is a feature"),
        ({}, {"features": ("y",), "target": "y"}, "cannot also be a feature"),
        ({"x": [None] * 6}, {}, "'x' has no values"),
        ({"x": [1] + [None] * 5}, {}, "at least 2 complete rows.*5 rows left out"),
        ({"x": ["a"] * 6}, {}, "No feature varies"),
        ({"y": [*"ababab"]}, {"target": "y"}, "holds text.*logistic"),
        ({"y": [1] * 6}, {"model": "logistic"}, "only one value, 1"),
        ({}, {"model": "softmax"}, "'y' has 6 different values"),
        ({"y": [*"ababab"]}, {"model": "logistic", "positive": "c"}, "no label 'c'.*'a', 'b'"),
    ],
)
def test_a_refusal_names_its_cause(columns, changes, message):
    with pytest.raises(InputError, match=message):
        prepare(table_of(**{"x": X, "y": Y} | columns), Settings(**changes))


def test_a_doubt_is_raised_only_if_its_column_is_used():
    doubt = Ambiguous("Day or month first?", {})
    table = table_of(day=Column("day", "date", np.array(X), doubt=doubt), x=X, y=Y)
    assert len(prepare(table, Settings(features=("x",)))) == 6
    with pytest.raises(Ambiguous):
        prepare(table, Settings())


def test_edits_do_not_reach_the_table():
    table = table_of(x=X, y=Y)
    assert prepare(table, Settings(edits=(Edit(0, (9, 8)),))).target[0] == 8
    assert table.column("y").values[0] == 1.5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"features": ("many",), "categorical": ("many",)}, "'many' has 5,000 categories"),
        ({"features": ("some",), "categorical": ("some",)}, "100,000,000 cells"),
        ({"features": ("many", "some", "few", "x"), "degree": 15}, "3,875 terms"),
        ({"features": ("many", "some", "few", "x"), "degree": 10}, "100,000,000 cells"),
    ],
)
def test_limits_are_enforced_before_memory_is_spent(changes, message):
    rows, cycles = np.arange(120_000), {"many": 5000, "some": 1000, "few": 7, "x": 11, "y": 13}
    table = table_of(**{n: Column(n, "number", rows % k * 1.0) for n, k in cycles.items()})
    settings = Settings(target="y", **changes)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            Split.of(prepare(table, settings), settings)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_softmax_counts_the_weights_of_every_class():
    settings = Settings(model="softmax", categorical=("x",))
    dataset = prepare(table_of(x=np.arange(200) // 2 + 5, y=np.arange(200) % 20), settings)
    with pytest.raises(InputError, match="20 classes × 99 terms"):
        Fit.of(Split.of(dataset, settings).design, settings)


@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_can_be_fitted_as_it_opens(name):
    settings = Settings(sample=name, model="logistic" if SAMPLES[name].has_classes else "linear")
    assert sample_fit(settings).reference.status == "converged"
