"""The benchmarks' drawn workloads. Nothing is timed here."""

from dataclasses import replace

import numpy as np
import pytest

import descent_lab
from benchmarks.drawing import INTERFACES, draw
from benchmarks.peers import script


def test_a_seed_draws_thirty_workloads_with_every_interface():
    assert draw(1) == draw(1) != draw(2)
    assert len(draw(1)) == 30
    assert {work.interface for work in draw(1)} == set(INTERFACES)


EXACT = {
    (work.model, work.l1_ratio, bool(work.strength)): work
    for work in draw(0, 300)
    if work.strength != "best" and work.model not in ("network", "huber")
    if not (work.model == "poisson" and work.l1_ratio)  # glum is installed only for `make bench`
}


@pytest.mark.parametrize("work", EXACT.values(), ids=lambda work: work.title)
def test_the_peer_fits_the_same_model(work):
    work = replace(work, shape="tiny", rows=300, width=min(work.width, 4))
    table = work.table()
    ours = descent_lab.fit(table, **work.options).predict(table)["prediction"].to_numpy()
    theirs = np.asarray(script.fit(table, work.recipe._replace(solver=work.recipe.solvers[0]))())
    if ours.dtype == float:
        assert ours == pytest.approx(theirs, abs=1e-3)
    else:
        assert np.mean(ours == theirs) > 0.99
