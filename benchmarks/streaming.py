"""How soon the page shows something on a large table, and on a first visit."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Page
from threadpoolctl import threadpool_limits

from benchmarks import rig
from benchmarks.browser import PEERS, new_page, uploaded
from benchmarks.commands import fastest_recipe
from benchmarks.drawing import Workload
from benchmarks.measure import Row
from benchmarks.tables import SHAPES
from core.objective.models import MODELS

_ON_THE_PAGE = ("census", "fraud", "letters", "digits", "wide")
_PENALIZED = "strength=0.001"  # so that every table has an optimum

# From the change to the frame that shows the first answer to it.
_ANSWERS = """async ([setting, values]) => {
    const { stage } = document.querySelector(".stage");
    const times = [];
    stage.link.prefetcher.update({ sliders: [] });
    stage.link.prefetcher.update = () => {};
    for (const wanted of values) {
        const [started, before] = [performance.now(), stage.scene];
        stage.input.drag(setting, stage.layout.sliders.get(setting).stops[wanted]);
        do await new Promise(requestAnimationFrame);
        while (stage.scene === before || !stage.isCurrent);
        times.push(performance.now() - started);
    }
    return times;
}"""
_STAGE = "document.querySelector('.stage')?.stage"
_MEGABYTES = """() => performance.getEntriesByType("resource")
    .reduce((sum, { transferSize }) => sum + transferSize / 1e6, 0)"""


@contextmanager
def class_of_shapes() -> Iterator[rig.Server]:
    with tempfile.TemporaryDirectory() as folder:
        for name in _ON_THE_PAGE:
            Path(folder, f"{name}.csv").write_bytes(SHAPES[name].content())
        with rig.serving(DESCENT_LAB_CLASS=folder) as server:
            yield server


def query_for(name: str) -> str:
    query = f"sample=class:{name}.csv&target=y"
    return query if SHAPES[name].model == "lasso" else f"{query}&{_PENALIZED}"


def _first_picture(page: Page) -> None:
    page.wait_for_function(f"() => {_STAGE}?.isDrawn")


def _answers(page: Page, url: str) -> dict[str, float]:
    """With nothing prefetched, since no request at all would be no fair measure."""

    def first_answer(setting: str, stops: range) -> float:
        page.goto(url)
        _first_picture(page)
        page.get_by_role("slider", name="Step").press("End")
        page.wait_for_timeout(1000)
        return float(median(page.evaluate(_ANSWERS, [setting, [*stops]])))

    return {
        "a move of α": first_answer("learning_rate", range(40, 52)),
        "a move of λ": first_answer("strength", range(30, 42)),
    }


def first_answers() -> Iterator[Row]:
    with class_of_shapes() as server, new_page() as page:
        models = {SHAPES[name].model for name in _ON_THE_PAGE}
        samples = {model: _answers(page, f"{server.url}/{model}") for model in models}
        for name in _ON_THE_PAGE:
            model = SHAPES[name].model
            for what, ours in _answers(page, f"{server.url}/{model}?{query_for(name)}").items():
                work, peer = (
                    f"First answer to {what}, {SHAPES[name].title}",
                    "the same on the sample",
                )
                yield Row(work, peer, ours, samples[model][what], 1.5, True, "ms")


def _final_answer(server: rig.Server, work: Workload, folder: Path) -> Row:
    """Another seed has the table prepared and fitted afresh, though it holds out no rows."""
    with new_page() as page:
        uploaded(page, f"{server.url}/{MODELS[work.model].address}", work.saved(folder))
        page.get_by_role("slider", name="Step").press("End")
        started = time.perf_counter()
        page.evaluate(f"() => {_STAGE}.link.send({{ split_seed: 1 }})")
        rig.settle(page)
        ours = time.perf_counter() - started
        if page.evaluate(f"() => {_STAGE}.scene.banner.kind") != "converged":
            raise AssertionError(f"{work.title}: the run did not converge.")
    _, theirs = fastest_recipe(work.table(), work.recipe)
    return Row(work.title, "3 × scikit-learn, + 1 s", ours, 3 * theirs + 1, 1, True)


def final_answers() -> Iterator[Row]:
    of_a = partial(Workload, "final answer")
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder, rig.serving() as server:
        for work in (
            of_a("logistic", "tall", 285_000, 29),
            of_a("logistic", "tall", 300_000, 100),
            of_a("linear", "tall", 300_000, 100),
            of_a("poisson", "categories", 300_000, 6),
            of_a("softmax", "many classes", 20_000, 16),
        ):
            yield _final_answer(server, work, Path(folder))


def _visit(url: str, has_begun: str, megabits: int) -> tuple[float, float]:
    """The seconds and megabytes that it takes, in a browser with nothing cached."""
    with new_page() as page:
        if megabits:
            speeds = dict.fromkeys(("downloadThroughput", "uploadThroughput"), megabits * 125_000)
            conditions = {"offline": False, "latency": 30, **speeds}
            network = page.context.new_cdp_session(page)
            network.send("Network.enable")
            network.send("Network.emulateNetworkConditions", conditions)
        page.goto(url, wait_until="commit")
        seconds = page.wait_for_function(f"() => {has_begun} && performance.now() / 1000")
        return float(seconds.json_value()), float(page.evaluate(_MEGABYTES))


def cold_visit() -> Iterator[Row]:
    """From the address to the first frame that moves."""
    empty, name = rig.streamlit_run(PEERS / "empty_component.py"), "an empty component"
    with rig.serving() as server, rig.serving(command=empty) as peer:
        for where, megabits in ("on this machine", 0), ("at 20 Mbit/s", 20):
            ours = _visit(server.url, f"{_STAGE}?.playhead.position > 0", megabits)
            theirs = _visit(peer.url, "window.send", megabits)
            yield Row(f"A cold visit, {where}", name, ours[0], theirs[0], 2, True)
    yield Row("… what it downloads", name, ours[1], theirs[1], 1.5, True, "MB")
