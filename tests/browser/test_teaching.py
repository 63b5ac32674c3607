"""What a class sees: motion, large charts, pinned runs, and nothing cut off."""

import io
import json
import re
from urllib.parse import parse_qs, urlparse
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.driver import centre_of
from tests.ui.making import as_csv

PAGES = {
    "Linear": "Linear regression",
    "Ridge": "Ridge regression",
    "Lasso": "Lasso",
    "Elastic net": "Elastic net",
    "Robust": "Robust regression",
    "Poisson": "Poisson regression",
    "Logistic": "Logistic regression",
    "Softmax": "Softmax regression",
    "Race": "Race: Linear regression",
}
SMALL_SCREENS = [(1024, 768), (1366, 650)]
PINNED = (106, 79, 196)

# The seconds of a playback, and θ at 200 moments evenly through it.
FILM = """{
    seconds: stage.pace.duration,
    first: [1, 2, 3, 4].map((step) => stage.pace.timeAt(step) - stage.pace.timeAt(step - 1)),
    thetas: Array.from({ length: 200 }, (_, i) => {
        const step = stage.pace.stepAt(stage.pace.duration * i / 199);
        return stage.now.runners.flatMap(({ trace }) =>
            Array.from(trace.thetas[trace.steps.findLastIndex((at) => at <= step)]));
    }),
}"""

CUT_OFF = """[...stage.node.querySelectorAll(
        ".formula, .banner, .tabs, header, .key, .caption, .body.text, .options > button, .head"
    )].filter((node) => node.scrollWidth > node.clientWidth + 1 && node.clientWidth
        || node.matches(".body.text") && node.scrollHeight > node.clientHeight + 1)
    .concat([...stage.node.querySelectorAll(".plot text")].filter((text) => {
        const [own, room] = [text, text.closest(".body")].map((one) => one.getBoundingClientRect());
        return own.width && (own.left < room.left - 2 || own.right > room.right + 2
            || own.top < room.top - 4 || own.bottom > room.bottom + 2);
    }))
    .concat(stage.layout.grid.getBoundingClientRect().bottom > innerHeight + 1
        ? [stage.layout.title] : [])
    .map((node) => node.textContent.slice(0, 60))"""


def cut_off_on_small_screens(app):
    found = []
    for width, height in SMALL_SCREENS:
        app.page.set_viewport_size({"width": width, "height": height})
        app.page.wait_for_function(
            """() => document.querySelector(".stage").stage.panels.every(
                ({ size, body }) => Math.abs(size[0] - body.clientWidth) <= 1)"""
        )
        app.settle()
        found += app.read(CUT_OFF)
    return found


def test_every_opening_keeps_moving_and_fits_small_screens(visitor):
    app = visitor(viewport={"width": 1366, "height": 650})
    app.open()
    for link, heading in PAGES.items():
        if link != "Linear":
            app.go_to(link, heading)
            app.settle()
        expect(app.verdict).to_contain_text(re.compile("Converged|within 1%"))
        film = app.read(f"({FILM})")
        thetas = np.array(film["thetas"])
        is_close = np.abs(thetas - thetas[-1]).max(axis=1) <= 0.02 * np.abs(thetas[-1, 1:]).max()
        assert (link, is_close.mean() <= 0.2, 4 < film["seconds"] < 12) == (link, True, True)
        kinds = app.read("stage.panels.filter((one) => one.isChart).map(({ spec }) => spec.kind)")
        at_end = {kind: app.moving_layer(kind) for kind in set(kinds) - {"still"}}
        app.seek(1)
        assert [kind for kind in at_end if app.moving_layer(kind) == at_end[kind]] == []
        assert "NaN" not in app.page.inner_text("body")
        assert min(film["first"]) > 0.14
        assert (link, cut_off_on_small_screens(app)) == (link, [])


