"""Playwright cannot drive a stock Firefox, so this speaks WebDriver BiDi to it."""

import json
import shutil
import subprocess
import time
from contextlib import ExitStack
from itertools import count

import pytest
from websockets.sync.client import connect

from benchmarks import rig

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
STAGE = "document.querySelector('.stage')?.stage"


def eventually(attempt):
    deadline = time.monotonic() + 60
    while not (result := attempt()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers = socket, count(1)
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.getTree")["contexts"][0]["context"]

    def call(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv(60))).get("id") != number:
            pass
        assert answer["type"] == "success", answer
        return answer["result"]

    def do(self, method, **params):
        return self.call(method, context=self.context, **params)

    def evaluate(self, expression):
        options = {"target": {"context": self.context}, "awaitPromise": False}
        return self.call("script.evaluate", expression=expression, **options).get("result", {})

    def wait_for(self, expression):
        eventually(lambda: self.evaluate(f"Boolean({expression})").get("value"))

    def drag(self, selector, start, end):
        found = f"JSON.stringify(document.querySelector('{selector}').getBoundingClientRect())"
        box = json.loads(self.evaluate(found)["value"])
        first, last = (
            {"type": "pointerMove", "x": round(box["x"] + share * box["width"])}
            | {"y": round(box["y"] + box["height"] / 2), "duration": 100}
            for share in (start, end)
        )
        down, up = ({"type": f"pointer{way}", "button": 0} for way in ("Down", "Up"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [first, down, last, up]}
        self.do("input.performActions", actions=[mouse])


@pytest.fixture
def firefox(tmp_path):
    if not FIREFOX:
        pytest.skip("Firefox is not installed.")
    port = rig.free_port()
    command = [FIREFOX, "--headless", "--profile", tmp_path, f"--remote-debugging-port={port}"]
    with ExitStack() as stack:
        process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        stack.callback(process.terminate)

        def connected():
            try:
                return stack.enter_context(connect(f"ws://127.0.0.1:{port}/session", proxy=None))
            except Exception:
                return None

        yield Tab(eventually(connected))


def test_firefox_plays_drags_and_uploads(firefox, server, tmp_path):
    firefox.do("browsingContext.setViewport", viewport={"width": 1440, "height": 900})
    firefox.do("browsingContext.navigate", url=server.url, wait="interactive")
    firefox.wait_for(f"{STAGE}?.isDrawn && {STAGE}.now.runners[0].frame > 5")

    firefox.drag('[aria-label="Learning rate"]', 0.5, 0.97)
    firefox.wait_for("location.search.includes('learning_rate')")
    firefox.wait_for("document.querySelector('.banner').dataset.kind === 'diverged'")

    (file := tmp_path / "marks.csv").write_text("hours,score\n1.5,4\n4,9\n2,5\n9,19\n")
    box = firefox.evaluate("document.querySelector('input[type=file]')")
    firefox.do("input.setFiles", element={"sharedId": box["sharedId"]}, files=[str(file)])
    firefox.wait_for(f"{STAGE}.now.points.y.length === 4")
