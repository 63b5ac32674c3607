"""Times a workload through its interface, beside its best peer or the same on a small table."""

import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
from playwright.sync_api import Page

import descent_lab
from benchmarks import rig
from benchmarks.browser import new_page, uploaded
from benchmarks.commands import ONE_THREAD, command, fastest_recipe
from benchmarks.drawing import Workload, draw
from benchmarks.measure import Row, check_agreement, one_thread, quickest
from benchmarks.peers import script
from core.objective.models import MODELS
from core.settings import UPLOAD, Settings
from data.lessons import read_lesson
from data.reading import read_table
from ui.compute.experiment import Experiment, Prepared
from ui.export import site, spreadsheets, standalone
from ui.export.report import Document
from ui.export.scripts import Scripts
from ui.state.guesses import for_a_new_table, with_solver
from ui.views import compose_scene

_OF_A_SAMPLE = "the same on 100 rows"
_EXPORTS: dict[str, Callable[[Experiment], object]] = {
    "report": lambda experiment: Document.of_a_page(experiment, "", is_pasted=False).html(),
    "page": partial(standalone.page, compose=partial(compose_scene, views=["descent"])),
    "trace": spreadsheets.trace,
    "predictions": spreadsheets.predictions,
    "notebook": lambda experiment: Scripts(experiment).notebook(),
}
_LESSON = """+++
title = "Our table"
[settings]
{settings}
+++
## Predict
Where will it end?
## Try
Press Play.
## Explain
It ends at the bottom.
"""
_FIRST_PICTURE = """async (view) => {
    const { stage } = document.querySelector(".stage");
    const [started, before] = [performance.now(), stage.scene];
    stage.link.send({ view });
    do await new Promise(requestAnimationFrame); while (stage.scene === before || !stage.isCurrent);
    return (performance.now() - started) / 1000;
}"""


def as_a_sample(work: Workload) -> Workload:
    return replace(work, shape="tiny", rows=100, width=min(work.width, 3))


def python(work: Workload, folder: Path) -> Row:
    table = work.table()
    ours = quickest(lambda: (result := descent_lab.fit(table, **work.options), result.coefficients))
    recipe, seconds = fastest_recipe(table, work.recipe)
    # The others differ in what they minimize: λ is each side's own choice, or δ is.
    is_comparable = work.strength != "best" and work.model not in ("network", "huber")
    if is_comparable and not np.isnan(ours.answer[1]).any():  # separable classes have no optimum
        own, theirs = ours.answer[0].predict(table)["prediction"], script.fit(table, recipe)()
        if MODELS[work.model].classifies:
            check_agreement(work.title, np.mean(own == theirs), 1, 0.02)
        else:
            check_agreement(work.title, own, theirs, 0.01)
    peer = "curve_fit from a good start" if work.model == "curve" else "pandas and scikit-learn"
    return Row(work.title, peer, ours.seconds, seconds, 2)


def _address(server: rig.Server, work: Workload, **changes: object) -> str:
    query = {name: value for name, value in (work.options | changes).items() if value is not None}
    del query["model"]
    return f"{server.url}/{MODELS[work.model].address}?{urlencode(query)}"


def upload(work: Workload, folder: Path, page: Page, server: rig.Server) -> Row:
    """From choosing the file until the run has ended and Results shows its end."""
    file = work.saved(folder)
    ours = uploaded(page, _address(server, work, target=None), file)
    page.goto("about:blank")
    reading = quickest(lambda: pd.read_csv(file))
    theirs = reading.seconds + fastest_recipe(reading.answer, work.recipe)[1]
    return Row(work.title, "3 × pandas and scikit-learn, + 1 s", ours, 3 * theirs + 1, 1, True)


def view(work: Workload, folder: Path, page: Page, server: rig.Server) -> Row:
    def first_picture(own: Workload) -> float:
        before = "step" if own.part == "descent" else "descent"
        page.goto(_address(server, own, sample=f"class:{own.saved(folder).name}", view=before))
        page.wait_for_function("() => document.querySelector('.stage')?.stage.isDrawn")
        page.get_by_role("slider", name="Step").press("End")
        page.wait_for_timeout(1000)
        return float(page.evaluate(_FIRST_PICTURE, own.part))

    ours, theirs = first_picture(work), first_picture(as_a_sample(work))
    return Row(work.title, _OF_A_SAMPLE, ours, theirs, 1.5, True)


def _beside_a_sample(work: Workload, seconds_for: Callable[[Workload], float]) -> Row:
    """The work grows with the table, so it is allowed a second more."""
    seconds_for(as_a_sample(replace(work, seed=0)))  # the first time includes imports
    ours, theirs = seconds_for(work), seconds_for(as_a_sample(work))
    return Row(work.title, f"{_OF_A_SAMPLE}, + 1 s", ours, theirs + 1, 1, True)


def export(work: Workload, folder: Path) -> Row:
    def seconds_for(own: Workload) -> float:
        table = read_table(own.saved(folder).read_bytes())
        settings = for_a_new_table(Settings(sample=UPLOAD, model=own.model)).changed(own.options)
        experiment = with_solver(Experiment(Prepared.of(table, settings), settings))
        _ = experiment.descent  # the page has run it already
        started = time.perf_counter()
        _EXPORTS[own.part](experiment)
        return time.perf_counter() - started

    return _beside_a_sample(work, seconds_for)


def check(work: Workload, folder: Path) -> Row:
    def seconds_for(own: Workload) -> float:
        table = own.table()
        X, y = table.drop(columns="y"), table["y"]
        X = (X - X.mean()) / X.std()
        options = {name: value for name, value in own.options.items() if name != "target"}
        run = descent_lab.watch(X, y, learning_rate=0.05, steps=50, standardize=False, **options)
        assert run.trace is not None
        thetas = run.trace.drop(columns="cost").to_numpy()
        checked = quickest(partial(descent_lab.check, X, y, thetas, 0.05, **options))
        if not checked.answer.is_right:
            raise AssertionError(f"{own.title}: a right loop was called {checked.answer.name}.")
        return checked.seconds

    return _beside_a_sample(work, seconds_for)


def publish(work: Workload, folder: Path) -> Row:
    """One lesson's page, since the others take the same time whatever the class's table."""

    def seconds_for(own: Workload) -> float:
        settings = own.options | {"sample": f"class:{own.saved(folder).name}"}
        lines = "\n".join(f"{name} = {json.dumps(value)}" for name, value in settings.items())
        (file := folder / "lesson.md").write_text(_LESSON.format(settings=lines))
        started = time.perf_counter()
        site.lesson_page(read_lesson(file), "")
        file.unlink()
        return time.perf_counter() - started

    os.environ["DESCENT_LAB_CLASS"] = str(folder)
    try:
        return _beside_a_sample(work, seconds_for)
    finally:
        del os.environ["DESCENT_LAB_CLASS"]


def measured(works: list[Workload]) -> Iterator[Row]:
    in_python = {way.__name__: way for way in (command, python, export, check, publish)}
    on_the_page = {way.__name__: way for way in (upload, view)}
    with (
        one_thread(),
        tempfile.TemporaryDirectory() as folder,
        rig.serving(DESCENT_LAB_CLASS=folder, **ONE_THREAD) as server,
    ):
        for work in works:
            if work.interface in in_python:
                yield in_python[work.interface](work, Path(folder))
                continue
            with new_page() as page:  # a tab that is used again would keep its upload
                row = on_the_page[work.interface](work, Path(folder), page, server)
            yield row


def drawn(seed: int) -> Iterator[Row]:
    return measured(draw(seed))
