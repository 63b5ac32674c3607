"""With real threads, held at a known point by events and never by the clock."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from core import progress
from core.errors import InputError
from core.fitting.descent import Descent
from core.lazy import cached_property
from core.settings import Settings
from core.solvers.gradient_descent import GradientDescent
from tests.core.making import variant_fit
from tests.ui.making import arrive, bring
from ui.compute import priority, tables
from ui.compute.cache import Cache, Entry, key_of
from ui.scene import wire
from ui.state import intake
from ui.views import compose_scene

TABLE = b"a,y\n2,3\n5,4\n3,9\n9,8\n7,1\n"
KEY = key_of(None, "key")
PATIENCE = 30


class Gate:
    """Holds the first caller until it is opened."""

    def __init__(self):
        self.reached, self.opened, self.calls = threading.Event(), threading.Event(), 0

    def __call__(self):
        self.calls += 1
        if not self.reached.is_set():
            self.reached.set()
            self.opened.wait(2 * PATIENCE)


@pytest.fixture
def gate():
    return Gate()


@pytest.fixture
def start(gate):
    with ThreadPoolExecutor(6) as pool:
        yield pool.submit
        gate.opened.set()


@pytest.mark.parametrize(
    ("fault", "builds"), [(None, 1), (InputError("no"), 1), (InterruptedError(), 2)]
)
def test_a_second_asker_shares_the_outcome_unless_the_first_was_called_off(
    gate, start, fault, builds
):
    cache, waits = Cache(5000), threading.Event()

    def build():
        gate()
        if fault and gate.calls == 1:
            raise fault
        return Entry("built")

    def ask_again():
        with progress.listening(lambda *_: waits.set()):
            return cache.get(KEY, build).value

    first = start(cache.get, KEY, build)
    assert gate.reached.wait(PATIENCE)
    second = start(ask_again)
    assert waits.wait(PATIENCE)
    assert cache.get(key_of(None, "another"), lambda: Entry(7)).value == 7
    gate.opened.set()
    assert first.exception(PATIENCE) is fault
    assert (second.exception(PATIENCE) or second.result()) == (
        fault if builds == 1 and fault else "built"
    )
    assert gate.calls == builds


def test_clicks_during_a_read_do_not_read_again(gate, start, monkeypatch):
    read = tables.read_table
    monkeypatch.setattr(tables, "read_table", lambda *given: gate() or read(*given))
    visitor = arrive()
    intake.receive(visitor, "mine.csv", TABLE)
    runs = [start(lambda: intake.read_queued(visitor) or visitor.experiment()) for _ in range(4)]
    assert gate.reached.wait(PATIENCE)
    gate.opened.set()
    assert len({run.result(PATIENCE).prepared for run in runs}) == 1
    assert (gate.calls, visitor.notices, visitor.settings.file) == (1, [], "mine.csv")


def test_a_run_in_mid_step_holds_up_no_other(gate, start, monkeypatch):
    steps, fit = GradientDescent.steps, variant_fit("linear")
    monkeypatch.setattr(
        GradientDescent, "steps", lambda *given: (gate() or s for s in steps(*given))
    )
    held = start(Descent.of, fit, Settings())
    assert gate.reached.wait(PATIENCE)
    assert start(Descent.of, fit, Settings()).result(PATIENCE).trace.status == "converged"
    assert not held.done()


def test_a_property_being_computed_holds_up_no_other_instance(gate, start):
    class Slow:
        @cached_property
        def value(self):
            return gate() or 5

    held = start(lambda: Slow().value)
    assert gate.reached.wait(PATIENCE)
    assert (start(lambda: Slow().value).result(PATIENCE), held.done()) == (5, False)


def test_previews_at_once_disturb_neither_each_other_nor_the_live_page(start):
    visitor = arrive(model="ridge")
    bring(visitor, TABLE)
    stage = visitor.stage
    stage.compose = partial(compose_scene, views=["descent"])
    live = visitor.experiment()
    stage.scene(live, None)
    held = dict(stage.held.entries)

    def preview(changes):
        return wire.dumps(stage.scene(visitor.experiment_after(changes), next(iter(changes))))

    requests = [{"degree": 2}, {"start": [9, 9]}, {"strength": 3.0}, {"degree": 3}] * 2
    together = [start(preview, changes) for changes in requests]
    results = [scene.result(PATIENCE) for scene in together]
    assert results == [preview(changes) for changes in requests]
    assert visitor.experiment().prepared is live.prepared
    assert stage.held.entries == held


def test_long_work_waits_for_someone_who_has_just_asked(start, monkeypatch):
    monkeypatch.setattr(priority, "_URGENT_FOR", PATIENCE)
    monkeypatch.setattr(priority, "_LONGEST_WAIT", PATIENCE)
    with priority.urgently():
        priority.give_way()  # never to oneself
        waiting = start(priority.give_way)
        with pytest.raises(TimeoutError):
            waiting.result(0.05)
    assert waiting.result(PATIENCE) is None


def test_work_does_not_give_way_to_someone_who_is_waiting_for_it(gate, start, monkeypatch):
    monkeypatch.setattr(priority, "_URGENT_FOR", 10 * PATIENCE)
    monkeypatch.setattr(priority, "_LONGEST_WAIT", 2 * PATIENCE)
    cache, waits = Cache(5000), threading.Event()

    def build():
        gate()
        priority.give_way()
        return Entry("built")

    def ask():
        with priority.urgently(), progress.listening(lambda *_: waits.set()):
            return cache.get(KEY, build).value

    start(cache.get, KEY, build)
    assert gate.reached.wait(PATIENCE)
    asking = start(ask)
    assert waits.wait(PATIENCE)
    gate.opened.set()
    assert asking.result(PATIENCE) == "built"