def test_the_derivations_follow_the_playhead_and_fit_small_screens(visitor):
    app = visitor(viewport={"width": 1366, "height": 650})
    app.open("?view=step&learning_rate=0.01")
    app.seek(0)
    worked = app.page.locator(".worked annotation")
    expect(worked).to_contain_text("-65.3288")
    expect(app.verdict).to_contain_text("Will converge")
    expect(app.body("sheet")).to_contain_text("−65.329")
    app.press("Forward one")
    expect(worked).not_to_contain_text("-65.3288")
    expect(app.body("sheet")).not_to_contain_text("−65.329")
    sizes = app.page.locator(".formula .katex-html .mord").evaluate_all(
        "parts => parts.map((part) => parseFloat(getComputedStyle(part).fontSize))"
    )
    assert min(sizes) < 0.8 * max(sizes)  # Streamlit's style sheet still fits its KaTeX
    for topic in ("Gradient", "First steps", "Normal equation", "Code"):
        app.press(topic)
        assert (topic, cut_off_on_small_screens(app)) == (topic, [])
    expect(app.page.locator(".stage pre")).to_contain_text("theta - rate * gradient")
    app.press("Descent")
    app.press("Dismiss the hint")
    expect(app.page.locator(".stage .hint")).to_have_count(0)


def test_a_chart_or_the_whole_stage_is_enlarged_keeps_playing_and_is_saved(app):
    app.open()
    app.upload("odd.csv", "<b>&x,y\n1,2\n2,4.5\n3,5\n5,9\n")
    expect(app.results).to_contain_text("<b>&x")
    app.settle()
    small = app.body("curve").bounding_box()
    app.press("Enlarge: Fit")
    app.page.wait_for_function(
        "(width) => document.querySelector('.large .main-svg').clientWidth > 1.9 * width",
        arg=small["width"],
    )
    end = app.moving_layer("curve")
    app.seek(1)
    assert app.moving_layer("curve") != end
    drawing = ElementTree.fromstring(app.download("Save as SVG"))
    assert "<b>&x" in [text.text for text in drawing.findall(".//{*}text")]
    assert drawing.findall(".//{*}path[@stroke='#d1490a']")
    assert not drawing.findall(".//{*}image")
    picture = np.asarray(Image.open(io.BytesIO(app.download("Save as PNG"))))
    assert picture.shape[1] > 3.8 * small["width"]
    assert centre_of(picture, "current") is not None
    app.page.keyboard.press("Escape")
    expect(app.body("cost")).to_be_visible()

    size = app.read("stage.font.size")
    app.press("Present")
    expect(app.page.get_by_test_id("stSidebar")).to_be_hidden()
    expect(app.results).to_be_hidden()
    assert app.read("stage.font.size") > 1.2 * size
    app.press("Leave presentation")
    expect(app.results).to_be_visible()


def test_a_pinned_run_stays_in_every_view_and_in_the_link(app):
    app.open("ridge?sample=line&strength=1")
    app.press("Pin this run")
    pinned = app.theta
    app.type("Exact λ", "0.01")
    assert app.read("Array.from(stage.now.ghosts[0].theta)") == pytest.approx(pinned)
    assert app.theta != pytest.approx(pinned)
    for view, kinds in {
        "Penalty": ["geometry", "chart"],
        "Descent": ["curve", "contours", "cost"],
    }.items():
        app.press(view)
        assert [kind for kind in kinds if centre_of(app.picture(kind), PINNED, 30) is None] == []
    (pin,) = json.loads(parse_qs(urlparse(app.page.url).query)["pins"][0])
    assert dict(pin)["strength"] == 1
    app.press("Unpin A")
    assert centre_of(app.picture("curve"), PINNED, 30) is None


def test_a_lesson_hides_its_answer_until_it_is_asked_for(app):
    app.open("lessons?lesson=line")
    expect(app.verdict).to_contain_text("Predict first")
    assert (app.read("stage.panels.length"), centre_of(app.picture("curve"), "optimum")) == (
        1,
        None,
    )
    app.press("Fit by hand")
    assert centre_of(app.picture("curve"), "optimum") is None
    app.press("Fit by hand")
    app.press("Show me")
    expect(app.verdict).to_contain_text("Converged")
    assert app.read("stage.panels.length") == 4


