"""A real server and a real browser, for the benchmarks and the tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, Playwright

ROOT = Path(__file__).resolve().parent.parent
# WebGL, and fair frame rates, without a graphics card.
SOFTWARE_GRAPHICS = (
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-accelerated-2d-canvas",
)
_STARTUP_SECONDS = 120


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Server:
    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], folder: Path
    ) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command = [*command, f"--server.port={self.port}", "--server.headless=true"]
        self._environment, self._folder = {**os.environ, **environment}, folder
        self._log = folder / "server.log"
        self.start()

    def start(self) -> None:
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command, env=self._environment, cwd=self._folder, stdout=log, stderr=log
            )
        deadline = time.monotonic() + _STARTUP_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                urllib.request.urlopen(f"{self.url}/_stcore/health", timeout=5).close()
                return
            except urllib.error.HTTPError:  # it is listening, under a base path
                return
            except OSError:
                time.sleep(0.1)
        self.stop()
        raise RuntimeError(f"The server did not start:\n{self.log}")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self._last_words = self.log

    @property
    def log(self) -> str:
        if not self._log.exists():  # its folder is gone
            return self._last_words
        return self._log.read_text(encoding="utf-8", errors="replace")


@contextmanager
def serving(*options: str, command: Sequence[str] = (), **environment: str) -> Iterator[Server]:
    """Runs in an empty folder, as an installed app would."""
    command = command or [str(Path(sys.executable).with_name("descent-lab"))]
    with tempfile.TemporaryDirectory() as folder:
        server = Server([*command, *options], environment, Path(folder))
        try:
            yield server
        finally:
            server.stop()


def streamlit_run(script: Path) -> list[str]:
    return [sys.executable, "-m", "streamlit", "run", str(script)]


def launch(playwright: Playwright, flags: Sequence[str] = SOFTWARE_GRAPHICS) -> Browser:
    """The Chromium on PATH, or else Playwright's own."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    return playwright.chromium.launch(executable_path=next(found, None), args=flags)


def settle(page: Page) -> None:
    """Until Python has answered everything and the stage has drawn it."""
    page.wait_for_function(
        """() => {
            const stage = document.querySelector(".stage")?.stage;
            const app = document.querySelector("[data-test-script-state]");
            const running = app && app.dataset.testScriptState !== "notRunning";
            const fetching = stage?.link.prefetcher?.isFetching;
            const isAwaited = running || fetching || stage?.scene.unfinished || stage?.link?.busy;
            return stage && !isAwaited && stage.isCurrent;
        }""",
        polling=50,
    )
