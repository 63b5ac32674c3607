import numpy as np
import pytest

from core.design.dataset import Edit
from core.errors import InputError
from core.fitting.fit import Split
from core.settings import Settings
from tests.core.making import dataset_of, rows_for


def test_edits_apply_in_order_and_leave_the_original_alone():
    dataset = dataset_of([1, 2, 3], [10, 20, 30])
    edited = dataset.edited([Edit(0), Edit(0, (2.5, 25)), Edit(2, (9, 90))])
    assert edited.features.ravel().tolist() == [2.5, 3, 9]
    assert edited.target.tolist() == [25, 30, 90]
    assert edited.lines.tolist() == [2, 3, 0]
    assert "edited by hand (3 changes" in edited.notes[0]
    assert dataset.edited([Edit(1, (0, 0))]).target.tolist() == [10, 0, 30]
    assert dataset.target.tolist() == [10, 20, 30]
    assert dataset.edited([]) is dataset


@pytest.mark.parametrize("edit", [Edit(3), Edit(4, (1, 1)), Edit(0, (1, 1, 1)), Edit(0, (1, 0.5))])
def test_edits_made_for_another_table_are_refused(edit):
    with pytest.raises(InputError, match="do not belong"):
        dataset_of([1, 2, 3], [0, 1, 1], classes=2).edited([edit])


@pytest.mark.parametrize(("classes", "edits"), [(0, [Edit(0), Edit(0)]), (2, [Edit(0, (1, 1))])])
def test_edits_must_leave_something_to_fit(classes, edits):
    with pytest.raises(InputError, match="too few points"):
        dataset_of([1, 2, 3], [0, 1, 1], classes).edited(edits)


def test_held_out_rows_are_a_seeded_share_of_every_class():
    dataset = dataset_of(*rows_for("softmax"), classes=3)
    held = dataset.held_out_rows(0.25, seed=0)
    counts = [np.bincount(labels.astype(int)) for labels in (dataset.target, dataset.target[held])]
    assert counts[1] == pytest.approx(counts[0] / 4, abs=1)
    assert held.tolist() == dataset.held_out_rows(0.25, 0).tolist()
    assert held.tolist() != dataset.held_out_rows(0.25, 1).tolist()


def test_holding_out_leaves_two_rows_and_one_of_every_class():
    assert len(dataset_of([1, 2, 3], [1, 2, 4]).held_out_rows(0.8, 0)) == 1
    dataset = dataset_of(range(10), [0] * 8 + [1, 2], classes=3)
    assert not {8, 9} & set(dataset.held_out_rows(0.8, 0))


def test_scaling_learns_nothing_from_held_out_rows():
    dataset = dataset_of(*rows_for("linear"))
    split = Split.of(dataset, Settings(holdout=0.3))
    training = np.delete(dataset.features, split.held_rows, axis=0)
    basis = split.design.basis(standardize=True, drop_redundant=False)
    assert (len(training), len(split.held_out.dataset)) == (84, 36)
    assert basis.center == pytest.approx(training.mean(axis=0))
    assert basis.scale == pytest.approx(training.std(axis=0))
    assert Split.of(dataset, Settings()).held_out is None
