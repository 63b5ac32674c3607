import gc
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from core.fitting.degrees import errors_by_degree
from core.memory import BUDGET, MEGABYTE, NoRoom
from core.progress import finish
from core.settings import Settings
from tests.core.making import dataset_of
from tests.ui.making import arrive, as_csv, bring
from ui.compute import tables
from ui.compute.cache import Pin
from ui.views import compose_scene


def table_of(rows, seed=0):
    a, b, noise = np.random.default_rng(seed).normal(size=(3, rows)).round(3)
    return as_csv(a=a, b=b, y=(a - b + noise).round(3)).encode()


@pytest.fixture
def allow(monkeypatch):
    while BUDGET.evict():
        pass
    gc.collect()
    return lambda megabytes: monkeypatch.setattr(
        BUDGET, "limit", BUDGET.used + megabytes * MEGABYTE
    )


def test_the_longest_unused_pin_goes_first_and_what_is_in_use_still_counts(allow):
    allow(10)
    old, new = Pin(), Pin()
    block = partial(BUDGET.made, 4 * MEGABYTE, lambda: np.zeros(1))
    old.get(old, "block", block)
    in_use = [new.get(new, "block", block), block()]
    assert (len(old.entries), len(new.entries)) == (0, 1)
    with pytest.raises(NoRoom, match="Try again"):
        block()
    in_use.clear()
    assert len(block()) == 1


def test_an_evicted_table_is_read_again_and_nothing_that_was_set_is_lost(allow, monkeypatch):
    allow(7)
    reads, read = [], tables.read_table
    monkeypatch.setattr(tables, "read_table", lambda *given: reads.append(1) or read(*given))
    first, second = arrive(), arrive()
    bring(first, table_of(50))
    first.change({"target": "a", "edits": [[0, [1, 2, 3]]]})
    before = first.experiment().fit.reference.coefficients
    bring(second, table_of(60))
    held = second.experiment()
    with pytest.raises(NoRoom):
        first.experiment()
    del held
    assert first.experiment().fit.reference.coefficients.tolist() == before.tolist()
    assert (len(reads) > 2, first.notices) == (True, [])


def test_what_can_never_fit_is_refused_at_once_and_evicts_nothing(allow):
    allow(40)
    visitor = arrive()
    bring(visitor, table_of(50))
    prepared = visitor.experiment().prepared.identity
    bring(visitor, b"1,2\n" * 4_000_000, "huge.csv")
    assert "'huge.csv' was not loaded. This needs about 92 MB" in visitor.notices[0]
    assert visitor.experiment().prepared.identity == prepared


def crowd_a_small_server():
    """Several times what the process may have, were nothing evicted or refused."""
    import resource

    import psutil

    def show(visitor, view):
        visitor.stage.compose = partial(compose_scene, views=[view])
        for pace in ("first", "more"):
            scene = visitor.stage.scene(visitor.experiment(pace), None)
        return scene

    content, labels = table_of(100_000), np.random.default_rng(0).integers(1499, size=60_000)
    many_labels = as_csv(kind=[f"k{label}" for label in labels], y=labels % 7 / 3).encode()
    bring(first := arrive(), content)
    show(first, "descent")  # libraries start their threads and pools
    gc.freeze()
    BUDGET.limit = 100 * MEGABYTE
    cap = psutil.Process().memory_info().data + 200 * MEGABYTE
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))

    visitors = [arrive() for _ in range(32)]
    for visitor in visitors:
        bring(visitor, bytes(bytearray(content)))
        if visitor.upload:
            visitor.change({"degree": 4})
            _ = visitor.experiment().fit
    assert visitors[0].upload
    assert "Try again in a few minutes" in visitors[-1].notices[0]
    assert show(visitors[0], "descent")["runs"]
    assert show(arrive({"sample": "longley", "steps": "1000000"}), "diagnostics")["unfinished"]
    for visitor in visitors:
        visitor.release()
    bring(first, many_labels)
    with pytest.raises(NoRoom, match="DESCENT_LAB_MEMORY"):
        show(first, "descent")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_DATA")
@pytest.mark.slow
def test_under_a_cap_on_the_process_memory_never_runs_out():
    call = "from tests.ui.compute.test_memory import *; crowd_a_small_server()"
    ended = subprocess.run(
        [sys.executable, "-c", call], cwd=Path(__file__).parents[3], capture_output=True, text=True
    )
    assert (ended.returncode, ended.stderr) == (0, "")


def test_a_shortage_does_not_pass_for_the_highest_degree(allow):
    x = np.linspace(0, 1, 40_000)
    allow(2)
    with pytest.raises(NoRoom):
        finish(errors_by_degree(dataset_of(x, np.sin(9 * x)), Settings()))
