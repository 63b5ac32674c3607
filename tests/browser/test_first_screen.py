"""What a beginner meets: few controls, a tour, definitions, and the first pictures of a course."""

import json
from urllib.parse import parse_qs, urlparse

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driver import centre_of
from tests.ui.making import as_csv

# A menu and the arrow that opens it are one control.
CONTROLS = """() => [...document.querySelectorAll("button, input, select, a, summary, [role=tab]")]
    .filter((one) => one.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
    .filter((one) => {
        const { top, bottom, right } = one.getBoundingClientRect();
        return top < innerHeight && bottom > 0 && right > 0 && one.ariaLabel !== "Open";
    })
    .map((one) => one.ariaLabel ?? one.innerText)"""
LIT = "stage.panels.filter(({ node }) => node.matches('.subject')).map(({ spec }) => spec.kind)"


@pytest.mark.parametrize("address", ["", "robust", "logistic", "network"])
def test_the_first_screen_has_at_most_35_controls_and_a_sentence(app, address):
    app.open(address)
    controls = app.page.evaluate(CONTROLS)
    assert len(controls) <= 35, controls
    assert {"Learning rate", "Step", "New here?"} <= set(controls)
    expect(app.page.get_by_test_id("stFileUploader")).to_be_in_viewport()
    for panel in app.page.locator(".panel").all():
        expect(panel).to_be_in_viewport(ratio=1)
    expect(app.page.locator(".story")).to_contain_text("step by step")
    expect(app.page.get_by_role("region", name="Tour")).to_have_count(0)


def test_tools_show_on_hover_and_focus_and_always_on_touch(visitor):
    app = visitor()
    app.open()
    tool = app.page.get_by_role("button", name="Edit points")
    expect(tool).to_have_css("opacity", "0")
    tool.focus()
    expect(tool).to_have_css("opacity", "1")
    tool.blur()
    app.body("curve").hover()
    expect(tool).to_have_css("opacity", "1")
    phone = visitor(viewport={"width": 390, "height": 700}, has_touch=True, is_mobile=True)
    phone.open()
    expect(phone.page.get_by_role("button", name="Edit points")).to_have_css("opacity", "1")
    phone.page.locator("dfn", has_text="condition number").tap()
    expect(phone.page.get_by_role("tooltip")).to_contain_text("how narrow")


def test_the_tour_lights_each_chart_and_gives_back_what_the_user_had(app):
    app.open("logistic?learning_rate=0.7&figure=3")
    app.seek(5)
    before, results = (app.page.url, app.theta), app.results.text_content()
    app.press("New here?")
    card, lit = app.page.get_by_role("region", name="Tour"), []
    expect(card).to_contain_text("1 of 6")
    for _ in range(5):
        lit += app.read(LIT)
        expect(card).to_be_in_viewport(ratio=1)
        app.press("Next")
    assert lit == ["curve", "cost", "surface", "contours", "surface"]
    assert app.page.locator(".figures").first.text_content() == results
    app.hold_slider("Learning rate", 0.97)
    app.let_go()
    expect(app.verdict).to_contain_text("iverge")
    app.press("Finish")
    expect(card).to_have_count(0)
    expect(app.page.get_by_role("textbox", name="Exact α")).to_have_value("0.7")
    assert (app.page.url, app.theta, app.read("stage.layout.figure")) == (*before, 3)
    app.type("Exact α", "0.5")
    assert "learning_rate=0.5" in app.page.url


def test_the_tour_goes_by_keyboard_and_leads_to_the_lessons(app):
    app.open("surfaces")
    app.press("New here?")
    card = app.page.get_by_role("region", name="Tour")
    expect(card).to_be_focused()
    for key in ["Enter", "ArrowLeft", *["ArrowRight"] * 6]:
        app.page.keyboard.press(key)
    expect(card).to_contain_text("6 of 6")
    app.page.get_by_role("button", name="Go on to the lessons").click()
    expect(app.page.get_by_role("combobox", name="Built-in lessons")).to_be_visible()


def test_this_step_opens_where_there_is_a_step_to_work_out(app):
    app.open()
    app.press("This step")
    expect(app.page.locator(".worked annotation")).to_contain_text("-65.3288")


def test_terms_are_defined_and_a_users_names_are_not_terms(app):
    app.open()
    tip = app.page.get_by_role("tooltip")
    app.page.locator(".story dfn", has_text="cost").hover()
    expect(tip).to_contain_text("how badly the model fits")
    app.page.get_by_role("group", name="The cost").focus()
    expect(tip).to_contain_text("There are m rows")
    app.page.locator(".caption dfn", has_text="θ").first.focus()
    expect(tip).to_contain_text("theta")
    app.page.keyboard.press("Escape")
    expect(tip).to_be_hidden()
    app.upload("t.csv", as_csv(x=[1, 2, 3, 5], gradient=[7, 7, 7, 7], y=[2, 4, 5, 9]))
    expect(app.page.locator(".fine-print", has_text="'gradient'").first).to_be_attached()
    expect(app.page.locator(".fine-print dfn", has_text="gradient")).to_have_count(0)


def test_earlier_lines_stay_behind_on_the_fit_chart(app):
    def amber(frame):
        """How many pixels of a column, beyond the last point, are amber however faint."""
        app.seek(frame)
        column = app.picture("curve")[:, int(app.place("curve", 23, 0)[0])].astype(int)
        # Amber takes 0.4 times as much green as blue from white, and the orange line's edge 0.74.
        _, green, blue = (255 - column).T
        return np.sum((blue > 20) & (green < 0.5 * blue))

    app.open("?learning_rate=0.002")
    assert amber(0) == 0
    assert 1 <= amber(1) < amber(8)


def test_a_curve_has_its_ball_its_limit_and_a_start_to_click(app):
    app.open("surfaces?surface=typed&formula=x^2&learning_rate=0.9")
    app.seek(1)
    expect(app.slider("Learning rate")).to_have_attribute("title", "Stability limit: 1")
    app.page.mouse.click(*app.on_page("graph", -2, 6))
    app.settle()
    assert app.read("stage.now.start[0]") == pytest.approx(-2, abs=0.02)
    app.seek(1)
    ball = centre_of(app.picture("graph")[60:], "current") + np.array([0, 60])  # below the readout
    assert ball == pytest.approx(app.place("graph", 1.6, 2.56), abs=4)


def test_a_box_on_the_contours_zooms_in_and_moves_no_start(app):
    app.open("race")
    whole = app.place("contours", 0, 0)
    app.press("Zoom in")
    app.hold(app.on_page("contours", 1, 0.5), app.on_page("contours", 3, 2))
    app.let_go()
    query = parse_qs(urlparse(app.page.url).query)
    assert json.loads(query["zoom"][0]) == pytest.approx([1, 3, 0.5, 2], abs=0.06)
    assert json.loads(query["start"][0]) == [-2, 0]
    app.press("Zoom out")
    assert app.place("contours", 0, 0) == pytest.approx(whole)
