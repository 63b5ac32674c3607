"""A class on one server. The visitors speak Streamlit's protocol, since thirty browsers would
take the cores from the server."""

import asyncio
import json
import random
import tempfile
import time
import urllib.request
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from benchmarks import rig
from benchmarks.measure import Row
from benchmarks.streaming import class_of_shapes, query_for
from benchmarks.tables import SHAPES, as_csv, make_rows

_PAGES = ("", "ridge", "lasso", "elastic-net", "logistic", "softmax")
_CLASS_SIZE = 30
_SECONDS = 60
_PAUSE = (2, 6)  # seconds between one visitor's changes


class Visitor:
    def __init__(self, socket: ClientConnection, page: str, query: str) -> None:
        self.socket, self.page, self.query = socket, page, query
        self.stage, self.visit, self.number = "", "", 0
        self.scene: dict[str, Any] = {}

    async def rerun(self, changes: dict[str, Any] | None = None) -> float:
        """Seconds until the whole page has been answered."""
        request = BackMsg()
        request.rerun_script.page_name = self.page
        request.rerun_script.query_string = self.query
        if changes:
            self.number += 1
            requests = [{"number": self.number, "changes": changes}]
            state = {"message": {"requests": requests, "dragging": None, "webgl": True}}
            request.rerun_script.widget_states.widgets.add(
                id=self.stage, json_value=json.dumps(state)
            )
        started, scene = time.perf_counter(), ""
        await self.socket.send(request.SerializeToString())
        while True:
            answer = ForwardMsg.FromString(await self.socket.recv(decode=False))
            element = answer.delta.new_element
            if element.HasField("exception"):
                raise AssertionError(f"The page failed: {element.exception.message}")
            if answer.HasField("page_info_changed"):
                self.query = answer.page_info_changed.query_string
            if element.bidi_component.component_name == "descent_stage":
                self.stage, scene = element.bidi_component.id, element.bidi_component.json
            if answer.HasField("script_finished"):
                break
        seconds, data = time.perf_counter() - started, json.loads(scene)
        if data["answered"] != self.number:
            raise AssertionError("A change was not answered.")
        self.scene, self.visit = json.loads(data["scene"]), data["visit"]
        return seconds

    def follow(self, server: rig.Server) -> bool:
        """Ask for more of an unfinished scene, as the stage does. Whether there is more still."""
        body = json.dumps({"visit": self.visit, "changes": [{}], "dragging": None}).encode()
        with urllib.request.urlopen(f"{server.url}/stage/preview", body) as answer:
            return any(scene["unfinished"] for scene in json.load(answer)["scenes"])

    async def move_a_slider(self, chance: random.Random) -> float:
        """To a value that is between the stops, and so in no cache."""
        slider = chance.choice(self.scene["sliders"][:2])
        value = chance.choice(slider["stops"][30:80]) * chance.uniform(0.95, 1)
        return await self.rerun({slider["setting"]: value})


@asynccontextmanager
async def _visiting(server: rig.Server, page: str, query: str = "") -> AsyncIterator[Visitor]:
    address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    protocols = [Subprotocol("streamlit")]
    async with connect(address, subprotocols=protocols, max_size=None, proxy=None) as socket:
        visitor = Visitor(socket, page, query)
        await visitor.rerun()
        yield visitor


async def _alone(server: rig.Server) -> list[float]:
    chance, times = random.Random(0), []
    for page in _PAGES:
        async with _visiting(server, page) as visitor:
            times += [await visitor.move_a_slider(chance) for _ in range(40)]
    return times


async def _student(server: rig.Server, seat: int) -> list[float]:
    chance, times = random.Random(seat), []
    ends = time.monotonic() + _SECONDS
    await asyncio.sleep(chance.uniform(0, _PAUSE[1]))
    page, query = (_PAGES[seat % len(_PAGES)], "") if seat else ("ridge", "sample=class:big.csv")
    async with _visiting(server, page, query) as visitor:
        while time.monotonic() < ends:
            await asyncio.sleep(chance.uniform(*_PAUSE))
            times.append(await visitor.move_a_slider(chance))
    return times


