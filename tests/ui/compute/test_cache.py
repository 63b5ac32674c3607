import gc
import weakref

import numpy as np
import pytest

from core.memory import BUDGET
from tests.ui.making import arrive, as_csv, bring, experiment_of, scene_of
from ui.compute import cache
from ui.compute.cache import CACHE, Cache, Pin
from ui.compute.weighing import weigh


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(cache, "CACHE", Cache(30_000))
    return cache.CACHE


def ask(pin, name, built, numbers=1000, owner=None):
    return pin.get(owner, name, lambda: built.append(name) or {"rows": [np.zeros(numbers)]})


def test_it_is_bounded_by_bytes_and_keeps_what_was_used_lately(small):
    built = []
    for name in "abcadab":
        ask(Pin(), name, built)
    assert "".join(built) == "abcdb"
    assert 24_000 < small.size <= 30_000


@pytest.mark.parametrize("numbers", [1000, 100_000])
def test_a_pinned_entry_stays_for_everyone_until_it_is_released(small, numbers):
    pin, built = Pin(), []
    ask(pin, "a", built, numbers)
    for name in "bcdeabcd":
        ask(Pin(), name, built)
    assert built.count("a") == 1
    pin.release()
    ask(Pin(), "a", built)
    assert built.count("a") == 2


def test_a_huge_entry_pushes_no_other_out(small):
    built = []
    for name, numbers in ("a", 1000), ("huge", 100_000), ("a", 1000):
        ask(Pin(), name, built, numbers)
    assert built == ["a", "huge"]


def test_visitors_share_the_work_on_a_sample_and_none_on_an_upload():
    first, second = arrive(), arrive()
    assert first.experiment().fit is second.experiment().fit
    for visitor in first, second:
        bring(visitor, b"a,y\n2,3\n5,4\n3,9\n9,8\n")
    assert first.experiment().fit is not second.experiment().fit


def test_nothing_from_an_upload_outlives_it():
    visitor = arrive()
    bring(visitor, b"a,y\n2,3\n5,4\n3,9\n9,8\n")
    scene_of(visitor.experiment())
    rows = weakref.ref(visitor.experiment().fit.dataset)
    visitor.release()
    gc.collect()
    CACHE.drop_orphans()
    gc.collect()
    assert rows() is None


@pytest.mark.parametrize("model", ["logistic", "poisson", "huber"])
def test_a_fit_and_its_run_are_not_charged_for_the_rows(model):
    def weight(rows):
        random = np.random.default_rng(0)
        x, y = random.normal(size=rows).round(3), random.integers(2, size=rows)
        experiment = experiment_of(as_csv(x=x, y=y), model=model, target="y", steps=3)
        return weigh(experiment.descent) + weigh(experiment.fit)

    assert weight(20_000) < 1.2 * weight(200)


def test_previews_claim_no_more_memory_than_the_cache_counts():
    visitor, before = arrive(), BUDGET.used
    for height in range(30):
        visitor.experiment_after({"edits": [[0, [5.0, height]]]})
    assert BUDGET.used - before <= CACHE.size
