"""How soon the page shows something on a large table, against the same page on its sample."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks import rig
from benchmarks.browser import new_page
from benchmarks.measure import Row
from benchmarks.tables import CENSUS_LEVELS, SHAPES, with_categories

_ON_THE_PAGE = ("census", "fraud", "letters", "digits", "wide")
_PENALIZED = "strength=0.001"  # so that every table has an optimum

# From the change to the frame that shows the first answer to it.
_ANSWERS = """async ([setting, values]) => {
    const { stage } = document.querySelector(".stage");
    const times = [];
    for (const wanted of values) {
        const [started, before] = [performance.now(), stage.scene];
        if (setting === "view") stage.link.send({ view: wanted });
        else stage.input.drag(setting, stage.layout.sliders.get(setting).stops[wanted]);
        do await new Promise(requestAnimationFrame);
        while (stage.scene === before || !stage.isCurrent);
        times.push(performance.now() - started);
    }
    return times;
}"""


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
    page.wait_for_function("() => document.querySelector('.stage')?.stage.isDrawn")


def _answers(page: Page, url: str) -> dict[str, float]:
    """Each view is opened at a λ and a seed of its own, so that no cache has it."""

    def first_answer(setting: str, values: list[object], seed: int) -> float:
        page.goto(f"{url}{'&' if '?' in url else '?'}split_seed={seed}")
        _first_picture(page)
        page.get_by_role("slider", name="Step").press("End")
        page.wait_for_timeout(2000)
        return float(median(page.evaluate(_ANSWERS, [setting, values])))

    return {
        "a move of α": first_answer("learning_rate", [*range(40, 52)], 1),
        "a move of λ": first_answer("strength", [*range(30, 42)], 2),
        "Diagnostics": median(first_answer("view", ["diagnostics"], seed) for seed in (3, 4, 5)),
        "Penalty": median(first_answer("view", ["penalty"], seed) for seed in (6, 7, 8)),
    }


def first_answers() -> Iterator[Row]:
    with class_of_shapes() as server, new_page() as page:
        # α is prefetched on the samples of squared loss, and no request at all is no fair measure.
        samples = {
            model: _answers(page, f"{server.url}/{model}?{query}")
            for model, query in [("logistic", ""), ("softmax", ""), ("lasso", "steps=100000")]
        }
        for name in _ON_THE_PAGE:
            model = SHAPES[name].model
            for what, ours in _answers(page, f"{server.url}/{model}?{query_for(name)}").items():
                work = f"First answer to {what}, {SHAPES[name].title}"
                yield Row(work, "the same on the sample", ours, samples[model][what], 2, True, "ms")


def upload() -> Iterator[Row]:
    def first_picture(rows: int) -> float:
        page.goto(f"{server.url}/logistic")
        rig.settle(page)
        page.get_by_role("slider", name="Step").press("End")
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "table.csv")).write_bytes(with_categories(rows, CENSUS_LEVELS))
            started = time.perf_counter()
            page.locator("input[type=file]").set_input_files(file)
            page.wait_for_function(
                """(rows) => {
                    const { stage } = document.querySelector(".stage");
                    const terms = document.querySelectorAll("[data-coefficient]").length;
                    return stage.now.model.rows === rows && stage.isDrawn && terms > 50;
                }""",
                arg=rows,
            )
            return time.perf_counter() - started

    with rig.serving() as server, new_page() as page:
        few, many = (median(first_picture(rows) for _ in range(3)) for rows in (1500, 50_000))
    work = "Upload to first picture with Results, 50k × 94"
    yield Row(work, "the same at 1,500 rows", many, few, 2, True)