async def _together(server: rig.Server) -> list[float]:
    students = await asyncio.gather(*(_student(server, seat) for seat in range(_CLASS_SIZE)))
    return [seconds for times in students for seconds in times]


def crowd() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "big.csv").write_bytes(as_csv(*make_rows(1_000_000, 20)))
        with rig.serving(DESCENT_LAB_CLASS=folder) as server:
            alone = 1000 * float(np.percentile(asyncio.run(_alone(server)), 95))
            together = 1000 * float(np.percentile(asyncio.run(_together(server)), 95))
    work = f"{_CLASS_SIZE} visitors, one on 1M rows: 95th percentile"
    yield Row(work, "a lone visitor's", together, alone, 5, True, "ms")


async def _toiling(server: rig.Server, page: str, query: str) -> None:
    """Starts afresh whenever the work is done, so that there always is some."""
    for seed in count():
        async with _visiting(server, page, f"{query}&split_seed={seed}") as visitor:
            while await asyncio.to_thread(visitor.follow, server):
                pass


async def _beside(server: rig.Server, others: list[tuple[str, str]]) -> float:
    """The 95th percentile of one visitor's waits, in milliseconds."""
    toil = [asyncio.create_task(_toiling(server, *other)) for other in others]
    chance, times = random.Random(len(str(others))), []
    for page in _PAGES:
        async with _visiting(server, page) as visitor:
            for _ in range(12):
                await asyncio.sleep(chance.uniform(0.05, 0.2))
                times.append(await visitor.move_a_slider(chance))
    for task in toil:
        if not task.cancel():
            task.result()  # it failed
    return 1000 * float(np.percentile(times, 95))


def bystander() -> Iterator[Row]:
    cases = {
        f"{view.title()} on {SHAPES[name].title}": [
            (SHAPES[name].model, f"{query_for(name)}&view={view}")
        ]
        for name, view in [
            *(("census", "descent"), ("fraud", "diagnostics"), ("letters", "penalty")),
            *(("digits", "penalty"), ("wide", "descent")),
        ]
    }
    cases["four million-step Diagnostics"] = [
        ("", "sample=longley&steps=1000000&view=diagnostics")
    ] * 4
    cases["a faint Lasso of degree 5"] = [
        ("lasso", "sample=sparse&size=1000&degree=5&strength=1e-9")
    ]
    with class_of_shapes() as server:
        alone = asyncio.run(_beside(server, []))
        for title, others in cases.items():
            ours, work = asyncio.run(_beside(server, others)), f"95th percentile beside {title}"
            yield Row(work, "a lone visitor's", ours, alone, 3, True, "ms")


def _megabytes(server: rig.Server) -> float:
    return psutil.Process(server.process.pid).memory_info().rss / 1e6


async def _over_many_changes(server: rig.Server) -> list[float]:
    chance, sizes = random.Random(0), []
    async with _visiting(server, "ridge") as visitor:
        for _ in range(1200):
            await visitor.move_a_slider(chance)
            sizes.append(_megabytes(server))
    return sizes


def memory() -> Iterator[Row]:
    with rig.serving("--server.disconnectedSessionTTL=2") as server:
        sizes = asyncio.run(_over_many_changes(server))
        early, late = max(sizes[100:200]), max(sizes[-100:])
        yield Row(
            "Memory after 1,000 more changes", "after the first 200", late, early, 1.1, True, "MB"
        )

        idle, (features, target) = _megabytes(server), make_rows(1_000_000, 20)
        with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
            (file := Path(folder, "big.csv")).write_bytes(as_csv(features, target))
            with rig.launch(playwright) as browser:
                page = browser.new_page()
                page.goto(server.url)
                page.locator("input[type=file]").set_input_files(file, timeout=180_000)
                page.get_by_text("1,000,000 rows fitted").wait_for(timeout=180_000)
                rig.settle(page)
                held = _megabytes(server) - idle
        time.sleep(15)  # the grace period, and two rounds of housekeeping
        left = max(_megabytes(server) - idle, 0)
        yield Row(
            "Memory still held after an uploader leaves",
            "while they were there",
            left,
            held,
            0.2,
            True,
            "MB",
        )
