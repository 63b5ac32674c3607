"""Playback and dragging, in Chromium without a graphics card."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks import rig
from benchmarks.measure import Row
from benchmarks.tables import as_csv, make_rows

PEERS = Path(__file__).with_name("peers")
_PAGES = (
    *("", "ridge", "lasso", "elastic-net", "robust", "poisson", "curve", "logistic", "softmax"),
    *("network", "race", "surfaces", "lessons"),
)
_PENALIZED = [page for page in _PAGES if page not in ("", "curve", "race", "surfaces", "lessons")]
_WITH_A_SLIDER = {"learning_rate": ("", "curve", "surfaces", *_PENALIZED), "strength": _PENALIZED}
_DISPLAY_RATE = 60
# Milliseconds from reaching a slider to pressing the button, and from that to moving the mouse.
_PAUSE, _PRESS_TO_MOVE = 1000, 100
_PLAYBACK_KEY = "document.querySelector('.stage')?.stage.scene.playbackKey"

_FRAMES_OF_A_PLAYBACK = """async () => {
    const { stage } = document.querySelector(".stage");
    let frames = 0;
    const draw = stage.draw;
    stage.draw = () => { frames++; draw.call(stage); };
    const started = performance.now();
    document.querySelector("[aria-label=Restart]").click();
    while (stage.playhead.playing && performance.now() - started < 3000)
        await new Promise((done) => setTimeout(done, 50));
    return (1000 * frames) / (performance.now() - started);
}"""

_FRAMES_OF_PLOTLY = """async () => {
    let frames = 0;
    const started = performance.now();
    document.querySelector(".js-plotly-plot").on("plotly_animatingframe", () => frames++);
    await new Promise((done) => setTimeout(done, 5000));
    return (1000 * frames) / (performance.now() - started);
}"""

# Each of these times a change from the hand's move to the frame that shows its answer.
_ECHOES = """async () => {
    const times = [];
    for (let number = 1; number <= 30; number++) {
        const started = performance.now();
        window.send(number);
        do await new Promise(requestAnimationFrame); while (window.echoed !== number);
        times.push(performance.now() - started);
    }
    return times;
}"""

_DRAG = """async ([setting, places]) => {
    const { stage } = document.querySelector(".stage");
    const start = Array.from(stage.now.start);
    const [times, frames, bytes] = [[], [], []];
    for (let move = 1; move < places.length; move++) {
        if (setting !== "start" && places[move] === places[move - 1]) {
            await new Promise(requestAnimationFrame);
            continue;
        }
        const [started, before] = [performance.now(), stage.now.runners[0].trace];
        const value = setting === "start"
            ? start.map((at, i) => at + (i === 1 ? 0.01 * move : 0))
            : stage.layout.sliders.get(setting).stops[places[move]];
        stage.input.drag(setting, value);
        let waited = 0;
        do { await new Promise(requestAnimationFrame); waited++; }
        while (stage.link.busy || !stage.isCurrent);
        if (stage.now.runners[0].trace === before) throw new Error("The run did not change.");
        times.push(performance.now() - started);
        frames.push(waited);
        bytes.push(JSON.stringify(stage.scene).length);
    }
    return { times, frames, bytes };
}"""


@contextmanager
def new_page() -> Iterator[Page]:
    with sync_playwright() as playwright, rig.launch(playwright) as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(180_000)
        yield page


def _open(page: Page, url: str) -> None:
    page.goto(url)
    rig.settle(page)


def uploaded(page: Page, url: str, file: Path) -> float:
    """Opens the page on its sample. The seconds from choosing the file until all is done."""
    _open(page, url)
    page.get_by_role("slider", name="Step").press("End")
    sample, started = page.evaluate(_PLAYBACK_KEY), time.perf_counter()
    page.locator("input[type=file]").set_input_files(file)
    page.wait_for_function(f"(sample) => ({_PLAYBACK_KEY}) !== sample", arg=sample)
    rig.settle(page)
    return time.perf_counter() - started


def playback() -> Iterator[Row]:
    with new_page() as page:
        with rig.serving(command=rig.streamlit_run(PEERS / "plotly_frames.py")) as peer:
            page.goto(peer.url)
            page.get_by_text("Play").click()
            theirs = page.evaluate(_FRAMES_OF_PLOTLY)
        with rig.serving() as server:
            rates = {}
            for address in _PAGES:
                _open(page, f"{server.url}/{address}")
                if address == "lessons":
                    page.get_by_role("button", name="Show me").click()
                    rig.settle(page)
                rates[address or "linear"] = page.evaluate(_FRAMES_OF_A_PLAYBACK)
    slowest = min(rates, key=rates.__getitem__)
    work = f"Playback, slowest of the {len(rates)} pages ({slowest})"
    yield Row(work, "st.plotly_chart frames", rates[slowest], theirs, 15, unit="fps", is_rate=True)
    target = round(55 / _DISPLAY_RATE, 3)
    yield Row(work, "the display", rates[slowest], _DISPLAY_RATE, target, unit="fps", is_rate=True)


def _drag(
    page: Page, url: str, setting: str, pause: int = _PAUSE, first: int = 39
) -> dict[str, list[float]]:
    """Over a fifth of the slider, in twenty frames if none has to wait."""
    places = list(range(first, first + 21))  # in hundredths of the track
    _open(page, url)
    page.get_by_role("slider", name="Step").press("End")
    if setting != "start":  # a drag begins at the thumb
        slider = page.locator(f".slider[data-setting={setting}]").get_by_role("slider")
        last = int(slider.get_attribute("max") or 0)
        places = [round(last * place / 100) for place in places]
        slider.fill(str(places[0]))
        rig.settle(page)
        slider.hover()
        page.wait_for_timeout(pause)
        slider.dispatch_event("pointerdown")
        page.wait_for_timeout(_PRESS_TO_MOVE)
    measured: dict[str, list[float]] = page.evaluate(_DRAG, [setting, places])
    return measured


def dragging() -> Iterator[Row]:
    with new_page() as page:
        with rig.serving(command=rig.streamlit_run(PEERS / "empty_component.py")) as peer:
            page.goto(peer.url)
            page.wait_for_function("() => Boolean(window.send)")
            echo = median(page.evaluate(_ECHOES))
        with rig.serving() as server:
            for symbol, setting in ("α", "learning_rate"), ("λ", "strength"):
                for address in _WITH_A_SLIDER[setting]:
                    frames = max(_drag(page, f"{server.url}/{address}", setting)["frames"])
                    work = f"Dragging {symbol}, {address or 'linear'}, after a pause: slowest move"
                    yield Row(work, "the next frame", frames, 1, 2, True, "frame")
            for symbol, setting in ("α", "learning_rate"), ("λ", "strength"):
                for address in ("logistic", "softmax"):
                    frames = 0.0
                    for first in (35, 43):  # what is ready depends on where in a stack it begins
                        # Another budget of steps, so that the server has none of these runs.
                        url = f"{server.url}/{address}?steps={9900 + first}"
                        frames = max(frames, *_drag(page, url, setting, 0, first)["frames"])
                    work = f"Dragging {symbol}, {address}, at once: slowest move"
                    yield Row(work, "the next frame", frames, 1, 2, True, "frame")
            for address in ("", "logistic", "softmax", "curve"):
                ours = median(_drag(page, f"{server.url}/{address}", "start")["times"])
                work = f"Dragging the start, {address or 'linear'}"
                yield Row(work, "an empty component", ours, echo, 1.5, True, "ms")


def many_rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, new_page() as page:
        for rows in (1000, 1_000_000):
            Path(folder, f"{rows}.csv").write_bytes(as_csv(*make_rows(rows, 20)))
        with rig.serving(DESCENT_LAB_CLASS=folder) as server:
            few, many = (
                _drag(page, f"{server.url}/ridge?sample=class:{rows}.csv", "strength")
                for rows in (1000, 1_000_000)
            )
    peer = "the same at 1,000 rows"
    times = median(many["times"]), median(few["times"])
    yield Row("Dragging λ at 1M × 20", peer, *times, 1.5, True, "ms")
    sizes = median(many["bytes"]) / 1000, median(few["bytes"]) / 1000
    yield Row("Sent to the browser at 1M × 20", peer, *sizes, 1.1, True, "kB")
