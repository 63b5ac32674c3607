"""The app as a user meets it, and what its canvases really show."""

import io
import json
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from app import PAGES
from benchmarks import rig

TIMEOUT = 60_000
COLORS = {"current": (209, 73, 10), "path": (235, 154, 0), "optimum": (0, 148, 105)}
RUN = "stage.now.runners[0].trace.thetas.map((theta) => Array.from(theta))"
STAGE = "document.querySelector('.stage').stage"


def centre_of(pixels, color, tolerance=12):
    """The middle of the pixels of one colour, or None."""
    close = np.abs(pixels[..., :3].astype(int) - COLORS.get(color, color)).max(axis=2) <= tolerance
    return np.argwhere(close).mean(axis=0)[::-1] + 0.5 if close.any() else None


@cache
def _context(browser, options):
    """Shared, so that scripts are fetched once. Each page is still a visit of its own."""
    return browser.new_context(**json.loads(options))


class App:
    def __init__(
        self,
        browser,
        server,
        viewport=None,
        color_scheme="light",
        reduced_motion="reduce",
        **options,
    ):
        """Unless a test is about playback, a run at rest leaves the cores to the others."""
        self.server, self.faults, self.log_start = server, [], len(server.log)
        context = _context(browser, json.dumps(options))
        if not context.pages and not options.get("offline"):
            # One page stays open, so that the process lives on with its compiled scripts.
            context.new_page().goto(f"{server.url}/_stcore/health")
        self.page = context.new_page()
        self.page.set_viewport_size(viewport or {"width": 1440, "height": 900})
        self.page.emulate_media(color_scheme=color_scheme, reduced_motion=reduced_motion)
        self.page.set_default_timeout(TIMEOUT)
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("request", self._check_request)
        self.verdict = self.page.locator(".stage .banner p").first
        self.results = self.page.get_by_role("region", name="Coefficients")

    def _check_request(self, request):
        if not request.url.startswith((self.server.url, "data:", "blob:", "file:")):
            self.faults.append(request.url)

    def open(self, address=""):
        self.page.goto(address if "://" in address else f"{self.server.url}/{address}")
        self.settle()

    def settle(self):
        rig.settle(self.page)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def go_to(self, title, heading):
        group = next(group for group, pages in PAGES.items() if title in pages.values())
        is_in_a_menu = group and self.page.get_by_test_id("stTopNavSection").count()
        if is_in_a_menu:  # a phone lists them all in the sidebar
            self.page.get_by_role("button", name=group).click()
        self.page.get_by_role(
            "menuitem" if is_in_a_menu else "link", name=title, exact=True
        ).click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text(heading)

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def unfold(self, title):
        """Until it is fully open, its contents scroll, and that closes any menu among them."""
        section = self.page.locator("details", has=self.page.get_by_text(title)).last
        section.get_by_text(title).first.click()
        # Streamlit gives it a height of its own only while it moves.
        self.page.wait_for_function(
            "section => section.open && !section.style.height", arg=section.element_handle()
        )

    def choose(self, label, option):
        menu = self.page.get_by_role("combobox", name=label).first
        menu.scroll_into_view_if_needed()  # a scroll that follows the click would close it again
        menu.hover()
        menu.click()
        # The stage's own menus may offer the same name.
        self.page.get_by_role("listbox").get_by_role("option", name=option, exact=True).click()

    def type(self, name, text):
        box = self.page.get_by_role("textbox", name=name)
        box.fill(text)
        box.press("Enter")
        self.settle()

    def upload(self, name, content):
        content = content.encode() if isinstance(content, str) else content
        file = {"name": name, "mimeType": "text/csv", "buffer": content}
        self.page.locator("input[type=file]").set_input_files(file)

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name, exact=True).click()
        return Path(started.value.path()).read_bytes()

    def slider(self, name):
        return self.page.get_by_role("slider", name=name, exact=True)

    def hold_slider(self, name, share):
        """Drags to `share` of the way along, and does not let go."""
        box = self.slider(name).bounding_box()
        y = box["y"] + box["height"] / 2
        self.page.mouse.move(box["x"] + box["width"] / 2, y)
        self.settle()
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + box["width"] * share, y, steps=3)
        self.settle()

    def let_go(self):
        self.page.mouse.up()
        self.settle()

    def seek(self, frame):
        self.slider("Step").fill(str(frame))
        self.settle()

    def read(self, expression):
        return self.page.evaluate(f"() => {{ const stage = {STAGE}; return {expression}; }}")

    @property
    def theta(self):
        return self.read("Array.from(stage.now.theta)")

    def body(self, kind):
        return self.page.locator(f".panel[data-kind={kind}] .body").first

    def picture(self, kind):
        return np.asarray(Image.open(io.BytesIO(self.body(kind).screenshot())).convert("RGB"))

    def moving_layer(self, kind):
        return self.body(kind).locator("> canvas").evaluate("canvas => canvas.toDataURL()")

    def place(self, kind, x, y):
        """Where the tick labels that Plotly drew put a point, in the panel's own pixels."""
        ticks = self.body(kind).evaluate(
            """body => ["x", "y"].map((axis, i) =>
                [...body.querySelectorAll(`.${axis}tick text`)].map(
                (text) => [
                    Number(text.textContent.replace("−", "-")),
                    Number(text.getAttribute("transform").match(/[-\\d.]+/g)[i]),
                ]))"""
        )
        fits = [np.polyfit(*np.transpose(axis), 1) for axis in ticks]
        return np.array([np.polyval(fit, value) for fit, value in zip(fits, (x, y), strict=True)])

    def on_page(self, kind, x, y):
        box = self.body(kind).bounding_box()
        return (self.place(kind, x, y) + np.array([box["x"], box["y"]])).tolist()

    def hold(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.settle()

    def swipe(self, start, shift):
        touch = self.page.context.new_cdp_session(self.page)
        for i in range(9):
            point = {"x": start[0] + shift[0] * i / 8, "y": start[1] + shift[1] * i / 8}
            kind = "touchMove" if i else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.settle()
