"""Films the real app for docs/descent.gif."""

import io

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks import rig

_FRAME_MILLISECONDS = 120
_PAUSE_MILLISECONDS = 1800
_EVENLY_THROUGH_A_PLAYBACK = """() => {
    const { pace } = document.querySelector(".stage").stage;
    const steps = Array.from({ length: 40 }, (_, i) => pace.stepAt((pace.duration * i) / 39));
    return steps.map((step) => pace.steps.findLastIndex((at) => at <= step + 1e-6));
}"""


def _shot(page: Page) -> Image.Image:
    rig.settle(page)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def _film(page: Page) -> tuple[list[Image.Image], list[int]]:
    step, rate = (page.get_by_role("slider", name=name) for name in ("Step", "Learning rate"))
    frames = []
    for frame in page.evaluate(_EVENLY_THROUGH_A_PLAYBACK):
        step.fill(str(frame))
        frames.append(_shot(page))
    pauses = [len(frames) - 1]
    step.fill("6")
    for _ in range(7):
        rate.press("ArrowRight")
        frames += [_shot(page)] * 3
    pauses.append(len(frames) - 1)
    return frames, pauses


def main() -> None:
    with (
        rig.serving() as server,
        sync_playwright() as playwright,
        rig.launch(playwright) as browser,
    ):
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(server.url)
        rig.settle(page)
        frames, pauses = _film(page)
    both = Image.new("RGB", (1280, 1600))
    for place, pause in enumerate(pauses):
        both.paste(frames[pause], (0, 800 * place))
    palette = both.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    times = [
        _PAUSE_MILLISECONDS if i in pauses else _FRAME_MILLISECONDS for i in range(len(frames))
    ]
    first.save(
        rig.ROOT / "docs" / "descent.gif", save_all=True, append_images=rest, duration=times, loop=0
    )


if __name__ == "__main__":
    main()