def test_a_surface_takes_a_click_many_starts_and_a_typed_formula(app):
    app.open("surfaces")
    expect(app.verdict).to_contain_text("A local minimum")
    app.page.mouse.click(*app.on_page("contours", -0.5, 0.5))
    expect(app.verdict).to_contain_text("Reached the bottom")
    app.settle()
    app.press("Many starts")
    expect(app.verdict).to_contain_text("they come to rest in 2 places")
    app.choose("Surface", "Your own formula")
    app.page.get_by_role("textbox", name="f(x, y)").fill("x^2 + <b>")
    app.page.keyboard.press("Enter")
    expect(app.page.locator(".notice")).to_contain_text("character 7 of the formula (x^2 + ▸<b>)")
    expect(app.page.get_by_role("textbox", name="f(x, y)")).to_have_value("x^2 + <b>")
    expect(app.body("contours")).to_be_visible()
    app.type("f(x, y)", "y = |x|")
    expect(app.page.locator(".notice")).to_have_count(0)
    app.page.wait_for_url("**formula=y*")
    app.open('surfaces?log=["profit"]&interactions=[["a","b"]]')
    expect(app.verdict).to_contain_text("A local minimum")
    app.open("surfaces?v=2&surface=typed&formula=2x^2-y^2&solver=newton")
    expect(app.verdict).to_contain_text("A saddle")
    app.tab("Export")
    assert app.download("Trace as CSV").decode().splitlines()[1].startswith("1,Newton,0,1.79")


def test_enlarged_the_gradients_table_has_every_row_and_they_add_up(app):
    app.open("?view=step")
    app.seek(1)
    expect(app.body("sheet")).to_contain_text("and 93 more rows")
    app.press("Enlarge: The gradient, row by row")
    products = app.body("sheet").locator("tbody td:last-child")
    expect(products).to_have_count(97)
    mean = np.mean([float(text.replace("−", "-")) for text in products.all_text_contents()])
    expect(app.body("sheet").locator("tfoot td")).to_be_in_viewport()
    assert float(app.body("sheet").locator("tfoot td").text_content()) == pytest.approx(
        mean, abs=1e-3
    )


def test_play_lets_go_of_a_line_that_is_fitted_by_hand(app):
    app.open()
    app.press("Fit by hand")
    start = app.theta
    app.press("Play")
    expect(app.page.get_by_role("button", name="Fit by hand")).to_have_attribute(
        "aria-pressed", "false"
    )
    app.press("Forward one")
    assert app.theta != start


def test_no_feature_chip_is_cut_in_half(app):
    app.open()
    app.upload(
        "wide.csv",
        as_csv(**{f"long feature {j}": np.sin(np.arange(40) * (j + 1)) for j in range(30)}),
    )
    app.page.get_by_role("button", name="29 columns").click()
    box = app.page.get_by_test_id("stMultiSelectTagsContainer").last
    expect(box.locator("[data-tag]")).to_have_count(29)
    cut = """(box) => [...box.querySelectorAll("[data-tag]")].filter((chip) => {
        const { top, bottom } = chip.getBoundingClientRect();
        const edge = box.getBoundingClientRect().bottom;
        return top < edge - 1 && edge + 1 < bottom;
    }).length"""
    assert box.evaluate(cut) == 0
    app.open("ridge")
    assert app.page.get_by_test_id("stMultiSelectTagsContainer").first.evaluate(cut) == 0


def test_a_lessons_buttons_stay_while_it_is_presented(app):
    app.open("lessons?lesson=nan&present=true")
    expect(app.page.get_by_text("Will 0.024 get there sooner?")).to_be_hidden()
    app.page.get_by_role("button", name="α = 0.025").click()
    expect(app.verdict).to_contain_text("Diverged")
    expect(app.body("cost")).to_be_in_viewport(ratio=1)


def test_far_from_the_boundary_the_odds_are_still_a_sentence(app):
    app.open("logistic?sample=challenger&view=probability&probe=[-9000]")
    expect(app.verdict).to_contain_text("the odds are over 1e300 to 1")
